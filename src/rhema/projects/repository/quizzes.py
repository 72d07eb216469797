"""Stored quizzes: classes, questions, answers, predictions, markings and their undo history."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from rhema.domain.question import QuestionSpec, TeacherMark
from rhema.projects.repository.database import Database, decode_record
from rhema.projects.repository.metadata import load_metadata, update_metadata
from rhema.serialization import MessageText, dump_json


@dataclass(frozen=True)
class ClassRecord:
    name: str
    #: How the class's file was parsed.
    notes: tuple[MessageText, ...] = ()
    #: The students without a finished attempt, by the field names of `Student`.
    absent_students: tuple[dict[str, str], ...] = ()


@dataclass(frozen=True)
class BankExample:
    """An answer that was marked in another project, as copied from the question bank."""

    text: str
    mark: TeacherMark


@dataclass(frozen=True)
class PredictionIndex:
    """The rows of `predictions` that one model made for one question, and that model's review policy."""

    policy: dict[str, Any]
    keys_by_position: dict[int, str]
    example_keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class QuestionRecord:
    spec: QuestionSpec
    #: The text in the uploaded table, by which a further class's answers are matched.
    source_text: str
    #: The step between marks. None infers it.
    step: float | None = None
    #: The maximum that the marks refer to while the question is left out with `max_points=0`.
    previous_max_points: float = 0
    #: The oldest `spec.revision` from which a mark is accepted. Extending the scheme leaves it unchanged.
    min_marking_revision: int = 1
    examples: tuple[BankExample, ...] = ()
    predictions: PredictionIndex | None = None

    @property
    def mark_scale(self) -> float:
        """The maximum that the question's marks refer to."""
        return self.spec.max_points or self.previous_max_points


class _RowFields(TypedDict):
    """The JSON form of `AnswerRecord.fields`. Fields other than these messages are stored as they are."""

    __pydantic_config__ = {"extra": "allow"}  # type: ignore[misc]  # noqa: RUF012

    place: MessageText
    error: MessageText


@dataclass(frozen=True)
class AnswerRecord:
    class_id: int
    #: None if the row names no valid question.
    question_id: str | None
    #: The uploaded row, by the field names of `domain.answer_table.Entry`.
    fields: dict[str, Any]


@dataclass(frozen=True)
class Marking:
    """The teacher's work on one answer."""

    position: int
    mark: float | None = None
    ticked_criteria: tuple[str, ...] | None = None
    comment: str = ""
    #: Answers that were split off their card together share a number other than 0.
    part: int = 0
    #: The suggestion that was on screen before the first mark.
    suggested: float | None = None
    #: The mark is a suggestion that was accepted in bulk.
    is_accepted: bool = False
    #: The id of the change that wrote this marking, or 0 for what was uploaded.
    revision: int = 0
    #: A stored mark that exceeds the question's maximum, in place of `mark`. It is not written.
    invalid_mark: str = ""


@dataclass(frozen=True)
class UndoRecord:
    """What one change replaced."""

    markings: list[Marking] = field(default_factory=list)
    #: The question's references before and after, if the change extended its scheme.
    references: tuple[tuple[str, ...], tuple[str, ...]] | None = None


def load_classes(db: Database) -> dict[int, ClassRecord]:
    rows = db.execute("SELECT id, record FROM classes ORDER BY id")
    return {id: decode_record(ClassRecord, record) for id, record in rows}


def add_class(db: Database, record: ClassRecord) -> int:
    return db.execute("INSERT INTO classes (record) VALUES (?) RETURNING id", [dump_json(record)]).fetchone()[
        0
    ]


def delete_class(db: Database, class_id: int) -> None:
    """Delete the class with its answers and markings, and the questions that have no other answers."""
    positions = "SELECT position FROM answers WHERE class_id = ?"
    db.execute(f"DELETE FROM markings WHERE position IN ({positions})", [class_id])
    db.execute("DELETE FROM answers WHERE class_id = ?", [class_id])
    db.execute("DELETE FROM classes WHERE id = ?", [class_id])
    db.execute("DELETE FROM questions WHERE NOT EXISTS (SELECT 1 FROM answers WHERE question_id = id)")
    db.execute("DELETE FROM changes")
    _increment_content_revision(db)


def load_questions(db: Database) -> list[QuestionRecord]:
    rows = db.execute("SELECT record FROM questions ORDER BY position")
    return [decode_record(QuestionRecord, record) for (record,) in rows]


