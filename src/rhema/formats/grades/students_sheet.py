"""The workbook's sheet of totals, grades and marks by question. Its formulas follow the typed marks."""

from collections import Counter
from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook

from rhema.domain.boundaries import Boundaries
from rhema.domain.student import Student
from rhema.formats.answers.own_output import QUESTION_INDEX, STUDENT_ROW
from rhema.formats.grades.xlsx_writer import Formula, SheetWriter
from rhema.grading.totals import GradedAnswer, StudentResult, StudentTotal
from rhema.i18n import render_message

#: Up to this many answers, totals are formulas. Each reads every row, so more would be slow to calculate.
MAX_LIVE_TOTAL_ANSWERS = 20_000
#: The grid has a formula for each answer, so its limit is lower. A larger workbook has no grid.
MAX_GRID_ANSWERS = 3_000
_MAX_GRID_QUESTIONS = 100
WAITING_FORMAT = {"bg_color": "#FFF2CC"}

type Value = str | float | Formula | None


def write_students_sheet(
    workbook: Workbook,
    results: Sequence[StudentResult],
    absent_students: Sequence[Student],
    answers_sheet: SheetWriter | None,
    ranked_answers: Iterable[tuple[GradedAnswer, int]],
    boundaries: Boundaries | None,
    language: str,
) -> None:
    """Write a row for each attempt. Without `answers_sheet`, the cells hold values instead of formulas."""
    grid: dict[tuple[Student, int], float] = Counter()  # type: ignore[assignment]
    for answer, rank in (
        ranked_answers if answers_sheet and answers_sheet.row_count <= MAX_GRID_ANSWERS else ()
    ):
        if answer.entry.question:
            grid[answer.entry.student, rank] += answer.mark or 0
    ranks = sorted({rank for _, rank in grid})
    ranks = ranks if 1 < len(ranks) <= _MAX_GRID_QUESTIONS else []
    fields = [
        f for f in Student._fields[1:] if any(getattr(t.student, f) for r in results for t in r.attempts)
    ]
    has_attempts = any(result.attempts[1:] for result in results)
    header = ["student", "total", "out of", "to review", *["grade", "near boundary"] * bool(boundaries)]
    header += [*["counts"] * has_attempts, *(f"Q{rank}" for rank in ranks)]
    sheet = SheetWriter(
        workbook, "Students", [*header, *(field.replace("_", " ") for field in fields), "note"]
    )

    def create_cell(formula: str, value: float | str) -> Value:
        return Formula(formula, value) if answers_sheet else value

    def get_range(name: str) -> str:
        if not answers_sheet:
            return ""
        letter = answers_sheet.get_column_letter(name)
        return f"Answers!${letter}$2:${letter}${answers_sheet.row_count + 1}"

    names = (STUDENT_ROW, QUESTION_INDEX, "mark", "suggestion", "needs_review")
    students, questions, marks, suggestions, reviews = map(get_range, names)

    def sum_marks(condition: str) -> str:
        return f'SUMIFS({marks},{condition})+SUMIFS({suggestions},{condition},{marks},"")'

    for result in results:
        first_row, last_row = sheet.row_count + 2, sheet.row_count + 1 + len(result.attempts)
        for row, total in enumerate(result.attempts, start=first_row):
            is_own = f"{students},{row}"
            values: list[Value] = [
                total.student.name or render_message("export.no_name", language, {}),
                create_cell(sum_marks(is_own), total.marks),
                total.points,
                create_cell(f'COUNTIFS({is_own},{marks},"",{reviews},"yes")', total.waiting_count),
            ]
            if boundaries:
                has_grade = total.student.name and not (result.missing_count or total.has_duplicate)
                values += (
                    [create_cell(*cell) for cell in _create_grade_cells(boundaries, total, row)]
                    if has_grade
                    else ["", ""]
                )
            if has_attempts:
                attempts = f"B{first_row}:B{last_row}"
                formula = f'IF(MATCH(MAX({attempts}),{attempts},0)={row - first_row + 1},"yes","no")'
                values.append(create_cell(formula, "yes" if total is result.best else "no"))
            for rank in ranks:
                mark = grid.get((total.student, rank))
                values.append(
                    None if mark is None else create_cell(sum_marks(f"{is_own},{questions},{rank}"), mark)
                )
            note = "duplicate" if total.has_duplicate else "incomplete" if result.missing_count else ""
            text = render_message(f"export.note_{note}", language, {}) if note and total.student.name else ""
            sheet.add_row([*values, *(getattr(total.student, field) for field in fields), text])
    for student in absent_students:
        details = [getattr(student, field) for field in fields]
        text = render_message("export.note_absent", language, {})
        sheet.add_row([student.name, *[None] * (len(header) - 1), *details, text])
    is_provisional = {"type": "formula", "criteria": "=$D2>0", "format": workbook.add_format(WAITING_FORMAT)}
    sheet.worksheet.conditional_format(1, 1, max(sheet.row_count, 1), 4 if boundaries else 3, is_provisional)


def _create_grade_cells(boundaries: Boundaries, total: StudentTotal, row: int) -> list[tuple[str, str]]:
    """Return the formula and the present value of the grade, and of its near-boundary flag."""
    thresholds = ",".join(
        f"{value:.6f}".rstrip("0").rstrip(".") for value in boundaries.compute_thresholds(total.points)
    )
    grades = ",".join('"{}"'.format(grade.replace('"', '""')) for grade, _ in boundaries.minimums)

    def look_up_grade(marks: str) -> str:
        return f"LOOKUP(ROUND({marks},6),{{{thresholds}}},{{{grades}}})"

    is_near = f"{look_up_grade(f'MIN(B{row}+1,C{row})')}<>{look_up_grade(f'MAX(B{row}-1,0)')}"
    return [
        (look_up_grade(f"B{row}"), boundaries.get_grade(total.marks, total.points)),
        (
            f'IF({is_near},"yes","no")',
            "yes" if boundaries.is_near_boundary(total.marks, total.points) else "no",
        ),
    ]
