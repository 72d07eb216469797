"""Reading a teacher's tables of answers, in any layout, together with their key."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from rhema.domain.answer_table import AnswerTable, KeyQuestion, to_answer
from rhema.errors import InputError
from rhema.formats.answers.key import parse_key
from rhema.formats.answers.layouts import assign_class, is_not_answer_table, parse_sheets
from rhema.formats.answers.question_text import fold_question
from rhema.formats.answers.questions import QuestionLookup, apply_key
from rhema.formats.answers.records import parse_record_file
from rhema.formats.answers.uploads import NamedData, is_archive, split_keys, unpack_archives
from rhema.formats.files import (
    MAX_STREAMED_BYTES,
    open_seekable,
    prefix_errors_with_path,
    read_bytes,
    read_head,
    read_stream,
)
from rhema.formats.io.archive import SIGNATURES
from rhema.formats.tables.columns import SETTINGS, looks_like_header
from rhema.formats.tables.open_question import find_open_question, get_choice_label
from rhema.formats.tables.rows import pause_garbage_collection
from rhema.formats.tables.table import read_tables
from rhema.i18n import Message
from rhema.spill import collect_items

__all__ = [
    "AnswerTable",
    "find_open_question",
    "get_choice_label",
    "is_not_answer_table",
    "merge_tables",
    "parse_answers",
    "parse_key",
    "parse_uploads",
    "read_answers",
    "to_answer",
]

_CHOICES = {"key_order": ("table", "none"), "changed_points": ("rescale", "keep"), "unfinished": ("grade",)}


@dataclass(frozen=True)
class _ParseOptions:
    settings: Mapping[str, str]
    encoding: str | None
    find_banked: QuestionLookup | None = None


def read_answers(
    path: str | Path | Sequence[str | Path],
    key: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    encoding: str | None = None,
    find_banked: QuestionLookup | None = None,
) -> AnswerTable:
    """Read a file of answers, or several files or a zip as one table with a class for each file.

    `columns` names the column of a role where it is not detected, and answers open questions: its keys are
    `SETTINGS`. `find_banked`, such as `QuestionBank.find_questions`, supplies references that are missing.
    """
    options = _ParseOptions(_validate_settings(columns), encoding, find_banked)
    paths = [Path(path)] if isinstance(path, str | Path) else list(map(Path, path))
    key_files = [_read_file(Path(key))] if key else []
    if len(paths) == 1:  # A single text file is streamed, so it may exceed the memory.
        notes: list[str] = []
        key_rows = _parse_keys(key_files, encoding, notes)
        with prefix_errors_with_path(paths[0]), open_seekable(paths[0], MAX_STREAMED_BYTES) as stream:
            table = _parse_stream(stream, paths[0].name, key_rows, options)
        return replace(table, notes=(*table.notes, *notes))
    return merge_tables(_parse_files(list(map(_read_file, paths)), key_files, (), options))


def parse_answers(
    data: bytes,
    key: Sequence[KeyQuestion] = (),
    columns: Mapping[str, str] | None = None,
    *,
    name: str = "",
    encoding: str | None = None,
) -> AnswerTable:
    """Parse the content of a file. Its `name` matters only for JSON lines whose first line is invalid."""
    return _parse_stream(io.BytesIO(data), name, key, _ParseOptions(_validate_settings(columns), encoding))


def parse_uploads(
    files: Sequence[NamedData],
    key_files: Sequence[NamedData] = (),
    key: Sequence[KeyQuestion] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> list[AnswerTable]:
    """Return a table for each class. Zips are unpacked, and a key among `files` is detected."""
    return _parse_files(files, key_files, key, _ParseOptions(_validate_settings(columns), encoding))


def merge_tables(tables: Sequence[AnswerTable]) -> AnswerTable:
    """Join several classes. Each table's name prefixes its ids, and is the default section."""
    if len(tables) == 1:
        return tables[0]
    notes = []
    for note, count in Counter(note for table in tables for note in dict.fromkeys(table.notes)).items():
        names = ", ".join(table.name for table in tables if note in table.notes)
        notes.append(note if count == len(tables) else Message("error.prefixed", prefix=names, cause=note))
    return replace(
        tables[0],
        name="",
        entries=collect_items(
            assign_class(entry, table.name, "/") for table in tables for entry in table.entries
        ),
        questions=tuple(
            {question.text: question for table in tables for question in table.questions}.values()
        ),
        unkeyed=tuple({question.text: question for table in tables for question in table.unkeyed}.values()),
        notes=tuple(notes),
        absent_students=tuple(
            s._replace(section=s.section or t.name) for t in tables for s in t.absent_students
        ),
    )


