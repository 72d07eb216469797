"""Matching the rows of a key to the questions of a table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rhema.domain.amount import is_blank, parse_amount
from rhema.domain.answer_table import KeyQuestion
from rhema.errors import InputError
from rhema.formats.answers.question_text import (
    get_match_keys,
    parse_stated_number,
    parse_stated_points,
    shorten_text,
)
from rhema.formats.tables.columns import parse_number_label

#: Ranks after every level of `get_match_keys`.
_NUMBER_LEVEL = 4
_MAX_COMPARED_PAIRS = 200
_STEM = re.compile(r"\b(?:\d+|[^\W\d]{4,5})")
#: A reference fits another question clearly better if this much more of it occurs there.
_MIN_OVERLAP_MARGIN = 0.5


class KeyMatch(NamedTuple):
    #: What the key says of each question, by the question's text.
    questions: dict[str, KeyQuestion]
    unused_rows: list[KeyQuestion]
    #: The texts of the questions that matched only by their number.
    matched_by_number: list[str]


def match_key(questions: Sequence[KeyQuestion], key: Sequence[KeyQuestion]) -> KeyMatch:
    by_number = {question.number: question for question in questions if question.number}
    by_match_key = defaultdict(list)
    for question in questions if key else ():
        for level_and_key in enumerate(get_match_keys(question.text)):
            by_match_key[level_and_key].append(question)

    def find_questions(row: KeyQuestion) -> tuple[int, list[KeyQuestion]]:
        numbered = by_number.get(
            parse_stated_number(row.number) or row.number or parse_stated_number(row.text)
        )
        for level, match_key in enumerate(get_match_keys(row.text) if row.text else ()):
            if candidates := by_match_key.get((level, match_key)):
                is_ambiguous = level > 1 and len(candidates) > 1
                return level, [numbered] if numbered in candidates else [] if is_ambiguous else candidates
        # A number never overrules two wordings that differ.
        has_no_text = not row.text or parse_number_label(row.text)
        is_match = numbered and (has_no_text or parse_number_label(numbered.text))
        return _NUMBER_LEVEL, [numbered] if numbered and is_match else []

    matches = [(row, *find_questions(row)) for row in key]
    best_levels: dict[str, int] = {}
    for _, level, candidates in matches:
        for question in candidates:
            best_levels[question.text] = min(level, best_levels.get(question.text, level))
    merged: dict[str, KeyQuestion] = {}
    unused_rows = []
    for row, level, candidates in matches:
        # "What is Co?" does not add to "What is CO?" if that has a row of its own.
        accepted = [q for q in candidates if level in (0, 1, _NUMBER_LEVEL, best_levels[q.text])]
        if not accepted:
            unused_rows.append(row)
        for question in accepted:
            known = merged.get(question.text, KeyQuestion(question.text, question.number))
            merged[question.text] = _merge_row(known, row)
    return KeyMatch(
        merged, unused_rows, [text for text, level in best_levels.items() if level == _NUMBER_LEVEL]
    )


def _merge_row(known: KeyQuestion, row: KeyQuestion) -> KeyQuestion:
    points = (parse_stated_points(row.text) * (not known.points)) if is_blank(row.points) else row.points
    try:
        amounts = {parse_amount(text, "points") for text in (points, known.points) if text}
    except InputError as error:
        raise InputError("table.key_fault", cause=error.message) from error
    if len(amounts) > 1:
        raise InputError(
            "table.key_two_points", text=shorten_text(known.text), first=known.points, second=points
        )
    has_better_text = parse_number_label(known.text) and row.text and not parse_number_label(row.text)
    return KeyQuestion(
        row.text if has_better_text else known.text,
        known.number,
        tuple(dict.fromkeys(known.reference + row.reference)),
        points or known.points,
        known.context or row.context,
    )


def is_pairing_plausible(
    references: Mapping[str, str], samples: Mapping[str, str], *, is_strict: bool
) -> bool:
    """Test by shared words whether each reference belongs to its question. Both are keyed by question.

    `samples` holds each question's text and some of its answers. With `is_strict` every reference must fit
    its own question best. Otherwise at most one may clearly fit another question better.
    """
    stems = {question: set(_STEM.findall(text.casefold())) for question, text in samples.items()}
    margins = []
    for question, reference in list(references.items())[:_MAX_COMPARED_PAIRS]:
        expected = set(_STEM.findall(reference.casefold()))
        overlaps = {other: len(expected & words) / (len(expected) or 1) for other, words in stems.items()}
        margins.append(overlaps.pop(question) - max(overlaps.values(), default=-1))
    if is_strict:
        return all(margin > 0 for margin in margins)
    return sum(margin <= -_MIN_OVERLAP_MARGIN for margin in margins) < 2
