"""The settings and data of a training run, and the plan for a user's own essays."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rhema.argument.engine import select_neural_model
from rhema.argument.reading import update_graph
from rhema.domain.essay import Essay
from rhema.encoder.bases import DEBERTA, MDEBERTA, BaseModel
from rhema.encoder.model_directory import NeuralModelDirectory
from rhema.errors import InputError, ModelError

#: A new part head needs this many essays with parts. With fewer, parts are derived from the graph.
MIN_PART_HEAD_ESSAY_COUNT = 300


@dataclass(frozen=True)
class TrainingPlan:
    base: BaseModel
    languages: tuple[str, ...]
    #: In training order, each once per epoch.
    essays: Sequence[Essay]
    #: Named sets, which count equally when the best state and the decoder's thresholds are selected.
    dev_sets: Mapping[str, Sequence[Essay]]
    #: The card's section on the training data.
    data_description: str
    has_part_head: bool = True
    initial_model: NeuralModelDirectory | None = None
    learning_rate: float = 6e-4
    evaluation_count: int = 4
    batch_word_count: int = 450


def split_train_dev(
    essays: Sequence[Essay], dev: Sequence[Essay] | None, rng: random.Random
) -> tuple[Sequence[Essay], Sequence[Essay]]:
    """Return the training essays, shuffled, and the development essays: `dev`, or else a tenth."""
    train = rng.sample(essays, len(essays))
    if dev is None:
        dev_count = max(1, len(train) // 10)
        dev, train = train[:dev_count], train[dev_count:]
    if not dev or not any(essay.components or essay.parts for essay in train):
        raise InputError("essay_model.too_few_essays", essay_count=len(essays))
    return train, dev


def create_plan(
    essays: Sequence[Essay], dev: Sequence[Essay] | None, epochs: int, model: Path | None, from_scratch: bool
) -> TrainingPlan:
    rng = random.Random(0)
    train, dev = split_train_dev(essays, dev, rng)
    languages = tuple(sorted({essay.language for essay in train}))
    description = f"{len(train)} essays, {epochs} epochs. Add their source and terms before you share it."
    has_part_head = sum(bool(essay.parts) for essay in train) >= MIN_PART_HEAD_ESSAY_COUNT
    if from_scratch:
        initial_model, base = None, MDEBERTA if "de" in languages else DEBERTA
        if not any(essay.components for essay in train):  # Nothing else would train the component tagger.
            train = [update_graph(essay) for essay in train]
    else:
        initial_model = select_neural_model(languages[0], model)
        base = initial_model.base
        if "de" in languages and base != MDEBERTA:
            raise ModelError("essay_model.english_only_model", path=initial_model.path)
        has_part_head |= initial_model.settings.get("has_part_head", False)
        description += (
            f"\n\nTraining continued from the model {initial_model.path.name} ({initial_model.digest}), "
            "whose terms apply too."
        )
    return TrainingPlan(
        base,
        languages,
        [essay for _ in range(epochs) for essay in rng.sample(train, len(train))],
        {"dev": dev},
        description,
        has_part_head,
        initial_model,
        learning_rate=6e-4 if from_scratch else 2e-4,
        evaluation_count=min(epochs, 4),
    )


def format_graph_scores(scores: Sequence[float]) -> str:
    """Format the F1 of components and relations, exact and over half, for a card or a log."""
    return "{:.1f} / {:.1f} exact, {:.1f} / {:.1f} over half".format(*(100 * score for score in scores))
