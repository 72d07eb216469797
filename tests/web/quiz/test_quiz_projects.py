"""From an upload to a project, edits to its questions, and the project on disk."""

import sqlite3
import sys
import threading
from contextlib import closing, suppress
from pathlib import PurePosixPath, PureWindowsPath

import httpx2
import pytest

from rhema.projects.repository.database import connect, to_sqlite_uri

LONG = "Schools should start later, because tired students cannot learn anything at all. " * 6
KEY = "question,reference\nWhat does a plant take in?,Water.\n"


@pytest.mark.parametrize(
    ("name", "content", "kind", "item_count"),
    [
        ("a.csv", f'student,text\nAnn,"{LONG}"\nBo,"So. {LONG}"\n', "essays", 2),
        ("a.jsonl", '{"id": "a", "text": "Hi."}\n{"id": "b", "text": "Ho."}\n', "essays", 2),
        ("a.jsonl", '{"question": "Why?", "answer": "So."}\n', "quiz", 1),
        ("a.tsv", "Name\tWhy does ice float?\tWhy is the sky blue?\nAnn\tIt is light.\tAir.\n", "quiz", 2),
    ],
    ids=["essay table", "essay lines", "answer lines", "form"],
)
def test_an_upload_is_classified_as_quiz_or_essays(server, name, content, kind, item_count):
    metadata = server.settled(server.upload({name: content}))
    assert (metadata["kind"], metadata["item_count"], metadata["state"]) == (kind, item_count, "recognised")


def test_a_key_comes_with_the_answers_or_after_them(server, class_csv, open_quiz):
    together = server.upload({"key.csv": KEY, "class.csv": class_csv})
    later = server.upload({"class.csv": class_csv})
    assert open_quiz(server, later).get_spec(2)["references"] == []
    server.post(f"/api/projects/{later}/key", files={"file": ("key.csv", KEY)}).raise_for_status()
    for id in (together, later):
        assert server.settled(id)["item_count"] == 14
        assert open_quiz(server, id).get_spec(2)["references"] == ["Water."]


def test_unknown_columns_can_be_named(server):
    id = server.upload({"a.csv": "question,reference,foo,bar\nWhy?,So.,Ann,Because.\n"})
    assert server.settled(id)["state"] == "uploaded"
    assert server.post(f"/api/projects/{id}/start", {}).json()["code"] == "project.not_parsed"
    server.post(f"/api/projects/{id}/choices", {"kind": "quiz", "settings": {"answer": "bar"}})
    assert server.settled(id)["state"] == "recognised"
    assert "Because." in server.get(f"/projects/{id}/setup").text


def test_a_job_can_be_cancelled_while_other_pages_respond(server, create_quiz):
    quiz = create_quiz("Why?", "So it is.", 1, [f"Because of reason {n}." for n in range(5000)], start=False)
    server.post(f"{quiz.api}/start", {}).raise_for_status()
    assert server.post(f"{quiz.api}/start", {}).json()["code"] == "project.job_running"
    server.post(f"{quiz.api}/cancel").raise_for_status()
    metadata = server.settled(quiz.id)
    assert (metadata["state"], metadata["error"]) == ("recognised", "")
    server.http.delete(quiz.api)


def test_an_edit_keeps_the_question_its_id_and_its_marks(quiz):
    quiz.save({3: {"mark": 2, "comment": "Yes."}})
    before = quiz.get_spec(1)
    quiz.edit_question(1, references=["It is lighter."], text="Why?")
    quiz.edit_question(2, references=[], points="0")
    assert (quiz.get_spec(1)["id"], quiz.get_spec(1)["revision"]) == (before["id"], before["revision"] + 1)
    grades = quiz.export_grades()
    assert len(grades) == 7
    assert [grades[3][name] for name in ("mark", "comment", "question", "reference")] == [
        2,
        "Yes.",
        "Why?",
        ["It is lighter."],
    ]


