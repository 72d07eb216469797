"""Which pairs of candidates the relation classifier is asked about: the paper's RCs."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from rhema.argument.classic.candidates import Acc
from rhema.argument.classic.labels import CLAIM, MAJOR_CLAIM, NONE, PREMISE

#: Two candidates by their index, in text order.
Pair = tuple[int, int]


def predicted_pairs(accs: Sequence[Acc], components: np.ndarray) -> list[Pair]:
    """Section 4.2: all pairs of the candidates that the component classifier takes for components."""
    return list(combinations(np.flatnonzero(components.argmax(1) != NONE).tolist(), 2))


def n_best_pairs(accs: Sequence[Acc], components: np.ndarray, reach: int | None = None) -> list[Pair]:
    """Section 5.1: pair each likely premise within its paragraph, and each likely claim with each thesis.

    With a `reach`, a premise is only paired within that many sentences.
    """
    sentences, paragraphs = defaultdict(list), defaultdict(list)
    for i, acc in enumerate(accs):
        sentences[acc.sentence.number].append(i)
        paragraphs[acc.sentence.paragraph].append(i)
    outer = {i for n in (0, max(paragraphs, default=0)) for i in paragraphs[n]}  # Footnote 3.

    def best(count: int, label: int, groups: Iterable[Iterable[int]]) -> list[int]:
        chances = components[:, label].tolist()
        return [i for group in groups for i in heapq.nlargest(count, group, chances.__getitem__)]

    premises = best(3, PREMISE, sentences.values())
    claims = best(5, CLAIM, paragraphs.values())
    major_claims = best(5, MAJOR_CLAIM, [sorted(outer)])

    likely = defaultdict(list)
    for i in {*premises, *claims, *major_claims}:
        likely[accs[i].sentence.number].append(i)
    pairs = set(product(claims, major_claims))
    for i in premises:
        own, far = accs[i].sentence, reach or len(sentences)
        near = (j for number in range(own.number - far, own.number + far + 1) for j in likely.get(number, ()))
        pairs.update((i, j) for j in near if accs[j].sentence.paragraph == own.paragraph)
    return sorted({(min(i, j), max(i, j)) for i, j in pairs if not accs[i].overlaps(accs[j])})
