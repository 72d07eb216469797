"""The text that a spreadsheet cell displays, given its number format and its font."""

import math
import re
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from rhema.domain.amount import format_amount
from rhema.text.scripts import map_symbol_font, to_subscript, to_superscript

#: The built-in formats that change a number's meaning. A locale's own date format becomes ISO 8601.
BUILT_IN_FORMATS = {
    **{
        1: "0",
        2: "0.00",
        3: "0",
        4: "0.00",
        9: "0%",
        10: "0.00%",
        11: "0.00E+00",
        12: "# ?/?",
        13: "# ??/??",
    },
    **{14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"},
    **{20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss"},
}

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|AM/PM|General|y+|m+|d+|h+|s+|'
    r"(?:[#0]+\\? )?[#?0]+/[#?\d]+|\.?[#?0][#?0,.]*(?:E[+-]0+)?|.",
    re.IGNORECASE | re.DOTALL,
)
_DATE_TOKEN = re.compile(r"\[?(?:y+|m+|d+|h+|s+)\]?|am/pm")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_MAX_DATE_SERIAL = 2_957_000
_MAX_FORMAT_LENGTH = 255
#: A format hides rounding noise, but not this many further decimals that were typed, as in a mark of 1.5.
_MAX_HIDDEN_DECIMALS = 2


class Font(NamedTuple):
    """The properties of a font that change what its text means."""

    is_struck: bool = False
    is_symbol: bool = False
    is_superscript: bool = False
    is_subscript: bool = False

    def apply(self, text: str) -> str:
        if self.is_struck:
            return ""
        text = map_symbol_font(text) if self.is_symbol else text
        return (
            to_superscript(text) if self.is_superscript else to_subscript(text) if self.is_subscript else text
        )


def format_cell_number(value: float, code: str, is_1904: bool = False) -> str:
    """Return `value` as the number format `code` displays it, without thousands separators.

    A value that the format cannot display, such as a negative date, is returned as a plain number.
    """
    tokens = _TOKEN.findall(code[:_MAX_FORMAT_LENGTH])
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    if not math.isfinite(value) or "@" in tokens:
        return format_amount(value)
    if any(_DATE_TOKEN.fullmatch(token.lower()) for token in tokens):
        if not 0 <= value < _MAX_DATE_SERIAL:
            return format_amount(value)
        return _format_date(value, tokens, is_1904)
    indices = [index for index, token in enumerate(tokens) if re.match(r"\.?[#?0]|general$", token.lower())]
    if len(indices) != 1 or abs(value) >= 1e300:
        return format_amount(value)
    pieces = list(map(_format_literal, tokens))
    pieces[indices[0]] = _format_digits(abs(value) * (100 if "%" in tokens else 1), tokens[indices[0]])
    return "-" * (value < 0) + "".join(pieces).strip()


def _format_literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and a locale.
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token[1:] if token[0] == "\\" else token.strip('"')


def _format_digits(value: float, pattern: str) -> str:
    if pattern.lower() == "general":
        return format_amount(value)
    if "/" in pattern:
        return _format_fraction(value, pattern)
    integer_pattern, _, decimal_pattern = re.split("[Ee]", pattern)[0].partition(".")
    decimal_count = min(len(decimal_pattern.replace(",", "")), 15)
    if "e" in pattern.lower():
        return f"{value:.{decimal_count}E}"
    counts = range(decimal_count, decimal_count + _MAX_HIDDEN_DECIMALS + 1)
    shown_count = next((n for n in counts if math.isclose(round(value, n), value)), decimal_count)
    integer, _, decimals = f"{value:.{shown_count}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    return integer.zfill(integer_pattern.count("0")) + (f".{decimals}" if decimals else "")


def _format_fraction(value: float, pattern: str) -> str:
    denominator_pattern = pattern.partition("/")[2][:9]
    if denominator_pattern.isdecimal() and int(denominator_pattern):
        denominator = int(denominator_pattern)
        numerator = round(value * denominator)
    else:
        numerator, denominator = (
            Fraction(value).limit_denominator(10 ** len(denominator_pattern) - 1).as_integer_ratio()
        )
    whole, numerator = divmod(numerator, denominator) if " " in pattern else (0, numerator)
    return f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)


def _format_date(serial: float, tokens: list[str], is_1904: bool) -> str:
    seconds = round(serial * 86_400)
    # Excel counts 29 February 1900, which did not exist.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if serial < 60 else 30)
    moment = epoch + timedelta(seconds=seconds)
    fields = [(i, token.lower()) for i, token in enumerate(tokens) if _DATE_TOKEN.fullmatch(token.lower())]
    letters = "".join("p" if field == "am/pm" else field.strip("[")[0] for _, field in fields)
    hour = (moment.hour % 12 or 12) if "p" in letters else moment.hour
    pieces = list(map(_format_literal, tokens))
    for position, (index, field) in enumerate(fields):
        letter, width = letters[position], len(field.strip("[]"))
        is_minute = letters[:position].endswith("h") or letters[position + 1 :].startswith("s")
        if letter == "p":
            pieces[index] = "AM" if moment.hour < 12 else "PM"
        elif field.startswith("["):
            pieces[index] = str(seconds // {"h": 3600, "m": 60}.get(letter, 1)).zfill(width)
        elif letter == "y":
            pieces[index] = str(moment.year)[0 if width > 2 else 2 :]
        elif letter in "md" and width > 2:
            name = _MONTHS[moment.month - 1] if letter == "m" else _WEEKDAYS[moment.weekday()]
            pieces[index] = name[:3] if width == 3 else name
        else:
            numbers = {"d": moment.day, "h": hour, "s": moment.second}
            pieces[index] = str(numbers.get(letter, moment.minute if is_minute else moment.month)).zfill(
                width
            )
    return "".join(pieces).strip().removesuffix(" 0:00:00").removesuffix(" 00:00:00")
