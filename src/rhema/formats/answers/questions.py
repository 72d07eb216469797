"""The questions of a table: what its rows, its key and a question bank say of each."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rhema.domain.amount import format_amount, is_blank, is_zero, match_amount
from rhema.domain.answer_table import AnswerTable, Entry, KeyQuestion
from rhema.domain.question import QuestionSpec, normalize_question_text
from rhema.errors import InputError
from rhema.formats.answers.entries import Layout
from rhema.formats.answers.key_matching import KeyMatch, is_pairing_plausible, match_key
from rhema.formats.answers.question_text import parse_stated_number, parse_stated_points, shorten_text
from rhema.formats.tables.columns import NO_COLUMN, parse_number_label
from rhema.formats.tables.open_question import create_open_question
from rhema.grading.schemes.parser import get_stated_points
from rhema.i18n import Message
from rhema.spill import DiskBackedDict, collect_items

#: Returns the banked questions that have a text, most recent first, as `QuestionBank.find_questions` does.
type QuestionLookup = Callable[[str], Sequence[QuestionSpec]]

_MAX_SAMPLE_ANSWERS = 30
_NO_KEY_ROW = KeyQuestion("")


@dataclass
class _QuestionValues:
    """The distinct values that the rows of one question state."""

    index: int
    #: The text on its first row.
    text: str
    numbers: set[str] = field(default_factory=set)
    references: set[tuple[str, ...]] = field(default_factory=set)
    points: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    #: Without the marks of blank answers, which may be the totals of an unrecognised summary row.
    answered_marks: set[str] = field(default_factory=set)
    contexts: set[str] = field(default_factory=set)
    sample_answers: list[str] = field(default_factory=list)


def apply_key(
    layout: Layout,
    key: Sequence[KeyQuestion],
    settings: Mapping[str, str],
    find_banked: QuestionLookup | None,
) -> AnswerTable:
    """Complete each row from the key, which prevails, then from its question's other rows, then the bank."""
    entries, notes = layout.entries, list(layout.notes)
    values = _collect_values(entries)
    if repeated := _find_repeated_questions(entries, values):
        # Where a student gets "Explain your answer." twice, its number lets a key tell which is meant.
        entries = collect_items(
            entry._replace(question=f"{entry.question} ({entry.number})")
            if entry.question in repeated
            else entry
            for entry in entries
        )
        values = _collect_values(entries)
    distinct = {question.text: question for question in values.values()}
    numbers = _assign_numbers(distinct, layout.is_row_ordered and _is_unshuffled(entries, values))
    if settings.get("key_order") == NO_COLUMN:
        numbers = {text: number for text, number in numbers.items() if parse_stated_number(text)}
    match = match_key([KeyQuestion(text, numbers.get(text, "")) for text in distinct], key)
    if "key_order" not in settings:
        _check_key_order(match, distinct, layout.is_row_ordered)

    questions: dict[str, KeyQuestion] = {}
    rescaled_points = {}
    for text, stated in distinct.items():
        keyed = match.questions.get(text, KeyQuestion(text))
        if keyed.points and is_zero(keyed.points) and not keyed.reference:
            notes.append(Message("table.question_excluded", text=shorten_text(text)))
            continue
        question = replace(keyed, number=numbers.get(text, ""))
        questions[text] = _complete_question(question, stated, layout.has_open_scale, find_banked, notes)
        if _should_rescale(keyed, stated, layout.has_platform_scores, settings):
            rescaled_points[text] = min(stated.points, default=str(_find_highest_mark(stated.marks)))
            notes.append(Message("table.marks_rescaled", text=shorten_text(text), points=keyed.points))
    names = dict.fromkeys(row.text or row.number for row in match.unused_rows)
    notes += [Message("table.key_row_unused", text=shorten_text(name)) for name in names]
    unkeyed_texts = set()

    def complete_entry(entry: Entry) -> Entry | None:
        if not (stated := values.get(entry.question)):
            return entry
        if not (question := questions.get(stated.text)):
            return None
        keyed, mark = match.questions.get(stated.text, _NO_KEY_ROW), entry.mark
        reference = keyed.reference or entry.reference or question.reference
        points = keyed.points or (question.points if is_blank(entry.points) else entry.points)
        if stated.text in rescaled_points:
            old_points = rescaled_points[stated.text] if is_blank(entry.points) else entry.points
            mark = _rescale_mark(mark, old_points, points)
        if not points and reference and not question.reference:
            points = get_scheme_points(reference, entry.question)
        if not (reference or entry.error):
            unkeyed_texts.add(stated.text)
        text = entry.question if question.text == stated.text else question.text
        context = keyed.context or entry.context or question.context
        return Entry(
            *entry[:3], text, entry.answer, question.number, reference, points, mark, *entry[9:11], context
        )

    entries = collect_items(filter(None, map(complete_entry, entries)))
    unkeyed = tuple(question for text, question in questions.items() if text in unkeyed_texts)
    return AnswerTable(
        layout.name,
        entries,
        tuple(questions.values()),
        unkeyed,
        tuple(notes),
        absent_students=layout.absent_students,
    )


