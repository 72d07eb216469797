"""A base model's checkpoint, in the one layout that training and inference share."""

import json
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rhema.encoder.bases import ATTENTION_HEAD_COUNT, HIDDEN_SIZE, MAX_SEQUENCE_LENGTH, BaseModel

#: The linear maps of a layer. An adapter changes each of them.
LINEARS = ("qkv", "out", "up", "down")

_SOURCES = {"out": "attention.output.dense", "up": "intermediate.dense", "down": "output.dense"}
_NORMS = {"attention": "attention.output.LayerNorm", "output": "output.LayerNorm"}
_BUCKETS = 256
_WORDS_KEPT = 8192

Pair = tuple[np.ndarray, np.ndarray]


class Weights:
    """The checkpoint stays on disk: of a 190M-parameter word table, only the rows in use are read."""

    def __init__(self, base: BaseModel) -> None:
        self.base = base
        self._path = base.file("model.safetensors")
        self._bytes = np.asarray(np.memmap(self._path, mode="r"))
        self._start = 8 + int(self._bytes[:8].view("<u8")[0])
        self._header = json.loads(self._bytes[8 : self._start].tobytes())
        self._word = lru_cache(_WORDS_KEPT)(self._read_word)

    def _view(self, name: str) -> np.ndarray:
        entry = self._header.get(f"{self.base.prefix}.{name}") or self._header[name]
        start, end = (self._start + offset for offset in entry["data_offsets"])
        kind = {"F16": "<f2", "F32": "<f4"}[entry["dtype"]]
        return self._bytes[start:end].view(kind).reshape(entry["shape"])

    def pair(self, name: str) -> Pair:
        """Return a module's weight and bias by its name in the checkpoint, such as "classifier"."""
        return self._view(f"{name}.weight").astype(np.float32), self._view(f"{name}.bias").astype(np.float32)

    def _read_word(self, token: int) -> np.ndarray:
        """Read from the file. Through the map, the whole table would in time count as memory in use."""
        row = self.get_word_table()[token]
        with self._path.open("rb", buffering=0) as file:
            file.seek(row.ctypes.data - self._bytes.ctypes.data)
            return np.frombuffer(file.read(row.nbytes), row.dtype)

    def get_word_table(self) -> np.ndarray:
        """Return a view of all word vectors."""
        return self._view("embeddings.word_embeddings.weight")

    def _get_position_vectors(self, length: int) -> np.ndarray:
        """Return what RoBERTa adds to the word vector at each of the first `length` positions."""
        token_type = self._view("embeddings.token_type_embeddings.weight")[0]
        return self._view("embeddings.position_embeddings.weight")[2 : 2 + length] + token_type

    def embed(self, ids: Sequence[int]) -> np.ndarray:
        """Return the input vectors of one sequence, before their layer norm."""
        rows = np.array([self._word(token) for token in ids], np.float32)
        if not self.base.relative:
            rows += self._get_position_vectors(len(ids))
        return rows

    def linear(self, layer: int, name: str) -> Pair:
        """Return the matrix, as inputs by outputs, and the bias."""
        suffix = "_proj" if self.base.relative else ""
        fused = [f"attention.self.{part}{suffix}" for part in ("query", "key", "value")]
        parts = [
            self.pair(f"encoder.layer.{layer}.{s}") for s in (fused if name == "qkv" else [_SOURCES[name]])
        ]
        return np.concatenate([w for w, _ in parts]).T, np.concatenate([b for _, b in parts])

    def norm(self, layer: int, name: str) -> Pair:
        return self.pair(f"encoder.layer.{layer}.{_NORMS[name]}")

    @property
    def attention_scale(self) -> float:
        return float((HIDDEN_SIZE // ATTENTION_HEAD_COUNT * (3 if self.base.relative else 1)) ** -0.5)

    def get_position_tables(self, layer: int) -> Pair:
        """Return the tables that DeBERTa multiplies its queries and its keys with.

        Each is heads by head width by 2 * WINDOW, and column c is for the token c - (WINDOW - 1) places
        further on. Adapters leave the tables alone, so they are constant.
        """
        table = self._view("encoder.rel_embeddings.weight").astype(np.float64)
        gain, shift = self.pair("encoder.LayerNorm")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + self.base.epsilon
        )
        matrix, bias = self.linear(layer, "qkv")
        queries, keys = np.split(
            (table * gain + shift) @ matrix[:, : 2 * HIDDEN_SIZE] + bias[: 2 * HIDDEN_SIZE], 2, axis=1
        )
        ahead = _get_distance_bucket(np.arange(2 * MAX_SEQUENCE_LENGTH) - (MAX_SEQUENCE_LENGTH - 1))

        def by_distance(vectors: np.ndarray, buckets: np.ndarray) -> np.ndarray:
            rows = vectors[np.clip(buckets + _BUCKETS, 0, 2 * _BUCKETS - 1)]
            return np.ascontiguousarray(
                rows.reshape(2 * MAX_SEQUENCE_LENGTH, ATTENTION_HEAD_COUNT, -1).transpose(1, 2, 0), np.float32
            )

        return by_distance(keys, -ahead), by_distance(queries, ahead)


def _get_distance_bucket(distance: np.ndarray) -> np.ndarray:
    """Keep near distances as they are, and pool far ones on a log scale."""
    near = _BUCKETS // 2
    size = np.maximum(np.abs(distance), 1)
    far = np.ceil(np.log(size / near) / np.log((MAX_SEQUENCE_LENGTH - 1) / near) * (near - 1)) + near
    return np.where(size <= near, distance, far * np.sign(distance)).astype(np.int64)
