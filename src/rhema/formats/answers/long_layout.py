"""Tables with one answer a row, including rhema's own output."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from rhema.domain.answer_table import COMMENT, Entry
from rhema.domain.student import Student, format_names
from rhema.formats.answers.entries import Layout, create_cell_getter, create_student_parser, is_summary_label
from rhema.formats.answers.mark_columns import check_not_school_year, create_mark_scaler, holds_marks
from rhema.formats.answers.own_output import (
    OUTPUT_COLUMNS,
    TRUNCATION_SUFFIX,
    UNPARSED_ROW_SUFFIX,
    get_teacher_mark,
    is_own_output,
)
from rhema.formats.tables.columns import NO_COLUMN, Header
from rhema.formats.tables.csv_writer import unescape_cell
from rhema.formats.tables.rows import Row
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import DiskBackedDict, collect_items, has_duplicates

#: Takes a row's text, its original values, its default id and its location.
type EntryParser = Callable[[Sequence[str], Sequence[Any], str, str], Entry]


def parse_long_layout(table: Table, header: Header) -> Layout:
    is_own = is_own_output(header.names)
    if not is_own:
        _detect_ids_and_numbers(header, table.rows)
    notes = _detect_marks(header, table.rows)
    has_open_scale = bool(notes) or (bool(header.settings.get("mark")) and not header.find_all("points"))
    parse_entry = create_entry_parser(header)
    clean = (lambda cell: unescape_cell(cell).strip()) if is_own and table.delimiter else str.strip
    get_old_error = create_cell_getter(
        header.names.index("error") if is_own and "error" in header.names else None
    )
    get_mark = create_cell_getter(header.find("mark"))

    def generate_entries() -> Iterator[Entry]:
        overwritten_count = 0
        for count, row in enumerate(table.rows, start=1):
            cells = list(map(clean, row.cells))
            entry = parse_entry(cells, cells, str(count), f"row {row.number}")
            label = entry.student.name or ("" if entry.question else cells[0])
            if row.error:
                separator = table.delimiter or "\t"
                yield entry._replace(answer=separator.join(cells).strip(separator), mark="", error=row.error)
            elif is_own and not entry.mark and get_old_error(cells).endswith(UNPARSED_ROW_SUFFIX):
                yield entry._replace(error=Message("table.unparsed_originally"))
            elif is_own and not entry.mark and entry.answer.endswith(TRUNCATION_SUFFIX):
                yield entry._replace(error=Message("table.answer_truncated"))
            elif not (is_own or entry.answer) and is_summary_label(label):
                notes.append(Message("table.summary_row", number=row.number, label=label))
            else:
                overwritten_count += is_own and entry.mark != get_mark(cells)
                yield entry
        if overwritten_count:
            notes.append(Message("table.suggestions_overwritten", n=overwritten_count))

    entries = collect_items(generate_entries())
    if not header.find_all("question", "number"):
        entries = _assign_single_question(entries, header)
    if is_own:
        return Layout(Message("table.layout_own"), entries, tuple(notes), has_open_scale)
    if header.find_all("mark"):
        entries = _remove_subtotal_rows(entries, notes) or entries
    entries = _complete_students(entries, notes)
    if absent := _find_absent_students(entries):
        entries = collect_items(entry for entry in entries if entry.student not in absent)
        notes.append(Message("table.no_attempt", names=format_names(student.name for student in absent)))
    name = Message("table.layout_long")
    return Layout(
        name, entries, tuple(notes), has_open_scale, is_row_ordered=True, absent_students=tuple(absent)
    )


def _remove_subtotal_rows(entries: Sequence[Entry], notes: list[str]) -> Sequence[Entry]:
    """Remove the rows of a question such as "Total" that has marks, but never an answer or a reference."""
    marked, answered = set(), set()
    for entry in entries:
        if is_summary_label(entry.question):
            if entry.answer or entry.reference or entry.error:
                answered.add(entry.question)
            elif entry.mark:
                marked.add(entry.question)
    if not (labels := marked - answered):
        return entries
    notes += [Message("table.subtotal_rows", label=label) for label in sorted(labels)]
    return collect_items(entry for entry in entries if entry.question not in labels)


def _find_absent_students(entries: Sequence[Entry]) -> dict[Student, int]:
    """Return the students whose rows, two or more, have neither an answer nor a mark."""

    def is_empty(entry: Entry) -> bool:
        return not (entry.answer or entry.mark or entry.error)

    counts = Counter(entry.student for entry in entries if entry.student.name and is_empty(entry))
    absent = {student: count for student, count in counts.items() if count > 1}
    for entry in entries if absent else ():
        if not is_empty(entry):
            absent.pop(entry.student, None)
    # Their rows stay if no other row states the same reference.
    references: dict[bool, set[tuple[str, tuple[str, ...]]]] = {True: set(), False: set()}
    for entry in entries if absent else ():
        if entry.reference:
            references[entry.student in absent].add((entry.question, entry.reference))
    return absent if references[True] <= references[False] else {}


def _detect_ids_and_numbers(header: Header, rows: Sequence[Row]) -> None:
    """An `id` that repeats is the student's. A number that never repeats counts rows, not questions."""
    index = header.find("id")
    if index is not None and has_duplicates(filter(None, (row.cells[index].strip() for row in rows))):
        header.roles[index] = "" if header.find_all("id_number") else "id_number"
    header.detect_number_columns()
    get_student = create_cell_getter(header.find("student"))
    for index in header.find_all("number"):
        is_unique = not has_duplicates(row.cells[index].strip() for row in rows)
        if is_unique and _varies(get_student(row.cells) for row in rows):
            header.roles[index] = "other"


