"""Four whole jobs, against the full base encoder in transformers or against grading afresh."""

import json
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import rhema
from benchmarks.speed import rivals
from benchmarks.speed.inputs import (
    ROOT,
    Inputs,
    generate_puddle_answers,
    load_own_essays,
    to_unmarked_answers,
)
from benchmarks.speed.measure import (
    collect_results,
    format_duration,
    print_note,
    print_row,
    print_table_header,
    time_call,
)
from rhema.formats.answers import read_answers
from rhema.grading.engine import load_engine
from rhema.grading.grade import read_questions
from rhema.grading.pipeline import revise_grader
from rhema.grading.schemes.parser import parse_mark_scheme

#: How many batches the rival encodes without `--full`.
SAMPLED_BATCH_COUNT = 10
QUESTION = "Why does a puddle dry up faster on a hot day?"
SCHEME = """The water particles gain energy from the warm surroundings (1)
More of the particles move fast enough to leave the surface (1)
The liquid water turns into vapour more quickly (1)
{} (1)"""
OLD_CRITERION = "The vapour spreads out into the air"
NEW_CRITERION = "Warm air can take up more vapour than cold air"


def _print_ratio(name: str, baseline_seconds: float, seconds: float) -> None:
    print_row(name, *map(format_duration, (baseline_seconds, seconds)), f"{baseline_seconds / seconds:.1f}x")


def _compare(
    inputs: Inputs,
    name: str,
    run: Callable[[], Iterable],
    model_name: str,
    sequences: Sequence[list[int]],
    batch_size: int,
) -> None:
    seconds, _ = time_call(lambda: collect_results(run()))
    sample = inputs.sample_batches(sequences, batch_size, SAMPLED_BATCH_COUNT, len)
    sample_seconds = rivals.time_encoder(rivals.get_base_model(model_name), sample, batch_size)
    scale = sum(map(len, sequences)) / sum(map(len, sample))
    _print_ratio(f"{name} ({len(sample):,} of {len(sequences):,} passes)", sample_seconds * scale, seconds)


def _load_pupil_essays(inputs: Inputs, count: int) -> list[str]:
    if not inputs.corpora:
        return [essay.text for essay in load_own_essays("en", count)]
    lines = (inputs.corpora / "essays/persuade-spans/dev.jsonl").read_bytes().splitlines()
    return [json.loads(line)["text"] for line in random.Random(0).sample(lines, count)]


def _load_class_tests() -> list[rhema.Answer]:
    key_paths = sorted(ROOT.glob("data/answers/class-tests/test/english-*-key.csv"))
    tables = (read_answers(path.with_name(path.name.replace("-key", "")), path) for path in key_paths)
    return [replace(item, mark=None) for table in tables for item in collect_results(table)]


def _list_criteria(item: rhema.Answer) -> list[str]:
    schemes = (
        parse_mark_scheme(text, question=item.question, max_points=item.points) for text in item.reference
    )
    groups = (group for scheme in schemes for group in scheme.criterion_groups)
    return [criterion.text for group in groups for criterion in group.criteria]


def _time_changed_criterion(count: int) -> None:
    """The desk calls `revise_grader` when the teacher edits a scheme."""
    old_scheme, new_scheme = SCHEME.format(OLD_CRITERION), SCHEME.format(NEW_CRITERION)
    answers = [
        rhema.Answer(QUESTION, text, (old_scheme,), points=4) for text in generate_puddle_answers(count)
    ]
    prediction_seconds, (grader,) = time_call(list, read_questions([answers]))
    fresh_seconds = prediction_seconds + time_call(grader.grades)[0]
    seconds, _ = time_call(
        lambda: revise_grader(grader, load_engine(), references=[new_scheme], points=4).grades()
    )
    _print_ratio(f"one of four criteria changed, {count} answers, against afresh", fresh_seconds, seconds)


def run_headline(inputs: Inputs) -> None:
    print_table_header("Whole jobs", "work", "baseline", "rhema", "ratio")
    rhema.parse_essay((ROOT / "examples/essay-en.txt").read_text("utf-8"))
    collect_results(rhema.grade_answers(read_answers(ROOT / "examples/class.csv")))

    texts = _load_pupil_essays(inputs, inputs.choose_size(200, 2))
    sequences = [ids for text in texts for ids in rivals.tokenize_essay("essay-en", text)]
    name = f"{len(texts)} pupils' essays, with parts and feedback"
    _compare(inputs, name, lambda: rhema.parse_essays(texts), "essay-en", sequences, 4)

    answers = to_unmarked_answers(inputs.load_answers(inputs.choose_size(2000, 8)))
    sequences = [rivals.tokenize_answer(item, text) for item in answers for text in item.reference]
    name = f"{len(answers):,} distinct answers to plain references"
    _compare(inputs, name, lambda: rhema.grade_answers(answers), "answers-en", sequences, 16)

    rows = _load_class_tests()[: 8 if inputs.quick else None]
    sequences = [rivals.tokenize_answer(item, text) for item in rows for text in _list_criteria(item)]
    name = f"class tests with mark schemes, {len(rows):,} answers"
    _compare(inputs, name, lambda: rhema.grade_answers(rows), "answers-en", sequences, 16)

    _time_changed_criterion(inputs.choose_size(300, 4))
    print_note(
        "rhema does all the work. The baseline of the first three rows is the base encoder alone "
        f"({rivals.get_base_model('essay-en').name} for essays, {rivals.get_base_model('answers-en').name} "
        "for answers), in transformers and float32. It runs the stated sample of its passes, and its time is "
        "scaled by tokens. In the class tests it makes a pass for every answer and criterion, also for "
        "identical answers."
    )
