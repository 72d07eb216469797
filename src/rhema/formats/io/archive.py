"""Zip files, read in memory and within limits. No path from an archive ever reaches the disk."""

import io
import shutil
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from typing import IO, Any

from rhema.errors import InputError
from rhema.formats.files import MAX_FILE_BYTES, MEGABYTE, check_size
from rhema.formats.io.file_listing import is_ignored_file

MAX_ARCHIVE_BYTES = 2_000 * MEGABYTE
MAX_ENTRIES = 10_000
MAX_NESTING = 3
SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass
class ArchiveBudget:
    """The remaining unpacked bytes and entries for an archive and those nested in it."""

    size: int = MAX_ARCHIVE_BYTES
    entry_count: int = MAX_ENTRIES

    def consume(self, archive: zipfile.ZipFile) -> None:
        size = sum(entry.file_size for entry in archive.infolist())
        if len(archive.infolist()) > self.entry_count:
            raise InputError("file.too_many_entries", limit=MAX_ENTRIES)
        if size > self.size:
            raise InputError("file.unpacks_too_large", megabytes=MAX_ARCHIVE_BYTES // MEGABYTE)
        self.size -= size
        self.entry_count -= len(archive.infolist())


class _ReadLimitedStream:
    """`zipfile` reads the central directory in one call: reject an oversized one before it is parsed."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_ENTRIES * 500:
            raise InputError("file.too_many_entries", limit=MAX_ENTRIES)
        return self._stream.read(size)


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """Open an archive whose entries and unpacked size are within the limits."""
    try:
        archive = zipfile.ZipFile(_ReadLimitedStream(stream))
    except _ZIP_ERRORS as error:
        raise InputError("file.damaged") from error
    ArchiveBudget().consume(archive)
    return archive


def list_entries(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """Return the files with their names, in name order, without the ignored ones."""
    named_entries = sorted(
        ((_decode_entry_name(entry), entry) for entry in archive.infolist()), key=lambda pair: pair[0]
    )
    return [
        (name, entry) for name, entry in named_entries if not name.endswith("/") and not is_ignored_file(name)
    ]


def _decode_entry_name(entry: zipfile.ZipInfo) -> str:
    """Return the name in NFC. macOS writes decomposed UTF-8 without setting the UTF-8 flag."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        utf8 = name.encode("cp437", "replace").decode(errors="replace")
        name = name if "\ufffd" in utf8 or "?" in utf8 else utf8
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int = MAX_FILE_BYTES) -> bytes:
    check_size(entry.file_size, limit)
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("file.password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("file.unsupported_compression")
    data = io.BytesIO()
    try:
        with archive.open(entry) as stream:
            shutil.copyfileobj(stream, data)  # In blocks, as the stated size may be false.
    except _ZIP_ERRORS as error:
        raise InputError("file.damaged") from error
    return data.getvalue()
