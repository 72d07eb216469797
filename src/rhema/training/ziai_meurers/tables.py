"""The paper's tables, on the corpora that stand in for CREG."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from rhema.domain.answer import Answer
from rhema.focus.classic.model import FocusModel
from rhema.focus.classic.parsed import Parsed
from rhema.linguistics.cache import parse_cached
from rhema.training.papers import format_table
from rhema.training.ziai_meurers import comic_table
from rhema.training.ziai_meurers.comic_table import ComicTableRow, cross_validated, measure
from rhema.training.ziai_meurers.corpora import UNSEEN_ANSWERS, Corpus, targets
from rhema.training.ziai_meurers.figures import percent
from rhema.training.ziai_meurers.focus_fit import FocusExample, Words, contiguous, create_focus_examples
from rhema.training.ziai_meurers.focus_table import focus_table
from rhema.training.ziai_meurers.folds import folds
from rhema.training.ziai_meurers.syntax_check import PARTS, check_syntax

_FOCUS_FOLDS = 5


def syntax_table(root: Path) -> str:
    rows = []
    for part, files in PARTS.items():
        scores = check_syntax(root / "focus/topological-fields", files)
        shares = (scores.nearest_field, scores.field_f1, scores.parent)
        rows.append([f"{part} ({', '.join(files)})", str(scores.sentences), *map(percent, shares)])
    header = ["part", "sentences", "nearest field", "field F1", "parent constituent"]
    return format_table("Topological fields and constituents", header, rows)


def load_focus_examples(corpus: Corpus) -> list[FocusExample]:
    # What the written answers mark in a long reference is the part needed for full marks, not its focus.
    items = corpus.marked() + (targets(corpus.train) if corpus.tests else [])
    return create_focus_examples(
        items, Parsed((item.answer for item in items), corpus.language, parse_cached)
    )


def focus_tables(lessons: dict[str, list[FocusExample]]) -> Iterator[str]:
    for name, own in lessons.items():
        if own:
            # Only the question trees have ids with a colon, and what stands before it is the report.
            answers = [lesson.item.answer for lesson in own]
            groups = [item.id.partition(":")[0] if ":" in item.id else item.question for item in answers]
            yield focus_table(name, own, folds(groups))


def unseen_focus(lessons: Sequence[FocusExample]) -> Callable[[Answer], FocusModel]:
    """Give each answer a focus classifier that saw no answer to its question."""

    def fold(item: Answer) -> int:
        return zlib.crc32(item.question.encode()) % _FOCUS_FOLDS

    words, own = Words(lessons), np.array([fold(lesson.item.answer) for lesson in lessons])
    models = [
        contiguous(words.fit(own != held), list(compress(lessons, own != held)))
        for held in range(_FOCUS_FOLDS)
    ]
    return lambda item: models[fold(item)]


def comic_tables(
    corpora: Sequence[Corpus], lessons: dict[str, list[FocusExample]], *, neural: bool
) -> Iterator[str]:
    graded = [corpus for corpus in corpora if corpus.train[0].graded]
    focus_for = {
        language: unseen_focus([each for c in graded if c.language == language for each in lessons[c.name]])
        for language in dict.fromkeys(corpus.language for corpus in graded)
    }
    rows = [row for corpus in graded for row in _rows(corpus, focus_for[corpus.language], neural)]
    yield comic_table.comic_table(rows)
    on_semeval = [row for row in rows if row.name.startswith(("SciEntsBank, unseen", "Beetle, unseen"))]
    yield comic_table.three_way_table(on_semeval)


def _rows(corpus: Corpus, focus_for: Callable[[Answer], FocusModel], neural: bool) -> Iterator[ComicTableRow]:
    train = measure(corpus.train, corpus.language, focus_for)
    by_question = folds([example.answer.question for example in corpus.train])
    if not corpus.tests:
        yield cross_validated(f"{corpus.name}, ten folds by question", train, by_question)
        return
    by_answer = folds(range(len(corpus.train)))
    yield cross_validated(f"{corpus.name}, ten folds", train, by_answer)
    for name, examples in corpus.tests.items():
        test = measure(examples, corpus.language, focus_for)
        row = comic_table.tested(
            f"{corpus.name}, {name}", train, by_answer if name == UNSEEN_ANSWERS else by_question, test
        )
        yield comic_table.with_neural(row, examples) if neural else row
    if marked := [e for e in corpus.train if e.focus is not None and e.core is not None]:
        data = measure(marked, corpus.language, focus_for)
        yield cross_validated(f"{corpus.name} with marked focus, ten folds", data, folds(range(len(marked))))
