"""Train the essay model, an adapter and its heads, on essays with gold graphs, gold parts or both."""

import hashlib
import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from rhema.argument.metrics import dev_score
from rhema.argument.neural import TASK, score_essay
from rhema.argument.neural.encoding import encode_essay
from rhema.argument.part_metrics import score_parts
from rhema.argument.reading import decode_essay
from rhema.argument.scores import Scores
from rhema.domain.essay import Essay
from rhema.encoder.bases import BaseModel
from rhema.encoder.model_directory import CARD_FILE
from rhema.encoder.tokens import load_tokenizer
from rhema.training.common.backbone import DEVICE, Backbone
from rhema.training.common.export import write_model_directory
from rhema.training.common.loop import fit
from rhema.training.essays.examples import Batch, build_batch
from rhema.training.essays.head_files import export_heads, load_heads
from rhema.training.essays.heads import EssayHeads, to_tensors
from rhema.training.essays.loss import compute_batch_loss
from rhema.training.essays.plans import TrainingPlan, format_graph_scores

log = logging.getLogger(__name__)

CHECKPOINT_FILE = "checkpoint.safetensors"
#: The summed loss is divided by this: about the number of components in one essay's step.
LOSS_SCALE = 25
#: A GPU needs its batches built ahead, in other processes.
LOADER_WORKER_COUNT = 4 if DEVICE.type == "cuda" else 0
COMPONENT_ALPHAS, RELATION_ALPHAS = (0.45, 0.6, 0.75), (0.5, 0.7, 0.9)


@dataclass(frozen=True)
class DevScore:
    #: Component and relation F1 by Eger's count, exact and over half. Empty without gold graphs.
    graph: tuple[float, ...]
    #: None without gold parts.
    part_macro_f1: float | None

    def get_mean(self) -> float:
        return fmean(self.graph if self.part_macro_f1 is None else (*self.graph, self.part_macro_f1))

    def __str__(self) -> str:
        graph = [f"components / relations {format_graph_scores(self.graph)}"] if self.graph else []
        return "; ".join(graph if self.part_macro_f1 is None else [*graph, f"parts {self.part_macro_f1:.1%}"])


class EssayModel(nn.Module):
    #: In training: the share of tokens that are masked, and whether `vary_layout` is applied.
    mask_rate = 0.1
    varies_layout = True

    def __init__(
        self, base: BaseModel, dtype: torch.dtype | None = None, has_part_head: bool = False
    ) -> None:
        super().__init__()
        self.backbone, self.heads = Backbone(base, dtype), EssayHeads(has_part_head).to(DEVICE)
        self.tokenizer = load_tokenizer(base)

    def load_weights(self, model_directory: Path) -> None:
        self.backbone.load_adapter(model_directory)
        load_heads(self.heads, model_directory)

    def compute_essay_loss(self, essays: Sequence[Essay]) -> Tensor:
        rng = random.Random(torch.initial_seed())
        return self.compute_loss(build_batch(essays, self.tokenizer, rng, self.mask_rate, self.varies_layout))

    def compute_loss(self, batch: Batch | None) -> Tensor:
        if batch is None:
            return torch.zeros((), requires_grad=True)
        words = to_tensors(batch.words)
        states = torch.cat(self.backbone(batch.sequences))
        vectors = states.index_select(0, words["token_indices"].flatten()).unflatten(0, (-1, 2)).mean(1)
        return compute_batch_loss(batch, words, vectors, self.heads) / LOSS_SCALE

    def score(self, text: str) -> Scores:
        essay = encode_essay(text, self.tokenizer)
        states = (self.backbone([ids])[0].cpu().numpy() for ids in essay.sequences)
        return score_essay(text, essay, states, self.heads.as_functions())


def train_essay(plan: TrainingPlan, output_directory: Path) -> dict[str, DevScore]:
    """Write the state that is best on `plan.dev_sets`, and return its scores. A stopped run is resumed."""
    torch.manual_seed(0)
    model = EssayModel(plan.base, has_part_head=plan.has_part_head)
    if plan.initial_model:
        model.load_weights(plan.initial_model.path)
    run_digest = hashlib.sha256(repr(plan.initial_model).encode())
    for essay in plan.essays:
        run_digest.update(ascii(essay).encode())
    best_scores: dict[str, DevScore] = {}

    def evaluate_and_export(step: int) -> None:
        alphas, scores = _tune_alphas(model, plan.dev_sets)
        for name, score in scores.items():
            log.info("Step %d, %s: %s", step, name, score)
        if not best_scores or _get_mean_score(scores) >= _get_mean_score(best_scores):
            best_scores.update(scores)
            export_model(model, plan, alphas, scores, output_directory)

    essay_batches = list(split_into_batches(plan.essays, plan.batch_word_count))
    load_batch = create_batch_loader(essay_batches, plan.base, model.mask_rate)
    fit(
        model,
        range(len(essay_batches)),
        lambda index: model.compute_loss(load_batch(index)),
        rate=plan.learning_rate,
        checkpoint=output_directory / CHECKPOINT_FILE,
        run=run_digest.hexdigest(),
        review=evaluate_and_export,
        reviews=plan.evaluation_count,
    )
    return best_scores


