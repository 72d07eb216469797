"""The columns in which a CSV file or a workbook shows graded answers."""

import json
from collections.abc import Callable, Iterable
from operator import attrgetter

from rhema.domain.amount import format_amount
from rhema.domain.answer_table import Entry
from rhema.domain.grade import Grade
from rhema.domain.student import Student
from rhema.formats.answers.own_output import ORIGINAL_SUGGESTION, OUTPUT_COLUMNS, UNPARSED_ROW_SUFFIX
from rhema.formats.tables.columns import get_column_role, parse_numbered_name
from rhema.formats.tables.csv_writer import Cell
from rhema.grading.criterion_rates import get_listed_criteria
from rhema.grading.totals import GradedAnswer
from rhema.i18n import render_message, translate

#: A header, and the getter of its cells.
type Column = tuple[str, Callable[[GradedAnswer], Cell]]


def create_grade_columns(entries: Iterable[Entry], language: str) -> list[Column]:
    """What a teacher reads comes first. The rest lets the table be parsed again without its source or key."""
    reference_count, has_context = 1, False
    extra_names: dict[str, object] = {}
    student_shapes = set()
    for entry in entries:
        reference_count = max(reference_count, len(entry.reference))
        has_context |= bool(entry.context)
        extra_names |= entry.extra
        student_shapes.add(tuple(map(bool, entry.student)))

    def format_reason(grade: Grade) -> Cell:
        return grade.reason and render_message(f"quiz_report.reason_{grade.reason}", language, {})

    def format_error(answer: GradedAnswer) -> Cell:
        text = translate(answer.error, language)
        return f"{text}. {UNPARSED_ROW_SUFFIX}" if answer.entry.error else text

    columns: list[Column] = [
        ("student", attrgetter("entry.student.name")),
        ("question", attrgetter("entry.question")),
        _create_reference_column(0),
        ("answer", attrgetter("entry.answer")),
        ("mark", lambda row: row.entry.mark if row.teacher_mark is None and row.error else row.teacher_mark),
        _create_grade_column("suggestion", attrgetter("suggestion")),
        ("points", lambda row: row.entry.points if row.points is None else row.points),
        ("needs_review", lambda row: "yes" if row.is_waiting else "no"),
        _create_grade_column("reason", format_reason),
        ("error", format_error),
        _create_grade_column("criteria", _format_criteria),
        _create_grade_column("label", attrgetter("label")),
        _create_grade_column("score", lambda grade: round(grade.score, 3)),
        _create_grade_column("confidence", lambda grade: round(grade.confidence, 3)),
        _create_grade_column("focus", lambda grade: " | ".join(span.text for span in grade.focus)),
        _create_grade_column("missing", lambda grade: " | ".join(grade.missing)),
        *map(_create_reference_column, range(1, reference_count)),
        *[("context", attrgetter("entry.context"))] * has_context,
        _create_grade_column("group", attrgetter("group")),
        ("question number", attrgetter("entry.number")),
        ("id", attrgetter("entry.id")),
        *(
            (field.replace("_", " "), attrgetter(f"entry.student.{field}"))
            for index, field in enumerate(Student._fields)
            if index and any(shape[index] for shape in student_shapes)
        ),
        _create_grade_column(ORIGINAL_SUGGESTION, attrgetter("suggestion")),
    ]
    return columns + list(map(_create_extra_column, extra_names))


def _format_criteria(grade: Grade) -> str:
    return "\n".join(
        f"{'✓' if criterion.is_met else '✗'} {criterion.text} ({format_amount(criterion.awarded)})"
        for criterion in get_listed_criteria(grade)
    )


def _create_grade_column(name: str, get_cell: Callable[[Grade], Cell]) -> Column:
    return name, lambda row: None if row.grade is None else get_cell(row.grade)


def _create_reference_column(index: int) -> Column:
    name = f"reference {index + 1}" if index else "reference"
    return name, lambda row: row.entry.reference[index] if index < len(row.entry.reference) else ""


def _create_extra_column(name: str) -> Column:
    """Carry a teacher's column along, under a name that will not be parsed as one of ours."""
    has_role = get_column_role(name) not in ("", "other", "time") or parse_numbered_name(name)[0]

    def get_cell(row: GradedAnswer) -> Cell:
        value = row.entry.extra.get(name)
        return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return f"original {name}" if has_role or name in OUTPUT_COLUMNS else name, get_cell
