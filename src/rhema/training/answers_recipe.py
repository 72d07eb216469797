"""The recipe for an answers model with a shared prefix and a criterion head.

    python -m rhema.training.answers_recipe CORPORA data/answers OUTPUT --language en|de

A run that is repeated continues from its checkpoint.
"""

import json
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from rhema.answer_model.calibration import Calibration
from rhema.answer_model.selection import BASES
from rhema.text.language import Language
from rhema.training.answers.calibration import fit_calibration, save_calibration, score_examples
from rhema.training.answers.example import Example
from rhema.training.answers.fine_tuning import fit_thresholds
from rhema.training.answers.network import TeacherScores
from rhema.training.answers.sampling import Pools, build_pools, draw_examples
from rhema.training.answers.splits import load_calibration_examples, split_corpora
from rhema.training.answers.trainer import train_answer_model

RATE = 8e-4
BATCH_TOKENS = 5120
#: The teacher model trains on this share of the English model's examples, which is about one pass.
TEACHER_SHARE = 0.45
#: Calibration takes no more of one corpus, or it would take on that corpus's mix of labels.
_MAX_CALIBRATION_EXAMPLES = 450


def build_model(
    corpora: Path,
    data_directory: Path,
    output: Path,
    language: Language = "de",
    teacher_scores: Annotated[
        Path | None,
        typer.Option(help="Distil from these scores. If the file is missing, train the teacher first."),
    ] = None,
    share: Annotated[float, typer.Option(min=0.001, help="Shorten the run to this share of its data.")] = 1.0,
) -> None:
    """Train on the public corpora below CORPORA and the answers in DATA_DIRECTORY, and write OUTPUT."""
    splits = split_corpora(corpora, data_directory)
    pools = build_pools(splits.train)
    train_answer_model(
        draw_examples(pools, language, share),
        output,
        start=BASES[language],
        rate=RATE,
        batch_tokens=BATCH_TOKENS,
        teacher_scores=load_teacher_scores(pools, teacher_scores, share) if teacher_scores else {},
        dev=_take_share(splits.dev, share),
    )
    calibrate_model(_take_share(load_calibration_examples(corpora, language), share), output)


def load_teacher_scores(pools: Pools, path: Path, share: float = 1.0) -> TeacherScores:
    if not path.exists():
        from rhema.training.answers.teacher import write_teacher_scores  # It needs transformers.

        english = [example for (_, language), pool in pools.items() if language == "en" for example in pool]
        write_teacher_scores(
            draw_examples(pools, "en", share * TEACHER_SHARE), _take_share(english, share), path
        )
    return json.loads(path.read_bytes())


def calibrate_model(dev: Sequence[Example], model: Path) -> None:
    """Fit the calibration and then the review thresholds, both on questions that the model never saw."""
    by_source = [[e for e in dev if e.source == source] for source in sorted({e.source for e in dev})]
    balanced = [e for group in by_source for e in _take_share(group, _MAX_CALIBRATION_EXAMPLES / len(group))]
    save_calibration(model, fit_calibration(score_examples(balanced, model), Calibration()))
    fit_thresholds(dev, model)


def _take_share(examples: Sequence[Example], share: float) -> Sequence[Example]:
    return examples[:: math.ceil(1 / share)]


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    typer.run(build_model)
