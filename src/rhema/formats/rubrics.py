"""A rubric from pasted text, a spreadsheet, a CSV file, a Word document, or the ready one."""

import csv
import io
import re
from importlib.resources import files
from itertools import islice
from pathlib import Path

from rhema.argument.rubric.outline import parse_rubric_outline
from rhema.argument.rubric.table_parser import MAX_ROW_COUNT, parse_rubric_rows
from rhema.domain.rubric import Rubric
from rhema.errors import InputError
from rhema.formats.documents.office import extract_office_text
from rhema.formats.files import MEGABYTE, prefix_errors_with_path, read_bytes
from rhema.formats.io.archive import open_zip
from rhema.formats.io.decoding import decode_text
from rhema.formats.tables.spreadsheet_reader import is_spreadsheet, read_sheets

READY_RUBRIC_NAME = "argumentative"
MAX_RUBRIC_BYTES, MAX_RUBRIC_CHARACTERS = 5 * MEGABYTE, 100_000

#: A tab after indentation, a list marker or a level's points does not make a table.
_ITEM_PREFIX = re.compile(r"^\s*(?:(?:[^\w\s]|\w{1,2}[.):]|\d+)\t)?")
_MARKDOWN_RULE = re.compile(r"[\s|:-]*")


def read_rubric(path: str | Path, encoding: str | None = None, *, language: str | None = None) -> Rubric:
    """Read a rubric's file. "argumentative", unless such a file exists, is the ready one in `language`."""
    path = Path(path)
    if str(path) == READY_RUBRIC_NAME and not path.exists():
        return load_ready_rubric(language or "en")
    with prefix_errors_with_path(path):
        return parse_rubric_file(path.name, read_bytes(path, MAX_RUBRIC_BYTES), encoding)


def load_ready_rubric(language: str) -> Rubric:
    resource = files("rhema.argument.rubric") / f"{READY_RUBRIC_NAME}-{language}.txt"
    return parse_rubric(resource.read_text("utf-8"))


def parse_rubric_file(name: str, data: bytes, encoding: str | None = None) -> Rubric:
    suffix = Path(name).suffix.lower()
    if len(data) > MAX_RUBRIC_BYTES:
        raise InputError("rubric.too_large")
    if suffix == ".docx":
        return _parse_word_document(data)
    if suffix in (".pdf", ".doc", ".odt", ".rtf", ".pages"):
        raise InputError("rubric.unsupported_file")
    if is_spreadsheet(data):
        sheets = (
            [row.cells for row in islice(rows, MAX_ROW_COUNT + 1)] for _, rows in read_sheets(data) if rows
        )
        return parse_rubric_rows(next(filter(None, sheets), []))
    text = decode_text(data, encoding).text
    if suffix != ".csv":
        return parse_rubric(text)
    tables = [_split_rows(text, delimiter) for delimiter in "\t;,"]
    return parse_rubric_rows(max(tables, key=_count_regular_rows))


def parse_rubric(text: str) -> Rubric:
    """Parse a table copied from a spreadsheet or a document, a Markdown table, or an outline."""
    if len(text) > MAX_RUBRIC_CHARACTERS:
        raise InputError("rubric.too_large")
    lines = [line for line in text.splitlines() if line.strip()]
    if sum(line.count("|") > 1 for line in lines) > len(lines) / 2:
        rows = [line.strip().strip("|").split("|") for line in lines if not _MARKDOWN_RULE.fullmatch(line)]
        return parse_rubric_rows([[cell.strip(" *") for cell in row] for row in rows])
    items = [_ITEM_PREFIX.sub("", line) for line in lines]
    if any(item.strip().count("\t") > 1 for item in items) or 2 * sum("\t" in item for item in items) > len(
        items
    ):
        return parse_rubric_rows(_split_rows(text, "\t"))
    return parse_rubric_outline(re.sub(r"^(\s*\d+)\t", r"\1: ", line) for line in lines)


def _split_rows(text: str, delimiter: str) -> list[list[str]]:
    if len(text) > MAX_RUBRIC_CHARACTERS:
        raise InputError("rubric.too_large")
    return [
        row
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        if "".join(row).strip()
    ]


def _count_regular_rows(rows: list[list[str]]) -> int:
    """Count the rows that have the most frequent width above one."""
    widths = [len(row) for row in rows if len(row) > 1]
    return max(map(widths.count, set(widths)), default=0)


def _parse_word_document(data: bytes) -> Rubric:
    """Parse the document's largest table, or else its paragraphs."""
    import docx  # It is slow to import.

    text = extract_office_text(open_zip(io.BytesIO(data)))  # This checks the archive and its limits.
    try:
        tables = [
            [[cell.text for cell in row.cells] for row in table.rows]
            for table in docx.Document(io.BytesIO(data)).tables
        ]
    except KeyError, ValueError, IndexError:
        raise InputError("rubric.unsupported_file") from None
    return parse_rubric_rows(max(tables, key=lambda rows: len(str(rows)))) if tables else parse_rubric(text)
