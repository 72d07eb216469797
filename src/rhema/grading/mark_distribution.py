"""From criteria to marks: caps, dependencies, steps, and the probability of each mark."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress, product

import numpy as np

from rhema.domain.mark_scheme import Criterion, CriterionGroup, MarkScheme, TextCriterion
from rhema.grading.adaptation import Floats

#: The probability of each total, for each answer.
type _Totals = dict[float, Floats]

_MAX_MARK_VALUES = 200
#: Prerequisites beyond this count are treated as independent of the criteria that require them.
_MAX_ENUMERATED_PREREQUISITES = 5
_TOLERANCE = 0.011


def is_penalty(criterion: Criterion) -> bool:
    """Return whether meeting `criterion` caps the mark, as in "max 2 if molecules are mentioned"."""
    return isinstance(criterion, TextCriterion) and criterion.cap_if_met is not None


def infer_step(schemes: Iterable[MarkScheme], max_points: float, marks: Iterable[float]) -> float:
    """Return 1, unless a scheme, `max_points` or one of `marks` uses a fraction of a point."""
    uses_fractions = any(value % 1 for value in (max_points, *marks))
    return min([0.5 if uses_fractions else 1.0, *(scheme.mark_step for scheme in schemes)])


def list_mark_values(max_points: float, step: float, marks: Iterable[float] = ()) -> Floats:
    """Return the marks that can be suggested, ascending: multiples of `step`, `max_points`, and `marks`."""
    step *= math.ceil(max_points / step / _MAX_MARK_VALUES)
    multiples = np.arange(0, max_points - 1e-9, step).round(6)
    return np.unique([*multiples, max_points, *sorted(set(marks))[:_MAX_MARK_VALUES]])


def find_mark_index(mark_values: Floats, total: float) -> int:
    """Return the index of the mark nearest to `total`. Ties round down; full marks need the full total."""
    if total >= mark_values[-1] - _TOLERANCE:
        return len(mark_values) - 1
    return int(np.abs(mark_values[:-1] - total + 1e-4).argmin())


def award_points(scheme: MarkScheme, met_ids: Sequence[str], max_points: float) -> dict[str, float]:
    """Return the points of each criterion in `met_ids`. Under a cap, earlier ids are awarded first."""
    criteria = {
        criterion.id: (criterion, index)
        for index, group in enumerate(scheme.criterion_groups)
        for criterion in group.criteria
    }
    group_sums = [0.0] * len(scheme.criterion_groups)
    met = dict.fromkeys(id for id in met_ids if id in criteria)
    remainder = min(scheme.compute_cap(met), max_points)
    if scheme.has_alternative_groups:
        solutions = (
            replace(scheme, criterion_groups=(group,), has_alternative_groups=False)
            for group in scheme.criterion_groups
        )
        awards = (award_points(solution, met_ids, remainder) for solution in solutions)
        return max(awards, key=lambda award: sum(award.values()), default={})
    awarded = {}
    for id in met:
        criterion, index = criteria[id]
        if all(required in met for required in criterion.required_ids):
            group, before = scheme.criterion_groups[index], group_sums[index]
            group_sums[index] += criterion.points
            awarded[id] = min(
                group.compute_points(group_sums[index]) - group.compute_points(before), remainder
            )
            remainder -= awarded[id]
    return awarded


def compute_total(scheme: MarkScheme, met_ids: Sequence[str], max_points: float) -> float:
    return sum(award_points(scheme, met_ids, max_points).values())


def is_full_total(scheme: MarkScheme, met_ids: Sequence[str], max_points: float) -> bool:
    return compute_total(scheme, met_ids, max_points) >= max_points - _TOLERANCE


def select_met_criteria(
    scheme: MarkScheme, probabilities: Sequence[float], mark_values: Floats, mark: float
) -> list[str]:
    """Return the likeliest criteria that earn `mark`, or the nearest total below it, likeliest first."""
    target = find_mark_index(mark_values, mark)
    ranking = sorted(zip(probabilities, scheme.criteria, strict=True), key=lambda pair: -pair[0])
    met_ids: list[str] = []
    index = 0
    for probability, criterion in ranking:
        if probability <= 0 or (index >= target and probability <= 0.5):
            break
        total = compute_total(scheme, [*met_ids, criterion.id], mark_values[-1])
        if (new_index := find_mark_index(mark_values, total)) <= target:
            met_ids.append(criterion.id)
            index = new_index
    return met_ids


def compute_mark_distribution(scheme: MarkScheme, probabilities: Floats, mark_values: Floats) -> Floats:
    """Return P(mark) by answer and mark value, from independent `probabilities` by answer and criterion."""
    columns = dict(zip((criterion.id for criterion in scheme.criteria), probabilities.T, strict=True))
    required = (id for criterion in scheme.criteria for id in criterion.required_ids if id in columns)
    conditions = (criterion.id for criterion in scheme.cap_criteria)
    prerequisites = list(dict.fromkeys([*conditions, *required]))[:_MAX_ENUMERATED_PREREQUISITES]
    combine = max if scheme.has_alternative_groups else operator.add
    ones = np.ones(len(probabilities))
    distribution = np.zeros((len(probabilities), len(mark_values)))
    for states in product((0.0, 1.0), repeat=len(prerequisites)):
        weight, conditioned = ones, dict(columns)
        for id, state in zip(prerequisites, states, strict=True):
            weight = weight * (columns[id] if state else 1 - columns[id])
            conditioned[id] = state * ones
        cap = min(scheme.compute_cap(list(compress(prerequisites, states))), mark_values[-1])
        totals: _Totals = {0.0: weight}
        for group in scheme.criterion_groups:
            group_totals = _sum_group(group, conditioned, ones)
            totals = _convolve(totals, group_totals, cap, combine)
        for total, probability in totals.items():
            distribution[:, find_mark_index(mark_values, total)] += probability
    return distribution


def _sum_group(group: CriterionGroup, columns: dict[str, Floats], ones: Floats) -> _Totals:
    totals = {0.0: ones}
    cap = len(group.points_by_count) or group.max_points
    for criterion in group.criteria:
        earned = np.prod(
            [columns.get(id, 0 * ones) for id in (criterion.id, *criterion.required_ids)], axis=0
        )
        if criterion.points:
            totals = _convolve(totals, {0.0: 1 - earned, criterion.points: earned}, cap)
    points: _Totals = {}
    for total, probability in totals.items():
        key = group.compute_points(total)
        points[key] = points.get(key, 0.0) + probability
    return points


def _convolve(
    first: _Totals, second: _Totals, cap: float, combine: Callable[[float, float], float] = operator.add
) -> _Totals:
    result: dict[float, Floats] = defaultdict(lambda: np.zeros(1))
    for (total, probability), (points, other) in product(first.items(), second.items()):
        key = round(min(combine(total, points), cap), 4)
        result[key] = result[key] + probability * other
    return result
