import random

import numpy as np
import pytest

from rhema.grading.evaluation import metrics


@pytest.mark.parametrize("seed", range(5))
def test_quadratic_kappa_equals_its_definition_on_a_confusion_matrix(seed):
    rng = random.Random(seed)
    gold = [rng.randrange(5) for _ in range(50)]
    predicted = [rng.choice([mark, rng.randrange(4)]) for mark in gold]
    seen = np.zeros((5, 5))
    np.add.at(seen, (gold, predicted), 1)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / 50
    weights = np.subtract.outer(range(5), range(5)) ** 2
    kappa = 1 - (weights * seen).sum() / (weights * expected).sum()
    assert metrics.compute_quadratic_kappa(gold, predicted) == pytest.approx(kappa)


def test_kappa_and_correlation_are_undefined_when_all_marks_are_the_same():
    assert metrics.compute_quadratic_kappa([0.1] * 3, [0.1] * 3) is None
    assert metrics.compute_correlation([2, 2, 2], [1, 2, 3]) is None


def test_macro_f1_weighs_classes_alike():
    assert metrics.macro_f1("aaab", "aaaa") == pytest.approx((6 / 7 + 0) / 2)


def test_calibration_error():
    assert metrics.compute_calibration_error(
        [True, False, True, True], [0.5, 0.5, 0.8, 1.0]
    ) == pytest.approx(0.05)


def test_purity_leaves_out_answers_that_stand_alone():
    assert metrics.compute_purity([1, 1, 1, 2, 3], "aabab") == pytest.approx(2 / 3)
    assert metrics.compute_purity([1, 2], "ab") is None
