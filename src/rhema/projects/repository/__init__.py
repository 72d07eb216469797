"""Projects on disk, one SQLite file each. All SQL is in this package."""

import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from rhema.errors import InputError, RhemaError
from rhema.formats.files import atomic_write
from rhema.projects.errors import NotFoundError
from rhema.projects.repository.database import Project, connect
from rhema.projects.repository.metadata import (
    ProjectMetadata,
    Upload,
    load_metadata,
    replace_uploads,
    save_metadata,
)
from rhema.projects.repository.migrations import serialize_database
from rhema.projects.repository.schema import create_schema

_PROJECT_ID = re.compile(r"[0-9a-f]{16}")


def is_project_file(data: bytes) -> bool:
    return data.startswith(b"SQLite format 3\0")


def export_project(project: Project) -> bytes:
    """Return the whole project as one consistent file."""
    with project.transaction() as db:
        load_metadata(db)
        return serialize_database(db)


class ProjectRepository:
    """A user's projects, in a directory that only that user can open."""

    def __init__(self, data_directory: Path) -> None:
        self.directory = data_directory.resolve() / "projects"
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.directory.chmod(0o700)

    def create_project(self, name: str, uploads: Iterable[Upload]) -> Project:
        project = self.get_project(secrets.token_hex(8))
        project.path.touch(mode=0o600, exist_ok=False)
        try:
            with closing(connect(project.path)) as db, db:
                db.executescript("PRAGMA auto_vacuum = FULL; BEGIN")
                create_schema(db)
                save_metadata(db, ProjectMetadata(name))
                replace_uploads(db, uploads)
        except sqlite3.DatabaseError as error:
            project.delete()
            raise RhemaError("project.database_error", path=self.directory, cause=str(error)) from error
        return project

    def import_project(self, upload: Upload) -> Project:
        """Add the file that `export_project` wrote, or a project file of any format, under a new id."""
        project = self.get_project(secrets.token_hex(8))
        with atomic_write(project.path) as stream:
            stream.write(upload.data)
        project.path.chmod(0o600)
        try:
            with project.transaction() as db:
                load_metadata(db)
                if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                    raise RhemaError("project.damaged", path=upload.name)
        except RhemaError as error:
            project.delete()
            if error.code == "project.newer_format":
                raise
            raise InputError("project.damaged", path=upload.name) from error
        return project

    def get_project(self, id: str) -> Project:
        if not _PROJECT_ID.fullmatch(id):
            raise NotFoundError("project.not_found")
        return Project(self.directory / f"{id}.sqlite")

    def __iter__(self) -> Iterator[Project]:
        return (Project(path) for path in self.directory.glob("*.sqlite") if _PROJECT_ID.fullmatch(path.stem))
