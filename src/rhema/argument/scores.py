"""What an engine hands to the decoder: probabilities, and no decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rhema.domain.essay import ComponentType, PartType, RelationType


@dataclass(frozen=True)
class Candidate:
    """A span that may be a component. Candidates may overlap."""

    start: int
    end: int
    paragraph: int
    sentence: int
    #: The probability of exactly this span with each type. What is left to 1 is "no component".
    types: Mapping[ComponentType, float]
    #: The probability that it opposes the thesis, if it is a claim.
    against: float = 0.0


@dataclass(frozen=True)
class Link:
    """A possible edge between two candidates, which are named by their index."""

    source: int
    target: int
    #: The probability of this edge with each type. What is left to 1 is "no edge".
    types: Mapping[RelationType, float]


@dataclass(frozen=True)
class PartCandidate:
    """A span that may be a part. Candidates may overlap."""

    type: PartType
    start: int
    end: int
    #: The probability of exactly this span with this type.
    probability: float


@dataclass(frozen=True)
class Scores:
    candidates: Sequence[Candidate]
    links: Sequence[Link]
    #: None if the engine does not score parts.
    parts: Sequence[PartCandidate] | None = None
