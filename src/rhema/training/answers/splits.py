"""Which examples are for training, which for development, and which test the focus.

Development holds out whole questions, since every teacher's question is new to the model.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from rhema.training.answers import corpora
from rhema.training.answers.example import Example, is_in_hash_share

#: The share of each corpus's questions that is held out, and the most answers kept for one of them.
_HELD_OUT = {
    "scientsbank": (0.1, 60),
    "beetle": (0.3, 25),
    "saf-en": (0.25, 25),
    "saf-de": (0.2, 100),
    "evouna": (0.04, 2),
    "written": (0.08, 20),
    "own": (0.1, 20),
    "school": (0.05, 20),
    "college": (0.08, 20),
    "pairs": (0.08, 20),
    "criteria": (0.06, 20),
    "reading": (0.08, 20),
}
#: The project's own files, by the pool that they make up.
_PROJECT_FILES = {
    "own": ("de-pairs", "de", "en"),
    "school": ("de-school", "en-school"),
    "college": ("college",),
    "pairs": ("pairs",),
}
#: How many answers to each of Beetle's questions the English model is calibrated on.
_BEETLE_ANSWERS = 40
#: The share of the other focus-labelled students' answers that is kept from training, to test on.
_FOCUS_TEST = {"scientsbank": 0.2, "saf-de": 0.4}


@dataclass(frozen=True)
class Splits:
    train: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    focus_test: list[Example] = field(default_factory=list)


def split_corpora(root: Path, data_directory: Path | None = None) -> Splits:
    """Split the public corpora below `root`, and the answers in `data_directory`."""
    splits = Splits()
    examples = [
        *corpora.read_scientsbank(root),
        *corpora.read_beetle(root),
        *corpora.read_saf_english(root),
        *corpora.read_saf_german(root),
        *corpora.read_evouna(root),
        *corpora.read_written_answers(sorted((root / "answers/written").glob("*.jsonl")), "written"),
    ]
    if data_directory:
        examples = list(corpora.add_criterion_labels(examples, root, data_directory))
        criteria_files = [
            root / "answers/criteria/written.jsonl",
            *sorted(data_directory.glob("criteria/*.jsonl")),
        ]
        examples += corpora.read_written_criteria(criteria_files)
        for source, names in _PROJECT_FILES.items():
            examples += corpora.read_written_answers(
                (data_directory / f"{name}.jsonl" for name in names), source
            )
    for (source, question), group in group_examples_by_question(examples).items():
        share, most = _HELD_OUT[source]
        if is_in_hash_share(group[0].answer.context or question, share):
            random.Random(0).shuffle(group)
            splits.dev.extend(sorted(group, key=lambda example: example.focus is None)[:most])
            continue
        for example in group:
            tests = example.focus is not None and is_in_hash_share(
                example.answer.answer, _FOCUS_TEST.get(source, 0)
            )
            (splits.focus_test if tests else splits.train).append(example)
    # A stock question may stand in two corpora, and be held out of one only.
    trained = {(example.answer.question, example.answer.reference) for example in splits.train}
    splits.dev[:] = [e for e in splits.dev if (e.answer.question, e.answer.reference) not in trained]
    if data_directory:
        splits.train[:] = corpora.add_focus_labels(splits.train, data_directory / "focus/students.jsonl")
    splits.train.extend(corpora.read_pawsx(root))
    if data_directory:
        splits.train.extend(corpora.read_xnli(root))
    trees = corpora.read_qud_hesse(root)
    reports = sorted({_get_report_name(example) for example in trees})
    for example in trees:
        # Of every six reports in alphabetical order, one is for the test. Two more are for development.
        index = reports.index(_get_report_name(example))
        part = splits.focus_test if index % 6 == 2 else splits.dev if index % 12 == 5 else splits.train
        part.append(example)
    return splits


def load_dev_examples(root: Path, data_directory: Path | None = None) -> list[Example]:
    """Return the graded answers to held-out questions."""
    return [example for example in split_corpora(root, data_directory).dev if example.graded]


def load_calibration_examples(root: Path, language: str) -> list[Example]:
    """Return real students' answers to questions that a language's model never saw, to calibrate it on.

    The model-written answers are left out: they are built to defeat word overlap, and real ones are not.
    """
    held_out = load_dev_examples(root)
    if language == "de":  # One German question is too little, and this model reads English too.
        return [e for e in held_out if e.source in ("scientsbank", "beetle", "saf-en", "saf-de")]
    rng = random.Random(0)
    subject = [
        e
        for group in group_examples_by_question(corpora.read_beetle(root)).values()
        for e in _sample_answers(group, rng)
    ]
    return [e for e in held_out if e.source in ("scientsbank", "saf-en")] + subject


def _sample_answers(examples: list[Example], rng: random.Random) -> list[Example]:
    return rng.sample(examples, min(len(examples), _BEETLE_ANSWERS))


def group_examples_by_question(examples: Iterable[Example]) -> dict[tuple[str, str], list[Example]]:
    questions = defaultdict(list)
    for example in examples:
        questions[example.source, example.answer.context + example.answer.question].append(example)
    return questions


def _get_report_name(example: Example) -> str:
    return example.answer.id.partition(":")[0]
