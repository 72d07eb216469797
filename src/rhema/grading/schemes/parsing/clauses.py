"""Splitting the text of a mark scheme into clauses, each of which is one point or one instruction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.variants import mask_enclosed_text
from rhema.grading.schemes.vocabulary import compile_pattern
from rhema.text.sentences import split_sentences

#: What separates a clause from the one before it.
type Boundary = Literal["line", "bullet", "sentence", "semicolon", "inline"]

_BULLET = re.compile(
    r"[•·▪◦●○■□➢➤►‣\uf0b7] ?|(?:[-–—*+>o]|->|→) (?=\S)|-(?=[^\W\d])"
    r"|(?:\(?\d{1,2}[.)]|\(?(?:[a-h]|i{1,3}|iv|v)\)|[a-h]\.|MP ?\d[:.)]?|M\d(?= (?!for )[a-z]{3}))"
    r" (?!is |dep|only|req|can)(?=\S)"
)
_SYMBOL_BULLET = re.compile(r" ?[•▪◦●■➢➤►\uf0b7] ?")
_DASH_BULLET = re.compile(r" [-–*] (?=[^\W\d]|\()")
_ENUMERATOR = re.compile(r"(?<!\S)(?:\((\d|[a-h])\)|(\d|[a-h])\)|(\d)\.|MP(\d):?) (?=\S)")
# "0.25 A. Unit required" and "B. A is incorrect" look like initials.
_LETTER_AT_SENTENCE_END = re.compile(r"\d [A-Za-z]\. (?=[A-Z][a-z])|\b[A-H]\. (?=[A-H] (?:is|ist) )")
_TAB_BEFORE_DIRECTIVE = re.compile(r"(?<=\S)\t(?=allow|accept|ignore|reject|do not)", re.IGNORECASE)
# In "Lösung (2 Punkte): ...", the tag is the total.
_POINTS_BEFORE_COLON = compile_pattern(
    rf"\A(answer|solution|lösung|antwort) (\({notation.NUMERAL} {notation.POINT_WORD}\)):"
)
_ABBREVIATION = re.compile(
    r"\b(?:max|mind|min|sig|dep|resp|incl|esp|evtl)\. \Z|(?-i:^NE)\. \Z|: \d\. \Z", re.IGNORECASE
)


@dataclass(frozen=True)
class SchemeClause:
    text: str
    boundary: Boundary


def _find_inline_bullets(line: str) -> list[re.Match[str]]:
    """Return the bullets or the running numbers of a list that is written on one line."""
    if symbols := list(_SYMBOL_BULLET.finditer(line)):
        return symbols
    enumerators: list[re.Match[str]] = []
    for match in _ENUMERATOR.finditer(line):
        is_start = enumerators or not match.start() or line[match.start() - 2] in ":."
        if is_start and "123456789abcdefgh".index(match[match.lastindex or 0].replace("0", "h")) % 9 == len(
            enumerators
        ):
            enumerators.append(match)
    if len(enumerators) > 1 and all(
        second.start() - first.end() > 1 for first, second in pairwise(enumerators)
    ):
        return [] if line[enumerators[0].end() :].startswith(("and ", "und ")) else enumerators
    dashes = list(_DASH_BULLET.finditer(mask_enclosed_text(line)))
    is_list = dashes and (line.startswith(("- ", "– ", "* ")) or line[dashes[0].start() - 1] == ":")
    return [dash for dash in dashes if not notation.DIRECTIVE.match(line, dash.end())] if is_list else []


def _split_lines(text: str) -> Iterator[SchemeClause]:
    lines: list[list[str]] = []
    text = _POINTS_BEFORE_COLON.sub(r"\2\n\1:", _TAB_BEFORE_DIRECTIVE.sub("; ", text))
    for raw_line in text.splitlines():
        if not (line := " ".join(raw_line.split())):
            continue
        is_wrapped = raw_line[0].isspace() and line[0].islower() and lines and _BULLET.match(lines[-1][0])
        if is_wrapped and not (_BULLET.match(line) or notation.DIRECTIVE.match(line)):
            lines[-1].append(line)
        else:
            lines.append([line])
    for line in map(" ".join, lines):
        bullets = _find_inline_bullets(line)
        head = line[: bullets[0].start()] if bullets else line
        bullet = _BULLET.match(head) if len(lines) > 1 or bullets else None
        yield SchemeClause(head[bullet.end() :], "bullet") if bullet else SchemeClause(head, "line")
        for match, following in pairwise([*bullets, None]):
            yield SchemeClause(
                line[match.end() if match else 0 : following.start() if following else None], "bullet"
            )


def find_sentence_starts(text: str) -> list[int]:
    """Return the start index of each sentence but the first. No sentence ends inside brackets."""
    masked = mask_enclosed_text(text)
    starts = sorted(
        {sentence.start for sentence in split_sentences(masked)[1:]}
        | {match.end() for match in _LETTER_AT_SENTENCE_END.finditer(masked)}
    )
    return [start for start in starts if not _ABBREVIATION.search(text[max(0, start - 8) : start])]


def _split_line(line: SchemeClause) -> Iterator[SchemeClause]:
    text, masked = line.text, mask_enclosed_text(line.text)
    cuts: dict[int, Boundary] = {}
    for match in notation.BRACKET_TAG.finditer(text):
        if (
            match.start()
            and masked[match.start()] != "X"
            and not notation.POINTS_EACH[0].match(text, match.start() + 1)
        ):
            cuts[match.end()] = "inline"
    cuts |= {match.end(): "inline" for match in notation.INNER_TAG_END.finditer(masked)}
    cuts |= {match.start(): "inline" for match in notation.NEXT_TAG.finditer(masked)}
    for match in notation.DIRECTIVE_START.finditer(masked):
        cuts[match.end()] = "sentence" if match[0][0] == "." else "inline"
    cuts |= {match.end(): "semicolon" for match in re.finditer(r";| \| ", masked)}
    cuts |= dict.fromkeys(find_sentence_starts(text), "sentence")
    cuts[0] = line.boundary
    boundary: Boundary | None = None
    for start, end in pairwise([*sorted(cuts), len(text)]):
        # A piece that is only punctuation passes its boundary on.
        boundary = boundary if boundary in ("line", "bullet") else cuts[start]
        piece = text[start:end].strip(" ,;|").removeprefix(". ").removeprefix("/ ")
        if piece.strip(" .-–"):
            yield SchemeClause(re.sub(r"(?: [-–—]|,? but|,? aber)$", "", piece), boundary or "inline")
            boundary = None


def split_clauses(text: str) -> list[SchemeClause]:
    return [clause for line in _split_lines(text) for clause in _split_line(line)]
