"""The training loop that every task shares: AdamW, averaged weights, and checkpoints to resume from."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from rich.console import Console
from rich.progress import track
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from rhema.errors import ModelError

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")

WARMUP_SHARE = 0.06
CHECKPOINT_SECONDS = 60


def fit[Batch](
    model: nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    *,
    rate: float,
    checkpoint: Path,
    run: str,
    review: Callable[[int], None] = lambda step: None,
    reviews: int = 1,
) -> None:
    """Take one step for each batch, in order, and leave the model with its averaged weights.

    `review` is called with the step, `reviews` times at even intervals and last at the end, with the averaged
    weights in place and no gradients: the place to score on dev and to export. `run` identifies the data
    and settings. A checkpoint of the same run is resumed, and is removed when training is done.
    """
    parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
    optimiser = torch.optim.AdamW(parameters.values(), rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    average = {name: p.detach().clone() for name, p in parameters.items()}
    total, run = len(batches), f"{run} {len(batches)} {rate}"
    done = _load_checkpoint(checkpoint, run, parameters, average, optimiser) if checkpoint.exists() else 0
    review_steps = {total * (i + 1) // reviews for i in range(reviews)}
    saved_at, recent_losses = time.monotonic(), []
    steps = range(done + 1, total + 1)
    for step in track(steps, "Training", total, done, console=Console(stderr=True), refresh_per_second=1):
        torch.manual_seed(step)
        model.train()
        warmup_steps = WARMUP_SHARE * total
        optimiser.param_groups[0]["lr"] = rate * min(
            step / warmup_steps, (total + 1 - step) / (total + 1 - warmup_steps), 1
        )
        value = loss(batches[step - 1])
        optimiser.zero_grad()
        value.backward()
        if nn.utils.clip_grad_norm_(parameters.values(), 1.0).isfinite():
            optimiser.step()
        recent_losses.append(value.item())
        # The average reaches back over about the last tenth of the steps so far.
        torch._foreach_lerp_(
            list(average.values()), [p.data for p in parameters.values()], min(1.0, 10 / step)
        )
        if step in review_steps:
            with _swap_parameters(parameters, average), torch.no_grad():
                model.eval()
                review(step)
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS and step < total:
            _save_checkpoint(checkpoint, run, step, parameters, average, optimiser)
            log.info("Step %d of %d: loss %.3f", step, total, sum(recent_losses) / len(recent_losses))
            saved_at, recent_losses = time.monotonic(), []
    model.load_state_dict(average, strict=False)
    model.eval()
    checkpoint.unlink(missing_ok=True)


@contextmanager
def _swap_parameters(parameters: dict[str, nn.Parameter], replacements: dict[str, Tensor]) -> Iterator[None]:
    originals = {name: p.data for name, p in parameters.items()}
    for name, p in parameters.items():
        p.data = replacements[name]
    yield
    for name, p in parameters.items():
        p.data = originals[name]


def _save_checkpoint(
    path: Path,
    run: str,
    step: int,
    parameters: dict[str, nn.Parameter],
    average: dict[str, Tensor],
    optimiser: torch.optim.Optimizer,
) -> None:
    tensors = {}
    for name, p in parameters.items():
        for kind, tensor in {"weight": p.detach(), "average": average[name], **optimiser.state[p]}.items():
            tensors[f"{name}/{kind}"] = tensor.contiguous()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"run": run, "step": json.dumps(step)})
    partial.replace(path)


def _load_checkpoint(
    path: Path,
    run: str,
    parameters: dict[str, nn.Parameter],
    average: dict[str, Tensor],
    optimiser: torch.optim.Optimizer,
) -> int:
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    if metadata["run"] != run:
        raise ModelError("answer_training.checkpoint_mismatch", path=path)
    for key, stored in load_file(path).items():
        name, kind = key.split("/")
        p = parameters[name]
        if kind in ("weight", "average"):
            (p.data if kind == "weight" else average[name]).copy_(stored)
        else:
            optimiser.state[p][kind] = stored.to(p.device, copy=True)
    log.info("Resuming after step %s", metadata["step"])
    return int(metadata["step"])
