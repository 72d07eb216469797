"""Moodle's Responses report: `Question 1, Response 1, Right answer 1`. Teachers also type this layout."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rhema.domain.answer_table import Entry
from rhema.domain.student import Student, format_names
from rhema.errors import InputError
from rhema.formats.answers.entries import Layout, create_cell_getter
from rhema.formats.answers.question_text import sort_options
from rhema.formats.answers.student_rows import (
    QuestionColumns,
    assign_shared_columns,
    create_row_student_parser,
    has_no_answers,
    parse_student_rows,
)
from rhema.formats.tables.columns import Header, parse_numbered_name
from rhema.formats.tables.csv_writer import unescape_cell
from rhema.formats.tables.open_question import create_open_question
from rhema.formats.tables.rows import Row
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import collect_items

_GRADE_HEADER = re.compile(r"(?:grade|bewertung|[QF]\. ?\d+ ?)/\d+[.,]?\d*", re.IGNORECASE)
_UNFINISHED_STATES = {
    "in progress",
    "overdue",
    "never submitted",
    "in bearbeitung",
    "überfällig",
    "nie abgegeben",
}
_UNSTARTED_STATES = {"-", "not started", "nicht begonnen"}
_LIST_SEPARATOR = re.compile(r"\s*[:;{}]\s*")


def parse_moodle_report(table: Table, header: Header) -> Layout | None:
    indices: dict[str, dict[str, int]] = defaultdict(dict)
    for index, name in enumerate(header.names):
        role, number = parse_numbered_name(name)
        if indices[number].setdefault(role, index) != index and role == "answer":
            raise header.create_error(Message("table.two_answer_columns", number=number))
    questions = [
        QuestionColumns(n, own["answer"], indices=own) for n, own in indices.items() if "answer" in own
    ]
    has_grades = any(map(_GRADE_HEADER.fullmatch, header.names))
    if header.find_all("answer") or not (questions or has_grades):
        return None
    if not questions:
        raise InputError("table.moodle_grades_report")
    questions.sort(key=lambda question: question.number.zfill(9))
    notes = list(assign_shared_columns(table, header, questions))
    is_moodle = has_grades or all(map(header.find_all, ("first", "last", "email")))
    state_indices = (i for i, name in enumerate(header.names) if name.casefold() in ("state", "status"))
    state_index = next(state_indices, None)
    get_state, parse_student = create_cell_getter(state_index), create_row_student_parser(header)
    if is_moodle and state_index is not None and not all(get_state(row.cells) for row in table.rows):
        rows = collect_items(_merge_tries(table.rows, header, state_index))
        notes += [Message("table.last_try_counts")] if len(rows) < len(table.rows) else []
        table = replace(table, rows=rows)
    unfinished: dict[Student, None] = {}
    spellings: dict[tuple[str, ...], str] = {}

    def unify_order(text: str) -> str:
        """Give every order of the options of a question, or of several right answers, one spelling."""
        if not is_moodle or ";" not in text:
            return text
        return spellings.setdefault(tuple(sorted(_LIST_SEPARATOR.split(text))), sort_options(text))

    def convert_entry(entry: Entry, question: QuestionColumns, _cells: Sequence[str]) -> Entry:
        return entry._replace(
            question=unify_order(_convert_text(entry.question)) or f"Question {question.number}",
            answer=_convert_text(entry.answer),
            reference=tuple(map(unify_order, filter(None, map(_convert_text, entry.reference)))),
        )

    def is_absent(cells: Sequence[str], entries: Sequence[Entry]) -> bool:
        state = get_state(cells).casefold()
        if state in _UNFINISHED_STATES and header.settings.get("unfinished") != "grade":
            unfinished[parse_student(cells)] = None
            return True
        if is_moodle and state not in ("", *_UNSTARTED_STATES):
            return False
        # A question's text is absent only if there is no attempt.
        texts = [
            cells[question.indices["question"]] for question in questions if "question" in question.indices
        ]
        is_asked = is_moodle and any(_convert_text(text.strip()) for text in texts)
        return not is_asked and has_no_answers(cells, entries)

    name = Message("table.layout_moodle" if is_moodle else "table.layout_wide")
    layout = parse_student_rows(name, table, questions, parse_student, convert_entry, is_absent)
    if unfinished:
        names = format_names(student.name for student in unfinished)
        notes.append(create_open_question("table.unfinished_attempts", "unfinished", ["grade"], names=names))
    return layout._replace(notes=(*notes, *layout.notes))


def _convert_text(text: str) -> str:
    text = unescape_cell(text)
    return "" if text == "-" else text


def _merge_tries(rows: Sequence[Row], header: Header, state_index: int) -> Iterator[Row]:
    """Merge the rows of the "All tries" report into one for each attempt, with each question's last try.

    Only an attempt's first row has the e-mail address, and only its last row has the state.
    """
    name_indices, get_email = (
        header.find_all("student", "first", "last"),
        create_cell_getter(header.find("email")),
    )
    previous = None
    for row in rows:
        if previous is None:
            previous = row
        elif (
            previous.cells[state_index].strip()
            or get_email(row.cells)
            or previous.error
            or row.error
            or any(previous.cells[index] != row.cells[index] for index in name_indices)
        ):
            yield previous
            previous = row
        else:
            pairs = zip(previous.cells, row.cells, strict=True)
            previous = Row(row.number, [new if _convert_text(new.strip()) else old for old, new in pairs])
    if previous:
        yield previous
