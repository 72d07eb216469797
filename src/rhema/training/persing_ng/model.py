"""Train a classic model for `rhema essay --engine classic`."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from rhema.argument.classic import component_features, relation_features
from rhema.argument.classic.engine import ClassicEngine
from rhema.argument.metrics import dev_score
from rhema.argument.neural import TASK
from rhema.domain.essay import Essay
from rhema.encoder.classic_model import check_model_target, write_classic_model
from rhema.errors import InputError
from rhema.training.essays.corpora import read_corpus_v2
from rhema.training.essays.plans import format_graph_scores, split_train_dev
from rhema.training.persing_ng.classifiers import fit_components, fit_relations
from rhema.training.persing_ng.instances import EssayExample
from rhema.training.persing_ng.tuning import WIDER, Setting, tune

log = logging.getLogger(__name__)

_V2 = (
    "Argument Annotated Essays v2 (Stab & Gurevych 2017), Eger's training split. **Research only.** "
    "The scores on held-out texts are in `docs/persing-ng.md`."
)


def train_classic(
    essays: Sequence[Essay], dev: Sequence[Essay] | None, output: Path, about: str | None = None
) -> None:
    """Fit both classifiers with all their features, tune the alphas on `dev`, and write the model."""
    if german := [essay.id for essay in (*essays, *(dev or ())) if essay.language != "en"]:
        raise InputError("papers.english_only", id=german[0])
    check_model_target(output, TASK)
    essays, dev = split_train_dev(essays, dev, random.Random(0))
    log.info("Parsing %d essays", len(essays) + len(dev))
    train, held = [*map(EssayExample, essays)], [*map(EssayExample, dev)]
    if not any(any(example.components[1]) for example in train):
        raise InputError("papers.no_clause")
    log.info("Fitting the classifiers")
    components = fit_components(train, list(component_features.GROUPS))
    relations = fit_relations(train, list(relation_features.GROUPS))
    scores = [ClassicEngine(components, relations, {}).score_reading(example.reading) for example in held]

    def measure(setting: Setting) -> tuple[float, ...]:
        predicted = [example.decoded(own, setting.alphas) for example, own in zip(held, scores, strict=True)]
        return *dev_score(dev, predicted), *dev_score(dev, predicted, "half")

    best = tune(Setting(), WIDER * 2, lambda setting: fmean(measure(setting)))
    (arrays, tables), (more_arrays, more_tables) = (
        components.stored("components"),
        relations.stored("relations"),
    )
    about = about or f"{len(essays)} essays. Add their source and terms before you share it."
    write_classic_model(
        output,
        TASK,
        settings={"languages": ["en"], **best.alphas},
        arrays=arrays | more_arrays,
        tables=tables | more_tables,
        card=_card(about, len(dev), measure(best)),
    )


def train_shipped(corpora: Path, output: Path) -> None:
    parts = read_corpus_v2(corpora / "essays")
    train_classic(parts["train"], parts["dev"], output, _V2)


def _card(about: str, held: int, scores: Sequence[float]) -> str:
    return (
        "# Classic essay model (en)\n\nThe two maximum entropy classifiers of Persing & Ng 2016, on spaCy's "
        f"`en_core_web_md`.\n\n## Training data\n\n{about}\n\n## Development scores\n\n"
        f"F1 of components / relations by Eger's count, on the {held} texts that picked the thresholds: "
        f"{format_graph_scores(scores)}.\n\n## Limits\n\n"
        "It is a baseline, and less accurate than the neural engine. "
        "It leans on where a clause stands in an essay, so it finds an argument in texts that have none. "
        "A premise's parent is always in its paragraph, and attacks are seldom found.\n"
    )
