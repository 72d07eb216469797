"""The focus engines behind one interface."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from rhema.answer_model.network import load_network
from rhema.answer_model.selection import get_model_digest, select_model_path
from rhema.domain.answer import Answer
from rhema.encoder.model_directory import check_engine
from rhema.encoder.runtime import map_parallel
from rhema.errors import Failure
from rhema.text.language import Language, check_language
from rhema.text.sentences import split_sentences
from rhema.text.spans import Span
from rhema.text.word_masks import mask_to_spans

#: In characters. Few of the training answers are longer.
_MAX_UNSPLIT_LENGTH = 400
_MIN_CHUNK_LENGTH = 30

type FocusPrediction = tuple[Answer, tuple[Span, ...]] | Failure


class FocusEngine(Protocol):
    def predict(self, items: Iterable[Answer | Failure]) -> Iterator[FocusPrediction]:
        """Yield each answer with its focus, lazily and in order. Failures pass through."""

    def get_model_digest(self) -> str: ...


def load_engine(
    name: str = "neural", model: str | Path | None = None, language: Language | None = None
) -> FocusEngine:
    check_language(language)
    check_engine(name)
    engine_type = NeuralFocusEngine if name == "neural" else ClassicFocusEngine
    return engine_type(Path(model) if model else None, language)


@dataclass(frozen=True)
class NeuralFocusEngine:
    """The answers model, given no reference."""

    model: Path | None
    language: Language | None

    def predict(self, items: Iterable[Answer | Failure]) -> Iterator[FocusPrediction]:
        return map_parallel(
            lambda item: item if isinstance(item, Failure) else (item, self._predict_focus(item)), items
        )

    def get_model_digest(self) -> str:
        return get_model_digest(self.model)

    def _predict_focus(self, item: Answer) -> tuple[Span, ...]:
        words, mask = [], []
        path = select_model_path(replace(item, reference=()), self.model, self.language)
        for start, end in _split_answer(item):
            scores = load_network(path).score(item.question, item.answer[start:end], context=item.context)
            words += [Span(start + word.start, start + word.end, word.text) for word in scores.words]
            mask += scores.focus_mask
        return mask_to_spans(item.answer, words, mask)


@dataclass(frozen=True)
class ClassicFocusEngine:
    model: Path | None
    language: Language | None

    def predict(self, items: Iterable[Answer | Failure]) -> Iterator[FocusPrediction]:
        from rhema.focus.classic.engine import mark_answers

        return mark_answers(items, self.model, self.language)

    def get_model_digest(self) -> str:
        from rhema.focus.classic.model import open_focus

        return open_focus(self.model).digest


def _split_answer(item: Answer) -> Iterator[tuple[int, int]]:
    """Split a long answer into sentences, joining short ones. In one piece, the model misses its focus."""
    # The question may be encoded again with each chunk, so a long one gets fewer chunks.
    start, min_length = 0, max(_MIN_CHUNK_LENGTH, (len(item.context) + len(item.question)) // 4)
    if len(item.answer) > _MAX_UNSPLIT_LENGTH:
        for sentence in split_sentences(item.answer)[1:]:
            if sentence.start - start >= min_length:
                yield start, sentence.start
                start = sentence.start
    if item.answer[start:].strip():
        yield start, len(item.answer)
