"""Instructions about a whole scheme or list: limits, dependencies, spelling and units."""

import re

from rhema.domain.mark_scheme import TextCriterion
from rhema.grading.schemes.criteria import SIGNIFICANT_FIGURES, parse_count
from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.clauses import SchemeClause
from rhema.grading.schemes.parsing.directives import (
    split_directive_texts,
)
from rhema.grading.schemes.parsing.draft import Directive, Draft, clean_text
from rhema.grading.schemes.variants import count_words, mask_enclosed_text

MAX_GUIDANCE_LENGTH = 300
_ORDINALS = {
    "first": 1,
    "erste": 1,
    "second": 2,
    "zweite": 2,
    "third": 3,
    "dritte": 3,
    "fourth": 4,
    "vierte": 4,
}


def add_guidance(draft: Draft, text: str) -> bool:
    """Record `text` if it is an instruction about the whole scheme, and return whether it is."""
    masked = mask_enclosed_text(text)
    if len(text) > MAX_GUIDANCE_LENGTH:
        return False
    if not draft.has_notation and len(text.split()) > 8 and not notation.GUIDANCE_WORDS.search(text):
        return False
    has_limits = bool(find_limits(text)[1])
    references = list(notation.POINT_REFERENCE.finditer(text))
    if draft.last_item and (cap := notation.CONDITIONAL_CAP.match(text)):
        texts = split_directive_texts(cap["texts"])
        draft.directives.append(Directive("reject", texts, SchemeClause(text, "sentence"), None))
    elif draft.last_item and (cap := _match_conditional_cap(text)):
        if not (condition := _parse_cap_condition(cap)):
            draft.unparsed_texts.append(text)
            draft.has_notation = True
            return True
        draft.cap_criteria.append(condition)
    elif (
        notation.UNLISTED.search(masked)
        and not has_limits
        and (draft.last_item or re.search("vary|ndividuell|must be credited", text))
    ):
        draft.accepts_unlisted = True
    elif not (draft.last_item or (draft.sections[-1].is_list and "only the first" in text)) and not (
        notation.NOTE.search(masked) and count_words(text) <= 4 and ":" not in text.rstrip(":")
    ):
        return False
    elif (
        references
        and notation.DEPENDENCY.search(text)
        and (notation.DEPENDENCY.match(text) or re.search(r"\b(?:MP|M)\d|mark|point|punkt", text, re.I))
    ):
        numbers = [
            int(m["number"] or m["german_number"] or _ORDINALS.get(m["ordinal"].lower(), -1))
            for m in references
        ]
        if len(numbers) == 1 and numbers[0] == -1 and draft.last_item:
            draft.last_item.requires_previous = True
        elif len(numbers) == 1 and notation.DEPENDENCY.match(text):
            draft.dependencies.append((len(draft.items), numbers[0], text))
        else:
            required = numbers[1:] or [numbers[0] - 1]
            draft.dependencies += [(numbers[0], number, text) for number in required]
    elif notation.FINAL_ANSWER_ALONE.search(text):
        amounts = re.findall(rf"({notation.AMOUNT}) ?{notation.POINT_WORD}", text, re.I)
        amounts = amounts or re.findall(r"(?:scores|gains|gets|earns|=) (\d)\b", text)
        is_full = notation.FULL_MARKS.search(text)
        draft.final_answer_points = float("inf") if is_full else notation.parse_amount([*amounts, "0"][0])
    elif notation.UNIT_OPTIONAL.search(masked) or notation.UNIT_REQUIRED.search(masked):
        draft.requires_unit = not notation.UNIT_OPTIONAL.search(masked)
    elif notation.EXACT_SPELLING.search(masked):
        draft.requires_exact_spelling = not re.search(r"\bnot (?:req|need|ess|nec)|\bnicht (?:erf|nöt)", text)
    elif (figures := SIGNIFICANT_FIGURES.search(masked)) and not re.search(
        r"\d\D.*\d|^(?:allow|accept)", text
    ):
        draft.significant_figures = parse_count(figures["count"])
    elif notation.ALL_REQUIRED.search(masked):
        draft.requires_all = True
    elif (
        not notation.NOTE.search(masked)
        or has_limits
        or notation.BRACKET_TAG.search(text)
        or (notation.INLINE_NOTE.search(text) and not notation.NOTE.match(text))
    ):
        return False
    draft.notes.append(clean_text(text))
    draft.has_notation = True
    return True


def find_limits(text: str) -> tuple[str, dict[str, float]]:
    """Return `text` without phrases such as "1 mark each", and the fields of `Section` that they set."""
    limits: dict[str, float] = {}
    rest = text
    patterns = (
        ("points_each", notation.POINTS_EACH),
        ("max_points", notation.POINTS_CAP),
        ("count", notation.ANY_COUNT),
    )
    for name, name_patterns in patterns:
        match = next(filter(None, (pattern.search(rest) for pattern in name_patterns)), None)
        if not match or re.match(r",? (?:if|wenn|falls)\b", rest[match.end() :]):
            continue
        groups = match.groupdict()
        limits[name] = notation.parse_amount(groups.get("amount") or groups["count"] or groups["other_count"])
        if name == "points_each" and groups.get("count"):
            limits["count"] = int(groups["count"])
        rest = re.sub(r"(?<=[(\[])[ ,;.]+", "", rest[: match.start()] + rest[match.end() :])
        rest = clean_text(rest.replace("()", "").replace("[]", ""))
    return rest, limits


def _match_conditional_cap(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(text) for pattern in notation.CAP_WITH_CONDITION)), None)


def _parse_cap_condition(cap: re.Match[str]) -> TextCriterion | None:
    """Return the criterion for the condition of `cap`, or None unless it is about the answer's content."""
    condition, points = clean_text(cap["condition"]), notation.parse_amount(cap["amount"])
    if notation.FORM_WORDS.search(condition):
        return None
    if absence := notation.ABSENCE_CONDITION.match(condition):
        return TextCriterion(id="", text=absence[absence.lastindex or 0], points=0.0, cap_if_absent=points)
    presence = notation.PRESENCE_CONDITION.match(condition)
    return TextCriterion(id="", text=presence["text"], points=0.0, cap_if_met=points) if presence else None


def is_guidance(text: str) -> bool:
    patterns = (
        notation.UNLISTED,
        notation.NOTE,
        notation.EXACT_SPELLING,
        notation.UNIT_OPTIONAL,
        notation.UNIT_REQUIRED,
        notation.ALL_REQUIRED,
        notation.FINAL_ANSWER_ALONE,
        SIGNIFICANT_FIGURES,
    )
    return any(pattern.search(text) for pattern in patterns)
