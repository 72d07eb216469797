"""Numbers that are equal but spelt differently: 0.5, 0,5, 1/2, ½, 50%, "a half", "die Hälfte".

The model does no arithmetic. It is shown the reference with such a number in the answer's own spelling.
"""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from rhema.text.spans import Span


def _build_number_table(entries: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * i for i, entry in enumerate(entries.split()) for word in entry.split("|")}


_UNITS = _build_number_table(
    "one|eins|ein two|zwei three|drei four|vier five|fünf six|sechs seven|sieben eight|acht nine|neun", 1
)
_TEENS = _build_number_table(
    "ten|zehn eleven|elf twelve|zwölf thirteen|dreizehn fourteen|vierzehn fifteen|fünfzehn sixteen|sechzehn "
    "seventeen|siebzehn eighteen|achtzehn nineteen|neunzehn",
    10,
)
_TENS = _build_number_table(
    "twenty|zwanzig thirty|dreißig|dreissig forty|vierzig fifty|fünfzig sixty|sechzig seventy|siebzig "
    "eighty|achtzig ninety|neunzig",
    20,
    10,
)
_WORDS = {"zero": 0, "null": 0, **_UNITS, **_TEENS, **_TENS}
_SCALES = {"hundred": 100, "hundert": 100, "thousand": 1000, "tausend": 1000}
_PARTS = _build_number_table(
    "half|halves|halb|halbe|halben|halber|halbes|hälfte third|thirds|drittel quarter|quarters|viertel "
    "fifth|fifths|fünftel sixth|sixths|sechstel seventh|sevenths|siebtel eighth|eighths|achtel "
    "ninth|ninths|neuntel tenth|tenths|zehntel",
    2,
)


def _build_alternation(*tables: dict[str, int]) -> str:
    return f"(?:{'|'.join(sorted((word for table in tables for word in table), key=len, reverse=True))})"


_TENS_WORD, _UNITS_WORD = _build_alternation(_TENS), _build_alternation(_UNITS)
_SMALL = f"(?:{_TENS_WORD}[- ]{_UNITS_WORD}|{_UNITS_WORD}und{_TENS_WORD}|{_build_alternation(_WORDS)})"
_HUNDREDS = f"(?:(?:(?:{_UNITS_WORD}|a) ?)?(?:hundred|hundert)(?:(?: and |und| )?{_SMALL})?|{_SMALL})"
_COUNT = f"(?:(?:(?:{_HUNDREDS}|a) ?)?(?:thousand|tausend)(?:(?: and |und| )?{_HUNDREDS})?|{_HUNDREDS})"
_NUMBER = re.compile(
    # A number that is only a piece of a date, a range, a sum or a larger number is left alone.
    r"(?<![\w.,:/^−-])(?<!\d )(?:"
    rf"(?P<whole>{_COUNT}|\d{{1,6}})(?: and a half| ?einhalb| ?½| 1/2)|(?P<one_and_half>anderthalb)"
    rf"|(?:(?P<many>{_COUNT}|an?|eine[nmr]?|die)[- ]?)?(?P<part>{_build_alternation(_PARTS)})"
    r"|(?P<above>\d{1,6})/(?P<below>[1-9]\d{0,5})|(?P<sign>[¼-¾⅐-⅞])"
    r"|(?P<grouped>[1-9]\d{0,2}(?:[., ]\d{3}){0,3}[., ]\d00)"
    r"|(?P<digits>0?[.,]\d{1,9}|\d{1,12}(?:[.,]\d\d?)?)"
    rf"|(?P<count>{_COUNT})"
    r")(?P<percent> ?(?:%|per ?cent|prozent))?(?![\w/^]|[.,: -]\d| (?:[mb]illi|hundred|thousand))",
    re.IGNORECASE,
)
_MORPHEME = re.compile(_build_alternation(_WORDS, _SCALES))


def find_numbers(text: str) -> Iterator[tuple[Span, Fraction]]:
    for match in _NUMBER.finditer(text):
        if (value := _parse_match(match)) is not None:
            yield Span(*match.span(), match[0]), value / 100 if match["percent"] else value


def _parse_match(match: re.Match[str]) -> Fraction | None:
    if match["whole"] or match["one_and_half"]:
        return _parse_count(match["whole"] or "1") + Fraction(1, 2)
    if match["part"]:
        below, many = _PARTS.get(match["part"].lower()), match["many"]
        # Alone, "third" is an ordinal.
        return Fraction(_parse_count(many or "") or 1, below) if below and (many or below == 2) else None
    if match["above"]:
        return Fraction(int(match["above"]), int(match["below"]))
    if match["sign"]:
        return Fraction(unicodedata.numeric(match["sign"])).limit_denominator(10)
    if match["grouped"]:
        return Fraction(re.sub(r"\D", "", match["grouped"]))
    if match["digits"]:
        return Fraction(match["digits"].replace(",", "."))
    # Alone, these are a pronoun, an article and a programmer's word more often than numbers.
    return None if match[0].lower() in ("one", "ein", "null") else Fraction(_parse_count(match["count"]))


def _parse_count(text: str) -> int:
    if text.isdecimal():
        return int(text)
    total = 0
    for word in _MORPHEME.findall(text.lower()):
        if scale := _SCALES.get(word):
            total += (total % 1000 or 1) * scale - total % 1000
        else:
            total += _WORDS[word]
    return total


def normalize_reference_numbers(reference: str, question: str, answer: str) -> str:
    """Spell the reference's numbers as the answer does. Those that the question gives stay as they are."""
    if not (expected := list(find_numbers(reference))):
        return reference
    given = {value for _, value in find_numbers(question)}
    spellings: dict[Fraction, list[str]] = {}
    for span, value in find_numbers(answer):
        spellings.setdefault(value, []).append(span.text)
    for span, value in reversed(expected):
        theirs = spellings.get(value, [span.text])
        if value not in given and span.text.lower() not in map(str.lower, theirs):
            reference = reference[: span.start] + theirs[0] + reference[span.end :]
    return reference
