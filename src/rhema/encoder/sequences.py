"""Token sequences whose segments limit attention, so that a common prefix is encoded only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rhema.encoder.bases import MAX_SEQUENCE_LENGTH

#: The model setting that says that the adapter was trained on segmented sequences.
SHARED_PREFIX_SETTING = "shared_prefix"


@dataclass(frozen=True, eq=False)
class TokenSequence:
    """A token attends to its own segment, and to every lower segment up to 0.

    Negative segments are the prefix. Positive segments are branches, which do not attend to each other.
    """

    ids: list[int]
    positions: np.ndarray
    segments: np.ndarray
    #: The indices of the tokens that summarise a segment. Only these pass through DeBERTa's last layer.
    summary_indices: np.ndarray

    @classmethod
    def from_ids(cls, ids: Sequence[int]) -> Self:
        """Return a sequence of one segment, which its first token summarises."""
        return cls(list(ids), np.arange(len(ids)), np.zeros(len(ids), np.int64), np.zeros(1, np.int64))

    @property
    def prefix_length(self) -> int:
        return int((self.segments < 0).sum())


def is_visible(query_segments: Any, key_segments: Any) -> Any:
    """Return whether each query attends to each key. The arguments broadcast, as arrays or as tensors."""
    return (key_segments == query_segments) | ((key_segments < query_segments) & (key_segments <= 0))


def get_distance_columns(query_positions: Any, key_positions: Any) -> Any:
    """Return the column of `Weights.get_position_tables` for each pair of a query and a key."""
    max_distance = MAX_SEQUENCE_LENGTH - 1
    return (key_positions - query_positions).clip(-max_distance, max_distance) + max_distance
