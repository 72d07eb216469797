import pandas as pd
import pytest

import rhema

pytestmark = pytest.mark.usefixtures("fake_engine")
REFERENCE = "The ice is less dense than the liquid water around it."
TABLE = pd.DataFrame(
    {
        "question": "Why does ice float?",
        "reference": REFERENCE,
        "answer": [REFERENCE, "Magic holds things up", "Fish push from below", "Not marked yet"],
        "mark": [1, 0, 1, None],
    }
)


def test_grading_scores_of_frame_equal_those_of_file(tmp_path):
    TABLE.to_csv(tmp_path / "marked.csv", index=False)
    from_frame, from_file = rhema.evaluate_grading(TABLE), rhema.evaluate_grading(tmp_path / "marked.csv")
    assert (from_frame.answers, from_frame.scores) == (3, from_file.scores)
    assert from_frame.review[0].errors == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("evaluate", "mark", "expected_code"),
    [
        ("evaluate_grading", None, "records.no_marks"),
        ("evaluate_grading", 7, "records.invalid_row"),
        ("evaluate_focus", None, "records.no_focus"),
    ],
)
def test_unlabelled_or_invalid_rows_are_refused(evaluate, mark, expected_code):
    with pytest.raises(rhema.InputError) as error:
        getattr(rhema, evaluate)(TABLE.assign(mark=mark))
    assert error.value.code == expected_code


@pytest.mark.model
def test_focus_is_scored_against_brackets():
    evaluation = rhema.evaluate_focus({"question": ["Who won?"] * 2, "answer": ["[[Ida]] won.", "Ben won."]})
    assert (evaluation.answers, evaluation.scores["model"].macro_f1) == (1, 1)


def test_essays_score_perfectly_against_own_predictions(examples):
    evaluation = rhema.evaluate_essays([rhema.parse_essay((examples / "essay-en.txt").read_text("utf-8"))])
    assert {score.components.overall.f1 for score in evaluation.scores} == {1}
