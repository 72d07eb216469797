"""rhema, end to end and warm, beside its rivals and beside the CPU's peak.

A slow rival reads a sample, and rhema reads that sample again for the ratio.
"""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import rhema
from benchmarks.speed import rivals
from benchmarks.speed.inputs import Inputs, to_unmarked_answers
from benchmarks.speed.measure import (
    collect_results,
    format_duration,
    print_note,
    print_row,
    print_table_header,
    time_call,
)
from rhema.argument.metrics import dev_score
from rhema.domain.labelled_answer import CORRECT
from rhema.encoder.bases import HIDDEN_SIZE, LAYER_COUNT
from rhema.encoder.devices import open_session, select_cpu_device
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.runtime import Encoder, get_thread_count, map_parallel
from rhema.training.answers.example import Example

_COLUMNS = ("against", "items", "rival", "rhema", "ratio")
_TRANSFORMERS = "the base encoder alone, transformers float32"


def map_essays(essays: Sequence[rhema.Essay]) -> list[rhema.Essay]:
    return collect_results(rhema.parse_essays(rhema.Document(essay.id, essay.text) for essay in essays))


def grade_examples(examples: Sequence[Example]) -> list[rhema.Grade]:
    return collect_results(rhema.grade_answers(to_unmarked_answers(examples)))


def compute_accuracy(examples: Sequence[Example], verdicts: Sequence[bool]) -> float:
    """Of "right or not"."""
    return float(
        np.mean([(e.labels == CORRECT) == verdict for e, verdict in zip(examples, verdicts, strict=True)])
    )


def _print_ratio(name: str, count: int, rival_seconds: float, seconds: float, *more: str) -> None:
    ratio = rival_seconds / seconds
    print_row(
        name,
        f"{count:,}",
        format_duration(rival_seconds),
        format_duration(seconds),
        f"{ratio:.{1 if ratio > 1 else 2}f}x",
        *more,
    )


def _format_core_hours(seconds: float, count: int, target_count: int) -> str:
    return f"{seconds / count * target_count * get_thread_count() / 3600:.0f} core-hours"


def run_essays(inputs: Inputs) -> None:
    print_table_header("Mapping essays", *_COLUMNS)
    notes = []
    for language, name, count, batches in (("en", "English", 200, 5), ("de", "German", 60, 2)):
        gold, base = (
            inputs.load_essays(language, inputs.choose_size(count, 2)),
            rivals.get_base_model(f"essay-{language}"),
        )
        map_essays(gold[:1])
        seconds, predicted = time_call(map_essays, gold)
        windows = partial(rivals.tokenize_essay, f"essay-{language}")

        def count_tokens(essay: rhema.Essay, windows=windows) -> int:
            return len(windows(essay.text)[0])

        sample = inputs.sample_batches(gold, 4, batches, count_tokens)
        rival_seconds = rivals.time_encoder(base, [ids for essay in sample for ids in windows(essay.text)], 4)
        _print_ratio(f"{name}: {_TRANSFORMERS}", len(sample), rival_seconds, time_call(map_essays, sample)[0])
        if language == "en":
            sample = inputs.sample_batches(gold, rivals.BATCH_SIZE, 1, lambda essay: len(essay.text))
            rival_seconds = rivals.time_generator(sample, 4 if inputs.quick else None)
            _print_ratio(
                f"{name}: flan-t5-base, forced length",
                len(sample),
                rival_seconds,
                time_call(map_essays, sample)[0],
            )
        words = sum(len(essay.text.split()) for essay in gold) // len(gold)
        notes.append(
            f"{len(gold)} {name} essays of {words} words on average take {format_duration(seconds)}. "
            f"Extrapolated, a million take {_format_core_hours(seconds, len(gold), 10**6)}."
        )
        if inputs.corpora:
            part = "test" if language == "en" else "dev"
            size = min(len(gold), len(inputs.parts[language][f"essays-{part}"]))
            scores = "{:.1%} / {:.1%}".format(*dev_score(gold[:size], predicted[:size]))
            notes[-1] += (
                f" Exact F1 of components / relations on the {size} {part} essays among them: {scores}."
            )
    for text in notes:
        print_note(text)


