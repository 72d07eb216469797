"""The `rhema` command."""

import logging
import signal
import sys
from typing import Annotated

import typer

from rhema.cli.common import print_message
from rhema.cli.download import download
from rhema.cli.essay import essay
from rhema.cli.evaluate_essay import evaluate_essay
from rhema.cli.evaluate_focus import evaluate_focus
from rhema.cli.evaluate_grade import evaluate_grade
from rhema.cli.focus import focus
from rhema.cli.grade import grade
from rhema.cli.scheme import show_schemes
from rhema.cli.serve import serve
from rhema.cli.train_answers import train_focus, train_grade
from rhema.cli.train_essay import train_essay
from rhema.errors import RhemaError
from rhema.i18n import Message

app = typer.Typer(
    help="Map the argument of essays, and grade short answers. No text leaves this computer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
train = typer.Typer(help="Train a model on your own labelled data.", no_args_is_help=True)
evaluate = typer.Typer(help="Score a model, or anyone's predictions, on labelled data.", no_args_is_help=True)

for command in (essay, grade, focus, serve, download):
    app.command()(command)
app.command("scheme")(show_schemes)
evaluate.command("essay")(evaluate_essay)
evaluate.command("grade")(evaluate_grade)
evaluate.command("focus")(evaluate_focus)
train.command("essay")(train_essay)
train.command("grade")(train_grade)
train.command("focus")(train_focus)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


def _show_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"rhema {version('rhema')}")
        raise typer.Exit


@app.callback()
def _configure_logging(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    log = logging.getLogger("rhema")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_TerminalHandler()], False


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.msg if isinstance(record.msg, Message) else record.getMessage())


def main() -> None:
    """Exit with 0, with 1 if some item failed, or with 2 if the call as a whole could not be carried out."""
    # Unwind on SIGTERM as on Ctrl+C, so that partial output is deleted.
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        app(prog_name="rhema")
    except (RhemaError, OSError) as error:
        print_message(error.message if isinstance(error, RhemaError) else str(error), "rhema")
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
