"""Seeded folds that keep a question's, or a report's, answers together."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

FOLDS = 10


def folds(groups: Sequence[Hashable], count: int = FOLDS) -> np.ndarray:
    """Return each item's fold. The groups are shuffled, and each joins the fold that is smallest so far."""
    sizes = Counter(groups)
    loads, fold_of = [0] * count, {}
    for group in random.Random(0).sample(list(sizes), len(sizes)):
        fold_of[group] = smallest = loads.index(min(loads))
        loads[smallest] += sizes[group]
    return np.array([fold_of[group] for group in groups])
