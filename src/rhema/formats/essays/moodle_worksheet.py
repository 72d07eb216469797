"""Moodle's offline grading worksheet, with feedback and grades filled in.

Moodle imports only the identifier, the grade, the grade's date and the feedback. It replaces a grade or a
feedback that differs from the stored one, so those cells change only where there is something to add.
"""

import csv
import html
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

from rhema.argument.handback import format_handback_lines
from rhema.domain.essay import Essay
from rhema.domain.rubric import get_assessment
from rhema.domain.submission_name import SubmissionName, parse_submission_name
from rhema.errors import Failure, InputError
from rhema.formats.tables.csv_writer import escape_cell
from rhema.formats.tables.table import Table, read_tables
from rhema.i18n import Message
from rhema.text.printable import replace_control_characters

_COLUMN_NAMES = {
    "identifier": ("identifier", "id", "kennung"),
    "name": ("full name", "vollständiger name"),
    "group": ("group", "gruppe"),
    "grade": ("grade", "bewertung"),
    "maximum": ("maximum grade", "bestwertung", "maximale bewertung"),
    "changeable": ("grade can be changed", "bewertung kann geändert werden"),
    "modified": ("last modified (grade)", "zuletzt geändert (bewertung)"),
    "feedback": ("feedback comments", "feedback als kommentar"),
}
_PARTICIPANT = re.compile(r"\D+(\d+)\s*")
_NUMBER = re.compile(r"\d{1,9}(?:[.,]\d+)?")
_GERMAN_DATE = re.compile(r"(?:Montag|Dienstag|Mittwoch|Donnerstag|Freitag|Samstag|Sonntag)\b")
_FORMULA_START = re.compile(r"\s*[=+\-@]")
#: A spreadsheet that splits a comma-separated file at semicolons evaluates these.
_FORMULA_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\n\r])[\"'=+\-@]+")


@dataclass(frozen=True)
class Worksheet:
    table: Table
    #: Column indexes, by the keys of `_COLUMN_NAMES`.
    columns: dict[str, int]
    notes: tuple[str, ...] = ()

    def get_cell(self, row_index: int, column: str) -> str:
        return (
            self.table.rows[row_index].cells[self.columns[column]].strip() if column in self.columns else ""
        )


def read_worksheet(data: bytes, encoding: str | None = None) -> Worksheet:
    keys = {name: key for key, names in _COLUMN_NAMES.items() for name in names}
    (table, *_), notes = read_tables(io.BytesIO(data), lambda cell: cell.strip().casefold() in keys, encoding)
    names = reversed(list(enumerate(map(str.casefold, table.header))))
    columns = {"identifier": 0} | {keys[name]: index for index, name in names if name in keys}
    if "feedback" not in columns:
        raise InputError(
            "worksheet.no_feedback_column", columns=[f'"{name[:60]}"' for name in table.header[:30]]
        )
    if row := next((row for row in table.rows if row.error), None):
        raise InputError("essay_file.row_error", row=row.number, cause=row.error)
    if not any(_PARTICIPANT.fullmatch(row.cells[columns["identifier"]]) for row in table.rows):
        raise InputError("worksheet.no_participants")
    if not {"grade", "modified"} <= columns.keys():
        notes.append(Message("worksheet.required_columns_missing"))
    return Worksheet(table, columns, tuple(notes))


def write_worksheet(
    results: Iterable[Essay | Failure], sheet: Worksheet, stream: IO[bytes], notes: list[str] | None = None
) -> list[Failure]:
    """Return a `Failure` for each essay that matches no row. Notes are appended to `notes`."""
    notes = [] if notes is None else notes
    notes += sheet.notes
    matcher, failures = _RowMatcher(sheet), []
    lines, scores = defaultdict[int, list[str]](list), defaultdict[int, set[float]](set)
    for essay in (result for result in results if isinstance(result, Essay)):
        try:
            row_indexes = matcher.find_rows(parse_submission_name(essay.id))
        except InputError as error:
            failures.append(Failure(essay.id, error.message))
            continue
        assessment = get_assessment(essay)
        for index in row_indexes:
            lines[index] += format_handback_lines(essay)
            if assessment.total is not None and assessment.max_points:
                scores[index].add(assessment.total / assessment.max_points)
    if any(_GERMAN_DATE.match(sheet.get_cell(index, "modified")) for index in lines):
        notes.append(Message("worksheet.unparsed_dates"))
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(sheet.table.header)
    for index, row in enumerate(sheet.table.rows):
        # A lone hyphen is Moodle's empty value, and Moodle itself may have escaped a cell.
        cells = [cell if cell == "-" or cell.startswith("'") else escape_cell(cell) for cell in row.cells]
        feedback_column = sheet.columns["feedback"]
        cells[feedback_column] = _append_feedback(row.cells[feedback_column], lines[index])
        try:
            if scores[index]:
                cells[sheet.columns["grade"]] = _format_grade(sheet, index, scores[index])
        except InputError as error:
            name = sheet.get_cell(index, "name") or sheet.get_cell(index, "identifier")
            notes.append(Message("worksheet.grade_not_written", name=name, cause=error.message))
        writer.writerow(cells)
    stream.write(text.getvalue().encode("utf-8-sig"))
    return failures


