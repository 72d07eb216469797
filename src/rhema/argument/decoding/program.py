"""The variables and rows of Persing & Ng's integer program, before a schema constrains them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rhema.argument.scores import Candidate, Scores
from rhema.domain.essay import ComponentType, RelationType


@dataclass(frozen=True)
class ConstraintRow:
    """Requires `lower <= sum(plus) - sum(minus) <= upper`. No variable may be named twice."""

    plus: tuple[int, ...]
    minus: tuple[int, ...] = ()
    lower: float = float("-inf")
    upper: float = float("inf")


@dataclass(frozen=True)
class Program:
    """Binary variables, named by their index. With all of an item's variables 0, its label is "none"."""

    scores: Scores
    #: For each candidate, the variable of each type that it may take: the paper's X.
    x: Sequence[Mapping[ComponentType, int]]
    #: For each link, the variable of each type that it may take: the paper's Y.
    y: Sequence[Mapping[RelationType, int]]
    #: What setting each variable adds to the objective.
    gains: Sequence[float]

    def compute_objective(self, chosen: Iterable[int]) -> float:
        return sum(self.gains[v] for v in chosen)


def build_expected_f_program(scores: Scores, component_alpha: float, relation_alpha: float) -> Program:
    """Build the objective of the paper's equations 17 to 20. A type of probability 0 gets no variable.

    Written out, they say that giving an item a type of probability p, rather than none, gains
    `2p - (1 - alpha)`. So alpha sets a threshold, `(1 - alpha) / 2`, that is applied jointly.
    """
    gains: list[float] = []

    def add_variables[T](types: Mapping[T, float], alpha: float) -> dict[T, int]:
        possible = [name for name, p in types.items() if p > 0]
        first = len(gains)
        gains.extend(2 * float(types[name]) - (1 - alpha) for name in possible)
        return {name: first + n for n, name in enumerate(possible)}

    spans = scores.candidates
    x = [add_variables(c.types if c.start < c.end else {}, component_alpha) for c in spans]
    y = [add_variables(e.types if e.source != e.target else {}, relation_alpha) for e in scores.links]
    return Program(scores, x, y, gains)


def build_overlap_rows(program: Program) -> list[ConstraintRow]:
    """Allow one component in each maximal set of overlapping candidates, and so one type a candidate.

    This admits the same graphs as the paper's equations 3 and 13, and is tighter than their pairs.
    """
    usable = [i for i, variables in enumerate(program.x) if variables]
    return [
        ConstraintRow(tuple(v for i in members for v in program.x[i].values()), upper=1)
        for members in find_overlapping_sets(program.scores.candidates, usable)
    ]


def find_overlapping_sets(spans: Sequence[Candidate], among: Collection[int]) -> Iterator[list[int]]:
    """Yield each maximal set of these candidates that all overlap."""
    events = sorted([(spans[i].start, True, i) for i in among] + [(spans[i].end, False, i) for i in among])
    growing = False
    covering: dict[int, None] = {}
    for _, opens, i in events:
        if opens:
            covering[i] = None
        else:
            if growing:
                yield list(covering)
            del covering[i]
        growing = opens
