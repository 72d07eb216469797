"""The teacher model: a large English cross-encoder whose scores the recipe distils."""

import json
import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification

from rhema.answer_model.inputs import plan_passes
from rhema.domain.answer import LABELS
from rhema.encoder.bases import DEBERTA
from rhema.encoder.tokens import load_tokenizer
from rhema.training.answers.encoding import build_batches
from rhema.training.answers.example import ANY_VERDICT, Example, LabelledCriterion, compute_digest
from rhema.training.answers.losses import compute_label_loss, compute_set_loss
from rhema.training.answers.network import LABELS_FROM_ENTAILMENT
from rhema.training.common.backbone import DEVICE
from rhema.training.common.loop import fit

log = logging.getLogger(__name__)

#: It has the vocabulary of the English base model.
TEACHER_NAME = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
TEACHER_REVISION = "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
_RATE = 2e-5
_BATCH_TOKENS = 8192


class _Pair(NamedTuple):
    key: str
    ids: list[int]
    example: Example
    #: None for the example's reference.
    criterion: LabelledCriterion | None


def _encode_pairs(examples: Iterable[Example]) -> Iterator[_Pair]:
    tokenizer = load_tokenizer(DEBERTA)
    for example in examples:
        answer = example.answer
        hypotheses: list[tuple[str, LabelledCriterion | None]] = [(c.text, c) for c in example.criteria]
        for text, criterion in hypotheses + [(example.closest_reference, None)] * example.graded:
            plan = plan_passes(
                tokenizer, answer.question, answer.answer, [text], answer.context, shared_prefix=False
            )
            if plan.whole:
                yield _Pair(
                    compute_digest(example.text_digest, text), plan.passes[0].sequence.ids, example, criterion
                )


class _TeacherNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(
            TEACHER_NAME, revision=TEACHER_REVISION, dtype=torch.float32
        )
        self.model.get_input_embeddings().requires_grad_(False)
        mix = torch.cat([torch.tensor(LABELS_FROM_ENTAILMENT), 0.6 * torch.eye(len(ANY_VERDICT))])
        self.model.classifier.weight = nn.Parameter(mix @ self.model.classifier.weight.detach())
        self.model.classifier.bias = nn.Parameter(torch.zeros(len(mix)))
        self.to(DEVICE)

    def forward(self, batch: Sequence[_Pair]) -> tuple[Tensor, Tensor]:
        """Return the logits of the labels and of the verdicts."""
        ids = pad_sequence([torch.tensor(pair.ids) for pair in batch], batch_first=True)
        ids = nn.functional.pad(ids, (0, -ids.shape[1] % 8)).to(DEVICE)
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
            logits = self.model(ids, attention_mask=(ids > 0).long()).logits.float()
        return logits[:, : len(LABELS)], logits[:, len(LABELS) :]

    def compute_loss(self, batch: Sequence[_Pair]) -> Tensor:
        labels, verdicts = self(batch)
        is_reference = labels.new_tensor([pair.criterion is None for pair in batch])
        allowed = [pair.criterion.verdicts if pair.criterion else ANY_VERDICT for pair in batch]
        return (
            is_reference * compute_label_loss(labels, [pair.example for pair in batch])
            + compute_set_loss(verdicts, allowed)
        ).sum()


def write_teacher_scores(
    training_examples: Sequence[Example], examples: Sequence[Example], output: Path
) -> None:
    """Train the teacher on `training_examples`, and write its `TeacherScores` for `examples`."""
    labelled = [
        p for p in _encode_pairs(training_examples) if not p.criterion or p.criterion.verdicts != ANY_VERDICT
    ]
    random.Random(0).shuffle(labelled)
    batches = build_batches(labelled, lambda pair: len(pair.ids), _BATCH_TOKENS)
    pairs = sorted(_encode_pairs(examples), key=lambda pair: len(pair.ids))
    log.info(
        "The teacher trains on %d pairs in %d steps, and scores %d", len(labelled), len(batches), len(pairs)
    )
    network = _TeacherNetwork()
    fit(
        network,
        batches,
        lambda batch: network.compute_loss(batch) * len(batches) / len(labelled),
        rate=_RATE,
        checkpoint=output.with_suffix(".safetensors"),
        run=compute_digest(*(pair.key for pair in labelled)),
    )
    scores: dict[str, list[float]] = {}
    with torch.no_grad():
        for batch in build_batches(pairs, lambda pair: len(pair.ids), 4 * _BATCH_TOKENS):
            rows = torch.cat([logits.softmax(1) for logits in network(batch)], 1).tolist()
            scores |= {pair.key: [round(x, 4) for x in row] for pair, row in zip(batch, rows, strict=True)}
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(scores), encoding="utf-8")
