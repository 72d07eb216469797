"""`rhema serve`."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from rhema.cli.common import Engine, print_message
from rhema.i18n import Message


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="7436 by default, or a free one if that is taken."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", envvar="RHEMA_DATA", help="Keep projects here, not in your data directory."
        ),
    ] = None,
    engine: Engine = "neural",
    model: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="A model directory from `rhema train`. Repeat it for the other task."
        ),
    ] = None,
) -> None:
    """Open the marking desk in your browser. No other computer or account can reach it."""
    import secrets

    from platformdirs import user_data_path

    from rhema.encoder.model_directory import open_model_directory
    from rhema.projects.repository import ProjectRepository
    from rhema.projects.service import ProjectService
    from rhema.web import server

    models = {open_model_directory(path, engine=engine).task: path for path in model or ()}
    # The neural answers model finds the focus too.
    focus_model = models.get("answers" if engine == "neural" else "focus")
    repository = ProjectRepository(data or user_data_path("rhema", appauthor=False))
    service = ProjectService(repository, models.get("essay"), models.get("answers"), focus_model, engine)
    listener, token = server.open_listener(port), secrets.token_hex(24)
    address = f"http://{server.HOST}:{listener.getsockname()[1]}/?token={token}"
    print_message(Message("server.started", address=address))
    print_message(Message("server.data_directory", directory=repository.directory))
    browser = nullcontext() if no_browser else server.open_browser(address, repository.directory)
    with browser, suppress(KeyboardInterrupt):
        server.run_server(listener, service, token)
