"""Evaluation of a model's focus against marked focus, beside two baselines."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from rhema.domain.labelled_answer import LabelledAnswer
from rhema.errors import Failure
from rhema.focus.engine import load_engine
from rhema.focus.find import Focus
from rhema.focus.givenness import find_all_words, find_new_words
from rhema.focus.metrics import FocusScores, score_focus


@dataclass(frozen=True)
class FocusEvaluation:
    signature: str
    answers: int
    #: For "model", "givenness" and "all words".
    scores: dict[str, FocusScores]


def compute_signature(
    marked: Sequence[LabelledAnswer], data: str, model: Path | None, engine: str = "neural"
) -> str:
    """Name what a score depends on: the version, the model and the data."""
    truth = ascii([(item.answer.question, item.answer.answer, item.focus) for item in marked])
    name = load_engine(engine, model).get_model_digest()
    return (
        f"rhema:{version('rhema')}|model:{name}|data:{data}#{hashlib.sha256(truth.encode()).hexdigest()[:12]}"
    )


def evaluate_focus(
    marked: Sequence[LabelledAnswer], results: Iterable[Focus | Failure]
) -> dict[str, FocusScores]:
    """Score one result for each marked answer. A failure counts as finding no focus."""
    systems = {
        "model": [result.focus if isinstance(result, Focus) else () for result in results],
        "givenness": [find_new_words(item.answer.question, item.answer.answer) for item in marked],
        "all words": [find_all_words(item.answer.question, item.answer.answer) for item in marked],
    }
    return {
        name: score_focus(
            (item.answer.answer, item.focus or (), focus) for item, focus in zip(marked, foci, strict=True)
        )
        for name, foci in systems.items()
    }
