"""spaCy's English and German pipelines. Each is loaded once, and parses for one thread at a time."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rhema.errors import ModelError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PIPELINES = {"en": "en_core_web_md", "de": "de_core_news_md"}

#: A text, or a tuple of words that the parse is to keep as its tokens.
Text = str | tuple[str, ...]

_SURROGATE = re.compile("[\ud800-\udfff]")
# Parsing adds to a pipeline's vocabulary, which is not safe from several threads.
_lock = threading.RLock()


def require_classic_dependencies(*languages: str) -> None:
    """Raise a `ModelError` that names the packages missing for `languages`, and their install command."""
    names = [name for name in ("spacy", "sklearn") if not find_spec(name)]
    commands = ["uv sync --extra classic"] if names else []
    for name in (PIPELINES[language] for language in languages):
        if not find_spec(name):
            names.append(name)
            commands.append(f"uv run spacy download {name}")
    if names:
        raise ModelError("linguistics.missing_dependencies", names=names, command=" && ".join(commands))


def load_pipeline(language: str) -> Language:
    """Return a language's tagger, lemmatiser, dependency parser and word vectors."""
    with _lock:
        return _load_pipeline(language)


@cache
def _load_pipeline(language: str) -> Language:
    require_classic_dependencies(language)
    import spacy

    return spacy.load(PIPELINES[language], exclude=["ner", "senter"])


def parse_texts(texts: Sequence[Text], language: str, *, one_sentence: bool = False) -> list[Doc]:
    """Parse texts, and keep nothing on disk. Many in one call are several times faster than one by one.

    A token's `idx` is its offset in a text. With `one_sentence`, the parser does not split a text.
    """
    with _lock:
        nlp = load_pipeline(language)
        docs = [_tokenize_text(nlp, text) for text in texts]
        for doc in docs if one_sentence else ():
            for token in doc:
                token.is_sent_start = token.i == 0
        parsed = list(nlp.pipe(docs, batch_size=128))
    for doc in parsed:
        doc.tensor = doc.tensor[:0].copy()  # The parser's states outweigh all the rest.
    return parsed


def _tokenize_text(nlp: Language, text: Text) -> Doc:
    """spaCy holds its strings as UTF-8, so half a surrogate pair is replaced, by one character."""
    from spacy.tokens import Doc

    if isinstance(text, str):
        return nlp.make_doc(_SURROGATE.sub("\ufffd", text))
    return Doc(nlp.vocab, [_SURROGATE.sub("\ufffd", word) for word in text])
