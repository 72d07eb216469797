"""An engine's output for one answer. It depends on no mark and on no other answer."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rhema.domain.answer import Label
from rhema.domain.grade import Alignment
from rhema.serialization import JsonEncoding
from rhema.text.spans import Span


def _encode_vector(vector: np.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def _decode_vector(value: str | np.ndarray) -> np.ndarray:
    return np.frombuffer(base64.b64decode(value), "<f4") if isinstance(value, str) else value


#: Serialised as little-endian float32 in base 64.
type Vector = Annotated[np.ndarray, JsonEncoding(_encode_vector, _decode_vector)]


@dataclass(frozen=True)
class CriterionPrediction:
    """The model's verdict on one statement. The probability that it is absent is the remainder to 1."""

    text: str
    met: float
    contradicted: float
    #: The words that would meet or contradict the statement. Empty only for an answer without words.
    evidence: tuple[Span, ...] = ()


@dataclass(frozen=True, eq=False)
class AnswerPrediction:
    #: Calibrated, against the whole reference that the answer meets best. Empty if none was given.
    probabilities: Mapping[Label, float]
    focus: tuple[Span, ...]
    #: The points of that reference which the answer does not make, in the reference's words.
    missing: tuple[str, ...]
    #: A hidden state. Answers that the model finds similar have a high cosine similarity.
    vector: Vector
    #: False if the texts exceed one pass or are in an unsupported language, so the scores are overconfident.
    whole: bool = True
    alignment: Alignment | None = None
    #: One for each statement that the engine was asked about, in that order.
    criteria: tuple[CriterionPrediction, ...] = ()
