"""Map essays: detect the language, score, decode, and give feedback."""

from collections.abc import Iterator
from pathlib import Path

from rhema.argument.engine import EssayEngine, load_engine, select_model_directory
from rhema.argument.feedback import add_feedback
from rhema.argument.reading import decode_essay
from rhema.domain.essay import Document, Essay
from rhema.domain.records import Records, to_documents
from rhema.encoder.model_directory import check_engine
from rhema.encoder.runtime import map_parallel
from rhema.errors import Failure, InputError, ModelError, RhemaError
from rhema.linguistics.pipelines import require_classic_dependencies
from rhema.text.language import check_language, detect_language
from rhema.text.words import find_words

MAX_WORDS, MAX_CHARACTERS = 50_000, 500_000
#: A text with fewer words makes no argument, and needs no model.
MIN_WORDS = 8


def parse_essay(
    text: str, *, language: str | None = None, engine: str = "neural", model: str | Path | None = None
) -> Essay:
    """Map one essay. The language is detected unless it is given; `model` is from `rhema train`."""
    return _map_essay(*_EngineSelector(language, engine, model).prepare_essay(Document("1", text)))


def parse_essays(
    items: Records, *, language: str | None = None, engine: str = "neural", model: str | Path | None = None
) -> Iterator[Essay | Failure]:
    """Map many essays, lazily, in order and on all cores. One that cannot be mapped gives a Failure."""
    documents, selector = to_documents(items), _EngineSelector(language, engine, model)

    def generate_jobs() -> Iterator[tuple[Essay, EssayEngine | None] | Failure]:
        for document in documents:
            try:
                yield document if isinstance(document, Failure) else selector.prepare_essay(document)
            except RhemaError as error:
                yield Failure(document.id, error.message)

    return map_parallel(lambda job: job if isinstance(job, Failure) else _map_essay(*job), generate_jobs())


class _EngineSelector:
    """The engines of one call. Each is loaded when the first essay needs it, and only tried once."""

    def __init__(self, language: str | None, engine: str, model: str | Path | None) -> None:
        check_engine(engine)
        check_language(language)
        self._language, self._engine, self._model = language, engine, model
        # What would fail for every essay fails the call.
        if engine == "classic":
            require_classic_dependencies("en")
        if model or engine == "classic":
            select_model_directory(language or "en", engine, model)
        self._engines: dict[str, EssayEngine | ModelError] = {}

    def prepare_essay(self, document: Document) -> tuple[Essay, EssayEngine | None]:
        text = document.text
        if len(text) > MAX_CHARACTERS or (word_count := len(find_words(text))) > MAX_WORDS:
            raise InputError("essay_model.too_long", max_words=MAX_WORDS, max_characters=MAX_CHARACTERS)
        essay = Essay(document.id, self._language or detect_language(text), text)
        return essay, self._get_engine(essay.language) if word_count >= MIN_WORDS else None

    def _get_engine(self, language: str) -> EssayEngine:
        if language not in self._engines:
            try:
                self._engines[language] = load_engine(language, self._engine, self._model)
            except ModelError as error:
                self._engines[language] = error
        if isinstance(engine := self._engines[language], ModelError):
            raise ModelError(engine.message)
        return engine


def _map_essay(essay: Essay, engine: EssayEngine | None) -> Essay:
    if engine is None:
        return essay
    scores = engine.score(essay.text)
    return add_feedback(decode_essay(essay, scores, **engine.alphas), scores)
