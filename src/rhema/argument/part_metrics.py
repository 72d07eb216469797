"""Parts and graphs, scored against the parts that people marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rhema.argument.metrics import Counts
from rhema.argument.parts import get_sides
from rhema.domain.essay import PART_TYPES, Component, Essay, Part
from rhema.text.words import find_words

#: The first word of a span, and the word after its last.
type WordRange = tuple[int, int]


@dataclass(frozen=True)
class PartScore:
    #: Parts match if they have the same type and share half of each span.
    types: dict[str, Counts]
    macro_f1: float
    #: For the graph, spans match if half of the shorter lies in the other. Of `position`, recall is the
    #: share of the positions that some major claim matches, and of `thesis` that the first one does.
    position: Counts
    thesis: Counts
    supporting_claims: Counts
    #: Essays with a counterclaim. One is found if a component on the opposing side matches a gold one.
    counterclaim_essays: Counts


def score_parts(pairs: Sequence[tuple[Essay, Essay]]) -> PartScore:
    """Score (gold, predicted) essays of the same texts."""
    totals = {name: np.zeros(3, int) for name in (*PART_TYPES, "any_thesis", "thesis", "claims", "opposing")}
    for gold, predicted in pairs:
        locate = create_word_locator(gold.text)
        expected = {name: [locate(p) for p in gold.parts if p.type == name] for name in PART_TYPES}
        for name in PART_TYPES:
            totals[name] += _count_matches(
                expected[name], [locate(p) for p in predicted.parts if p.type == name], max
            )
        sides = get_sides(predicted)
        theses = [locate(c) for c in predicted.components if c.type == "major_claim"]
        claims = [locate(c) for c in predicted.components if c.type == "claim" and sides[c.id] == "support"]
        opposing = [locate(c) for c in predicted.components if sides[c.id] == "attack"]
        totals["any_thesis"] += _count_matches(expected["position"], theses, min)
        totals["thesis"] += _count_matches(expected["position"], theses[:1], min)
        totals["claims"] += _count_matches(expected["claim"], claims, min)
        is_found = _count_matches(expected["counterclaim"], opposing, min)[0] > 0
        totals["opposing"] += (
            is_found,
            bool(opposing) and not is_found,
            bool(expected["counterclaim"]) and not is_found,
        )
    counts = {name: Counts.of(*total.tolist()) for name, total in totals.items()}
    types: dict[str, Counts] = {name: counts[name] for name in PART_TYPES}
    macro_f1 = fmean([count.f1 for count in types.values() if count.f1 is not None] or [0.0])
    return PartScore(
        types, macro_f1, counts["any_thesis"], counts["thesis"], counts["claims"], counts["opposing"]
    )


def create_word_locator(text: str) -> Callable[[Part | Component], WordRange]:
    words = find_words(text)
    starts, ends = [word.start for word in words], [word.end for word in words]
    return lambda span: (bisect_right(ends, span.start), bisect_left(starts, span.end))


def shares_half(first: WordRange, second: WordRange, select_length: Callable[[int, int], int]) -> bool:
    """`select_length` is `max` to require half of each range, and `min` for half of the shorter."""
    shared = min(first[1], second[1]) - max(first[0], second[0])
    return shared > 0 and 2 * shared >= select_length(first[1] - first[0], second[1] - second[0])


def _count_matches(
    gold: Sequence[WordRange], predicted: Sequence[WordRange], select_length: Callable[[int, int], int]
) -> tuple[int, int, int]:
    """Return TP, FP and FN. Each span matches at most one other."""
    unmatched = list(gold)
    for span in predicted:
        if (
            match := next((other for other in unmatched if shares_half(span, other, select_length)), None)
        ) is not None:
            unmatched.remove(match)
    true_positives = len(gold) - len(unmatched)
    return true_positives, len(predicted) - true_positives, len(unmatched)
