"""Precision, recall and F1 of argument graphs, pooled over essays. All are shares, from 0 to 1."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rhema.argument.matching import (
    SCORERS,
    Match,
    ScoredItem,
    Scorer,
    create_token_locator,
    find_matches,
    locate_in_characters,
)
from rhema.domain.essay import Essay

RESAMPLES = 1000


@dataclass(frozen=True)
class Counts:
    """A figure with nothing to count is None."""

    tp: int
    fp: int
    fn: int
    precision: float | None
    recall: float | None
    f1: float | None
    #: The middle 95% of F1 over resamples of the essays.
    interval: tuple[float, float] | None = None

    @classmethod
    def of(cls, tp: int, fp: int, fn: int) -> Self:
        return cls(
            tp,
            fp,
            fn,
            compute_share(tp, tp + fp),
            compute_share(tp, tp + fn),
            compute_share(2 * tp, 2 * tp + fp + fn),
        )


@dataclass(frozen=True)
class TaskScore:
    overall: Counts
    classes: dict[str, Counts]


@dataclass(frozen=True)
class GraphScore:
    scorer: Scorer
    match: Match
    components: TaskScore
    #: None where the gold labels have no relations at all.
    relations: TaskScore | None


def compute_share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def score(
    gold: Iterable[Essay],
    predicted: Iterable[Essay],
    scorer: Scorer = "eger",
    match: Match = "exact",
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> GraphScore:
    """Score predictions against gold essays of the same texts, in the same order.

    Stances are compared only if the gold labels have any, and so are relations.
    """
    gold = list(gold)
    has_stances = any(c.stance for essay in gold for c in essay.components)
    components, relations = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        if truth.text != guess.text:
            raise ValueError(f"the prediction for {truth.id} is of another text")
        if not has_stances:
            guess = replace(guess, components=tuple(replace(c, stance=None) for c in guess.components))
        locate = (
            locate_in_characters
            if (scorer, match) == ("morio", "exact")
            else create_token_locator(truth.text)
        )
        expected, actual = SCORERS[scorer](truth, locate), SCORERS[scorer](guess, locate)
        components.append(count_matches(expected[0], actual[0], match))
        relations.append(count_matches(expected[1], actual[1], match))
    has_relations = any(essay.relations for essay in gold)
    return GraphScore(
        scorer,
        match,
        _pool_counts(components, resamples, seed),
        _pool_counts(relations, resamples, seed) if has_relations else None,
    )


def dev_score(
    gold: Iterable[Essay], predicted: Iterable[Essay], match: Match = "exact"
) -> tuple[float, float]:
    """Return the F1 of components and of relations by Eger's count, with 0 for one that is undefined."""
    result = score(gold, predicted, "eger", match, resamples=0)
    return result.components.overall.f1 or 0.0, (
        result.relations.overall.f1 or 0.0
    ) if result.relations else 0.0


def count_matches(
    gold: Sequence[ScoredItem], predicted: Sequence[ScoredItem], match: Match
) -> dict[str, list[int]]:
    """Count TP, FP and FN by label, as in Persing & Ng's equations 21 to 23."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for item, is_found in zip(gold, find_matches(gold, predicted, match), strict=True):
        counts[item.label][0 if is_found else 2] += 1
    for item, is_right in zip(predicted, find_matches(predicted, gold, match), strict=True):
        counts[item.label][1] += not is_right
    return counts


def _pool_counts(essays: Sequence[dict[str, list[int]]], resamples: int, seed: int) -> TaskScore:
    labels = sorted({label for essay in essays for label in essay})
    table = np.array([[essay.get(label, [0, 0, 0]) for label in labels] for essay in essays], int)
    table = table.reshape(len(essays), len(labels), 3)
    table = np.concatenate([table.sum(1, keepdims=True), table], 1)
    rng = np.random.default_rng(seed)
    samples = np.array([table[rng.choice(len(table), len(table))].sum(0) for _ in range(resamples)])
    counts = [Counts.of(*map(int, row)) for row in table.sum(0)]
    if resamples and len(essays) > 1:
        counts = [replace(total, interval=_compute_interval(samples[:, n])) for n, total in enumerate(counts)]
    return TaskScore(counts[0], dict(zip(labels, counts[1:], strict=True)))


def _compute_interval(samples: np.ndarray) -> tuple[float, float] | None:
    tp, fp, fn = samples[samples.any(1)].T
    if not len(tp):
        return None
    low, high = np.percentile(2 * tp / (2 * tp + fp + fn), [2.5, 97.5])
    return float(low), float(high)