@pytest.mark.parametrize(("choice", "expected"), [("rescale", [4, 0]), ("keep", [1, 0])])
def test_uploaded_marks_are_rescaled_or_kept(create_quiz, choice, expected):
    quiz = create_quiz("Why is it dark?", "No sun.", 1, ["Night.", "Cats."], start=False, mark=["100%", "0"])
    assert quiz.start(quiz.create_edit(1, points="4")).status_code == 422
    quiz.edit_question(1, points="4", existing_marks=choice)
    assert list(quiz.get_marks().values()) == expected


def test_leaving_a_question_out_does_not_bypass_the_choice_to_rescale(quiz):
    quiz.save({0: {"mark": 2}})
    quiz.edit_question(1, references=[], points="0")
    assert quiz.start(quiz.create_edit(1, references=["Ice."], points="4")).status_code == 422
    quiz.edit_question(1, references=["Ice."], points="4", existing_marks="rescale")
    assert quiz.get_marks() == {0: 4}


def test_ticks_follow_their_criteria_into_a_reordered_scheme(scheme_quiz):
    scheme_quiz.save({5: {"ticked_criteria": ["2"]}})
    scheme_quiz.edit_question(1, references=["1 mark for carbon dioxide, 1 mark for ethanol"])
    assert scheme_quiz.get_answers()[5]["ticked_criteria"] == ["1"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_owner_can_read_projects(server, quiz_template):
    assert (server.data / "projects").stat().st_mode & 0o777 == 0o700
    assert (server.data / f"projects/{quiz_template}.sqlite").stat().st_mode & 0o777 == 0o600


def test_connections_flush_to_the_drive(quiz):
    with closing(connect(quiz.path)) as db:
        names = ("fullfsync", "synchronous", "journal_mode")
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in names] == [1, 2, "delete"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath(r"\\school\home\Frau Öz\a.sqlite"), "file:////school/home/Frau%20%C3%96z/a.sqlite"),
        (PureWindowsPath(r"C:\data\a.sqlite"), "file:///C:/data/a.sqlite"),
        (PurePosixPath("/data/50%?#/a.sqlite"), "file:///data/50%25%3F%23/a.sqlite"),
    ],
)
def test_sqlite_uri_has_no_authority(path, expected):
    assert to_sqlite_uri(path) == expected


def test_deleting_leaves_no_file(server, quiz):
    assert server.http.delete(quiz.api).status_code == 204
    assert server.get(quiz.url).status_code == 404
    assert not list(server.data.rglob(f"{quiz.id}*"))


def test_a_newer_project_is_refused(server, quiz):
    with closing(sqlite3.connect(quiz.path)) as db:
        db.execute("PRAGMA user_version = 99")
    assert server.get(quiz.api).json()["code"] == "project.newer_format"


def test_a_truncated_project_is_not_imported(server, quiz):
    data, before = server.get(f"{quiz.api}/file").content, set(server.data.rglob("*"))
    response = server.post("/api/projects", files={"files": ("a.rhema", data[: len(data) // 2])})
    assert response.json()["code"] == "project.damaged" and set(server.data.rglob("*")) == before


def test_no_acknowledged_mark_is_lost_to_a_kill(serving, server, quiz_template, open_quiz, tmp_path):
    acknowledged, has_enough = {}, threading.Event()
    with serving(tmp_path) as killed:
        quiz = open_quiz(killed, killed.copy(quiz_template, server))

        def mark_repeatedly(position):
            with suppress(httpx2.TransportError):
                for count in range(10_000):
                    quiz.save({position: {"mark": count % 3, "comment": str(count)}}).raise_for_status()
                    acknowledged[position] = count
                    if len(acknowledged) == 3 and count >= 10:
                        has_enough.set()

        threads = [threading.Thread(target=mark_repeatedly, args=[position]) for position in range(3)]
        for thread in threads:
            thread.start()
        assert has_enough.wait(120)
        killed.process.kill()
        for thread in threads:
            thread.join(120)
    with serving(tmp_path) as restarted:
        answers = open_quiz(restarted, quiz.id).get_answers()
    for position, count in acknowledged.items():
        saved = int(answers[position]["comment"])
        assert saved in (count, count + 1) and answers[position]["mark"] == saved % 3
