"""Similarity of the answers to one question, by the model's vectors and by character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.float32]

_NGRAM_SIZES = (3, 4, 5)
_BUCKET_COUNT = 2048
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class SimilarityFeatures:
    """One row for each answer. The dot product of two different rows is the answers' cosine similarity."""

    meaning: Matrix
    spelling: Matrix

    def select(self, rows: NDArray[np.intp]) -> SimilarityFeatures:
        return SimilarityFeatures(self.meaning[rows], self.spelling[rows])


def compute_similarity_features(texts: Sequence[str], vectors: Sequence[Matrix]) -> SimilarityFeatures:
    """An empty vector, of an answer that the model did not encode, is similar in meaning to no other."""
    meaning = np.zeros((len(texts), max(map(len, vectors))), np.float32)
    if rows := [row for row, vector in enumerate(vectors) if len(vector)]:
        # Centring removes the component that all answers to a question share.
        centred = np.stack([vectors[row] for row in rows])
        centred -= centred.mean(axis=0)
        meaning[rows] = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), np.float32(1e-6))
    return SimilarityFeatures(meaning, _compute_ngram_vectors(texts))


def _compute_ngram_vectors(texts: Sequence[str]) -> Matrix:
    """Return tf-idf vectors of character n-grams, hashed with signs to a fixed width."""
    ngrams = [_hash_ngrams(text) for text in texts]
    _, inverse, counts = np.unique(np.concatenate(ngrams), return_inverse=True, return_counts=True)
    offsets = np.cumsum([len(hashes) for hashes in ngrams[:-1]], dtype=np.intp)
    matrix = np.zeros((len(texts), _BUCKET_COUNT), np.float32)
    for row, (hashes, frequencies) in enumerate(zip(ngrams, np.split(counts[inverse], offsets), strict=True)):
        weights = 1 + np.log((1 + len(texts)) / (1 + frequencies))
        weights /= np.linalg.norm(weights)
        weights[hashes >> np.uint64(63) == 1] *= -1
        # An n-gram that occurs in one answer adds to no cosine, and could only collide with others.
        weights[frequencies == 1] = 0
        buckets = (hashes >> np.uint64(40)).astype(np.intp) % _BUCKET_COUNT
        matrix[row] = np.bincount(buckets, weights, _BUCKET_COUNT)
    return matrix


def _hash_ngrams(text: str) -> NDArray[np.uint64]:
    """Return the distinct hashes of the n-grams of `text`."""
    encoded = f" {text.casefold()} ".encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(encoded, np.uint32).astype(np.uint64)
    hashes, hashes_by_size = codes * _HASH_MULTIPLIER, []
    for size in range(2, max(_NGRAM_SIZES) + 1):
        hashes = (hashes[:-1] + codes[size - 1 :]) * _HASH_MULTIPLIER
        if size in _NGRAM_SIZES:
            hashes_by_size.append(hashes)
    return np.unique(np.concatenate(hashes_by_size))
