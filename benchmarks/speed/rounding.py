"""What 8 bits cost in accuracy, on development data. The float model is the same graph, unrounded."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measure import print_note, print_row, print_table_header
from benchmarks.speed.versus import compute_accuracy, grade_examples, map_essays
from rhema.answer_model.selection import detect_question_language
from rhema.argument.metrics import dev_score
from rhema.encoder.devices import select_cpu_device

_SOURCES = ("scientsbank", "beetle", "saf-de", "written")


def _predict_on_device(device: str, essays: dict, answers: dict) -> tuple[dict, dict]:
    os.environ["RHEMA_DEVICE"] = device
    return (
        {name: map_essays(gold) for name, gold in essays.items()},
        {
            name: [grade.label == "correct" for grade in grade_examples(gold)]
            for name, gold in answers.items()
        },
    )


def run_rounding(inputs: Inputs) -> None:
    if not inputs.corpora:
        print_note("The accuracy of 8 bits is not measured without RHEMA_CORPORA.")
        return
    essays, answers = {}, {}
    for language, name in (("en", "English"), ("de", "German")):
        dev = [
            e
            for part, essays_of_part in inputs.parts[language].items()
            if part.endswith("-dev")
            for e in essays_of_part
        ]
        essays[name] = dev[: inputs.choose_size(len(dev), 1)]
        dev = [
            e for e in inputs.dev if e.source in _SOURCES and detect_question_language(e.answer) == language
        ]
        answers[name] = dev if inputs.full else dev[: inputs.choose_size(800, 4)]
    results = []
    for device in ("cpu-float", "cpu"):  # A process keeps the models that it has loaded.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results.append(pool.submit(_predict_on_device, device, essays, answers).result())
    (float_essays, float_answers), (rounded_essays, rounded_answers) = results

    def print_scores(name: str, exact: float, rounded: float, same: float) -> None:
        change = 100 * (rounded - exact)
        print_row(
            name,
            f"{exact:.1%}",
            f"{rounded:.1%}",
            f"{change:+.1f}",
            f"{same:.1%}",
        )

    print_table_header(
        "Accuracy in 8 bits",
        "development data",
        "float32",
        select_cpu_device().numbers,
        "points",
        "agreement",
    )
    for name, gold in essays.items():
        exact, rounded = float_essays[name], rounded_essays[name]
        scores = zip(dev_score(gold, exact), dev_score(gold, rounded), dev_score(exact, rounded), strict=True)
        for part, figures in zip(("components", "relations"), scores, strict=True):
            print_scores(f"{len(gold)} {name} essays, exact F1 of {part}", *figures)
    for name, gold in answers.items():
        exact, rounded = float_answers[name], rounded_answers[name]
        figures = (
            compute_accuracy(gold, exact),
            compute_accuracy(gold, rounded),
            np.equal(exact, rounded).mean(),
        )
        print_scores(f"{len(gold)} {name} answers, right or not", *figures)
