"""What every project stores: its metadata, its named settings, and its uploads until they are accepted."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, ClassVar, Literal, NamedTuple

from rhema.projects.errors import ConflictError, NotFoundError
from rhema.projects.repository.database import Database, Project, decode_record
from rhema.serialization import MessageText, dump_json

type ProjectKind = Literal["quiz", "essays"]


@dataclass(frozen=True)
class ProjectMetadata:
    # A damaged key must not pass as an absent one, whose default could restart the project.
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    name: str
    created: str = field(default_factory=lambda: datetime.now().astimezone().isoformat())
    #: "recognised" once the uploads are parsed, and "ready" once the model has run.
    state: Literal["uploaded", "recognised", "ready"] = "uploaded"
    #: How often the model was started. From the first start on, the items keep their positions.
    start_count: int = 0
    kind: ProjectKind | None = None
    #: The number of answers or essays.
    item_count: int = 0
    #: Why the last job failed.
    error: MessageText = ""
    layout: MessageText = ""
    delimiter: str = ","
    #: How the essays were parsed. A quiz's notes belong to its classes.
    notes: list[MessageText] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    #: The teacher's choices, which override detection.
    chosen_kind: ProjectKind | None = None
    columns: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    language: str | None = None
    #: Incremented by each change to a quiz's classes, questions or answers.
    content_revision: int = 0

    def __post_init__(self) -> None:
        if not datetime.fromisoformat(self.created).tzinfo:
            raise ValueError(f"created={self.created!r} has no time zone")


class Upload(NamedTuple):
    name: str
    data: bytes
    is_key: bool = False


def load_metadata(db: Database) -> ProjectMetadata:
    return decode_record(
        ProjectMetadata, db.execute("SELECT max(CAST(record AS BLOB)) FROM metadata").fetchone()[0]
    )


def get_metadata(project: Project) -> ProjectMetadata:
    """Load the metadata in a transaction of its own."""
    with project.transaction() as db:
        return load_metadata(db)


def load_ready_metadata(db: Database, kind: ProjectKind) -> ProjectMetadata:
    """Load the metadata, and raise unless the project is of `kind` and ready."""
    metadata = load_metadata(db)
    if metadata.state != "ready":
        raise ConflictError("project.not_ready")
    if metadata.kind != kind:
        raise NotFoundError("project.wrong_kind")
    return metadata


def save_metadata(db: Database, metadata: ProjectMetadata) -> None:
    db.execute("DELETE FROM metadata")
    db.execute("INSERT INTO metadata VALUES (?)", [dump_json(metadata)])


def update_metadata(db: Database, **changes: Any) -> None:
    save_metadata(db, replace(load_metadata(db), **changes))


def load_setting(db: Database, name: str, value_type: Any, default: Any = None) -> tuple[Any, int]:
    """Return the setting `name` and its revision, or `default` and 0 if it was never saved."""
    row = db.execute("SELECT record, revision FROM settings WHERE name = ?", [name]).fetchone()
    return (decode_record(value_type, row[0]), row[1]) if row else (default, 0)


def save_setting(
    db: Database, name: str, value: Any, value_type: Any = None, *, revision: int | None = None
) -> int:
    """Store a setting and return its new revision. If `revision` is given, it must be the stored one."""
    (stored,) = db.execute(
        "SELECT coalesce(max(revision), 0) FROM settings WHERE name = ?", [name]
    ).fetchone()
    if revision not in (None, stored):
        raise ConflictError("project.setting_conflict")
    db.execute("REPLACE INTO settings VALUES (?, ?, ?)", [name, dump_json(value, value_type), stored + 1])
    return stored + 1


def load_uploads(db: Database) -> list[Upload]:
    return [Upload(name, data, bool(is_key)) for name, data, is_key in db.execute("SELECT * FROM uploads")]


def replace_uploads(db: Database, uploads: Iterable[Upload]) -> None:
    db.execute("DELETE FROM uploads")
    db.executemany("INSERT INTO uploads VALUES (?, ?, ?)", uploads)
