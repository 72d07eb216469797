"""The files of a corpus, in a directory or in a zip."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from rhema.formats.files import decode_and_log, prefix_errors_with_path, read_bytes
from rhema.formats.io import archive
from rhema.formats.io.file_listing import is_ignored_file


@dataclass(frozen=True)
class Source:
    path: PurePath
    read: Callable[[], bytes]
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read_text(self) -> str:
        """An error names the file, as an essay may consist of several."""
        with prefix_errors_with_path(self.path.name):
            return decode_and_log(self.read(), self.path.name, self.encoding)


def open_source(path: str | Path, encoding: str | None = None) -> Source:
    return Source(Path(path), partial(read_bytes, Path(path)), encoding)


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def list_sources(path: str | Path, encoding: str | None = None) -> list[Source]:
    """List a directory or a zip recursively, in name order. For an .ann file, list its text too."""
    path = Path(path)
    if path.is_dir():
        files = (file for file in path.rglob("*") if not is_ignored_file(file.relative_to(path).as_posix()))
        return [open_source(file, encoding) for file in sorted(files) if file.is_file()]
    if is_collection(path):
        with prefix_errors_with_path(path.name):
            bundle = archive.open_zip(io.BytesIO(read_bytes(path)))
        return [
            Source(PurePosixPath(name), partial(archive.read_entry, bundle, entry), encoding)
            for name, entry in archive.list_entries(bundle)
        ]
    texts = map(path.with_suffix, (".txt", ".TXT")) if path.suffix.lower() == ".ann" else ()
    return [open_source(file, encoding) for file in (path, *filter(Path.is_file, texts))]


def filter_by_suffix(files: Iterable[Source], *suffixes: str) -> list[Source]:
    return [file for file in files if file.suffix in suffixes]
