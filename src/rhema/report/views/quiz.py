"""What the views show of a quiz: each question's statistics and answers, and each student's result."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rhema.domain.answer_table import AnswerTable, get_comment
from rhema.domain.boundaries import Boundaries
from rhema.domain.grade import CriterionResult, Grade, QuestionSummary
from rhema.domain.question import QuestionKey, get_question_key, normalize_question_text
from rhema.domain.student import Student
from rhema.errors import Failure, InputError
from rhema.grading.criterion_rates import CriterionRate, compute_criterion_rates, get_listed_criteria
from rhema.grading.summary import summarise_question
from rhema.grading.totals import (
    GradedAnswer,
    StudentResult,
    compute_totals,
    get_identity_problem,
    group_attempts,
    join_results,
)
from rhema.text.language import detect_language

#: With more questions, as in a quiz that draws them at random, the table of students has only totals.
_MAX_GRID_QUESTIONS = 40


class AnswerView(NamedTuple):
    grade: Grade
    comment: str
    criteria: tuple[CriterionResult, ...]
    #: False if the student has a better attempt.
    is_counted: bool


@dataclass(frozen=True)
class QuestionView:
    #: Of the attempts that count, except for `to_review`.
    summary: QuestionSummary
    #: By group, with those to review first.
    answers: list[AnswerView]
    criteria: list[CriterionRate]

    @property
    def reference_texts(self) -> list[str]:
        """The references as the teacher wrote them. One in the canonical form is listed by criterion."""
        from rhema.grading.schemes.canonical import is_canonical

        if not any(map(is_canonical, self.summary.reference)):
            return list(self.summary.reference)
        return ["\n".join(f"• {criterion.text}" for criterion in self.summary.criteria)]

    @property
    def mark_counts(self) -> list[tuple[float, int]]:
        """Each mark and its frequency, including whole marks that nobody got."""
        points = self.summary.points
        whole_marks = range(int(points) + 1) if points <= 10 else (0,)
        return sorted((dict.fromkeys((*whole_marks, points), 0) | dict(self.summary.marks)).items())

    @property
    def wrong_ideas(self) -> list[tuple[str, int]]:
        return [(idea.answer, idea.count) for idea in self.summary.wrong_ideas]


class GridCell(NamedTuple):
    row_index: int
    mark: float | None
    is_waiting: bool


@dataclass(frozen=True)
class StudentView:
    """A student's best attempt. `waiting_count` covers all attempts, as any of them may become the best."""

    student: Student
    #: The row index of the attempt's first answer, and of all its answers.
    first: int
    row_indices: list[int]
    marks: float
    points: float
    waiting_count: int
    unaccepted_count: int
    missing_count: int
    attempt_count: int
    has_identity_problem: bool
    #: Empty without boundaries, and for an incomplete attempt.
    grade: str
    is_near_boundary: bool
    #: One for each question of the quiz. Empty if there are too many questions for a grid.
    cells: list[GridCell | None]


class QuizView:
    def __init__(
        self,
        results: Iterable[Grade | Failure],
        table: AnswerTable | None = None,
        boundaries: Boundaries | None = None,
    ) -> None:
        self.answers = list(join_results(results, table))
        self.boundaries = boundaries
        self.absent_students = table.absent_students if table else ()
        self.grades = [answer.grade for answer in self.answers if answer.grade]
        self.failed = [answer for answer in self.answers if not answer.grade]
        self.to_review = sum(grade.needs_review for grade in self.grades)
        self.by_teacher = sum(grade.marked_by == "teacher" for grade in self.grades)
        self.unaccepted_count = len(self.grades) - self.to_review - self.by_teacher
        attempts = [
            result for result in group_attempts(compute_totals(self.answers)) if any(result.best.student)
        ]
        superseded = {
            total.student for result in attempts for total in result.attempts if total is not result.best
        }
        self.has_superseded_attempts = bool(superseded)
        counted = [answer for answer in self.answers if answer.entry.student not in superseded]
        marked = [answer for answer in counted if answer.mark is not None]
        #: The class average, as a share of the points.
        self.share = sum(a.mark or 0 for a in marked) / (sum(a.points or 0 for a in marked) or 1)
        self.classes = sorted({result.best.student.section for result in attempts} - {""})
        by_question: dict[QuestionKey, list[GradedAnswer]] = defaultdict(list)
        self._row_indices: dict[Student, list[int]] = defaultdict(list)
        for row_index, answer in enumerate(self.answers):
            self._row_indices[answer.entry.student].append(row_index)
            if answer.grade:
                by_question[get_question_key(answer.grade)].append(answer)
        rates = compute_criterion_rates(counted)
        self.questions = [
            _create_question_view(own, superseded, rates.get(key, [])) for key, own in by_question.items()
        ]
        self._grid_keys = list(by_question) if 1 < len(by_question) <= _MAX_GRID_QUESTIONS else []
        self.students = list(map(self._create_student_view, attempts))

    def detect_language(self) -> str:
        """Return the language of the questions, or English."""
        try:
            return detect_language(" ".join(view.summary.question for view in self.questions[:100]))
        except InputError:
            return "en"

    def _create_student_view(self, result: StudentResult) -> StudentView:
        total, row_indices = result.best, self._row_indices[result.best.student]
        cells: dict[object, GridCell] = {}
        for row_index in row_indices if self._grid_keys else ():
            answer = self.answers[row_index]
            key = (
                get_question_key(answer.grade)
                if answer.grade
                else normalize_question_text(answer.entry.question)
            )
            cells[key] = GridCell(row_index, answer.mark, answer.is_waiting)
        has_identity_problem = bool(get_identity_problem(result))
        boundaries = (
            None if result.missing_count or has_identity_problem or not total.points else self.boundaries
        )
        return StudentView(
            total.student,
            total.first,
            row_indices,
            total.marks,
            total.points,
            sum(attempt.waiting_count for attempt in result.attempts),
            total.unaccepted_count,
            result.missing_count,
            len(result.attempts),
            has_identity_problem,
            boundaries.get_grade(total.marks, total.points) if boundaries else "",
            bool(boundaries and boundaries.is_near_boundary(total.marks, total.points)),
            [cells.get(key) or cells.get(key[0]) for key in self._grid_keys],
        )


def _create_question_view(
    answers: list[GradedAnswer], superseded: set[Student], rates: list[CriterionRate]
) -> QuestionView:
    views = [
        AnswerView(grade, get_comment(entry), get_listed_criteria(grade), entry.student not in superseded)
        for entry, grade, *_ in answers
        if grade
    ]
    summary = summarise_question(
        [view.grade for view in views if view.is_counted] or [view.grade for view in views]
    )
    summary = replace(summary, to_review=sum(view.grade.needs_review for view in views))
    return QuestionView(
        summary, sorted(views, key=lambda view: (not view.grade.needs_review, view.grade.group)), rates
    )
