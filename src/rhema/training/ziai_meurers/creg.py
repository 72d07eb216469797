"""The paper's own protocol (sections 5.1 and 8.1), for someone who holds CREG."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rhema.domain.answer import normalize_text
from rhema.domain.labelled_answer import LabelledAnswer
from rhema.errors import InputError
from rhema.focus.classic.parsed import Parsed
from rhema.formats.corpora.creg import read_creg
from rhema.formats.corpora.focus_answers import parse_focus_brackets, read_focus_corpus
from rhema.linguistics.cache import parse_cached
from rhema.training.answers.example import Example, is_in_hash_share
from rhema.training.ziai_meurers.comic_table import FOUND, comic_table, cross_validated, measure, tested
from rhema.training.ziai_meurers.corpora import UNSEEN_ANSWERS, UNSEEN_QUESTIONS, targets
from rhema.training.ziai_meurers.focus_fit import Words, create_focus_examples
from rhema.training.ziai_meurers.focus_table import focus_table
from rhema.training.ziai_meurers.folds import FOLDS, folds

#: The shares that give test sets of about the paper's sizes from CREG-5K: of its questions, and of the rest.
_QUESTIONS, _ANSWERS = 0.22, 0.25
_PAPER = """The paper has, for CoMiC and +Focus: 83.2 and 82.3 in ten folds, 80.6 and 80.5 on unseen
answers, 77.4 and 78.4 on unseen questions. With given focus, leaving one out,
De Kuthy et al. (2016) have 83.2 and 85.6.
"""


def creg_tables(graded: Path, focus: Path, tests: tuple[Path, Path] | None = None) -> Iterator[str]:
    """`tests` are the files of unseen answers and of unseen questions. Without them, both are drawn."""
    everything = _graded(graded)
    held = dict(
        zip(
            (UNSEEN_ANSWERS, UNSEEN_QUESTIONS),
            map(_graded, tests) if tests else _draw(everything),
            strict=True,
        )
    )
    marked = _marked(focus)
    new_questions = {example.answer.question for example in held[UNSEEN_QUESTIONS]}

    def apart(examples: Sequence[Example], *others: Sequence[Example]) -> list[Example]:
        taken = {_key(example) for other in others for example in other}
        return [e for e in examples if _key(e) not in taken and e.answer.question not in new_questions]

    # Neither classifier sees a test answer, and CoMiC is trained on none that the focus classifier saw.
    for_focus = apart(marked, *held.values())
    train = apart(everything, marked, *held.values())
    for name, part in {"focus": for_focus, "CoMiC": train}.items():
        if len(part) < FOLDS:
            raise InputError("papers.too_few_for_folds", fold_count=FOLDS, system=name, count=len(part))

    items = [example.focus_only() for example in for_focus] + targets(for_focus)
    lessons = create_focus_examples(items, Parsed((item.answer for item in items), "de", parse_cached))
    yield focus_table("CREG", lessons, folds(range(len(lessons))), on_creg=True)

    model = Words(lessons).fit(np.ones(len(lessons), bool), unskew=False)
    known = measure(train, "de", lambda _: model)
    cuts = {
        UNSEEN_ANSWERS: folds(range(len(train))),
        UNSEEN_QUESTIONS: folds([e.answer.question for e in train]),
    }
    rows = [cross_validated("ten folds", known, cuts[UNSEEN_ANSWERS])]
    rows += [
        tested(name, known, cuts[name], measure(part, "de", lambda _: model))
        for name, part in held.items()
        if part
    ]
    if oracle := [example for example in marked if example.graded and example.core is not None]:
        data = measure(oracle, "de", lambda _: model)
        del data.features[FOUND]  # The classifier has seen these answers.
        rows.append(cross_validated("marked focus, leaving one out", data, np.arange(len(oracle))))
    yield f"{comic_table(rows)}\n{_PAPER}"


def _key(item: LabelledAnswer) -> tuple[str, str]:
    return normalize_text(item.answer.question), normalize_text(item.answer.answer)


def _graded(path: Path) -> list[Example]:
    return [example for item in read_creg(path) if (example := Example.of(item, "creg")).graded]


def _draw(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    questions = [e for e in examples if is_in_hash_share(e.answer.question, _QUESTIONS)]
    rest = (e for e in examples if not is_in_hash_share(e.answer.question, _QUESTIONS))
    return [e for e in rest if is_in_hash_share(" ".join(_key(e)), _ANSWERS)], questions


def _marked(path: Path) -> list[Example]:
    """An answer keeps one reference: the first whose focus is marked, if there is one."""
    items, failures = read_focus_corpus(path)
    if failures:
        raise InputError("papers.invalid_item", path=path, id=failures[0].id, cause=failures[0].error)
    examples = []
    for item in items:
        example = Example.of(item, "creg")
        for text, spans in map(parse_focus_brackets, reversed(item.answer.reference)):
            if spans:
                example = replace(example, answer=replace(item.answer, reference=(text,)), core=spans)
        examples.append(example)
    return examples
