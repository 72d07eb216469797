"""`rhema scheme`: show how the mark schemes of a key are parsed, or write them as a TOML key."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rhema.cli import common
from rhema.cli.destination import Destination
from rhema.errors import RhemaError
from rhema.i18n import Message

if TYPE_CHECKING:
    from rhema.domain.answer_table import KeyQuestion
    from rhema.formats.scheme_toml import SchemeKeyEntry


def _merge_key_rows(rows: Iterable[KeyQuestion]) -> list[SchemeKeyEntry]:
    """Return one entry for each question. Without a points cell, it is worth what its schemes state."""
    from rhema.domain.amount import is_blank, parse_amount
    from rhema.formats.scheme_toml import SchemeKeyEntry
    from rhema.grading.schemes.parser import get_stated_points

    questions: dict[tuple[str, str], list[KeyQuestion]] = {}
    for row in rows:
        questions.setdefault((row.text, row.number), []).append(row)
    entries = []
    for (text, number), question_rows in questions.items():
        references = tuple(dict.fromkeys(reference for row in question_rows for reference in row.reference))
        points = [parse_amount(row.points, "points")[0] for row in question_rows if not is_blank(row.points)]
        points = points or [get_stated_points(reference, question=text) or 1.0 for reference in references]
        entries.append(SchemeKeyEntry(text, references, max(points, default=1.0), number))
    return entries


def show_schemes(
    key: Annotated[
        Path, typer.Argument(metavar="KEY", help="A table of questions and references, or a TOML key.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write an editable .toml key.")
    ] = None,
    overwrite: common.Overwrite = False,
    encoding: common.Encoding = None,
) -> None:
    """Show how each mark scheme is understood, or write the schemes as an editable key."""
    from rhema.formats.answers import parse_key
    from rhema.formats.files import STDIN, prefix_errors_with_path, read_bytes
    from rhema.formats.scheme_toml import write_scheme_key
    from rhema.grading.schemes.parser import parse_mark_scheme
    from rhema.report.terminal.mark_schemes import format_question_schemes

    if output and output != STDIN and output.suffix.lower() != ".toml":
        raise RhemaError("schemes.output_not_toml", path=output)
    destination = Destination(output, [key], overwrite=overwrite)
    notes: list[str] = []
    with prefix_errors_with_path(key):
        entries = _merge_key_rows(parse_key(read_bytes(key), key.name, encoding, notes))
    for note in notes:
        common.print_message(note)
    language = common.get_terminal_language()
    if output:
        with destination.open() as stream:
            write_scheme_key(entries, stream, language)
    unparsed_count = 0
    for entry in entries:
        schemes = [
            parse_mark_scheme(text, question=entry.question, max_points=entry.points)
            for text in entry.references
        ]
        unparsed_count += any(scheme.unparsed_texts for scheme in schemes)
        if output != STDIN:
            print(format_question_schemes(entry.question or entry.number, entry.points, schemes, language))
    if unparsed_count:
        common.print_message(Message("schemes.unparsed_summary", n=unparsed_count))
