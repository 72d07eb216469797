"""Any table file as a header and rows of text."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import IO

from rhema.domain.answer_table import PICTURE_PLACEHOLDER
from rhema.errors import InputError
from rhema.formats.files import get_stream_size, read_head, read_stream
from rhema.formats.io.decoding import TextFile
from rhema.formats.tables.columns import get_column_role
from rhema.formats.tables.delimited import DELIMITERS, split_rows
from rhema.formats.tables.rows import SHEET_LIMITS, Limits, Row, check_extent, get_text_limits
from rhema.formats.tables.spreadsheet_reader import is_spreadsheet, read_sheets
from rhema.i18n import Message
from rhema.spill import collect_items

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

_MAX_HEADER_ROW = 30
_SAMPLE_LENGTH = 200_000

#: Returns whether a cell looks like the name of a column.
type HeaderPredicate = Callable[[str], object]


@dataclass(frozen=True)
class Table:
    """Every row has as many cells as the header. Empty rows and repeats of the header are omitted."""

    header: list[str]
    rows: Sequence[Row]
    #: The name of the sheet, in a workbook.
    sheet: str = ""
    #: The separator, in a text file.
    delimiter: str = ""
    limits: Limits = SHEET_LIMITS


def parse_tables(data: bytes, is_header: HeaderPredicate, encoding: str | None = None) -> list[Table]:
    return read_tables(io.BytesIO(data), is_header, encoding)[0]


def read_tables(
    stream: IO[bytes], is_header: HeaderPredicate, encoding: str | None = None
) -> tuple[list[Table], list[str]]:
    """Return a table for each visible, non-empty sheet, and notes. The content determines the format."""
    tables: list[Table] = []
    notes: list[str] = []
    if is_spreadsheet(read_head(stream)):
        for name, rows in read_sheets(read_stream(stream)):
            if rows is None:
                notes.append(Message("table.hidden_sheet", name=name))
            else:
                tables.append(create_table(rows, is_header, sheet=name))
    else:
        limits, size = get_text_limits(stream, DELIMITERS), get_stream_size(stream)
        file = TextFile(stream, encoding)
        sample = list(io.StringIO(file.read_head()[:_SAMPLE_LENGTH], newline=""))
        delimiter = max(DELIMITERS, key=lambda candidate: _score_delimiter(sample, candidate, is_header))
        rows = split_rows(file.iter_lines(), delimiter, size)
        tables.append(create_table(rows, is_header, limits, delimiter=delimiter))
        notes += [file.note] if file.note else []
    if not (tables := [table for table in tables if table.header]):
        raise InputError("table.only_hidden_sheets" if notes else "table.empty")
    return tables, notes


def _score_header(cells: list[str], is_header: HeaderPredicate) -> int:
    """Count the cells that indicate a header row."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    is_label = [cell.endswith(":") for cell in filled]
    if len(filled) > 3 and all(is_label[::2]) and not any(is_label[1::2]):  # Class:, 9b, Date:, Monday
        return 0
    question_count = sum("?" in cell for cell in filled) if filled and is_header(filled[0]) else 0
    return sum(bool(is_header(cell)) for cell in set(filled)) + (question_count if question_count > 1 else 0)


def _find_header(rows: list[Row], is_header: HeaderPredicate) -> int:
    """Skip titles and notes: they have fewer known names than the header, or fewer filled cells."""
    counts = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
    median = sorted(counts)[len(counts) // 2]
    return max(
        range(len(rows)), key=lambda i: (_score_header(rows[i].cells, is_header), min(counts[i], median))
    )


def _score_delimiter(sample: list[str], delimiter: str, is_header: HeaderPredicate) -> tuple[bool, int, int]:
    rows = list(islice(split_rows(sample, delimiter, sum(map(len, sample))), _MAX_HEADER_ROW))
    if not rows:
        return False, 0, 0
    header = rows[_find_header(rows, is_header)].cells
    same_width_count = sum(len(row.cells) == len(header) for row in rows)
    split_count = sum(len(row.cells) > 1 for row in rows)  # Titles and notes have no separator.
    is_consistent = len(header) > 1 and same_width_count > split_count / 2
    return is_consistent, _score_header(header, is_header), same_width_count


def _merge_header_rows(upper: Row, lower: Row) -> list[str] | None:
    """Combine a row of questions with a row such as "Answer, Mark, Answer, Mark" below it, if they are."""
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(upper.cells, lower.cells, fillvalue="")]
    roles = [get_column_role(name) for _, name in pairs if name]
    questions = [above for above, name in pairs if get_column_role(name) == "answer"]
    if not questions or not all(roles) or "question" in roles:
        return None
    if lower.number != upper.number + 1 and len(questions) == 1:  # A title above an empty row.
        return None
    if any(not question or get_column_role(question) for question in questions):
        return None
    if len(questions) == 1 and not (len(roles) > 1 and any(get_column_role(above) for above, _ in pairs)):
        return None
    if not (any("mark" in role or role == "points" for role in roles) or (questions[1:] and len(roles) > 1)):
        return None
    return [above if not name or get_column_role(name) == "answer" else name for above, name in pairs]


