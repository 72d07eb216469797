"""Classification of paragraphs as prose, heading, salutation or bibliography."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rhema.text.layout import BULLET, split_paragraphs
from rhema.text.spans import Span

Kind = Literal["prose", "heading", "salutation", "reference"]

_GREETING = re.compile(
    r"(?:dear|hello|hi|to\s+whom|sehr\s+geehrte[rs]?|liebe[rs]?(?=\s+(?-i:[A-ZÄÖÜ]))|hallo|guten\s+tag)\b"
    r"(?:\s+[^\s,:;!]+){0,5}?\s*[,:;!]",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"(?:^|(?<=[.!?])\s+)((?:(?:yours\s+)?(?:sinc[ei]\w*ly|respectfully|faithfully)(?:\s+yours)?|yours\s+truly"
    r"|(?:best|kind|warm)\s+(?:regards|wishes)|hochachtungsvoll|(?:mit\s+)?\w+\s+gr(?:ü|ue)(?:ß|ss)en?)"
    r"\b(?:[\s,]+[^\s,]+){0,4}[\s,]*)\Z",
    re.IGNORECASE,
)
_BIBLIOGRAPHY_HEADING = re.compile(
    r"[\W\d_]{0,8}(?:works?\s+(?:cited|consulted)|references?(?:\s+list)?|bibliogra(?:ph|f)(?:y|ie)|sources?"
    r"|citations|(?:quellen?|literatur)(?:verzeichnis|angaben?)?)[*_\s]*(?::|\Z)",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?:|www\.|\bn\.\s?d\.|\bo\.\s?J\.|^\W*\w+,\s+[A-Z]")
_SENTENCE_END = re.compile(r"[.!…][\"'“”‘’«»)\]]*(?:\s|\Z)")

_MAX_TITLE_WORDS, _MAX_HEADING_WORDS = 20, 10


@dataclass(frozen=True)
class Block:
    span: Span
    kind: Kind


def split_blocks(text: str) -> list[Block]:
    """Return all of a text's paragraphs. A salutation that shares one with prose is split off."""
    spans = split_paragraphs(text)
    word_counts = [len(span.text.split()) for span in spans]
    # A heading must precede prose, or a text without full stops would be all headings.
    last_prose_index = max(
        (i for i, span in enumerate(spans) if _has_sentence_end(span) or word_counts[i] > _MAX_TITLE_WORDS),
        default=0,
    )
    unpunctuated = _find_unpunctuated_prose(spans)
    blocks: list[Block] = []
    has_prose = is_in_bibliography = is_after_farewell = False
    for i, (span, word_count) in enumerate(zip(spans, word_counts, strict=True)):
        starts_bibliography = has_prose and bool(_BIBLIOGRAPHY_HEADING.match(span.text))
        is_in_bibliography = starts_bibliography or (
            is_in_bibliography and (word_count <= _MAX_TITLE_WORDS or bool(_CITATION.search(span.text)))
        )
        is_short = word_count <= (_MAX_HEADING_WORDS if has_prose else _MAX_TITLE_WORDS) and not BULLET.match(
            span.text
        )
        if is_in_bibliography:
            blocks.append(Block(span, "reference"))
        elif is_after_farewell and word_count <= 5:
            blocks.append(Block(span, "salutation"))
        elif re.match(r"#{1,6}\s", span.text) or (
            is_short and i < last_prose_index and not _has_sentence_end(span) and i not in unpunctuated
        ):
            blocks.append(Block(span, "heading"))
        else:
            parts = _split_salutations(text, span, is_opening=not has_prose)
            has_prose = has_prose or any(part.kind == "prose" for part in parts)
            is_after_farewell = has_prose and parts[-1].kind == "salutation"
            blocks += parts
    return blocks


def _find_unpunctuated_prose(spans: list[Span]) -> set[int]:
    """Return the indexes in each run of lines that are sentences without full stops, rather than headings."""

    def is_unpunctuated_sentence(index: int) -> bool:
        words = spans[index].text.split()
        lowercase_count = sum(word.islower() for word in words)
        return len(words) >= 3 and 2 * lowercase_count >= len(words) and not _has_sentence_end(spans[index])

    indexes = set()
    for is_sentence, group in groupby(range(len(spans)), is_unpunctuated_sentence):
        run = list(group)
        # A title and a subheading make a run of two, but they start with capitals.
        if is_sentence and (len(run) > 2 or sum(spans[index].text[0].islower() for index in run) == 2):
            indexes.update(run)
    return indexes


def _has_sentence_end(span: Span) -> bool:
    """Return whether `span` holds a sentence end. Those of "2. Costs" and "Dr. Lee" do not count."""
    return any(
        terminator.end() == len(span.text)
        or re.search(r"[^\W\d]{5}\Z", span.text[max(0, terminator.start() - 5) : terminator.start()])
        for terminator in _SENTENCE_END.finditer(span.text)
    )


def _split_salutations(text: str, span: Span, is_opening: bool) -> list[Block]:
    greeting = _GREETING.match(span.text) if is_opening else None
    start = greeting.end() if greeting else 0
    farewell = _FAREWELL.search(span.text, max(start, len(span.text) - 200))
    end = farewell.start(1) if farewell else len(span.text)
    parts: list[tuple[int, int, Kind]] = [
        (0, start, "salutation"),
        (start, end, "prose"),
        (end, len(span.text), "salutation"),
    ]
    blocks = []
    for first, last, kind in parts:
        if content := span.text[first:last].strip():
            offset = span.start + span.text.index(content, first)
            blocks.append(Block(Span.of(text, offset, offset + len(content)), kind))
    return blocks
