"""The sheets that students get back: one file with a page each, or a zip with a file each."""

import zipfile
from collections.abc import Iterable
from typing import IO

from rhema.domain.student import format_names
from rhema.errors import RhemaError
from rhema.formats.io.file_names import create_file_namer
from rhema.i18n import Message
from rhema.report.views.quiz import QuizView
from rhema.report.views.student_sheet import StudentSheet, create_student_sheets


def write_handbacks(
    quiz: QuizView, stream: IO[bytes], format: str, title: str, hide_scheme: bool, language: str
) -> list[str]:
    """Write one of `HANDBACK_FORMATS`, and return notes on the sheets that are missing or unfinished."""
    from rhema.report.student_report import render_sheets_docx, render_sheets_html  # Slow to import.

    sheets = create_student_sheets(quiz, hide_scheme)
    if not sheets:
        raise RhemaError("export.no_students")
    is_word = format.startswith("docx")
    render = render_sheets_docx if is_word else render_sheets_html
    if format.endswith("-zip"):
        create_name = create_file_namer(())
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for sheet in sheets:
                student = sheet.total.student
                stem = create_name(f"{student.section} {student.name}" if quiz.classes[1:] else student.name)
                archive.writestr(f"{stem}.{'docx' if is_word else 'html'}", render([sheet], title, language))
    else:
        stream.write(render(sheets, title, language))
    return list(_describe_unfinished(quiz, sheets))


def _describe_unfinished(quiz: QuizView, sheets: list[StudentSheet]) -> Iterable[str]:
    groups = {
        "sheets_namesakes": [view for view in quiz.students if view.has_identity_problem],
        "sheets_unfinished": [sheet.total for sheet in sheets if sheet.total.waiting_count],
        "incomplete": [sheet.total for sheet in sheets if sheet.total.missing_count],
    }
    for key, views in groups.items():
        if views:
            yield Message(f"export.{key}", names=format_names(view.student.name for view in views))
    if unnamed_count := sum(not any(answer.entry.student) for answer in quiz.answers):
        yield Message("export.sheets_unnamed", n=unnamed_count)
    if any(sheet.total.attempt_count > 1 for sheet in sheets):
        yield Message("export.best_attempt")
    if unaccepted_count := sum(sheet.total.unaccepted_count for sheet in sheets):
        yield Message("export.unaccepted", n=unaccepted_count)
