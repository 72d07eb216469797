"""Size-limited input, and atomic output."""

import glob
import hashlib
import io
import logging
import os
import re
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rhema.errors import InputError, RhemaError
from rhema.formats.io.decoding import decode_text
from rhema.i18n import Message

log = logging.getLogger(__name__)

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 200 * MEGABYTE
#: For CSV, JSON lines and Parquet, which are streamed.
MAX_STREAMED_BYTES = 50_000 * MEGABYTE
STDIN = Path("-")
#: The suffixes of an incomplete output file, and of a run's checkpoint.
PARTIAL_SUFFIX, JOURNAL_SUFFIX = ".rhema-partial", ".rhema-resume"
#: The signature of .xls and .doc files, and of any encrypted Office file.
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
#: A line with its end. `str.splitlines` would also break at characters that a student can type.
LINE_PATTERN = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError("file.too_large", megabytes=limit // MEGABYTE)


@contextmanager
def prefix_errors_with_path(file: object) -> Iterator[None]:
    """Prefix the message of an `InputError` with `file`."""
    try:
        yield
    except InputError as error:
        raise InputError("error.prefixed", prefix=str(file), cause=error.message) from error


@contextmanager
def open_input(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[IO[bytes]]:
    """Open a file, or standard input for `-`. Messages leave it to the caller to name the file."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            check_size(path.stat().st_size, limit)
            with path.open("rb") as stream:
                yield stream
    except OSError as error:
        raise InputError("file.unreadable", cause=error.strerror or str(error)) from error


@contextmanager
def open_seekable(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[IO[bytes]]:
    """Like `open_input`, but a pipe is first copied to an anonymous temporary file."""
    with open_input(path, limit) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            while block := stream.read(MEGABYTE):
                copy.write(block)
                check_size(copy.tell())
            copy.seek(0)
            yield copy


def get_stream_size(stream: IO[bytes]) -> int:
    """Return the size of `stream`, and rewind it."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def read_stream(stream: IO[bytes], limit: int = MAX_FILE_BYTES) -> bytes:
    check_size(get_stream_size(stream), limit)
    return stream.read(limit)


def read_head(stream: IO[bytes]) -> bytes:
    """Return the first bytes, which identify the format."""
    stream.seek(0)
    head = stream.read(1024)
    stream.seek(0)
    return head


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with open_input(path, limit) as stream:
        data = stream.read(limit + 1)
    check_size(len(data), limit)  # A pipe has no size until it is read.
    return data


def decode_and_log(data: bytes, name: str | Path, encoding: str | None = None) -> str:
    """Like `decode_text`. An assumed eight-bit encoding is logged under the file's `name`."""
    decoded = decode_text(data, encoding)
    if decoded.note:
        log.warning(Message("error.prefixed", prefix=name, cause=decoded.note))
    return decoded.text


def read_text(path: Path, limit: int = MAX_FILE_BYTES, *, encoding: str | None = None) -> str:
    return decode_and_log(read_bytes(path, limit), path, encoding)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Raise `RhemaError` if `path` is the same file as one of `inputs`."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise RhemaError("file.output_is_input", path=path)


@contextmanager
def atomic_write(path: Path, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes]]:
    """Yield a binary stream whose content replaces `path` only if the block ends without an error."""
    check_output(path, inputs)
    try:
        if path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial_path = target.with_name(f"{_get_partial_stem(target)}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
        try:
            partial_path.touch(exist_ok=False)  # The umask and the directory's ACL give a new file's mode.
            final_mode = (target if target.exists() else partial_path).stat().st_mode
            partial_path.unlink()
            with open(partial_path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(PermissionError):  # FAT and network drives have no modes.
                partial_path.chmod(stat.S_IMODE(final_mode))
            partial_path.replace(target)
        finally:
            partial_path.unlink(missing_ok=True)
    except OSError as error:
        raise RhemaError("file.unwritable", path=path, cause=error.strerror or str(error)) from error


def _get_partial_stem(target: Path) -> str:
    name = os.fsencode(target.name)
    return target.name if len(name) <= 220 else hashlib.sha256(name).hexdigest()


def remove_partial_files(output: Path) -> None:
    """Delete the partial files that a killed run left for the file or directory `output`."""
    target = output.resolve()
    if not target.is_dir():
        partial_paths = list(
            target.parent.glob(f"{glob.escape(_get_partial_stem(target))}.{'?' * 8}{PARTIAL_SUFFIX}")
        )
    else:  # A file there may be the output of another run.
        candidates = target.glob(f"*.{'?' * 8}{PARTIAL_SUFFIX}")
        partial_paths = [
            partial_path
            for partial_path in candidates
            if not partial_path.with_suffix("").with_suffix(JOURNAL_SUFFIX).exists()
        ]
    for partial_path in partial_paths:
        partial_path.unlink(missing_ok=True)


@contextmanager
def open_output(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes]]:
    """Like `atomic_write`, with standard output for no path or `-`."""
    if path is None or path == STDIN:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_write(path, inputs) as stream:
            yield stream
