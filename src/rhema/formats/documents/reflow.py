"""Reconstruction of paragraphs from the positioned lines of a PDF."""

import re
from collections import Counter
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from rhema.text.normalization import PARAGRAPH_BREAK, normalize_document_text


class Line(NamedTuple):
    text: str
    left: float
    right: float
    #: From the top of the page to the bottom of the line.
    y: float
    size: float
    #: The distance to the nearer of the top and the bottom of the page, as a fraction of its height.
    edge_distance: float
    #: "content", or "field" or "annotation" for a whole text that was typed onto the page.
    origin: str

    @property
    def is_in_margin(self) -> bool:
        return self.edge_distance < 0.1 and self.origin == "content"


_PAGE_NUMBER = re.compile(
    r"[-–—(\[ ]*(?:page|seite|[ps]\.)? ?\d{1,3}(?: ?(?:/|of|von) ?\d+)?[-–—)\] ]*", re.I
)
_SENTENCE_END = re.compile(r"[.!?:…][\"'”“’»«)\]]*[\d⁰¹²³⁴-⁹]{0,2}$")
_BULLET = re.compile(r"[•◦▪●]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie"}
# These precede a compound's hyphen far more often than a hyphenation.
_COMPOUND_PREFIXES = {
    "self",
    "well",
    "long",
    "short",
    "high",
    "low",
    "full",
    "part",
    "old",
    "year",
    "twenty",
    "e",
}


def sort_lines(lines: list[Line]) -> list[Line]:
    """Put each line after all those above it. Otherwise keep the drawing order, which separates columns."""
    if all(first.y <= second.y for first, second in pairwise(lines)):
        return lines
    successors = [
        [
            index
            for index, other in enumerate(lines)
            if other.y > line.y + line.size / 2 and other.left < line.right and line.left < other.right
        ]
        for line in lines
    ]
    predecessor_counts = Counter(chain.from_iterable(successors))
    ready = {index for index in range(len(lines)) if not predecessor_counts[index]}
    result, index = [], -1
    while ready:
        index = (
            index + 1 if index + 1 in ready else min(ready, key=lambda i: (round(lines[i].y), lines[i].left))
        )
        ready.remove(index)
        result.append(lines[index])
        predecessor_counts.subtract(successors[index])
        ready.update(successor for successor in successors[index] if not predecessor_counts[successor])
    return result


def reflow_lines(pages: list[list[Line]]) -> str:
    lines = [line for page in _remove_headers_and_footers(pages) for line in page]
    if not lines:
        return ""
    steps = sorted(b.y - a.y for a, b in pairwise(lines) if b.y - a.y > b.size / 2)
    line_spacing = _estimate_line_spacing(lines) or (steps[0] if steps else 0.0)
    margins = _find_right_margins(lines)
    is_justified = sum(margins[_get_column(line)] - line.right < 2 for line in lines) > len(lines) / 2 + 1
    words = set(_WORD.findall(normalize_document_text(" ".join(line.text for line in lines)).lower()))
    pieces = []
    for line, following in pairwise(lines):
        if _starts_paragraph(line, following, line_spacing, margins[_get_column(line)], is_justified):
            pieces.append(line.text + PARAGRAPH_BREAK)
        else:
            pieces.append(_add_line_joiner(line.text, following.text, words))
    return normalize_document_text("".join(pieces) + lines[-1].text)


