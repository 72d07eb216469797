"""The classic engine for grading: what CoMiC makes of each answer, before any mark or threshold."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from rhema.answer_model.selection import detect_question_language
from rhema.domain.answer import LABELS, Answer, Label
from rhema.domain.prediction import AnswerPrediction
from rhema.errors import InputError
from rhema.focus.classic.parsed import Parsed, batches
from rhema.grading import review
from rhema.grading.classic import evidence
from rhema.grading.classic.comparison import Comparer
from rhema.grading.classic.lexicon import SOURCES, lexicon
from rhema.grading.classic.model import Comic, load_comic
from rhema.grading.classic.neighbours import CLASSES, Matrix, share_correct, stepped, votes
from rhema.i18n import Message
from rhema.linguistics.pipelines import require_classic_dependencies
from rhema.text.language import Language, detect_unambiguous_language

log = logging.getLogger(__name__)

#: Of the neighbours that were not correct, the share with part marks that puts a zero in doubt.
_PART_SHARE = 0.2


def after_marks(fitted: review.ReviewPolicy) -> review.ReviewPolicy:
    """Let nothing stand without marks. No vote tells a right answer in other words from a wrong one."""
    table = fitted.get_table("reference")
    rows = dict(zip(table.marks, table.thresholds, strict=True))
    marks = [count for count in rows if count >= review.MARKS_FOR_OPEN]
    restricted = review.ThresholdTable(marks, table.agreements, [rows[count] for count in marks])
    return review.ReviewPolicy({"reference": restricted}) if marks else review.UNFITTED


def predict_answers(
    answers: Iterable[Answer], model: Path | None = None, language: Language | None = None
) -> Iterator[AnswerPrediction]:
    """Read answers lazily and in order. Each needs at least one reference."""
    require_classic_dependencies()
    return read_with(load_comic(model), answers, language)


def read_with(
    comic: Comic, answers: Iterable[Answer], language: Language | None = None
) -> Iterator[AnswerPrediction]:
    for batch in batches(answers):
        if not all(item.reference for item in batch):
            raise InputError("grading.no_reference")
        spoken = [language or detect_question_language(item) for item in batch]
        readings = {
            each: _read([item for item, own in zip(batch, spoken, strict=True) if own == each], each, comic)
            for each in dict.fromkeys(spoken)
        }
        yield from (next(readings[own]) for own in spoken)


def _read(answers: Sequence[Answer], language: str, comic: Comic) -> Iterator[AnswerPrediction]:
    require_classic_dependencies(language)
    size = lexicon(language).size
    # The features mean the same in both languages, so one's training answers can stand in for the other's.
    memory = comic.memories.get(language) or next(iter(comic.memories.values()))
    trained = language in comic.memories
    if trained and size != memory.lexicon:
        _note_edition(language, size, memory.lexicon)
    comparer = Comparer(Parsed(answers, language))
    comparisons = [comparer.compare(item) for item in answers]
    focus = comic.focus[language]
    rows = [
        each.features + (comparer.focused(item, each, focus) if memory.uses_focus else [])
        for item, each in zip(answers, comparisons, strict=True)
    ]
    (cast,) = votes(memory.features, memory.classes, stepped(rows), [memory.neighbours])
    for item, comparison, row, own in zip(answers, comparisons, rows, cast, strict=True):
        aligned = comparison.aligned
        right = float(share_correct(own))
        shares: dict[Label, float] = (
            {"correct": right, "incorrect": 1 - right} if item.answer.strip() else {"no_answer": 1.0}
        )
        doubtful = evidence.may_differ(aligned) if right > 0.5 else _may_earn_part(own)
        yield AnswerPrediction(
            dict.fromkeys(LABELS, 0.0) | shares,
            comparer.focus(item.question, item.answer, focus),
            evidence.missing(aligned),
            aligned.answer.text.vectors.sum(axis=0) / np.float32(max(1, len(aligned.answer.text.words))),
            whole=trained and not doubtful and detect_unambiguous_language(item.answer) in (None, language),
            alignment=evidence.shown(aligned, row),
        )


def _may_earn_part(cast: Matrix) -> bool:
    """CoMiC gives no part marks. Where answers like this one often earned some, the teacher decides."""
    short = cast.sum() - cast[CLASSES.index("correct")]
    return bool(cast[CLASSES.index("partial")] > _PART_SHARE * short)


@cache
def _note_edition(language: str, size: int, expected: int) -> None:
    log.warning(Message("grading.lexicon_differs", name=SOURCES[language].name, size=size, expected=expected))
