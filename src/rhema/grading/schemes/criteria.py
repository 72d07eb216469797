"""Choosing the kind of criterion that a text describes."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rhema.domain.mark_scheme import ChoiceCriterion, Criterion, NumericCriterion, TextCriterion
from rhema.grading.schemes import vocabulary
from rhema.grading.schemes.options import (
    BOOLEAN_LETTERS,
    BOOLEAN_OPTIONS,
    UNKNOWN_OPTIONS,
    Options,
    find_selection,
    parse_options,
)
from rhema.grading.schemes.quantities import evaluate_arithmetic, find_quantities
from rhema.grading.schemes.units import parse_unit
from rhema.grading.schemes.variants import (
    MAX_TERM_WORD_COUNT,
    count_words,
    expand_variants,
    split_outside_brackets,
)
from rhema.grading.schemes.vocabulary import compile_pattern, create_word_set, get_content_words

MAX_CLOSED_TEXT_LENGTH = 200

_VALUE_LABELS = create_word_set("""
    about approximately approx around roughly exactly between value final result total correct awrt only
    etwa ca circa rund ungefähr genau zwischen zahlenwert wert ergebnis endergebnis richtiges richtige maßzahl
    any anything range bereich values werte answers jahr year
""")
_COMPARISON = compile_pattern(r"""
    \b(?:than|over|under|least|most|not|no|als|über|unter|nicht|mindestens)\b|[<>≤≥]
""")
_RANGE_SEPARATOR = compile_pattern(r" ?(?:[-–—]|to|bis|\.{2,3}|…) ?")
_TOLERANCE = compile_pattern(r"""
    [ ,]*\(?(?:tolerance|toleranz)?:? ?(?:±|\+/?-|\+/−) ?(?P<amount>[^()]{1,30})\)?
""")
_VALUE_REMARK = re.compile(r"^\([^()]*=\) ?|(?<=\d) (?:oe|cao|isw)\b")
_STATED_RANGE = compile_pattern(r"\((?:tolerance|toleranz(?:bereich)?):? (\d[^()]* (?:to|bis) [^()]+)\)$")
SIGNIFICANT_FIGURES = compile_pattern(r"""
    \b(?P<count>\d|one|two|three|four|zwei|drei|vier) ?
    (?:s\.? ?f\b\.?|sig(?:nificant|\.)? ?(?:fig(?:ure)?s?|digits)|(?:signifikante|gültige
    |geltende)n? (?:stellen|ziffern))
""")
UNIT_LABEL = compile_pattern(r"""
    (?:the |die )?(?:correct |richtige |korrekte )?(?:units?|(?:maß)?einheit)\b:? ?
""")
_CHOICE_LABEL = compile_pattern(
    r"""
    ^(?:the )?(?:only )?(?:correct|right) |^richtig (?:ist|sind) | only$|^nur (?:kästchen )?
    | (?:ist )?angekreuzt\.?$
"""
)
_NUMBER_ALTERNATIVE = compile_pattern(r" (?:or|oder|bzw\.|//?) ")
_VERB = compile_pattern(r"""
    \b(?:is|are|was|were|has|have|can|will|it|they|he|she|ist|sind|hat|haben|wird|werden|es|sie|er)\b
