"""Connections and transactions on one project's SQLite file."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from safetensors import SafetensorError

from rhema.errors import RhemaError
from rhema.projects.errors import NotFoundError
from rhema.projects.repository.migrations import get_format_version, migrate
from rhema.projects.repository.schema import FORMAT_VERSION
from rhema.serialization import load_json

LOCK_TIMEOUT_SECONDS = 30

type Database = sqlite3.Connection


class CorruptRecordError(Exception):
    """A stored JSON record is invalid. `Project.transaction` reports it as "project.damaged"."""


def decode_record(record_type: Any, text: str | bytes | None) -> Any:
    try:
        return load_json(record_type, text or "")
    except ValueError as error:
        raise CorruptRecordError from error


def to_sqlite_uri(path: PurePath) -> str:
    """Return a URI with an empty authority. SQLite rejects the host name that `as_uri` gives a UNC path."""
    text = path.as_posix()
    return "file://" + quote(text if text.startswith("/") else f"/{text}", "/:", errors="surrogateescape")


def connect(path: Path) -> Database:
    """Open an existing file. A commit returns only when the drive has flushed it."""
    db = sqlite3.connect(f"{to_sqlite_uri(path)}?mode=rw", timeout=LOCK_TIMEOUT_SECONDS, uri=True)
    try:
        db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; "
            "PRAGMA trusted_schema = OFF"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db


def _migrate(db: Database, path: Path) -> None:
    try:
        migrate(db, path)
    except (ValueError, LookupError, TypeError, zlib.error, SafetensorError) as error:
        raise CorruptRecordError from error
    # With a rollback journal, the file alone holds every commit, and it works on a network drive.
    with suppress(sqlite3.OperationalError):  # Another connection is open.
        db.execute("PRAGMA journal_mode = DELETE")


@dataclass(frozen=True)
class Project:
    path: Path

    @property
    def id(self) -> str:
        return self.path.stem

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Database]:
        """Yield a connection that commits when the block ends. An older format is migrated first."""
        try:
            with closing(connect(self.path)) as db, db:
                if (version := get_format_version(db)) > FORMAT_VERSION:
                    raise RhemaError("project.newer_format", actual=version, supported=FORMAT_VERSION)
                if version < FORMAT_VERSION:
                    _migrate(db, self.path)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
        except CorruptRecordError as error:
            raise RhemaError("project.damaged", path=self.path) from error
        except sqlite3.DatabaseError as error:
            if not self.path.exists():
                raise NotFoundError("project.not_found") from error
            if type(error) is sqlite3.DatabaseError:  # SQLITE_CORRUPT and SQLITE_NOTADB.
                raise RhemaError("project.damaged", path=self.path) from error
            raise RhemaError("project.database_error", path=self.path, cause=str(error)) from error

    def delete(self) -> None:
        """Remove the file, with its journal and its migration backups."""
        for path in self.path.parent.glob(f"{self.id}.*"):
            path.unlink(missing_ok=True)