def _complete_question(
    keyed: KeyQuestion,
    stated: _QuestionValues,
    has_open_scale: bool,
    find_banked: QuestionLookup | None,
    notes: list[str],
) -> KeyQuestion:
    reference = keyed.reference or _get_only(stated.references, ())
    points = (
        keyed.points or _get_only(stated.points, "") or parse_stated_points(keyed.text) * (not stated.points)
    )
    context = keyed.context or _get_only(stated.contexts, "")
    # "Question 1" identifies no question.
    if find_banked and not (reference or stated.references or parse_number_label(keyed.text)):
        for banked in find_banked(keyed.text):
            has_same_points = not points or match_amount(points) == (banked.max_points, None)
            if has_same_points and context in ("", banked.context):
                reference, points, context = (
                    banked.references,
                    format_amount(banked.max_points),
                    banked.context,
                )
                notes.append(Message("table.reference_from_bank", text=shorten_text(keyed.text)))
                break
    if not (points or stated.points):
        points = get_scheme_points(reference, keyed.text)
        if has_open_scale and not points and (highest := _find_highest_mark(stated.answered_marks)) > 1:
            points = str(highest)
            notes.append(Message("table.points_from_marks", text=shorten_text(keyed.text), points=highest))
    return KeyQuestion(keyed.text, keyed.number, reference, points, context)


def _get_only[Value](values: set[Value], default: Value) -> Value:
    return next(iter(values)) if len(values) == 1 else default


@lru_cache(maxsize=1024)
def get_scheme_points(references: tuple[str, ...], question: str) -> str:
    """Return the total that the mark schemes state, as "any two from" does, or ""."""
    totals = [total for text in references if (total := get_stated_points(text, question=question))]
    return format_amount(max(totals)) if totals else ""


def _should_rescale(
    keyed: KeyQuestion, stated: _QuestionValues, has_platform_scores: bool, settings: Mapping[str, str]
) -> bool:
    """Decide what happens to the marks of a question whose points the key changes."""
    if has_platform_scores and not stated.points:
        return _should_rescale_unstated_points(keyed, stated, settings)
    old_points = [text for text in stated.points if match_amount(text) != match_amount(keyed.points)]
    amounts = filter(None, map(match_amount, stated.marks))
    if not (keyed.points and old_points and any(value and not denominator for value, denominator in amounts)):
        return False
    if "changed_points" in settings or has_platform_scores:
        return settings.get("changed_points") != "keep"
    parameters = {"text": shorten_text(stated.text), "old": min(old_points), "new": keyed.points}
    raise InputError(
        create_open_question("table.points_changed", "changed_points", ["rescale", "keep"], **parameters)
    )


def _should_rescale_unstated_points(
    keyed: KeyQuestion, stated: _QuestionValues, settings: Mapping[str, str]
) -> bool:
    """Microsoft Forms exports scores without their maximum. Ask if the highest differs from the key."""
    highest, amount = _find_highest_mark(stated.marks), match_amount(keyed.points)
    if not (highest and amount) or highest == math.ceil(amount[0]):
        return False
    if "changed_points" in settings:
        return settings["changed_points"] != "keep"
    parameters = {"text": shorten_text(stated.text), "old": highest, "new": keyed.points}
    raise InputError(
        create_open_question("table.points_unstated", "changed_points", ["rescale", "keep"], **parameters)
    )


def _rescale_mark(mark: str, old_points: str, new_points: str) -> str:
    match match_amount(mark), match_amount(old_points), match_amount(new_points):
        case (value, None), (old, None), (new, None) if old:
            return format_amount(round(value * new / old, 4))
    return mark


