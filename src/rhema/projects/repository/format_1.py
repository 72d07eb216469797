"""The migration from project format 1 to format 2."""

import base64
import hashlib
import json
import secrets
import sqlite3
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import safetensors.numpy

from rhema.domain.amount import parse_amount
from rhema.domain.answer import normalize_text
from rhema.errors import InputError
from rhema.projects.repository.schema import FORMAT_2_TABLES, create_missing_tables

_METADATA_NAMES = {"starts": "start_count", "size": "item_count", "problem": "error"}
#: Format 1 stored a row and its student as arrays, in this order.
_ENTRY_FIELDS = "id place student question answer number reference points mark extra error".split()  # noqa: SIM905
_STUDENT_FIELDS = ("name", "email", "id_number", "username", "canvas_id", "section", "attempt")


class _StoredPrediction(NamedTuple):
    points: float
    policy: dict[str, Any]
    record: dict[str, Any]


def migrate_format_1(db: sqlite3.Connection) -> None:
    create_missing_tables(db, FORMAT_2_TABLES)
    facts = json.loads(db.execute("SELECT CAST(record AS BLOB) FROM facts").fetchone()[0])
    metadata = {_METADATA_NAMES.get(name, name): value for name, value in facts.items()}
    if facts["kind"] == "essays":
        _migrate_essays(db)
    elif facts["kind"] == "quiz":
        record = {"name": facts["name"], "notes": facts["notes"]}
        db.execute("INSERT INTO classes VALUES (1, ?)", [json.dumps(record)])
        _migrate_quiz(db)
    metadata.pop("notes")
    db.execute("INSERT INTO metadata VALUES (?)", [json.dumps(metadata)])
    db.execute("ALTER TABLE markings ADD COLUMN ticked_criteria TEXT")
    db.execute("ALTER TABLE markings ADD COLUMN is_accepted INTEGER NOT NULL DEFAULT 0")
    db.execute("DELETE FROM changes")  # The undo history of browser tabs. Its ids are not reused.
    for table in ("facts", "items", "readings", "maps"):
        db.execute(f"DROP TABLE {table}")


def _migrate_essays(db: sqlite3.Connection) -> None:
    for position, *texts, status, revision in db.execute(
        "SELECT * FROM items LEFT JOIN maps USING (position)"
    ).fetchall():
        values = (json.loads(text or "null") for text in texts)
        record = dict(zip(("document", "original", "revised"), values, strict=True))
        record |= {"status": status or "", "version": 1}
        db.execute("INSERT INTO essays VALUES (?, ?, ?)", [position, json.dumps(record), revision or 0])


def _migrate_quiz(db: sqlite3.Connection) -> None:
    predictions = _load_predictions(db)
    questions: dict[object, dict[str, Any]] = {}
    for position, text in db.execute("SELECT position, record FROM items ORDER BY position").fetchall():
        entry = dict(zip(_ENTRY_FIELDS, json.loads(text), strict=True))
        entry["student"] = dict(zip(_STUDENT_FIELDS, entry["student"], strict=True))
        prediction = predictions.get(_get_lookup_key(entry))
        points = _parse_points(entry, prediction)
        question_id = None
        if points is not None and entry["question"].strip():
            key = normalize_text(entry["question"]), *sorted(map(normalize_text, entry["reference"])), points
            spec = {"id": secrets.token_hex(8), "text": entry["question"], "references": entry["reference"]}
            question = questions.setdefault(
                key, {"spec": spec | {"max_points": points}, "source_text": entry["question"]}
            )
            question_id = question["spec"]["id"]
            if prediction and prediction.points == points:
                record = json.dumps(prediction.record)
                digest = hashlib.sha256(record.encode()).hexdigest()  # Format 1 did not name the model.
                db.execute("REPLACE INTO predictions VALUES (?, ?)", [digest, record])
                index = question.setdefault(
                    "predictions", {"policy": prediction.policy, "keys_by_position": {}}
                )
                index["keys_by_position"][position] = digest
        db.execute("INSERT INTO answers VALUES (?, 1, ?, ?)", [position, question_id, json.dumps(entry)])
    rows = ((question["spec"]["id"], json.dumps(question)) for question in questions.values())
    db.executemany("INSERT INTO questions (id, record) VALUES (?, ?)", rows)


def _load_predictions(db: sqlite3.Connection) -> dict[object, _StoredPrediction]:
    predictions = {}
    for (data,) in db.execute("SELECT data FROM readings"):
        arrays = safetensors.numpy.load(data)
        stored = json.loads(zlib.decompress(arrays["record"].tobytes()))
        for answer, record, vector in zip(
            stored["answers"], stored["readings"], arrays["vectors"], strict=True
        ):
            record["vector"] = base64.b64encode(vector.astype("<f4").tobytes()).decode()
            predictions[_get_lookup_key(answer)] = _StoredPrediction(
                answer["points"], stored["policy"], record
            )
    return predictions


def _get_lookup_key(fields: dict[str, Any]) -> object:
    return fields["id"], fields["question"], fields["answer"], *fields["reference"]


def _parse_points(entry: dict[str, Any], prediction: _StoredPrediction | None) -> float | None:
    """Return the question's maximum, which a mark such as "3/4" may state. None if it is invalid."""
    with suppress(InputError):
        points, denominator = parse_amount(entry["points"].strip(), "points")
        return None if denominator or points < 0 else points
    if prediction:
        return prediction.points
    with suppress(InputError):
        denominator = parse_amount(entry["mark"].strip(), "mark")[1]
        return denominator if denominator and "%" not in entry["mark"] else 1.0
    return 1.0
