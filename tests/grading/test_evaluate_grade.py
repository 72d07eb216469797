import json
import random
import shutil

import numpy as np
import pytest

from rhema.answer_model.selection import get_shipped_model_path
from rhema.domain.answer import LABELS, Answer
from rhema.domain.labelled_answer import CORRECT, WRONG, LabelledAnswer
from rhema.domain.prediction import AnswerPrediction
from rhema.errors import InputError
from rhema.grading.evaluation.scores import evaluate
from rhema.grading.evaluation.thresholds import fit_review_policy
from rhema.grading.evaluation.trials import Case
from rhema.grading.question import QuestionGrader
from rhema.grading.review import POLICY_FILE, UNFITTED, load_review_policy

pytestmark = pytest.mark.usefixtures("fake_engine")

ICE, DENSE = "Why does ice float?", "Ice is less dense than water."
RIGHT, OFF = "It is less dense than water.", "The moon pulls it."


def run_evaluation(run, path, text, *options):
    path.write_text(text, encoding="utf-8")
    result = run("evaluate", "grade", path, "--format", "json", *options)
    return result, json.loads(result.stdout)


def format_table(rows, column="mark"):
    return f"question,reference,points,answer,{column}\n" + "".join(
        f"{ICE},{DENSE},2,{a},{b}\n" for a, b in rows
    )


def test_the_marks_are_hidden_from_the_grader(run, tmp_path):
    _, report = run_evaluation(
        run, tmp_path / "a.csv", format_table([(RIGHT, 0), (OFF, 2), ("unmarked", "")])
    )
    assert report["answers"] == 2
    assert {name: scores["accuracy"]["right_or_not"] for name, scores in report["scores"].items()} == {
        "model": 0,
        "majority": 0.5,
        "givenness": 0,
    }
    assert report["scores"]["model"]["quadratic_kappa"] == -1
    assert report["scores"]["model"]["exact_mark"] == 0


def test_marks_that_are_all_the_same_leave_kappa_undefined(run, tmp_path):
    _, report = run_evaluation(run, tmp_path / "a.csv", format_table([(RIGHT, 2), (DENSE, 2)]))
    scores = report["scores"]["model"]
    assert (scores["accuracy"]["right_or_not"], scores["quadratic_kappa"]) == (1, None)
    assert "undefined" in run("evaluate", "grade", tmp_path / "a.csv").stdout


def test_labels_will_do_for_marks_and_a_bad_row_is_named(run, tmp_path):
    rows = [(RIGHT, "Correct"), (OFF, "incorrect"), (OFF, "meh")]
    result, report = run_evaluation(run, tmp_path / "a.csv", format_table(rows, "label"))
    assert (result.returncode, report["scores"]["model"]["accuracy"]) == (1, {"right_or_not": 1})
    assert '"meh"' in result.stderr


def test_evaluate_rejects_model_generated_marks(run, tmp_path):
    (tmp_path / "a.csv").write_text(format_table([(RIGHT, "")]), encoding="utf-8")
    for name in ("grades.jsonl", "grades.csv"):
        run("grade", tmp_path / "a.csv", "-o", tmp_path / name)
        result = run("evaluate", "grade", tmp_path / name)
        assert (result.returncode, "no answer has a mark" in result.stderr) == (2, True)


SEMEVAL = f"""<question><questionText>{ICE}</questionText>
<referenceAnswers><referenceAnswer>{DENSE}</referenceAnswer></referenceAnswers><studentAnswers>
<studentAnswer id="1" accuracy="correct">{RIGHT}</studentAnswer>
<studentAnswer id="2" accuracy="contradictory">It sinks.</studentAnswer>
</studentAnswers></question>"""
CREG = f"""<CAMCorpus><Questions><Question><questionString>{ICE}</questionString>
<TargetAnswers><TargetAnswer><answerText>{DENSE}</answerText></TargetAnswer></TargetAnswers><StudentAnswers>
<StudentAnswer id="1"><diagnosis binary="true"><answerText>{RIGHT}</answerText></diagnosis></StudentAnswer>
<StudentAnswer id="2"><diagnosis binary="false"><answerText>{OFF}</answerText></diagnosis></StudentAnswer>
</StudentAnswers></Question></Questions></CAMCorpus>"""


@pytest.mark.parametrize(
    ("text", "expected_partitions"),
    [(SEMEVAL, {"right_or_not", "full_part_none", "three_way", "five_way"}), (CREG, {"right_or_not"})],
)
def test_a_corpus_is_measured_in_the_schemes_that_its_labels_allow(run, tmp_path, text, expected_partitions):
    _, report = run_evaluation(run, tmp_path / "corpus.xml", text)
    accuracy = report["scores"]["model"]["accuracy"]
    assert accuracy["right_or_not"] == 1
    assert set(accuracy) == expected_partitions
    assert "data:corpus.xml@" in report["signature"]


def test_thresholds_are_fitted_into_a_model_directory(run, tmp_path):
    model = shutil.copytree(
        get_shipped_model_path("en"), tmp_path / "model", ignore=shutil.ignore_patterns(POLICY_FILE)
    )
    assert load_review_policy(model) == UNFITTED
    options = ("--model", model, "--fit-review", "--marks", "0")
    _, report = run_evaluation(run, tmp_path / "a.csv", format_table([(RIGHT, 2), (OFF, 0)] * 60), *options)
    assert load_review_policy(model).get_table("reference").get_threshold(0, 0.9) < 1
    assert report["review"][0]["graded_without_review"] == 1


def create_overconfident_cases(seed, questions):
    """A model whose logits are twice what they should be."""
    rng, cases = random.Random(seed), []
    for number in range(questions):
        gold, predictions = [], []
        for _ in range(25):
            logit = rng.gauss(0, 2.5)
            labels = CORRECT if rng.random() < 1 / (1 + np.exp(-logit)) else WRONG
            gold.append(
                LabelledAnswer(Answer(f"Question {number}", f"{rng.getrandbits(32):x}", (DENSE,)), labels)
            )
            claimed = 1 / (1 + np.exp(-2 * logit))
            probabilities = dict.fromkeys(LABELS, 0.0) | {"correct": claimed, "incorrect": 1 - claimed}
            predictions.append(
                AnswerPrediction(probabilities, (), (), np.float32([rng.gauss(0, 1) for _ in range(8)]))
            )
        cases.append(Case(QuestionGrader([item.answer for item in gold], predictions, UNFITTED), gold))
    return cases


def test_fitted_thresholds_hold_on_other_questions():
    policy = fit_review_policy(create_overconfident_cases(0, 60))
    report = evaluate(
        [case.with_policy(policy) for case in create_overconfident_cases(1, 40)], marks=[5], agreement=0.9
    )
    unmarked, *_, with_marks = report.review
    assert unmarked.errors > 0.15
    for review in (unmarked, with_marks):
        assert review.agreement == pytest.approx(0.9, abs=0.03)
        assert review.graded_without_review > 0.4
    table = policy.get_table("reference")
    assert table.get_threshold(0, 0.95) >= table.get_threshold(20, 0.95) > 0.95


def test_too_few_answers_fit_no_thresholds():
    with pytest.raises(InputError) as error:
        fit_review_policy(create_overconfident_cases(0, 2))
    assert (error.value.code, error.value.parameters["answer_count"]) == ("grading.too_few_answers", 50)
