"""Corrections, marks, comments, feedback decisions and exports, through the desk's routes."""

import csv
import io
import json
import zipfile

import pytest
from lxml import html

import rhema
from rhema.formats.essays.writer import WRITERS
from rhema.formats.graphs import read_graphs
from rhema.projects.essay_exports import ESSAY_FORMATS


def get_text(response):
    return " ".join(html.fromstring(response.raise_for_status().content).text_content().split())


def read_rows(response):
    return list(csv.reader(io.StringIO(response.raise_for_status().content.decode("utf-8-sig"))))


def test_corrections_are_exported_with_parts_for_training(project, tmp_path):
    assert project.export("corrections").json()["code"] == "essay_desk.no_checked_maps"
    project.bo.change("parts", {"type": "counterclaim", "words": "They itch."})
    assert project.server.post(f"{project.bo.url}/confirm?revision=0").status_code == 409
    (tmp_path / "corrections.jsonl").write_bytes(project.export("corrections").content)
    (essay,) = read_graphs(tmp_path / "corrections.jsonl")
    assert ("claim", "They itch", "attack") in [(c.type, c.text, c.stance) for c in essay.components]
    assert ("counterclaim", "They itch.") in [(part.type, part.text) for part in essay.parts]


def test_feedback_follows_confirmed_map(project):
    state = project.bo.change("correct", {"component": "c1", "type": None})
    assert state["essay"]["feedback"][0]["kind"] == "no_thesis"
    doubtful = [point["kind"] for point in project.ann.get_essay()["feedback"] if point["confidence"] < 1]
    confirmed = {
        point["kind"]: point["confidence"] for point in project.ann.change("confirm")["essay"]["feedback"]
    }
    assert "unsupported_claim" in doubtful and confirmed["unsupported_claim"] == 1


def test_class_figures_are_counted_from_maps(project):
    project.bo.change("correct", {"component": "c1", "type": None})
    text = get_text(project.server.get(f"/projects/{project.id}/class"))
    for figure in ("1 of 2 state a position", "4 of 5 claims have evidence", "0 of 2 raise", "holds no text"):
        assert figure in text


def test_every_unreadable_file_is_named(server):
    metadata = server.settled(server.upload({"a.txt": "", "b.txt": " \n", "c.pdf": "not one"}))
    assert metadata["state"] == "uploaded" and all(
        name in metadata["error"] for name in ("a.txt", "b.txt", "c.pdf")
    )


def test_edit_keeps_original_marks_and_comments(project):
    project.save_rubric()
    project.bo.set_marks(2)
    for words in ("Wool is rough", "They itch"):
        project.bo.change("comments", {"text": "Why?", "words": words})
    original = project.bo.get_essay()
    edited = project.bo.change("text", {"text": "Sadly, Wool is rough."})["essay"]
    assert [
        (c["text"], c["passage"] and c["passage"]["start"]) for c in edited["assessment"]["comments"]
    ] == [
        ("Why?", 7),
        ("“They itch”: Why?", None),
    ]
    assert any("as edited" in note for note in project.export("json", check="true").json()["notes"])
    assert project.bo.change("restore")["essay"] == original and project.bo.get_marks()[0] == 2


@pytest.mark.parametrize("mark", [-1, 2.5, "NaN"])
def test_mark_outside_criterion_is_refused(project, mark):
    project.save_rubric()
    assert project.ann.set_marks(mark).json()["code"] == "rubric.mark_out_of_range"


def test_changed_rubric_keeps_fitting_marks_and_asks_about_others(project):
    project.save_rubric()
    project.ann.set_marks(1, 9, 1)
    old_ids = [criterion["id"] for criterion in project.ann.get_essay()["assessment"]["criteria"]]
    changed = "States that energy is conserved (1)\nThesis\n2: Clear\n1: Vague\n0: None\nEvidence (20)"
    assert "Evidence" in project.save_rubric(changed).json()["warning"] and project.ann.get_marks() == [
        1,
        9,
        1,
    ]
    project.save_rubric(changed, discard_marks=True)
    assert project.ann.get_marks() == [1, 1, None]
    assert project.ann.send("marks", {old_ids[1]: 9}).json()["code"] == "essay_desk.rubric_changed"
    project.rubric_revision -= 1
    assert project.save_rubric().status_code == 409