def create_table(
    rows: Iterator[Row],
    is_header: HeaderPredicate,
    limits: Limits = SHEET_LIMITS,
    *,
    sheet: str = "",
    delimiter: str = "",
) -> Table:
    if not (head := list(islice(rows, _MAX_HEADER_ROW))):
        return Table([], [])
    index = _find_header(head, is_header)
    names = head[index].cells
    for lower in (index, index + 1):
        if 0 < lower < len(head) and (merged := _merge_header_rows(head[lower - 1], head[lower])):
            index, names = lower, merged
            break
    header = [name.replace(PICTURE_PLACEHOLDER, "").strip() for name in names]
    check_extent(1, len(header))
    widths: Counter[int] = Counter()
    body = collect_items(_filter_body(chain(head[index + 1 :], rows), header, is_header, limits, widths))
    return Table(header, _equalize_widths(body, len(header), widths, delimiter), sheet, delimiter, limits)


def _filter_body(
    rows: Iterable[Row], header: list[str], is_header: HeaderPredicate, limits: Limits, widths: Counter[int]
) -> Iterator[Row]:
    """Omit repeats of the header, flag the rows below a different header, and count `widths`."""
    names = _normalize_row(header)
    first_index = next((index for index, name in enumerate(header) if name), 0)
    first_name = _normalize_cell(header[first_index])
    error, previous = "", Row(0, [])
    for row_count, row in enumerate(rows, start=1):
        check_extent(row_count, len(header), limits)
        if first_index < len(row.cells) and _normalize_cell(row.cells[first_index]) == first_name:
            if _normalize_row(row.cells) == names:
                error = ""
                continue
            is_after_gap = (
                previous.number < row.number - 1 or not _normalize_row(previous.cells)[first_index + 1 :]
            )
            is_wide = bool(_normalize_row(row.cells)[first_index + 1 :])
            if row_count > 1 and is_after_gap and is_wide and is_header(header[first_index]):
                error = Message("table.second_table", number=row.number)
        previous = row
        widths[len(row.cells)] += 1
        yield row._replace(error=error) if error else row


def _normalize_cell(cell: str) -> str:
    """Concatenated files keep their byte order marks."""
    return cell.strip(' \t\r\n\xa0\ufeff"').casefold()


def _normalize_row(cells: list[str]) -> list[str]:
    names = list(map(_normalize_cell, cells))
    while names and not names[-1]:
        names.pop()
    return names


def _equalize_widths(rows: Sequence[Row], width: int, widths: Counter[int], delimiter: str) -> Sequence[Row]:
    """Pad short rows, and flag those in which an unquoted separator has shifted the cells."""
    if set(widths) <= {width}:
        return rows
    # If the last column may be empty, even an empty surplus cell can result from a shift.
    is_mostly_regular = 2 * sum(count for length, count in widths.items() if length <= width) >= len(rows)
    regular_rows = (row.cells for row in rows if len(row.cells) <= width)
    may_end_empty = is_mostly_regular and any(not "".join(cells[width - 1 :]) for cells in regular_rows)

    def resize_row(row: Row) -> Row:
        cells = row.cells
        if len(cells) > width and (may_end_empty or any(map(str.strip, cells[width:]))):
            cause = Message("table.surplus_cells", count=len(cells), width=width, delimiter=delimiter)
            return Row(
                row.number, [*cells[: width - 1], delimiter.join(cells[width - 1 :])], row.error or cause
            )
        return row._replace(cells=cells[:width] + [""] * (width - len(cells)))

    return collect_items(row if len(row.cells) == width else resize_row(row) for row in rows)
