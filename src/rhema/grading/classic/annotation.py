"""Stage 1: a text's words, chunks and dependency triples, with what is known about each word."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from rhema.answer_model.numbers import find_numbers
from rhema.focus.classic.chunks import Chunk, chunks
from rhema.focus.classic.vectors import Vectors, unit, vectors
from rhema.grading.classic.lexicon import Keys, Lexicon, lexicon
from rhema.text.spans import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"})
#: Shorter words are too near to each other to be corrected, and so are longer ones at more edits than these.
_ONE_EDIT, _TWO_EDITS = 4, 8


@dataclass(frozen=True)
class Word:
    span: Span
    #: Without letter case, and after spelling correction, as is the lemma. A number's lemma is its value.
    form: str
    lemma: str
    is_content: bool
    #: Whether it may match another word that is only like it. A number may not.
    is_loose: bool
    is_unknown: bool
    senses: Keys
    types: Keys
    #: The index of its head among the words, or None for a root.
    head: int | None
    relation: str


@dataclass(frozen=True, eq=False)
class Annotated:
    text: str
    #: Punctuation is left out. Chunks and heads count in this list.
    words: Sequence[Word]
    chunks: Sequence[Chunk]
    #: A row of length 1 or 0 for each word.
    vectors: Vectors


def annotate(text: str, doc: Doc) -> Annotated:
    tokens = [token for token in doc if not (token.is_space or (token.is_punct and token.text != "%"))]
    index = {token.i: place for place, token in enumerate(tokens)}
    values = {(span.start, span.end): str(value) for span, value in find_numbers(text)}
    entries = lexicon(doc.lang_)
    words = [_word(text, token, entries, index, values) for token in tokens]
    phrases = [
        Chunk(chunk.category, tuple(index[each] for each in chunk.tokens if each in index))
        for chunk in chunks(doc)
    ]
    return Annotated(text, words, phrases, unit(vectors(doc, tokens)))


def _word(
    text: str, token: Token, entries: Lexicon, index: dict[int, int], values: dict[tuple[int, int], str]
) -> Word:
    span = Span.of(text, token.idx, token.idx + len(token))
    form = span.text.casefold()
    value = values.get((span.start, span.end))
    # spaCy's German lemmatiser gives "--" for a sign, and a blank for what it cannot place.
    lemma = value or (token.lemma_.casefold() if token.lemma_.strip("- ") else form)
    is_content = token.pos_ in _CONTENT
    is_loose = is_content and not value and token.pos_ != "NUM" and len(form) > 2 and form.isalpha()
    known, senses, types = _look_up(entries, lemma, token.pos_ if is_loose else "")
    # English vectors include many typos. German has too many compounds and forms for any lexicon.
    known = known or token.is_stop or (token.lang_ == "de" and token.has_vector)
    head = None if token.head.i == token.i else index.get(token.head.i)
    return Word(span, form, lemma, is_content, is_loose, not known, senses, types, head, token.dep_)


@lru_cache(50_000)
def _look_up(known: Lexicon, lemma: str, pos: str) -> tuple[bool, Keys, Keys]:
    return known.knows(lemma), known.senses(lemma, pos), known.types(lemma, pos)


def corrected(answer: Annotated, *models: Annotated) -> Annotated:
    """Read each unknown word as the word of the reference or the question that it is a slip for."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    slips = [word.is_unknown and word.form.isalpha() and len(word.form) >= _ONE_EDIT for word in answer.words]
    if not any(slips):
        return answer
    right = {word.form: word for model in reversed(models) for word in model.words if word.form.isalpha()}
    forms = list(right)

    def mend(word: Word) -> Word:
        edits = 2 if len(word.form) >= _TWO_EDITS else 1
        nearest = extractOne(word.form, forms, scorer=OSA.distance, score_cutoff=edits)
        if nearest is None or not nearest[1]:
            return word
        return replace(right[nearest[0]], span=word.span, head=word.head, relation=word.relation)

    return replace(
        answer, words=[mend(word) if slip else word for word, slip in zip(answer.words, slips, strict=True)]
    )
