"""Many essays in one file: JSON lines, or a column of a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from statistics import median
from typing import IO

from rhema.domain.essay import Document
from rhema.errors import Failure, InputError
from rhema.formats.answers.entries import create_cell_getter, create_student_parser
from rhema.formats.answers.stray_lines import flag_stray_lines
from rhema.formats.documents.extracted_text import ExtractedText, check_completeness
from rhema.formats.documents.markup import extract_html
from rhema.formats.files import MAX_FILE_BYTES
from rhema.formats.io.decoding import BLOCK_BYTES, TextFile
from rhema.formats.io.jsonl import Record, read_records
from rhema.formats.tables.columns import Header, looks_like_header
from rhema.formats.tables.open_question import OpenQuestion
from rhema.formats.tables.table import Table, read_tables
from rhema.i18n import Message

_ESSAY_COLUMN = re.compile(
    r"(essay|full|online|submission|student)?[ _-]?text|(student[ _-]?)?essays?|aufsatz(text)?|erörterung"
    r"|texteingabe online",
    re.IGNORECASE,
)
_ID_COLUMN = re.compile(r"(essay|text)[ _-]?id", re.IGNORECASE)
# An editor in a learning platform wraps whatever is typed in tags.
_HTML = re.compile(r"\s*<(p|div|h[1-6])\b.*</(p|div|[ou]l)>\s*", re.DOTALL | re.IGNORECASE)
_MIN_ESSAY_WORDS = 25


def read_json_essays(file: TextFile, prefix: str) -> Iterator[Document | Failure]:
    """Read JSON lines, or a file that is one JSON value."""
    head = file.read_head()
    may_be_one_value = len(head) < BLOCK_BYTES or head.lstrip().startswith("[")
    records = _parse_json_value(file.read_all(MAX_FILE_BYTES)) if may_be_one_value else []
    return read_record_essays(records or read_records(file.iter_lines()), prefix)


def read_record_essays(
    records: Iterable[tuple[int, Record] | Failure], prefix: str
) -> Iterator[Document | Failure]:
    """Read objects of `id` and `text`. `prefix` goes before the number of one that has no id."""
    for item in records:
        if isinstance(item, Failure):
            yield Failure(prefix + item.id, item.error)
        else:
            yield _parse_record(item[1], f"{prefix}{item[0]}")


def _parse_json_value(text: str) -> list[tuple[int, Record] | Failure]:
    """Read a file that is one array of objects, or one object over several lines."""
    try:
        value = json.loads(text)
    except ValueError, RecursionError:
        return []
    return [
        (number, item)
        if isinstance(item, dict)
        else Failure(str(number), Message("essay_file.item_not_object", number=number))
        for number, item in enumerate(value if isinstance(value, list) else [value], start=1)
    ]


def _parse_record(record: Record, default_id: str) -> Document | Failure:
    fields = {key.strip().lower(): value for key, value in record.items()} | record
    id = default_id if fields.get("id") in (None, "") else str(fields["id"])
    if isinstance(fields.get("text"), str):
        return Document(id, fields["text"])
    if isinstance(fields.get("error"), str):  # A failure in our own output.
        return Failure(id, fields["error"])
    if "text" in fields:
        return Failure(id, Message("essay_file.text_not_string"))
    return Failure(id, Message("essay_file.no_text_field", fields=list(record)[:30] or "-"))


def read_table_essays(
    stream: IO[bytes], column: str | None, encoding: str | None, prefix: str, add_note: Callable[[str], None]
) -> Iterator[Document | Failure]:
    """Read one essay a row, from every sheet that has the column. The id is the student, id or row number."""
    chosen = {"essay": column} if column else {}

    def is_header_cell(cell: str) -> bool:
        return looks_like_header(cell, chosen) or bool(_ESSAY_COLUMN.fullmatch(cell.strip()))

    tables, notes = read_tables(stream, is_header_cell, encoding)
    for note in notes:
        add_note(note)
    columns = [(table, _find_essay_column(table, column)) for table in tables]
    sheet_count = sum(index is not None for _, index in columns)
    if not sheet_count:
        raise InputError(_create_column_message(tables[0], column))
    for table, essay_index in columns:
        if essay_index is None:
            if any(len(cell.split()) >= _MIN_ESSAY_WORDS for row in table.rows for cell in row.cells):
                yield Failure(prefix + table.sheet, _create_column_message(table, column))
            continue
        header = Header(["answer" if i == essay_index else name for i, name in enumerate(table.header)], {})
        id_indexes = [index for index, name in enumerate(table.header) if _ID_COLUMN.fullmatch(name)]
        get_student, get_id = (
            create_student_parser(header),
            create_cell_getter(id_indexes[0] if id_indexes else header.find("id")),
        )
        sheet = f"{table.sheet}:" if sheet_count > 1 else ""
        for row in flag_stray_lines(table, header).rows:
            id = get_student(row.cells).name or get_id(row.cells) or f"{prefix}{sheet}{row.number}"
            if row.error:
                yield Failure(id, Message("essay_file.row_error", row=row.number, cause=row.error))
            else:
                yield _parse_cell(id, row.cells[essay_index], add_note)


def _create_column_message(table: Table, column: str | None) -> Message:
    names = [name for name in table.header[:30] if name]
    preview = [
        [cell[:80] for cell in cells[:30]] for cells in (table.header, *(row.cells for row in table.rows[:3]))
    ]
    question = OpenQuestion("essay", "--column", names, preview)
    code = "essay_file.unknown_column" if column else "essay_file.ambiguous_column"
    return Message(
        code, column=column or "", columns=[f'"{name[:60]}"' for name in names], **question._asdict()
    )


def _parse_cell(id: str, cell: str, add_note: Callable[[str], None]) -> Document | Failure:
    try:
        content = extract_html(cell) if _HTML.fullmatch(cell) else ExtractedText(cell)
        for note in check_completeness(content):
            add_note(Message("error.prefixed", prefix=id, cause=note))
    except InputError as error:
        return Failure(
            id, Message("essay_file.empty_cell") if error.code == "document.blank" else error.message
        )
    return Document(id, content.text)


def _find_essay_column(table: Table, column: str | None) -> int | None:
    """Return the index of `column`, or of the only column with an essay's name or with long cells."""
    if column:
        expected = column.casefold().split()
        return next(
            (index for index, name in enumerate(table.header) if name.casefold().split() == expected), None
        )
    named_columns = [index for index, name in enumerate(table.header) if _ESSAY_COLUMN.fullmatch(name)]
    if len(named_columns) == 1 and _has_long_cells(table, named_columns[0]):
        return named_columns[0]
    # With no known name in the first row, that row may be an essay itself, which must not be lost.
    has_header = any(looks_like_header(name, {}) for name in table.header)
    long_columns = [
        index for index in range(len(table.header)) if has_header and _has_long_cells(table, index)
    ]
    candidates = long_columns or named_columns
    return candidates[0] if len(candidates) == 1 else None


def _has_long_cells(table: Table, index: int) -> bool:
    """A column that repeats one text holds the task, so it does not count."""
    cells = [row.cells[index] for row in table.rows[:200] if row.cells[index].strip()]
    is_repeated = len(cells) > 1 and len(set(cells)) == 1
    return bool(cells) and not is_repeated and median(len(cell.split()) for cell in cells) >= _MIN_ESSAY_WORDS