def _varies(values: Iterable[object]) -> bool:
    return any(value != following for value, following in pairwise(values))


def _detect_marks(header: Header, rows: Sequence[Row]) -> list[str]:
    """Assign the roles of the columns of marks and points, and return a note if one was inferred."""
    if is_own_output(header.names):
        return []
    if (index := header.find("mark")) is not None:
        check_not_school_year(header, index, (row.cells[index] for row in rows))
    question_columns = [*header.find_all("question", "number", "context"), *header.find_references()]

    reference_columns = header.find_references()

    def is_excluded(cells: list[str], index: int) -> bool:
        is_points = header.roles[index] == "points"
        return is_points and cells[index] == "0" and not any(cells[i] for i in reference_columns)

    def is_marks(index: int) -> bool:
        # 0 points and no reference exclude a question.
        regular = (row.cells for row in rows if not row.error and not is_excluded(row.cells, index))
        pairs = ((hash(tuple([cells[i] for i in question_columns])), cells[index]) for cells in regular)
        return holds_marks(header, index, pairs)

    has_marks, points_index = bool(header.find_all("mark")), header.find("points")
    if (index := header.find("points_or_mark")) is None:
        name = "" if points_index is None else header.names[points_index]
        is_plain = name.casefold() == "points" and "points" not in header.settings and bool(question_columns)
        if points_index is not None and is_plain and not has_marks and is_marks(points_index):
            raise header.ask("table.points_vary", "mark", [name, NO_COLUMN], name=name)
    elif points_index is None and (has_marks or not is_marks(index)):
        header.roles[index] = "points"
    elif not has_marks and "mark" not in header.settings:
        header.roles[index] = "mark"
        return [Message("table.read_as_marks", name=header.names[index])] if points_index is None else []
    return []


