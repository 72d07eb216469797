"""The entries of a table with one student a row, given the columns of each question."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rhema.domain.amount import is_blank, is_zero
from rhema.domain.answer_table import COMMENT, Entry
from rhema.domain.student import ANONYMOUS_PREFIX, Student, format_names
from rhema.formats.answers.entries import (
    Layout,
    StudentParser,
    create_cell_getter,
    create_student_parser,
    is_summary_label,
    is_summary_row,
)
from rhema.formats.answers.mark_columns import check_not_school_year, create_mark_scaler, holds_marks
from rhema.formats.tables.columns import Header, get_column_role, looks_like_header
from rhema.formats.tables.rows import check_extent
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import DiskBackedDict, collect_items

_ABSENCE_TEXTS = {"absent", "abs", "ill", "sick", "excused", "abwesend", "krank", "fehlt", "entschuldigt"}
#: Unlike `_ABSENCE_TEXTS`, these cannot be the answer to a vocabulary question.
_ABSENCE_NOTE = re.compile(
    r"(?:absent|abwesend|fehlt|krank)[ ,]+\(?(?:ill|sick|(?:un)?excused|krank|(?:un)?entschuldigt)\)?"
    r"|(?:hat |(?:un)?entschuldigt )?gefehlt|nicht (?:teilgenommen|mitgeschrieben|abgegeben)"
    r"|did not (?:attend|submit|take the (?:test|quiz))|not submitted|no submission"
)


@dataclass(frozen=True)
class QuestionColumns:
    number: str
    answer_index: int
    text: str = ""
    points: str = ""
    #: The indices of the columns with each row's own question, reference, points, mark or feedback, by role.
    indices: dict[str, int] = field(default_factory=dict)


#: Undoes what a platform does to a cell. Returns None if the student did not get the question.
type EntryConverter = Callable[[Entry, QuestionColumns, Sequence[str]], Entry | None]
#: Takes a row's cells and entries, and returns whether the student made no attempt.
type AbsenceTest = Callable[[Sequence[str], Sequence[Entry]], bool]


def create_row_student_parser(header: Header) -> StudentParser:
    """With one student a row, a plain `ID` is the student's."""
    indices = header.find_all("id_number") or header.find_all("id")
    return create_student_parser(header, id_number=indices[0] if indices else None)


def has_no_answers(_cells: Sequence[str], entries: Sequence[Entry]) -> bool:
    texts = [entry.answer.casefold().rstrip(".") for entry in entries if entry.answer not in ("", "-")]
    is_absent = all(
        (len(entries) > 1 and text in _ABSENCE_TEXTS) or _ABSENCE_NOTE.fullmatch(text) for text in texts
    )
    return is_absent and not any(entry.mark for entry in entries)


def assign_shared_columns(table: Table, header: Header, questions: list[QuestionColumns]) -> tuple[str, ...]:
    """Give each question its unnumbered `Mark` or `Punkte` column, if it has one, and return notes."""
    for role in ("question", "reference", "context", "points", "mark", "points_or_mark"):
        indices = header.find_all(role)
        owners = [
            max((q for q in questions if q.answer_index < i), key=_get_answer_index, default=None)
            for i in indices
        ]
        if len(indices) == len(questions):
            owners = list(questions)
        elif len(indices) < 2 or role not in ("mark", "points_or_mark"):
            continue
        for question, index in zip(owners, indices, strict=True):
            if question:
                question.indices.setdefault(role, index)
    parse_student = create_row_student_parser(header)
    notes = []
    for question in questions:

        def get_cells(index: int, answer_index: int = question.answer_index) -> Iterator[str]:
            for row in table.rows:
                name = parse_student(row.cells).name
                if row.cells[answer_index].strip() and not (get_key_role(name) or is_summary_label(name)):
                    yield row.cells[index]

        if "mark" in question.indices:
            check_not_school_year(header, question.indices["mark"], get_cells(question.indices["mark"]))
        for role in ("points_or_mark", "points"):
            if (index := question.indices.pop(role, -1)) < 0:
                continue
            has_points = question.points or "points" in question.indices
            is_mark = "mark" not in question.indices and bool(
                has_points or holds_marks(header, index, (("", cell) for cell in get_cells(index)))
            )
            question.indices.setdefault("mark" if is_mark else "points", index)
            if is_mark and not has_points:
                notes.append(Message("table.read_as_marks", name=header.names[index]))
    return tuple(notes)


