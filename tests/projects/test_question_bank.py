import json
from dataclasses import replace

import pytest

from rhema import Answer, grade_answers
from rhema.errors import InputError
from rhema.projects.question_bank import QuestionBank

pytestmark = pytest.mark.usefixtures("fake_engine")

ICE = Answer("Why does ice float?", "", ("Ice is less dense than water.",), points=2)
LATTICE = "its lattice is open"


def create_bank(*marked_texts):
    bank = QuestionBank()
    bank.add_answers(
        replace(ICE, answer=text, mark=mark, student="Ada Quill", id="row-7") for text, mark in marked_texts
    )
    return bank


def grade_one(bank, item):
    (grade,) = grade_answers(bank.fill_references([item]), bank=bank)
    return grade


def test_the_scheme_and_the_marks_carry_over_through_the_file(tmp_path):
    create_bank((LATTICE, 2), ("caf\udce9", 0), ("unmarked", None)).save(tmp_path / "bank")
    bank = QuestionBank.load(tmp_path / "bank")
    assert [answer.text for answer in bank.questions[0].answers] == ["caf\udce9", LATTICE]
    grade = grade_one(bank, Answer(ICE.question, f"{LATTICE}."))
    assert (grade.reference, grade.mark, grade.marked_by, grade.needs_review) == (
        ICE.reference,
        2,
        "model",
        False,
    )


def test_banked_marks_teach_similar_answers():
    bank = create_bank(
        *(
            (f"{LATTICE} {word}", 2)
            for word in ("now", "then", "inside", "too", "also", "here", "there", "still")
        )
    )
    item = replace(ICE, answer=LATTICE)
    assert (grade_one(QuestionBank(), item).mark, grade_one(bank, item).mark) == (0, 2)


@pytest.mark.parametrize(
    "change", [{"points": 3}, {"reference": ("Ice displaces its own weight.",)}, {"context": "A passage."}]
)
def test_marks_are_not_reused_after_a_change_to_the_question(change):
    assert grade_one(create_bank((LATTICE, 2)), replace(ICE, answer=LATTICE, **change)).mark == 0


def test_a_question_with_another_maximum_is_not_given_the_banked_scheme():
    item = Answer(ICE.question, LATTICE, points=3)
    assert list(create_bank((LATTICE, 2)).fill_references([item])) == [item]


def test_a_new_mark_replaces_the_banked_one():
    bank, items = create_bank((LATTICE, 2)), [replace(ICE, answer=LATTICE, mark=mark) for mark in (1, None)]
    grades = list(grade_answers(bank.record_answers(items), bank=bank))
    assert [(grade.mark, grade.reason) for grade in grades] == [(1, None)] * 2
    assert [answer.mark for answer in QuestionBank.from_bytes(bank.to_bytes()).questions[0].answers] == [1]


def test_the_file_has_no_names_ids_or_addresses():
    data = (
        create_bank((LATTICE, 2), ("air, says Quill", 0), ("write to x@example.org", 0)).to_bytes().decode()
    )
    assert LATTICE in data
    assert [text for text in ("Ada", "Quill", "row-7", "example.org") if text in data] == []


def test_answers_and_questions_can_be_deleted():
    bank = create_bank((LATTICE, 2), ("air", 0))
    (question,) = bank.find_questions(f" {ICE.question}")
    bank.delete_answer(question.id, "air.")
    assert [answer.text for answer in bank.questions[0].answers] == [LATTICE]
    bank.delete_question(question.id)
    assert bank.questions == []


@pytest.mark.parametrize(
    ("edit", "expected_code"),
    [
        (lambda text: text[:-20], "bank.invalid"),
        (lambda text: json.dumps([1]), "bank.invalid"),
        (lambda text: text.replace('"mark": 2', '"mark": 9'), "bank.invalid"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "bank.newer_format"),
    ],
)
def test_a_damaged_or_newer_file_is_rejected(edit, expected_code):
    with pytest.raises(InputError) as error:
        QuestionBank.from_bytes(edit(create_bank((LATTICE, 2)).to_bytes().decode()).encode())
    assert error.value.code == expected_code
