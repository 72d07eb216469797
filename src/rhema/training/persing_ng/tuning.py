"""Tuning on the development essays (section 6.1): which groups of features, and which alpha."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from rhema.argument.classic import component_features, relation_features


@dataclass(frozen=True)
class Setting:
    component_groups: tuple[str, ...] = component_features.PAPER
    relation_groups: tuple[str, ...] = relation_features.PAPER
    component_alpha: float = 0.7
    relation_alpha: float = 0.7
    #: How many times an expected false component counts (section 6.4).
    penalty: float = 1.0

    @property
    def alphas(self) -> dict[str, float]:
        return {"component_alpha": self.component_alpha, "relation_alpha": self.relation_alpha}


#: A step of tuning: the settings to try in place of the best one so far.
Step = Callable[[Setting], Iterable[Setting]]

#: Footnote 9.
PAPER_ALPHAS = (0.7, 0.8, 0.9)
#: An item is chosen above a probability of `(1 - alpha) / 2`, so these give thresholds from .025 to .475.
ALL_ALPHAS = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
PENALTIES = (2.0, 4.0, 8.0)


def tune(start: Setting, steps: Sequence[Step], merit: Callable[[Setting], float]) -> Setting:
    """Take the steps in turn. Each keeps the setting unless it finds a better one."""
    best, known = start, cache(merit)
    for step in steps:
        best = max([best, *step(best)], key=known)
    return best


def one_alpha(setting: Setting) -> Iterator[Setting]:
    return (replace(setting, component_alpha=alpha, relation_alpha=alpha) for alpha in PAPER_ALPHAS)


def component_alpha(setting: Setting) -> Iterator[Setting]:
    return (replace(setting, component_alpha=alpha) for alpha in ALL_ALPHAS)


def relation_alpha(setting: Setting) -> Iterator[Setting]:
    return (replace(setting, relation_alpha=alpha) for alpha in ALL_ALPHAS)


def penalty(setting: Setting) -> Iterator[Setting]:
    return (replace(setting, penalty=times) for times in PENALTIES)


def _drop(field: str, group: str) -> Step:
    def step(setting: Setting) -> list[Setting]:
        rest: dict[str, Any] = {field: tuple(other for other in getattr(setting, field) if other != group)}
        return [replace(setting, **rest)]

    return step


#: Each group of features in turn is dropped, if that helps.
SELECTION = (
    *(_drop("component_groups", group) for group in component_features.PAPER),
    *(_drop("relation_groups", group) for group in relation_features.PAPER),
)
WIDER = (relation_alpha, component_alpha)
