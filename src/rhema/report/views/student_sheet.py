"""What a student's handback shows. It holds nothing of any other student."""

import math
from dataclasses import dataclass

from rhema.domain.answer_table import get_comment
from rhema.grading.criterion_rates import get_listed_criteria
from rhema.grading.totals import GradedAnswer
from rhema.i18n import Message
from rhema.report.views.quiz import QuizView, StudentView
from rhema.text.spans import Span


@dataclass(frozen=True)
class SheetPoint:
    #: The criterion's text, or its number if the scheme is withheld.
    text: str
    awarded: float
    evidence: tuple[Span, ...] = ()


@dataclass(frozen=True)
class SheetAnswer:
    question: str
    text: str
    #: None while the answer waits for the teacher.
    mark: float | None
    points: float | None
    comment: str
    earned: tuple[SheetPoint, ...] = ()
    missed: tuple[SheetPoint, ...] = ()
    #: The words that earned points, in text order.
    highlights: tuple[Span, ...] = ()
    #: A plain reference, shown beside an answer without full marks.
    reference: str = ""


@dataclass(frozen=True)
class StudentSheet:
    total: StudentView
    answers: list[SheetAnswer]


def create_student_sheets(quiz: QuizView, hide_scheme: bool = False) -> list[StudentSheet]:
    """Return a sheet for each student's best attempt, by class and name. Possible namesakes get none."""
    students = (view for view in quiz.students if not view.has_identity_problem)
    sheets = []
    for view in sorted(students, key=lambda view: (view.student.section, view.student.name.casefold())):
        answers = [quiz.answers[index] for index in view.row_indices if quiz.answers[index].entry.question]
        answers.sort(key=lambda answer: answer.entry.number.zfill(9) if answer.entry.number else "~")
        if answers:
            sheets.append(
                StudentSheet(view, [_create_sheet_answer(answer, hide_scheme) for answer in answers])
            )
    return sheets


def _create_sheet_answer(answer: GradedAnswer, hide_scheme: bool) -> SheetAnswer:
    entry, grade = answer.entry, answer.grade
    # The text of a row that could not be parsed may include other students' rows.
    text, mark = "" if entry.error else entry.answer, None if answer.is_waiting else answer.mark
    basics = entry.question, text, mark, answer.points, get_comment(entry)
    if grade is None or mark is None:
        return SheetAnswer(*basics)
    criteria, is_full = get_listed_criteria(grade), mark >= grade.points
    if not criteria:
        reference = "" if hide_scheme or is_full or not grade.criteria else grade.criteria[0].text
        return SheetAnswer(*basics, highlights=grade.focus if mark else (), reference=reference)
    if not math.isclose(sum(criterion.awarded for criterion in criteria), mark):
        return SheetAnswer(*basics)  # The criteria do not explain the teacher's mark.
    earned, missed = [], []
    for number, criterion in enumerate((criterion for criterion in criteria if criterion.points), start=1):
        label = Message("quiz_report.point_n", n=number) if hide_scheme else criterion.text
        if criterion.awarded:
            earned.append(SheetPoint(label, criterion.awarded, criterion.evidence))
        elif not (is_full or criterion.is_met):
            missed.append(SheetPoint(label, 0))
    highlights = tuple(sorted(span for point in earned for span in point.evidence))
    return SheetAnswer(*basics, tuple(earned), () if hide_scheme else tuple(missed), highlights)
