"""A key in a Word or OpenDocument text: a table with headers, or questions with the scheme below each."""

import io
import re
import zipfile
from collections.abc import Iterator

from rhema.domain.answer_table import KeyQuestion
from rhema.errors import InputError
from rhema.formats.answers.question_text import LEADING_NUMBER, parse_stated_number
from rhema.formats.documents.office import extract_office
from rhema.formats.documents.office_package import MAX_MARKUP_BYTES
from rhema.formats.io.archive import SIGNATURES, open_zip, read_entry
from rhema.formats.tables.columns import Header, looks_like_header, parse_number_label
from rhema.formats.tables.rows import Row
from rhema.formats.tables.table import Table, create_table

_REFERENCE_LABEL = re.compile(
    r"(?:(?:model )?answer|solution|mark scheme|antwort|(?:muster)?lösung|erwartungshorizont):\s*",
    re.IGNORECASE,
)
_TABLE_EDGE, _ROW_END, _CELL_END = "\ufdd0", "\ufdd1", "\ufdd2"
_DELIMITED_TAGS = {
    rb"</?(?:w:tbl|table:table)(?: [^<>]*+)?>": _TABLE_EDGE,
    rb"</(?:w:tr|table:table-row)>": _ROW_END,
    rb"</(?:w:tc|table:table-cell)>|<table:(?:covered-)?table-cell\b[^<>]*/>": _CELL_END,
}
_HEADING = re.compile(r"(?:question|frage|aufgabe|q)\s?\d", re.IGNORECASE)


def is_document(data: bytes) -> bool:
    if not data.startswith(SIGNATURES):
        return False
    names = open_zip(io.BytesIO(data)).namelist()
    return any(name.startswith("word/") for name in names) or b"opendocument.text" in data[:100]


def parse_key_document(data: bytes) -> tuple[list[Table], list[KeyQuestion]]:
    """Return the tables that have a key's headers or, if there are none, the questions in the text."""
    text, tables = _extract_delimited_text(data), []
    for table_text in text.split(_TABLE_EDGE)[1::2]:
        row_texts = table_text.replace("\n\n", "\n").split(_ROW_END)
        grid = (list(map(str.strip, row.split(_CELL_END)[:-1])) for row in row_texts)
        rows = (Row(number, cells) for number, cells in enumerate(grid, start=1) if any(cells))
        table = create_table(rows, lambda cell: looks_like_header(cell, {}))
        header = Header(table.header, {})
        if header.find_all("question", "number") and header.find_all("reference", "answer"):
            tables.append(table)
    if tables:
        return tables, []
    lines = re.sub(f"[{_TABLE_EDGE}{_ROW_END}{_CELL_END}]", "", text).splitlines()
    if not (questions := list(_split_questions(list(filter(None, lines))))):
        raise InputError("table.no_key_in_document")
    return [], questions


def _extract_delimited_text(data: bytes) -> str:
    """Return the document's text, with a noncharacter at each edge of a table, a row and a cell."""
    archive = open_zip(io.BytesIO(data))
    with zipfile.ZipFile(io.BytesIO(), "w") as copy:
        for entry in archive.infolist():
            if entry.filename.endswith((".xml", ".rels", "mimetype")):
                content = read_entry(archive, entry, MAX_MARKUP_BYTES)
                for pattern, delimiter in _DELIMITED_TAGS.items():
                    template = "<w:t>{}</w:t>" if entry.filename.startswith("word/") else "{}"
                    content = re.sub(pattern, rb"\g<0>" + template.format(delimiter).encode(), content)
                copy.writestr(entry.filename, content)
        return extract_office(copy).text


def _split_questions(lines: list[str]) -> Iterator[KeyQuestion]:
    starts = _find_question_starts(lines)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        text, *body = lines[start:end]
        label_index = next((index for index, line in enumerate(body) if _REFERENCE_LABEL.match(line)), None)
        if label_index is None and parse_number_label(text) and body[1:] and body[0].endswith("?"):
            label_index = 1
        number = parse_stated_number(text)
        text = "\n".join(
            [*([] if parse_number_label(text) and label_index else [text]), *body[: label_index or 0]]
        )
        if reference := _REFERENCE_LABEL.sub("", "\n".join(body[label_index:]), count=1).strip():
            yield KeyQuestion(text, number, (reference,))


def _find_question_starts(lines: list[str]) -> list[int]:
    """Use the most explicit convention in the document, as a scheme may hold a numbered list too."""
    if headings := [index for index, line in enumerate(lines) if _HEADING.match(line)]:
        return headings
    if labels := [index - 1 for index, line in enumerate(lines) if index and _REFERENCE_LABEL.match(line)]:
        return labels
    numbered = [index for index, line in enumerate(lines) if LEADING_NUMBER.match(line)]
    numbers = [parse_stated_number(lines[index]) for index in numbered]
    if numbered and len(set(numbers)) == len(numbers):
        return numbered
    return [index for index, line in enumerate(lines) if re.search(r"\?(?: [(\[].{1,12}[)\]])?$", line)]