def _split_name(name: str) -> tuple[str, ...]:
    """Moodle deletes some punctuation from a file name, and turns underscores into spaces."""
    return tuple(re.sub(r"[^\w\s-]", "", name).replace("_", " ").replace("-", " ").casefold().split())


class _RowMatcher:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._participants: dict[str, int] = {}
        self._groups = defaultdict[tuple[str, ...], list[int]](list)
        for index in range(len(sheet.table.rows)):
            if match := _PARTICIPANT.fullmatch(sheet.get_cell(index, "identifier")):
                self._participants[match[1]] = index
                if group := _split_name(sheet.get_cell(index, "group")):
                    self._groups[group].append(index)

    def find_rows(self, submission: SubmissionName | None) -> list[int]:
        """A team's directory has the group's id where a student's has the participant number."""
        if submission is None or submission.system != "moodle":
            raise InputError("worksheet.not_moodle_submission")
        words = _split_name(submission.student)
        if members := self._groups.get(words):
            if len({self._sheet.get_cell(index, "group") for index in members}) > 1:
                raise InputError("worksheet.ambiguous_group", name=submission.student)
            return members
        index = self._participants.get(submission.number)
        name = "" if index is None else self._sheet.get_cell(index, "name")
        row_words = set(_split_name(name))
        if self._groups and not (row_words and row_words <= set(words)):
            raise InputError("worksheet.no_group", name=submission.student)
        if index is None:
            raise InputError("worksheet.no_participant", number=submission.number)
        is_pseudonym = set(words) <= set(
            _split_name(re.sub(r"\d", "", self._sheet.get_cell(index, "identifier")))
        )
        if not (is_pseudonym or row_words <= set(words) or set(words) <= row_words):
            raise InputError("worksheet.name_mismatch", number=submission.number, name=name)
        return self._groups.get(_split_name(self._sheet.get_cell(index, "group")), [index])


def _format_grade(sheet: Worksheet, row_index: int, scores: set[float]) -> str:
    """Scale a score between 0 and 1 to the row's maximum, with the maximum's decimal separator."""
    maximum, existing = sheet.get_cell(row_index, "maximum"), sheet.get_cell(row_index, "grade")
    if "grade" not in sheet.columns or not _NUMBER.fullmatch(maximum):
        raise InputError("worksheet.no_maximum")
    if len(scores) > 1:
        raise InputError("worksheet.conflicting_totals")
    grade = round(max(scores) * float(maximum.replace(",", ".")), 2)
    if _NUMBER.fullmatch(existing) and float(existing.replace(",", ".")) == grade:
        return existing
    if existing not in ("", "-"):
        raise InputError("worksheet.already_graded", existing=existing, grade=grade)
    if sheet.get_cell(row_index, "changeable").casefold() in ("no", "nein"):
        raise InputError("worksheet.locked")
    return f"{grade:.2f}".replace(".", "," if "," in maximum else ".")


def _append_feedback(existing: str, lines: list[str]) -> str:
    """Moodle shows the cell as HTML. A line that an earlier run added is not added again."""
    existing_text = " ".join(html.unescape(existing).split())
    new_lines = dict.fromkeys(" ".join(replace_control_characters(line).split()) for line in lines)
    addition = "".join(
        f"<p>{html.escape(line, quote=False)}</p>" for line in new_lines if line not in existing_text
    )
    if _FORMULA_START.match(existing) and (addition or not existing.startswith("-")):
        existing = f"<p>{existing}</p>"
    return existing + _FORMULA_AFTER_SEPARATOR.sub(
        lambda match: "".join(f"&#{ord(c)};" for c in match[0]), addition
    )
