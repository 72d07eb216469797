"""Which answers share a group. The predictions are the worst case: the model sees no difference at all."""

import numpy as np
import pytest

from rhema.domain.answer import Answer
from rhema.domain.prediction import AnswerPrediction
from rhema.grading.question import QuestionGrader
from rhema.grading.review import UNFITTED

RIGHT = {"correct": 0.99, "partial": 0.01, "contradictory": 0, "incorrect": 0, "no_answer": 0}
WRONG = RIGHT | {"correct": 0, "incorrect": 0.99}


def get_group_numbers(texts, probabilities):
    predictions = [AnswerPrediction(probabilities, (), (), np.ones(4, np.float32)) for _ in texts]
    predictions.append(AnswerPrediction(WRONG, (), (), -np.ones(4, np.float32)))
    answers = [
        Answer("What happens?", text, ("The process goes on as it did before.",))
        for text in (*texts, "unrelated")
    ]
    return [grade.group for grade in QuestionGrader(answers, predictions, UNFITTED).grades()][:-1]


@pytest.mark.parametrize(
    "pair",
    [
        ("The bulb lights up", "The bulb does not light up"),
        ("The bulb lights up", "The bulb doesn’t light up"),
        ("the bulb will light", "the bulb wont light"),
        ("It is not acid but base", "It is acid but not base"),
        ("The salt is soluble in water", "The salt is insoluble in water"),
        ("Es fließt Strom", "Es fließt kein Strom"),
        ("Das Metall ist edel", "Das Metall ist unedel"),
        ("It takes 8 minutes", "It takes 9 minutes"),
        ("It takes eight minutes", "It takes eighty minutes"),
        ("Es dauert zwanzig Minuten", "Es dauert einundzwanzig Minuten"),
        ("It freezes at 5 degrees", "It freezes at -5 degrees"),
        ("0.5", ".05"),
        ("1/2", "2/1"),
        ("x²", "x³"),
        ("H2O", "H2O2"),
        ("The moon orbits the earth", "The earth orbits the moon"),
        ("The fox eats the hare", "The fox is eaten by the hare"),
        ("Heat flows from the cup to the air", "Heat flows to the cup from the air"),
        ("Der Hund jagt den Fuchs", "Den Hund jagt der Fuchs"),
        ("Die Katze jagt den Hund", "Die Katze jagt der Hund"),
        ("A is brighter than B", "B is brighter than A"),
        ("Zinc and iron: zinc rusts, iron stays", "Zinc and iron: iron rusts, zinc stays"),
    ],
)
def test_a_negation_a_number_or_swapped_roles_keep_answers_apart(pair):
    assert get_group_numbers(pair, RIGHT) == [1, 2]


@pytest.mark.parametrize(
    "pair",
    [
        ("The pressure in the closed flask slowly rises", "The pressure in the closed flask slowly falls"),
        ("hypotonic", "hypertonic"),
        ("5 mW", "5 MW"),
        ("AA", "Aa"),
        ("AaBb", "AABB"),
        ("x > y", "x < y"),
        ("A", "the"),
    ],
)
def test_wrong_answers_with_one_word_exchanged_stay_apart(pair):
    assert get_group_numbers(pair, WRONG) == [1, 2]


@pytest.mark.parametrize(
    "texts",
    [
        ("Because air is trapped in it.", "air trapped in it", "There is air trapped in it!"),
        ("Weil die Erde näher an der Sonne ist.", "Die Erde ist näher an der Sonne"),
        ("It has three legs", "3 legs"),
        ("It does not melt", "it doesn't melt"),
    ],
)
def test_the_same_claim_in_slightly_other_words_shares_a_group(texts):
    assert set(get_group_numbers(texts, WRONG)) == {1}


def test_members_do_not_clash_through_a_leader_that_fits_both():
    _, one, other = get_group_numbers(["orbit", "moon orbits earth", "earth orbits moon"], RIGHT)
    assert one != other


def test_the_largest_group_is_the_first():
    assert get_group_numbers(["salt", "air", "Air."], WRONG) == [2, 1, 1]
