"""The features that the authors propose in section 6.4. The harsher penalty is in `inference`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rhema.argument.classic.candidates import Acc
from rhema.argument.classic.lexicons import ARGUING, phrases_in
from rhema.argument.classic.maxent import levels
from rhema.argument.classic.reading import Reading

if TYPE_CHECKING:
    from spacy.tokens import Token

_NOUNS = ("NOUN", "PROPN")
#: Pronouns that refer back, and whether to a plural.
_PRONOUNS = {
    **dict.fromkeys(("it", "its", "he", "him", "his", "she", "her"), False),
    **dict.fromkeys(("they", "them", "their"), True),
}


def topic_similarity(reading: Reading, acc: Acc) -> Iterator[str]:
    """How near the candidate's words are to the topic's. Word vectors stand in for Wikipedia's links."""
    near = reading.nearness[acc.sentence.number][acc.left : acc.right]
    near = near[~np.isnan(near)]
    if len(near):
        yield from levels("nearest to the topic", near.max(), (0.4, 0.6, 0.8, 0.99))
        yield from levels("mean nearness to the topic", near.mean(), (0.3, 0.4, 0.5, 0.6, 0.7))
        yield from levels("words near the topic", int((near > 0.7).sum()), (1, 2, 3, 5))


def arguing_language(reading: Reading, acc: Acc) -> Iterator[str]:
    """Stance-taking words in the candidate, and before it."""
    yield from (f"argues with {phrase}" for phrase in phrases_in(ARGUING, acc.words))
    yield from (f"introduced by {phrase}" for phrase in phrases_in(ARGUING, acc.before))


def entities(reading: Reading, acc: Acc) -> frozenset[str]:
    """Return the nouns that a candidate mentions, itself or by a pronoun.

    In place of a coreference resolver, a pronoun stands for the latest subject of its number, in its own
    sentence or the one before, or else for the latest such noun.
    """
    parse, previous = acc.sentence.parse, reading.around(acc.sentence, -1)
    mentions = []
    for token in parse[acc.left : acc.right]:
        if token.pos_ in _NOUNS:
            mentions.append(token)
        elif token.lower_ in _PRONOUNS:
            earlier = [*(previous.parse if previous else ()), *parse[: token.i]]
            mentions += _antecedent(earlier, _PRONOUNS[token.lower_])
    return frozenset(token.lemma_.lower() for token in mentions)


def _antecedent(earlier: Sequence[Token], plural: bool) -> list[Token]:
    nouns = [token for token in earlier if token.pos_ in _NOUNS and token.tag_.endswith("S") == plural]
    return ([noun for noun in nouns if noun.dep_.startswith("nsubj")] or nouns)[-1:]


def shared_entities(first: frozenset[str], second: frozenset[str]) -> Iterator[str]:
    shared = len(first & second)
    yield from levels("shared entities", shared, (1, 2, 3))
    yield from levels("share of entities", shared / max(1, min(len(first), len(second))), (0.25, 0.5, 1))
