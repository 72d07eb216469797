"""The columns of Tables 3 and 4 (equations 16 and 21 to 23), and the paired t-test."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
from scipy.stats import ttest_rel

from rhema.argument.matching import Items, Match
from rhema.argument.metrics import Counts, count_matches

#: Percentages, by the heading of their column.
Figures = Mapping[str, float]

_CLASSES = (
    ("ACI", {"MC-F": "major_claim", "C-F": "claim", "P-F": "premise"}),
    ("RI", {"S-F": "support", "A-F": "attack"}),
)
AVERAGE = "Avg F"


def figures(essays: Iterable[tuple[Items, Items]], match: Match = "half") -> Figures:
    """Pool the counts over essays, each given as its gold and its predicted items."""
    essays = list(essays)
    found: dict[str, float | None] = {}
    for task, (name, classes) in enumerate(_CLASSES):
        sums = {label: np.zeros(3, int) for label in classes.values()}
        for gold, predicted in essays:
            for label, counts in count_matches(gold[task], predicted[task], match).items():
                sums[label] += counts
        found |= {column: Counts.of(*sums[label]).f1 for column, label in classes.items()}
        total = Counts.of(*np.sum(list(sums.values()), 0))
        found |= {f"{name} P": total.precision, f"{name} R": total.recall, f"{name} F": total.f1}
    shares = {column: 100 * float(share or 0) for column, share in found.items()}
    return shares | {AVERAGE: (shares["ACI F"] + shares["RI F"]) / 2}


def mean(units: Sequence[Figures]) -> Figures:
    """Footnote 12: each column is averaged by itself."""
    return {column: fmean(unit[column] for unit in units) for column in units[0]}


def p_values(ours: Sequence[Figures], theirs: Sequence[Figures]) -> Figures:
    """For each column, the two-sided p of a paired t-test over the units, which are folds or essays."""
    found = {}
    for column in ours[0]:
        a, b = (np.array([unit[column] for unit in units]) for units in (ours, theirs))
        # Differences that are all the same leave no variance to test by.
        found[column] = float(ttest_rel(a, b).pvalue) if np.ptp(a - b) > 1e-9 else 1.0
    return found


def error_reduction(ours: float, base: float) -> float:
    return 100 * (ours - base) / (100 - base) if base < 100 else 0.0
