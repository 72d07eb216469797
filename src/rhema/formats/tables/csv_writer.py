"""CSV in which no spreadsheet evaluates a student's text as a formula."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

from rhema.domain.amount import format_amount
from rhema.text.printable import replace_control_characters

type Cell = str | float | None

_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
# A spreadsheet that expects another separator splits inside quotes too, so each piece could be a formula.
_INNER_FORMULA = r"""['"]{0,99}(?:[=@]|[+-][^,;\t\r\n(|!]*+[(|!])"""
_ESCAPE_POSITION = re.compile(rf"\A(?={_FORMULA})|(?<=[,;\t\r\n])(?={_INNER_FORMULA})")
_ESCAPE = re.compile(rf"\A'(?={_FORMULA})|(?<=[,;\t\r\n])'(?={_INNER_FORMULA})")
_SPECIAL_CHARACTER = re.compile(r'[,;\t\r\n"]')


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return _ESCAPE_POSITION.sub("'", replace_control_characters(text))


def unescape_cell(text: str) -> str:
    return _ESCAPE.sub("", text) if "'" in text else text


def write_csv(
    rows: Iterable[Sequence[Cell]], stream: IO[bytes], *, delimiter: str = ",", bom: bool = True
) -> None:
    """Write UTF-8 with every text escaped. Excel needs the byte order mark to show umlauts.

    Semicolons imply decimal commas: a spreadsheet that expects them reads 1.5 as the first of May.
    `csv.writer` is not used, as it cannot quote just the cells that hold any of the common separators.
    """
    decimal_separator = "," if delimiter == ";" else "."

    def format_cell(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else format_amount(cell).replace(".", decimal_separator)
        if _SPECIAL_CHARACTER.search(cell):
            return '"{}"'.format(escape_cell(cell).replace('"', '""'))
        return cell if cell[:1].isalnum() and cell.isprintable() else escape_cell(cell)

    stream.write("\ufeff".encode() if bom else b"")
    stream.writelines(f"{delimiter.join(map(format_cell, row))}\r\n".encode() for row in rows)
