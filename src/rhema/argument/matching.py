"""What each published scorer counts in a graph, and when two such items match."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from rhema.domain.essay import Component, Essay

Scorer = Literal["eger", "morio", "persing-ng"]
Match = Literal["exact", "half"]
Range = tuple[int, int]

_INVISIBLE = r"\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff"
#: Runs of word characters and runs of other marks, as in Eger et al.'s files. Scores depend on it.
TOKEN = re.compile(rf"[\w\u0300-\u036f]+|[^\w\u0300-\u036f{_INVISIBLE}]+")


class ScoredItem(NamedTuple):
    label: str
    #: A component's span, or a relation's source and target. An edge to the root has a source alone.
    spans: tuple[Range, ...]


class Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Locate = Callable[[Spanning], Range]
Items = tuple[list[ScoredItem], list[ScoredItem]]


def remove_spacing(text: str) -> str:
    """Return a text without its spacing, which is what differently tokenised copies of it have in common."""
    return "".join(TOKEN.findall(text))


def locate_in_characters(component: Spanning) -> Range:
    return component.start, component.end


def create_token_locator(text: str) -> Locate:
    """Return a function that gives the range of the tokens that a component touches."""
    tokens = [token.span() for token in TOKEN.finditer(text)]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    return lambda c: (bisect_right(ends, c.start), bisect_left(starts, c.end))


def _get_label(c: Component) -> str:
    return f"claim:{c.stance}" if c.type == "claim" and c.stance else c.type


def _get_edges(essay: Essay, locate: Locate) -> list[tuple[Component, ScoredItem]]:
    by_id = {c.id: c for c in essay.components}
    return [
        (by_id[r.source], ScoredItem(r.type, (locate(by_id[r.source]), locate(by_id[r.target]))))
        for r in essay.relations
    ]


def _get_persing_ng_items(essay: Essay, locate: Locate) -> Items:
    return [ScoredItem(c.type, (locate(c),)) for c in essay.components], [
        edge for _, edge in _get_edges(essay, locate)
    ]


def _get_morio_items(essay: Essay, locate: Locate) -> Items:
    components = [ScoredItem(_get_label(c), (locate(c),)) for c in essay.components]
    return components, [edge for source, edge in _get_edges(essay, locate) if source.type == "premise"]


def _get_eger_items(essay: Essay, locate: Locate) -> Items:
    last_thesis = [locate(c) for c in essay.components if c.type == "major_claim"][-1:]
    edges = [(source, edge) for source, edge in _get_edges(essay, locate) if source.type == "premise"]
    relations = [ScoredItem(f"premise:{edge.label}", edge.spans) for _, edge in edges]
    linked = {source.id for source, _ in edges}
    relations += [
        ScoredItem(_get_label(c), (locate(c), *last_thesis) if c.type == "claim" else (locate(c),))
        for c in essay.components
        if c.id not in linked
    ]
    return [ScoredItem(c.type, (locate(c),)) for c in essay.components], relations


#: Each scorer's components and relations.
SCORERS: Mapping[Scorer, Callable[[Essay, Locate], Items]] = {
    "eger": _get_eger_items,
    "morio": _get_morio_items,
    "persing-ng": _get_persing_ng_items,
}


def shares_over_half(a: Range, b: Range) -> bool:
    """Whether two spans share more than half of the longer one."""
    return 2 * (min(a[1], b[1]) - max(a[0], b[0])) > max(a[1] - a[0], b[1] - b[0])


def find_matches(items: Iterable[ScoredItem], others: Sequence[ScoredItem], match: Match) -> list[bool]:
    """Say for each item whether any of the others matches it."""
    exact_items = set(others)
    if match == "exact":
        return [item in exact_items for item in items]
    spans_by_label = defaultdict(list)
    for other in sorted(exact_items):
        spans_by_label[other.label, len(other.spans)].append(other.spans)

    def has_near_match(item: ScoredItem) -> bool:
        spans = spans_by_label[item.label, len(item.spans)]
        start, end = item.spans[0]
        # A span that starts a whole length earlier is too long to share over half of itself.
        window = spans[bisect_left(spans, ((2 * start - end,),)) : bisect_left(spans, ((end,),))]
        return any(all(map(shares_over_half, item.spans, other, strict=False)) for other in window)

    return [item in exact_items or has_near_match(item) for item in items]
