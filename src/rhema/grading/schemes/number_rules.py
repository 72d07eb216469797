"""Rules for numbers, units and formulas."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rhema.domain.mark_scheme import MarkScheme, NumericCriterion
from rhema.grading.schemes import vocabulary
from rhema.grading.schemes.criteria import ValueRange, parse_unit_text, parse_value_range
from rhema.grading.schemes.quantities import (
    Quantity,
    evaluate_arithmetic,
    find_quantities,
    is_close,
    normalize_formula,
)
from rhema.grading.schemes.units import (
    OPTIONAL_UNITS,
    Unit,
    convert_value,
    is_same_unit,
    match_unit,
    parse_unit,
)
from rhema.grading.schemes.verdict import (
    CERTAIN,
    LIKELY,
    RuleVerdict,
    create_doubtful_verdict,
    create_verdict,
)
from rhema.grading.schemes.vocabulary import compile_pattern
from rhema.text.spans import Span

MAX_QUANTITY_COUNT = 200
_OPERATOR_BEFORE = re.compile(r"(?:[\d)][^\W\d]{0,4} ?[-+−*×·÷/:x^]|[+*×·÷/|]|\|[-+−:]) ?\(?\Z")
_OPERATOR_AFTER = re.compile(r"\)? ?[-+−*×·÷/:x^] ?[\d(]|[a-z]\b|\(")
_CONCLUSION = compile_pattern(r"""
    [=≈→⇒]|->|\b(?:so|therefore|thus|hence|answer|gives|makes|also|somit|daher|ergebnis|antwort|ergibt)\b
""")
_REASON = compile_pattern(r"\b(?:because|since|as|weil|denn|da)\b|\(")
_NEGATION = compile_pattern(r"\b(?:not|nicht|isn['’]?t|than|als|over|under|über|unter) \Z|[<>] ?\Z")
_YEAR = re.compile(r"(?<!\d)(?<!\d[.,](?=\d{4}\d))[12]\d{3}(?!\d)")
_YEAR_BOUND = compile_pattern(r"\b(?:before|after|prior to|vor|nach) (?:the year |dem jahre? )?[12]\d{3}\b")
_YEAR_QUESTION = compile_pattern(r"\b(?:year|when|date|jahr\w*|wann)\b")
_FRACTION_QUESTION = compile_pattern(r"""
    \b(?:fraction|simplif\w+|simplest|lowest terms|bruch\w*|kürze\w*|gekürzt\w*)\b
