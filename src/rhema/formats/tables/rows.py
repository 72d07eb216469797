"""A row of a table, and the limits on a table's size."""

import gc
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from rhema.errors import InputError
from rhema.formats.files import get_stream_size

#: The size of a spreadsheet.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELLS = 10_000_000


class Row(NamedTuple):
    #: As in a spreadsheet, the first row of the file is 1.
    number: int
    cells: list[str]
    #: Why the cells are unreliable. It continues a sentence that starts with "row 7".
    error: str = ""


class Limits(NamedTuple):
    rows: int = MAX_ROWS
    cells: int = MAX_CELLS


SHEET_LIMITS = Limits()


def get_text_limits(stream: IO[bytes], delimiters: str = "") -> Limits:
    """A text file on disk may exceed a sheet in proportion to its size. One in memory is checked at once."""
    if isinstance(stream, io.BytesIO):
        data = stream.getvalue()
        check_extent(max(data.count(b"\n"), data.count(b"\r")), 1)
        check_cell_count(max(map(data.count, delimiters.encode()), default=0))
        return SHEET_LIMITS
    size = get_stream_size(stream)
    return Limits(max(MAX_ROWS, size // 8), max(MAX_CELLS, size))


def check_cell_count(cell_count: int, limit: int = MAX_CELLS) -> None:
    if cell_count > limit:
        raise InputError("table.too_many_cells", limit=limit)


def check_extent(row_count: int, column_count: int, limits: Limits = SHEET_LIMITS) -> None:
    if row_count > limits.rows:
        raise InputError("table.too_many_rows", limit=limits.rows)
    if column_count > MAX_COLUMNS:
        raise InputError("table.too_many_columns", limit=MAX_COLUMNS)
    check_cell_count(row_count * column_count, limits.cells)


def enforce_row_limit[Item](rows: Iterable[Item], limits: Limits) -> Iterator[Item]:
    for row_count, row in enumerate(rows, start=1):
        check_extent(row_count, 1, limits)
        yield row


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Rows hold no reference cycles, but the collector would traverse them repeatedly as they accumulate."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