def _remove_headers_and_footers(pages: list[list[Line]]) -> list[list[Line]]:
    """Remove page numbers, and the headers and footers that repeat at the same height."""

    def get_repetition_key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.y / 4)

    def get_outer_lines(page: list[Line]) -> set[Line]:
        ordered = sorted(page, key=lambda line: line.y)
        return {*ordered[:1], *ordered[-1:], *(line for line in page if line.is_in_margin)}

    outer_lines = [get_outer_lines(page) for page in pages]
    counts = Counter(key for outer in outer_lines for key in {get_repetition_key(line) for line in outer})

    def is_header_or_footer(line: Line, page_number: int) -> bool:
        has_page_number = line.is_in_margin and re.fullmatch(
            rf"(?:\S+ ){{1,2}}{page_number}", line.text
        )  # As in "Lee 2".
        is_near_edge = line.is_in_margin or (
            line.edge_distance < 0.14 and not _SENTENCE_END.search(line.text)
        )
        is_repeated = is_near_edge and counts[get_repetition_key(line)] > 1
        return bool(has_page_number or is_repeated or _PAGE_NUMBER.fullmatch(line.text))

    return [
        [line for line in page if not (line in outer and is_header_or_footer(line, page_number))]
        for page_number, (page, outer) in enumerate(zip(pages, outer_lines, strict=True), start=1)
    ]


def _estimate_line_spacing(lines: list[Line]) -> float:
    """Return the distance between the lines of a paragraph, measured where a sentence continues."""
    steps = [b.y - a.y for a, b in pairwise(lines) if b.text[0].islower() and b.y > a.y]
    return median(steps) if steps else 0.0


def _get_column(line: Line) -> int:
    return int(line.left // 10)


def _find_right_margins(lines: list[Line]) -> dict[int, float]:
    """Map each column to the rightmost edge of the lines that start near it."""
    right_edges: dict[int, float] = {}
    for line in lines:
        right_edges[_get_column(line)] = max(line.right, right_edges.get(_get_column(line), line.right))
    return {
        column: max(right_edges.get(column + offset, 0.0) for offset in range(-5, 6))
        for column in right_edges
    }


def _starts_paragraph(
    line: Line, following: Line, line_spacing: float, margin: float, is_justified: bool
) -> bool:
    if line.origin != "content" or following.origin != "content":
        return not (following.origin == line.origin and following.text[0].islower())
    step = following.y - line.y
    ends_sentence = bool(_SENTENCE_END.search(line.text))
    continues_sentence = following.text[0].islower() and not ends_sentence
    if step > (1.4 if continues_sentence else 1.2) * line_spacing or _BULLET.match(following.text):
        return True
    if continues_sentence or abs(step) < line.size / 2:  # The latter are two pieces of one line.
        return False
    if not 0.85 < following.size / line.size < 1.18:
        return True
    indent = following.left - line.left
    if indent > 0.8 * line.size and (ends_sentence or (step > 0 and indent > 4 * line.size)):
        return True
    if is_justified and ends_sentence:
        return margin - line.right > line.size / 2
    # The next word would have fitted, so the writer broke the line. Without a full stop, require more space.
    letter_width = (following.right - following.left) / len(following.text)
    required_width = 1.2 * letter_width * (len(following.text.split()[0]) + 2)
    return margin - line.right > required_width + (0 if ends_sentence else 0.15 * (margin - line.left))


def _add_line_joiner(text: str, following: str, words: set[str]) -> str:
    """Return a line with the ending that joins it to the next."""
    if text.endswith("\u00ad") or re.search(r"\w[—/]$", text):
        return text
    if not re.search(r"\w[-‐]$", text):
        return text + " "
    head, tail = (
        _WORD.findall(normalize_document_text(text))[-1],
        next(iter(_WORD.findall(normalize_document_text(following))), ""),
    )
    joined_word = (head + tail).lower()
    if joined_word in words and f"{head}-{tail}".lower() not in words:
        return text[:-1]
    if tail in _CONJUNCTIONS:
        return text + (" " if "-" not in head and not following.startswith(f"{tail}-") else "")
    is_compound = (
        f"{head}-{tail}".lower() in words or "-" in head + tail or head.lower() in _COMPOUND_PREFIXES
    )
    is_hyphenation = head[-1].isalpha() and (tail[:1].islower() or (head + tail).isupper())
    return text[:-1] if is_hyphenation and not is_compound else text