""")
_DECIMAL_QUESTION = compile_pattern(r"\bas a decimal|\bto a decimal|\b(?:als|in eine) dezimal")
_ROUNDING_QUESTION = compile_pattern(r"\b(?:round|nearest|decimal places?|d\.?p|runde|gerundet)")
_PERCENT_QUESTION = compile_pattern(r"per ?cent|prozent|anteil|efficien|wirkungsgrad|yield|(?<![\d ]) ?%")
_STANDARD_FORM_QUESTION = compile_pattern(r"in (?:standard form|scientific notation|wissenschaftlicher)")
_STANDARD_FORM = re.compile(r"-?[1-9](?:\.\d+)?(?:\*10|[eE])")
_FACTOR_SIGN = compile_pattern(r"(^|= ?|[a-z] )[x×](?= ?\d)|(?<=\d)[x×](?! ?\d)")
_UNIT_REQUEST = compile_pattern(r"\b(?:in|into|to|many|viele)(?= )")
_APPROXIMATION = compile_pattern(r"\b(?:about|approx\w*|around|roughly|etwa|ca|circa|rund|ungefähr)\b|[~≈]")
_VARIABLE = re.compile(r"\b([^\W\d]\w?) ?= ?\Z")


@lru_cache(maxsize=1024)
def _find_requested_units(question: str) -> frozenset[Unit]:
    """Return the units in phrases such as "give your answer in km"."""
    return frozenset(
        filter(None, (match_unit(question, match.end())[0] for match in _UNIT_REQUEST.finditer(question)))
    )


def _get_ranges(criterion: NumericCriterion, question: str) -> list[ValueRange]:
    accepted = filter(None, (parse_value_range(text, question) for text in criterion.accepted_texts))
    ranges = [ValueRange(criterion.minimum, criterion.maximum, criterion.unit)]
    return ranges + [
        ValueRange(value.minimum, value.maximum, value.unit or criterion.unit) for value in accepted
    ]


def _contains(expected: ValueRange, value: float | None) -> bool:
    if value is None:
        return False
    return expected.minimum <= value <= expected.maximum or any(
        is_close(value, bound) for bound in (expected.minimum, expected.maximum)
    )


def _is_operand(answer: str, quantity: Quantity) -> bool:
    before = answer[max(0, quantity.start - 10) : quantity.start]
    return bool(_OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(answer, quantity.end))


def _score_quantity(
    quantity: Quantity, criterion: NumericCriterion, scheme: MarkScheme, question: str, answer: str
) -> RuleVerdict:
    """Return the verdict on `criterion` if `quantity` were the whole answer."""
    evidence = (Span.of(answer, quantity.start, quantity.end),)
    has_unit_mark = any(other.kind == "unit" for other in scheme.criteria)
    requested_units = _find_requested_units(question)
    reference = [*find_quantities(criterion.text, vocabulary.is_german(f"{question} {criterion.text}"))][-1:]
    written = normalize_formula(answer[quantity.start : quantity.number_end])
    if any(written == normalize_formula(text) for text in scheme.rejected_texts):
        return create_verdict(False, is_contradicted=True)
    best = create_verdict(False, is_contradicted=True)
    for expected in _get_ranges(criterion, question):
        unit, values = parse_unit(expected.unit), list(quantity.values)
        is_converted = bool(unit and quantity.unit and not is_same_unit(quantity.unit, unit))
        converted = (
            [convert_value(value, quantity.unit, unit) for value in values] if is_converted else values
        )
        is_equal = any(_contains(expected, value) for value in values)
        if quantity.unit == (("percent", 1),) and not unit and _contains(expected, values[0] / 100):
            return (
                create_verdict(True, evidence, LIKELY)
                if re.search("(?i)probab|wahrsch", question)
                else create_doubtful_verdict(0.5, "unit", evidence)
            )
        if (
            quantity.unit == (("percent", 1),)
            and not unit
            and is_equal
            and not _PERCENT_QUESTION.search(question)
        ):
            return create_doubtful_verdict(0.4, "unit", evidence)
        is_minor_currency = quantity.unit == (("cent", 1),)
        if is_minor_currency and expected.unit in ("£", "€", "$") and _contains(expected, values[0] / 100):
            return create_verdict(True, evidence, LIKELY)
        if is_converted and any(_contains(expected, value) for value in converted):
            if unit not in requested_units:
                return create_verdict(True, evidence, LIKELY)
            best = create_verdict(False, certainty=0.9)
        elif is_equal and (has_unit_mark or not is_converted):
            is_unit_missing = (
                unit and not quantity.unit and not has_unit_mark and criterion.requires_unit is not False
            )
            if is_unit_missing and criterion.requires_unit:
                return create_verdict(False, certainty=LIKELY)
            if is_unit_missing and unit not in OPTIONAL_UNITS | requested_units:
                return create_doubtful_verdict(0.6, "unit", evidence)
            if _FRACTION_QUESTION.search(question) and reference and reference[0].is_fraction:
                is_reduced = quantity.is_fraction and not (
                    re.fullmatch(r"\d+/\d+", written)
                    and written
                    not in normalize_formula(" ".join([criterion.text, *criterion.accepted_texts]))
                )
                return create_verdict(is_reduced, evidence, LIKELY)
            if quantity.is_fraction and _DECIMAL_QUESTION.search(question):
                return create_verdict(False, certainty=LIKELY)
            if _STANDARD_FORM_QUESTION.search(question) and not _STANDARD_FORM.match(written):
                return create_verdict(False, certainty=LIKELY)
            is_written_form = _ROUNDING_QUESTION.search(question) or vocabulary.OUTPUT_QUESTION.search(
                question
            )
            if is_written_form and reference and quantity.resolution < reference[0].resolution / 2:
                return create_doubtful_verdict(0.4, "precision", evidence)
            if (
                reference
                and quantity.resolution != reference[0].resolution
                and vocabulary.OUTPUT_QUESTION.search(question)
            ):
                return create_doubtful_verdict(0.4, "precision", evidence)  # The int 7 is not the float 7.0.
            figures = criterion.significant_figures
            if (
                figures
                and quantity.digits
                and not len(quantity.digits.rstrip("0")) <= figures <= len(quantity.digits)
            ):
                return create_doubtful_verdict(0.4, "precision", evidence)
            return create_verdict(True, evidence)
        elif is_equal and criterion.requires_unit is False:
            best = create_doubtful_verdict(0.5, "unit", evidence)
        elif (
            reference
            and expected.minimum == expected.maximum == criterion.minimum
            and not criterion.accepted_texts
            and converted[0] is not None
        ):
            error, resolution = abs(converted[0] - expected.minimum), reference[0].resolution
            is_more_precise = quantity.resolution < resolution and error <= resolution / 2
            is_rounded = (
                quantity.resolution > resolution
                and error <= quantity.resolution / 2
                and len(quantity.digits) >= 2
            )
            must_round = criterion.significant_figures or _ROUNDING_QUESTION.search(question)
            if is_more_precise and must_round:
                best = create_doubtful_verdict(0.3, "precision", evidence)
            elif is_more_precise and resolution < 1:
                best = create_verdict(True, evidence, 0.93)
            elif (
                is_more_precise
                or is_rounded
                or (_APPROXIMATION.search(criterion.text) and error <= abs(expected.minimum) / 10)
            ):
                best = create_doubtful_verdict(0.45, "precision", evidence)
    return best


def _get_variable(text: str, index: int) -> str | None:
    match = _VARIABLE.search(text[max(0, index - 6) : index])
    return match[1].lower() if match else None


def _score_year(criterion: NumericCriterion, answer: str) -> RuleVerdict | None:
    years = list(_YEAR.finditer(answer))
    matching = [year for year in years if criterion.minimum <= int(year[0]) <= criterion.maximum]
    if not years:
        return None
    if not matching or _NEGATION.search(answer[max(0, matching[-1].start() - 8) : matching[-1].start()]):
        return create_verdict(False, is_contradicted=True)
    evidence = (Span.of(answer, *matching[-1].span()),)
    if _YEAR_BOUND.search(answer):
        return create_doubtful_verdict(0.3, "hedge", evidence)
    if len(matching) == len(years):
        return create_verdict(True, evidence)
    if vocabulary.DISJUNCTION.search(answer) or re.search(r"\d{4} ?/ ?\d{4}", answer):
        return create_verdict(False, certainty=LIKELY)
    return create_doubtful_verdict(0.5, "several_values", evidence)


def score_number(
    criterion: NumericCriterion, scheme: MarkScheme, question: str, answer: str
) -> RuleVerdict | None:
    """Return the verdict on a number, which is the final value unless the scheme asks for several."""
    numbers = [other for other in scheme.criteria if other.kind == "number"]
    is_year = not criterion.unit and 1000 <= criterion.minimum <= 2100 and _YEAR_QUESTION.search(question)
    if (
        is_year
        and len(numbers) == 1
        and not criterion.accepted_texts
        and (verdict := _score_year(criterion, answer))
    ):
        return verdict
    # A space replaces the sign of a factor, which keeps the offsets.
    is_factor = re.search("(?i)magnif|vergrößer", question)
    visible = _FACTOR_SIGN.sub(r"\1 ", answer) if is_factor else answer
    quantities = find_quantities(visible, vocabulary.is_german(f"{question} {criterion.text}"))
    if not quantities or len(quantities) > MAX_QUANTITY_COUNT:
        is_wordy = vocabulary.get_content_words(answer) and (
            criterion.minimum in (0, 1, 2)
            or re.search("(?i)dozen|dutzend|hal[bf]|hundred|hundert|thousand|tausend", answer)
            or any(not parse_value_range(text) for text in criterion.accepted_texts)
        )
        return None if is_wordy or quantities else create_verdict(False, certainty=LIKELY)
    results = [quantity for quantity in quantities if not _is_operand(visible, quantity)]
    if len(numbers) > 1:
        variable = _get_variable(criterion.text, criterion.text.rfind("=") + 1)
        other_variables = {_get_variable(other.text, other.text.rfind("=") + 1) for other in numbers} - {
            variable,
            None,
        }
        is_working = criterion is not numbers[-1] and not variable
        results = [
            q
            for q in (quantities if is_working else results)
            if _get_variable(answer, q.start) not in other_variables
        ]
    results = [q for q in results if not _NEGATION.search(answer[max(0, q.start - 8) : q.start])]
    verdicts = [_score_quantity(quantity, criterion, scheme, question, answer) for quantity in results]
    if not results:
        value = evaluate_arithmetic(answer)
        is_unevaluated = len(scheme.criteria) == 1 and any(
            _contains(expected, value) for expected in _get_ranges(criterion, question)
        )
        return (
            create_doubtful_verdict(0.3, "several_values")
            if is_unevaluated
            else create_verdict(False, certainty=LIKELY)
        )
    index = max(range(len(results)), key=lambda i: (verdicts[i].probability, i))
    verdict, quantity = verdicts[index], results[index]
    if verdict.probability < 0.25:
        return verdict
    if quantity.has_both_signs:
        return create_doubtful_verdict(0.1, "hedge", verdict.evidence)
    given = {value for other in find_quantities(question) for value in other.values}
    rivals = [
        other
        for other, other_verdict in zip(results, verdicts, strict=True)
        if other_verdict.probability < 0.05 and (other.digits or not quantity.digits)
    ]
    last = [other for other in scheme.criteria if other.kind != "unit"][-1]
    return _resolve_rivals(verdict, quantity, rivals, given, answer, len(numbers) == 1 and criterion is last)


def _resolve_rivals(
    verdict: RuleVerdict,
    quantity: Quantity,
    rivals: Sequence[Quantity],
    given: set[float],
    answer: str,
    is_final: bool,
) -> RuleVerdict:
    """Adjust the `verdict` on `quantity` for the wrong values that the answer gives besides."""
    for rival in rivals:
        is_later = rival.start > quantity.start
        gap = answer[quantity.end : rival.start] if is_later else answer[rival.end : quantity.start]
        if is_later and vocabulary.RETRACTION.search(gap):
            return create_verdict(False, certainty=LIKELY, is_contradicted=True)
        if len(gap) < 20 and vocabulary.DISJUNCTION.search(gap):
            return create_verdict(False, certainty=LIKELY)
        if not is_final:
            continue
        if is_later and gap.strip() == "=":
            return create_doubtful_verdict(0.3, "several_values", verdict.evidence)
        is_other_dimension = rival.unit != quantity.unit and rival.unit and quantity.unit
        is_given = rival.values[0] in given
        is_working = (
            _REASON.search(gap) if is_later else _CONCLUSION.search(gap) or vocabulary.RETRACTION.search(gap)
        )
        if not (is_other_dimension or is_given or is_working):
            return create_doubtful_verdict(0.3 if is_later else 0.6, "several_values", verdict.evidence)
    return verdict


def score_unit(criterion: NumericCriterion, scheme: MarkScheme, question: str, answer: str) -> RuleVerdict:
    """Return the verdict on the unit of the final value, whether or not that value is right."""
    expected = [
        parse_unit(criterion.unit),
        *(parse_unit(parse_unit_text(text)) for text in criterion.accepted_texts),
    ]
    quantities = find_quantities(answer)
    results = [quantity for quantity in quantities if not _is_operand(answer, quantity)]
    with_unit = [quantity for quantity in results if quantity.unit]
    for quantity in with_unit[-1:]:
        evidence = (
            Span.of(
                answer,
                quantity.number_end + (answer[quantity.number_end : quantity.number_end + 1] == " "),
                quantity.end,
            ),
        )
        is_converted = any(
            isinstance(other, NumericCriterion)
            and other.kind == "number"
            and any(
                _contains(
                    value,
                    convert_value(
                        quantity.values[0], quantity.unit, parse_unit(value.unit or criterion.unit)
                    ),
                )
                for value in _get_ranges(other, question)
                if parse_unit(value.unit or criterion.unit)
            )
            for other in scheme.criteria
        )
        if any(is_same_unit(quantity.unit, unit) for unit in expected) or is_converted:
            return create_verdict(True, evidence if evidence[0].text else ())
    for word in re.finditer(r"(?<![\w/])\S", answer[: 10 * MAX_QUANTITY_COUNT]):
        unit, end = match_unit(answer, word.start())
        if unit and unit in expected and word.start() >= (quantities[-1].end if quantities else 0):
            return create_verdict(True, (Span.of(answer, word.start(), end),), LIKELY)
    has_unknown_unit = results and re.match(r" ?[^\W\d]|/", answer[results[-1].end :])
    return create_doubtful_verdict(0.25, "unit") if has_unknown_unit else create_verdict(False)


def score_formula(variants: Sequence[str], answer: str) -> RuleVerdict | None:
    """Return a verdict if `answer` has one of the formulas `variants`, or has no formula at all."""
    for piece in re.finditer(r"[^\n;]+", answer):
        compact = normalize_formula(re.sub(r", | (?=[^\W\d]{3})|(?<=[^\W\d]{3}) ", ";", piece[0])).lower()
        for variant in variants:
            formula = re.escape(normalize_formula(variant).lower())
            if match := re.search(rf"(?<![\w.+*/^-]){formula}(?![\w+*/^(]|-(?!>)|\.\d)", compact):
                if (
                    re.search(r"\d[a-z]", match[0])
                    and "=" not in variant
                    and compact[match.end() :][:1] == "="
                ):
                    return None  # The answer goes on to another expression.
                return create_verdict(True, (Span.of(answer, *piece.span()),))
    values = [
        value for variant in variants if (value := evaluate_arithmetic(variant.partition("=")[0])) is not None
    ]
    for expression in re.finditer(r"[\d(](?:[\d ()+*×·÷/:x−-]|[.,](?=\d))*+", answer):
        value = evaluate_arithmetic(expression[0])
        if value is not None and any(is_close(value, expected) for expected in values):
            return create_verdict(True, (Span.of(answer, *expression.span()),), 0.95)
    if not re.search(r"[^\W\d]{4}", answer):
        has_working = re.search(r"[\w)] ?[-+*×·÷/:x^] ?[\w(]|\d[a-z] ?=", answer)
        return create_verdict(False, certainty=0.85 if has_working else CERTAIN)
    return None
