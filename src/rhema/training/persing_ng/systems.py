"""BASE, OUR and their variants, trained on one fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from rhema.argument.classic.constraints import paper_schema
from rhema.argument.classic.inference import f_score_objective, joint, pipeline, probability_objective
from rhema.argument.classic.pairs import n_best_pairs, predicted_pairs
from rhema.argument.classic.verdicts import Pairing, Verdicts, relate
from rhema.argument.matching import Items
from rhema.training.persing_ng.classifiers import fit_components, fit_relations, log_likelihood
from rhema.training.persing_ng.figures import AVERAGE, figures
from rhema.training.persing_ng.instances import EssayExample
from rhema.training.persing_ng.tuning import SELECTION, Setting, Step, one_alpha, tune

#: For each essay, its gold items and the predicted ones.
Outcome = list[tuple[Items, Items]]


@dataclass(frozen=True)
class System:
    pairing: Pairing = n_best_pairs
    #: "F-score" (section 5.4), "probability" (section 5.2), or None for no joint inference.
    objective: str | None = "F-score"
    #: The kinds of constraint that are left out.
    without: tuple[str, ...] = ()


BASE, OUR = System(predicted_pairs, None), System()


class Bench:
    """A fold's classifiers and their verdicts, each worked out once."""

    def __init__(self, train: Sequence[EssayExample]) -> None:
        self._components = cache(lambda groups: fit_components(train, groups))
        self._relations = cache(lambda groups: fit_relations(train, groups))
        self._verdicts = cache(self._judge)

    def _judge(self, e: EssayExample, groups: tuple[tuple[str, ...], ...], pairing: Pairing) -> Verdicts:
        components = self._components(groups[0]).probabilities(e.components[0], len(e.accs))
        return relate(e.reading, e.accs, components, self._relations(groups[1]), pairing)

    def predict(self, system: System, setting: Setting, example: EssayExample) -> Items:
        groups = setting.component_groups, setting.relation_groups
        verdicts = self._verdicts(example, groups, system.pairing)
        if system.objective is None or not example.accs:
            return example.items(pipeline(verdicts))
        program = (
            f_score_objective(verdicts, setting.component_alpha, setting.relation_alpha, setting.penalty)
            if system.objective == "F-score"
            else probability_objective(verdicts)
        )
        return example.items(joint(program, paper_schema(system.without)))

    def run(self, system: System, setting: Setting, examples: Sequence[EssayExample]) -> Outcome:
        return [(example.gold, self.predict(system, setting, example)) for example in examples]

    def tune_as_in_the_paper(self, dev: Sequence[EssayExample]) -> Setting:
        """Select the features, and then alpha.

        The paper does not say how it selects. The F-score of 18 essays is too noisy to do it by, and would
        suit one system at the other's cost. So each classifier keeps what best predicts its instances.
        """

        def likelihood(setting: Setting) -> float:
            components = self._components(setting.component_groups), [e.components for e in dev]
            relations = self._relations(setting.relation_groups), [e.relations for e in dev]
            return log_likelihood(*components) + log_likelihood(*relations)

        return self.tune(OUR, tune(Setting(), SELECTION, likelihood), [one_alpha], dev)

    def tune(
        self, system: System, start: Setting, steps: Sequence[Step], dev: Sequence[EssayExample]
    ) -> Setting:
        return tune(start, steps, merit(lambda setting: self.run(system, setting, dev)))


def merit(run: Callable[[Setting], Outcome]) -> Callable[[Setting], float]:
    """What tuning maximises: the average of the two approximate F-scores."""
    return lambda setting: figures(run(setting))[AVERAGE]
