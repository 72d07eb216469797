"""The answers model in PyTorch: its heads, and their losses on a batch."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from rhema.answer_model.network import HEADS_FILE
from rhema.domain.answer import LABELS
from rhema.domain.labelled_answer import CORRECT, NOT_CORRECT, PARTIAL
from rhema.encoder.bases import HIDDEN_SIZE, BaseModel
from rhema.training.answers.encoding import EncodedExample
from rhema.training.answers.example import ANY_VERDICT, compute_digest
from rhema.training.answers.losses import compute_label_loss, compute_set_loss
from rhema.training.common.backbone import DEVICE, Backbone

#: By `compute_digest(example.text_digest, hypothesis)`: the labels' probabilities, then the verdicts'.
type TeacherScores = Mapping[str, Sequence[float]]

#: Each label's head starts as this mix of the base model's entailment, neutral and contradiction heads.
LABELS_FROM_ENTAILMENT = [[0.6, 0, 0], [0.3, 0.35, 0], [0, 0, 0.5], [0, 0.4, 0.2], [0, 0.2, 0.1]]
_EVIDENCE_SIZE = 48
#: The share of a loss that the teacher model's scores take, where it has scored the pair.
_TEACHER_SHARE = 0.5
_CRITERION_WEIGHT = 0.6
_EVIDENCE_WEIGHT = 0.3
_POINT_WEIGHT = 0.4
_ADDRESSED_WEIGHT = 0.3
#: Words outside the focus are the rarer class.
_BACKGROUND_WEIGHT = 1.3
_NO_SCORES = (0.0,) * (len(LABELS) + len(ANY_VERDICT))


class BatchOutputs(NamedTuple):
    """Logits for a batch, in the order of its examples."""

    #: For each example with a reference.
    labels: Tensor
    coverage: Tensor
    #: For each criterion, and for each word of each criterion whose evidence is marked.
    verdicts: Tensor
    evidence: Tensor
    #: For each example, and for each word.
    addressed: Tensor
    focus: Tensor


class TrainableAnswerNetwork(nn.Module):
    def __init__(self, base: BaseModel, start: Path | None) -> None:
        """Continue from the model directory `start`, or else begin with the base model's entailment head."""
        super().__init__()
        self.backbone = Backbone(base)
        sizes = {
            "label": (3, len(LABELS)),
            "criterion": (3, len(ANY_VERDICT)),
            "evidence_query": (3, _EVIDENCE_SIZE),
            "evidence_key": (1, _EVIDENCE_SIZE),
            "focus": (1, 1),
            "addressed": (2, 1),
            "covered": (1, 1),
        }
        self.heads = nn.ModuleDict(
            {name: nn.Linear(n * HIDDEN_SIZE, size) for name, (n, size) in sizes.items()}
        )
        self.pooler = [torch.from_numpy(a).to(DEVICE) for a in self.backbone.weights.pair("pooler.dense")]
        entailment = torch.from_numpy(self.backbone.weights.pair("classifier")[0])
        state = {
            name: tensor * name.startswith("evidence_key") for name, tensor in self.heads.state_dict().items()
        }
        state["label.weight"][:, :HIDDEN_SIZE] = torch.tensor(LABELS_FROM_ENTAILMENT) @ entailment
        state["criterion.weight"][:, :HIDDEN_SIZE] = 0.6 * entailment
        if start:
            self.backbone.load_adapter(start)
            state |= {name: tensor for name, tensor in load_file(start / HEADS_FILE).items() if name in state}
        self.heads.load_state_dict(state)
        self.heads.to(DEVICE)

    def export_heads(self) -> dict[str, np.ndarray]:
        tensors = {**self.heads.state_dict(), "pooler.weight": self.pooler[0], "pooler.bias": self.pooler[1]}
        return {name: tensor.detach().cpu().half().numpy() for name, tensor in tensors.items()}

    def forward(self, batch: Sequence[EncodedExample]) -> BatchOutputs:
        states = self.backbone.encode_packed([item.encoder_pass.sequence for item in batch])
        answers, words, points, references, evidence_pairs = [], [], [], [], []
        criteria: list[tuple[int, ...]] = []
        word_count = 0
        for item, first_row in zip(
            batch, accumulate((item.token_count for item in batch), initial=0), strict=False
        ):
            origin, rows = first_row + item.encoder_pass.sequence.prefix_length, item.encoder_pass.answer_rows
            answer = (origin + rows.start, origin + rows.stop)
            answers.append((origin, *answer))
            words.append(item.word_ranges + answer[0])
            branches = [
                (origin + branch.summary_row, *answer, origin + branch.rows.start, origin + branch.rows.stop)
                for branch in item.encoder_pass.branches
            ]
            if item.reference:
                references.append(branches.pop(0))
                points.append(item.point_ranges + references[-1][3])
            for branch_rows, mask in zip(branches, item.evidence_masks, strict=True):
                evidence_pairs += [(len(criteria), word_count + index) for index in range(len(mask))]
                criteria.append(branch_rows)
            word_count += len(item.word_ranges)

        def pool_features(rows: Sequence[tuple[int, ...]], range_count: int) -> Tensor:
            table = _to_indices(rows).reshape(-1, 1 + 2 * range_count)
            means = _average_ranges(states, table[:, 1:]).reshape(len(table), range_count * HIDDEN_SIZE)
            return torch.cat([F.gelu(F.linear(states[table[:, 0]], *self.pooler)), means], 1)

        word_ranges, criterion_features = _to_indices(np.concatenate(words)), pool_features(criteria, 2)
        criterion_indices, word_indices = _to_indices(evidence_pairs).reshape(-1, 2).T
        keys = _average_ranges(self.heads["evidence_key"](states), word_ranges)[word_indices]
        return BatchOutputs(
            self.heads["label"](pool_features(references, 2)),
            _average_ranges(self.heads["covered"](states), _to_indices(np.concatenate(points or [[]])))[:, 0],
            self.heads["criterion"](criterion_features),
            (keys * self.heads["evidence_query"](criterion_features)[criterion_indices]).sum(1),
            self.heads["addressed"](pool_features(answers, 1))[:, 0],
            _average_ranges(self.heads["focus"](states), word_ranges)[:, 0],
        )

    def compute_loss(self, batch: Sequence[EncodedExample], teacher_scores: TeacherScores) -> Tensor:
        """Return the sum of the examples' losses."""
        outputs = self(batch)
        graded = [item for item in batch if item.reference]
        criteria = [(item, criterion) for item in batch for criterion in item.criteria]

        def distil(
            logits: Tensor, loss: Tensor, pairs: list[tuple[EncodedExample, str]], columns: slice
        ) -> Tensor:
            keys = (compute_digest(item.example.text_digest, text) for item, text in pairs)
            targets = logits.new_tensor([teacher_scores.get(key, _NO_SCORES) for key in keys])[:, columns]
            soft_loss = -(targets * logits.log_softmax(-1)).sum(1)
            return (loss * (1 - _TEACHER_SHARE * targets.sum(1)) + _TEACHER_SHARE * soft_loss).sum()

        total = _compute_focus_loss(outputs, batch)
        if graded:
            loss = compute_label_loss(outputs.labels, [item.example for item in graded])
            total += distil(
                outputs.labels, loss, [(item, item.reference) for item in graded], slice(len(LABELS))
            )
            total += _POINT_WEIGHT * _compute_coverage_loss(outputs.coverage, graded)
        if criteria:
            loss = compute_set_loss(outputs.verdicts, [criterion.verdicts for _, criterion in criteria])
            pairs = [(item, criterion.text) for item, criterion in criteria]
            total += _CRITERION_WEIGHT * distil(outputs.verdicts, loss, pairs, slice(len(LABELS), None))
            masks = [mask for item in batch for mask in item.evidence_masks]
            weights = [_get_word_weight(len(mask)) for mask in masks for _ in mask]
            total += _EVIDENCE_WEIGHT * _sum_binary_loss(
                outputs.evidence, [x for mask in masks for x in mask], weights
            )
        return total