""")


@dataclass(frozen=True)
class ValueRange:
    minimum: float
    maximum: float
    unit: str


@lru_cache(maxsize=4096)
def parse_value_range(text: str, question: str = "") -> ValueRange | None:
    """Return the values that `text` allows, if it is a number, a range or a number with a tolerance."""
    if len(text) > MAX_CLOSED_TEXT_LENGTH or "\n" in text:
        return None
    is_german = vocabulary.is_german(f"{question} {text}")
    text = _VALUE_REMARK.sub("", text)
    if stated_range := _STATED_RANGE.search(text):
        return parse_value_range(stated_range[1], question)
    *working, result = re.split(r"[=≈]", text.strip(" ."))
    if working and re.search(r"\d[a-z]\b|\b[a-z]\d? ?[-+] ?\d", working[0]) and len(working) == 1:
        return None  # An equation such as "3x = 18".
    if len(working) > 1 and re.search(r"[,;] | (?:and|und|or|oder) ", text):
        return None  # Several results.
    steps = "=".join(working)
    if (
        (re.search(r"[.:] |\(\w\) ?$", steps) and not is_formula(steps))
        or re.search(r"\(\w\) ?$", steps)
        or len(re.findall(r"[^\W\d]{4,}", steps)) > 3
        or "because" in steps
    ):
        return None  # An explanation that ends in an equation.
    tolerance = _TOLERANCE.search(result, 1)
    if tolerance:
        result = result[: tolerance.start()] + result[tolerance.end() :]
    result = re.sub(r" \((?![^()]*\d ?[-–]|[^()]* (?:to|bis) )([^()]*)\)$", _keep_unit, result.strip())
    quantities = find_quantities(result, is_german)
    if not 1 <= len(quantities) <= 2 or re.match(r"0\d", result) or _COMPARISON.search(text):
        return None
    first, last = quantities[0], quantities[-1]
    label, rest = result[: first.start], result[last.end :]
    if first is not last:
        separator = result[first.end : last.start]
        is_between = separator.strip() in ("and", "und") and re.search("between|zwischen", label, re.I)
        if not (_RANGE_SEPARATOR.fullmatch(separator) or is_between) or first.values[0] >= last.values[0]:
            return None
    known_words = set(get_content_words(question)) | _VALUE_LABELS
    label_words = [word for word in get_content_words(label) if word not in known_words]
    if any(word not in known_words for word in get_content_words(rest)) or re.search(r"[^\w\s.]|^\w", rest):
        return None
    is_named = (last.unit and len(label_words) <= 2) or label.rstrip().endswith(":")
    if label_words and (vocabulary.EXPLANATION_QUESTION.search(question) or not first.digits):
        return None
    if (label_words and not is_named) or re.search(r"[^\w\s:~.,'’]", label) or first.has_both_signs:
        return None
    if len(label.split()) + len(rest.split()) > 6 or any(
        count_words(part) > 5 for part in working[:1] if part.isalpha()
    ):
        return None
    minimum, maximum = first.values[0], last.values[0]
    for amount in find_quantities(tolerance["amount"], is_german)[:1] if tolerance else ():
        is_relative = amount.unit == (("percent", 1),) != last.unit
        margin = amount.values[0] * (abs(minimum) / 100 if is_relative else 1)
        minimum, maximum = float(f"{minimum - margin:.12g}"), float(f"{maximum + margin:.12g}")
        if tolerance and not last.unit and not is_relative:
            return ValueRange(minimum, maximum, tolerance["amount"][amount.number_end : amount.end].strip())
    currency = re.search("[€$£]", result)
    return ValueRange(
        minimum, maximum, currency[0] if currency else result[last.number_end : last.end].strip(" -")
    )


def _keep_unit(bracket: re.Match[str]) -> str:
    """Replace a trailing bracket after a value: a unit stays, and a remark is removed."""
    return f" {bracket[1]}" if parse_unit(bracket[1]) else ""


def parse_choice(text: str, question: str) -> tuple[Options, tuple[str, ...]] | None:
    """Return the options of `question` and the letters that `text` selects, if `text` says nothing else."""
    if len(text) > MAX_CLOSED_TEXT_LENGTH:
        return None
    options = parse_options(question)
    if not options and text.lower().strip(" .") in BOOLEAN_LETTERS:
        options = BOOLEAN_OPTIONS
    elif not options:
        is_letters = re.fullmatch(r"\(?[A-H]\)?(?:(?:, | and | und )\(?[A-H]\)?)*\.?|\(?[a-h]\)", text)
        if (
            not is_letters
            or vocabulary.SYMBOL_QUESTION.search(question)
            or re.search("unit|einheit", question, re.I)
        ):
            return None
        options = UNKNOWN_OPTIONS
    words = text if options == BOOLEAN_OPTIONS else _CHOICE_LABEL.sub("", text)
    selection = find_selection(words, options)
    is_alternative = len(selection.letters) > 1 and re.search(r" or | oder |/", text, re.IGNORECASE)
    if not selection.letters or selection.other_word_count or is_alternative:
        return None
    return options, tuple(sorted(selection.letters))


def is_formula(text: str) -> bool:
    """Return whether `text` is an equation or a calculation, and has no words."""
    has_operator = re.search(r"[\w)²³] ?(?:[=+*×·÷^<>−]| [-x:] ) ?[\w(-]", text)
    return bool(has_operator) and not re.search(r"[a-zäöü]{4}", text)


def parse_unit_text(text: str) -> str:
    """Return the first unit that `text` names, as in "unit: N or newtons". Empty if it names none."""
    label = UNIT_LABEL.match(text)
    unit = split_outside_brackets(text[label.end() if label else 0 :], _NUMBER_ALTERNATIVE)[:1]
    unit = [re.sub(r" \(.*", "", part).strip("()") for part in unit]
    return unit[0] if unit and parse_unit(unit[0]) else ""


def create_criterion(
    text: str, *, id: str, points: float = 1.0, question: str = "", is_plain: bool = False
) -> Criterion:
    """Return the choice, number, term or statement that `text` describes."""
    if choice := parse_choice(text, question):
        return ChoiceCriterion(id=id, text=text, points=points, options=choice[0], correct_letters=choice[1])
    lines = text.splitlines()
    is_output = vocabulary.OUTPUT_QUESTION.search(question) and not vocabulary.EXPLANATION_QUESTION.search(
        question
    )
    first, *others = split_outside_brackets(text, _NUMBER_ALTERNATIVE) or [""]
    value_range = parse_value_range(first, question)
    if (
        len(lines) > 1
        and all(len(line.split()) <= 3 for line in lines)
        and (is_output or re.fullmatch(r"[-\d\s.]+", text))
    ):
        return TextCriterion(id=id, text=text, points=points, kind="term", requires_exact_spelling=True)
    if re.search(r"(?i)time signature|taktart", question) and re.fullmatch(r"\d+/\d+", text):
        return TextCriterion(id=id, text=text, points=points, kind="term")
    is_several_roots = others and all("=" in part for part in (first, *others))
    is_division = evaluate_arithmetic(text.rpartition("=")[2]) is not None and any(
        parse_value_range(other, question) != value_range for other in others
    )
    if (
        value_range
        and not (is_several_roots or is_division)
        and all(parse_value_range(other, question) for other in others)
    ):
        figures = SIGNIFICANT_FIGURES.search(question)
        return NumericCriterion(
            id=id,
            text=text,
            points=points,
            minimum=value_range.minimum,
            maximum=value_range.maximum,
            unit=value_range.unit,
            accepted_texts=tuple(others),
            requires_unit=False if value_range.unit and f"({value_range.unit})" in text else None,
            significant_figures=parse_count(figures["count"]) if figures else None,
        )
    if UNIT_LABEL.match(text) and (unit := parse_unit_text(text)):
        return NumericCriterion(id=id, text=text, points=points, kind="unit", unit=unit)
    if is_output and count_words(text) <= MAX_TERM_WORD_COUNT and not _VERB.search(text):
        return TextCriterion(id=id, text=text, points=points, kind="term", requires_exact_spelling=True)
    is_term = _is_term(text, question, is_plain)
    is_exact = is_term and bool(vocabulary.WORD_FORM_QUESTION.search(question))
    kind: Literal["term", "statement"] = "term" if is_term else "statement"
    return TextCriterion(id=id, text=text, points=points, kind=kind, requires_exact_spelling=is_exact)


def parse_count(text: str) -> int:
    return int(text) if text.isdecimal() else vocabulary.CARDINALS.get(text.lower(), 1)


def _is_term(text: str, question: str, is_plain: bool) -> bool:
    if len(text) > MAX_CLOSED_TEXT_LENGTH:
        return False
    variants = expand_variants(text, is_plain)
    if any(is_formula(variant) or evaluate_arithmetic(variant) is not None for variant in variants):
        return True
    if vocabulary.EXPLANATION_QUESTION.search(question) or _VERB.search(text):
        return False
    if re.search(r"(?i)\b(?:describe|outline|beschreib\w*)\b", question) and count_words(text) > 3:
        return False
    parts = re.split(r"/| (?:OR|ODER|or|oder|bzw\.) ", re.sub(r"\([^()]*\)", "", text))
    return all(count_words(part) <= MAX_TERM_WORD_COUNT and len(part.split()) <= 5 for part in parts)
