"""Losses on labels and verdicts that a source may know only in part."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from rhema.domain.answer import LABELS
from rhema.training.answers.example import Example

LABEL_SMOOTHING = 0.03
_SCORE_WEIGHT = 3.0


def compute_set_loss(
    logits: Tensor, allowed: Sequence[Collection[int]], smoothing: float = LABEL_SMOOTHING
) -> Tensor:
    """Return for each row the negative log-probability of its `allowed` classes together."""
    log_probabilities = logits.log_softmax(-1)
    classes = range(logits.shape[1])
    is_excluded = logits.new_tensor([[index not in row for index in classes] for row in allowed]) > 0
    loss = -log_probabilities.masked_fill(is_excluded, -torch.inf).logsumexp(-1)
    return (1 - smoothing) * loss - smoothing * log_probabilities.mean(-1) * is_excluded.any(-1)


def compute_label_loss(
    logits: Tensor, examples: Sequence[Example], smoothing: float = LABEL_SMOOTHING
) -> Tensor:
    """Return for each row the loss on the allowed labels, plus the squared distance from a known score."""
    loss = compute_set_loss(logits, [list(map(LABELS.index, e.labels)) for e in examples], smoothing)
    scores, has_score = logits.new_tensor([[e.score or 0, e.score is not None] for e in examples]).T
    probabilities = logits.softmax(-1)
    return loss + _SCORE_WEIGHT * has_score * (probabilities[:, 0] + probabilities[:, 1] / 2 - scores) ** 2
