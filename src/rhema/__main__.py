from rhema.cli.app import main

main()