def _complete_students(entries: Sequence[Entry], notes: list[str]) -> Sequence[Entry]:
    """Copy a name, an address or a class that only some of a student's rows state to the other rows."""
    # The details under each name. They are empty if the rows disagree, as those of namesakes do.
    details, has_gaps, has_unnamed_rows = DiskBackedDict(), False, False
    for student, _ in groupby(entry.student[:-1] for entry in entries):
        if not student[0]:
            has_unnamed_rows = True
        elif (known := details.get(student[0])) is None:
            details[student[0]] = student
        elif known and known != student:
            pairs = list(zip(known, student, strict=True))
            is_compatible = all(old == new or not (old and new) for old, new in pairs)
            details[student[0]] = tuple(old or new for old, new in pairs) if is_compatible else ()
            has_gaps |= is_compatible
    if has_unnamed_rows and _is_name_on_first_row_only(entries):
        notes.append(Message("table.names_filled_down"))
        return collect_items(_fill_students_down(entries))

    def complete_entry(entry: Entry) -> Entry:
        known = details.get(entry.student.name)
        return entry._replace(student=Student._make((*known, entry.student.attempt))) if known else entry

    return collect_items(map(complete_entry, entries)) if has_gaps else entries


def _is_name_on_first_row_only(entries: Sequence[Entry]) -> bool:
    """Return whether each student is named once, above rows that repeat none of their questions."""
    if not entries[0].student.name or has_duplicates(e.student for e in entries if e.student.name):
        return False
    filled = (entry for entry in _fill_students_down(entries) if entry.question)
    return not has_duplicates((*entry.student, entry.question, entry.number) for entry in filled)


def _fill_students_down(entries: Iterable[Entry]) -> Iterator[Entry]:
    student = Student()
    for entry in entries:
        student = entry.student if entry.student.name else student
        yield entry._replace(student=student)


def _assign_single_question(entries: Sequence[Entry], header: Header) -> Sequence[Entry]:
    """A table without a question column must unambiguously hold one question."""
    students = (entry.student for entry in entries if entry.student.name)
    references = (entry.reference for entry in entries if entry.reference)
    index = header.find("answer")
    if "answer" in header.settings and index is not None and len(header.names[index].split()) > 2:
        question = header.names[index]
    else:
        has_unknown_column = any(
            name and not role for name, role in zip(header.names, header.roles, strict=True)
        )
        question = "" if has_unknown_column and "question" not in header.settings else "Question 1"
    if not question or _varies(references) or has_duplicates(students):
        raise header.ask_for_column("question", Message("table.no_question_column"))
    return collect_items(entry._replace(question=question, number="1") for entry in entries)


def create_entry_parser(header: Header) -> EntryParser:
    is_own = is_own_output(header.names) or bool(header.find_all("marked_by"))
    names = [name.casefold() for name in header.names]
    if is_own and "score" in names and "mark" not in header.settings:
        header.roles[names.index("score")] = ""
    indices = [
        header.find(role) for role in ("id", "question", "number", "answer", "points", "mark", "context")
    ]
    get_id, get_question, get_number, _, get_points, get_mark, get_context = map(create_cell_getter, indices)
    answer_index, reference_indices = indices[3], header.find_references()
    scale_mark = create_mark_scaler("" if indices[5] is None else header.names[indices[5]])
    parse_student = create_student_parser(header)
    used = {*indices, *reference_indices, *map(header.find, ("student", "first", "last", *Student._fields))}
    extra_columns = [
        (name, index)
        for index, name in enumerate(names)
        if name and index not in used and not (is_own and name in OUTPUT_COLUMNS)
    ]
    own_names = [name.replace("marked by", "marked_by") for name in names]

    def parse_entry(cells: Sequence[str], values: Sequence[Any], default_id: str, location: str) -> Entry:
        number, mark = get_number(cells), scale_mark(get_mark(cells))
        extra = {name: values[index] for name, index in extra_columns}
        if is_own:
            mark = get_teacher_mark(mark, dict(zip(own_names, cells, strict=True)))
            extra = {name: value for name, value in extra.items() if value or name != COMMENT}
        return Entry(
            get_id(cells) or default_id,
            location,
            parse_student(cells),
            get_question(cells) or (number and f"Question {number}"),
            "" if answer_index is None else cells[answer_index],
            number,
            tuple([cells[index] for index in reference_indices if cells[index].strip() not in ("", "-")]),
            get_points(cells),
            mark,
            extra,
            context=get_context(cells),
        )

    return parse_entry
