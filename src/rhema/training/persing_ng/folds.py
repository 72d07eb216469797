"""Five folds by essay, each 60% training, 20% development and 20% test (section 6.1)."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from rhema.domain.essay import Essay
from rhema.errors import InputError

FOLDS = 5


@dataclass(frozen=True)
class Fold:
    train: Sequence[Essay]
    dev: Sequence[Essay]
    test: Sequence[Essay]


def folds(essays: Sequence[Essay], seed: int = 0) -> list[Fold]:
    """Deal the essays into five parts. Each is tested once, with the next one for development."""
    if len(essays) < FOLDS:
        raise InputError("papers.too_few_essays", fold_count=FOLDS, count=len(essays))
    dealt = sorted(essays, key=lambda essay: essay.id)
    random.Random(seed).shuffle(dealt)
    parts = [dealt[n::FOLDS] for n in range(FOLDS)]
    turns = [parts[n:] + parts[:n] for n in range(FOLDS)]
    return [Fold([essay for part in rest for essay in part], dev, test) for test, dev, *rest in turns]
