"""Probabilities of part spans, from each word's logits for beginning and for continuing each type.

This is a conditional random field over segments. A label is 0 outside any part, and otherwise 1 plus an
index into `PART_TYPES`. A state is a label and whether the position has occurred, which allows one position.
"""

import numpy as np

from rhema.domain.essay import PART_TYPES

LABEL_COUNT = 1 + len(PART_TYPES)
POSITION_LABEL = 1 + PART_TYPES.index("position")

STATE_LABELS = np.tile(np.arange(LABEL_COUNT), 2)
_has_position = np.repeat([False, True], LABEL_COUNT)
#: Whether a segment in the column's state may follow one in the row's. A text starts in state 0.
ALLOWED_TRANSITIONS = np.where(
    STATE_LABELS == POSITION_LABEL,
    ~_has_position[:, None] & _has_position,
    _has_position[:, None] == _has_position,
) & ((STATE_LABELS[:, None] > 0) | (STATE_LABELS > 0))

#: First word, last word and label.
type PartSpan = tuple[int, int, int]


def find_part_spans(
    logits: np.ndarray, transitions: np.ndarray, min_probability: float
) -> dict[PartSpan, float]:
    """Return the probability of each part that reaches `min_probability`.

    `logits` is words by (begin, continue) by labels, and `transitions` is labels by labels.
    """
    scaled = np.maximum(logits - logits.max((1, 2), keepdims=True), -30).astype(np.float64)
    begin, stay = np.exp(scaled[:, :, STATE_LABELS]).transpose(1, 0, 2).copy()
    step = np.exp(transitions[STATE_LABELS][:, STATE_LABELS]) * ALLOWED_TRANSITIONS
    word_count, state_count = begin.shape
    forward, scales = np.zeros((word_count + 1, state_count)), np.zeros((word_count, 1))
    forward[0, 0] = 1
    for word in range(word_count):
        mass = forward[word] @ step * begin[word] + forward[word] * stay[word]
        scales[word] = total = mass.sum()
        forward[word + 1] = mass / total
    begin, stay = begin / scales, stay / scales
    # Given the state at a word, the mass of the remaining words: in all, and if its segment ends there.
    remaining, ending = np.ones((2, word_count, state_count))
    for word in range(word_count - 1, 0, -1):
        ending[word - 1] = step @ (begin[word] * remaining[word])
        remaining[word - 1] = ending[word - 1] + stay[word] * remaining[word]
    starting = forward[:-1] @ step * begin
    log_stay = np.log(stay).cumsum(0)
    possible_ends = [np.flatnonzero(column >= min_probability / 2) for column in (forward[1:] * ending).T]
    spans: dict[PartSpan, float] = {}
    is_possible_start = (starting * remaining >= min_probability / 2) & (STATE_LABELS > 0)
    for first, state in np.argwhere(is_possible_start).tolist():
        lasts = possible_ends[state][np.searchsorted(possible_ends[state], first) :]
        inside = np.exp(log_stay[lasts, state] - log_stay[first, state])
        probabilities = starting[first, state] * inside * ending[lasts, state]
        is_kept = probabilities >= min_probability / 2
        for last, probability in zip(lasts[is_kept].tolist(), probabilities[is_kept].tolist(), strict=True):
            span = first, last, int(STATE_LABELS[state])
            spans[span] = spans.get(span, 0.0) + probability
    return {
        span: min(probability, 1.0) for span, probability in spans.items() if probability >= min_probability
    }
