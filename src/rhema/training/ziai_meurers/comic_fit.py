"""Cross-validate CoMiC's classifier, and choose its number of neighbours."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rhema.domain.labelled_answer import LabelledAnswer
from rhema.grading.classic.neighbours import CLASSES, Matrix, share_correct, votes

Bytes = NDArray[np.uint8]

#: The paper does not give its k.
NEIGHBOURS = (1, 3, 7, 15, 31, 63, 127, 255)


def classes_of(items: Sequence[LabelledAnswer]) -> Bytes:
    """An answer that is only known not to be correct, or that is no answer, is "incorrect"."""
    named = (min(item.labels) if len(item.labels) == 1 else "" for item in items)
    return np.array([CLASSES.index(name if name in CLASSES else "incorrect") for name in named], np.uint8)


def is_correct(classes: Bytes) -> NDArray[np.bool_]:
    return classes == CLASSES.index("correct")


def cross_votes(features: Bytes, classes: Bytes, folds: np.ndarray) -> Matrix:
    """Return each answer's votes from the other folds, for each of NEIGHBOURS."""
    cast = np.zeros((len(NEIGHBOURS), len(classes), len(CLASSES)))
    for fold in np.unique(folds):
        held = folds == fold
        if not held.all():
            cast[:, held] = votes(features[~held], classes[~held], features[held], NEIGHBOURS)
    return cast


def errors(cast: Matrix, classes: Bytes) -> Matrix:
    """Return the squared error of the vote for each of NEIGHBOURS. It is steadier than accuracy."""
    return ((share_correct(cast) - is_correct(classes)) ** 2).mean(axis=1)


def nested_votes(cast: Matrix, classes: Bytes, folds: np.ndarray) -> Matrix:
    """Take each fold's votes at the number of neighbours that did best on the other folds."""
    chosen = np.zeros(cast.shape[1:])
    for fold in np.unique(folds):
        held = folds == fold
        best = errors(cast[:, ~held], classes[~held]).argmin() if not held.all() else 0
        chosen[held] = cast[best, held]
    return chosen