def _check_key_order(match: KeyMatch, values: Mapping[str, _QuestionValues], is_row_ordered: bool) -> None:
    """Raise an open question if a number reached a question only by position, and the texts do not agree."""
    references = {
        text: " ".join(match.questions[text].reference)
        for text in match.matched_by_number
        if match.questions[text].reference
        and not parse_stated_number(text.strip())
        and not (is_row_ordered and any(values[text].numbers))
    }
    if not references:
        return
    samples = {text: " ".join([text, *stated.sample_answers]) for text, stated in values.items()}
    if not is_pairing_plausible(references, samples, is_strict=is_row_ordered):
        rows = [[values[text].text, reference] for text, reference in references.items()][:20]
        pairs = [f'"{shorten_text(text)}" → "{shorten_text(reference)}"' for text, reference in rows[:5]]
        preview = [["question", "reference"], *rows]
        raise InputError(
            create_open_question("table.key_order", "key_order", ["table", NO_COLUMN], preview, pairs=pairs)
        )


def _collect_values(entries: Iterable[Entry]) -> dict[str, _QuestionValues]:
    """Return the values by the question's text on a row. Spellings of one question share one object."""
    by_text: dict[str, _QuestionValues] = {}
    by_normalized_text: dict[str, _QuestionValues] = {}
    for entry in entries:
        if entry.error or not entry.question.strip():
            continue
        if not (values := by_text.get(entry.question)):
            created = _QuestionValues(len(by_normalized_text), entry.question)
            values = by_normalized_text.setdefault(normalize_question_text(entry.question), created)
            by_text[entry.question] = values
        values.numbers.add(entry.number)
        values.marks.add(entry.mark)
        if entry.answer:
            values.answered_marks.add(entry.mark)
        if entry.reference:
            values.references.add(entry.reference)
        if not is_blank(entry.points):
            values.points.add(entry.points)
        if entry.context:
            values.contexts.add(entry.context)
        if len(values.sample_answers) < _MAX_SAMPLE_ANSWERS:
            values.sample_answers.append(entry.answer[:300])
    return by_text


def _find_repeated_questions(entries: Iterable[Entry], values: Mapping[str, _QuestionValues]) -> set[str]:
    """Return the texts without a reference that one student got under two numbers."""
    candidates = {
        text for text, stated in values.items() if len(stated.numbers - {""}) > 1 and not stated.references
    }
    numbers, repeated = DiskBackedDict(), set()
    for entry in entries if candidates else ():
        if entry.question in candidates:
            key = (*entry.student, entry.question)
            if numbers.get(key, entry.number) != entry.number:
                repeated.add(entry.question)
            numbers[key] = entry.number
    return repeated


def _find_highest_mark(marks: set[str]) -> int:
    amounts = (match_amount(mark) for mark in marks if "%" not in mark)
    return math.ceil(max((amount[1] or amount[0] for amount in amounts if amount), default=0))


def _is_unshuffled(entries: Iterable[Entry], values: Mapping[str, _QuestionValues]) -> bool:
    """Return whether every student got the questions in the order in which they first appear."""
    last_indices = DiskBackedDict()
    for entry in entries if len(values) > 1 else ():
        if entry.student.name and (stated := values.get(entry.question)):
            if last_indices.get(entry.student, 0) > stated.index:
                return False
            last_indices[entry.student] = stated.index
    return True


def _assign_numbers(values: Mapping[str, _QuestionValues], is_ordered: bool) -> dict[str, str]:
    """Number a question only if no other has its number, as happens when a quiz draws them at random."""
    in_text = {text: number for text in values if (number := parse_stated_number(text.strip()))}
    numbers = {
        text: {parse_number_label(n) or n for n in stated.numbers if n} for text, stated in values.items()
    }
    if is_ordered and not any(numbers.values()):
        numbers = {text: {str(stated.index + 1)} for text, stated in values.items()}
    if any(numbers[text] != {number} for text, number in in_text.items()):  # The teacher's numbers prevail.
        numbers = {text: {number} for text, number in in_text.items()}
    counts = Counter(number for distinct in numbers.values() for number in distinct)
    return {text: min(own) for text, own in numbers.items() if len(own) == 1 and counts[min(own)] == 1}
