"""`grade` and `grade_answers`."""

from dataclasses import replace

import pytest

import rhema
from rhema import Answer, Failure
from rhema.answer_model import prediction
from rhema.domain.answer import MAX_CHARACTERS

pytestmark = pytest.mark.usefixtures("fake_engine")

ICE = Answer("Why does ice float on water?", "", ("Ice is less dense than liquid water.",))
SEASONS = Answer("Warum gibt es Jahreszeiten?", "", ("Weil die Erdachse geneigt ist.",))


def test_one_answer_is_graded_against_any_of_its_references():
    fields = {"question": "Name a noble gas.", "answer": "Argon is a noble gas.", "points": 2}
    right = rhema.grade(reference=["Helium", "Argon"], **fields)
    assert (right.label, right.mark, right.marked_by) == ("correct", 2, "model")
    assert right.score > rhema.grade(reference="Helium", **fields).score


def test_an_empty_answer_earns_nothing_and_needs_no_review():
    result = rhema.grade(question=ICE.question, reference=ICE.reference, answer=" ")
    assert (result.label, result.mark, result.needs_review, result.focus) == ("no_answer", 0, False, ())


def test_results_keep_the_input_order_and_a_late_mark_teaches_an_early_answer():
    air = replace(ICE, answer="Air bubbles are trapped in it.")
    items = [air, replace(SEASONS, answer="Wegen des Mondes."), Failure("x", "unreadable")]
    marked = replace(ICE, answer="There are air bubbles trapped inside.", mark=1, student="Kim")
    before, after = list(rhema.grade_answers(items)), list(rhema.grade_answers(iter([*items, marked])))
    assert [result.id for result in after] == ["1", "2", "x", "4"]
    assert after[0].score > before[0].score
    assert after[1:3] == before[1:3]
    assert (after[3].student, after[3].mark, after[3].marked_by) == ("Kim", 1, "teacher")


def test_identical_answers_are_predicted_once():
    predicted_texts = []

    def predict_and_record(answers):
        return prediction.predict_answers(predicted_texts.append(item.answer) or item for item in answers)

    items = [replace(fields, answer=text) for text in ("cold", "light", "cold") for fields in (ICE, SEASONS)]
    results = list(rhema.grade_answers(items * 100, read=predict_and_record))
    assert predicted_texts == ["cold", "light"] * 2
    assert len({(result.question, result.answer, result.score) for result in results}) == 4


def test_the_same_words_with_another_reference_are_another_question():
    first = Answer("Name the capital.", "Paris", ("Paris",), mark=1)
    _, other = rhema.grade_answers([first, replace(first, reference=("Rome",), mark=None)])
    assert other.mark == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"reference": ()}, "no_reference"),
        ({"reference": (" ",)}, "no_reference"),
        ({"mark": 2}, "mark_out_of_range"),
        ({"mark": -1}, "mark_out_of_range"),
        ({"points": 0}, "invalid_points"),
        ({"points": float("inf")}, "invalid_points"),
        ({"answer": "x" * (MAX_CHARACTERS + 1)}, "text_too_long"),
        ({"context": "x" * (MAX_CHARACTERS + 1)}, "text_too_long"),
    ],
)
def test_an_answer_that_cannot_be_graded_is_reported_and_costs_no_other(change, cause):
    bad, good = rhema.grade_answers([replace(ICE, id="bad", **change), ICE])
    assert bad.id == "bad"
    assert bad.code == f"grading.{cause}"
    assert good.label == "no_answer"


def test_one_answer_without_a_reference_is_refused():
    with pytest.raises(rhema.InputError) as error:
        rhema.grade(question="Why?", reference="", answer="Because.")
    assert error.value.code == "grading.no_reference"


def test_no_answers_give_no_grades():
    assert list(rhema.grade_answers([])) == []
