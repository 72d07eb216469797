"""Learning from marks, on stored predictions, as the web app does. No model runs here."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rhema.domain.answer import LABELS, Answer
from rhema.domain.prediction import AnswerPrediction
from rhema.errors import InputError
from rhema.grading.question import QuestionGrader
from rhema.grading.review import UNFITTED, ReviewPolicy, ThresholdTable
from rhema.grading.stored import dump_question, load_question
from rhema.grading.summary import summarise
from rhema.text.spans import Span

TABLE = ThresholdTable([0, 20], [0.5, 0.97, 0.99], [[0.5, 0.9, 0.99], [0.5, 0.8, 0.95]])
POLICY = ReviewPolicy({"reference": TABLE})
DATA_DIRECTORY = Path(__file__).parent.parent / "data"
RIGHT, UNSURE = (0.96, 0.01, 0.01, 0.01, 0.01), (0.45, 0.05, 0.05, 0.4, 0.05)
PARTLY, WRONG = (0.02, 0.92, 0.02, 0.02, 0.02), (0.02, 0.02, 0.02, 0.92, 0.02)


def create_grader(
    rows, *, text="Why does ice float?", reference="Ice is less dense than water.", points=1.0, policy=POLICY
):
    rng = np.random.default_rng(0)
    answers = [
        Answer(text, answer, (reference,), str(index), points=points)
        for index, (answer, _) in enumerate(rows)
    ]
    predictions = [
        AnswerPrediction(
            dict(zip(LABELS, probabilities, strict=True)),
            (Span.of(answer, 0, len(answer)),),
            ("less dense",),
            rng.normal(size=32).astype(np.float32),
        )
        for answer, probabilities in rows
    ]
    return QuestionGrader(answers, predictions, policy)


def create_variations(idea, probabilities, count):
    endings = ("", " you see", " inside", " as we saw", " in winter", " of course", " really", " somehow")
    return [(start + idea + end, probabilities) for start in ("", "well ", "maybe ") for end in endings][
        :count
    ]


def test_without_marks_the_model_is_followed():
    right, partly, unsure = create_grader([("a", RIGHT), ("b", PARTLY), ("c", UNSURE)]).grades(step=0.5)
    assert [grade.mark for grade in (right, partly)] == [1, 0.5]
    assert list(unsure.probabilities.values()) == pytest.approx(UNSURE)
    assert (partly.score, partly.confidence) == pytest.approx((0.48, 0.92))
    assert [grade.reason for grade in (right, partly, unsure)] == [None, None, "unsure"]
    assert (right.missing, partly.missing) == ((), ("less dense",))


def test_marks_carry_over_to_similar_answers_only():
    rows = create_variations("buoyancy holds it up", UNSURE, 6) + create_variations(
        "the cold makes it rise", UNSURE, 6
    )
    grades = create_grader(rows).grades([1, 1, 1, None, None, None, 0, 0, 0, None, None, None])
    assert [grade.mark for grade in grades] == [1] * 6 + [0] * 6


def test_enough_marks_overrule_a_confident_model():
    grades = create_grader(create_variations("its lattice is open", WRONG, 12)).grades([1] * 10 + [None] * 2)
    assert [grade.label for grade in grades[10:]] == ["correct"] * 2


def test_a_mark_against_the_model_sends_its_neighbours_to_review():
    grader = create_grader(
        create_variations("its lattice is open", RIGHT, 4) + create_variations("the cold", WRONG, 4)
    )
    assert not grader.grades()[1].needs_review
    assert grader.grades([0] + [None] * 7)[1].needs_review


def test_an_identical_answer_follows_the_teacher():
    marked, twin = create_grader([("It is cold.", WRONG), ("It  is cold ", WRONG)]).grades([0.75, None])
    assert (marked.marked_by, twin.marked_by) == ("teacher", "model")
    assert (twin.mark, twin.label, twin.needs_review) == (0.75, "partial", False)


def test_letter_case_makes_answers_different():
    assert create_grader([("CO", RIGHT), ("Co", WRONG)]).grades([1, None])[1].mark == 0


def test_different_marks_on_identical_answers_are_kept_and_reported():
    grades = create_grader([("air", WRONG)] * 3 + [("density", RIGHT)]).grades([1, 0, None, None])
    assert [grade.mark for grade in grades[:2]] == [1, 0]
    assert [grade.reason for grade in grades[:3]] == ["conflicting_marks"] * 3
    assert [grade.needs_review for grade in grades[:3]] == [False, False, True]
    assert summarise(grades)[0].conflicts == ("air",)


def test_a_blank_earns_nothing_whatever_the_other_marks():
    grades = create_grader([*create_variations("air", WRONG, 12), (" ", UNSURE)]).grades([1] * 12 + [None])
    assert (grades[-1].label, grades[-1].mark, grades[-1].needs_review) == ("no_answer", 0, False)


def test_part_marks_are_learnt_on_the_teachers_scale():
    grader = create_grader(create_variations("water", PARTLY, 8), points=4)
    assert {(grade.mark, grade.needs_review) for grade in grader.grades()} == {(2, True)}
    last = grader.grades([1] * 7 + [None], 0.6)[-1]
    assert (last.mark, last.needs_review) == (1, False)
    assert grader.grades([1, 3, 2, 1, 3, 2, 1, None], 0.6)[-1].needs_review


@pytest.mark.parametrize(
    "kind",
    [
        {"reference": "Water expands as it freezes and " * 12 + "floats."},
        {"text": "Discuss whether zoos do good."},
        {"text": "Nimm Stellung zu dieser Aussage."},
        {"policy": UNFITTED},
    ],
)
def test_where_the_model_cannot_be_trusted_everything_waits_for_marks(kind):
    grader = create_grader(create_variations("they protect species", (0.997, 0.003, 0, 0, 0), 24), **kind)
    assert {grade.reason for grade in grader.grades()} == {"few_marks"}
    assert not any(grade.needs_review for grade in grader.grades([1] * 20 + [None] * 4, agreement=0.9))


def test_a_higher_agreement_sends_more_to_review():
    grader = create_grader([(str(p), (p, 0, 0, 1 - p, 0)) for p in (0.6, 0.8, 0.95, 0.994)])
    levels = (0.5, 0.9, 0.97, 0.99, 1)
    assert [sum(grade.needs_review for grade in grader.grades(agreement=at)) for at in levels] == [
        0,
        2,
        2,
        3,
        4,
    ]


def test_the_threshold_falls_as_marks_come_in():
    assert [TABLE.get_threshold(marks, 0.97) for marks in (0, 10, 20, 500)] == pytest.approx(
        [0.9, 0.85, 0.8, 0.8]
    )


def test_the_answers_to_mark_next_are_doubtful_common_and_unlike_each_other():
    rows = [("salt", UNSURE), ("density", RIGHT), *create_variations("air is trapped", UNSURE, 5)]
    rows += create_variations("the cold makes it rise", UNSURE, 4)
    grades = create_grader(rows).grades()
    first, second = sorted((grade for grade in grades if grade.mark_next), key=lambda grade: grade.mark_next)[
        :2
    ]
    assert sorted(("air" in grade.answer, "cold" in grade.answer) for grade in (first, second)) == [
        (0, 1),
        (1, 0),
    ]
    assert grades[1].mark_next is None


def test_the_summary_gives_the_spread_and_the_commonest_wrong_ideas():
    wrong = [
        "Air is trapped in it",
        "there is air trapped in the ice",
        "air trapped",
        "cold",
        "It is cold.",
        "salt",
    ]
    (summary,) = summarise(
        create_grader([("less dense", RIGHT), *((text, WRONG) for text in wrong)]).grades()
    )
    assert summary.marks == ((0, 6), (1, 1))
    assert [(idea.answer, idea.count) for idea in summary.wrong_ideas] == [(wrong[0], 3), ("cold", 2)]
    assert summary.missing == (("less dense", 6),)


@pytest.mark.parametrize(("marks", "agreement"), [([2], 0.95), ([float("nan")], 0.95), ([None], 95)])
def test_impossible_marks_and_agreements_are_refused(marks, agreement):
    with pytest.raises(InputError) as error:
        create_grader([("air", WRONG)]).grades(marks, agreement)
    assert error.value.code == ("grading.mark_out_of_range" if agreement < 1 else "grading.invalid_agreement")


@pytest.mark.parametrize("seed", range(12))
def test_grades_are_coherent_for_any_marks_and_survive_storing(seed):
    rng = random.Random(seed)
    points = rng.choice([0.5, 1, 1.25, 2, 10])
    words = ["ice", "is", "not", "dense", "Luft", "😊", "\ud83d", "2", ""]
    rows = [
        (
            " ".join(rng.choices(words, k=rng.randrange(4))),
            rng.choice([RIGHT, UNSURE, WRONG, (0, 1, 0, 0, 0)]),
        )
        for _ in range(rng.randrange(1, 60))
    ]
    marks = [rng.choice([None, None, None, 0, points, points / 3]) for _ in rows]
    grader = create_grader(rows, points=points)
    grades = grader.grades(marks)
    suggestions = {}
    for grade, mark, unmarked in zip(grades, marks, grader.grades(), strict=True):
        assert grade.mark == (grade.suggestion if mark is None else mark)
        assert 0 <= grade.suggestion <= points
        assert sum(grade.probabilities.values()) == pytest.approx(1)
        assert grade.suggestion == suggestions.setdefault(grade.answer, grade.suggestion)
        assert grade.group == unmarked.group
    marked = [replace(item, mark=mark) for item, mark in zip(grader.answers, marks, strict=True)]
    assert load_question(dump_question(QuestionGrader(marked, grader.predictions, POLICY))).grades() == grades


def test_half_a_point_does_not_stand_where_the_teacher_gives_quarters():
    grader = create_grader(create_variations("water", PARTLY, 8))
    assert not grader.grades([0.5] * 7 + [None])[-1].needs_review
    assert grader.grades([0.25, 0.5, 0.75] * 2 + [0.5, None])[-1].needs_review


def test_the_reference_itself_is_right_unless_the_teacher_says_otherwise():
    grader = create_grader([("Ice is less dense than water", UNSURE)] * 2)
    assert [(grade.mark, grade.needs_review) for grade in grader.grades()] == [(1, False)] * 2
    assert grader.grades([0, None])[1].mark == 0


def test_full_marks_are_suggested_only_if_likelier_than_not():
    (grade,) = create_grader([("air", (0.4, 0.1, 0.2, 0.3, 0))]).grades()
    assert (grade.label, grade.mark, grade.needs_review) == ("incorrect", 0, True)


@pytest.mark.parametrize(
    ("points", "marks", "step", "expected"),
    [
        (1, [None, None], None, 0),
        (1, [None, None], 0.5, 0.5),
        (1, [None, 0.5], None, 0.5),
        (1, [None, 0.5], 1, 0),
    ],
)
def test_marks_are_whole_unless_the_step_or_the_teacher_uses_halves(points, marks, step, expected):
    grade, _ = create_grader([("water", PARTLY), ("ice", PARTLY)], points=points).grades(marks, step=step)
    assert (grade.mark, grade.label) == (expected, "partial")


def test_similar_spelling_does_not_settle_a_contradicted_answer():
    rows = [
        *create_variations("it is less dense", RIGHT, 20),
        ("it is less dense really so sinks", (0.5, 0, 0.5, 0, 0)),
    ]
    grade = create_grader(rows).grades([1] * 20 + [None], agreement=0.5)[-1]
    assert (grade.mark, grade.needs_review) == (1, True)


def test_a_question_of_format_1_opens_with_its_marks_and_predictions():
    grader = load_question((DATA_DIRECTORY / "question-format-1.bin").read_bytes())
    assert [(grade.mark, grade.marked_by) for grade in grader.grades()] == [
        (2, "model"),
        (0, "teacher"),
        (1.5, "teacher"),
        (0, "model"),
    ]
    assert grader.grades([None] * 4)[0].probabilities["correct"] == pytest.approx(0.9, abs=0.1)
    assert load_question(dump_question(grader)).grades() == grader.grades()


@pytest.mark.parametrize(("points", "expected"), [(1, False), (2, True)])
def test_thresholds_of_format_1_settle_only_all_or_nothing_questions(points, expected):
    policy = ReviewPolicy.from_record(json.loads((DATA_DIRECTORY / "review-format-1.json").read_bytes()))
    (grade,) = create_grader(
        [("its density is lower", (0.99, 0.01, 0, 0, 0))], points=points, policy=policy
    ).grades()
    assert (grade.mark, grade.needs_review) == (points, expected)
