"""Find the words of an answer that answer its question."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rhema.domain.answer import MAX_CHARACTERS, Answer
from rhema.domain.records import Records, to_answers
from rhema.errors import Failure, InputError
from rhema.focus.engine import FocusPrediction, load_engine
from rhema.i18n import Message
from rhema.text.language import Language
from rhema.text.spans import Span


@dataclass(frozen=True)
class Focus:
    question: str
    answer: str
    #: In order, and on word boundaries. An answer that does not address the question has none.
    focus: tuple[Span, ...]
    id: str = ""
    student: str | None = None


def find_focus(
    *,
    question: str,
    answer: str,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> Focus:
    """Find one answer's focus, with the engine's shipped model or the one in the directory `model`."""
    (result,) = find_foci([Answer(question, answer)], language=language, engine=engine, model=model)
    if isinstance(result, Failure):
        raise InputError(result.error)
    return result


def find_foci(
    answers: Iterable[Answer | Failure] | Records,
    *,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> Iterator[Focus | Failure]:
    """Yield a result for each item, in order. References are ignored."""
    items = (item if isinstance(item, Failure) else _validate_answer(item) for item in to_answers(answers))
    return map(_to_result, load_engine(engine, model, language).predict(items))


def _validate_answer(item: Answer) -> Answer | Failure:
    for name in ("question", "answer", "context"):
        if len(getattr(item, name)) > MAX_CHARACTERS:
            field = Message(f"grading.field_{name}")
            return Failure(item.id, Message("grading.text_too_long", field=field, limit=MAX_CHARACTERS))
    return item


def _to_result(prediction: FocusPrediction) -> Focus | Failure:
    if isinstance(prediction, Failure):
        return prediction
    item, focus = prediction
    return Focus(item.question, item.answer, focus, item.id, item.student)
