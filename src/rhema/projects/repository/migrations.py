"""The schema, and the migration of older project files."""

import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path

from rhema.formats.files import atomic_write
from rhema.projects.repository.format_1 import migrate_format_1
from rhema.projects.repository.schema import FORMAT_VERSION

#: The step from each format to the next. A step handles JSON and SQL, and depends on no class's layout.
_MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: migrate_format_1}


def get_format_version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Write a backup beside `path`, then migrate in one transaction, which a kill rolls back."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        if (version := get_format_version(db)) == FORMAT_VERSION:  # Another connection was first.
            return
        if version not in _MIGRATIONS:
            raise sqlite3.DatabaseError(f"user_version={version} is no project format")
        backup_path = path.with_suffix(f".format-{version}.backup")
        with atomic_write(backup_path) as stream:
            stream.write(serialize_database(db))
        shutil.copymode(path, backup_path)
        for step_version in range(version, FORMAT_VERSION):
            _MIGRATIONS[step_version](db)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def serialize_database(db: sqlite3.Connection) -> bytes:
    """Return the database as one file, with the content of a write-ahead log, in rollback journal mode."""
    data = db.serialize()
    return data[:18] + b"\1\1" + data[20:]  # The header's two file format versions; 2 means WAL.
