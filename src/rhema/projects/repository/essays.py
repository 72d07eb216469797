"""Stored essays: one versioned JSON record each, with a revision that guards against a second tab."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rhema.domain.essay import Document, Essay, Feedback
from rhema.domain.rubric import AssessedEssay, Comment, ContentMatch
from rhema.errors import Failure
from rhema.projects.errors import ConflictError, NotFoundError
from rhema.projects.repository.database import Database, decode_record
from rhema.projects.repository.metadata import load_setting, save_setting
from rhema.serialization import dump_json

#: A teacher who corrects a map, or confirms it, has checked it.
type EssayStatus = Literal["", "edited", "checked"]


@dataclass(frozen=True)
class FeedbackDecision:
    """The teacher's verdict on a point of the feedback. `point` is stored, as a new map may lack it."""

    point: Feedback
    is_strength: bool
    is_accepted: bool
    #: Her wording, if she edited the point.
    message: str = ""


@dataclass(frozen=True)
class EssayRecord:
    """A field with a default can be added without a migration."""

    document: Failure | Document
    #: The model's result. None until the model has run.
    original: Failure | Essay | None = None
    revised: Essay | None = None
    status: EssayStatus = ""
    #: The teacher's marks, by criterion id.
    marks: dict[str, float] = field(default_factory=dict)
    comments: tuple[Comment, ...] = ()
    #: By the key of the point.
    decisions: dict[str, FeedbackDecision] = field(default_factory=dict)
    #: The answers model's results for the current text, by criterion name.
    content_matches: dict[str, ContentMatch] = field(default_factory=dict)
    #: The index of the earlier draft among the project's previous drafts.
    previous_index: int | None = None
    version: Literal[1] = 1


def replace_essays(db: Database, documents: Iterable[Document | Failure]) -> None:
    db.execute("DELETE FROM essays")
    records = (dump_json(EssayRecord(document)) for document in documents)
    db.executemany("INSERT INTO essays (position, record) VALUES (?, ?)", enumerate(records))


def load_essays(db: Database) -> list[EssayRecord]:
    rows = db.execute("SELECT record FROM essays ORDER BY position")
    return [decode_record(EssayRecord, record) for (record,) in rows]


def load_marked_essays(db: Database, excluded_position: int, limit: int) -> list[EssayRecord]:
    query = (
        "SELECT record FROM essays WHERE position != ? AND json_extract(record, '$.marks') != '{}' "
        "ORDER BY position LIMIT ?"
    )
    return [decode_record(EssayRecord, record) for (record,) in db.execute(query, [excluded_position, limit])]


def load_essay(db: Database, position: int) -> tuple[EssayRecord, int]:
    """Return the record at `position`, and its revision."""
    query = "SELECT record, revision FROM essays WHERE position = ?"
    if not (row := 0 <= position < 2**63 and db.execute(query, [position]).fetchone()):
        raise NotFoundError("essay_desk.essay_not_found", number=position + 1)
    return decode_record(EssayRecord, row[0]), row[1]


def save_essay(db: Database, position: int, record: EssayRecord, revision: int | None = None) -> None:
    """With `revision`, which must be the stored one, the stored revision is incremented."""
    cursor = db.execute(
        "UPDATE essays SET record = :record, revision = coalesce(:revision + 1, revision) "
        "WHERE position = :position AND revision = coalesce(:revision, revision)",
        {"record": dump_json(record), "position": position, "revision": revision},
    )
    if not cursor.rowcount:
        raise ConflictError("essay_desk.essay_conflict")


def save_previous_drafts(db: Database, drafts: Sequence[AssessedEssay]) -> None:
    save_setting(db, "previous_ids", [draft.id for draft in drafts], list[str])
    for index, draft in enumerate(drafts):
        save_setting(db, f"previous_draft_{index}", draft)


def load_previous_ids(db: Database) -> list[str]:
    return load_setting(db, "previous_ids", list[str], [])[0]


def load_previous_draft(db: Database, record: EssayRecord) -> AssessedEssay | None:
    index = record.previous_index
    return None if index is None else load_setting(db, f"previous_draft_{index}", AssessedEssay)[0]


def find_adjacent_positions(db: Database, position: int) -> tuple[int | None, int | None]:
    """Return the positions of the mapped essays before and after `position`."""
    query = (
        "SELECT max(iif(position < :position, position, NULL)), "
        "min(iif(position > :position, position, NULL)) "
        "FROM essays WHERE json_extract(record, '$.original.text') IS NOT NULL"
    )
    return db.execute(query, {"position": position}).fetchone()
