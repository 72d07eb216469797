"""Writing grades and focus in the formats that teachers, students and gradebooks take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

from rhema.domain.answer_table import AnswerTable
from rhema.domain.boundaries import Boundaries, parse_boundaries
from rhema.domain.grade import Grade
from rhema.errors import Failure, RhemaError
from rhema.formats.grades.columns import create_grade_columns
from rhema.formats.grades.gradebooks import DEFAULT_TITLE, write_canvas, write_moodle
from rhema.formats.grades.handbacks import write_handbacks
from rhema.formats.io.jsonl import write_records
from rhema.formats.io.parquet import write_parquet
from rhema.formats.tables.csv_writer import write_csv
from rhema.grading.totals import compute_totals, join_results, pair_results_with_entries
from rhema.report.views.quiz import QuizView
from rhema.spill import collect_items
from rhema.text.spans import Span

FOCUS_FORMATS = ("json", "csv", "tsv", "xlsx", "parquet")
#: A sheet for each student: as pages of one HTML or Word file, or as a zip of such files.
HANDBACK_FORMATS = ("handback", "docx", "html-zip", "docx-zip")
GRADE_FORMATS = (*FOCUS_FORMATS, "html", "moodle", "canvas", *HANDBACK_FORMATS)

_FOCUS_HEADER = ["id", "student", "question", "answer", "focus", "error"]


def get_format_for_path(path: Path) -> str | None:
    """Return the format that the extension of `path` implies, or None."""
    extension = path.suffix.lower().removeprefix(".")
    extension = {"jsonl": "json", "htm": "html", "zip": "html-zip"}.get(extension, extension)
    return extension if extension in (*FOCUS_FORMATS, "html", "docx", "html-zip") else None


def write_grades(
    results: Iterable[Grade | Failure],
    stream: IO[bytes],
    format: str,
    table: AnswerTable | None = None,
    *,
    title: str = DEFAULT_TITLE,
    boundaries: Boundaries | str | None = None,
    hide_scheme: bool = False,
    language: str | None = None,
) -> list[str]:
    """Write one result for each item of `table`, in its order, and return notes for the teacher.

    `table` supplies the students' details and the text of rows that failed. `title` names the gradebook's
    column and heads each handback, on which `hide_scheme` withholds the text of the mark schemes.
    `language` defaults to that of the questions in reports and handbacks, and to English in tables.
    """
    _check_format(format, GRADE_FORMATS, table)
    boundaries = parse_boundaries(boundaries) if isinstance(boundaries, str) else boundaries
    if format in ("moodle", "canvas"):
        write = write_moodle if format == "moodle" else write_canvas
        return write(compute_totals(join_results(results, table)), stream, title)
    if format in HANDBACK_FORMATS:
        quiz = QuizView(results, table, boundaries)
        heading = "" if title == DEFAULT_TITLE else title
        return write_handbacks(quiz, stream, format, heading, hide_scheme, language or quiz.detect_language())
    match format:
        case "json":
            write_records(results, stream)
        case "parquet":
            write_parquet(results, Grade, stream)
        case "html":
            from rhema.report.quiz_html import render_quiz_html  # Slow to import, like XlsxWriter.

            page = render_quiz_html(QuizView(results, table, boundaries), "file.html", language)
            stream.write(page.encode(errors="replace"))
        case "xlsx":
            from rhema.formats.grades.review_workbook import write_workbook

            absent_students = table.absent_students if table else ()
            write_workbook(
                join_results(results, table), stream, absent_students, boundaries, language or "en"
            )
        case _:
            answers = join_results(results, table) if table else collect_items(join_results(results, table))
            columns = create_grade_columns(
                table.entries if table else (a.entry for a in answers), language or "en"
            )
            rows = ([get_cell(answer) for _, get_cell in columns] for answer in answers)
            write_csv(
                chain([[name for name, _ in columns]], rows), stream, delimiter=_get_delimiter(format, table)
            )
    return []


def write_foci(
    results: Iterable[Any], stream: IO[bytes], format: str, table: AnswerTable | None = None
) -> None:
    """Write a `Focus` or a `Failure` for each item of `table`, in its order."""
    _check_format(format, FOCUS_FORMATS, table)
    match format:
        case "json":
            write_records(results, stream)
        case "parquet":
            from rhema.focus.find import Focus

            write_parquet(results, Focus, stream)
        case "xlsx":
            from rhema.formats.grades.xlsx_writer import SheetWriter, create_workbook

            with create_workbook(stream, len(table or ())) as workbook:
                sheet = SheetWriter(workbook, "Focus", _FOCUS_HEADER)
                for cells, focus in _create_focus_rows(results, table):
                    sheet.add_row(cells, focus)
        case _:
            rows = (cells for cells, _ in _create_focus_rows(results, table))
            write_csv(chain([_FOCUS_HEADER], rows), stream, delimiter=_get_delimiter(format, table))


def _create_focus_rows(
    results: Iterable[Any], table: AnswerTable | None
) -> Iterator[tuple[list[str], Sequence[Span]]]:
    for entry, result in pair_results_with_entries(results, table):
        focus, error = ((), result.error) if isinstance(result, Failure) else (result.focus, "")
        text = " | ".join(span.text for span in focus)
        yield [entry.id, entry.student.name, entry.question, entry.answer, text, error], focus


def _get_delimiter(format: str, table: AnswerTable | None) -> str:
    return "\t" if format == "tsv" else "," if table is None else table.delimiter


def _check_format(format: str, formats: tuple[str, ...], table: AnswerTable | None) -> None:
    """Fail before the first answer is graded, and not after the last."""
    if format not in formats:
        raise RhemaError("table.not_one_of", value=format, allowed=formats)
    if format == "xlsx" and table:
        from rhema.formats.grades.xlsx_writer import check_row_count

        check_row_count(len(table))
