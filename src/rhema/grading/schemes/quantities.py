"""Numbers with their units, as students and teachers write them."""

import ast
import math
import operator
import re
import unicodedata
from dataclasses import dataclass

from rhema.grading.schemes.units import Unit, match_unit, parse_unit
from rhema.grading.schemes.vocabulary import CARDINALS, compile_pattern

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")
_MULTIPLIERS = {"hundred": 1e2, "hundert": 1e2, "thousand": 1e3, "tausend": 1e3, "mio": 1e6, "mrd": 1e9}
_MULTIPLIERS |= {"million": 1e6, "millionen": 1e6, "billion": 1e9, "milliarde": 1e9, "milliarden": 1e9}
_DENOMINATORS = {"half": 2, "halb": 2, "third": 3, "drittel": 3, "quarter": 4, "viertel": 4, "fifth": 5}
_DENOMINATORS |= {
    "fünftel": 5,
    "sixth": 6,
    "sechstel": 6,
    "eighth": 8,
    "achtel": 8,
    "tenth": 10,
    "zehntel": 10,
}
_TENS = {
    word: 10 * value
    for words in (
        "twenty thirty forty fifty sixty seventy eighty ninety",
        "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
    )
    for value, word in enumerate(words.split(), 2)
}
_WORD_VALUES = CARDINALS | _TENS | {"a": 1, "ein": 1}
_CARDINAL = "|".join(CARDINALS)
_POWER = r"(?:(?:\^|\*\*) ?[({]?[-−–+]?\d{1,2}[)}]?|[⁻⁺]?[⁰¹²³⁴-⁹]{1,2})"
_NUMBER = compile_pattern(rf"""
    (?<![\w^])(?<!\d[.,])(?P<sign>(?:[-−–+±]|minus |negative )(?: (?=\d))?)?(?P<currency>[€$£] ?)?(?:
    (?:(?P<whole>\d{{1,6}}) )?(?P<numerator>\d{{1,9}})(?:[/⁄]| out of )
    (?P<denominator>\d{{1,9}})(?![.,/]?\d)
    |(?:(?P<vulgar_whole>\d{{1,6}}) ?)?(?P<vulgar>[¼-¾⅐-⅞])
    |10(?P<bare_power>{_POWER})
    |(?P<digits>[1-9]\d{{0,2}}(?:[ \u00a0\u202f\u2009'’]\d{{3}}(?!\d)){{1,8}}(?:[.,]\d{{1,30}})?
    |\d{{1,30}}(?:[.,]\d{{1,30}}){{0,8}}|\.\d{{1,30}})(?!\d)
    (?:e(?P<exponent>[-−+]?\d{{1,2}})(?!\d)| ?[x×*·⋅] ?10(?P<power>{_POWER})|,-)?
    |(?P<word_numerator>{_CARDINAL}|a|ein)[ -]?(?P<word_denominator>{"|".join(_DENOMINATORS)})s?\b
    |(?:(?P<german_ones>{_CARDINAL}|ein)und)?(?P<tens>{"|".join(_TENS)})(?:[ -](?P<ones>{_CARDINAL}))?\b
    |(?P<word>{_CARDINAL})\b
    )(?: (?P<multiplier>{"|".join(_MULTIPLIERS)})\b\.?)?
""")
_OPERATORS = str.maketrans({"×": "*", "·": "*", "⋅": "*", "÷": "/", ":": "/", "−": "-", "–": "-", ",": "."})
_OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
MAX_EXPRESSION_LENGTH = 120


@dataclass(frozen=True)
class Quantity:
    start: int
    #: The end index of the number, and that of its unit.
    number_end: int
    end: int
    #: The likelier reading first: "1,500" has two.
    values: tuple[float, ...]
    unit: Unit
    #: The place value of the last digit, such as 0.01 for "2.57". It is 0 for a fraction.
    resolution: float
    #: The significant digits as written. Empty for a fraction or a word.
    digits: str
    is_fraction: bool
    has_both_signs: bool


def _parse_digits(digits: str, is_german: bool) -> list[tuple[float, float]]:
    """Return each reading of `digits` as a value and its resolution, the likelier one first."""
    digits = re.sub(r"[^\d.,]", "", digits)
    decimals, integers = [], []
    if match := re.fullmatch(r"(\d*|\d{1,3}(?:([.,])\d{3})+)(?!\2)[.,](\d+)", digits):
        decimals = [(float(f"{re.sub(r'\D', '', match[1])}.{match[3]}"), 10.0 ** -len(match[3]))]
    if re.fullmatch(r"\d+|[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*", digits):
        integers = [(float(re.sub(r"\D", "", digits)), 1.0)]
    return integers + decimals if ("." if is_german else ",") in digits else decimals + integers


