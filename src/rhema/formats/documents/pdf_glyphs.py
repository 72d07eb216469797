"""Lines of text from the positioned glyphs of a PDF page. Coordinates are points, and y grows upwards."""

import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from rhema.formats.documents.equations import format_fraction
from rhema.text.scripts import ScriptPosition, join_runs

_COMBINING_ACCENTS = dict(
    zip(
        "¨´`ˆ^˜~¸ˇ˚˘˙˝¯˛",
        "\u0308\u0301\u0300\u0302\u0302\u0303\u0303\u0327\u030c\u030a\u0306\u0307\u030b\u0304\u0328",
        strict=True,
    )
)
_ACCENT_WINDOW = 100
_MAX_SCRIPT_SCALE = 0.85
_MAX_OPERAND_LENGTH = 20


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    baseline: float
    #: The height from the font's descender to its ascender.
    size: float
    #: What PDFium found between the previous glyph and this one: "", " " or "\n".
    separator: str

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2


class Rule(NamedTuple):
    """A thin horizontal line: an underline, a strikethrough, a fraction bar or a border."""

    y: float
    left: float
    right: float


def group_lines(glyphs: list[Glyph], rules: list[Rule]) -> list[list[Glyph]]:
    """Group `glyphs`, which are in drawing order. Struck-out glyphs are omitted."""
    rules = sorted(rules)
    glyphs = _attach_accents(glyphs)
    lines: list[list[Glyph]] = []
    for glyph in _remove_struck_out(list(_merge_fractions(glyphs, rules)), rules) if rules else glyphs:
        if not lines or _starts_line(lines[-1][-1], glyph):
            lines.append([])
        lines[-1].append(glyph)
    return lines


def _starts_line(previous: Glyph, glyph: Glyph) -> bool:
    """PDFium also reports a line break before and after a superscript, and none after a hyphenation."""
    size = max(previous.size, glyph.size)
    if abs(glyph.baseline - previous.baseline) > 0.65 * size:
        return True
    if glyph.separator != "\n":
        return False
    glyph.separator = " " if glyph.left - previous.right > 0.15 * size else ""
    return not -size < glyph.left - previous.right < 3 * size


def format_line(line: Sequence[Glyph]) -> str:
    """Return the text of `line`. A smaller glyph off the baseline is a superscript or a subscript."""
    runs: list[tuple[str, ScriptPosition]] = []
    size = median(glyph.size for glyph in line)
    reference = next(glyph for glyph in line if glyph.size >= size)
    for glyph in line:
        offset = (glyph.baseline - reference.baseline) / reference.size
        position: ScriptPosition = "baseline"
        if glyph.size < _MAX_SCRIPT_SCALE * reference.size and not -0.05 < offset < 0.15:
            position = "superscript" if offset > 0 else "subscript"
        else:
            reference = glyph
        runs += [
            (" " if glyph.separator else "", position if runs and runs[-1][1] == position else "baseline")
        ]
        runs += [(glyph.text, position)]
    return join_runs(runs).strip()


def _attach_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """TeX draws an accent as a glyph of its own, before or after the letter that it overlaps."""
    result: list[Glyph] = []
    for index, glyph in enumerate(glyphs):
        accent = _COMBINING_ACCENTS.get(glyph.text)
        nearby = glyphs[max(0, index - _ACCENT_WINDOW) : index + _ACCENT_WINDOW] if accent else ()
        letter = next((other for other in nearby if _is_under_accent(other, glyph)), None) if accent else None
        if letter is None:
            result.append(glyph)
            continue
        letter.text = unicodedata.normalize("NFC", f"{letter.text.replace('ı', 'i')}{accent}")
        for following in glyphs[index + 1 : index + 2]:
            if following is letter:
                letter.separator = glyph.separator
            elif result and abs(following.left - result[-1].right) < 0.1 * letter.size:
                following.separator = ""
    return result


def _is_under_accent(letter: Glyph, accent: Glyph) -> bool:
    is_on_line = abs(letter.baseline - accent.baseline) < letter.size / 2
    return (
        letter is not accent
        and letter.text.isalpha()
        and is_on_line
        and letter.left < accent.center < letter.right
    )


def _find_rule(rules: list[Rule], glyph: Glyph, lowest: float, highest: float) -> Rule | None:
    """Return a rule that spans `glyph`, between `lowest` and `highest` times its size above its baseline."""
    start, end = (bisect(rules, (glyph.baseline + offset * glyph.size,)) for offset in (lowest, highest))
    return next((rule for rule in rules[start:end] if rule.left < glyph.center < rule.right), None)


def _remove_struck_out(glyphs: list[Glyph], rules: list[Rule]) -> Iterator[Glyph]:
    separator = ""
    for glyph in glyphs:
        if _find_rule(rules, glyph, 0.12, 0.45):
            separator = separator or (glyph.separator and " ")
        else:
            yield replace(glyph, separator=" ") if separator and glyph.separator != "\n" else glyph
            separator = ""


def _merge_fractions(glyphs: list[Glyph], rules: list[Rule]) -> Iterator[Glyph]:
    """Replace a numerator and a denominator that are centred on a bar of their width with one glyph."""
    index = 0
    while index < len(glyphs):
        first = glyphs[index]
        bar = _find_rule(rules, first, -0.8, -0.15)
        fraction = bar and _parse_fraction(glyphs[index : index + 2 * _MAX_OPERAND_LENGTH], bar)
        glyph, glyph_count = fraction or (first, 1)
        yield glyph
        index += glyph_count


def _parse_fraction(glyphs: list[Glyph], bar: Rule) -> tuple[Glyph, int] | None:
    size = glyphs[0].size
    if bar.right - bar.left > _MAX_OPERAND_LENGTH * size / 2:
        return None
    spanned = list(
        takewhile(lambda g: bar.left < g.center < bar.right and abs(g.baseline - bar.y) < 1.2 * size, glyphs)
    )
    numerator = list(takewhile(lambda glyph: glyph.baseline > bar.y, spanned))
    operands = numerator, spanned[len(numerator) :]
    if not all(operands):
        return None
    margins = [(operand[0].left - bar.left, bar.right - operand[-1].right) for operand in operands]
    if any(abs(left - right) > 0.3 * size for left, right in margins) or min(margins)[0] > 0.4 * size:
        return None
    text = format_fraction(*map(format_line, operands))
    # At this size and baseline, the fraction is neither a subscript nor struck out by its own bar.
    return Glyph(text, bar.left, bar.right, bar.y - 0.1 * size, 1.4 * size, glyphs[0].separator), len(spanned)