def run_answers(inputs: Inputs) -> None:
    gold, base = inputs.load_answers(inputs.choose_size(2000, 16)), rivals.get_base_model("answers-en")
    grade_examples(gold[:1])
    seconds, grades = time_call(grade_examples, gold)
    dev = [example for example in inputs.dev if example.source == "scientsbank"]

    def format_accuracy(examples: Sequence[Example], verdicts: Sequence[bool]) -> str:
        return f"{compute_accuracy(examples, verdicts):.1%}" if inputs.corpora else "n/a"

    def time_rhema(examples: Sequence[Example]) -> tuple[float, str]:
        rhema_seconds, predicted = (
            (seconds, grades) if len(examples) == len(gold) else time_call(grade_examples, examples)
        )
        graded = gold if len(examples) == len(gold) else examples
        return rhema_seconds, format_accuracy(graded, [grade.label == "correct" for grade in predicted])

    def count_tokens(example: Example) -> int:
        return len(rivals.tokenize_answer(example.answer, example.answer.reference[0]))

    print_table_header("Grading answers", *_COLUMNS, "rival's accuracy", "rhema's")
    sample = inputs.sample_batches(gold, 16, 8, count_tokens)
    rival_seconds = rivals.time_encoder(
        base, [rivals.tokenize_answer(e.answer, text) for e in sample for text in e.answer.reference], 16
    )
    rhema_seconds, rhema_accuracy = time_rhema(sample)
    _print_ratio(_TRANSFORMERS, len(sample), rival_seconds, rhema_seconds, "n/a", rhema_accuracy)
    for name, load, sample, fitting in (
        (
            "bart-large-mnli zero-shot",
            rivals.load_entailment_scorer,
            inputs.sample_batches(gold, rivals.BATCH_SIZE, 20, count_tokens),
            80,
        ),
        ("all-MiniLM-L6-v2 cosine", rivals.load_similarity_scorer, gold, len(dev)),
    ):
        score, fitted = load(), dev if inputs.full else dev[: inputs.choose_size(fitting, 4)]
        known = score(to_unmarked_answers(fitted)) if fitted else np.zeros(0)
        threshold = max(
            known, key=lambda threshold, f=fitted, k=known: compute_accuracy(f, k >= threshold), default=0.5
        )
        rival_seconds, scores = time_call(score, to_unmarked_answers(sample))
        rhema_seconds, rhema_accuracy = time_rhema(sample)
        _print_ratio(
            name,
            len(sample),
            rival_seconds,
            rhema_seconds,
            format_accuracy(sample, scores >= threshold),
            rhema_accuracy,
        )
    print_note(
        f"{len(gold):,} distinct answers of {np.mean([count_tokens(e) for e in gold]):.0f} tokens "
        "on average, with "
        f"question and reference, take {format_duration(seconds)}. "
        f"Extrapolated, ten million take {_format_core_hours(seconds, len(gold), 10**7)}."
    )


def _measure_matrix_rate(rows: int, inner: int, columns: int, repeats: int) -> float:
    """Return the operations a second of bare 8-bit products, on all cores, with the weights in cache."""
    text = f"""<ir_version: 10, opset_import: ["" : 18]>
        peak (uint8[{rows}, {inner}] x) => (int32[{rows}, {columns}] y) {{ y = MatMulInteger(x, w) }}"""
    model, rng = onnx.parser.parse_model(text), np.random.default_rng(0)
    weights = rng.integers(0, 127, (inner, columns), select_cpu_device().numbers)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    x = {"x": rng.integers(0, 255, (rows, inner), np.uint8)}
    with tempfile.TemporaryDirectory() as directory:
        onnx.save(model, path := Path(directory, "peak.onnx"))
        session = open_session(path)

    def multiply(_: int) -> None:
        for _ in range(repeats):
            session.run(None, x)

    seconds = min(time_call(list, map_parallel(multiply, range(get_thread_count())))[0] for _ in range(5))
    return 2 * rows * inner * columns * repeats * get_thread_count() / seconds


def run_peak(inputs: Inputs) -> None:
    shapes = ((384, HIDDEN_SIZE, 4 * HIDDEN_SIZE), (384, 4 * HIDDEN_SIZE, HIDDEN_SIZE), (1024, 1024, 1024))
    best = max(_measure_matrix_rate(*shape, inputs.choose_size(40, 1)) for shape in shapes)
    model = open_neural_model(SHIPPED_MODELS_DIRECTORY / "essay-en")
    encoder = Encoder(model)
    sequences = [
        ids
        for essay in inputs.load_essays("en", inputs.choose_size(60, 2))
        for ids in rivals.tokenize_essay("essay-en", essay.text)
    ]
    list(map_parallel(encoder.encode, sequences[: get_thread_count()]))
    seconds, _ = time_call(list, map_parallel(encoder.encode, sequences))
    tokens = sum(map(len, sequences))
    linear = 2 * LAYER_COUNT * 12 * HIDDEN_SIZE**2 * tokens / seconds
    attention = sum(4 * LAYER_COUNT * HIDDEN_SIZE * len(ids) ** 2 for ids in sequences) / seconds
    print_table_header(
        "The encoder and the CPU's 8-bit peak", "work", "10⁹ operations a second", "of the peak"
    )
    for name, rate in (
        ("bare 8-bit matrix products", best),
        (f"English essays, {tokens / seconds:,.0f} tokens a second", linear),
        ("the same, counting attention's float products too", linear + attention),
    ):
        print_row(name, f"{rate / 1e9:,.0f}", f"{rate / best:.1%}")
