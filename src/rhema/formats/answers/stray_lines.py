"""Lines in a table that are no student's row: a note, a heading between two classes, a page number."""

import re
from dataclasses import replace
from functools import cache

from rhema.formats.answers.question_text import shorten_text
from rhema.formats.tables.columns import Header
from rhema.formats.tables.rows import Row
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import collect_items

_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|blatt) \d+\b.{0,12}", re.IGNORECASE)
_NAME_PARTICLES = "von|van|vom|zu|der|den|de|del|da|di|dos|du|la|le|al|el|bin|ben|ter"
# Features that distinguish a note from a name, an id or a time, if no other cell of its column has them.
_FEATURES = [
    re.compile(pattern)
    for pattern in (
        r"\d",
        r"[^\W\d_]{3}",
        r"^[\W_]+$",
        r"[:;!?*=#]|--|\w{4}\.$",
        rf"\s(?!(?:{_NAME_PARTICLES})\b)[a-zäöü]{{2}}",
        r"^(?:\S+\s+){5}",
    )
]


def flag_stray_lines(table: Table, header: Header) -> Table:
    """Set an error on each row whose only cell is unlike its column. A name alone is still a student."""
    width = len(table.header)

    def has_single_cell(row: Row) -> bool:
        return row.cells.count("") == width - 1 and not row.error

    if sum(map(has_single_cell, table.rows)) in (0, len(table.rows)):
        return table
    has_students = bool(header.find_all("student", "first", "last", "email"))
    first_index = next((index for index, name in enumerate(table.header) if name), 0)

    @cache
    def find_absent_features(index: int) -> list[re.Pattern[str]]:
        cells = collect_items(row.cells[index].strip() for row in table.rows if not has_single_cell(row))
        return [feature for feature in _FEATURES if not any(map(feature.search, cells))]

    def check_row(row: Row) -> Row:
        index, text = next((index, cell.strip()) for index, cell in enumerate(row.cells) if cell)
        role = header.roles[index]
        if role == "answer" or (
            not role and (index > first_index or (index == first_index and not has_students))
        ):
            return row  # It may be an answer.
        is_unlike = role != "question" and any(
            feature.search(text) for feature in find_absent_features(index)
        )
        if is_unlike or _PAGE_NUMBER.fullmatch(text):
            return row._replace(error=Message("table.stray_line", text=shorten_text(text)))
        return row

    return replace(
        table, rows=collect_items(check_row(row) if has_single_cell(row) else row for row in table.rows)
    )
