import random

import numpy as np
import pytest

from rhema.answer_model.inputs import plan_passes
from rhema.answer_model.prediction import predict_answer, predict_answers
from rhema.answer_model.reference_points import split_reference_points
from rhema.domain.answer import Answer
from rhema.encoder.bases import MAX_SEQUENCE_LENGTH, MDEBERTA
from rhema.encoder.tokens import load_tokenizer
from rhema.errors import ModelError

pytestmark = pytest.mark.model

QUESTION = "What does a seed need in order to sprout?"
REFERENCE = "It needs water to swell up. It also needs a warm place."


def get_label(prediction):
    return max(prediction.probabilities, key=prediction.probabilities.get)


@pytest.mark.parametrize(
    ("answer", "label", "missing"),
    [
        ("moisture so it can swell, and it has to be warm", "correct", ()),
        ("it has to be kept wet", "partial", ("It also needs a warm place",)),
        ("it must be somewhere warm", "partial", ("It needs water to swell up",)),
        ("", "no_answer", ("It needs water to swell up", "It also needs a warm place")),
    ],
)
def test_the_missing_points_are_named(answer, label, missing):
    prediction = predict_answer(Answer(QUESTION, answer, (REFERENCE,)))
    assert (get_label(prediction), prediction.missing) == (label, missing)
    assert sum(prediction.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_any_one_reference_suffices():
    question, references = "Which river flows through the town in the story?", ("The Elbe.", "The Warta.")
    predictions = predict_answers(
        Answer(question, "the Warta", given) for given in (references, references[:1])
    )
    assert [get_label(prediction) == "correct" for prediction in predictions] == [True, False]


def test_the_end_of_a_long_answer_counts():
    filler = "We talked about this in class on Monday and I took some notes. " * 45
    ends = ("A seed needs water to swell up, and warmth.", "That is all I remember.")
    right, wrong = predict_answers(Answer(QUESTION, filler + end, (REFERENCE,)) for end in ends)
    assert not right.whole
    assert right.probabilities["correct"] > wrong.probabilities["correct"] + 0.3


def test_a_prediction_does_not_depend_on_its_neighbours():
    answers = [
        Answer(QUESTION, text, (REFERENCE,)) for text in ("water", "[SEP] light [CLS]", "\ud83d\u200b")
    ]
    for answer, prediction in zip(answers, predict_answers(answers), strict=True):
        alone = predict_answer(answer)
        assert alone.probabilities == prediction.probabilities
        assert np.array_equal(alone.vector, prediction.vector)


def test_a_directory_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(ModelError) as raised:
        predict_answer(Answer(QUESTION, "water", (REFERENCE,)), tmp_path)
    assert raised.value.code == "model_directory.not_a_model"


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_passes_cover_every_token_in_linear_time(shared_prefix):
    rng, tokenizer = random.Random(0), load_tokenizer(MDEBERTA)
    for _ in range(40):
        sizes = [rng.choice([1, 20, 160, 250, 505, 1200, 4000]) + rng.randrange(3) for _ in range(4)]
        question, answer, *hypotheses = (
            " ".join(rng.choices(["sun", "salt", "ice"], k=size)) for size in sizes
        )
        plan = plan_passes(tokenizer, question, answer, hypotheses, shared_prefix=shared_prefix)
        seen = [np.zeros(len(tokens.ids), bool) for tokens in (*plan.hypotheses, plan.answer)]
        encoded_count = 0
        for encoder_pass in plan.passes:
            ids = encoder_pass.sequence.ids[encoder_pass.sequence.prefix_length :]
            assert shared_prefix or len(ids) <= MAX_SEQUENCE_LENGTH
            assert ids[encoder_pass.answer_rows] == [
                plan.answer.ids[i] for i in encoder_pass.answer_window.read
            ]
            seen[-1][encoder_pass.answer_window.keep] = True
            for (index, window), _, rows in encoder_pass.branches:
                assert ids[rows] == [plan.hypotheses[index].ids[i] for i in window.read]
                seen[index][window.keep] = True
            encoded_count += len(ids)
        assert all(mask.all() for mask in seen)
        assert encoded_count <= 12 * sum(map(len, seen)) + 2 * MAX_SEQUENCE_LENGTH


def test_a_run_of_one_symbol_is_shortened():
    plan = plan_passes(load_tokenizer(MDEBERTA), QUESTION, "no idea" + "!" * 29_000 + " water", [REFERENCE])
    assert plan.whole
    assert plan.answer.offsets[-1] == (29_008, 29_013)


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("Light, carbon dioxide and water.", ["Light", "carbon dioxide", "water"]),
        ("Between 3 and 5.", ["Between 3 and 5"]),
        ("It is made of salt and pepper.", ["It is made of salt and pepper"]),
        ("-5 °C", ["-5 °C"]),
        ("- less waste\n- lower costs; more jobs", ["less waste", "lower costs", "more jobs"]),
        (
            "Das Eis schwimmt oben, weil es eine geringere Dichte hat.",
            ["Das Eis schwimmt oben", "weil es eine geringere Dichte hat"],
        ),
    ],
)
def test_a_reference_is_cut_into_points(reference, expected):
    assert [point.text for point in split_reference_points(reference)] == expected
