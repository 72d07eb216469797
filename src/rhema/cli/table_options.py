"""The options of the commands that read a table of answers."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rhema.cli.common import print_message, show_progress
from rhema.errors import RhemaError
from rhema.i18n import Message

if TYPE_CHECKING:
    from rhema.domain.answer_table import AnswerTable

_LARGE_FILE_BYTES = 10_000_000
SINGLE_ANSWER_PANEL = "One answer, in place of a table"
_TABLE_PANEL = "How to read the table"


def _create_column_option(content: str) -> Any:
    return typer.Option(metavar="HEADER", help=f"The column of {content}.", rich_help_panel=_TABLE_PANEL)


Tables = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[TABLE]...",
        help="CSV, Excel, ODS, JSON lines, Parquet, a quiz export or a zip; one for each class; - for stdin.",
    ),
]
Question = Annotated[str | None, typer.Option(help="The question.", rich_help_panel=SINGLE_ANSWER_PANEL)]
Answer = Annotated[
    str | None, typer.Option(help="The student's answer.", rich_help_panel=SINGLE_ANSWER_PANEL)
]
StudentColumn = Annotated[str | None, _create_column_option("students")]
QuestionColumn = Annotated[str | None, _create_column_option("questions")]
AnswerColumn = Annotated[str | None, _create_column_option("answers")]
ReferenceColumn = Annotated[str | None, _create_column_option("references or mark schemes")]
PointsColumn = Annotated[str | None, _create_column_option("the points that a question is worth")]
MarkColumn = Annotated[str | None, _create_column_option("your marks, or none")]
ContextColumn = Annotated[str | None, _create_column_option("the passage that a question refers to")]
IncludeColumn = Annotated[
    list[str] | None,
    typer.Option(
        metavar="HEADER", help="Treat this column as a question. Repeatable.", rich_help_panel=_TABLE_PANEL
    ),
]
KeyOrder = Annotated[
    Literal["table", "none"] | None,
    typer.Option(
        help="Whether the key's numbers count the questions in the table's order.",
        rich_help_panel=_TABLE_PANEL,
    ),
]
ChangedPoints = Annotated[
    Literal["rescale", "keep"] | None,
    typer.Option(
        help="What becomes of your marks if the key changes the points.", rich_help_panel=_TABLE_PANEL
    ),
]
Unfinished = Annotated[
    Literal["grade"] | None,
    typer.Option(help="Also take Moodle attempts that were not submitted.", rich_help_panel=_TABLE_PANEL),
]
Key = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Questions with their references and points: a table, .docx or .toml."),
]
AGREEMENT_OPTION = typer.Option(
    min=0.5, max=1.0, help="How often a grade that needs no review should be your exact mark."
)
Agreement = Annotated[float, AGREEMENT_OPTION]


def create_column_settings(*headers: str | None, **settings: str | Sequence[str] | None) -> dict[str, str]:
    """Return a reader's `columns`, from the column options in the order above and from other `settings`."""
    from rhema.formats.tables.columns import NAMEABLE_ROLES

    settings |= zip(NAMEABLE_ROLES, headers, strict=False)
    return {
        name: value if isinstance(value, str) else "\n".join(value)
        for name, value in settings.items()
        if value
    }


def read_tables(
    paths: Sequence[Path], key: Path | None, columns: dict[str, str], **options: Any
) -> AnswerTable:
    from rhema.formats.answers import read_answers

    for path in paths:
        if sys.stderr.isatty() and path.is_file() and path.stat().st_size > _LARGE_FILE_BYTES:
            print_message(Message("grade_command.reading", path=path))
    return read_answers(paths, key, columns, **options)


def resolve_format(format: str | None, output: Path | None, allowed: Sequence[str]) -> str:
    """Return `format`, or else the one that the extension of `output` implies."""
    from rhema.formats.grades import get_format_for_path

    suffix = output.suffix.lower() if output else ""
    if suffix == ".zip" and format in ("html", "handback", "docx"):
        format = "docx-zip" if format == "docx" else "html-zip"
    format = format or ("text" if output is None or suffix in ("", ".txt") else get_format_for_path(output))
    if not format or format not in ("text", *allowed):
        raise RhemaError("grade_command.unknown_extension", extension=suffix)
    if format in ("xlsx", "docx") and output is None and sys.stdout.isatty():
        raise RhemaError("grade_command.binary_to_terminal", format=format)
    return format


@contextmanager
def open_progress_bar(description: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a progress bar. Results arrive too late for that, all at once."""
    steps = show_progress(range(total), description, total)
    next(steps, None)  # An item counts as done when the next is requested.
    yield lambda count: list(islice(steps, count))
