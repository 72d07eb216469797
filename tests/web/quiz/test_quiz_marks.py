"""Marks, ticks, comments, splits and undo through the API, and their exports."""

import csv
import io

import pytest

from rhema.formats.answers import parse_answers
from rhema.formats.grades import GRADE_FORMATS
from rhema.projects.quiz_exports import QUIZ_FORMATS


def test_a_mark_changes_the_suggestion_for_copies(quiz):
    quiz.save({0: {"mark": 1.5}})
    answers = quiz.get_answers()
    assert [(answers[index]["mark"], answers[index]["suggestion"]) for index in (0, 1)] == [
        (1.5, 1.5),
        (None, 1.5),
    ]


def test_an_outdated_revision_rejects_the_whole_change(quiz):
    quiz.save({0: {"mark": 2}})
    assert quiz.save({1: {"mark": 0}, 0: {"mark": 0, "revision": 0}}).json()["code"] == "quiz.answer_conflict"
    assert quiz.get_marks() == {0: 2}


def test_undo_goes_back_in_order_and_keeps_later_marks(quiz):
    first = quiz.save({0: {"mark": 2}, 1: {"mark": 2}}).json()["change"]
    second = quiz.save({0: {"mark": 0, "comment": "No."}}).json()["change"]
    assert quiz.undo(first).json()["code"] == "quiz.cannot_undo"
    (restored,) = quiz.undo(second).json()
    assert (restored["mark"], restored["comment"]) == (2, "")
    assert quiz.undo(second).status_code == 409
    quiz.undo(first).raise_for_status()
    assert quiz.get_marks() == {}


def test_undo_does_not_restore_a_mark_from_another_maximum(quiz):
    quiz.save({0: {"mark": 2}})
    change = quiz.save({0: {"mark": 1}}).json()["change"]
    quiz.edit_question(1, points="1", existing_marks="keep")
    assert quiz.undo(change).json()["code"] == "quiz.cannot_undo"


@pytest.mark.parametrize("fields", [{"mark": 2.5}, {"mark": -1}, {"mark": "NaN"}, {"comment": "x" * 5001}])
def test_an_invalid_edit_is_rejected(quiz, fields):
    assert quiz.save({0: fields}).status_code == 422


def test_agreement_counts_the_suggestion_before_the_first_mark(quiz):
    quiz.save({0: {"mark": 2, "suggested": 2}, 3: {"mark": 0, "suggested": 0}, 4: {"mark": 0}})
    quiz.save({3: {"mark": 1, "suggested": 1}})
    assert (quiz.get_state()["agreed"], quiz.get_state()["compared"]) == (1, 2)


def test_ticks_set_the_mark_and_are_exported(scheme_quiz):
    scheme_quiz.save({5: {"ticked_criteria": ["2"]}, 0: {"ticked_criteria": []}}).raise_for_status()
    grades = scheme_quiz.export_grades()
    assert [[item["awarded"] for item in grades[index]["criteria"]] for index in (5, 0)] == [[0, 1], [0, 0]]
    assert scheme_quiz.get_marks() == {0: 0, 5: 1}


def test_accepting_an_unlisted_answer_extends_the_scheme_until_undone(create_quiz):
    answers = ["neon", "Argon", "It is argon.", "the gas argon", "iron"]
    quiz = create_quiz("Name one noble gas.", "neon", 1, answers)
    assert quiz.get_answers()[2]["reason"] == "unlisted"
    saved = quiz.save({1: {"mark": 1}}).json()
    after = quiz.get_answers()
    assert saved["is_scheme_extended"] and (after[2]["suggestion"], after[2]["reason"]) == (1, None)
    assert after[4]["reason"] is not None and "Argon" in quiz.get_spec(1)["references"][0]
    quiz.undo(saved["change"]).raise_for_status()
    assert quiz.get_spec(1)["references"] == ["neon"]


def test_the_marking_page_names_no_student(server, quiz):
    for path in (f"{quiz.url}/questions/1", f"{quiz.api}/questions/1"):
        text = server.get(path).raise_for_status().text
        assert "Benedikt" not in text and "school.example" not in text
    assert "Benedikt" in server.get(f"{quiz.url}/class").text


def test_an_exported_table_can_be_uploaded_again(server, quiz, open_quiz):
    quiz.save({1: {"mark": 0.5, "comment": "=Why?", "part": 7}})
    data = quiz.export("csv").content
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [(row["mark"], row["comment"]) for row in rows[:2]] == [("", ""), ("0.5", "'=Why?")]
    assert [row["group"] for row in rows[:7]].count(rows[1]["group"]) == 1
    workbook = parse_answers(quiz.export("xlsx").content)
    assert [(item.student, item.mark) for item in workbook if item.mark is not None] == [("Benedikt", 0.5)]
    again = open_quiz(server, server.start(server.upload({"again.csv": data}))).get_answers()[1]
    assert (again["mark"], again["comment"]) == (0.5, "=Why?")


def test_every_format_of_the_command_line_is_exported(quiz):
    quiz.mark_all()
    assert {*GRADE_FORMATS, "text"} - {"parquet", "html-zip", "docx-zip"} == set(QUIZ_FORMATS)
    for format in QUIZ_FORMATS:
        response = quiz.export(format).raise_for_status()
        assert response.content.startswith(b"PK") or "Benedikt" in response.text
    assert "pupil1@school.example,Benedikt,2" in quiz.export("moodle").text


def test_bulk_acceptance_requires_the_count_that_was_shown(server, scheme_quiz):
    count = server.get(f"{scheme_quiz.api}/progress").json()["unaccepted"]
    assert (
        server.post(f"{scheme_quiz.api}/accept", {"count": count - 1}).json()["code"]
        == "quiz.suggestions_changed"
    )
    server.post(f"{scheme_quiz.api}/accept", {"count": count}).raise_for_status()
    assert len(scheme_quiz.get_marks()) == count > 0


def test_the_plain_text_export_has_the_comments(quiz):
    quiz.save({3: {"mark": 0, "comment": "Density?"}})
    assert "Density?" in quiz.export("text").text
