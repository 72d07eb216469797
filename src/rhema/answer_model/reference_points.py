"""The points that a reference makes: its sentences, list items and longer clauses."""

import re
from itertools import pairwise

from rhema.text.sentences import split_sentences
from rhema.text.spans import Span
from rhema.text.words import find_words

_LIST_BREAK = re.compile(r";|\n(?=\s*(?:[-*•–]|\w[.)])\s)")
_CLAUSE_BREAK = re.compile(
    r",? (?=(?:and|but|because|so|while|whereas|und|aber|weil|denn|sodass|während|sowie) )"
    r"|, (?=(?:which|since|da|wodurch|damit|also|deshalb) )"
)
#: A clause is a point of its own only if it, and what is left beside it, has this many words.
_CLAUSE_WORDS = 4
_ITEM_WORDS = 2
_ITEM_BREAK = re.compile(r",? (?:and|und|sowie) |, ")
_NO_LIST = re.compile(r"\b(?:between|zwischen|or|oder|yes|no|ja|nein)\b", re.IGNORECASE)


def split_reference_points(reference: str) -> list[Span]:
    """Cut a reference into points, in order. One with any word in it has at least one."""
    if _is_list(reference):
        items = [
            0,
            *(edge for match in _ITEM_BREAK.finditer(reference) for edge in match.span()),
            len(reference),
        ]
        return [_trim_span(reference, *edges) for edges in zip(items[::2], items[1::2], strict=True)]
    cuts = {0, len(reference), *(sentence.start for sentence in split_sentences(reference))}
    cuts.update(match.end() for match in _LIST_BREAK.finditer(reference))
    points = []
    for start, end in pairwise(sorted(cuts)):
        for match in _CLAUSE_BREAK.finditer(reference, start, end):
            sides = reference[start : match.start()], reference[match.end() : end]
            if all(len(side.split(maxsplit=_CLAUSE_WORDS)) >= _CLAUSE_WORDS for side in sides):
                points.append(_trim_span(reference, start, match.start()))
                start = match.end()
        points.append(_trim_span(reference, start, end))
    return [point for point in points if any(character.isalnum() for character in point.text)]


def _is_list(reference: str) -> bool:
    """For example "Carbon dioxide and water.": short items, the last of them after an "and"."""
    items = _ITEM_BREAK.split(reference)
    return (
        bool(re.search(r" (?:and|und|sowie) ", reference))
        and not _NO_LIST.search(reference)
        and all(0 < len(find_words(item)) <= _ITEM_WORDS for item in items)
    )


def _trim_span(text: str, start: int, end: int) -> Span:
    bullet = re.compile(r"\s*(?:[-*•–]\s+)?").match(text, start, end)
    start = bullet.end() if bullet else start
    return Span.of(text, start, start + len(text[start:end].rstrip(" \t\r\n.,;:")))
