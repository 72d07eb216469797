"""Hidden states of segmented sequences. A prefix is encoded once, and its keys and values are cached."""

from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from rhema.encoder.bases import ATTENTION_HEAD_COUNT, HIDDEN_SIZE, LAYER_COUNT
from rhema.encoder.model_directory import NeuralModelDirectory
from rhema.encoder.runtime import Encoder
from rhema.encoder.sequences import TokenSequence, get_distance_columns, is_visible

#: A token's keys and values take 74 kB. The most recent prefix is kept whatever its length.
_MAX_CACHED_TOKENS = 1024
_EMPTY_PAST = [np.zeros((1, ATTENTION_HEAD_COUNT, 0, HIDDEN_SIZE // ATTENTION_HEAD_COUNT), np.float32)] * (
    2 * LAYER_COUNT
)


@dataclass
class _CachedPrefix:
    lock: Lock = field(default_factory=Lock)
    past: list[np.ndarray] | None = None


class PrefixEncoder(Encoder):
    def __init__(self, model: NeuralModelDirectory) -> None:
        super().__init__(model)
        self._cache_lock = Lock()
        #: By token ids, the least recently used first.
        self._prefixes: dict[tuple[int, ...], _CachedPrefix] = {}

    def encode_segments(self, sequence: TokenSequence) -> np.ndarray:
        """Return a vector for each token after the prefix. The prefix's ids must determine its segments."""
        prefix = self._get_cached_prefix(tuple(sequence.ids[: sequence.prefix_length]))
        with prefix.lock:
            if prefix.past is None:
                prefix.past = self._encode_prefix(sequence)
        return self._encode_range(sequence, sequence.prefix_length, len(sequence.ids), prefix.past)[0][0]

    def _get_cached_prefix(self, ids: tuple[int, ...]) -> _CachedPrefix:
        with self._cache_lock:
            prefix = self._prefixes.pop(ids, None) or _CachedPrefix()
            while self._prefixes and sum(map(len, self._prefixes)) + len(ids) > _MAX_CACHED_TOKENS:
                del self._prefixes[next(iter(self._prefixes))]
            self._prefixes[ids] = prefix
        return prefix

    def _encode_prefix(self, sequence: TokenSequence) -> list[np.ndarray]:
        past, start = _EMPTY_PAST, 0
        for stop in (np.flatnonzero(np.diff(sequence.segments[: sequence.prefix_length + 1])) + 1).tolist():
            _, *added = self._encode_range(sequence, start, stop, past)
            past, start = [np.concatenate(pair, axis=2) for pair in zip(past, added, strict=True)], stop
        return past

    def _encode_range(
        self, sequence: TokenSequence, start: int, stop: int, past: list[np.ndarray]
    ) -> list[np.ndarray]:
        positions, segments = sequence.positions[:stop], sequence.segments[:stop]
        visible = is_visible(segments[start:, None], segments)
        columns = get_distance_columns(positions[start:, None], positions)
        summary_indices = sequence.summary_indices[
            (start <= sequence.summary_indices) & (sequence.summary_indices < stop)
        ]
        inputs = {
            "x": self._weights.embed(sequence.ids[start:stop])[None],
            "mask": np.where(visible, np.float32(0), np.float32(-1e9)),
            "column_range": np.array([columns.min(), columns.max() + 1], np.int64),
            "columns": (columns - columns.min()).astype(np.int32),
            # The last layer needs at least one row. For a prefix, its result is not used.
            "summary_indices": summary_indices - start if len(summary_indices) else np.zeros(1, np.int64),
        }
        return self._run(inputs | {f"past_{index}": array for index, array in enumerate(past)})
