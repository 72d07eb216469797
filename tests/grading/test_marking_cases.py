"""Small classes in which a wrong mark is easily settled, graded by the shipped models through the command."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.model

CASES_DIRECTORY = Path(__file__).parent.parent / "data" / "marks"


def grade_unmarked(run, name):
    result = run("grade", CASES_DIRECTORY / name, "--format", "json")
    grades = map(json.loads, result.stdout.splitlines())
    return {grade["answer"]: grade for grade in grades if grade["marked_by"] == "model"}


def test_a_valid_answer_that_is_not_listed_is_never_settled_at_zero(run):
    grades = grade_unmarked(run, "name-one.csv")
    assert grades["Wind power."]["reason"] == "unlisted"
    assert [text for text, grade in grades.items() if not (grade["needs_review"] or grade["mark"])] == []


def test_a_hedge_or_a_retraction_is_never_settled_with_marks(run):
    grades = grade_unmarked(run, "hedges.csv")
    grades.pop("212 °F")  # A correct value in another unit.
    assert len(grades) == 6
    assert [text for text, grade in grades.items() if grade["mark"] and not grade["needs_review"]] == []


def test_other_notations_of_a_quantity_earn_full_marks(run):
    grades = grade_unmarked(run, "units-marked.csv")
    assert [grade["mark"] for grade in grades.values()] == [1, 1, 1]


def test_program_output_on_one_line_is_not_a_copy_of_the_reference(run):
    grades = grade_unmarked(run, "code-output.csv")
    assert grades["4 5 6"]["needs_review"]
    assert (grades["4\n5\n6"]["mark"], grades["4\n5\n6"]["needs_review"]) == (1, False)