def _to_indices(values: Sequence[tuple[int, ...]] | np.ndarray) -> Tensor:
    return torch.from_numpy(np.array(values, np.int64)).to(DEVICE)


def _average_ranges(values: Tensor, ranges: Tensor) -> Tensor:
    """Return the mean row of `values` for each pair of a start and a stop in `ranges`."""
    start, stop = ranges.reshape(-1, 2, 1).unbind(1)
    rows = torch.arange(len(values), device=DEVICE)
    return ((start <= rows) & (rows < stop)).to(values.dtype) @ values / (stop - start).clamp(min=1)


def _sum_binary_loss(logits: Tensor, targets: Sequence[float], weights: Sequence[float]) -> Tensor:
    return F.binary_cross_entropy_with_logits(
        logits, logits.new_tensor(targets), logits.new_tensor(weights), reduction="sum"
    )


def _get_word_weight(word_count: int) -> float:
    """A long answer counts for more than a short one, though not in proportion."""
    return (8 * word_count) ** -0.5


def _compute_focus_loss(outputs: BatchOutputs, batch: Sequence[EncodedExample]) -> Tensor:
    """The loss on whether there is a focus and, apart from that, on where it is if there is one."""
    targets: list[bool] = []
    weights: list[float] = []
    for item in batch:
        mask = item.focus_mask or [False] * len(item.word_ranges)
        weight = _get_word_weight(len(mask)) if any(mask) else 0
        targets += mask
        weights += [weight * (1 if is_focus else _BACKGROUND_WEIGHT) for is_focus in mask]
    masks = [item.focus_mask for item in batch]
    addressed = _sum_binary_loss(outputs.addressed, list(map(any, masks)), list(map(bool, masks)))
    return _ADDRESSED_WEIGHT * addressed + _sum_binary_loss(outputs.focus, targets, weights)


def _compute_coverage_loss(logits: Tensor, batch: Sequence[EncodedExample]) -> Tensor:
    """The loss on which points are covered. Mostly only the label is known, and it bounds them."""
    values = iter(logits.tolist())
    targets: list[float] = []
    weights: list[float] = []
    for item in batch:
        scores, labels = [next(values) for _ in item.point_ranges], item.example.labels
        # By the point's index.
        known: dict[int, bool] = {}
        if item.example.covered:
            known = dict(enumerate(is_covered for _, is_covered in item.example.covered))
        elif labels == CORRECT or labels <= {"incorrect", "no_answer"}:
            known = dict.fromkeys(range(len(scores)), labels == CORRECT)
        elif labels <= NOT_CORRECT and len(scores) > (labels == PARTIAL):
            known = {scores.index(max(scores)): True} if labels == PARTIAL else {}
            known[scores.index(min(scores))] = False
        targets += [known.get(index, False) for index in range(len(scores))]
        weights += [(index in known) / max(1, len(known)) for index in range(len(scores))]
    return _sum_binary_loss(logits, targets, weights)
