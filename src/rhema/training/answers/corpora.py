"""The public corpora, each from its directory below the root of the corpora."""

import csv
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from rhema.answer_model.network import ABSENT, CONTRADICTED, MET
from rhema.domain.answer import Answer
from rhema.domain.labelled_answer import CORRECT, NOT_CORRECT, get_labels_for_score
from rhema.formats.corpora.qud import read_qud
from rhema.formats.corpora.semeval import read_semeval
from rhema.formats.files import read_text
from rhema.text.spans import Span
from rhema.training.answers.example import Example, LabelledCriterion

_VERDICTS = {1: frozenset({MET}), 0: frozenset({ABSENT}), -1: frozenset({CONTRADICTED})}
_EVOUNA_SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


def _read_records(path: Path) -> list[dict]:
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def _create_spans(text: str, pairs: Iterable[list[int]] | None) -> tuple[Span, ...] | None:
    return None if pairs is None else tuple(Span.of(text, start, end) for start, end in pairs)


def read_scientsbank(root: Path, test: str | None = None) -> list[Example]:
    """Read the training split with its focus labels, or the test of unseen answers, questions or domains."""
    directory = f"test/3way/sciEntsBank/test-unseen-{test}" if test else "training/3way/sciEntsBank"
    focus = {
        row["id"]: row["focus"] for row in _read_records(root / "focus/student-answers.jsonl") if "id" in row
    }
    return [
        replace(
            Example.of(item, "scientsbank"),
            focus=_create_spans(item.answer.answer, focus.get(item.answer.id)),
        )
        for item in read_semeval(root / "answers/semeval2013" / directory)
    ]


def read_beetle(root: Path) -> list[Example]:
    items = read_semeval(root / "answers/semeval2013/training/3way/beetle")
    return [Example.of(item, "beetle") for item in items]


def read_saf_english(root: Path) -> list[Example]:
    return [Example.of(item, "saf-en") for item in read_semeval(root / "answers/saf/SAF2_0/training")]


def read_saf_german(root: Path) -> list[Example]:
    rows = _read_records(root / "focus/student-answers.jsonl")
    focus = {(row["file"], row["index"]): row["focus"] for row in rows if row["corpus"] == "saf"}
    return [
        replace(
            Example.of(item, "saf-de"),
            focus=_create_spans(item.answer.answer, focus.get((file.name, index))),
            label_id=f"{file.stem}#{index}",
        )
        for file in sorted((root / "answers/saf/training/german").glob("*.xml"))
        for index, item in enumerate(read_semeval(file))
    ]


def read_evouna(root: Path) -> Iterator[Example]:
    """Read the verdicts on short answers. A question with many aliases for its answer has junk among them."""
    for name in ("NQ", "TQ"):
        for row in json.loads(read_text(root / f"answers/evouna/{name}.json")):
            references = tuple(str(row["golden_answer"]).split("/"))
            if row["improper"] or len(references) > 2:
                continue
            for system in _EVOUNA_SYSTEMS:
                text, verdict = row.get(f"answer_{system}"), row.get(f"judge_{system}")
                if isinstance(text, str) and len(text) < 160 and isinstance(verdict, bool):
                    answer = Answer(row["question"], text, references)
                    yield Example(answer, CORRECT if verdict else NOT_CORRECT, source="evouna")


def read_pawsx(root: Path) -> Iterator[Example]:
    """Read paraphrases, and look-alikes with swapped roles, as answers to no question."""
    for language in ("en", "de"):
        for line in read_text(root / f"answers/pawsx/dev-{language}.tsv").splitlines():
            first, second, same = line.split("\t")
            if not {first, second} & {"", "NS"}:
                labels = CORRECT if same == "1" else NOT_CORRECT
                yield Example(Answer("", second, (first,)), labels, source="pawsx")


def read_written_answers(files: Iterable[Path], source: str) -> Iterator[Example]:
    """Read model-written, model-labelled answers: one JSON object a line."""
    for file in files:
        for row in _read_records(file):
            yield Example(
                Answer(row["question"], row["answer"], (row["reference"],), id=row.get("kind", "")),
                frozenset({row["label"]}),
                row.get("score"),
                _create_spans(row["answer"], row.get("focus")),
                source,
                _create_spans(row["reference"], row.get("reference_focus")),
            )


