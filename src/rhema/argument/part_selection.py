"""Select the parts that are most likely to share half of their span with the parts a person would mark."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from rhema.argument.parts import create_part
from rhema.argument.scores import PartCandidate, Scores
from rhema.domain.essay import PART_TYPES, Part, PartType

#: A part is worth selecting above this confidence. Not tuned yet.
THRESHOLDS: dict[PartType, float] = {
    "lead": 0.35,
    "position": 0.15,
    "claim": 0.35,
    "counterclaim": 0.3,
    "rebuttal": 0.25,
    "evidence": 0.3,
    "conclusion": 0.35,
}
#: Among spans that match equally well, this share of the exact probability decides.
EXACT_SPAN_WEIGHT = 0.1


def select_parts(text: str, scores: Scores) -> tuple[Part, ...]:
    """Return the non-overlapping parts with the highest total gain, of which at most one is a position."""
    gains: list[tuple[PartCandidate, float, float]] = []
    for part_type in PART_TYPES:
        candidates = sorted((c for c in scores.parts or () if c.type == part_type), key=lambda c: c.start)
        for candidate, confidence in zip(candidates, compute_match_probabilities(candidates), strict=True):
            if confidence > THRESHOLDS[part_type]:
                gain = confidence - THRESHOLDS[part_type] + EXACT_SPAN_WEIGHT * candidate.probability
                gains.append((candidate, confidence, gain))
    gains.sort(key=lambda item: item[0].end)
    ends = [candidate.end for candidate, _, _ in gains]
    # For the first n candidates, without a position and with at most one: the best gain and its linked list.
    best: list[list[tuple[float, tuple]]] = [[(0.0, ()), (0.0, ())]]
    for candidate, confidence, gain in gains:
        before, row = best[bisect_right(ends, candidate.start)], list(best[-1])
        for state, previous_state in [(1, 0)] if candidate.type == "position" else [(0, 0), (1, 1)]:
            total, selected = before[previous_state]
            if total + gain > row[state][0]:
                row[state] = total + gain, (candidate, confidence, selected)
        best.append(row)
    parts, selected = [], best[-1][1][1]
    while selected:
        candidate, confidence, selected = selected
        parts.append(create_part(text, candidate.type, candidate.start, candidate.end, confidence))
    return tuple(reversed(parts))


def compute_match_probabilities(candidates: Sequence[PartCandidate]) -> list[float]:
    """For `candidates` sorted by start, sum the probabilities of those that share half of both spans."""
    starts, ends = np.array([(c.start, c.end) for c in candidates]).reshape(-1, 2).T
    probabilities, lengths = np.array([c.probability for c in candidates]), ends - starts
    totals = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        nearby = slice(*np.searchsorted(starts, [2 * start - end, end]))
        shared = np.minimum(ends[nearby], end) - np.maximum(starts[nearby], start)
        totals.append(
            min(1.0, float(probabilities[nearby] @ (2 * shared >= np.maximum(lengths[nearby], end - start))))
        )
    return totals
