"""A project's quiz as a download."""

import io

from rhema.domain.answer_table import COMMENT, get_comment
from rhema.formats.grades import write_grades
from rhema.formats.io.jsonl import to_plain, write_records
from rhema.projects.errors import ConflictError
from rhema.projects.exports import SUFFIXES, Download, validate_format
from rhema.projects.quizzes.results import get_boundaries, get_results
from rhema.projects.repository.database import Project
from rhema.report.terminal.grades import render_grades, write_view

#: In the order in which they are offered.
QUIZ_FORMATS = ("xlsx", "html", "handback", "docx", "moodle", "canvas", "csv", "tsv", "json", "text")
#: These show a mark as final, so they take no suggestion that the teacher has not accepted.
FINAL_FORMATS = ("moodle", "canvas", "handback", "docx")
_ZIP_FORMATS = {"handback": "html-zip", "docx": "docx-zip"}
_SUFFIXES = SUFFIXES | {"handback": "-sheets.html", "html-zip": "-html.zip", "docx-zip": "-docx.zip"}


def export_quiz(
    project: Project,
    format: str,
    title: str,
    class_id: int | None = None,
    *,
    each: bool = False,
    hide_scheme: bool = False,
    language: str = "en",
) -> Download:
    """Students' sheets are in the language of the questions. With `each`, they come as a zip."""
    validate_format(format, QUIZ_FORMATS)
    results = get_results(project, class_id)
    if format in FINAL_FORMATS and results.unaccepted_count:
        raise ConflictError("quiz.suggestions_not_accepted", n=results.unaccepted_count)
    is_for_students = format in _ZIP_FORMATS
    format = _ZIP_FORMATS.get(format, format) if each else format
    boundaries = get_boundaries(project)[0]
    stream, notes = io.BytesIO(), []
    if format == "text":
        write_view(render_grades(results.results, results.table, boundaries, language), stream)
    elif format == "json":
        comments = (
            {COMMENT: text} if (text := get_comment(entry)) else {} for entry in results.table.entries
        )
        write_records(
            (to_plain(item) | comment for item, comment in zip(results.results, comments, strict=True)),
            stream,
        )
    else:
        notes = write_grades(
            results.results,
            stream,
            format,
            results.table,
            title=title,
            boundaries=boundaries,
            hide_scheme=hide_scheme,
            language=None if is_for_students else language,
        )
    return Download(_SUFFIXES.get(format, f".{format}"), stream.getvalue(), notes)