def _get_answer_index(question: QuestionColumns) -> int:
    return question.answer_index


@lru_cache(maxsize=1024)
def get_key_role(name: str) -> str:
    """Return "reference" or "points" if a row with this student's name, such as `Musterlösung`, is a key."""
    role = get_column_role(name) if looks_like_header(name, {}) else ""
    return {"reference": "reference", "points": "points", "points_or_mark": "points"}.get(role, "")


def remove_zero_score(entry: Entry) -> Entry:
    """A platform also writes 0 for an answer that nobody has graded. With feedback, someone has."""
    is_ungraded = is_zero(entry.mark) and not entry.extra.get(COMMENT)
    return entry._replace(mark="") if is_ungraded else entry


def mark_as_platform_export(layout: Layout) -> Layout:
    notes = (Message("table.platform_scores"),) if any(entry.mark for entry in layout.entries) else ()
    return layout._replace(notes=(*notes, *layout.notes), has_platform_scores=True)


def parse_student_rows(
    name: str,
    table: Table,
    questions: list[QuestionColumns],
    parse_student: StudentParser,
    convert_entry: EntryConverter = lambda entry, *_: entry,
    is_absent: AbsenceTest = has_no_answers,
) -> Layout:
    """Create an entry for each question on each row."""
    check_extent(len(table.rows) * len(questions), 1, table.limits)
    roles = ("question", "reference", "points", "mark", "feedback", "context")
    getters = [[create_cell_getter(question.indices.get(role)) for role in roles] for question in questions]
    # A header such as "What is 5% of 40? [Score]" repeats the question, which states no scale.
    scalers = [
        create_mark_scaler(table.header[q.indices["mark"]].replace(q.text, "") if "mark" in q.indices else "")
        for q in questions
    ]
    row_counts = DiskBackedDict()
    absent_students: list[Student] = []
    notes = []

    def generate_entries() -> Iterable[Entry]:
        for count, (number, cells, error) in enumerate(table.rows, start=1):
            location, student = f"row {number}", parse_student(cells)
            label, answers = student.name or cells[0].strip(), [cells[q.answer_index] for q in questions]
            is_last = count == len(table.rows)
            if (student.name or is_last) and not get_key_role(label) and is_summary_row(label, answers):
                notes.append(Message("table.summary_row", number=number, label=label))
                continue
            if error and cells.count("") == len(cells) - 1:
                yield Entry(str(count), location, Student(student.name), error=error)
                continue
            named = student if student.name else student._replace(name=f"{ANONYMOUS_PREFIX}{count}")
            row_count = row_counts.get(named, 0) + 1
            attempt = named if named.attempt or row_count == 1 else named._replace(attempt=str(row_count))
            entries = []
            for question, answer, own_getters, scale_mark in zip(
                questions, answers, getters, scalers, strict=True
            ):
                text, reference, points, mark, feedback, context = (get(cells) for get in own_getters)
                entry = Entry(
                    f"{count}-q{question.number}",
                    location,
                    attempt,
                    question.text or text,
                    answer.strip(),
                    question.number,
                    (reference,) if reference else (),
                    question.points or points,
                    "" if error or is_blank(mark) else scale_mark(mark),
                    {COMMENT: feedback} if feedback else {},
                    error,
                    context,
                )
                if converted := convert_entry(entry, question, cells):
                    entries.append(converted)
            if not label and not any(map(str.strip, answers)):
                notes.append(
                    Message("table.summary_row", number=number, label=" ".join(" ".join(cells).split())[:40])
                )
            elif error or not is_absent(cells, entries):
                row_counts[named] = row_count
                yield from entries
            elif student.name and not get_key_role(label):
                absent_students.append(student)

    entries = collect_items(generate_entries())
    absent = tuple(student for student in dict.fromkeys(absent_students) if not row_counts.get(student))
    if absent:
        notes.append(Message("table.no_attempt", names=format_names(student.name for student in absent)))
    return Layout(name, entries, tuple(notes), has_open_scale=True, absent_students=absent)
