"""Fitting a model's review thresholds on questions that it was not trained on."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rhema.errors import InputError
from rhema.grading.adaptation import Floats, logit, sigmoid
from rhema.grading.evaluation.trials import Case, run_trial
from rhema.grading.review import ReviewKind, ReviewPolicy, ScoringWeights, ThresholdTable

_MARK_COUNTS = (0, 5, 10, 20)
_AGREEMENTS = (0.5, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99)
_DRAW_COUNT = 6
#: A threshold that is fitted on fewer answers has too large a standard error.
_MIN_ANSWER_COUNT = 100
#: Fewer answers to terms are pooled with those to statements.
_MIN_TERM_ANSWER_COUNT = 300
_UNREACHABLE_THRESHOLD = 1.001
_ZERO_TABLE = ThresholdTable([0], [1.0], [[0.0]])


def fit_review_policy(cases: Sequence[Case]) -> ReviewPolicy:
    """Find the lowest sufficient threshold for each kind, number of marks and agreement."""
    weights = cases[0].question.policy.scoring if cases else ScoringWeights()
    settle_all = ReviewPolicy({"reference": _ZERO_TABLE, "statement": _ZERO_TABLE}, scoring=weights)
    cases = [case.with_policy(settle_all) for case in cases]
    rows: dict[ReviewKind, dict[int, list[float]]] = defaultdict(dict)
    max_answer_count = 0
    for mark_count in _MARK_COUNTS:
        draw_count = _DRAW_COUNT if mark_count else 1
        for kind, observations in _collect_observations(cases, mark_count, draw_count).items():
            answer_count = len(observations) // draw_count
            max_answer_count = max(max_answer_count, answer_count)
            if answer_count >= _MIN_ANSWER_COUNT:
                confidences, outcomes = np.array(observations, float).T
                rows[kind][mark_count] = _fit_thresholds(confidences, outcomes, answer_count)
    if not rows:
        raise InputError("grading.too_few_answers", minimum=_MIN_ANSWER_COUNT, answer_count=max_answer_count)
    return ReviewPolicy(
        {kind: _create_table(kind_rows) for kind, kind_rows in sorted(rows.items())}, scoring=weights
    )


def _create_table(rows: dict[int, list[float]]) -> ThresholdTable:
    # Fewer marks never have a lower threshold than more marks.
    thresholds = np.maximum.accumulate(np.array(list(rows.values()))[::-1])[::-1]
    # Rounded down, so that the answer which sets a threshold reaches it.
    return ThresholdTable(list(rows), list(_AGREEMENTS), (np.floor(thresholds * 1e4) / 1e4).tolist())


def _collect_observations(
    cases: Sequence[Case], mark_count: int, draw_count: int
) -> dict[ReviewKind, list[tuple[float, bool]]]:
    """Return the confidence of each suggestion that a threshold decides on, and whether it was exact."""
    observations = defaultdict(list)
    for case in cases:
        for seed in range(draw_count):
            for outcome in run_trial(case, mark_count, 1.0, seed):
                if not outcome.grade.needs_review and outcome.grade.confidence < 1:
                    observations[outcome.kind].append((outcome.grade.confidence, outcome.is_exact))
    if len(observations["term"]) < _MIN_TERM_ANSWER_COUNT * draw_count:
        observations["statement"] += observations.pop("term")
    return observations


def _fit_thresholds(confidences: Floats, outcomes: Floats, answer_count: int) -> list[float]:
    """Take the thresholds from a logistic fit. Empirical ones would depend on a few confident errors."""
    order = np.argsort(-confidences)
    confidences, outcomes = confidences[order], outcomes[order]
    expected = np.cumsum(_fit_logistic(logit(confidences), outcomes)) / np.arange(1, len(order) + 1)
    thresholds = []
    for agreement in _AGREEMENTS:
        standard_error = np.sqrt(agreement * (1 - agreement) / answer_count)
        sufficient = confidences[np.minimum.accumulate(expected) >= agreement + standard_error / 2]
        # A class whose answers are all near the threshold must still agree nearly as often as requested.
        floor = max(1 - 4 * (1 - agreement), 0.5)
        thresholds.append(max(sufficient[-1], floor) if len(sufficient) else _UNREACHABLE_THRESHOLD)
    return thresholds


def _fit_logistic(inputs: Floats, outcomes: Floats) -> Floats:
    """Return the fitted probabilities of a ridge-regularised logistic regression on one input."""
    design = np.stack([inputs, np.ones_like(inputs)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        fitted = sigmoid(design @ weights)
        hessian = design.T * (fitted * (1 - fitted)) @ design + np.eye(2)
        weights += np.linalg.solve(hessian, design.T @ (outcomes - fitted) - weights)
    return sigmoid(design @ weights)