def split_into_batches(essays: Sequence[Essay], batch_word_count: int) -> Iterator[list[Essay]]:
    batch, word_count = [], 0
    for essay in essays:
        batch.append(essay)
        word_count += len(essay.text.split())
        if word_count >= batch_word_count:
            yield batch
            batch, word_count = [], 0
    if batch:
        yield batch


def create_batch_loader(
    essay_batches: Sequence[list[Essay]], base: BaseModel, mask_rate: float
) -> Callable[[int], Batch | None]:
    """Return a function from index to batch. After its first call, the indices must be consecutive."""
    iterator = None

    def load_batch(index: int) -> Batch | None:
        nonlocal iterator
        if iterator is None:
            remaining = list(enumerate(essay_batches))[index:]
            build = partial(_build_seeded_batch, base, mask_rate)
            # A generator of its own leaves the global one alone, so a resumed run draws the same dropout.
            options = {
                "collate_fn": build,
                "num_workers": LOADER_WORKER_COUNT,
                "generator": torch.Generator(),
            }
            iterator = iter(DataLoader(remaining, batch_size=None, **options))  # type: ignore[arg-type]
        return next(iterator)

    return load_batch


def _build_seeded_batch(base: BaseModel, mask_rate: float, item: tuple[int, list[Essay]]) -> Batch | None:
    seed, essays = item
    return build_batch(essays, load_tokenizer(base), random.Random(seed), mask_rate, varies_layout=True)


def export_model(
    model: EssayModel,
    plan: TrainingPlan,
    alphas: Mapping[str, float],
    scores: Mapping[str, DevScore],
    output_directory: Path,
) -> None:
    sampled = random.Random(0).sample(plan.essays, min(32, len(plan.essays)))
    samples = [encode_essay(essay.text, model.tokenizer).sequences[0] for essay in sampled]
    settings = {"languages": plan.languages, "has_part_head": plan.has_part_head, **alphas}
    with write_model_directory(output_directory, TASK, model.backbone, samples, settings) as directory:
        export_heads(model.heads, directory)
        (directory / CARD_FILE).write_text(format_card(plan, scores), encoding="utf-8")


def score_dev_set(essays: Sequence[Essay], scores: Sequence[Scores], alphas: Mapping[str, float]) -> DevScore:
    predicted = [decode_essay(essay, s, **alphas) for essay, s in zip(essays, scores, strict=True)]
    pairs = list(zip(essays, predicted, strict=True))
    graph_pairs = [(gold, guess) for gold, guess in pairs if gold.components or not gold.parts]
    part_pairs = [(gold, guess) for gold, guess in pairs if gold.parts]
    gold_graphs, predicted_graphs = [gold for gold, _ in graph_pairs], [guess for _, guess in graph_pairs]
    graph = (
        (*dev_score(gold_graphs, predicted_graphs), *dev_score(gold_graphs, predicted_graphs, "half"))
        if graph_pairs
        else ()
    )
    return DevScore(graph, score_parts(part_pairs).macro_f1 if part_pairs else None)


def _tune_alphas(
    model: EssayModel, dev_sets: Mapping[str, Sequence[Essay]]
) -> tuple[dict[str, float], dict[str, DevScore]]:
    """Return the decoder's best alphas, and each dev set's score with them."""
    scores = {name: [model.score(essay.text) for essay in essays] for name, essays in dev_sets.items()}
    trials = []
    for component_alpha, relation_alpha in product(COMPONENT_ALPHAS, RELATION_ALPHAS):
        alphas = {"component_alpha": component_alpha, "relation_alpha": relation_alpha}
        trials.append(
            (alphas, {name: score_dev_set(dev_sets[name], scores[name], alphas) for name in scores})
        )
    return max(trials, key=lambda trial: _get_mean_score(trial[1]))


def _get_mean_score(scores: Mapping[str, DevScore]) -> float:
    return fmean(score.get_mean() for score in scores.values())


def format_card(plan: TrainingPlan, scores: Mapping[str, DevScore]) -> str:
    lines = "".join(
        f"- {name} ({len(plan.dev_sets[name])} texts): {score}\n" for name, score in scores.items()
    )
    return (
        f"# Essay model ({', '.join(plan.languages)})\n\n"
        f"An adapter and heads for `{plan.base.name}`.\n\n## Training data\n\n{plan.data_description}\n\n"
        "## Development scores\n\nF1 of components / relations by Eger's count, and macro-F1 of parts, "
        "before 8-bit rounding. The thresholds were picked on these texts, so the figures are a "
        "little high.\n\n"
        f"{lines}\n## Limits\n\nIt maps how a text argues, not whether the argument is true or good. "
        "It knows the kinds of text it was trained on, and is less reliable on others. It often mistakes a "
        "claim for evidence or the reverse, and finds the opposing side less well than the writer's own.\n"
    )
