from fractions import Fraction

import pytest

from rhema.answer_model.numbers import find_numbers, normalize_reference_numbers
from rhema.answer_model.prediction import predict_answers
from rhema.domain.answer import Answer


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        ("1/2", "0.5|0,50|.5|1/2|2/4|½|a half|half|die Hälfte|ein halber|50%|fifty per cent|50 Prozent"),
        ("3/4", "three quarters|Three-quarters|dreiviertel|drei Viertel|¾"),
        ("3/2", "one and a half|anderthalb|eineinhalb|1½|1 1/2|1,5"),
        ("21", "21|twenty-one|einundzwanzig"),
        ("1500", "1,500|1.500|1 500|one thousand five hundred|tausendfünfhundert"),
        ("360000", "three hundred and sixty thousand|dreihundertsechzigtausend"),
    ],
)
def test_spellings_of_one_value(value, spellings):
    for spelling in spellings.split("|"):
        assert [(span.text, found) for span, found in find_numbers(f"So: {spelling}.")] == [
            (spelling, Fraction(value))
        ]


@pytest.mark.parametrize(
    "text",
    ["the third one", "-5", "3-4", "1/2/2020", "1.234", "10:30", "H2O", "2^3", "two million", "1/0", "ſix"],
)
def test_what_is_no_plain_number_is_left_alone(text):
    assert normalize_reference_numbers(text, "", "0 1/3 1; 2; 3; four; five; 6; ten; 0.5") == text


def test_only_an_equal_number_is_respelt():
    assert (
        normalize_reference_numbers("0.25 of the 12 cakes", "", "a quarter of 13")
        == "a quarter of the 12 cakes"
    )


@pytest.mark.model
def test_the_spelling_does_not_decide_the_grade():
    question, reference = "What share of the tank is still full?", ("0.375 of it.",)
    right, wrong = predict_answers(
        Answer(question, text, reference) for text in ("three eighths", "five eighths")
    )
    assert wrong.probabilities["correct"] < 0.5 < right.probabilities["correct"]
