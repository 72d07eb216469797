"""Flat phrases, read off the dependency parse. They stand in for a chunker and for a word's parent node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

#: Relations that keep a word in its head's phrase: TIGER's for German, then ClearNLP's for English.
_INSIDE = frozenset(
    "nk pnc nmc adc avc ac pm uc "  # noqa: SIM905
    "det predet amod compound nummod nmod quantmod poss case pobj aux auxpass".split()
)
#: These do so only before a head that is no verb, as in "very cold".
_DEGREE = frozenset({"mo", "ams", "advmod", "npadvmod"})
_CATEGORIES = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM", "DET", "X", "SYM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    "ADP": "PP",
    "ADJ": "AP",
    "ADV": "ADVP",
}
#: The parent of a word that is in no phrase, such as a conjunction.
CLAUSE = "S"


@dataclass(frozen=True)
class Chunk:
    category: str
    #: Indices into the parse, in order.
    tokens: tuple[int, ...]


def chunks(doc: Doc) -> list[Chunk]:
    """Return phrases that do not nest. As in TIGER, a preposition's noun phrase has no node of its own."""
    members: dict[int, list[int]] = {}
    heads = list(range(len(doc)))
    for token in doc:
        if _inside(token):
            heads[token.i] = token.head.i
    for token in doc:
        head = token.i
        while heads[head] != head:
            heads[head] = heads[heads[head]]  # Halving the path keeps a long chain quick.
            head = heads[head]
        if not (token.is_punct or token.is_space):
            members.setdefault(head, []).append(token.i)
    return [
        Chunk(category, tuple(tokens))
        for head, tokens in members.items()
        if (category := _CATEGORIES.get(doc[head].pos_))
    ]


def _inside(token: Token) -> bool:
    if token.dep_ in _DEGREE:
        return token.i < token.head.i and token.head.pos_ in ("ADJ", "ADV", "NUM")
    return token.dep_ in _INSIDE


def parents(doc: Doc) -> list[str]:
    """Return the category of each token's direct parent constituent (section 7.2)."""
    categories = {index: chunk.category for chunk in chunks(doc) for index in chunk.tokens}
    return [categories.get(index, CLAUSE) for index in range(len(doc))]
