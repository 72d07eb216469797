"""Building tables, grading them without a model, and reading what was written."""

import csv
import io
from pathlib import Path

import openpyxl

from rhema.domain.answer import LABELS
from rhema.domain.grade import Grade
from rhema.domain.question import get_validation_error
from rhema.errors import Failure
from rhema.formats.answers import parse_answers
from rhema.formats.grades import write_grades
from rhema.formats.tables.open_question import walk_causes
from rhema.text.spans import Span

CASES = Path(__file__).parent / "data" / "tables"
ICE, MASS = "Why does ice float?", "Define mass."
DENSE, MATTER = "Ice is less dense than water.", "The amount of matter"


def get_codes(item):
    """Return the code of a message, a failure or a raised error, and those of its causes."""
    item = getattr(item, "value", item)
    return [cause.code for cause in walk_causes(getattr(item, "message", getattr(item, "error", item)))]


def get_note_codes(notes):
    return [code for note in notes for code in get_codes(note)]


def format_csv(rows, delimiter=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **style).writerows(rows)
    return text.getvalue()


def create_xlsx(edit_sheet=lambda sheet: None, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    edit_sheet(sheet)
    workbook.save(data := io.BytesIO())
    return data.getvalue()


def suggest_grade(item):
    """Suggest full points, with the last word as the focus. An answer with "maybe" needs review."""
    if isinstance(item, Failure):
        return item
    if cause := get_validation_error(item):
        return Failure(item.id, cause)
    text = item.answer
    return Grade(
        **{
            name: getattr(item, name)
            for name in ("id", "student", "question", "reference", "answer", "points")
        },
        label="correct",
        probabilities=dict.fromkeys(LABELS, 0.2),
        score=0.9,
        mark=item.points if item.mark is None else item.mark,
        marked_by="model" if item.mark is None else "teacher",
        suggestion=item.points,
        confidence=0.8,
        needs_review="maybe" in text and item.mark is None,
        focus=(Span.of(text, text.rfind(" ") + 1, len(text)),) if text else (),
    )


def export_grades(data, format, key=(), **options):
    """Parse, grade and write `data`. Return the file and the notes."""
    table = parse_answers(data if isinstance(data, bytes) else data.encode(), key)
    stream = io.BytesIO()
    notes = write_grades(map(suggest_grade, table), stream, format, table, **options)
    return stream.getvalue(), notes


def parse_csv(data):
    text = data.decode("utf-8-sig")
    return list(
        csv.reader(io.StringIO(text, newline=""), delimiter=";" if text.startswith("student;") else ",")
    )


def read_sheet(data, name):
    header, *rows = openpyxl.load_workbook(io.BytesIO(data), data_only=True)[name].values
    return [dict(zip(header, row, strict=True)) for row in rows]
