"""The experiments of section 6, on one fold at a time."""

from collections.abc import Sequence
from dataclasses import replace

from rhema.argument.scores import Scores
from rhema.training.persing_ng import tuning
from rhema.training.persing_ng.instances import EssayExample
from rhema.training.persing_ng.systems import BASE, OUR, Bench, Outcome, System, merit
from rhema.training.persing_ng.tuning import Setting

#: Section 6.4: the groups that each proposal adds, of component features and of relation features.
PROPOSED_FEATURES = {
    "topic similarity": (("topic similarity",), ()),
    "arguing lexicon": (("arguing lexicon",), ()),
    "shared entities": ((), ("shared entities",)),
    "all four": (("topic similarity", "arguing lexicon"), ("shared entities",)),
}


def results(
    bench: Bench, tuned: Setting, dev: Sequence[EssayExample], test: Sequence[EssayExample]
) -> dict[str, Outcome]:
    """Table 3. As in the paper, the two systems have the same classifiers."""
    trials = {
        "BASE": (BASE, tuned),
        "OUR": (OUR, tuned),
        "OUR, wider tuning": (OUR, bench.tune(OUR, tuned, tuning.WIDER, dev)),
    }
    return {name: bench.run(*trial, test) for name, trial in trials.items()}


def proposals(
    bench: Bench, tuned: Setting, dev: Sequence[EssayExample], test: Sequence[EssayExample]
) -> dict[str, Outcome]:
    """Section 6.4: each is added to OUR, whose other settings stay. The penalty's size is tuned."""
    settings = {
        name: replace(
            tuned,
            component_groups=tuned.component_groups + components,
            relation_groups=tuned.relation_groups + relations,
        )
        for name, (components, relations) in PROPOSED_FEATURES.items()
    }
    for name, start in ("harsher penalty", tuned), ("all four", settings.pop("all four")):
        settings[name] = bench.tune(OUR, replace(start, penalty=tuning.PENALTIES[0]), [tuning.penalty], dev)
    return {name: bench.run(OUR, setting, test) for name, setting in settings.items()}


def ablations(bench: Bench, tuned: Setting, dev: Sequence[EssayExample]) -> dict[str, Outcome]:
    """Table 4. Alpha is tuned again for each row, so that ALL has no advantage there."""
    trials = {
        "ALL": (OUR, tuned),
        "Cb": (OUR, replace(tuned, component_groups=())),
        "Rb": (OUR, replace(tuned, relation_groups=())),
        "Id": (System(objective=None), tuned),
        "Im": (System(without=("major claims",)), tuned),
        "Ip": (System(without=("premises",)), tuned),
        "Ic": (System(without=("claims",)), tuned),
        "Io": (System(without=("others",)), tuned),
        "If": (System(objective="probability"), tuned),
    }
    found = {}
    for name, (system, setting) in trials.items():
        steps = [tuning.one_alpha] if system.objective == "F-score" else []
        found[name] = bench.run(system, bench.tune(system, setting, steps, dev) if steps else setting, dev)
    return found


def neural(scores: Sequence[Scores], dev: Sequence[EssayExample], test: Sequence[EssayExample]) -> Outcome:
    """Decode the neural engine's scores of `dev` and then `test` as for users, with alphas tuned on `dev`."""
    scored = list(zip([*dev, *test], scores, strict=True))

    def run(setting: Setting, part: slice) -> Outcome:
        return [(e.gold, e.items_of(e.decoded(s, setting.alphas))) for e, s in scored[part]]

    best = tuning.tune(Setting(), tuning.WIDER, merit(lambda setting: run(setting, slice(len(dev)))))
    return run(best, slice(len(dev), None))
