"""Marks and points as people type them."""

import re
from functools import lru_cache

from rhema.errors import InputError
from rhema.i18n import Message

_NUMBER = r"(?:\d{1,9}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e[-+]?\d\d?)?"
_AMOUNT = re.compile(
    rf"([-+]?{_NUMBER})?\s*+(½|(?<=\d )1/2$)?\s*+(?:(%)|(?:/|out of|of|von)\s*+({_NUMBER}))?\s*+"
    r"(?:points?|pts?|marks?|punkte?|pkt|p|be)?\.?",
    re.IGNORECASE,
)
_BLANK_TEXTS = {"", "-", "--", "–", "—", "?", "null", "none", "na", "n/a", "nan"}


def is_blank(text: str) -> bool:
    return text.casefold() in _BLANK_TEXTS


def is_zero(text: str) -> bool:
    """Return whether a platform's number is zero or absent."""
    return not any(digit.isdigit() and digit != "0" for digit in text.partition("E")[0])


@lru_cache(maxsize=4096)
def match_amount(text: str) -> tuple[float, float | None] | None:
    """Parse `1.5`, `1,5`, `1½`, `2 points`, `1 / 2` or `50%` into a value and its denominator, if any."""
    match = _AMOUNT.fullmatch(text)
    if not match or not (match[1] or match[2]) or (match[4] and not _parse_decimal(match[4])):
        return None
    value = _parse_decimal(match[1] or "0") + (0.5 if match[2] else 0)
    return value, 100 if match[3] else _parse_decimal(match[4]) if match[4] else None


def parse_amount(text: str, field: str) -> tuple[float, float | None]:
    """Like `match_amount`, but raise `InputError`. `field` is "mark" or "points"."""
    if not (amount := match_amount(text)):
        raise InputError("table.not_a_number", text=text[:40], field=Message(f"table.role_{field}"))
    return amount


@lru_cache(maxsize=4096)
def format_amount(value: float) -> str:
    """Format `value` as a spreadsheet does: 2 for 2.0, and without binary rounding noise."""
    return f"{value or 0:.15g}"


def _parse_decimal(text: str) -> float:
    return float(text.replace(",", "."))
