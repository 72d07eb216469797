"""A question with more answers than are graded at once. The predictions are synthetic."""

import random
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from rhema import Answer, grade_answers
from rhema.domain.answer import LABELS
from rhema.domain.prediction import AnswerPrediction
from rhema.grading import partitioning
from rhema.grading.engine import load_engine
from rhema.grading.question import QuestionGrader

ICE = Answer("Why does ice float on water?", "", ("Ice is less dense than liquid water.",), points=2)
IDEAS = ("its lattice is open", "air bubbles are trapped", "cold things rise")
FILLERS = [
    first + second for first in ("ba", "ko", "mu", "ze", "fi") for second in ("lo", "rak", "pum", "dy")
]


def predict(answers):
    """The model takes every answer for wrong, and sees which idea it has."""
    for item in answers:
        vector = np.random.default_rng(zlib.crc32(item.answer.encode())).normal(0, 0.1, 16).astype(np.float32)
        vector[:3] += [idea in item.answer for idea in IDEAS]
        yield AnswerPrediction(dict(zip(LABELS, (0.2, 0.1, 0.1, 0.6, 0.0), strict=True)), (), (), vector)


def create_answers(count, marked):
    """The teacher accepts the first idea. The marks stand at the end, and some answers come several times."""
    rng = random.Random(0)
    texts = [" ".join([rng.choice(IDEAS), *rng.sample(FILLERS, 2)]) for _ in range(count)]
    texts = [text + rng.choice(["", "", "."]) for text in rng.choices(texts, k=2 * count)]
    marks = [None] * (len(texts) - marked) + [2 * (IDEAS[0] in text) for text in texts[-marked:]]
    return [
        replace(ICE, id=str(index), student=f"S{index}", answer=text, mark=mark)
        for index, (text, mark) in enumerate(zip(texts, marks, strict=True))
    ]


def grade_at_once(items):
    return QuestionGrader(
        items, list(predict(items)), load_engine("neural", None, None).get_review_policy(ICE)
    ).grades()


def test_answers_that_repeat_are_graded_as_if_each_stood_alone():
    items = create_answers(100, marked=30)
    items += [replace(items[-1], id="other", mark=1), replace(items[0], question=f"{ICE.question} ")]
    assert list(grade_answers(items, read=predict)) == grade_at_once(items)


@pytest.mark.parametrize("example_limit", [500, 20])
def test_every_part_learns_from_the_marks_and_the_question_stays_one(monkeypatch, example_limit):
    monkeypatch.setattr(partitioning, "MAX_PARTITION_SIZE", 60)
    monkeypatch.setattr(partitioning, "MAX_TRAINING_EXAMPLES", example_limit)
    items, done, seen = create_answers(300, marked=40), [], []
    grades = list(
        grade_answers(
            items,
            agreement=1,
            read=lambda batch: predict(seen.append(item.answer) or item for item in batch),
            progress=done.append,
        )
    )
    assert [(each.id, each.student, each.answer) for each in grades] == [
        (each.id, each.student, each.answer) for each in items
    ]
    assert [grade.mark for grade in grades] == [2 * (IDEAS[0] in item.answer) for item in items]
    assert sum(grade.marked_by == "teacher" for grade in grades) == 40
    assert sum(done) == len(items)
    assert sorted(seen) == sorted({item.answer for item in items})
    verdicts = {(grade.answer.rstrip("."), grade.score, grade.group) for grade in grades}
    assert len(verdicts) == len({item.answer.rstrip(".") for item in items})
    sizes = Counter(grade.group for grade in grades)
    assert [sizes[group] for group in range(1, len(sizes) + 1)] == sorted(sizes.values(), reverse=True)
    assert sorted(grade.mark_next for grade in grades if grade.mark_next) == list(range(1, 11))
