"""Simulated marking: some true marks are given as the teacher's, and the other answers are graded."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from rhema.domain.grade import Grade
from rhema.domain.labelled_answer import CORRECT, PARTIAL, LabelledAnswer
from rhema.domain.question import QuestionKey, get_question_key
from rhema.grading.engine import load_engine
from rhema.grading.mark_distribution import find_mark_index, list_mark_values
from rhema.grading.pipeline import PredictionCache, ProgressCallback, predict_questions
from rhema.grading.question import QuestionGrader
from rhema.grading.review import ReviewKind, ReviewPolicy
from rhema.text.language import Language


@dataclass(frozen=True)
class Case:
    """A question's grader, and the truth about each of its answers."""

    question: QuestionGrader
    gold: Sequence[LabelledAnswer]
    step: float | None = None

    def with_policy(self, policy: ReviewPolicy) -> Self:
        return replace(
            self, question=QuestionGrader(self.question.answers, self.question.predictions, policy)
        )

    @cached_property
    def true_marks(self) -> list[float]:
        """A `partial` label without a mark is half of the points, rounded to the step with ties down."""
        points = self.question.points
        mark_values = list_mark_values(points, self.question.get_step(step=self.step))
        return [
            float(mark_values[find_mark_index(mark_values, get_true_share(item) * points)])
            if item.score is None
            else min(round(item.score * points, 6), points)
            for item in self.gold
        ]


class TrialOutcome(NamedTuple):
    gold: LabelledAnswer
    true_mark: float
    grade: Grade
    kind: ReviewKind

    @property
    def is_exact(self) -> bool:
        return abs(self.grade.mark - self.true_mark) < 1e-6

    @property
    def agrees_on_correctness(self) -> bool:
        return (self.grade.label == "correct") == (self.gold.labels == CORRECT)


def get_true_share(item: LabelledAnswer) -> float:
    """Return the share of the points that an answer earned. The label `partial` counts as half."""
    if item.score is not None:
        return item.score
    return 1.0 if item.labels == CORRECT else 0.5 if item.labels == PARTIAL else 0.0


def predict_cases(
    items: Iterable[LabelledAnswer],
    *,
    language: Language | None = None,
    engine: str = "neural",
    model: Path | None = None,
    step: float | None = None,
    cache: PredictionCache | None = None,
    progress: ProgressCallback = lambda _: None,
) -> list[Case]:
    """Run the engine on valid answers, with their marks removed."""
    golds: dict[QuestionKey, list[LabelledAnswer]] = {}
    for item in items:
        golds.setdefault(get_question_key(item.answer), []).append(item)
    unmarked = (
        [replace(item.answer, mark=None, ticked_criteria=None) for item in gold] for gold in golds.values()
    )
    graders = predict_questions(
        unmarked, load_engine(engine, model, language), cache=cache, progress=progress
    )
    return [Case(grader, gold, step) for grader, gold in zip(graders, golds.values(), strict=True)]


def run_trial(case: Case, mark_count: int, agreement: float, seed: int = 0) -> Iterator[TrialOutcome]:
    """Give the true marks of `mark_count` random answers, and yield the outcomes of the others."""
    order = list(range(len(case.gold)))
    random.Random(f"{seed} {case.gold[0].answer.question}").shuffle(order)
    marked = set(order[:mark_count])
    marks = [mark if index in marked else None for index, mark in enumerate(case.true_marks)]
    for index, grade in enumerate(case.question.grades(marks, agreement, step=case.step)):
        if index not in marked:
            yield TrialOutcome(
                case.gold[index], case.true_marks[index], grade, case.question.get_review_kind(index)
            )
