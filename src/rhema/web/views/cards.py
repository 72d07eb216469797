"""A question as the marking page shows it: cards of answers, and the state that changes with each mark."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched
from typing import Any

from rhema.domain.answer import normalize_answer_text
from rhema.domain.grade import Grade
from rhema.grading.criterion_scoring import has_levels
from rhema.projects.quizzes.state import QuizQuestion
from rhema.projects.repository.quizzes import Marking

#: One key marks a whole card, so it must fit on the screen.
MAX_WORDINGS_PER_CARD = 8
MAX_CHARACTERS_PER_CARD = 900
MAX_MARK_BUTTON_COUNT = 7


@dataclass(frozen=True)
class CardRow:
    """An answer without its author."""

    position: int
    #: Identical answers share it.
    wording_id: int
    #: The card that the answer is on unless it is split off.
    home_key: str
    text: str
    #: What it lacks beyond the rest of its card.
    missing: tuple[str, ...]
    invalid_mark: str


@dataclass(frozen=True)
class Card:
    key: str
    rows: list[CardRow]
    #: What all of its answers lack.
    missing: tuple[str, ...]


def has_ticks(question: QuizQuestion) -> bool:
    """Return whether the question is marked by criteria. A single criterion needs no tick."""
    schemes = question.grader.mark_schemes if question.predicted_positions else ()
    return any(len(scheme.criteria) > 1 for scheme in schemes)


def can_tick(question: QuizQuestion) -> bool:
    """Under levels of response, the criteria are evidence only, and do not add up to the mark."""
    return has_ticks(question) and not any(map(has_levels, question.grader.mark_schemes))


def get_mark_buttons(question: QuizQuestion, markings: Mapping[int, Marking]) -> list[float]:
    """Return the marks from 0 to the maximum in the teacher's step, or in a coarser one if they are many."""
    points = question.spec.max_points
    step = question.grader.get_step(question.to_teacher_marks(markings), question.record.step)
    step = next((size for size in (step, 1) if points / size < MAX_MARK_BUTTON_COUNT), round(points) / 2)
    return [count * step for count in range(math.ceil(points / step))] + [points]


def build_cards(question: QuizQuestion, markings: Mapping[int, Marking]) -> list[Card]:
    """Return the doubtful cards first, then those with a sure suggestion, then the marked ones."""
    grades = question.compute_grades(markings)
    wordings = defaultdict(list)
    for position, grade in grades.items():
        wordings[normalize_answer_text(grade.answer)].append(position)
    wording_ids = {position: copies[0] for copies in wordings.values() for position in copies}
    home_keys = _assign_home_keys(list(wordings.values()), grades, markings, _is_list(question))
    members = defaultdict(list)
    for position in sorted(grades, key=wording_ids.__getitem__):
        members[f"part-{part}" if (part := markings[position].part) else home_keys[position]].append(position)
    # Unlike a grade's, a prediction's `missing` never changes, so cards keep their height.
    predictions = zip(grades, question.grader.predictions, strict=True)
    missing = {
        position: prediction.missing if _is_plain(question) else () for position, prediction in predictions
    }
    cards = []
    for key, positions in sorted(
        members.items(), key=lambda item: _get_sort_key([grades[index] for index in item[1]])
    ):
        shared = tuple(
            text for text in missing[positions[0]] if all(text in missing[index] for index in positions)
        )
        rows = [
            CardRow(
                position,
                wording_ids[position],
                home_keys[position],
                grades[position].answer,
                tuple(text for text in missing[position] if text not in shared),
                question.get_invalid_mark(markings[position]),
            )
            for position in positions
        ]
        cards.append(Card(key, rows, shared))
    return cards


def _is_plain(question: QuizQuestion) -> bool:
    """Return whether the model judged whole references, so that what it misses is worth showing."""
    schemes = question.grader.mark_schemes
    return all(scheme.is_plain and scheme.criteria[0].kind == "statement" for scheme in schemes)


def _is_list(question: QuizQuestion) -> bool:
    """Return whether the criteria are interchangeable, as in "any two from", so that only the mark counts."""
    groups = [group for scheme in question.grader.mark_schemes for group in scheme.criterion_groups]
    return len(groups) == 1 and groups[0].max_points < sum(item.points for item in groups[0].criteria)


def _assign_home_keys(
    wordings: list[list[int]], grades: Mapping[int, Grade], markings: Mapping[int, Marking], is_list: bool
) -> dict[int, str]:
    """Put answers with the same mark and criteria together. Doubtful ones must also say the same thing."""
    buckets = defaultdict(list)
    for copies in wordings:
        grade = grades[
            min(copies, key=lambda index: (bool(markings[index].part), markings[index].mark is not None))
        ]
        is_doubtful = any(grades[index].reason for index in copies)
        criteria = tuple(
            (criterion.id, criterion.is_met) for criterion in grade.criteria if is_doubtful or not is_list
        )
        buckets[grade.mark, criteria, grade.marked_by, is_doubtful and (grade.group, grade.reason)].append(
            copies
        )
    keys: dict[int, str] = {}
    for bucket in buckets.values():
        longest = max(len(grades[copies[0]].answer) for copies in bucket)
        size = min(max(MAX_CHARACTERS_PER_CARD // (longest + 1), 1), MAX_WORDINGS_PER_CARD)
        bucket.sort(key=lambda copies: grades[copies[0]].group)
        for batch in batched(bucket, size, strict=False):
            keys |= {position: f"card-{batch[0][0]}" for copies in batch for position in copies}
    return keys


def _get_sort_key(grades: list[Grade]) -> tuple[float, ...]:
    unmarked = [grade for grade in grades if grade.marked_by == "model"]
    if any(grade.reason for grade in grades):
        confidence = min(grade.confidence for grade in unmarked or grades)
        return 0, min(grade.mark_next or math.inf for grade in grades), -len(unmarked), confidence
    return 1 if unmarked else 2, -(unmarked or grades)[0].mark, -len(grades)


def build_state(question: QuizQuestion, markings: Mapping[int, Marking]) -> dict[str, Any]:
    """Return what the page's script shows. Offsets count code points."""
    grades, is_ticked = question.compute_grades(markings), has_ticks(question)
    criteria = {item.id: item for grade in grades.values() for item in grade.criteria if is_ticked}
    return {
        "revision": question.spec.revision,
        "min_marking_revision": question.record.min_marking_revision,
        "can_tick": can_tick(question),
        "criteria": {id: {"text": item.text, "points": item.points} for id, item in criteria.items()},
        "answers": [
            vars(markings[position])
            | {
                "suggestion": grade.suggestion,
                "confidence": grade.confidence,
                "label": grade.label,
                "reason": grade.reason,
                "criterion_ids": [item.id for item in grade.criteria if is_ticked],
                "met_ids": [item.id for item in grade.criteria if is_ticked and item.is_met],
                "highlights": _get_highlights(grade, is_ticked),
            }
            for position, grade in grades.items()
        ],
    }


def _get_highlights(grade: Grade, is_ticked: bool) -> list[tuple[int, int, str | None]]:
    if is_ticked:
        return [(span.start, span.end, item.id) for item in grade.criteria for span in item.evidence]
    return [(span.start, span.end, None) for span in grade.focus]
