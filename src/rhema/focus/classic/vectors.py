"""Word vectors, for distributional givenness and for CoMiC's similarity matches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Vectors = NDArray[np.float32]


def vectors(doc: Doc, tokens: Sequence[Token]) -> Vectors:
    """Return a row for each token. One that the pipeline does not know gets zeros."""
    table = doc.vocab.vectors
    rows = np.array(
        [table.key2row.get(token.orth, table.key2row.get(token.lower, -1)) for token in tokens], int
    )
    return np.asarray(table.data)[rows] * (rows >= 0)[:, None]


def unit(rows: Vectors) -> Vectors:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), np.float32(1e-9))
