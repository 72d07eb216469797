"""The classic engine for focus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rhema.answer_model.selection import detect_question_language
from rhema.domain.answer import Answer
from rhema.errors import Failure
from rhema.focus.classic.model import FocusModel, load_models
from rhema.focus.classic.parsed import Parsed, batches
from rhema.i18n import Message
from rhema.linguistics.pipelines import require_classic_dependencies
from rhema.text.language import Language
from rhema.text.spans import Span

Marked = tuple[Answer, tuple[Span, ...]]


def mark_answers(
    items: Iterable[Answer | Failure], model: Path | None = None, language: Language | None = None
) -> Iterator[Marked | Failure]:
    """Yield each answer with its focus, lazily and in order."""
    require_classic_dependencies()
    models = load_models(model)
    bare = (item if isinstance(item, Failure) else replace(item, reference=()) for item in items)
    return (result for batch in batches(bare) for result in _mark(batch, models, language))


def _mark(
    batch: Sequence[Answer | Failure], models: Mapping[str, FocusModel], language: Language | None
) -> Iterator[Marked | Failure]:
    spoken = {item: language or detect_question_language(item) for item in batch if isinstance(item, Answer)}
    parsed = {
        each: Parsed((item for item in spoken if spoken[item] == each), each)
        for each in models.keys() & spoken.values()
    }
    for item in batch:
        if isinstance(item, Failure):
            yield item
        elif (own := spoken[item]) in models:
            yield item, models[own].focus(item.answer, parsed[own].describe(item.question, item.answer))
        else:
            yield Failure(item.id, Message("focus.untrained_language", language=own))