def read_written_criteria(files: Iterable[Path]) -> Iterator[Example]:
    """Read model-written answers with a model-labelled verdict and evidence for each criterion."""
    for row in (row for file in files for row in _read_records(file)):
        for item in row["answers"]:
            criteria = []
            for index, (text, label) in enumerate(zip(row["criteria"], item["labels"], strict=True)):
                ranges = [
                    [span["start"], span["end"]] for span in item["evidence"] if span["criterion"] == index
                ]
                criteria.append(
                    LabelledCriterion(text, _VERDICTS[label], _create_spans(item["answer"], ranges or None))
                )
            answer = Answer(row["question"], item["answer"], context=row.get("context", ""))
            yield Example(
                answer, source="reading" if answer.context else "criteria", criteria=tuple(criteria)
            )


def add_criterion_labels(examples: Iterable[Example], root: Path, data_directory: Path) -> Iterator[Example]:
    """Add model-labelled verdicts to real answers. The project's files name an answer by its id alone."""
    shared = _read_records(root / "answers/criteria/scientsbank.jsonl")
    texts = {row["id"]: row["criteria"] for row in shared}
    labels = {
        item["id"]: zip(row.get("criteria") or texts[row["question_id"]], item["labels"], strict=True)
        for row in (
            *shared,
            *(
                row
                for file in sorted(data_directory.glob("criteria/labels/*.jsonl"))
                for row in _read_records(file)
            ),
        )
        for item in row["answers"]
    }
    for example in examples:
        pairs = labels.get(example.label_id or example.answer.id, ())
        yield replace(
            example, criteria=tuple(LabelledCriterion(text, _VERDICTS[label]) for text, label in pairs)
        )


def read_xnli(root: Path) -> Iterator[Example]:
    """Read entailment pairs as answers to no question, with the hypothesis as their criterion."""
    verdicts = {"entailment": _VERDICTS[1], "neutral": _VERDICTS[0], "contradiction": _VERDICTS[-1]}
    for language in ("en", "de"):
        rows = [
            line.split("\t") for line in read_text(root / f"answers/xnli/dev-{language}.tsv").splitlines()
        ]
        for premise, group in groupby(rows, key=itemgetter(0)):
            criteria = tuple(LabelledCriterion(text, verdicts[label]) for _, text, label in group)
            yield Example(Answer("", premise), source="xnli", criteria=criteria)


def add_focus_labels(examples: Iterable[Example], labels: Path) -> Iterator[Example]:
    """Add the project's own focus labels. They name an answer by a digest, and hold none of its text."""
    focus = {row["digest"]: row["focus"] for row in _read_records(labels)}
    for example in examples:
        text = example.answer.answer
        digest = hashlib.sha256(f"{example.answer.id}\n{text}".encode()).hexdigest()[:12]
        yield replace(example, focus=_create_spans(text, focus[digest])) if digest in focus else example


def read_qud_hesse(root: Path) -> list[Example]:
    return [Example.of(item, "qud-hesse") for item in read_qud(root / "focus/qud-hesse")]


def read_alice(root: Path) -> Iterator[Example]:
    """Read German school science, with levels from 0 to 2. For testing only."""
    for row in csv.DictReader(read_text(root / "answers/alice/sample.csv").splitlines(keepends=True)):
        score = int(row["level"]) / 2
        answer = Answer(row["question"], row["answer"], (row["reference"],))
        yield Example(answer, get_labels_for_score(score), score, source="alice")


def read_mohler(root: Path) -> Iterator[Example]:
    """Read computer science, scored from 0 to 5, less the excluded questions. For testing only."""
    data = root / "answers/mohler/data"

    def lines(name: str) -> list[tuple[str, str]]:
        text = re.sub(r"(<br>)+", " ", read_text(data / "raw" / name))
        return [line.strip().partition(" ")[::2] for line in text.split("\n") if line.strip()]

    questions, references = dict(lines("questions")), dict(lines("answers"))
    for name in read_text(data / "docs/files").split():
        if not name.startswith("#"):
            marks = read_text(data / "scores" / name / "ave").split()
            for (_, text), mark in zip(lines(name), marks, strict=True):
                answer = Answer(questions[name], text, (references[name],), points=5)
                yield Example(answer, get_labels_for_score(float(mark) / 5), float(mark) / 5, source="mohler")