def test_handback_has_her_work_and_nothing_dismissed(project):
    project.save_rubric(boundaries="A=80,B=50,U=0")
    project.ann.set_marks(2, 7.5, 1)
    project.ann.change("comments", {"text": "<b>Source?</b>\x1b[2J", "words": "Sleep helps memory"})
    drafts = project.ann.get_state()["drafts"]
    dismissed = next(draft for draft in drafts if draft["point"]["kind"] == "unsupported_claim")
    changes = [{"key": dismissed["key"], "is_accepted": False}]
    project.ann.change(
        "feedback", [*changes, {"key": drafts[0]["key"], "is_accepted": True, "message": "Bravo."}]
    )
    project.ann.change("confirm")
    archive = zipfile.ZipFile(io.BytesIO(project.export("handback", each="true").content))
    data = archive.read(next(name for name in archive.namelist() if "Ann" in name))
    sheet = " ".join(html.fromstring(data).text_content().split())
    for expected in ("10½ / 15", "Grade B", "Clear", "<b>Source?</b>", "Bravo."):
        assert expected in sheet
    assert b"\x1b" not in data and "bo@" not in sheet and "Buses are emptier”" not in sheet
    assert (
        "Buses are emptier”" in dismissed["point"]["message"] and drafts[0]["point"]["message"] not in sheet
    )
    for format in ("html", "json", "csv", "text"):
        assert "Buses are emptier”" not in project.export(format).text


def test_totals_go_to_gradebooks_and_unfinished_essays_are_named(project):
    project.save_rubric(boundaries="A=80,B=50,U=0")
    assert project.export("canvas").json()["code"] == "essay_desk.no_marked_essays"
    project.ann.set_marks(2, 7.5)
    project.bo.set_marks(1, 2, 0)
    failures, unmarked, maximum = project.export("canvas", check="true").json()["notes"]
    assert "Cy" in failures and "Ann Lee" in unmarked and "15" in maximum
    assert [row[-1] for row in read_rows(project.export("canvas"))] == ["class", "3"]
    assert read_rows(project.export("gradebook"))[1][::2] == ["bo@school.example", "3"]
    assert read_rows(project.export("marks"))[1:] == [
        ["Ann Lee", "2", "7.5", "", "", ""],
        ["bo@school.example", "1", "2", "0", "3", "U"],
    ]


def test_levels_are_suggested_from_ten_marked_essays_and_never_count(create_project):
    texts = {str(n): "Cats are best. " + "They are quiet, although some disagree. " * n for n in range(1, 13)}
    project = create_project(texts)
    project.save_rubric("Reasons (4)")
    shortest, longest = project.get_client(1), project.get_client(12)
    for number in range(2, 12):
        assert not longest.get_state()["suggestions"]
        project.get_client(number).set_marks(number // 3 + 1).raise_for_status()
    (low,), (high,) = (client.get_state()["suggestions"].values() for client in (shortest, longest))
    assert low <= 2 < high and longest.get_essay()["assessment"]["total"] is None


def test_every_format_of_the_command_line_is_exported(project):
    assert WRITERS.keys() - {"parquet"} <= set(ESSAY_FORMATS)
    for format in WRITERS.keys() - {"parquet"}:
        response = project.export(format).raise_for_status()
        assert response.content.startswith(b"PK") if format in ("docx", "brat") else "School" in response.text
    assert "assessment" not in json.loads(project.export("json").text.splitlines()[0])


def test_report_has_no_raw_escape_bytes(fake_engine):
    essay = rhema.parse_essay("Cats \x1b[31m are the best pets. They \x9b are quiet and clean.")
    report = rhema.show([essay, rhema.Failure("\x1b]0;name", "\x1bc")]).html
    assert "[31m" in report and not {"\x1b", "\x9b"} & set(report)
