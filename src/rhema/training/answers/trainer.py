"""Train the answers model on examples, and write it as a model directory."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from types import MappingProxyType

import torch
from safetensors.numpy import save

from rhema.answer_model.network import HEADS_FILE, MET, TASK
from rhema.domain.labelled_answer import CORRECT
from rhema.encoder.bases import BaseModel
from rhema.encoder.model_directory import open_neural_model
from rhema.encoder.sequences import SHARED_PREFIX_SETTING
from rhema.encoder.tokens import load_tokenizer
from rhema.errors import InputError
from rhema.training.answers.encoding import EncodedExample, build_batches, encode_example
from rhema.training.answers.example import Example, compute_digest
from rhema.training.answers.network import TeacherScores, TrainableAnswerNetwork
from rhema.training.common.export import write_model_directory
from rhema.training.common.loop import fit

log = logging.getLogger(__name__)

_RANGE_SAMPLE_COUNT = 96
#: A long run writes a usable model after about this many tokens, and at most `_MAX_EXPORT_COUNT` times.
_EXPORT_TOKENS = 200_000
_MAX_EXPORT_COUNT = 6


def train_answer_model(
    examples: Sequence[Example],
    output: Path,
    *,
    start: Path | BaseModel,
    rate: float,
    batch_tokens: int = 1024,
    teacher_scores: TeacherScores = MappingProxyType({}),
    dev: Sequence[Example] = (),
) -> None:
    """Pass once over `examples`. An interrupted run resumes when it is repeated.

    A model that continues from one of format 1 keeps its full attention, and gets no criterion head.
    """
    base, start_directory, shared_prefix = start, None, True
    if isinstance(base, Path):
        model = open_neural_model(base, TASK)
        base, start_directory, shared_prefix = (
            model.base,
            model.path,
            bool(model.settings.get(SHARED_PREFIX_SETTING)),
        )
    tokenizer = load_tokenizer(base)

    def encode_all(examples: Sequence[Example]) -> list[EncodedExample]:
        encoded = (encode_example(e, tokenizer, shared_prefix, has_teacher_scores(e)) for e in examples)
        return list(filter(None, encoded))

    def has_teacher_scores(example: Example) -> bool:
        return any(compute_digest(example.text_digest, c.text) in teacher_scores for c in example.criteria)

    items = encode_all(examples)
    if not items:
        raise InputError("answer_training.no_usable_answers")
    token_count = sum(item.token_count for item in items)
    log.info(
        "%d examples, %d tokens; %d blank or too long", len(items), token_count, len(examples) - len(items)
    )
    batches, dev_batches = (
        build_batches(each, attrgetter("token_count"), batch_tokens) for each in (items, encode_all(dev))
    )
    samples = [
        item.encoder_pass.sequence
        for item in random.Random(0).sample(items, min(len(items), _RANGE_SAMPLE_COUNT))
    ]
    torch.manual_seed(0)
    network = TrainableAnswerNetwork(base, start_directory)
    settings = {SHARED_PREFIX_SETTING: shared_prefix}

    def export_model(step: int) -> None:
        if dev_batches:
            log.info("Step %d, dev accuracy: %s", step, _format_accuracies(network, dev_batches))
        with write_model_directory(output, TASK, network.backbone, samples, settings) as directory:
            (directory / HEADS_FILE).write_bytes(save(network.export_heads()))

    # One divisor for all batches, or an example's weight would grow with its length.
    mean_batch_size = len(items) / len(batches)
    fit(
        network,
        batches,
        lambda batch: network.compute_loss(batch, teacher_scores) / mean_batch_size,
        rate=rate,
        checkpoint=output / "checkpoint.safetensors",
        run=compute_digest(repr([item.encoder_pass.sequence.ids for item in items])),
        review=export_model,
        reviews=min(1 + token_count // _EXPORT_TOKENS, _MAX_EXPORT_COUNT),
    )


def _format_accuracies(network: TrainableAnswerNetwork, batches: Sequence[Sequence[EncodedExample]]) -> str:
    """Describe by source the accuracy on right or not, on met or not, and on each word's focus."""
    results: dict[str, list[bool]] = defaultdict(list)
    for batch in batches:
        outputs = network(batch)
        correct, met = (
            iter(logits.softmax(1)[:, 0].tolist()) for logits in (outputs.labels, outputs.verdicts)
        )
        focus = iter(outputs.focus.tolist())
        for item in batch:
            source, word_logits = item.example.source, [next(focus) for _ in item.word_ranges]
            if item.reference:
                results[f"{source} label"].append((next(correct) > 0.5) == (item.example.labels == CORRECT))
            for criterion in item.criteria:
                results[f"{source} criterion"].append((next(met) > 0.5) == (MET in criterion.verdicts))
            if any(item.focus_mask):
                results[f"{source} focus"] += [
                    (x > 0) == y for x, y in zip(word_logits, item.focus_mask, strict=True)
                ]
    return ", ".join(f"{name} {fmean(values):.1%}" for name, values in sorted(results.items()))
