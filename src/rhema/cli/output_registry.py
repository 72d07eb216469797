"""The digests of the files that the command line has written, in the user's state directory.

Paths are stored as digests too, as a file name may be a student's name.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from rhema.cli.common import print_message
from rhema.directories import get_state_directory
from rhema.i18n import Message

FORMAT_VERSION = 1
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS outputs (path BLOB, content BLOB, PRIMARY KEY (path, content)) WITHOUT ROWID
"""


class OutputRegistry:
    """Every version of a path stays registered, so a kill between `add` and the move does no harm."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __contains__(self, path: Path) -> bool:
        return bool(self._get_digests(path))

    def is_unchanged(self, path: Path) -> bool:
        digests = self._get_digests(path)
        return bool(digests) and _hash_content(path) in digests

    def add(self, sources: Mapping[Path, Path]) -> None:
        """Register each key as an output that has the content of the file that it maps to."""
        rows = [(_hash_path(path), _hash_content(source)) for path, source in sources.items()]
        try:
            with self._connection:
                self._connection.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            print_message(Message("cli.registry_unavailable", path=get_registry_path(), cause=error))

    def _get_digests(self, path: Path) -> set[bytes]:
        rows = self._connection.execute("SELECT content FROM outputs WHERE path = ?", [_hash_path(path)])
        return {digest for (digest,) in rows}


def get_registry_path() -> Path:
    return get_state_directory() / f"outputs-v{FORMAT_VERSION}.sqlite"


@contextmanager
def open_output_registry() -> Iterator[OutputRegistry]:
    """Yield the registry, or an empty one if it cannot be opened: then every existing file is refused."""
    path, connection = get_registry_path(), None
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=30)
        connection.execute(_SCHEMA)
    except (OSError, sqlite3.Error) as error:
        print_message(Message("cli.registry_unavailable", path=path, cause=error))
        if connection:
            connection.close()
        connection = sqlite3.connect(":memory:")
        connection.execute(_SCHEMA)
    with closing(connection):
        yield OutputRegistry(connection)


def _hash_path(path: Path) -> bytes:
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).digest()


def _hash_content(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
