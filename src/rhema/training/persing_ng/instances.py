"""A labelled essay's training instances (sections 4.1.2 and 4.2), and the scoring of labels against it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from rhema.argument.classic.candidates import Acc, candidates
from rhema.argument.classic.component_features import component_features
from rhema.argument.classic.inference import Labels
from rhema.argument.classic.labels import COMPONENTS, NONE, RELATIONS
from rhema.argument.classic.maxent import Features
from rhema.argument.classic.reading import read
from rhema.argument.classic.relation_features import relation_features
from rhema.argument.decoding.decoder import decode
from rhema.argument.decoding.schema import FOREST
from rhema.argument.matching import SCORERS, Items, ScoredItem, create_token_locator
from rhema.argument.scores import Scores
from rhema.domain.essay import Component, Essay
from rhema.linguistics.cache import parse_cached

#: Instances' features, and their classes.
Instances = tuple[Features, Sequence[int]]


class EssayExample:
    """An essay with its parse and candidates. What is derived from them is kept for all experiments."""

    def __init__(self, essay: Essay) -> None:
        self.essay = essay
        self.reading = read(essay.text, parse_cached)
        self.accs = candidates(self.reading)
        self._locate = create_token_locator(essay.text)
        #: Each candidate's tokens, as the scorer counts them.
        self.ranges = [self._locate(acc) for acc in self.accs]
        self.gold = self.items_of(essay)

    def decoded(self, scores: Scores, alphas: Mapping[str, float]) -> Essay:
        """Return the essay with the graph that a user would get from these scores."""
        components, relations = decode(self.essay.text, scores, FOREST, **alphas)
        return replace(self.essay, components=components, relations=relations)

    def items_of(self, essay: Essay) -> Items:
        return SCORERS["persing-ng"](essay, self._locate)

    def items(self, labels: Labels) -> Items:
        return (
            [ScoredItem(name, (self.ranges[i],)) for i, name in labels.components.items()],
            [ScoredItem(name, (self.ranges[i], self.ranges[j])) for i, j, name in labels.relations],
        )

    @cached_property
    def components(self) -> Instances:
        """One for each candidate. It is argumentative only if both its ends are those of a component."""
        types = {self._locate(c): COMPONENTS.index(c.type) for c in self.essay.components}
        return component_features(self.reading, self.accs), [types.get(span, NONE) for span in self.ranges]

    @cached_property
    def relations(self) -> Instances:
        """One for each relation, and up to four unrelated ones, where a neighbour replaces an end."""
        accs = {c.id: self._as_candidate(c) for c in self.essay.components}
        related: dict[tuple[Acc, Acc], int] = {}
        unrelated: dict[tuple[Acc, Acc], int] = {}
        for relation in self.essay.relations:
            a, b = accs[relation.source], accs[relation.target]
            if a and b and not a.overlaps(b):
                related[_ordered(a, b)] = RELATIONS.index((relation.type, a.start < b.start))
                near = [(n, b) for n in self._neighbours(a)] + [(a, n) for n in self._neighbours(b)]
                unrelated |= {_ordered(*pair): NONE for pair in near if not Acc.overlaps(*pair)}
        labels = unrelated | related
        return relation_features(self.reading, list(labels)), list(labels.values())

    def _neighbours(self, acc: Acc) -> Iterator[Acc]:
        """The closest candidates before and after it. The near end decides, and then the far one."""
        if before := [other for other in self.accs if other.end <= acc.start]:
            yield max(before, key=lambda other: (other.end, other.start))
        if after := [other for other in self.accs if other.start >= acc.end]:
            yield min(after, key=lambda other: (other.start, other.end))

    def _as_candidate(self, component: Component) -> Acc | None:
        """Return a component's tokens, or those in its first sentence if it has several."""
        for sentence in self.reading.sentences:
            left = bisect_right(sentence.places, component.start, key=lambda place: place[1])
            right = bisect_left(sentence.places, component.end, key=lambda place: place[0])
            if left < right:
                return Acc(sentence, left, right)
        return None


def _ordered(a: Acc, b: Acc) -> tuple[Acc, Acc]:
    return (a, b) if a.start < b.start else (b, a)
