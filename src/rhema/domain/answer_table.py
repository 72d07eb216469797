"""A parsed table of answers: its rows as typed, and their conversion to `Answer`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rhema.domain.amount import is_blank, parse_amount
from rhema.domain.answer import Answer
from rhema.domain.student import Student
from rhema.errors import Failure, InputError
from rhema.i18n import Message

#: The key of the teacher's comment in `Entry.extra`.
COMMENT = "comment"
#: Keys of `Entry.extra` in a Canvas export: the attempt's total there, and the answer's "score/points".
CANVAS_TOTAL, CANVAS_SCORE = "canvas total", "canvas score"
#: Readers put this into an answer in place of a picture or an embedded file.
PICTURE_PLACEHOLDER = "[picture or file]"

_SPREADSHEET_ERRORS = {"#NAME?", "#VALUE!", "#WERT!", "#REF!", "#BEZUG!", "#DIV/0!", "#ERROR!"}
# Moodle's summary of uploaded files, and the links that Google Forms and Microsoft Forms write for an upload.
_ATTACHMENT = re.compile(
    r"(?:(?:Attachments?|Anh[äa]nge?|Dateianhänge): [^\n]{1,300}|: [^\n:]{1,300}\.[A-Za-z]\w{1,4} )"
    r"\([\d.,]+\s?(?:[KMG]B|[Bb]ytes?)\)"
    r"|https://(?:drive\.google\.com|docs\.google\.com|[\w-]+\.sharepoint\.com)/"
)
_MONTH = "(?:Jan|Feb|Mar|Mrz|Mär|Apr|May|Mai|Jun|Jul|Aug|Sep|Oct|Okt|Nov|Dec|Dez)"
#: What a spreadsheet makes of 1/2, 3.4 or 1:3, and a reference that shows that this has happened.
_CONVERTED_NUMBERS = (
    (re.compile(rf"\d\d?[-. ]+{_MONTH}|{_MONTH}[- ]\d\d"), re.compile(r"\d ?[/.,-] ?\d")),
    (re.compile(r"\d\d?:0\d(?::00)?|0\d:\d\d(?::00)?"), re.compile(r"\d ?: ?\d(?!\d)")),
)


class Entry(NamedTuple):
    """One answer as its table states it. Stored projects hold these fields by name."""

    id: str
    #: The unit and the number that locate it: "row 7" or "line 7". Empty if `error` needs no location.
    place: str
    student: Student = Student()
    question: str = ""
    answer: str = ""
    #: The number of the question, if the table states it.
    number: str = ""
    reference: tuple[str, ...] = ()
    #: As typed, like `mark`.
    points: str = ""
    mark: str = ""
    #: All other columns, by lower-case name: a comment, or a corpus's `label` or `focus`. Never mutated.
    extra: Mapping[str, Any] = {}
    #: Why the row cannot be parsed. It continues a sentence that starts with `place`.
    error: str = ""
    context: str = ""


@dataclass(frozen=True)
class KeyQuestion:
    """A question of a table, or a row of a key."""

    text: str
    #: Empty if no number identifies this question alone.
    number: str = ""
    reference: tuple[str, ...] = ()
    #: As typed.
    points: str = ""
    context: str = ""


@dataclass(frozen=True)
class AnswerTable:
    """Each iteration yields an `Answer` or a `Failure` for each entry."""

    #: For example "Moodle quiz responses".
    layout: str
    entries: Sequence[Entry]
    questions: tuple[KeyQuestion, ...]
    #: The questions that lack a reference.
    unkeyed: tuple[KeyQuestion, ...]
    #: Messages for the teacher on how the table was parsed.
    notes: tuple[str, ...]
    #: The separator for CSV output: a semicolon if the input used one.
    delimiter: str = ","
    #: The stem of the file's name, which names the class.
    name: str = ""
    #: Students without a finished attempt. They have no entries.
    absent_students: tuple[Student, ...] = ()

    def __iter__(self) -> Iterator[Answer | Failure]:
        return map(to_answer, self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def get_comment(entry: Entry) -> str:
    comment = next(
        (entry.extra[name] for name in (COMMENT, "kommentar", "feedback") if name in entry.extra), ""
    )
    return comment if isinstance(comment, str) else ""


def locate_error(location: str, cause: str) -> str:
    """Return the sentence that an `Entry.place` and its `cause` form."""
    unit, _, number = location.partition(" ")
    return Message(f"table.in_{unit}", number=number, cause=cause) if number else cause


def to_answer(entry: Entry) -> Answer | Failure:
    """Convert `entry`. An answer whose content is not available as text fails until it has a mark."""
    try:
        if entry.error or not entry.question.strip():
            return Failure(entry.id, locate_error(entry.place, entry.error or Message("table.no_question")))
        points, mark = parse_points_and_mark(entry)
        if mark is None:
            _check_answer_text(entry)
    except InputError as error:
        return Failure(entry.id, locate_error(entry.place, error.message))
    name = entry.student.name or None
    return Answer(entry.question, entry.answer, entry.reference, entry.id, name, points, mark, entry.context)


def _check_answer_text(entry: Entry) -> None:
    text = entry.answer
    if PICTURE_PLACEHOLDER in text or (":" in text and _ATTACHMENT.search(text)):
        raise InputError("table.answer_attached")
    if len(text) > 10 or any(text in reference for reference in entry.reference):
        return
    if text in _SPREADSHEET_ERRORS:
        raise InputError("table.answer_lost", text=text)
    for converted, original in _CONVERTED_NUMBERS:
        if converted.fullmatch(text) and any(map(original.search, entry.reference)):
            raise InputError("table.answer_became_date", text=text)


def parse_points_and_mark(entry: Entry) -> tuple[float, float | None]:
    """Return the question's points (1 by default) and the teacher's mark, or raise `InputError`."""
    points_text, mark_text = entry.points.strip(), entry.mark.strip()
    points = None
    if not is_blank(points_text):
        points, denominator = parse_amount(points_text, "points")
        if denominator or points < 0:
            raise InputError("table.invalid_points", text=points_text)
    if is_blank(mark_text):
        return 1.0 if points is None else points, None
    mark, denominator = parse_amount(mark_text, "mark")
    is_fraction = denominator and "%" not in mark_text
    if points is None:
        points = denominator if denominator and is_fraction else 1.0
    if is_fraction and points not in (denominator, 1):
        raise InputError("table.other_denominator", text=mark_text, points=points)
    return points, mark * points / denominator if denominator and denominator != points else mark
