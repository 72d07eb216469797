"""Equations 3 to 15, as a schema of the shared decoder.

An item whose variables are all 0 has the label "none", so there is no Xn or Yn. Where the paper has a row
for two candidates, there is one for a candidate and a set of overlapping ones, of which at most one is a
component. That admits the same graphs, and is solved far faster.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from rhema.argument.decoding.program import ConstraintRow, Program, build_overlap_rows, find_overlapping_sets
from rhema.argument.decoding.schema import Schema
from rhema.domain.essay import COMPONENT_TYPES, ComponentType


class Bundle(NamedTuple):
    """The Y between candidate `i` and some others, of which at most one is a component."""

    i: int
    others: Sequence[int]
    leaving: tuple[int, ...]
    arriving: tuple[int, ...]
    #: Whether the others are in another paragraph.
    crosses: bool


class Variables:
    def __init__(self, program: Program, *, exclusive: bool) -> None:
        """`exclusive` says whether equation 13 holds. If not, a bundle has one other candidate."""
        self.program, self.spans = program, program.scores.candidates
        self.all = range(len(self.spans))
        #: For each candidate, its Y to each of its partners.
        self.y: list[dict[int, tuple[int, ...]]] = [{} for _ in self.all]
        for link, variables in zip(program.scores.links, program.y, strict=True):
            self.y[link.source][link.target] = tuple(variables.values())
            self.y[link.target].setdefault(link.source, ())
        self.bundles = [
            Bundle(
                i,
                others,
                tuple(y for j in others for y in partners[j]),
                tuple(y for j in others for y in self.y[j][i]),
                self.crosses(i, others[0]),
            )
            for i, partners in enumerate(self.y)
            for others in (
                find_overlapping_sets(self.spans, partners) if exclusive else ([j] for j in partners)
            )
        ]

    def x(self, candidates: Iterable[int], *types: ComponentType) -> tuple[int, ...]:
        """Return the X of these candidates, for these types or else for all."""
        x = self.program.x
        return tuple([x[i][name] for i in candidates for name in types or COMPONENT_TYPES if name in x[i]])

    def crosses(self, i: int, j: int) -> bool:
        return self.spans[i].paragraph != self.spans[j].paragraph

    def by(self, place: str) -> Iterable[list[int]]:
        """Return the candidates of each "paragraph" or "sentence"."""
        found = defaultdict(list)
        for i, span in enumerate(self.spans):
            found[getattr(span, place)].append(i)
        return found.values()


def integrity(v: Variables) -> Iterator[ConstraintRow]:
    for i in v.all:
        yield ConstraintRow(v.x([i]), upper=1)  # (3) A candidate has one type at most.
    for b in v.bundles:
        # (4) A pair has one relation at most, and (5) only if both are components.
        yield ConstraintRow(b.leaving + b.arriving, v.x([b.i]), upper=0)


def major_claims(v: Variables) -> Iterator[ConstraintRow]:
    yield ConstraintRow(v.x(v.all, "major_claim"), lower=1, upper=1)  # (6) There is exactly one.
    last = max(span.paragraph for span in v.spans)
    middle = {i for i in v.all if 0 < v.spans[i].paragraph < last}
    yield ConstraintRow(
        v.x(sorted(middle), "major_claim"), upper=0
    )  # (7) It is in the first or the last paragraph.
    for b in v.bundles:
        if b.i not in middle:
            yield ConstraintRow(b.leaving, v.x([b.i], "claim", "premise"), upper=0)  # (8) It has no parent.


def premises(v: Variables) -> Iterator[ConstraintRow]:
    for i in v.all:
        # (9) A premise has a parent, or several.
        yield ConstraintRow(sum(v.y[i].values(), ()), v.x([i], "premise"), lower=0)
    for b in v.bundles:
        if b.crosses:  # (10) It is related to nothing in another paragraph.
            yield ConstraintRow(b.leaving + b.arriving, v.x([b.i], "claim", "major_claim"), upper=0)


def claims(v: Variables) -> Iterator[ConstraintRow]:
    for b in v.bundles:
        # (12) A claim's parent is a major claim.
        yield ConstraintRow(
            b.leaving, v.x([b.i], "premise", "major_claim") + v.x(b.others, "major_claim"), upper=0
        )


def one_parent_a_claim(program: Program, values: Sequence[float]) -> Iterator[ConstraintRow]:
    """(11) It follows from 6 and 12, and so is only added where a solution breaks it."""
    parents: dict[int, list[int]] = defaultdict(list)
    for link, y in zip(program.scores.links, program.y, strict=True):
        parents[link.source] += [v for v in y.values() if values[v] > 0.5]
    for i, edges in parents.items():
        if (claim := program.x[i].get("claim")) is not None and values[claim] > 0.5:
            yield from (ConstraintRow((claim, *two), upper=2) for two in combinations(edges, 2))


def others(v: Variables) -> Iterator[ConstraintRow]:
    yield from build_overlap_rows(v.program)  # (13) Components do not overlap.
    for paragraph in v.by("paragraph"):
        yield ConstraintRow(
            v.x(paragraph, "claim", "major_claim"), lower=1
        )  # (14) Each paragraph has a claim.
    for sentence in v.by("sentence"):
        yield ConstraintRow(v.x(sentence), upper=2)  # (15) A sentence has two components at most.


def implied(v: Variables) -> Iterator[ConstraintRow]:
    """By 6 to 12, an edge between paragraphs is a claim's only one, and goes to the major claim.

    Saying so forbids no graph. It leaves most relaxations with a whole solution, which spares the search.
    """
    for i, partners in enumerate(v.y):
        if crossing := tuple(y for j, own in partners.items() if v.crosses(i, j) for y in own):
            yield ConstraintRow(crossing, v.x([i], "claim"), upper=0)
    for b in v.bundles:
        sources = () if b.crosses else v.x(b.others, "premise")
        yield ConstraintRow(b.arriving, v.x([b.i], "major_claim") + sources, upper=0)


#: The four kinds of consistency constraint (section 5.3).
CONSISTENCY: Mapping[str, Callable[[Variables], Iterator[ConstraintRow]]] = {
    "major claims": major_claims,
    "premises": premises,
    "claims": claims,
    "others": others,
}


def paper_schema(without: Collection[str] = ()) -> Schema:
    """Return the paper's constraints, less some kinds of `CONSISTENCY`. They force a thesis on any text."""
    kinds = [integrity, *(kind for name, kind in CONSISTENCY.items() if name not in without)]
    if {major_claims, premises, claims} <= set(kinds):
        kinds.append(implied)

    def rows(program: Program) -> list[ConstraintRow]:
        variables = Variables(program, exclusive=others in kinds)
        return [row for kind in kinds for row in kind(variables)]

    return Schema(rows, one_parent_a_claim if claims in kinds else None)
