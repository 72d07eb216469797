"""Train on a user's own answers: hold some out, train on the rest, calibrate, and write the card."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rhema.answer_model.calibration import Calibration
from rhema.answer_model.network import TASK
from rhema.answer_model.selection import BASES, detect_dataset_language, get_shipped_model_path
from rhema.domain.labelled_answer import LabelledAnswer
from rhema.domain.question import get_question_key
from rhema.encoder.model_directory import CARD_FILE, SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.errors import InputError
from rhema.focus.evaluate import evaluate_focus
from rhema.focus.find import find_foci
from rhema.grading.evaluation.scores import evaluate
from rhema.grading.evaluation.thresholds import fit_review_policy
from rhema.grading.evaluation.trials import predict_cases
from rhema.grading.review import POLICY_FILE, save_review_policy
from rhema.training.answers.calibration import fit_calibration, save_calibration, score_examples
from rhema.training.answers.example import Example
from rhema.training.answers.noise import add_noise
from rhema.training.answers.trainer import train_answer_model

Task = Literal["grade", "focus"]

#: Whole questions are held out only where there are this many, and single answers otherwise.
_MIN_QUESTIONS = 8
_RATE_FROM_BASE = 5e-4
_RATE_FROM_MODEL = 2e-4


@dataclass(frozen=True)
class FineTuningResult:
    trained_on: int
    held_out: int
    #: Whether the held-out answers are to questions that training never saw.
    unseen_questions: bool
    measure: str
    #: On the held-out answers, by the model that training started from and by the new one.
    before: float | None
    after: float | None
    has_thresholds: bool


def fine_tune_model(
    task: Task,
    items: Sequence[LabelledAnswer],
    output: Path,
    *,
    data_name: str,
    model: Path | None = None,
    from_scratch: bool = False,
    epochs: int = 2,
    held_out: float = 0.15,
) -> FineTuningResult:
    """Write a model directory that continues from `model`, or else from the shipped one for the language."""
    language = detect_dataset_language(item.answer for item in items)
    start = None if from_scratch else model or get_shipped_model_path(language)
    if model and language == "de" and open_neural_model(model, TASK).base == BASES["en"]:
        raise InputError("answer_training.english_only_model", path=model)
    calibration = Calibration.from_settings(open_neural_model(start, TASK).settings if start else {})
    _check_output(output, start)
    examples = [Example.of(item, "own") for item in items]
    if task == "focus":
        examples = [example.focus_only() for example in examples]
    kept, dev, unseen = _split_train_dev(examples, held_out)
    before = _measure_model(task, dev, start) if dev and start else None

    rng = random.Random(0)
    training_examples = [
        add_noise(example, rng) for _ in range(epochs) for example in rng.sample(kept, len(kept))
    ]
    train_answer_model(
        training_examples,
        output,
        start=start or BASES[language],
        rate=_RATE_FROM_MODEL if start else _RATE_FROM_BASE,
    )

    (output / POLICY_FILE).unlink(missing_ok=True)  # Those of an earlier model in this directory.
    if scored := score_examples(dev, output):
        calibration = fit_calibration(scored, calibration)
    save_calibration(output, calibration)
    outcome = FineTuningResult(
        len(kept),
        len(dev),
        unseen,
        "accuracy on right or not" if task == "grade" else "word macro-F1",
        before,
        _measure_model(task, dev, output) if dev else None,
        # Thresholds from questions that the model has seen would promise too much for new ones.
        has_thresholds=task == "grade" and unseen and fit_thresholds(dev, output),
    )
    (output / CARD_FILE).write_text(_format_card(task, data_name, start, epochs, outcome), encoding="utf-8")
    return outcome


def fit_thresholds(held_out: Sequence[LabelledAnswer], model: Path) -> bool:
    """Fit and store the review thresholds, if there are enough answers for it."""
    try:
        policy = fit_review_policy(predict_cases(held_out, model=model))
    except InputError:
        return False
    save_review_policy(policy, model)
    return True


def _check_output(output: Path, start: Path | None) -> None:
    if output.is_file():
        raise InputError("answer_training.output_is_file", path=output)
    if start and output.resolve() == start.resolve():
        raise InputError("answer_training.output_is_start", path=output)


def _split_train_dev(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example], bool]:
    questions = list(dict.fromkeys(get_question_key(example.answer) for example in examples))
    unseen = len(questions) >= _MIN_QUESTIONS
    # Identical answers stay on one side.
    keys = [get_question_key(e.answer) if unseen else (e.answer.question, e.answer.answer) for e in examples]
    units = list(dict.fromkeys(keys))
    held = set(random.Random(0).sample(units, min(math.ceil(share * len(units)), len(units) - 1)))
    pairs = list(zip(examples, keys, strict=True))
    return [e for e, key in pairs if key not in held], [e for e, key in pairs if key in held], unseen


def _measure_model(task: Task, held_out: Sequence[Example], model: Path) -> float:
    if task == "focus":
        return evaluate_focus(held_out, find_foci((e.answer for e in held_out), model=model))[
            "model"
        ].macro_f1
    return evaluate(predict_cases(held_out, model=model), marks=()).scores["model"].accuracy["right_or_not"]


def describe_result(task: Task, outcome: FineTuningResult) -> list[str]:
    """Say in sentences how training went."""
    lines = [f"Trained on {outcome.trained_on:,} answers."]
    if outcome.after is not None:
        which = "to questions that training never saw" if outcome.unseen_questions else "that were held out"
        before = "" if outcome.before is None else f", against {outcome.before:.1%} before training"
        lines.append(
            f"On {outcome.held_out:,} answers {which}, {outcome.measure} is {outcome.after:.1%}{before}."
        )
        if task == "grade":
            lines.append("The calibration was fitted on the same answers, so this is a little optimistic.")
    if not outcome.has_thresholds:
        lines.append(
            "The model has no review thresholds, which take 100 held-out answers to unseen questions. "
            "When it grades, a question's answers go to review until you have marked some."
        )
    return lines


def _format_card(
    task: Task, data_name: str, start: Path | None, epochs: int, outcome: FineTuningResult
) -> str:
    origin = "It starts from the base model alone."
    if start:
        name = (
            f"rhema's shipped `{start.name}`"
            if start.parent == SHIPPED_MODELS_DIRECTORY
            else f"`{start.name}`"
        )
        origin = (
            f"It continues from {name} (digest {open_neural_model(start, TASK).digest}). "
            "The terms of the corpora named in that model's card hold for this one too."
        )
    return (
        f"# An answers model trained on {data_name}\n\n"
        f"Made by `rhema train {task}`, in {epochs} pass{'es' * (epochs > 1)} over the data. {origin}\n\n"
        f"{' '.join(describe_result(task, outcome))}\n\n"
        "One adapter both grades and finds the focus, so training one task can change the other. "
        "A model may retain traces of the answers that it was trained on: share it as you would share them.\n"
    )
