"""Rows of CSV and TSV, with recovery from unbalanced quotation marks."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count

from rhema.errors import InputError
from rhema.formats.files import MAX_FILE_BYTES
from rhema.formats.tables.rows import MAX_CELLS, Row, check_cell_count
from rhema.i18n import Message

DELIMITERS = ",;\t|"

# After an unbalanced quotation mark the parser may read far ahead before it backtracks.
_MAX_REREAD_FACTOR = 10
_MAX_QUOTED_LENGTH = 20_000_000
#: A cell of this length that repeats on the next line, as a question does, shows that the line is a row.
_MIN_REPEATED_LENGTH = 8
_IDENTIFIER = re.compile(r"[^\W\d_]{2}[\w .'@-]{0,40}|\w?\d{3}[\w :./+-]{0,40}")


def split_rows(lines: Iterable[str], delimiter: str, size: int) -> Iterator[Row]:
    """Yield the non-empty rows of a text of about `size` characters. An unbalanced quotation mark is text."""
    csv.field_size_limit(MAX_FILE_BYTES)
    unread_lines, pending_lines = iter(lines), deque[str]()
    row_lines: list[str] = []
    row_length = reread_length = 0

    def supply_lines() -> Iterator[str]:
        nonlocal row_length
        while row_length < _MAX_QUOTED_LENGTH and (
            line := pending_lines.popleft() if pending_lines else next(unread_lines, "")
        ):
            if len(line) >= MAX_CELLS:
                check_cell_count(line.count(delimiter) + 1)
            row_lines.append(line)
            row_length += len(line)
            yield line

    reader = None
    for number in count(1):
        reader = reader or csv.reader(supply_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            error = _check_quoted_lines(row_lines, len(cells), delimiter) if len(row_lines) > 1 else ""
        except StopIteration:
            return
        except csv.Error:
            reread_length += row_length
            if reread_length > _MAX_REREAD_FACTOR * size + 1_000_000:
                raise InputError("table.unclosed_quotes", number=number) from None
            reader, error = None, ""
            pending_lines.extendleft(reversed(row_lines[1:]))
            cells = _split_line(row_lines[0], delimiter)
        row_lines.clear()
        row_length = 0
        if any(map(str.strip, cells)):
            yield Row(number, cells, error)


def _check_quoted_lines(lines: list[str], width: int, delimiter: str) -> str:
    """Detect two stray quotation marks that enclose whole rows.

    Raise `csv.Error` if the lines are certainly rows, and return a row error if they may be.
    """
    if width < 2 or delimiter not in lines[1] or sum(line.count('"') for line in lines) != 2:
        return ""
    first, *others = (_split_line(line, delimiter) for line in lines if line.strip())
    if any(len(cells) != width for cells in (first, *others)):
        return ""
    for index, cell in enumerate(first):
        if len(cell) >= _MIN_REPEATED_LENGTH and any(cells[index] == cell for cells in others):
            raise csv.Error
    # Prose has a space after its commas and semicolons.
    is_tabular = all(_IDENTIFIER.fullmatch(cells[0]) and cells[1][:1] != " " for cells in others)
    return Message("table.quoted_rows", n=len(others)) if is_tabular and others else ""


def _split_line(line: str, delimiter: str) -> list[str]:
    """Treat a cell as quoted only if its quotation marks are balanced."""
    separator = re.escape(delimiter)
    cell = re.compile(rf' *+"((?:[^"]++|"")*+)" *{separator}|([^{separator}]*){separator}')
    return [
        quoted.replace('""', '"') or bare for quoted, bare in cell.findall(line.rstrip("\r\n") + delimiter)
    ]
