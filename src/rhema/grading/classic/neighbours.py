"""Stage 3: the vote of the nearest training answers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rhema.domain.answer import Label

Matrix = NDArray[np.float64]

#: The grade is correct or not. The other classes serve the review and the three-way score.
CLASSES: tuple[Label, ...] = ("correct", "partial", "contradictory", "incorrect")
#: Features are held in steps of 1/STEPS. Distances are then whole numbers, and ties are exact on any machine.
STEPS = 255
_BLOCK = 256


def stepped(features: Sequence[Sequence[float]]) -> NDArray[np.uint8]:
    return np.rint(np.array(features) * STEPS).astype(np.uint8)


def votes(
    known: NDArray[np.uint8], classes: NDArray[np.uint8], asked: NDArray[np.uint8], counts: Sequence[int]
) -> Matrix:
    """Return the votes, in an array of neighbour counts by asked rows by CLASSES.

    The distance is Euclidean. As in WEKA's IBk, all who tie with the last neighbour vote too.
    """
    # No sum here passes 2**24, below which float32 holds whole numbers exactly.
    rows = known.astype(np.float32)
    lengths = (rows**2).sum(axis=1)
    ballots = np.eye(len(CLASSES), dtype=np.float32)[classes]
    last = np.minimum(counts, len(known)) - 1
    found = np.zeros((len(counts), len(asked), len(CLASSES)))
    for start in range(0, len(asked), _BLOCK):
        distances = lengths - 2 * asked[start : start + _BLOCK].astype(np.float32) @ rows.T
        nearest = np.sort(np.partition(distances, last.max(), axis=1)[:, : last.max() + 1], axis=1)
        for place, column in enumerate(last):
            found[place, start : start + _BLOCK] = (distances <= nearest[:, column, None]) @ ballots
    return found


def share_correct(cast: Matrix) -> Matrix:
    """Each side starts with half a vote, so that no answer is ever certain."""
    return (cast[..., CLASSES.index("correct")] + 0.5) / (cast.sum(axis=-1) + 1)
