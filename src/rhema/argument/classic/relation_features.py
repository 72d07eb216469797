"""The features of a relation candidate (section 4.2), which the paper takes from Stab & Gurevych 2014."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rhema.argument.classic import component_features, proposals
from rhema.argument.classic.candidates import Acc
from rhema.argument.classic.maxent import HASHES, Features, hashed, levels, matrix
from rhema.argument.classic.reading import Reading


@dataclass(frozen=True)
class RelationSide:
    """A candidate in its role in a pair. What describes it alone is worked out once for all its pairs."""

    reading: Reading
    acc: Acc
    role: str

    def _own(self, *names: str) -> np.ndarray:
        return hashed(f"{self.role} {name}" for name in names)

    @cached_property
    def structural(self) -> np.ndarray:
        return self._own(*component_features.structural(self.reading, self.acc))

    @cached_property
    def words(self) -> np.ndarray:
        return self._own(*self.acc.words)

    @cached_property
    def lexical(self) -> np.ndarray:
        return self._own(f"first word={self.acc.words[0]}", f"modal={'MD' in self.acc.tags}")

    @cached_property
    def syntactic(self) -> np.ndarray:
        return self._own(*component_features.syntactic(self.reading, self.acc))

    @cached_property
    def indicators(self) -> np.ndarray:
        return self._own(*component_features.indicators(self.reading, self.acc))

    @cached_property
    def entities(self) -> frozenset[str]:
        return proposals.entities(self.reading, self.acc)


def structural(first: RelationSide, second: RelationSide) -> Iterator[np.ndarray]:
    """Each side's length, punctuation and place; their differences; how far apart they are."""
    a, b = first.acc, second.acc
    distance = b.sentence.number - a.sentence.number
    yield from (first.structural, second.structural)
    yield hashed(
        [
            *levels("token difference", len(b.words) - len(a.words), (-15, -5, 0, 6, 16)),
            *levels("mark difference", b.marks - a.marks, (-1, 0, 1, 2)),
            *levels("sentence distance", distance, (1, 2, 3, 4, 6, 10)),
            f"same sentence={not distance}",
            f"same paragraph={a.sentence.paragraph == b.sentence.paragraph}",
        ]
    )


def lexical(first: RelationSide, second: RelationSide) -> Iterator[np.ndarray]:
    """Each side's words, first word and modals; every pair of words; how many words they share."""
    a, b = first.acc.words, second.acc.words
    yield from (first.words, second.words, first.lexical, second.lexical)
    yield (first.words[:, None] * 1_000_003 + second.words).ravel() % HASHES
    yield hashed([f"first words={a[0]} {b[0]}", *levels("shared words", len({*a} & {*b}), (1, 2, 3, 5, 8))])


def syntactic(first: RelationSide, second: RelationSide) -> Iterator[np.ndarray]:
    yield from (first.syntactic, second.syntactic)


def indicators(first: RelationSide, second: RelationSide) -> Iterator[np.ndarray]:
    yield from (first.indicators, second.indicators)


def shared_entities(first: RelationSide, second: RelationSide) -> Iterator[np.ndarray]:
    yield hashed(proposals.shared_entities(first.entities, second.entities))


GROUPS: Mapping[str, Callable[[RelationSide, RelationSide], Iterable[np.ndarray]]] = {
    "structural": structural,
    "lexical": lexical,
    "syntactic": syntactic,
    "indicators": indicators,
    "shared entities": shared_entities,
}
#: The groups of the paper's system. The other is its proposal.
PAPER = ("structural", "lexical", "syntactic", "indicators")
BAGS = ("lexical", "syntactic")


def relation_features(
    reading: Reading, pairs: Sequence[tuple[Acc, Acc]], groups: Iterable[str] = GROUPS
) -> Features:
    """Describe pairs whose first candidate comes first in the essay."""
    firsts = {acc: RelationSide(reading, acc, "first") for acc, _ in pairs}
    seconds = {acc: RelationSide(reading, acc, "second") for _, acc in pairs}
    sides = [(firsts[a], seconds[b]) for a, b in pairs]
    return {
        group: matrix([np.concatenate([*GROUPS[group](*pair)]) for pair in sides], bag=group in BAGS)
        for group in groups
    }
