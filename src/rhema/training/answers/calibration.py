"""Fit the answers model's calibration on answers that it was not trained on."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import numpy as np
import torch

from rhema.answer_model.calibration import QUALITY_DIRECTION, Calibration, compute_calibration_features
from rhema.answer_model.network import TASK, Floats, compute_expected_score, load_network
from rhema.encoder.model_directory import open_neural_model, write_config
from rhema.encoder.runtime import map_parallel
from rhema.training.answers.example import Example
from rhema.training.answers.losses import compute_label_loss

#: How firmly trust, biases and weights are held to their start. The biases are held most, because a few
#: questions that happen to be easy or hard would move them.
_PRIOR_WEIGHTS = (10.0, 100.0, 1.0)


@dataclass(frozen=True)
class ScoredExample:
    example: Example
    #: Uncalibrated, and against the reference that the answer meets best.
    labels: Floats
    features: Floats


def score_examples(examples: Sequence[Example], model: Path) -> list[ScoredExample]:
    network = load_network(model)

    def score_example(example: Example) -> ScoredExample:
        answer = example.answer
        scores = network.score(answer.question, answer.answer, answer.reference, answer.context)
        labels = np.array([hypothesis.labels for hypothesis in scores.hypotheses])
        best = int(compute_expected_score(labels).argmax())
        features = compute_calibration_features(answer.question, answer.reference[best], scores.words)
        return ScoredExample(example, labels[best], features)

    return list(map_parallel(score_example, (e for e in examples if e.graded and e.answer.answer.strip())))


def fit_calibration(held_out: Sequence[ScoredExample], start: Calibration) -> Calibration:
    """Minimise the training loss. With few answers, the result stays close to `start`."""
    logs = torch.from_numpy(np.log(np.stack([item.labels for item in held_out]) + 1e-7))
    features = torch.from_numpy(np.stack([item.features for item in held_out]))
    priors = [torch.tensor(values, dtype=torch.float32) for values in astuple(start)]
    trust, biases, weights = fitted = [prior.clone().requires_grad_() for prior in priors]
    optimiser = torch.optim.LBFGS(fitted, max_iter=50, line_search_fn="strong_wolfe")

    def compute_loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = trust * logs + biases + torch.outer(features @ weights, torch.from_numpy(QUALITY_DIRECTION))
        total = compute_label_loss(logits, [item.example for item in held_out], smoothing=0).sum()
        for prior_weight, value, prior in zip(_PRIOR_WEIGHTS, fitted, priors, strict=True):
            total = total + prior_weight * (value - prior).square().sum()
        (total / len(held_out)).backward()
        return total / len(held_out)

    optimiser.step(compute_loss)
    return Calibration(
        round(trust.item(), 4), *([round(x, 4) for x in v.tolist()] for v in (biases, weights))
    )


def save_calibration(model: Path, calibration: Calibration) -> None:
    directory = open_neural_model(model, TASK)
    write_config(model, TASK, directory.base, {**directory.settings, "calibration": asdict(calibration)})
