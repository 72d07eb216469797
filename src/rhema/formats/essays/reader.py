"""Essays from files, directories, archives, tables and standard input."""

import io
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from rhema.domain.essay import Document
from rhema.domain.submission_name import parse_submission_name
from rhema.errors import Failure, InputError
from rhema.formats.documents.extracted_text import ExtractedText, check_completeness
from rhema.formats.documents.markup import extract_html, extract_markdown
from rhema.formats.documents.office import extract_office, is_office
from rhema.formats.documents.pdf import extract_pdf
from rhema.formats.essays.rows import read_json_essays, read_record_essays, read_table_essays
from rhema.formats.files import (
    MAX_FILE_BYTES,
    MAX_STREAMED_BYTES,
    MEGABYTE,
    OLE_SIGNATURE,
    open_input,
    open_seekable,
    read_head,
    read_stream,
)
from rhema.formats.graphs import GRAPH_SUFFIXES, is_aif, read_graph_file, read_graphs
from rhema.formats.io import archive, jsonl, parquet
from rhema.formats.io.decoding import TextFile, decode_text
from rhema.formats.io.file_listing import is_brat_companion, list_files
from rhema.formats.io.sources import Source
from rhema.formats.tables.table import TABLE_SUFFIXES
from rhema.i18n import Message

log = logging.getLogger(__name__)

MAX_TEXT_BYTES = 1 * MEGABYTE
MAX_HTML_BYTES = 20 * MEGABYTE  # Pictures may be embedded.

_PLAIN_SUFFIXES = (".txt", ".text")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_BINARY_SUFFIXES = (".docx", ".odt", ".pdf")
_STREAMED_SUFFIXES = (*jsonl.SUFFIXES, parquet.SUFFIX, ".csv", ".tsv")
_SINGLE_ESSAY_SUFFIXES = (*_PLAIN_SUFFIXES, *_MARKDOWN_SUFFIXES, *_HTML_SUFFIXES, *_BINARY_SUFFIXES)
ESSAY_SUFFIXES = (*_SINGLE_ESSAY_SUFFIXES, ".zip", *_STREAMED_SUFFIXES, *GRAPH_SUFFIXES, *TABLE_SUFFIXES)

type Documents = Iterator[Document | Failure]
type ListedFile = tuple[str, Path] | Failure


@dataclass(frozen=True)
class _EssayFile:
    name: str
    column: str | None
    encoding: str | None
    #: Receives the notes. If None, they are logged.
    notes: list[Message] | None
    #: The ids of its rows and entries then need no prefix.
    is_only_input: bool
    #: None for an upload or an archive's entry.
    path: Path | None = None
    archive_depth: int = 0
    archive_budget: archive.ArchiveBudget = field(default_factory=archive.ArchiveBudget)

    @property
    def suffix(self) -> str:
        suffix = PurePosixPath(self.name).suffix.lower()
        return suffix if re.fullmatch(r"\.\w{1,8}", suffix) else ""

    def get_id_prefix(self, separator: str) -> str:
        return "" if self.is_only_input and not parse_submission_name(self.name) else self.name + separator

    def add_note(self, note: str | None) -> None:
        if note:
            add = log.warning if self.notes is None else self.notes.append
            add(Message("error.prefixed", prefix=self.name, cause=note))


def read_essays(
    paths: Iterable[str | Path], column: str | None = None, *, encoding: str | None = None
) -> Documents:
    """Yield every essay in order, and a `Failure` for each file or row that cannot be read.

    `-` is standard input. `column` names the essays' column in tables. Directories are listed immediately.
    """
    return read_listed_files(list_files(paths), column, encoding)


def read_listed_files(files: list[ListedFile], column: str | None, encoding: str | None) -> Documents:
    names = {item[0] for item in files if not isinstance(item, Failure)}
    for item in files:
        if isinstance(item, Failure):
            yield item
        elif not is_brat_companion(item[0], names):
            file = _EssayFile(item[0], column, encoding, None, len(files) == 1, item[1])
            yield from _isolate_errors(file, _read_path(file, item[1]))


