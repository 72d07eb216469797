"""Parsing an answer key in any format, and writing a template for one."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import IO

from rhema.domain.amount import format_amount, match_amount
from rhema.domain.answer_table import KeyQuestion, locate_error
from rhema.errors import InputError
from rhema.formats.answers.entries import create_cell_getter, is_summary_label
from rhema.formats.answers.key_document import is_document, parse_key_document
from rhema.formats.answers.records import parse_record_file
from rhema.formats.io.decoding import decode_text
from rhema.formats.tables.columns import Header, looks_like_header
from rhema.formats.tables.csv_writer import Cell, unescape_cell, write_csv
from rhema.formats.tables.table import Table, read_tables
from rhema.i18n import Message

#: Under these headers, several rows of one question are its criteria, and not alternative references.
_ASSESSMENT_UNITS = re.compile(r"\bBE\b|Bewertungseinheit", re.IGNORECASE)
_SCHEME_HEADER = re.compile(r"scheme|marking|erwartungshorizont|leistung", re.IGNORECASE)
_TOML_TABLE = re.compile(rb"^\[\[questions?\]\]", re.MULTILINE)


def parse_key(
    data: bytes, name: str = "", encoding: str | None = None, notes: list[str] | None = None
) -> list[KeyQuestion]:
    """Parse a table, JSON lines, a Word or OpenDocument text, or TOML. `notes` receives any notes."""
    if name.lower().endswith(".toml") or _TOML_TABLE.search(data[:10_000]):
        from rhema.formats.scheme_toml import parse_scheme_key  # Slow to import.

        entries = parse_scheme_key(decode_text(data, encoding).text)
        return [KeyQuestion(e.question, e.number, e.references, format_amount(e.points)) for e in entries]
    if is_document(data):
        tables, questions = parse_key_document(data)
        return [row for table in tables for row in parse_key_table(table)] or questions
    if layout := parse_record_file(io.BytesIO(data), "", {}, "reference", encoding):
        for entry in layout.entries:
            if entry.error or not entry.question:
                raise InputError(locate_error(entry.place, entry.error or Message("table.no_question")))
        return [
            KeyQuestion(e.question.strip(), e.number, e.reference, e.points, e.context)
            for e in layout.entries
        ]
    tables, file_notes = read_tables(io.BytesIO(data), lambda cell: looks_like_header(cell, {}), encoding)
    if notes is not None:
        notes += file_notes

    def score_table(table: Table) -> tuple[bool, bool]:
        header = Header(table.header, {})
        return bool(header.find_references()), not header.find_all("answer")

    return parse_key_table(max(tables, key=score_table))


def parse_key_table(table: Table) -> list[KeyQuestion]:
    header = Header(table.header, {}, table.rows)
    header.detect_number_columns()
    # In a key, an answer column holds the right answer.
    reference_indices = header.find_references() or header.find_all("answer")
    if not reference_indices or not header.find_all("question", "number"):
        raise header.create_error(Message("table.key_columns"))
    points_indices = (
        index for role in ("points", "points_or_mark", "mark") for index in header.find_all(role)
    )
    points_index = next(points_indices, None)
    get_points = create_cell_getter(points_index)
    get_question, get_number, get_context = (
        create_cell_getter(
            next(iter(header.find_all(role)), None) if role != "question" else header.find(role)
        )
        for role in ("question", "number", "context")
    )
    questions: list[KeyQuestion] = []
    continued_labels = set()
    for row in table.rows:
        cells = [(unescape_cell(cell) if table.delimiter else cell).strip() for cell in row.cells]
        references = tuple(cells[index] for index in reference_indices if cells[index] not in ("", "-"))
        question = KeyQuestion(
            get_question(cells), get_number(cells), references, get_points(cells), get_context(cells)
        )
        label = question.text or question.number
        if not references and (not label or (is_summary_label(label) and question.points != "0")):
            continue
        if not label:  # A further reference of the question above.
            if not questions:
                continue
            question = replace(question, text=questions[-1].text, number=questions[-1].number)
            continued_labels.add((question.text, question.number))
        if row.error:
            raise InputError(locate_error(f"row {row.number}", row.error))
        questions.append(question)
    has_units = points_index is not None and bool(_ASSESSMENT_UNITS.search(header.names[points_index]))
    has_schemes = bool(_SCHEME_HEADER.search(header.names[reference_indices[0]]))
    merged = []
    for label_pair, group in groupby(questions, lambda question: (question.text, question.number)):
        rows, is_continued = list(group), label_pair in continued_labels
        is_itemized = has_units or (is_continued and (has_schemes or len({row.points for row in rows}) > 1))
        merged += _merge_criterion_rows(rows, is_continued) if is_itemized else rows
    return merged


def _merge_criterion_rows(rows: list[KeyQuestion], is_continued: bool) -> list[KeyQuestion]:
    """Join rows that each state one criterion and its points into one mark scheme."""
    points = [amount[0] for row in rows if len(row.reference) == 1 and (amount := match_amount(row.points))]
    if len(rows) < 2 or len(points) < len(rows):
        return rows
    lines = [f"• {' '.join(row.reference[0].split())}" for row in rows]
    # A total that is merged downwards repeats on each row, as the question does.
    if not is_continued and len(set(points)) == 1 and points[0] >= len(rows):
        return [replace(rows[0], reference=("\n".join(lines),))]
    scheme = "\n".join(f"{line} ({format_amount(value)})" for line, value in zip(lines, points, strict=True))
    return [replace(rows[0], reference=(scheme,), points=format_amount(sum(points)))]


def write_key_template(questions: Iterable[KeyQuestion], stream: IO[bytes], delimiter: str = ",") -> None:
    """Write a CSV key with a row for each question, holding whatever is known of it."""
    rows: list[list[Cell]] = [
        [question.number, question.text, reference, question.points]
        for question in questions
        for reference in question.reference or ("",)
    ]
    write_csv([["number", "question", "reference", "points"], *rows], stream, delimiter=delimiter)
