"""Files that arrive together: unpacking zips, and telling keys from tables of answers."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rhema.errors import InputError
from rhema.formats.answers.layouts import is_key_table
from rhema.formats.answers.records import JSON_LINES_SUFFIXES, parse_record_file
from rhema.formats.files import check_size, prefix_errors_with_path
from rhema.formats.io.archive import SIGNATURES, list_entries, open_zip, read_entry
from rhema.formats.tables.columns import IDENTITY_ROLES, Header, looks_like_header
from rhema.formats.tables.table import TABLE_SUFFIXES, parse_tables
from rhema.i18n import Message

#: The name and the content of a file.
type NamedData = tuple[str, bytes]

KEY_SUFFIXES = (".docx", ".odt", ".toml")
_ANSWER_SUFFIXES = (*TABLE_SUFFIXES, *JSON_LINES_SUFFIXES, ".parquet")
_OFFICE_ENTRIES = {"[Content_Types].xml", "mimetype", "xl/workbook.xml", "word/document.xml"}


def is_archive(data: bytes) -> bool:
    return data.startswith(SIGNATURES) and _OFFICE_ENTRIES.isdisjoint(open_zip(io.BytesIO(data)).namelist())


def unpack_archives(files: Iterable[NamedData], notes: list[str]) -> Iterator[NamedData]:
    """Replace each zip by the tables and keys in it. Its other files are named in `notes`."""
    for name, data in files:
        with prefix_errors_with_path(name):
            if not is_archive(data):
                members = [(name, data)]
            else:
                archive = open_zip(io.BytesIO(data))
                entries = dict(list_entries(archive))
                paths = [path for path in entries if path.lower().endswith(_ANSWER_SUFFIXES + KEY_SUFFIXES)]
                if not any(path.lower().endswith(_ANSWER_SUFFIXES) for path in paths):
                    raise InputError("table.no_table")
                check_size(sum(entries[path].file_size for path in paths))
                members = [(path, read_entry(archive, entries[path])) for path in paths]
                if skipped := sorted(entries.keys() - set(paths)):
                    notes.append(Message("table.files_skipped", n=len(skipped), names=skipped[:10]))
        yield from members


def split_keys(files: list[NamedData], encoding: str | None) -> tuple[list[NamedData], list[NamedData]]:
    """Return the files of answers, and the keys."""
    kinds = ["key" if name.lower().endswith(KEY_SUFFIXES) else "answers" for name, _ in files]
    if kinds.count("answers") > 1:
        kinds = [
            kind if kind == "key" else _classify(*file, encoding)
            for kind, file in zip(kinds, files, strict=True)
        ]
    # Beside a table with students, one with only questions and answers holds the right answers.
    key_kinds = ("key", "anonymous") if "answers" in kinds else ("key",)
    pairs = list(zip(files, kinds, strict=True))
    return [file for file, kind in pairs if kind not in key_kinds], [
        file for file, kind in pairs if kind in key_kinds
    ]


def _classify(name: str, data: bytes, encoding: str | None) -> str:
    with suppress(InputError):  # The error is raised when the file is parsed as answers.
        if layout := parse_record_file(io.BytesIO(data), name, {}, "answer", encoding):
            return "answers" if any(not entry.error for entry in layout.entries) else "key"
        tables = parse_tables(data, lambda cell: looks_like_header(cell, {}), encoding)
        if all(map(is_key_table, tables)):
            return "key"
        header = Header(tables[0].header, {})
        if header.find_all("question", "number") and not header.find_all(*IDENTITY_ROLES, "reference"):
            questions = [row.cells[header.find_all("question", "number")[0]] for row in tables[0].rows]
            return "anonymous" if len(set(questions)) == len(questions) else "answers"
    return "answers"
