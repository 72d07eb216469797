"""What the two classifiers make of an essay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rhema.argument.classic.candidates import Acc
from rhema.argument.classic.labels import COMPONENTS, RELATIONS
from rhema.argument.classic.maxent import MaxEnt
from rhema.argument.classic.pairs import Pair
from rhema.argument.classic.reading import Reading
from rhema.argument.classic.relation_features import relation_features
from rhema.argument.scores import Candidate, Link, Scores
from rhema.domain.essay import RELATION_TYPES

Pairing = Callable[[Sequence[Acc], np.ndarray], list[Pair]]

#: Instances are classified this many at a time, so that a long text needs no more memory for features.
BATCH = 2000


@dataclass(frozen=True)
class Verdicts:
    accs: Sequence[Acc]
    #: The paper's C: for each candidate, the probability of each of `labels.COMPONENTS`.
    components: np.ndarray
    #: The paper's B.
    pairs: Sequence[Pair]
    #: The paper's D: for each pair, the probability of each of `labels.RELATIONS`.
    relations: np.ndarray

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [
            Candidate(
                acc.start,
                acc.end,
                acc.sentence.paragraph,
                acc.sentence.number,
                {name: p for name, p in zip(COMPONENTS, row, strict=True) if name},
            )
            for acc, row in zip(self.accs, self.components.tolist(), strict=True)
        ]

    @cached_property
    def scores(self) -> Scores:
        """The same for the decoder. Pair n gives link 2n, from its first candidate, and 2n + 1, to it."""
        ways = [{name: RELATIONS.index((name, way)) for name in RELATION_TYPES} for way in (True, False)]
        links = [
            Link(*ends, {name: row[column] for name, column in columns.items()})
            for (i, j), row in zip(self.pairs, self.relations.tolist(), strict=True)
            for ends, columns in zip([(i, j), (j, i)], ways, strict=True)
        ]
        return Scores(self.candidates, links)


def relate(
    reading: Reading, accs: Sequence[Acc], components: np.ndarray, classifier: MaxEnt, pairing: Pairing
) -> Verdicts:
    """Pick the relation candidates from the components' probabilities, and classify them."""
    pairs = pairing(accs, components)
    relations = np.zeros((len(pairs), len(RELATIONS)))
    for at in range(0, len(pairs), BATCH):
        batch = [(accs[i], accs[j]) for i, j in pairs[at : at + BATCH]]
        features = relation_features(reading, batch, classifier.groups)
        relations[at : at + BATCH] = classifier.probabilities(features, len(batch))
    return Verdicts(accs, components, pairs, relations)
