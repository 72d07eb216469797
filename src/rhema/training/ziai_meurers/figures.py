"""The tables' figures."""

import numpy as np
from scipy.stats import binomtest


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def mcnemar(one: np.ndarray, other: np.ndarray) -> float:
    """Return the exact two-sided p, from whether each of two systems is right on each answer."""
    wins, losses = int((one & ~other).sum()), int((other & ~one).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
