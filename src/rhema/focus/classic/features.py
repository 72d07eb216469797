"""The features of each word of an answer, in the paper's groups (sections 4.1, 7.1 and 7.2).

A feature's name is `group.what`, or `group.what=value` for a nominal one. None holds a word of the text.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rhema.focus.classic.chunks import parents
from rhema.focus.classic.fields import nearest_fields
from rhema.focus.classic.questions import Asked, asked
from rhema.focus.classic.vectors import Vectors, unit, vectors
from rhema.text.spans import Span
from rhema.text.words import find_words

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Features = dict[str, float]

#: In the order in which Tables 1 and 2 add them.
GROUPS = ("syntax", "question", "given", "position", "conjunction", "distributional", "constituency")

_COARSE = {"PROPN": "NOUN", "AUX": "VERB", "ADV": "ADJ"}
_FINITE = ("VVFIN", "VAFIN", "VMFIN", "VBD", "VBP", "VBZ", "MD")
_BECAUSE = frozenset({"because", "since", "weil", "da", "denn", "damit"})
#: In words. Further than this from the verb, nothing changes.
_FAR = 10


@dataclass(frozen=True, eq=False)
class Context:
    """What the features need of a question."""

    asked: Asked
    #: Where each lemma and form first stands, from 0 to 1.
    places: dict[str, float]
    #: The question's words that have a vector, and their sum, each of length 1.
    vectors: Vectors
    total: Vectors


@dataclass(frozen=True, eq=False)
class Described:
    words: list[Span]
    features: list[Features]
    #: After a why-question, the words of each clause that gives a reason.
    reasons: list[range]


def context(question: Doc) -> Context:
    tokens = [token for token in question if not (token.is_punct or token.is_space)]
    places: dict[str, float] = {}
    for place, token in enumerate(tokens, 1):
        for key in given_keys(token):
            places.setdefault(key, place / len(tokens))
    rows = vectors(question, tokens)
    return Context(
        asked(question), places, unit(np.unique(rows[rows.any(axis=1)], axis=0)), unit(rows.sum(axis=0))
    )


def given_keys(token: Token) -> tuple[str, str]:
    """The form counts beside the lemma, since one form may get two lemmas in two texts."""
    return token.lemma_.casefold(), token.text.casefold()


def describe(question: Context, text: str, answer: Doc) -> Described:
    """Describe each word of `text`, whose parse is `answer`."""
    said = find_words(text)
    tokens = [_head(answer, word) for word in said]
    groups = zip(
        (_local(question, token) for token in tokens),
        _positions(answer, tokens),
        _distances(question, vectors(answer, tokens)),
        _constituents(answer, tokens),
        strict=True,
    )
    features = [local | position | distance | node for local, position, distance, node in groups]
    return Described(said, features, _reasons(answer, said) if "why" in question.asked.forms else [])


def _head(answer: Doc, word: Span) -> Token:
    """spaCy cuts "don't" and "well-known" into several tokens. Their head stands for the word."""
    found = answer.char_span(word.start, word.end, alignment_mode="expand")
    assert found is not None
    return found[0] if len(found) == 1 else found.root


def _local(question: Context, token: Token) -> Features:
    wh, coarse = question.asked, _COARSE.get(token.pos_, token.pos_)
    place = max(question.places.get(key, 0.0) for key in given_keys(token))
    names = [
        f"syntax.tag={token.tag_}",
        f"syntax.relation={token.dep_}",
        *(f"question.form={form}" for form in wh.forms),
        f"question.relation={wh.relation}",
        *(f"conjunction.form={form}&{coarse}" for form in wh.forms),
        f"conjunction.wh={wh.tag}&{coarse}",
    ]
    return dict.fromkeys(names, 1.0) | ({"given.lemma": 1.0, "position.in_question": place} if place else {})


def _positions(answer: Doc, tokens: Sequence[Token]) -> Iterator[Features]:
    """The verb is the sentence's first finite one. Before it, the distance is negative."""
    found: list[Features] = []
    for sentence in answer.sents:
        verb = next((token.i for token in sentence if token.tag_ in _FINITE), None)
        for index in range(sentence.start, sentence.end):
            features = {"position.in_sentence": (index - sentence.start + 1) / len(sentence)}
            if verb is None:
                features["position.no_verb"] = 1.0
            else:
                features["position.from_verb"] = max(-1.0, min(1.0, (index - verb) / _FAR))
            found.append(features)
    return (found[token.i] for token in tokens)


def _distances(question: Context, rows: Vectors) -> Iterator[Features]:
    """Cosine distances, from 0 to 2 (footnote 5). A word with no vector is at 1 from everything."""
    for row in unit(rows):
        each = 1 - question.vectors @ row if len(question.vectors) else np.ones(1)
        yield {
            "distributional.min": float(each.min()),
            "distributional.max": float(each.max()),
            "distributional.mean": float(each.mean()),
            "distributional.sum": float(1 - question.total @ row),
        }


def _constituents(answer: Doc, tokens: Sequence[Token]) -> Iterator[Features]:
    nodes = {"parent": parents(answer)} | ({"field": nearest_fields(answer)} if answer.lang_ == "de" else {})
    for token in tokens:
        yield {f"constituency.{name}={values[token.i]}": 1.0 for name, values in nodes.items()}


def _reasons(answer: Doc, said: Sequence[Span]) -> list[range]:
    """A reason runs from its conjunction to the end of the clause that this opens."""
    starts = [word.start for word in said]
    found: list[range] = []
    for token in answer:
        if token.lower_ in _BECAUSE and token.pos_ in ("SCONJ", "CCONJ"):
            last = (token if token.n_rights else token.head).right_edge
            clause = range(bisect_left(starts, token.idx), bisect_left(starts, last.idx + len(last)))
            if clause and (not found or clause.start >= found[-1].stop):
                found.append(clause)
    return found
