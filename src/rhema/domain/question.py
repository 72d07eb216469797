"""A question, the teacher's mark on an answer to it, and the validation of both."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from rhema.domain.answer import MAX_CHARACTERS, Answer, normalize_text
from rhema.errors import InputError
from rhema.i18n import Message

#: The normalised text, the sorted normalised references, and the maximum points.
type QuestionKey = tuple[str, tuple[str, ...], float]


@dataclass(frozen=True)
class TeacherMark:
    points: float
    #: The ids of the criteria that the teacher ticked, or None if only the total is known.
    ticked_criteria: tuple[str, ...] | None = None
    comment: str = ""
    answer_id: str = ""
    #: The `QuestionSpec.revision` under which the mark was given.
    question_revision: int = 1


@dataclass(frozen=True, kw_only=True)
class QuestionSpec:
    #: Assigned once. It stays the same when the text or the references are edited.
    id: str
    text: str
    #: Alternative mark schemes, as text.
    references: tuple[str, ...] = ()
    max_points: float = 1.0
    context: str = ""
    revision: int = 1

    @property
    def key(self) -> QuestionKey:
        return get_question_key(self.create_answer(""))

    def revise(self, **changes: Any) -> Self:
        """Apply `changes`, and increment `revision` if they alter `key` or `context`."""
        revised = replace(self, **changes)
        is_changed = (revised.key, revised.context) != (self.key, self.context)
        return replace(revised, revision=self.revision + is_changed)

    def create_answer(
        self, text: str, *, id: str = "", student: str | None = None, mark: TeacherMark | None = None
    ) -> Answer:
        points, ticks = (mark.points, mark.ticked_criteria) if mark else (None, None)
        return Answer(
            self.text, text, self.references, id, student, self.max_points, points, self.context, ticks
        )


class HasQuestion(Protocol):
    """An `Answer` or a `Grade`."""

    @property
    def question(self) -> str: ...
    @property
    def reference(self) -> tuple[str, ...]: ...
    @property
    def points(self) -> float: ...


def normalize_question_text(text: str) -> str:
    """Return the text part of a `QuestionKey`, for matching questions whose references are not yet known."""
    return normalize_text(text)


def get_question_key(item: HasQuestion) -> QuestionKey:
    """Identify a question. One text with two references, as "Explain your answer.", is two questions."""
    references = tuple(sorted(map(normalize_text, item.reference)))
    return normalize_question_text(item.question), references, float(item.points)


def group_by_question[Item: HasQuestion](items: Iterable[Item]) -> list[list[Item]]:
    """Group `items` by question key, in the order of each key's first occurrence."""
    questions: dict[QuestionKey, list[Item]] = {}
    for item in items:
        questions.setdefault(get_question_key(item), []).append(item)
    return list(questions.values())


def get_points_error(max_points: float) -> Message | None:
    is_valid = math.isfinite(max_points) and max_points > 0
    return None if is_valid else Message("grading.invalid_points", points=max_points)


def get_mark_error(mark: float | None, max_points: float) -> Message | None:
    is_valid = mark is None or 0 <= mark <= max_points
    return None if is_valid else Message("grading.mark_out_of_range", mark=mark, points=max_points)


def check_mark(mark: float | None, max_points: float) -> None:
    """Raise `InputError` unless `mark` is None or in the range from 0 to `max_points`."""
    if error := get_mark_error(mark, max_points):
        raise InputError(error)


def get_validation_error(item: Answer) -> Message | None:
    """Return the reason why `item` cannot be graded, or None."""
    if not any(reference.strip() for reference in item.reference):
        return Message("grading.no_reference")
    if error := get_points_error(item.points) or get_mark_error(item.mark, item.points):
        return error
    texts = {
        "answer": item.answer,
        "question": item.question,
        "reference": "".join(item.reference),
        "context": item.context,
    }
    for name, text in texts.items():
        if len(text) > MAX_CHARACTERS:
            return Message(
                "grading.text_too_long", field=Message(f"grading.field_{name}"), limit=MAX_CHARACTERS
            )
    return None