def _validate_settings(columns: Mapping[str, str] | None) -> dict[str, str]:
    settings = {setting: value for setting, value in (columns or {}).items() if value}
    for setting, value in settings.items():
        if setting not in SETTINGS:
            raise InputError("table.not_one_of", value=setting, allowed=SETTINGS)
        if value not in _CHOICES.get(setting, [value]):
            raise InputError("table.not_one_of", value=value, allowed=_CHOICES[setting])
    return settings


def _read_file(path: Path) -> NamedData:
    with prefix_errors_with_path(path):
        return str(path), read_bytes(path)


@contextmanager
def _prefix_key_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("table.in_key", name=name, cause=error.message) from error


def _parse_keys(files: Sequence[NamedData], encoding: str | None, notes: list[str]) -> list[KeyQuestion]:
    rows = []
    for name, data in files:
        key_notes: list[str] = []
        with _prefix_key_errors(name):
            rows += parse_key(data, name, encoding, key_notes)
        notes += [Message("error.prefixed", prefix=name, cause=note) for note in key_notes]
    return rows


def _parse_files(
    files: Sequence[NamedData],
    key_files: Sequence[NamedData],
    key: Sequence[KeyQuestion],
    options: _ParseOptions,
) -> list[AnswerTable]:
    notes: list[str] = []
    answer_files, detected_keys = split_keys(list(unpack_archives(files, notes)), options.encoding)
    if not answer_files:
        raise InputError("table.no_table")
    stems = [PurePosixPath(name.replace("\\", "/")).stem for name, _ in answer_files]

    def parse_classes(rows: Sequence[KeyQuestion]) -> list[AnswerTable]:
        tables = []
        for index, (name, data) in enumerate(answer_files):
            with prefix_errors_with_path(name):
                table = _parse_stream(io.BytesIO(data), name, rows, options, may_unpack=False)
            suffix = f" {stems[: index + 1].count(stems[index])}" if stems.count(stems[index]) > 1 else ""
            tables.append(replace(table, name=stems[index] + suffix, notes=(*table.notes, *notes)))
        return tables

    rows = _parse_keys(key_files, options.encoding, notes)
    try:
        rows += _parse_keys(detected_keys, options.encoding, notes)
    except InputError:
        parse_classes(key)  # If there are no answers either, the documents may be essays.
        raise
    texts = {fold_question(row.text) for row in rows}
    return parse_classes([*rows, *(row for row in key if fold_question(row.text) not in texts)])


@pause_garbage_collection()
def _parse_stream(
    stream: IO[bytes], name: str, key: Sequence[KeyQuestion], options: _ParseOptions, may_unpack: bool = True
) -> AnswerTable:
    if may_unpack and read_head(stream).startswith(SIGNATURES) and is_archive(data := read_stream(stream)):
        return merge_tables(_parse_files([(name, data)], (), key, options))
    delimiter = ","
    if not (layout := parse_record_file(stream, name, options.settings, "answer", options.encoding)):
        tables, notes = read_tables(
            stream, lambda cell: looks_like_header(cell, options.settings), options.encoding
        )
        layout, key = parse_sheets(tables, key, options.settings)
        layout = layout._replace(notes=(*layout.notes, *notes))
        delimiter = ";" if tables[0].delimiter == ";" else ","
    if not layout.entries:
        raise InputError("table.no_finished_attempt" if layout.absent_students else "table.no_answers")
    table = apply_key(layout, key, options.settings, options.find_banked)
    return replace(table, delimiter=delimiter, name=PurePosixPath(name).stem)