def save_questions(db: Database, records: Iterable[QuestionRecord]) -> None:
    """Replace each question by its id, or append it."""
    db.executemany(
        "INSERT INTO questions (id, record) VALUES (?, ?) "
        "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        ((record.spec.id, dump_json(record)) for record in records),
    )
    _increment_content_revision(db)


def load_answers(db: Database) -> dict[int, AnswerRecord]:
    rows = db.execute("SELECT position, class_id, question_id, record FROM answers ORDER BY position")
    return {
        position: AnswerRecord(class_id, question_id, decode_record(_RowFields, record))
        for position, class_id, question_id, record in rows
    }


def save_answers(db: Database, records: Iterable[tuple[int | None, AnswerRecord]]) -> None:
    """Replace each answer at its position. The position None appends it, at one that was never used."""
    rows = (
        (position, record.class_id, record.question_id, dump_json(record.fields, _RowFields))
        for position, record in records
    )
    db.executemany(
        "REPLACE INTO answers VALUES "
        "(coalesce(?, (SELECT seq + 1 FROM sqlite_sequence WHERE name = 'answers'), 0), ?, ?, ?)",
        rows,
    )
    _increment_content_revision(db)


def delete_quiz(db: Database) -> None:
    for table in ("classes", "questions", "answers", "markings"):
        db.execute(f"DELETE FROM {table}")
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'answers'")
    _increment_content_revision(db)


def _increment_content_revision(db: Database) -> None:
    (answer_count,) = db.execute("SELECT count(*) FROM answers").fetchone()
    update_metadata(db, content_revision=load_metadata(db).content_revision + 1, item_count=answer_count)


def load_predictions(db: Database) -> dict[str, str]:
    """Return the JSON of each `AnswerPrediction`, by its key."""
    return dict(db.execute("SELECT key, record FROM predictions"))


def save_predictions(db: Database, records: Mapping[str, str]) -> None:
    db.executemany("REPLACE INTO predictions VALUES (?, ?)", records.items())


def delete_unused_predictions(db: Database) -> None:
    unused = {key for (key,) in db.execute("SELECT key FROM predictions")}
    positions = {position for (position,) in db.execute("SELECT position FROM answers")}
    for index in filter(None, (question.predictions for question in load_questions(db))):
        unused -= {key for position, key in index.keys_by_position.items() if position in positions}
        unused -= set(index.example_keys)
    db.executemany("DELETE FROM predictions WHERE key = ?", ([key] for key in unused))


def load_markings(db: Database, uploaded: Mapping[int, Marking]) -> dict[int, Marking]:
    """Return the marking at each position of `uploaded`, which supplies those that were never changed."""
    bounds = min(uploaded, default=0), max(uploaded, default=0)
    rows = db.execute("SELECT * FROM markings WHERE position BETWEEN ? AND ?", bounds)
    return dict(uploaded) | {
        position: Marking(
            position,
            mark,
            ticks and tuple(json.loads(ticks)),
            comment,
            part,
            suggested,
            bool(accepted),
            revision,
        )
        for position, mark, comment, part, suggested, revision, ticks, accepted in rows
        if position in uploaded
    }


def save_markings(db: Database, markings: Sequence[Marking]) -> None:
    rows = (
        vars(marking)
        | {"ticks": None if marking.ticked_criteria is None else json.dumps(marking.ticked_criteria)}
        for marking in markings
    )
    db.executemany(
        "REPLACE INTO markings VALUES "
        "(:position, :mark, :comment, :part, :suggested, :revision, :ticks, :is_accepted)",
        rows,
    )


def count_marks(db: Database) -> int:
    return db.execute("SELECT count(mark) FROM markings").fetchone()[0]


def count_agreements(db: Database) -> tuple[int, int]:
    """Return how many marks equal the suggestion before them, and how many had one."""
    query = "SELECT coalesce(sum(mark = suggested), 0), count(mark = suggested) FROM markings"
    return db.execute(query).fetchone()


def get_markings_checksum(db: Database) -> str:
    """Return a value that differs after every change and every undo."""
    query = "SELECT total(revision) || ' ' || coalesce(max(revision), 0) FROM markings"
    return db.execute(query).fetchone()[0]


def add_change(db: Database, record: UndoRecord) -> int:
    query = "INSERT INTO changes (replaced) VALUES (?) RETURNING id"
    return db.execute(query, [dump_json(record)]).fetchone()[0]


def pop_change(db: Database, change_id: int) -> UndoRecord | None:
    row = db.execute("DELETE FROM changes WHERE id = ? RETURNING replaced", [change_id]).fetchone()
    return decode_record(UndoRecord, row[0]) if row else None
