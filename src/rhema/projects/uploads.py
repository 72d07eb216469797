"""Parse a project's uploads as a quiz or as essays, and store the result.

This module runs as a subprocess, which keeps the server responsive during a large upload and can be
cancelled at any time.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

from rhema.domain.answer_table import AnswerTable, KeyQuestion
from rhema.domain.essay import Document
from rhema.errors import Failure, InputError
from rhema.formats.answers import is_not_answer_table, parse_uploads
from rhema.formats.answers.uploads import split_keys, unpack_archives
from rhema.formats.files import MEGABYTE
from rhema.formats.tables.columns import looks_like_header
from rhema.formats.tables.table import TABLE_SUFFIXES, parse_tables
from rhema.i18n import Message
from rhema.projects.essays import parse_essay_uploads
from rhema.projects.open_questions import find_upload_question
from rhema.projects.quizzes.entries import store_class, to_key
from rhema.projects.repository.database import Project
from rhema.projects.repository.essays import replace_essays
from rhema.projects.repository.metadata import (
    ProjectMetadata,
    Upload,
    load_metadata,
    load_uploads,
    replace_uploads,
    update_metadata,
)
from rhema.projects.repository.quizzes import delete_quiz, load_questions

#: Answers to a single question without a reference are essays from this median length on.
MIN_ESSAY_WORD_COUNT = 60
#: A larger file is not parsed a second time to list its headers.
MAX_HEADER_SCAN_BYTES = 20 * MEGABYTE
_ANSWER_SUFFIXES = (*TABLE_SUFFIXES, ".jsonl", ".ndjson", ".json", ".parquet")

type _Content = tuple[list[AnswerTable], list[Document | Failure]]


def store_uploads(project: Project) -> None:
    """Replace the project's content by its uploads. In a started quiz, append them as classes instead."""
    with project.transaction() as db:
        metadata, uploads, questions = load_metadata(db), load_uploads(db), load_questions(db)
    headers = _list_headers(uploads, metadata.encoding)
    notes: list[Message] = []
    essays: list[Document | Failure] = []
    try:
        if metadata.start_count:
            tables = _parse_further_classes(uploads, metadata, to_key(questions))
        else:
            tables, essays = _parse_content(uploads, metadata, notes)
    except InputError as error:
        with project.transaction(write=True) as db:
            return update_metadata(db, error=error.message, headers=headers)
    with project.transaction(write=True) as db:
        if metadata.start_count:
            replace_uploads(db, ())
        else:
            delete_quiz(db)
            replace_essays(db, essays)
            update_metadata(
                db,
                state="recognised",
                kind="quiz" if tables else "essays",
                headers=headers,
                item_count=len(essays),
                notes=notes if essays else [],
            )
            if tables:
                update_metadata(db, layout=tables[0].layout, delimiter=tables[0].delimiter)
        for table in tables:
            store_class(db, table)


def _parse_tables(
    uploads: Sequence[Upload], metadata: ProjectMetadata, key: Sequence[KeyQuestion] = ()
) -> list[AnswerTable]:
    files = [(upload.name, upload.data) for upload in uploads if not upload.is_key]
    key_files = [(upload.name, upload.data) for upload in uploads if upload.is_key]
    if key_files:  # A key that was loaded later replaces one that came with the answers.
        files = split_keys(list(unpack_archives(files, [])), metadata.encoding)[0]
    columns = {setting: value for setting, value in metadata.columns.items() if setting != "essay"}
    return parse_uploads(files, key_files, key, columns, metadata.encoding)


def _parse_further_classes(
    uploads: Sequence[Upload], metadata: ProjectMetadata, key: Sequence[KeyQuestion]
) -> list[AnswerTable]:
    """A class cannot be parsed again once it is added, so a note that asks a question is raised first."""
    tables = _parse_tables(uploads, metadata, key)
    for note in (note for table in tables for note in table.notes):
        if find_upload_question(note) and not metadata.chosen_kind:
            raise InputError("project.confirm_note", cause=note)
    return tables


def _parse_content(uploads: Sequence[Upload], metadata: ProjectMetadata, notes: list[Message]) -> _Content:
    """Return the classes of a quiz, or else essays, whose readers append to `notes`."""
    files = [upload for upload in uploads if not upload.is_key]
    may_be_essays = not metadata.chosen_kind and len(files) == len(uploads)
    has_table = _has_suffix(files, _ANSWER_SUFFIXES)
    if metadata.chosen_kind == "essays" or (
        may_be_essays and not has_table and not _has_suffix(files, (".zip",))
    ):
        return [], parse_essay_uploads(files, metadata, notes)
    try:
        tables = _parse_tables(uploads, metadata)
    except InputError as table_error:
        if not (may_be_essays and is_not_answer_table(table_error)):
            raise
        try:
            return [], parse_essay_uploads(files, metadata, notes)
        except InputError as essay_error:
            raise (table_error if has_table else essay_error) from None
    if may_be_essays and all(map(_looks_like_essays, tables)):
        with suppress(InputError):
            return [], parse_essay_uploads(files, metadata, notes)
    return tables, []


def _has_suffix(uploads: Sequence[Upload], suffixes: tuple[str, ...]) -> bool:
    return any(upload.name.lower().endswith(suffixes) for upload in uploads)


def _looks_like_essays(table: AnswerTable) -> bool:
    word_counts = [len(entry.answer.split()) for entry in table.entries[:200] if not entry.error]
    has_one_unkeyed_question = len(table.questions) == len(table.unkeyed) == 1
    return not word_counts or (has_one_unkeyed_question and median(word_counts) >= MIN_ESSAY_WORD_COUNT)


def _list_headers(uploads: Sequence[Upload], encoding: str | None) -> list[str]:
    """Return the column names that the teacher can choose from."""
    names: list[str] = []
    for upload in uploads:
        if (
            not upload.is_key
            and len(upload.data) < MAX_HEADER_SCAN_BYTES
            and _has_suffix([upload], TABLE_SUFFIXES)
        ):
            with suppress(InputError):
                tables = parse_tables(upload.data, lambda cell: looks_like_header(cell, {}), encoding)
                names += [name for table in tables for name in table.header if name]
    return list(dict.fromkeys(names))


if __name__ == "__main__":
    store_uploads(Project(Path(sys.argv[1])))
