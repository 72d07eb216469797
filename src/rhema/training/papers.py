"""What the commands that regenerate the two papers' tables share."""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from rhema.errors import RhemaError

Corpora = Annotated[
    Path,
    typer.Argument(envvar="RHEMA_CORPORA", exists=True, file_okay=False, help="The folder of the corpora."),
]


def run_command(app: typer.Typer, package: str) -> None:
    """Run a package's command, with its progress on stderr. A fault that the user can mend exits with 2."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rhema").setLevel(logging.INFO)
    try:
        app(prog_name=f"python -m {package}")
    except (RhemaError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def format_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return Markdown, which reads well enough in a terminal and goes into the docs as it is."""
    lines = [header, ["---"] * len(header), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
