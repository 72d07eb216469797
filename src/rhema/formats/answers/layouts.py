"""Detection of the sheets of a file that hold answers, and of their layout."""

from collections.abc import Mapping, Sequence

from rhema.domain.answer_table import Entry, KeyQuestion
from rhema.errors import InputError
from rhema.formats.answers.canvas import parse_canvas_report
from rhema.formats.answers.entries import Layout
from rhema.formats.answers.key import parse_key_table
from rhema.formats.answers.long_layout import parse_long_layout
from rhema.formats.answers.moodle import parse_moodle_report
from rhema.formats.answers.own_output import is_own_output
from rhema.formats.answers.stray_lines import flag_stray_lines
from rhema.formats.answers.wide_layout import get_form_name, parse_wide_layout
from rhema.formats.tables.columns import Header, get_column_role, parse_numbered_name
from rhema.formats.tables.open_question import find_open_question, walk_causes
from rhema.formats.tables.table import Table
from rhema.i18n import Message
from rhema.spill import collect_items

_NOT_ANSWERS_CODES = {
    f"table.{key}"
    for key in (
        "no_answer_column",
        "no_question_column",
        "no_answers",
        "no_table",
        "not_a_table",
        "json_list",
    )
}


def is_not_answer_table(error: InputError) -> bool:
    """Return whether `error` says that the input holds no answers at all. It may hold essays."""
    codes = {message.code for message in walk_causes(error.message)}
    return bool(codes & _NOT_ANSWERS_CODES) and "table.in_key" not in codes


def parse_sheets(
    tables: list[Table], key: Sequence[KeyQuestion], settings: Mapping[str, str]
) -> tuple[Layout, Sequence[KeyQuestion]]:
    """Parse every sheet of answers. Without a `key`, a sheet of questions and references is the key."""
    own_tables = [table for table in tables if is_own_output(table.header)]
    answer_tables = [table for table in tables if not is_key_table(table)]
    if answer_tables and not own_tables and not key:
        key = [row for table in tables if is_key_table(table) for row in parse_key_table(table)]
    layouts, errors = [], []
    for table in own_tables or answer_tables or tables:
        try:
            layouts.append((table.sheet, _parse_sheet(table, key, settings)))
        except InputError as error:
            is_missing_column = any(
                cause.code == "table.column_needed" for cause in walk_causes(error.message)
            )
            if find_open_question(error.message) and not is_missing_column:
                raise
            errors.append((table.sheet, error))
    if not layouts:
        raise errors[0][1]
    notes = [note for _, layout in layouts for note in layout.notes]
    for sheet, failure in errors:
        *_, cause = walk_causes(failure.message)
        notes.append(Message("table.sheet_not_read", name=sheet, cause=cause))
    merged = layouts[0][1]._replace(notes=tuple(dict.fromkeys(notes)))
    if layouts[1:]:
        entries = (assign_class(entry, sheet, "!") for sheet, layout in layouts for entry in layout.entries)
        absent = (
            s._replace(section=s.section or sheet) for sheet, own in layouts for s in own.absent_students
        )
        merged = merged._replace(entries=collect_items(entries), absent_students=tuple(absent))
    return merged, key


def is_key_table(table: Table) -> bool:
    roles = {get_column_role(name) or parse_numbered_name(name)[0] for name in table.header}
    if not roles & {"question", "number"} or roles & {"student", "first", "last", "email"}:
        return False
    return get_column_role(table.sheet) == "reference" if "answer" in roles else "reference" in roles


def assign_class(entry: Entry, name: str, id_separator: str) -> Entry:
    """Qualify the id, the location and the student of `entry` with the `name` of its sheet or file."""
    student = (
        entry.student._replace(section=entry.student.section or name) if any(entry.student) else entry.student
    )
    location = entry.place and f"{entry.place} ({name})"
    return entry._replace(id=f"{name}{id_separator}{entry.id}", place=location, student=student)


def _parse_sheet(table: Table, key: Sequence[KeyQuestion], settings: Mapping[str, str]) -> Layout:
    header = Header(table.header, settings, table.rows)
    if is_own_output(table.header):
        return parse_long_layout(table, header)
    table = flag_stray_lines(table, header)
    if "answer" in settings and header.find_all("answer"):
        return parse_long_layout(table, header)
    if layout := parse_canvas_report(table, header) or parse_moodle_report(table, header):
        return layout
    is_long = header.find_all("question") or header.find_references()
    if header.find_all("answer") and (is_long or not get_form_name(header)):
        return parse_long_layout(table, header)
    if not is_long and (layout := parse_wide_layout(table, header, key)):
        return layout
    raise header.ask_for_column("answer", Message("table.no_answer_column"))
