"""The model's last step: calibrate its labels on questions that it has never seen.

Against a long model solution the encoder sees too little difference between a thin answer and a full one.
There, and only there, the share of the reference's words that the answer has and its length count as well.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rhema.answer_model.network import Floats, softmax
from rhema.domain.answer import LABELS
from rhema.errors import ModelError
from rhema.text.spans import Span
from rhema.text.words import find_words

FEATURES = ("recall", "length", "long_reference")
#: How a step towards "better" changes the log-odds of each label.
QUALITY_DIRECTION = np.array([1, 0.3, -0.5, -0.5, -0.5], np.float32)
#: The features set in, and reach their full weight, at references of these many words.
_LONG_REFERENCE_WORDS = (15, 40)


def compute_calibration_features(question: str, reference: str, answer_words: Sequence[Span]) -> Floats:
    reference_words = find_words(reference)
    recall, _ = compute_ngram_overlap(find_words(question), reference_words, answer_words)
    length = np.clip(math.log((1 + len(answer_words)) / (1 + len(reference_words))), -3, 0.5) / 3
    return np.array([recall**0.5 - 0.5, length, 1], np.float32) * float(
        np.interp(len(reference_words), _LONG_REFERENCE_WORDS, (0, 1))
    )


def compute_ngram_overlap(
    question_words: Iterable[Span], reference_words: Iterable[Span], answer_words: Iterable[Span]
) -> tuple[float, float]:
    """Return the recall of the reference, less the question, and the precision of the answer."""
    reference_ngrams, present = _extract_ngrams(reference_words), _extract_ngrams(answer_words)
    required = reference_ngrams - _extract_ngrams(question_words) or reference_ngrams
    return len(required & present) / max(1, len(required)), len(reference_ngrams & present) / max(
        1, len(present)
    )


def _extract_ngrams(spans: Iterable[Span]) -> set[str]:
    """Runs of four letters, which survive inflection, compounding and most typos."""
    padded = [f" {span.text.casefold()} " for span in spans]
    return {word[i : i + 4] for word in padded for i in range(max(1, len(word) - 3))}


@dataclass(frozen=True)
class Calibration:
    """By default, the heads' probabilities stay as they are."""

    #: A factor on the heads' log-probabilities: the inverse of a temperature.
    trust: float = 1.0
    biases: Sequence[float] = (0.0,) * len(LABELS)
    weights: Sequence[float] = (0.0,) * len(FEATURES)

    def __call__(self, labels: Floats, features: Floats) -> Floats:
        shift = np.multiply.outer(features @ np.array(self.weights), QUALITY_DIRECTION)
        return softmax(self.trust * np.log(labels + 1e-7) + self.biases + shift)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        try:
            calibration = cls(**settings.get("calibration", {}))
            calibration(np.ones(len(LABELS), np.float32), np.ones(len(FEATURES), np.float32))
        except (TypeError, ValueError) as error:
            raise ModelError("model_directory.invalid_calibration") from error
        return calibration
