import json
import random
from pathlib import Path

import numpy as np
import pytest

from rhema.answer_model.calibration import Calibration
from rhema.answer_model.network import ABSENT, load_network
from rhema.answer_model.prediction import predict_answer
from rhema.answer_model.selection import get_shipped_model_path
from rhema.domain.answer import Answer
from rhema.domain.labelled_answer import CORRECT, WRONG
from rhema.encoder.tokens import load_tokenizer
from rhema.focus.find import find_focus
from rhema.text.words import find_words
from rhema.training.answers import corpora
from rhema.training.answers.augmentation import augment_examples
from rhema.training.answers.criterion_augmentation import merge_answers
from rhema.training.answers.example import Example
from rhema.training.answers.noise import add_noise
from rhema.training.answers.splits import split_corpora

torch = pytest.importorskip("torch")
OWN = Path(__file__).parents[2] / "data" / "answers"
CONTRAST = Path(__file__).parents[1] / "data" / "contrast.jsonl"


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.model
def test_the_exported_model_agrees_with_pytorch(language):
    from rhema.training.answers.encoding import encode_example
    from rhema.training.answers.network import TrainableAnswerNetwork

    exported = load_network(get_shipped_model_path(language))
    trainable = TrainableAnswerNetwork(exported.base, get_shipped_model_path(language))
    for text in ("because the sun heats it", "es wird kälter", "it turns into vapour and rises"):
        answer = Answer("Why does a puddle shrink?", text, ("The sun warms the water and it evaporates.",))
        item = encode_example(Example(answer, CORRECT), load_tokenizer(exported.base), exported.shared_prefix)
        with torch.no_grad():
            expected = trainable([item]).labels[0].softmax(0)
        (actual,) = exported.score(answer.question, text, answer.reference).hypotheses
        assert actual.labels == pytest.approx(expected.cpu().numpy(), abs=0.12)


@pytest.mark.model
def test_training_learns_a_teachers_own_rule(run, tmp_path):
    question, reference = "Name the gas.", "carbon dioxide"
    rows = [
        {"answer": text, "mark": mark} for text, mark in (("fizz", 1), ("carbon dioxide gas", 1), ("air", 0))
    ]
    table, model = tmp_path / "marks.jsonl", tmp_path / "model"
    table.write_text(
        "\n".join(json.dumps({"question": question, "reference": reference, **row}) for row in rows * 16)
    )

    arguments = ("train", "grade", table, "-o", model, "--epochs", 8, "--held-out", 0)
    assert run(*arguments).returncode == 0
    answer = Answer(question, "fizz", (reference,))
    assert (
        predict_answer(answer).probabilities["correct"]
        < 0.5
        < predict_answer(answer, model).probabilities["correct"]
    )
    assert "marks.jsonl" in (model / "CARD.md").read_text()
    assert not (model / "review.json").exists()


@pytest.mark.model
def test_training_learns_another_convention_for_focus(run, tmp_path):
    names = ["Ida", "Tom", "Mia", "Ole", "Ben", "Eva", "Kim", "Jan"]
    table = tmp_path / "focus.csv"
    table.write_text("question,answer\n" + "".join(f"Who won?,[[{name} won]] today.\n" for name in names) * 8)
    result = run("train", "focus", table, "-o", tmp_path / "model", "--epochs", 10)
    assert "word macro-F1 is 100.0%" in result.stderr
    found = find_focus(question="Who won?", answer="Lea won today.", model=tmp_path / "model")
    assert [span.text for span in found.focus] == ["Lea won"]


def test_calibration_takes_back_unearned_confidence():
    from rhema.training.answers.calibration import ScoredExample, fit_calibration

    confident, features = np.array([0.96, 0.01, 0.01, 0.01, 0.01], np.float32), np.zeros(3, np.float32)
    examples = [Example(Answer("q", "a"), labels) for labels in [CORRECT] * 300 + [WRONG] * 200]
    fitted = fit_calibration(
        [ScoredExample(example, confident, features) for example in examples], Calibration()
    )
    assert fitted(confident, features)[0] == pytest.approx(0.6, abs=0.03)


def test_merged_and_noisy_answers_keep_their_evidence():
    rng = random.Random(0)
    examples = list(corpora.read_written_criteria([OWN / "criteria" / "en-school.jsonl"]))[:400]
    merged = list(merge_answers(examples, rng))
    assert len(merged) > 100
    for example in merged:
        noisy = add_noise(example, rng)
        for before, after in zip(example.criteria, noisy.criteria, strict=True):
            assert (before.evidence is None) == (before.verdicts == {ABSENT})
            for old, new in zip(before.evidence or (), after.evidence or (), strict=True):
                assert example.answer.answer[old.start : old.end] == old.text
                assert len(find_words(new.text)) == len(find_words(old.text))


def test_noise_and_augmentation_keep_spans_on_their_words():
    rng, written = (
        random.Random(0),
        list(corpora.read_written_answers([OWN / "de-pairs.jsonl", OWN / "en.jsonl"], "own"))[:900],
    )
    for example in [*written, *augment_examples(written, rng)]:
        rough = add_noise(example, rng)
        if rough.focus is not None:
            assert [len(find_words(span.text)) for span in rough.focus] == [
                len(find_words(s.text)) for s in example.focus
            ]
        assert all(rough.answer.answer[span.start : span.end] == span.text for span in rough.focus or ())
        assert all(rough.answer.reference[0][s.start : s.end] == s.text for s, _ in rough.covered)


def test_held_out_questions_stay_out_of_training(corpora):
    splits = split_corpora(corpora, OWN)
    trained = {(example.answer.question, example.answer.reference) for example in splits.train}
    assert not trained & {(e.answer.question, e.answer.reference) for e in splits.dev if e.graded}


def test_our_own_training_data_asks_no_question_of_the_contrast_set():
    contrast = {example.answer.question for example in corpora.read_written_answers([CONTRAST], "contrast")}
    assert len(contrast) > 100
    assert not contrast & {
        example.answer.question for example in corpora.read_written_answers(OWN.glob("*.jsonl"), "own")
    }