def _parse_readings(match: re.Match[str], is_german: bool) -> list[tuple[float, float]]:
    def get_word_value(group: str) -> int:
        return _WORD_VALUES.get((match[group] or "").lower(), 0)

    if match["numerator"]:
        denominator = int(match["denominator"])
        return [(int(match["whole"] or 0) + int(match["numerator"]) / denominator, 0)] if denominator else []
    if match["vulgar"]:
        return [(int(match["vulgar_whole"] or 0) + unicodedata.numeric(match["vulgar"]), 0)]
    if match["word_denominator"]:
        return [
            (get_word_value("word_numerator") / _DENOMINATORS.get(match["word_denominator"].lower(), 1), 0)
        ]
    if match["word"] or match["tens"]:
        return [(sum(map(get_word_value, ("word", "tens", "ones", "german_ones"))), 1)]
    power = match["exponent"] or match["power"] or match["bare_power"] or "0"
    scale = 10.0 ** int(re.sub(r"[^\d-]", "", power.translate(_SUPERSCRIPTS)))
    readings = _parse_digits(match["digits"] or "1", is_german)
    return [(value * scale, resolution * scale) for value, resolution in readings]


def find_quantities(text: str, is_german: bool = False) -> list[Quantity]:
    """Return the numbers of `text` in order. `is_german` selects the likelier decimal separator."""
    quantities: list[Quantity] = []
    for match in _NUMBER.finditer(text):
        readings = _parse_readings(match, is_german)
        if not readings or (quantities and match.start() < quantities[-1].end):
            continue
        start, sign = match.start(), (match["sign"] or "").lower()
        previous = text[max(0, start - 2) : start].strip()[-1:]
        follows_operand = previous in set(")0123456789") or (quantities and start - quantities[-1].end <= 1)
        if sign and sign[0] != "±" and (follows_operand or (sign[1:] == " " and previous not in ("", "="))):
            start, sign = match.end("sign"), ""  # A subtraction, a range or a dash.
        scale = _MULTIPLIERS.get((match["multiplier"] or "").lower(), 1.0)
        signed_scale = -scale if sign and sign[0] not in "+±" else scale
        unit, end = match_unit(text, match.end())
        quantities.append(
            Quantity(
                start=start,
                number_end=match.end(),
                end=end,
                values=tuple(float(f"{value * signed_scale:.15g}") for value, _ in readings),
                unit=parse_unit(match["currency"].strip()) if match["currency"] else unit,
                resolution=readings[0][1] * scale,
                digits=re.sub(r"\D", "", match["digits"] or "").lstrip("0"),
                is_fraction=not readings[0][1],
                has_both_signs=sign[:1] == "±",
            )
        )
    return quantities


def is_close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-9)


def normalize_formula(text: str) -> str:
    """Return `text` without spaces, and with one spelling for each operator."""
    text = re.sub(r"(?<=[\d)]) ?[xX] ?(?=[\d(])|(?<=\w) x (?=[\w(])", "*", text).translate(_OPERATORS)
    return re.sub(r"\s+", "", text).replace("²", "^2").replace("³", "^3")


def evaluate_arithmetic(text: str) -> float | None:
    """Return the value of an expression with at least one of + - × ÷, or None if `text` is not one."""
    expression = re.sub(r"(?<=[\d)])\(", "*(", normalize_formula(text))
    if len(expression) > MAX_EXPRESSION_LENGTH or not re.fullmatch(r"[0-9.+*/()-]+", expression):
        return None

    def evaluate_node(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int() | float() as value):
                return float(value)
            case ast.UnaryOp(op=ast.USub()):
                return -evaluate_node(node.operand)
            case ast.BinOp() if type(node.op) in _OPERATIONS:
                return _OPERATIONS[type(node.op)](evaluate_node(node.left), evaluate_node(node.right))
        raise ValueError(f"unsupported node {node!r}")

    try:
        root = ast.parse(expression, mode="eval").body
        return evaluate_node(root) if isinstance(root, ast.BinOp) else None
    except SyntaxError, ValueError, ArithmeticError:
        return None
