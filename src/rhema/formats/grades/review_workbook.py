"""The workbook in which a teacher reviews grades, and which `read_answers` parses again."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import IO

from xlsxwriter import Workbook

from rhema.domain.amount import format_amount
from rhema.domain.answer import Answer
from rhema.domain.answer_table import COMMENT
from rhema.domain.boundaries import Boundaries
from rhema.domain.question import QuestionKey, get_question_key
from rhema.domain.student import Student
from rhema.formats.answers.own_output import ORIGINAL_SUGGESTION, QUESTION_INDEX, STUDENT_ROW
from rhema.formats.grades.columns import Column, create_grade_columns
from rhema.formats.grades.students_sheet import MAX_LIVE_TOTAL_ANSWERS, WAITING_FORMAT, write_students_sheet
from rhema.formats.grades.xlsx_writer import SheetWriter, create_workbook
from rhema.formats.tables.rows import pause_garbage_collection
from rhema.grading.criterion_rates import compute_criterion_rates
from rhema.grading.summary import summarise_question
from rhema.grading.totals import GradedAnswer, compute_totals, find_superseded_attempts, group_attempts
from rhema.i18n import render_message
from rhema.spill import collect_items, sort_items

_HELP_LINE_COUNT = 6
_MAX_CLASS_COLUMNS = 100


@pause_garbage_collection()
def write_workbook(
    graded: Iterable[GradedAnswer],
    stream: IO[bytes],
    absent_students: Sequence[Student],
    boundaries: Boundaries | None,
    language: str,
) -> None:
    answers = collect_items(graded)
    columns = create_grade_columns((answer.entry for answer in answers), language)
    # Bold type shows the focus, and the suggestion the score.
    omitted = {"focus", "score"} | ({"error"} if not any(answer.error for answer in answers) else set())
    columns = [column for column in columns if column[0] not in omitted]
    if COMMENT not in dict(columns):
        columns.append((COMMENT, lambda _: ""))
    totals = compute_totals(answers)
    results = collect_items(
        sort_items(group_attempts(totals), lambda r: (r.best.student.name.casefold(), r.best.first))
    )
    ranks = _rank_questions((answer.entry.number, _get_key(answer)) for answer in answers)
    if is_live := len(answers) <= MAX_LIVE_TOTAL_ANSWERS:
        attempts = (total.student for result in results for total in result.attempts)
        rows = {student: row for row, student in enumerate(attempts, start=2)}
        columns += [
            (STUDENT_ROW, lambda a: rows[a.entry.student]),
            (QUESTION_INDEX, lambda a: ranks[_get_key(a)]),
        ]
    superseded = find_superseded_attempts(totals)
    counted = (
        collect_items(a for a in answers if a.entry.student not in superseded) if superseded else answers
    )
    with create_workbook(stream, len(answers)) as workbook:
        sheet = _write_answers_sheet(workbook, _sort_for_review(answers, ranks), columns, language)
        cells = ((answer, ranks[_get_key(answer)]) for answer in answers)
        write_students_sheet(
            workbook, results, absent_students, sheet if is_live else None, cells, boundaries, language
        )
        _write_questions_sheet(workbook, counted, ranks)
        _write_criteria_sheet(workbook, counted, ranks)
        help_sheet = SheetWriter(workbook, "Help", ["help"])
        for number in range(1, _HELP_LINE_COUNT + 1):
            help_sheet.add_row([render_message(f"export.help_{number}", language, {})])


def _get_key(answer: GradedAnswer) -> QuestionKey:
    entry = answer.entry
    return _get_cached_key(entry.question, entry.reference, answer.points or 0)


@lru_cache(maxsize=1024)
def _get_cached_key(question: str, reference: tuple[str, ...], points: float) -> QuestionKey:
    return get_question_key(Answer(question, "", reference, points=points))


def _rank_questions(numbered_keys: Iterable[tuple[str, Hashable]]) -> dict[Hashable, int]:
    """Rank questions from 1, by their numbers and otherwise by their first occurrence."""
    pairs = sorted(dict.fromkeys(numbered_keys), key=lambda pair: pair[0].zfill(9) if pair[0] else "~")
    return {key: rank for rank, key in enumerate(dict.fromkeys(key for _, key in pairs), start=1)}


def _sort_for_review(answers: Sequence[GradedAnswer], ranks: dict[Hashable, int]) -> Iterator[GradedAnswer]:
    """Put waiting answers first. Then sort by question, by usefulness to mark, and by group."""

    def get_sort_key(answer: GradedAnswer) -> tuple[bool, int, float, int]:
        usefulness = (answer.grade and answer.grade.mark_next) or len(answers) + 1
        return (
            not answer.is_waiting,
            ranks[_get_key(answer)],
            usefulness,
            answer.grade.group if answer.grade else 0,
        )

    return sort_items(answers, get_sort_key)


def _write_answers_sheet(
    workbook: Workbook, answers: Iterable[GradedAnswer], columns: list[Column], language: str
) -> SheetWriter:
    hidden = (ORIGINAL_SUGGESTION, STUDENT_ROW, QUESTION_INDEX)
    sheet = SheetWriter(workbook, "Answers", [name for name, _ in columns], hidden)
    for answer in answers:
        sheet.add_row(
            [get_cell(answer) for _, get_cell in columns], answer.grade.focus if answer.grade else ()
        )
    mark, points, review = map(sheet.get_column_letter, ("mark", "points", "needs_review"))
    last_row = max(sheet.row_count, 1) + 1
    mark_cells = f"{mark}2:{mark}{last_row}"
    sheet.worksheet.print_area(f"A1:{review}{last_row}")
    is_open = {"type": "formula", "criteria": f'=AND(${review}2="yes",${mark}2="")'}
    sheet.worksheet.conditional_format(mark_cells, {**is_open, "format": workbook.add_format(WAITING_FORMAT)})
    in_range = {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": f"=${points}2"}
    message = render_message("export.mark_validation", language, {})
    sheet.worksheet.data_validation(mark_cells, {**in_range, "error_message": message})
    return sheet


def _write_questions_sheet(
    workbook: Workbook, answers: Sequence[GradedAnswer], ranks: dict[Hashable, int]
) -> None:
    header = ["question", "number", "points", "answers", "marked by you", "to review", "mean mark", "marks"]
    header += ["wrong ideas", "often missing", "identical answers marked differently", "reference"]
    sheet = SheetWriter(workbook, "Questions", header)
    ranked = sort_items(((ranks[_get_key(a)], a.grade) for a in answers if a.grade), lambda pair: pair[:1])
    for rank, members in groupby(ranked, lambda pair: pair[0]):
        summary = summarise_question(grade for _, grade in members)
        counts = [
            summary.points,
            summary.answers,
            summary.marked_by_teacher,
            summary.to_review,
            summary.mean_mark,
        ]
        lists = [
            (f"{count} × {format_amount(mark)}" for mark, count in summary.marks),
            (f"{idea.count} × {idea.answer}" for idea in summary.wrong_ideas),
            (f"{count} × {part}" for part, count in summary.missing),
            summary.conflicts,
            summary.reference,
        ]
        sheet.add_row([summary.question, f"Q{rank}", *counts, *map("\n".join, lists)])


def _write_criteria_sheet(
    workbook: Workbook, answers: Sequence[GradedAnswer], ranks: dict[Hashable, int]
) -> None:
    rates = compute_criterion_rates(answers)
    if not rates:
        return
    sections = sorted({section for own in rates.values() for section in own[0].answer_counts if section})
    sections = sections[:_MAX_CLASS_COLUMNS] if sections[1:] else []
    header = ["question", "criterion", "met overall", *(f"met in {section}" for section in sections)]
    sheet = SheetWriter(workbook, "Criteria", header)
    for key in sorted(rates, key=lambda key: ranks.get(key, 0)):
        for rate in rates[key]:
            sheet.add_row([key[0], rate.text, *map(rate.get_rate, [None, *sections])])
