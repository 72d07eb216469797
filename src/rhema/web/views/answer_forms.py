"""Single answers as forms, for a student's page and for the sample check."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rhema.domain.answer_table import Entry
from rhema.domain.grade import Grade
from rhema.projects.quizzes.state import Quiz, QuizQuestion
from rhema.projects.repository.quizzes import Marking
from rhema.web.views.cards import can_tick, has_ticks


@dataclass(frozen=True)
class AnswerForm:
    question: QuizQuestion
    entry: Entry
    marking: Marking
    #: None if the answer could not be graded, for the reason in `error`. It can still be marked.
    grade: Grade | None
    error: str
    has_ticks: bool
    can_tick: bool


def build_answer_forms(
    quiz: Quiz, markings: Mapping[int, Marking], positions: Iterable[int]
) -> list[AnswerForm]:
    """Return a form for each of `positions` whose question is worth points."""
    forms = []
    for position in positions:
        if position in markings and (question := quiz.find_question(position)) and question.spec.max_points:
            grade, failure = question.compute_grades(markings).get(position), quiz.failures.get(position)
            error = failure.error if failure else ""
            forms.append(
                AnswerForm(
                    question,
                    quiz.entries[position],
                    markings[position],
                    grade,
                    error,
                    has_ticks(question),
                    can_tick(question),
                )
            )
    return forms
