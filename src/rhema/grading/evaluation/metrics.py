"""Metrics of agreement with a teacher's marks. A metric that is undefined on its data is None."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

_BIN_COUNT = 10


def compute_share(hits: Sequence[bool]) -> float | None:
    return sum(hits) / len(hits) if hits else None


def macro_f1(gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> float:
    """Average F1 over the classes that occur in `gold`."""
    hits = Counter(truth for truth, guess in zip(gold, predicted, strict=True) if truth == guess)
    guesses = Counter(predicted)
    return float(np.mean([2 * hits[name] / (count + guesses[name]) for name, count in Counter(gold).items()]))


def compute_quadratic_kappa(gold: Sequence[float], predicted: Sequence[float]) -> float | None:
    """Cohen's kappa with squared distances as weights. It is undefined when all marks are the same."""
    expected, actual = np.array(gold), np.array(predicted)
    chance_error = expected.var() + actual.var() + (expected.mean() - actual.mean()) ** 2
    return float(1 - ((expected - actual) ** 2).mean() / chance_error) if chance_error > 1e-12 else None


def compute_correlation(gold: Sequence[float], predicted: Sequence[float]) -> float | None:
    """Pearson's r."""
    return float(np.corrcoef(gold, predicted)[0, 1]) if np.ptp(gold) and np.ptp(predicted) else None


def compute_calibration_error(outcomes: Sequence[bool], probabilities: Sequence[float]) -> float:
    """The mean gap between a probability and how often it came true, in ten bins of equal width."""
    bins = np.minimum(np.array(probabilities) * _BIN_COUNT, _BIN_COUNT - 1).astype(int)
    gaps = np.bincount(bins, np.array(probabilities) - np.array(outcomes, float))
    return float(np.abs(gaps).sum() / len(outcomes))


def compute_purity(groups: Sequence[Hashable], gold: Sequence[Hashable]) -> float | None:
    """Among the answers that share a group, the share that have their group's commonest class.

    Groups of one are excluded, as making no groups at all would otherwise score best.
    """
    members: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for group, truth in zip(groups, gold, strict=True):
        members[group][truth] += 1
    shared = [counts for counts in members.values() if counts.total() > 1]
    size = sum(counts.total() for counts in shared)
    return sum(max(counts.values()) for counts in shared) / size if size else None
