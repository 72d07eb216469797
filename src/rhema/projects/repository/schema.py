"""The tables of a project file. Each `record` is JSON."""

import sqlite3

FORMAT_VERSION = 2

FORMAT_2_TABLES = {
    "metadata": "record TEXT NOT NULL",
    "settings": "name TEXT PRIMARY KEY, record TEXT NOT NULL, revision INTEGER NOT NULL",
    "uploads": "name TEXT NOT NULL, data BLOB NOT NULL, is_key INTEGER NOT NULL",
    "essays": "position INTEGER PRIMARY KEY, record TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0",
    "classes": "id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL",
    "questions": "position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL",
    "answers": "position INTEGER PRIMARY KEY AUTOINCREMENT, class_id INTEGER NOT NULL, question_id TEXT, "
    "record TEXT NOT NULL",
    "predictions": "key TEXT PRIMARY KEY, record TEXT NOT NULL",
    "markings": "position INTEGER PRIMARY KEY, mark REAL, comment TEXT NOT NULL, part INTEGER NOT NULL, "
    "suggested REAL, revision INTEGER NOT NULL, ticked_criteria TEXT, is_accepted INTEGER NOT NULL DEFAULT 0",
    "changes": "id INTEGER PRIMARY KEY AUTOINCREMENT, replaced TEXT NOT NULL",
}


def create_missing_tables(db: sqlite3.Connection, tables: dict[str, str]) -> None:
    for name, columns in tables.items():
        db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")


def create_schema(db: sqlite3.Connection) -> None:
    create_missing_tables(db, FORMAT_2_TABLES)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
