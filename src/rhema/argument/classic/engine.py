"""The classic engine for users' essays: the paper's classifiers, scoring for the default schema.

The paper's own schema forces a thesis on every text and a claim on every paragraph, so it only serves the
tables. The default one gives a premise one parent and a claim a stance, and the scores are put in its terms.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from rhema.argument.classic import component_features, relation_features
from rhema.argument.classic.candidates import candidates
from rhema.argument.classic.labels import COMPONENTS, NONE, RELATIONS
from rhema.argument.classic.maxent import MaxEnt
from rhema.argument.classic.pairs import n_best_pairs
from rhema.argument.classic.reading import Reading, read
from rhema.argument.classic.verdicts import BATCH, Verdicts, relate
from rhema.argument.scores import Link, Scores
from rhema.encoder.classic_model import read_classic_model
from rhema.encoder.model_directory import ModelDirectory
from rhema.errors import ModelError
from rhema.linguistics.pipelines import load_pipeline

#: Spans and links less likely than this are not offered to the decoder.
LEAST_SPAN, LEAST_LINK = 0.02, 0.05
#: A premise's parent is sought within this many sentences.
REACH = 12


@dataclass(frozen=True)
class ClassicEngine:
    components: MaxEnt
    relations: MaxEnt
    alphas: dict[str, float]

    @classmethod
    def load(cls, model: ModelDirectory) -> Self:
        arrays, tables = read_classic_model(model)
        try:
            engine = cls(
                MaxEnt.restore("components", arrays, tables, component_features.GROUPS, len(COMPONENTS)),
                MaxEnt.restore("relations", arrays, tables, relation_features.GROUPS, len(RELATIONS)),
                {name: float(model.settings[name]) for name in ("component_alpha", "relation_alpha")},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError("essay_model.damaged_model", path=model.path, cause=str(error)) from error
        load_pipeline("en")
        return engine

    def score(self, text: str) -> Scores:
        return self.score_reading(read(text))

    def score_reading(self, reading: Reading) -> Scores:
        accs = candidates(reading)
        chances = np.zeros((len(accs), len(COMPONENTS)))
        for at in range(0, len(accs), BATCH):
            batch = accs[at : at + BATCH]
            features = component_features.component_features(reading, batch, self.components.groups)
            chances[at : at + BATCH] = self.components.probabilities(features, len(batch))
        likely = np.flatnonzero(chances[:, NONE] <= 1 - LEAST_SPAN)
        pairing = partial(n_best_pairs, reach=REACH)
        return as_forest(relate(reading, [accs[i] for i in likely], chances[likely], self.relations, pairing))


def as_forest(verdicts: Verdicts) -> Scores:
    """Share each premise's probability out among its possible parents, and give each claim a stance.

    The relation classifier's own figures are too high to be shown: it is trained on few unrelated pairs.
    """
    spans = list(verdicts.candidates)
    leaving = defaultdict(list)
    for link in verdicts.scores.links:
        leaving[link.source].append(link)
    links = []
    for i, own in leaving.items():
        to_thesis = [(link, spans[link.target].types["major_claim"]) for link in own]
        against = sum(link.types["attack"] * weight for link, weight in to_thesis)
        spans[i] = replace(spans[i], against=against / _total(to_thesis))
        near = [link for link in own if spans[link.target].paragraph == spans[i].paragraph]
        parents = [(link, sum(spans[link.target].types.values())) for link in near]
        total = _total(parents)
        for link, weight in parents:
            if _total([(link, weight)]) >= LEAST_LINK * total:
                share = spans[i].types["premise"] * weight / total
                links.append(replace(link, types={name: share * p for name, p in link.types.items()}))
    return Scores(spans, links)


def _total(weighted: list[tuple[Link, float]]) -> float:
    return sum(sum(link.types.values()) * weight for link, weight in weighted)
