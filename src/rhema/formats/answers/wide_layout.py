"""Tables with one question a column: a teacher's own, and the exports of Google Forms and Microsoft Forms."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rhema.domain.amount import is_zero
from rhema.domain.answer_table import Entry, KeyQuestion
from rhema.formats.answers.entries import Layout, create_student_parser
from rhema.formats.answers.question_text import fold_question, parse_stated_number, parse_stated_points
from rhema.formats.answers.student_rows import (
    QuestionColumns,
    assign_shared_columns,
    create_row_student_parser,
    get_key_role,
    mark_as_platform_export,
    parse_student_rows,
    remove_zero_score,
)
from rhema.formats.tables.columns import (
    IDENTITY_ROLES,
    Header,
    get_column_role,
    is_same_name,
    parse_number_label,
    parse_numbered_name,
)
from rhema.formats.tables.open_question import create_open_question
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import collect_items

_GOOGLE_SUFFIX = re.compile(r"(.*) \[(score|punktzahl|punkte|feedback)\]", re.DOTALL | re.IGNORECASE)
_MICROSOFT_PREFIX = re.compile(
    r"(points|punkte|feedback)(\s*+[-–—:?\ufffd]\s++|\s++)(.*)", re.DOTALL | re.IGNORECASE
)
#: Headers that are never a question, so that no note needs to name them.
_BOOKKEEPING_NAME = re.compile(
    r"total|gesamt|summe|punkte$|feedback|comments?$|kommentare?$|last modified|zeitpunkt|grade posted", re.I
)
#: These ask for the student's name only if no other column does, as a language quiz may also ask them.
_NAME_PROMPT = re.compile(r"(?:who are you|my name is|wer bist du|ich hei(?:ß|ss)e|mein name ist)\W*", re.I)


def parse_wide_layout(table: Table, header: Header, key: Sequence[KeyQuestion]) -> Layout | None:
    """Return None unless the headers look like questions, or the key holds them."""
    keyed = {fold_question(row.text) for row in key if row.text}
    included = header.settings.get("include", "").splitlines()
    for name in included:
        if not any(is_same_name(name, column) for column in header.names):
            raise header.create_error(Message("table.no_such_column", name=name))
    keyed |= set(map(fold_question, included))
    for index, name in enumerate(header.names):
        may_be_student = "student" not in header.settings and _NAME_PROMPT.fullmatch(name)
        if may_be_student and not header.find_all("student", "first", "last"):
            header.roles[index] = "student"
        if name and fold_question(name) in keyed and header.roles[index] not in header.settings:
            header.roles[index] = ""
    if not header.names[0] and not header.find_all(*IDENTITY_ROLES):
        header.roles[0] = "student"
    questions = _find_question_columns(header)
    is_certain = [
        "?" in q.text or bool(parse_stated_number(q.text)) or fold_question(q.text) in keyed
        for q in questions
    ]
    is_likely = [
        certain or question.text.endswith((".", "!")) or len(question.text.split()) > 2
        for certain, question in zip(is_certain, questions, strict=True)
    ]
    # Without a column of students the table must be unambiguous, as it might be a page of notes.
    is_quiz = any(is_likely) if header.find_all(*IDENTITY_ROLES) else all(is_likely) and any(is_certain)
    form = get_form_name(header)
    if not questions or not (form or is_quiz):
        return None
    if form:  # Its ID counts the submissions, and a blank submission is an attempt.
        parse_student = create_student_parser(header)
        layout = parse_student_rows(
            form, table, questions, parse_student, _convert_form_entry, lambda *_: False
        )
        layout = mark_as_platform_export(layout)
    else:
        notes = assign_shared_columns(table, header, questions)
        layout = parse_student_rows(
            Message("table.layout_wide"), table, questions, create_row_student_parser(header)
        )
        layout = layout._replace(entries=_apply_key_rows(layout.entries), notes=(*notes, *layout.notes))
    # A column such as "Homeroom" may or may not count as a question, so no number after it is certain.
    if not all(is_likely) and str(len(questions)) not in {
        r.number or parse_stated_number(r.text) for r in key
    }:
        numbers = {question.number for question in questions[: is_likely.index(False)]}
        entries = (
            entry if entry.number in numbers else entry._replace(number="") for entry in layout.entries
        )
        layout = layout._replace(entries=collect_items(entries))
    return layout._replace(notes=(*layout.notes, *_describe_ungraded_columns(table, header, questions)))


def get_form_name(header: Header) -> str:
    times = {header.names[index].casefold() for index in header.find_all("time")}
    return "Google Forms" if times & {"timestamp", "zeitstempel"} else "Microsoft Forms" if times else ""


def _describe_ungraded_columns(table: Table, header: Header, questions: list[QuestionColumns]) -> list[str]:
    used = {index for question in questions for index in (question.answer_index, *question.indices.values())}
    unused = [
        index
        for index, role in enumerate(header.roles)
        if index not in used and role not in (*IDENTITY_ROLES, "first", "time", "canvas_id", "attempt")
    ]
    filled = [index for index in unused if any(row.cells[index].strip() for row in table.rows)]
    names = [
        header.names[i] for i in filled if header.roles[i] and not _BOOKKEEPING_NAME.search(header.names[i])
    ]
    notes: list[str] = []
    if names:
        notes.append(create_open_question("table.columns_not_graded", "include", names, names=names))
    if not all(header.names[index] for index in filled):
        notes.append(Message("table.column_without_header"))
    return notes


def _find_question_columns(header: Header) -> list[QuestionColumns]:
    questions: list[QuestionColumns] = []
    companions = []
    folded_names = set(map(fold_question, header.names))
    for index, (name, role) in enumerate(zip(header.names, header.roles, strict=True)):
        if companion := _parse_companion_name(name, questions[-1].text if questions else "", folded_names):
            companions.append((index, *companion))
        elif name not in ("", "#") and role in ("", "answer"):
            questions.append(QuestionColumns(str(len(questions) + 1), index, name, parse_stated_points(name)))
    by_text = defaultdict(list)
    for question in questions:
        by_text[fold_question(question.text)].append(question)
    for index, role, text in companions:
        if owners := by_text[fold_question(text)]:
            next((q for q in reversed(owners) if q.answer_index < index), owners[0]).indices[role] = index
    return questions


def _parse_companion_name(name: str, previous: str, folded_names: set[str]) -> tuple[str, str] | None:
    """Return the role of a column that scores or comments on a question, and the text of that question."""
    if match := _GOOGLE_SUFFIX.fullmatch(name):
        return "feedback" if match[2].casefold() == "feedback" else "mark", match[1].strip()
    if match := _MICROSOFT_PREFIX.fullmatch(name):
        role = "feedback" if match[1].casefold() == "feedback" else "mark"
        if match[3] and fold_question(match[3]) in folded_names:  # The dash may be lost or replaced.
            return role, match[3]
        # Excel numbers headers that repeat. A lone "Feedback - what did you like?" is a question.
        has_points_column = fold_question(f"points{match[2]}{match[3]}") in folded_names
        if previous and match[2].strip() in ("-", "–") and has_points_column:
            return role, previous
    role, number = parse_numbered_name(name)
    if previous and name.startswith(previous):
        role = get_column_role(name.removeprefix(previous))
    elif not number or number != parse_number_label(previous):
        return None
    return (role, previous) if role in ("mark", "points", "points_or_mark") else None


def _convert_form_entry(entry: Entry, _question: QuestionColumns, _cells: Sequence[str]) -> Entry:
    mark, _, points = (part.strip() for part in entry.mark.partition("/"))
    mark = mark.strip("-")  # Google Forms writes "-- / 2" for no score.
    return remove_zero_score(entry._replace(mark=mark, points=entry.points if is_zero(points) else points))


def _apply_key_rows(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Rows whose name is `Musterlösung` or `Points possible` are the key."""
    references: dict[str, tuple[str, ...]] = defaultdict(tuple)
    points = {}
    for entry in entries:
        if (role := get_key_role(entry.student.name)) and not entry.error:
            if role == "reference":
                references[entry.number] += (entry.answer,) if entry.answer else ()
            else:
                points[entry.number] = entry.answer or entry.mark
    if not (references or points):
        return entries
    return collect_items(
        entry._replace(reference=references[entry.number], points=points.get(entry.number) or entry.points)
        for entry in entries
        if entry.error or not get_key_role(entry.student.name)
    )
