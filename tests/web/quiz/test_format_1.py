"""Projects of format 1. Never regenerate the files in format-1/: every later rhema must open them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

STORED_DIRECTORY = Path(__file__).parent.parent / "format-1"
KILLED_MIGRATION = """
import os, pathlib, sys
from rhema.projects.repository import database, migrations

def migrate_and_exit(db):
    db.execute("PRAGMA cache_size = 1")  # Uncommitted pages reach the disk.
    migrations.migrate_format_1(db)
    os._exit(9)

migrations._MIGRATIONS[1] = migrate_and_exit
database.Project(pathlib.Path(sys.argv[1])).transaction().__enter__()
"""


@pytest.fixture
def install_project(server, open_quiz):
    def install(name, *statements):
        quiz = open_quiz(server, os.urandom(8).hex())
        shutil.copy(STORED_DIRECTORY / f"{name}.sqlite", quiz.path)
        with closing(sqlite3.connect(quiz.path)) as db, db:
            for statement in statements:
                db.execute(statement)
        return quiz

    return install


def dump_database(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def test_a_quiz_keeps_marks_comments_splits_and_predictions(server, install_project):
    quiz = install_project("quiz", "INSERT INTO markings VALUES (4, 0, 'No.', 77, 0, 1)")
    for path in ("", "/questions/1", "/questions/2", "/class", "/setup", "/students/1"):
        server.get(f"{quiz.url}{path}", follow_redirects=True).raise_for_status()
    ann, bo, cy, *plants = quiz.export_grades()
    assert (ann["mark"], bo["mark"], bo["comment"]) == (2, 0.5, "Think of density.")
    assert bo["focus"] == [{"start": 0, "end": 18, "text": "Because it is cold"}]
    assert [grade["marked_by"] for grade in (ann, bo, cy)] == ["teacher", "teacher", "model"]
    assert [grade["answer"] for grade in plants] == ["Water.", "Oxygen."]
    assert [quiz.get_answers(2)[4][name] for name in ("mark", "comment", "part")] == [0, "No.", 77]
    assert quiz.save({2: {"mark": 1}}).json()["change"] == 2
    assert quiz.get_marks() == {0: 2, 1: 0.5, 2: 1}


def test_an_edit_predicts_only_its_own_question_again(install_project):
    quiz = install_project("quiz")
    before = quiz.export_grades()
    quiz.edit_question(2, references=["Water."])
    after = quiz.export_grades()
    assert after[:3] == before[:3] and [grade["mark"] for grade in after[3:]] == [1, 0]
    with closing(sqlite3.connect(quiz.path)) as db:
        assert db.execute("SELECT count(*) FROM predictions").fetchone() == (5,)


def test_a_quiz_whose_reading_was_cancelled_keeps_its_marks(server, install_project):
    quiz = install_project(
        "quiz", "DELETE FROM readings", "UPDATE facts SET record = json_set(record, '$.state', 'recognised')"
    )
    server.start(quiz.id)
    assert quiz.get_marks() == {0: 2, 1: 0.5}


def test_a_mark_above_the_maximum_does_not_break_the_pages(server, install_project):
    quiz = install_project("quiz", "INSERT INTO markings VALUES (4, 2, 'Fine.', 0, NULL, 1)")
    server.get(f"{quiz.url}/class").raise_for_status()
    answer = quiz.get_answers(2)[4]
    assert (answer["mark"], answer["comment"], answer["reason"]) == (None, "Fine.", "ambiguous")


def test_essays_keep_their_maps(server, install_project):
    project = install_project("essays")
    server.get(f"{project.url}/essays/1").raise_for_status()
    (essay,) = project.export_grades()
    assert [(part["type"], part["text"]) for part in essay["components"]] == [
        ("major_claim", "Buses should be free"),
        ("claim", "they take cars off the road"),
        ("premise", "Fewer cars mean cleaner air"),
    ]
    assert [(link["source"], link["target"]) for link in essay["relations"]] == [("c2", "c1"), ("c3", "c2")]


def test_an_essay_keeps_its_edit_its_correction_and_its_original(server, install_project):
    edited = "json_set(original, '$.text', json_extract(original, '$.text') || ' Edited.')"
    revised = f"json_remove({edited}, '$.components[2]', '$.relations[1]')"
    project = install_project(
        "essays", f"UPDATE maps SET revised = {revised}, status = 'checked', revision = 3"
    )
    (essay,) = project.export_grades()
    assert essay["text"].endswith(" Edited.") and len(essay["components"]) == 2
    with closing(sqlite3.connect(project.path)) as db:
        record, revision = db.execute("SELECT record, revision FROM essays").fetchone()
    assert (json.loads(record)["status"], len(json.loads(record)["original"]["components"]), revision) == (
        "checked",
        3,
        3,
    )


def test_migration_keeps_a_backup_and_survives_a_kill(install_project):
    quiz = install_project("quiz")
    original = dump_database(quiz.path)
    assert subprocess.run([sys.executable, "-c", KILLED_MIGRATION, quiz.path], timeout=120).returncode == 9
    assert dump_database(quiz.path) == original
    assert quiz.get_marks() == {0: 2, 1: 0.5}
    assert dump_database(quiz.path.with_suffix(".format-1.backup")) == original
    assert dump_database(quiz.path)[0] == (2,)


def test_a_format_1_file_can_be_imported(server, open_quiz):
    id = server.upload({"old.sqlite": (STORED_DIRECTORY / "quiz.sqlite").read_bytes()})
    assert open_quiz(server, id).get_marks() == {0: 2, 1: 0.5}
