"""What all layouts share: their result, and the parsing of a row's student."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rhema.domain.amount import is_blank, match_amount
from rhema.domain.answer_table import PICTURE_PLACEHOLDER, Entry
from rhema.domain.student import Student
from rhema.formats.tables.columns import Header

type StudentParser = Callable[[Sequence[str]], Student]

_STATISTIC = re.compile(
    r"\b(?:klassen|kurs|noten|punkte?)?(?:totals?|sum|mean|average|avg|median|summe|gesamt|mittelwert|"
    r"(?:durch)?schnitt|ø|minimum|highest|lowest|std\.? ?dev|standard deviation|standardabweichung)"
    r"(?:punkt\w*|summe|ergebnis|note|wert)?\b|^[∅∑Σ%](?!\w)"
    r"|\b(?:insgesamt|subtotal|zwischensumme|anzahl|percent(?:age)?|prozent|(?:lösungs|erfolgs)quote"
    r"|success rate|(?:number|count|no\.) correct)\b",
    re.IGNORECASE,
)
_STATISTIC_QUALIFIER = re.compile(
    r"\b(?:overall|grand|class|group|marks?|scores?|points?|per|of|the|question|"
    r"all|for|in|earned|awarded|correct|students|klasse|kurs|gruppe|punkte|punktzahl|be|der|des|je|pro|im|"
    r"aller?|erreichten?|richtig|aufgabe|frage|schüler|\d\w*)\b",
    re.IGNORECASE,
)
#: In a name's cell, these stand for the name above.
_DITTO_MARKS = {
    '"',
    "''",
    "〃",
    "„",
    "“",
    "”",
    '-"-',
    "-„-",
    "-//-",
    "ditto",
    "dito",
    "dto.",
    "s.o.",
    "s. o.",
}


class Layout(NamedTuple):
    """A parsed table, before the key is applied."""

    name: str
    entries: Sequence[Entry]
    notes: tuple[str, ...] = ()
    #: The table has marks, but no column for what a question is worth.
    has_open_scale: bool = False
    #: Questions without a number can be counted in the order of the rows.
    is_row_ordered: bool = False
    #: The marks are a platform's scores, so they follow a key that changes the points.
    has_platform_scores: bool = False
    absent_students: tuple[Student, ...] = ()


@lru_cache(maxsize=1024)
def is_summary_label(label: str) -> bool:
    """Detect "Class total" or "Durchschnitt 9b", but not a name such as "Sum Wong"."""
    remainder, count = _STATISTIC.subn("", label[:60])
    return bool(count) and not re.search(r"\w", _STATISTIC_QUALIFIER.sub("", remainder))


def is_summary_row(label: str, answers: Iterable[str]) -> bool:
    """A student may be called Mean, so a row of totals must also hold no answer but a number."""
    return is_summary_label(label) and all(
        is_blank(text) or match_amount(text) for text in map(str.strip, answers)
    )


def create_cell_getter(index: int | None) -> Callable[[Sequence[str]], str]:
    """Return a getter for the stripped cell at `index`, or for "" if the column is absent."""
    if index is None:
        return lambda cells: ""
    return lambda cells: cells[index].replace(PICTURE_PLACEHOLDER, "").strip()


def create_student_parser(header: Header, **indices: int | None) -> StudentParser:
    """Return a parser of a row's student. `indices` gives the columns whose name does not show their role."""
    roles = ("student", "first", "last", *Student._fields[1:])
    columns = [indices[role] if role in indices else header.find(role) for role in roles]
    # Beside "Vorname", a plain "Name" is the surname.
    is_surname = (
        columns[0] is not None and header.names[columns[0]].casefold() == "name" and columns[2] is None
    )
    columns += [] if "student" in indices else header.find_all("student")
    used_columns = [index for index in columns if index is not None]
    getters = [create_cell_getter(None if index is None else used_columns.index(index)) for index in columns]

    @lru_cache(maxsize=4096)
    def parse_student(*cells: str) -> Student:
        values = ("" if (value := get(cells)).casefold() in _DITTO_MARKS else value for get in getters)
        name, first, last, email, id_number, username, *rest = values
        if not name or (is_surname and first not in name.split()):
            name = f"{first} {name or last}".strip()
        name = name or next(filter(None, rest[3:]), "")
        email = "" if email.casefold() in ("anonymous", "anonym") else email
        if not email and "@" in username:
            email = username
        name = unicodedata.normalize("NFC", " ".join(name.split()))
        return Student(name or id_number or email or username, email, id_number, username, *rest[:3])

    return lambda cells: parse_student(*[cells[index] for index in used_columns])