def read_upload(
    name: str,
    data: bytes,
    column: str | None = None,
    *,
    encoding: str | None = None,
    notes: list[Message] | None = None,
) -> Documents:
    """Like `read_essays`, for one file in memory. Notes are appended to `notes`, or else logged."""
    file = _EssayFile(name, column, encoding, notes, is_only_input=True)
    return _isolate_errors(file, _read_stream(file, io.BytesIO(data)))


def count_essays(files: list[ListedFile]) -> int | None:
    """Estimate the number of essays in `files`. Return None if that would require parsing them."""
    total = 0
    for item in files:
        if isinstance(item, Failure) or item[1].suffix.lower() in _SINGLE_ESSAY_SUFFIXES:
            total += 1
        elif item[1].suffix.lower() in jsonl.SUFFIXES[1:] and item[1].is_file():
            with suppress(InputError), open_input(item[1], MAX_STREAMED_BYTES) as stream:
                total += sum(block.count(b"\n{") for block in iter(partial(stream.read, MEGABYTE), b"")) + 1
        else:
            return None
    return total


def _isolate_errors(file: _EssayFile, documents: Documents) -> Documents:
    """Turn any exception from `documents` into a `Failure`, so that the other files are still read."""
    try:
        yield next(documents, Failure(file.name, Message("essay_file.no_essay")))
        yield from documents
    except InputError as error:
        yield Failure(file.name, error.message)
    except Exception as error:
        log.debug("Reading %s failed", file.name, exc_info=True)
        yield Failure(file.name, Message("essay_file.unexpected_error", cause=repr(error)[:200]))


def _read_path(file: _EssayFile, path: Path) -> Documents:
    limit = archive.MAX_ARCHIVE_BYTES if file.suffix == ".zip" else MAX_FILE_BYTES
    with open_seekable(path, MAX_STREAMED_BYTES if file.suffix in _STREAMED_SUFFIXES else limit) as stream:
        yield from _read_stream(file, stream)


def _read_stream(file: _EssayFile, stream: IO[bytes]) -> Documents:
    """A signature takes precedence over the file's extension, as students rename files."""
    head, suffix, prefix = read_head(stream), file.suffix, file.get_id_prefix(":")
    if not head:
        raise InputError("essay_file.empty")
    if file.path and parquet.is_parquet(head, file.name):
        yield from read_record_essays(parquet.read_parquet_records(stream), prefix)
    elif suffix in TABLE_SUFFIXES or (
        suffix in ("", *_PLAIN_SUFFIXES) and file.column and file.is_only_input
    ):
        yield from read_table_essays(stream, file.column, file.encoding, prefix, file.add_note)
    elif head.startswith(archive.SIGNATURES):
        yield from _read_zip(file, archive.open_zip(stream))
    elif head.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head):
        yield _create_document(file, extract_pdf(read_stream(stream)))
    elif head.startswith(OLE_SIGNATURE):
        raise InputError("essay_file.old_office")
    elif head.startswith(b"{\\rtf"):
        raise InputError("essay_file.unsupported_format", suffix=".rtf")
    elif suffix in (*_BINARY_SUFFIXES, ".zip"):
        raise InputError("essay_file.wrong_format", suffix=suffix)
    elif suffix in jsonl.SUFFIXES or (not suffix and _starts_with_json_object(head)):
        text_file = TextFile(stream, file.encoding)
        if is_aif(text_file.read_head()):
            yield from _read_graph_texts(file, stream)
        else:
            file.add_note(text_file.note)
            yield from read_json_essays(text_file, prefix)
    elif suffix in GRAPH_SUFFIXES:
        yield from _read_graph_texts(file, stream)
    elif suffix in _HTML_SUFFIXES:
        yield _create_document(file, _extract_page(file.name, _read_text(file, stream, MAX_HTML_BYTES)))
    elif suffix in _MARKDOWN_SUFFIXES:
        yield _create_document(file, extract_markdown(_read_text(file, stream, MAX_TEXT_BYTES)))
    elif suffix in ("", *_PLAIN_SUFFIXES):
        yield _create_document(file, ExtractedText(_read_text(file, stream, MAX_TEXT_BYTES)))
    else:
        raise InputError("essay_file.unsupported_format", suffix=suffix)


