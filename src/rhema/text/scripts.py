"""Plain-text equivalents of formatting that carries meaning: superscripts, subscripts and symbol fonts."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

type ScriptPosition = Literal["baseline", "superscript", "subscript"]

_SUPERSCRIPTS = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_SUBSCRIPTS = str.maketrans("0123456789+-−–=()n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ")
_ORDINAL_SUFFIXES = {"st", "nd", "rd", "th"}
#: A longer run is prose that was raised or lowered by accident.
_MAX_SCRIPT_LENGTH = 20

_SYMBOL = dict(zip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_SYMBOL |= zip(b"abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)
_SYMBOL |= zip(b"\"$'*-@\\^~", "∀∃∋∗−≅∴⊥∼", strict=True)
_SYMBOL |= enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", start=0xA0)
_SYMBOL |= {0xF1: "⟩", 0xF2: "∫"} | {code: chr(code) for code in range(0x7F) if code not in _SYMBOL}
#: The characters that Word's AutoCorrect and its bullet lists insert.
_WINGDINGS = dict(
    zip(b" JKL\xa7\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xef\xf0\xf3\xfb\xfc", " ☺😐☹▪➢←→↑↓←→⇐⇒⇔✗✓", strict=True)
)
_FONT_TABLES = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings-regular": _WINGDINGS,
}
_SYMBOL_CODE = re.compile("[\x21-\x7e\xa1-\xff\uf020-\uf0ff]")


def to_superscript(text: str) -> str:
    """Return "³" for "3", and "^(k+1)" for "k+1". The suffix of "21st" stays on the baseline."""
    return text if text.strip() in _ORDINAL_SUFFIXES else _format_script(text, _SUPERSCRIPTS, "^")


def to_subscript(text: str) -> str:
    """Return "₂" for "2", and "_(max)" for "max"."""
    return _format_script(text, _SUBSCRIPTS, "_")


def _format_script(text: str, table: dict[int, int], operator: str) -> str:
    core = text.strip()
    if all(ord(character) in table for character in core):
        return text.translate(table)
    if len(core) > _MAX_SCRIPT_LENGTH or not any(map(str.isalnum, core)):
        return text
    return text.replace(core, operator + (core if len(core) == 1 else f"({core})"))


def format_script(text: str, position: ScriptPosition) -> str:
    if position == "baseline":
        return text
    return to_superscript(text) if position == "superscript" else to_subscript(text)


def join_runs(runs: Iterable[tuple[str, ScriptPosition]]) -> str:
    """Concatenate `runs`. Adjacent runs at one position form one superscript or subscript."""
    groups = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    return "".join(format_script("".join(text for text, _ in group), position) for position, group in groups)


def map_symbol_font(text: str, font: str = "Symbol") -> str:
    """Return what `text` shows in `font`: "m" is "μ" in Symbol. Text in any other font is unchanged."""
    table = _FONT_TABLES.get(font.strip("'\" ").lower())
    return _SYMBOL_CODE.sub(lambda match: table.get(ord(match[0]) & 0xFF, "\ufffd"), text) if table else text
