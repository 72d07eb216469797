"""Paragraphs, whether a text ends each with a line break or is hard-wrapped."""

import re
from itertools import pairwise

from rhema.text.spans import Span

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LINE_BREAK = re.compile(r"\r*\n|[\r\v\f\x85\u2028\u2029]")
_SENTENCE_END = re.compile(r"[.!?…:][\"'“”‘’«»)\]]{0,3}\Z")
BULLET = re.compile(r"[-–•*]\s")

_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 30, 200
#: In a proportional font, a full line can be this much shorter than the longest.
_MIN_FULL_LINE_RATIO = 0.8


def split_paragraphs(text: str) -> list[Span]:
    """Return the paragraphs, without white space at their edges. A heading is one too."""
    lines = []
    for match in _LINE.finditer(text):
        if line := match[0].rstrip():
            lines.append(Span(match.start(), match.start() + len(line), line))
    unwrapped = _join_spans(text, lines, _find_soft_wraps(text, lines))
    return _join_spans(text, unwrapped, [_is_mid_sentence_break(*pair) for pair in pairwise(unwrapped)])


def _ends_sentence(line: Span) -> bool:
    return bool(_SENTENCE_END.search(line.text[-4:]))


def _is_mid_sentence_break(first: Span, second: Span) -> bool:
    """Return whether the writer pressed Enter in the middle of a sentence."""
    return second.text[0].islower() and not _ends_sentence(first) and len(first.text.split()) > 12


def _find_soft_wraps(text: str, lines: list[Span]) -> list[bool]:
    """Return, for each line break, whether it is due to hard wrapping."""
    pairs = list(pairwise(lines))
    # A line of one word, such as a web address, may be longer than the width.
    width = max((len(line.text) for line in lines if " " in line.text.strip()), default=0)
    if not _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH:
        return [False] * len(pairs)
    overflows = [
        len(line.text) + 1 + len(following.text.split(maxsplit=1)[0]) > width for line, following in pairs
    ]
    full = [
        has_overflow or len(line.text) >= _MIN_FULL_LINE_RATIO * width
        for has_overflow, (line, _) in zip(overflows, pairs, strict=True)
    ]
    gaps = [len(_LINE_BREAK.findall(text, line.end, following.start)) for line, following in pairs]
    mid_sentence_gaps = [
        gap
        for gap, is_full, (line, _) in zip(gaps, full, pairs, strict=True)
        if is_full and not _ends_sentence(line)
    ]
    spacing = min(gaps, default=0)  # More than 1 in a double-spaced text.
    if 2 * mid_sentence_gaps.count(spacing) < max(1, sum(full)):
        return [False] * len(pairs)
    # Where blank lines separate the paragraphs, a full line that ends a sentence does not end one.
    has_blank_lines = max(gaps) > spacing
    return [
        gap <= spacing
        and not BULLET.match(following.text.lstrip() if _ends_sentence(line) else "")
        and not (
            _ends_sentence(line)
            and not has_blank_lines
            and following.text[0].isspace()
            and not line.text[0].isspace()
        )
        and (is_full if has_blank_lines or not _ends_sentence(line) else has_overflow)
        for (line, following), gap, is_full, has_overflow in zip(pairs, gaps, full, overflows, strict=True)
    ]


def _join_spans(text: str, parts: list[Span], is_joined: list[bool]) -> list[Span]:
    if not parts:
        return []
    start_indexes = [0, *(i + 1 for i, joins in enumerate(is_joined) if not joins), len(parts)]
    return [
        Span.of(text, parts[first].end - len(parts[first].text.lstrip()), parts[after - 1].end)
        for first, after in pairwise(start_indexes)
    ]
