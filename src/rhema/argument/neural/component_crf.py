"""Probabilities of component spans, from each word's logits for outside, begin, inside and end.

This is a conditional random field whose only transition weights are the rules: a span is a begin, any
number of insides and an end, within one paragraph.
"""

from dataclasses import dataclass

import numpy as np

OUTSIDE, BEGIN, INSIDE, END = range(4)


@dataclass(frozen=True)
class ComponentLattice:
    weights: np.ndarray
    #: The mass that reaches, and that leaves, each gap between words: with no span open, and with one.
    forward: np.ndarray
    backward: np.ndarray

    def compute_marginals(self) -> np.ndarray:
        """Return the probability of each tag at each word."""
        return self.forward[:-1, [0, 0, 1, 1]] * self.weights * self.backward[1:, [0, 1, 1, 0]]

    def find_spans(self, min_probability: float) -> dict[tuple[int, int], float]:
        """Return the probability of each span that reaches `min_probability`, by its first and last word."""
        spans = {}
        weights, backward = self.weights.tolist(), self.backward.tolist()
        for first in np.flatnonzero(self.compute_marginals()[:, BEGIN] >= min_probability).tolist():
            mass = float(self.forward[first, 0]) * weights[first][BEGIN]
            for last in range(first + 1, len(weights)):
                if mass * backward[last][1] < min_probability:
                    break
                if (probability := mass * weights[last][END] * backward[last + 1][0]) >= min_probability:
                    spans[first, last] = min(probability, 1.0)
                mass *= weights[last][INSIDE]
        return spans


def build_component_lattice(logits: np.ndarray, paragraph: np.ndarray) -> ComponentLattice:
    """Run the forward-backward algorithm, rescaling at each word."""
    weights = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -30).astype(np.float64))
    weights[np.append(paragraph[1:] != paragraph[:-1], True), BEGIN : INSIDE + 1] = 0
    forward, scales = [(1.0, 0.0)], []
    for outside, begin, inside, end in weights.tolist():
        closed, opened = forward[-1]
        closed, opened = closed * outside + opened * end, closed * begin + opened * inside
        scales.append(closed + opened)
        forward.append((closed / scales[-1], opened / scales[-1]))
    weights /= np.array(scales)[:, None]
    backward = [(1.0, 0.0)]
    for outside, begin, inside, end in weights[::-1].tolist():
        closed, opened = backward[-1]
        backward.append((outside * closed + begin * opened, end * closed + inside * opened))
    return ComponentLattice(weights, np.array(forward), np.array(backward[::-1]))
