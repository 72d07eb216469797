"""The neural engine on a fold: trained from the base model, on that fold's training essays alone.

The shipped adapter is no place to start, since corpus v2 holds twins of most of these essays.
"""

import json
import logging
import random
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch

from rhema.argument.evaluation import compute_digest
from rhema.argument.scores import Candidate, Link, Scores
from rhema.directories import get_cache_directory
from rhema.encoder.bases import ROBERTA
from rhema.training.common.loop import fit
from rhema.training.essays.trainer import EssayModel
from rhema.training.persing_ng.folds import Fold

log = logging.getLogger(__name__)

EPOCHS, RATE = 5, 6e-4
#: So few essays are soon learnt by heart, so more is hidden than from the shipped models.
HIDDEN_TOKENS, DROPOUT = 0.15, 0.3


def neural_scores(fold: Fold) -> list[Scores]:
    """Score the development essays and then the test essays. The scores are kept, and training resumes."""
    run = f"{compute_digest([*fold.train, *fold.dev, *fold.test])}-{EPOCHS}-{RATE}-{HIDDEN_TOKENS}-{DROPOUT}"
    path = get_cache_directory() / "persing-ng" / f"{run}.json"
    if not path.exists():
        log.info("Training the neural engine on %d essays. Its scores go to %s", len(fold.train), path)
        score = _trained(fold, path.with_suffix(".safetensors"))
        with torch.no_grad():
            scores = [asdict(score(essay.text)) for essay in (*fold.dev, *fold.test)]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(scores), encoding="ascii")
        partial.replace(path)
    return [
        Scores([Candidate(**c) for c in essay["candidates"]], [Link(**link) for link in essay["links"]])
        for essay in json.loads(path.read_bytes())
    ]


def _trained(fold: Fold, checkpoint: Path) -> Callable[[str], Scores]:
    """With so few essays, each is a step of its own."""
    torch.manual_seed(0)
    model, chance = EssayModel(ROBERTA), random.Random(0)
    model.mask_rate, model.varies_layout = HIDDEN_TOKENS, False
    for layer in model.heads.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = DROPOUT
    steps = [[essay] for _ in range(EPOCHS) for essay in chance.sample(fold.train, len(fold.train))]
    fit(model, steps, model.compute_essay_loss, rate=RATE, checkpoint=checkpoint, run=checkpoint.stem)
    return model.score
