"""A maximum entropy classifier over named features, as it is used after training.

A feature is known by the hash of its name, so a model holds no word of its corpus.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

HASHES = 1 << 22
#: Footnote 4: this much probability is spread evenly over the classes.
RESERVED = 0.001
#: The length of a bag's vector. Without it, a long candidate's words would drown the other features.
BAG = 3.0

#: For each group of features, a matrix with a row an instance and a column a hash.
Features = Mapping[str, csr_array]


def hashed(names: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, dict.fromkeys(names))), np.int64) % HASHES


def matrix(rows: Sequence[np.ndarray], *, bag: bool = False) -> csr_array:
    """Each feature counts 1. In a bag, such as that of the words, all together have a fixed length."""
    sizes = np.array([len(row) for row in rows], np.int64)
    values = np.repeat(BAG / np.sqrt(sizes.clip(1)) if bag else np.ones(len(rows)), sizes).astype(np.float32)
    columns = np.concatenate([np.zeros(0, np.int32), *rows], dtype=np.int32)
    return csr_array((values, columns, np.append(0, sizes.cumsum()).astype(np.int32)), (len(rows), HASHES))


def levels(name: str, value: float, steps: Sequence[float]) -> Iterator[str]:
    """Turn a number into features: one for each step that it reaches."""
    return (f"{name}>={step}" for step in steps if value >= step)


@dataclass(frozen=True)
class MaxEnt:
    #: The groups of features that it reads.
    groups: tuple[str, ...]
    #: The hashes that have weights, and for each of them a weight a class.
    hashes: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def stored(self, name: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Return its arrays and tables for a model folder."""
        arrays = {"hashes": self.hashes, "weights": self.weights, "bias": self.bias}
        return {f"{name}.{part}": array for part, array in arrays.items()}, {name: self.groups}

    @classmethod
    def restore(
        cls, name: str, arrays: Mapping[str, np.ndarray], tables: Any, groups: Collection[str], classes: int
    ) -> Self:
        """Undo `stored`, for a classifier that may use these groups and has this many classes."""
        hashes, weights, bias = (arrays[f"{name}.{part}"] for part in ("hashes", "weights", "bias"))
        if unknown := set(tables[name]) - set(groups):
            raise ValueError(f"there are no features '{min(unknown)}'")
        if weights.shape != (len(hashes), classes) or bias.shape != (classes,):
            raise ValueError(f"the weights of the {name} have the wrong shape")
        return cls(tuple(tables[name]), hashes, weights, bias)

    @cached_property
    def _columns(self) -> np.ndarray:
        """Each hash's place among `hashes`, counted from 1. An unknown one has 0."""
        columns = np.zeros(HASHES, np.int32)
        columns[self.hashes] = np.arange(1, len(self.hashes) + 1)
        return columns

    def known(self, features: Features, count: int) -> csr_array:
        """Return a row for each of `count` instances, and a column for each of `hashes`."""
        total = csr_array((count, len(self.hashes)), dtype=np.float32)
        for part in (features[group] for group in self.groups):
            wide = (part.data, self._columns[part.indices], part.indptr)
            total += csr_array(wide, (count, len(self.hashes) + 1))[:, 1:]
        return total

    def probabilities(self, features: Features, count: int) -> np.ndarray:
        """Return a row an instance, and a column a class."""
        logits = (self.known(features, count) @ self.weights + self.bias).astype(float)
        return (1 - RESERVED) * softmax(logits, 1) + RESERVED / len(self.bias)
