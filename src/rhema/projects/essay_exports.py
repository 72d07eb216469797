"""A project's essays as a download: handbacks, marks, gradebook files, and the research formats."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import IO

from rhema.domain.essay import Essay
from rhema.domain.rubric import AssessedEssay, Assessment
from rhema.domain.student import Student
from rhema.domain.submission_name import get_display_name, parse_submission_name
from rhema.errors import Failure, InputError
from rhema.formats.essays.directory_writer import generate_essay_files, write_zip
from rhema.formats.essays.moodle_worksheet import read_worksheet, write_worksheet
from rhema.formats.essays.writer import EXTENSIONS, WRITERS, write_essays_zip
from rhema.formats.grades.gradebooks import write_canvas, write_moodle
from rhema.formats.tables.csv_writer import write_csv
from rhema.grading.totals import StudentTotal
from rhema.i18n import Message, render_message
from rhema.projects.essay_marking import MarkedEssay, get_marked_essays
from rhema.projects.exports import SUFFIXES, Download, validate_format
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import get_metadata
from rhema.report.essay_html import write_handbacks_html

#: In the order in which they are offered.
ESSAY_FORMATS = (
    *("handback", "docx", "marks", "moodle", "canvas", "gradebook", "html", "csv", "corrections"),
    *("brat", "json", "conll", "aif", "argdown", "dot", "text"),
)
_HANDBACK_FORMATS, _TOTAL_FORMATS = {"handback", "docx", "moodle"}, {"marks", "canvas", "gradebook"}
_SUFFIXES = SUFFIXES | {
    "handback": "-handbacks.html",
    "marks": "-marks.csv",
    "gradebook": "-gradebook.csv",
    "corrections": "-corrections.jsonl",
}
_MAX_NAMED_COUNT = 10
_EMAIL_ADDRESS = re.compile(r"[^\s@/]+@[^\s@/]+\.[^\s@/]+")


def export_essays(
    project: Project, format: str, language: str, *, each: bool, worksheet: bytes | None
) -> Download:
    """With `each`, the download is a zip with one file an essay. `language` is that of a table's header."""
    validate_format(format, ESSAY_FORMATS)
    results, _ = get_marked_essays(project)
    if format == "corrections":
        results = [r for r in results if isinstance(r, MarkedEssay) and r.record.status == "checked"]
        if not results:
            raise InputError("essay_desk.no_checked_maps")
    is_handback = format in _HANDBACK_FORMATS or (each and format in ("html", "text"))
    essays = [
        r if isinstance(r, Failure) else r.handback if is_handback else _to_exported_essay(r) for r in results
    ]
    marked = [result for result in results if isinstance(result, MarkedEssay)]
    notes = list(_get_notes(results, is_handback, shows_totals=is_handback or format in _TOTAL_FORMATS))
    stream, suffix = io.BytesIO(), _SUFFIXES.get(format) or EXTENSIONS[format][0]
    if format == "marks":
        _write_marks([item.essay for item in marked], stream, language)
    elif format in _TOTAL_FORMATS:
        notes += _write_gradebook([item.essay for item in marked], stream, format, get_metadata(project).name)
    elif format == "moodle":
        if not worksheet:
            raise InputError("essay_desk.worksheet_required")
        failures = write_worksheet(essays, read_worksheet(worksheet), stream, notes)
        notes += [Message("error.prefixed", prefix=failure.id, cause=failure.error) for failure in failures]
    elif format == "corrections":
        WRITERS["json"](essays, stream)
    elif each and format in ("handback", "html"):
        write_zip(generate_essay_files(essays, write_handbacks_html, ".html"), stream)
        suffix = "-handbacks.zip"
    elif each or format == "brat":
        write_essays_zip(essays, format, stream)
        suffix = f"-{format}.zip"
    else:
        (write_handbacks_html if format == "handback" else WRITERS[format])(essays, stream)
    return Download(suffix, stream.getvalue(), notes)


def _to_exported_essay(marked: MarkedEssay) -> Essay:
    """An essay without a rubric or a comment is exported as the command line writes it."""
    fields = dict(vars(marked.essay))
    return Essay(**fields) if fields.pop("assessment") == Assessment() else marked.essay


def _get_notes(
    results: Sequence[MarkedEssay | Failure], is_handback: bool, shows_totals: bool
) -> Iterator[str]:
    """Yield what is unfinished or left out, which the page shows before the download."""
    marked = [result for result in results if isinstance(result, MarkedEssay)]
    affected: dict[str, Sequence[Essay | Failure]] = {
        "essay_desk.note_failures": [result for result in results if isinstance(result, Failure)],
        "essay_desk.note_unmarked": [
            m.essay
            for m in marked
            if shows_totals and m.essay.assessment.criteria and m.essay.assessment.total is None
        ],
        "essay_desk.note_draft_feedback": [
            m.essay for m in marked if is_handback and any(draft.state == "draft" for draft in m.drafts)
        ],
    }
    for code, essays in affected.items():
        if essays:
            names = [
                *(get_display_name(essay.id) for essay in essays[:_MAX_NAMED_COUNT]),
                *["…"] * (len(essays) > _MAX_NAMED_COUNT),
            ]
            yield Message(code, n=len(essays), names=names)
    if len(results) > 1:  # A writer who edits their one essay knows.
        yield from (Message("essay_desk.exported_as_edited", id=m.essay.id) for m in marked if m.is_edited)


def _write_marks(essays: Sequence[AssessedEssay], stream: IO[bytes], language: str) -> None:
    if not (criteria := essays[0].assessment.criteria):
        raise InputError("essay_desk.no_marked_essays")
    student, total, grade = (
        render_message(code, language, {})
        for code in ("report.student", "rubric.total", "essay_desk.column_grade")
    )
    header = [student, *(f"{c.name} ({c.max_points:g})" for c in criteria)]
    header += [f"{total} ({essays[0].assessment.max_points:g})", grade]
    rows = (
        [
            _identify_student(essay).name,
            *(c.mark for c in essay.assessment.criteria),
            essay.assessment.total,
            essay.assessment.grade,
        ]
        for essay in essays
    )
    write_csv([header, *rows], stream, delimiter=";" if language == "de" else ",")


def _write_gradebook(
    essays: Sequence[AssessedEssay], stream: IO[bytes], format: str, title: str
) -> list[str]:
    """Write the totals that are complete, and return notes on who else is left out."""
    totals = [
        StudentTotal(
            _identify_student(essay), essay.assessment.total, essay.assessment.max_points, first=index
        )
        for index, essay in enumerate(essays)
        if essay.assessment.total is not None
    ]
    if not totals:
        raise InputError("essay_desk.no_marked_essays")
    if format == "gradebook" and not any(total.student.email for total in totals):
        raise InputError("essay_desk.email_ids_required")
    return (write_canvas if format == "canvas" else write_moodle)(totals, stream, title)


def _identify_student(essay: Essay) -> Student:
    if submission := parse_submission_name(essay.id):
        return Student(
            submission.student,
            canvas_id=submission.number
            if submission.system == "canvas" and submission.number.isdecimal()
            else "",
        )
    name = get_display_name(essay.id)
    return Student(name, email=name if _EMAIL_ADDRESS.fullmatch(name) else "")