def _starts_with_json_object(head: bytes) -> bool:
    return bool(jsonl.OBJECT_START.match(head.decode("ascii", "ignore").replace("\0", "")))


def _create_document(file: _EssayFile, content: ExtractedText) -> Document:
    for note in check_completeness(content):
        file.add_note(note)
    return Document(file.name, content.text)


def _read_text(file: _EssayFile, stream: IO[bytes], limit: int) -> str:
    decoded = decode_text(read_stream(stream, limit), file.encoding)
    if decoded.text.count("\0") > len(decoded.text) / 100 + 1:
        raise InputError("essay_file.not_text", option="--encoding")
    file.add_note(decoded.note)
    return decoded.text


def _read_graph_texts(file: _EssayFile, stream: IO[bytes]) -> Documents:
    """Yield the texts of a research format. The graphs are discarded, so their language is irrelevant."""
    source = Source(PurePosixPath(file.name), lambda: read_stream(stream), file.encoding)
    brat_path = file.path if file.suffix == ".ann" else None  # Its text is in another file.
    graphs = (
        read_graphs(brat_path, "en", encoding=file.encoding) if brat_path else read_graph_file(source, "en")
    )
    for item in graphs:
        id = file.name if item.id == source.path.stem else file.get_id_prefix(":") + item.id
        yield Failure(id, item.error) if isinstance(item, Failure) else Document(id, item.text)


def _extract_page(name: str, page: str) -> ExtractedText:
    submission = parse_submission_name(name)
    if submission and submission.page == "link":
        raise InputError("essay_file.link")
    if submission and submission.page == "text":  # Canvas's heading holds the student's name.
        page = re.split(r"</h1>", page, maxsplit=1, flags=re.IGNORECASE)[-1]
    return extract_html(page)


def _read_zip(file: _EssayFile, bundle: zipfile.ZipFile) -> Documents:
    if is_office(bundle):
        yield _create_document(file, extract_office(bundle))
        return
    if file.suffix not in ("", ".zip"):
        raise InputError("essay_file.unsupported_format", suffix=file.suffix)
    if file.archive_depth >= archive.MAX_NESTING:
        raise InputError("essay_file.archive_too_deep", limit=archive.MAX_NESTING)
    file.archive_budget.consume(bundle)
    entries = archive.list_entries(bundle)
    names = {name for name, _ in entries}
    shared_directory = _find_shared_directory(list(names))
    for name, entry in entries:
        if not is_brat_companion(name, names):
            id = file.get_id_prefix("/") + name.removeprefix(shared_directory)
            member = replace(
                file, name=id, is_only_input=False, path=None, archive_depth=file.archive_depth + 1
            )
            yield from _isolate_errors(member, _read_entry(member, bundle, entry))


def _find_shared_directory(names: list[str]) -> str:
    """Return the directory that holds all of several `names`, unless it identifies a student."""
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False) if len(names) > 1 else ()
    directory = "".join(f"{level[0]}/" for level in takewhile(lambda level: len(set(level)) == 1, levels))
    return "" if parse_submission_name(directory) else directory


def _read_entry(file: _EssayFile, bundle: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Documents:
    limit = MAX_TEXT_BYTES if file.suffix in (*_PLAIN_SUFFIXES, *_MARKDOWN_SUFFIXES) else MAX_FILE_BYTES
    yield from _read_stream(file, io.BytesIO(archive.read_entry(bundle, entry, limit)))
