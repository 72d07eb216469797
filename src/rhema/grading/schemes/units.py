"""Units of measurement: recognising them after a number, and converting between them."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any

#: Pairs of a Pint unit name and its exponent, sorted. Empty for no unit.
type Unit = tuple[tuple[str, int], ...]

_PREFIXES = {"n": "nano", "µ": "micro", "μ": "micro", "m": "milli", "c": "centi", "d": "deci", "h": "hecto"}
_PREFIXES |= {"k": "kilo", "M": "mega", "G": "giga", "T": "tera"}
_GERMAN_PREFIXES = {"micro": "mikro", "centi": "zenti", "deci": "dezi", "hecto": "hekto"}
# A row holds the Pint name, the prefixes that it takes, its symbols and its other names.
_UNIT_TABLE = """
    meter | nµμmcdk | m | metre metern
    gram | µμmk | g | gramm gramme
    second | nµμm | s | sec sek sekunde sekunden
    liter | µμmcdh | l L | litre litern
    newton | mkM | N |
    joule | mkMG | J |
    watt | mkMGT | W |
    watt_hour | kMG | Wh | wattstunde wattstunden
    volt | mkM | V |
    ampere | µμmk | A | amp
    ohm | mkM | Ω Ω |
    pascal | hkMG | Pa |
    hertz | kMG | Hz |
    mole | m | mol | mol
    bar | m | bar |
    calorie | k | cal | kalorie kalorien
    electron_volt | kMG | eV |
    byte | kMGT | B |
    bit | kMG | bit |
    coulomb | µμm | C |
    farad | nµμm | F |
    tesla | m | T |
    kelvin | | K |
    becquerel | kM | Bq |
    decibel | | dB | dezibel
    minute | | | min minuten
    hour | | h | hr stunde stunden std
    day | | | tag tage tagen
    week | | | woche wochen
    month | | | monat monate monaten
    year | | | jahr jahre jahren
    metric_ton | | t | tonne tonnen
    hectare | | ha | hektar
    mile | | mi | meile meilen
    foot | | ft | feet
    inch | | | inches zoll
    pound | | lb lbs |
    percent | | % | prozent
    degree | | ° º | deg grad
    degree_Celsius | | ℃ | celsius centigrade
    degree_Fahrenheit | | ℉ | fahrenheit
    euro | | € | eur
    dollar | | $ | usd
    sterling | | £ | gbp
    cent | | ct p | pence
"""
_COMPOUND_UNITS = {
    "kph": {"kilometer": 1, "hour": -1},
    "kmh": {"kilometer": 1, "hour": -1},
    "stundenkilometer": {"kilometer": 1, "hour": -1},
    "mph": {"mile": 1, "hour": -1},
    "Nm": {"newton": 1, "meter": 1},
    "Ns": {"newton": 1, "second": 1},
    "qm": {"meter": 2},
    "cc": {"centimeter": 3},
}
#: Units that students omit without changing the answer.
OPTIONAL_UNITS = frozenset(
    ((name, 1),) for name in ("euro", "dollar", "sterling", "percent", "degree", "year")
)
_POWER_WORDS = {"square": 2, "sq": 2, "squared": 2, "quadrat": 2, "cubic": 3, "cubed": 3, "kubik": 3}
_SUPERSCRIPTS = str.maketrans("¹²³⁻−", "123--")
_TEMPERATURE = re.compile(r" ?(?:[°º]|degrees?|deg|grad) ?(?:(c|celsius|centigrade)|f|fahrenheit)\b", re.I)
_FACTOR = re.compile(
    r"(?P<operator> ?/ ?| (?:per|pro|je|an?|in der) | ?[·*⋅] ?|[ -])?"
    r"(?:(?P<before>square |sq |cubic |quadrat|kubik))?"
    r"(?P<name>[%°º℃℉€$£]|per cent|[^\W\d_¹²³]{1,24}+)"
    r"(?:\^?(?P<power>[-−⁻]?[123¹²³])(?![\d.,]\d|\d)| (?P<after>squared|cubed))?(?!\w)",
    re.IGNORECASE,
)


def _build_unit_names() -> tuple[dict[str, str], dict[str, str]]:
    """Return the Pint name for each case-sensitive symbol, and for each lower-case word."""
    symbols: dict[str, str] = {}
    words = {"kilo": "kilogram", "per cent": "percent"}
    for row in _UNIT_TABLE.strip().splitlines():
        name, prefixes, row_symbols, row_words = (cell.strip() for cell in row.split("|"))
        for letter, prefix in [("", ""), *((letter, _PREFIXES[letter]) for letter in prefixes)]:
            symbols |= {letter + symbol: prefix + name for symbol in row_symbols.split()}
            for spelling in (prefix, _GERMAN_PREFIXES.get(prefix, prefix)):
                words |= {spelling + word: prefix + name for word in (name, *row_words.split())}
    # A symbol typed in the wrong case counts where no other symbol has the same letters.
    counts = Counter(lower for lower, _ in {(symbol.lower(), name) for symbol, name in symbols.items()})
    words |= {s.lower(): name for s, name in symbols.items() if counts[s.lower()] == 1 and s not in "ABCFT"}
    return symbols, words


_SYMBOLS, _WORDS = _build_unit_names()


def _look_up_factors(name: str) -> dict[str, int]:
    lower = name.lower()
    if pint_name := _SYMBOLS.get(name) or _WORDS.get(lower):
        return {pint_name: 1}
    if compound := _COMPOUND_UNITS.get(name) or _COMPOUND_UNITS.get(lower):
        return compound
    singular = _WORDS.get(lower.removesuffix("s")) if len(lower) > 2 else None
    return {singular: 1} if singular else {}


def match_unit(text: str, start: int = 0) -> tuple[Unit, int]:
    """Return the unit that begins at index `start` of `text`, and its end index."""
    if temperature := _TEMPERATURE.match(text, start):
        return (("degree_Celsius" if temperature[1] else "degree_Fahrenheit", 1),), temperature.end()
    exponents: Counter[str] = Counter()
    end, sign = start, 1
    for index in range(4):
        match = _FACTOR.match(text, end)
        if not match or not (factors := _look_up_factors(match["name"])):
            break
        operator = (match["operator"] or "").strip().lower()
        if operator and operator not in "·*⋅-":
            if index == 0:
                break
            sign = -1
        power_word = (match["before"] or match["after"] or "").strip().lower()
        power = _POWER_WORDS.get(power_word) or int((match["power"] or "1").translate(_SUPERSCRIPTS))
        if factors == {"millisecond": 1} and power < 0:  # "ms-1" is metres per second.
            exponents["meter"] += 1
            factors = {"second": 1}
        for name, exponent in factors.items():
            exponents[name] += sign * power * exponent
        end = match.end()
    return tuple(sorted(item for item in exponents.items() if item[1])), end


def parse_unit(text: str) -> Unit:
    """Return the unit that is the whole of `text`, or an empty unit."""
    unit, end = match_unit(text)
    return unit if end == len(text) else ()


def is_same_unit(given: Unit, expected: Unit) -> bool:
    """Return whether `given` names `expected`, counting everyday short forms such as "degrees" for °C."""
    short_forms = {"degree_Celsius": ("degree", "coulomb"), "sterling": ("pound",)}
    if len(given) == len(expected) == 1 and given[0][0] in short_forms.get(expected[0][0], ()):
        return True
    return given == expected


@cache
def _load_registry() -> Any:
    import pint  # Building the registry takes about half a second.

    return pint.UnitRegistry()


@lru_cache(maxsize=4096)
def convert_value(value: float, source: Unit, target: Unit) -> float | None:
    """Return `value` in the unit `target`, or None if the units have different dimensions."""
    if is_same_unit(source, target):
        return value
    registry = _load_registry()
    import pint

    source_text, target_text = (
        " * ".join(f"{name} ** {exponent}" for name, exponent in unit) for unit in (source, target)
    )
    try:
        return float(registry.Quantity(value, source_text).to(target_text).magnitude)
    except pint.PintError, ArithmeticError:
        return None
