"""The rules of Moodle's `grade/import/csv` and of Canvas's `lib/gradebook_importer.rb`."""

import re

import pytest
from table_helpers import CASES, DENSE, ICE, export_grades, get_note_codes, parse_csv

from rhema.errors import RhemaError
from rhema.formats.answers import parse_key

HEADER = "student,email,id number,canvas id,class,question,reference,answer,mark\n"


def export_rows(rows, format, **options):
    data, notes = export_grades(
        HEADER + "".join(f"{row},Q?,R,{rest}\n" for row, rest in rows), format, **options
    )
    return parse_csv(data), notes


@pytest.mark.parametrize("format", ["moodle", "canvas"])
def test_waiting_student_gets_no_row_because_an_empty_cell_erases_a_grade(format):
    rows, notes = export_rows(
        [("Ann,a@x.org,,,", "a,1"), ("Bo,b@x.org,,,", "maybe,")], format, title="Quiz (7)"
    )
    assert (len(rows), rows[1][-1]) == (2, "1")
    assert (notes[0].parameters["problem"], notes[0].parameters["names"]) == ("waiting", "Bo")


@pytest.mark.parametrize("format", ["moodle", "canvas"])
def test_file_has_plain_decimals_commas_and_no_byte_order_mark(format):
    data, _ = export_grades(
        "email;question;reference;answer;mark\na@x.org;Q?;R;a;0,333333\n", format, title="A\nB"
    )
    assert re.fullmatch(rb"[A-Z][\w ,]+,A B\r\n.*,0\.3333\r\n", data)


def test_moodle_gets_no_identity_column_with_gaps_because_a_gap_means_the_student_above():
    rows, _ = export_rows([("Ann,a@x.org,7,,", "a,1"), ("Bo,b@x.org,,,", "b,0")], "moodle")
    assert rows[0][:2] == ["Email address", "Full name"]
    rows, notes = export_rows([("Ann,,7,,", "a,1"), ("Bo,,0,,", "b,0"), ("Cy,,,,", "c,0")], "moodle")
    assert (rows[1:], [note.parameters["names"] for note in notes]) == ([["7", "Ann", "1"]], ["Bo", "Cy"])


def test_canvas_header_has_the_columns_that_the_importer_expects():
    rows, _ = export_rows([("Ann,a@x.org,s7,11,9b", "a,1")], "canvas")
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Short answers"],
        ["Points Possible", "", "", "", "", "1"],
        ["Ann", "11", "s7", "a@x.org", "9b", "1"],
    ]


@pytest.mark.parametrize("title", ["Quiz (77)", "Quiz 3"])
def test_canvas_assignment_that_may_exist_keeps_its_worth(title):
    rows, notes = export_rows([("Ann,,,,", "a,1")], "canvas", title=title)
    assert ([row[0] for row in rows], get_note_codes(notes)) == (["Student", "Ann"], ["export.out_of"])


@pytest.mark.parametrize("points", ["2", "4"])
def test_canvas_student_keeps_the_points_of_questions_that_were_left_out(points):
    key = parse_key(f"question,reference,points\n{ICE},{DENSE},{points}\n2,,0\n".encode())
    export = (CASES / "canvas-classic.csv").read_bytes()
    for data, own_key in ((export, key), (export_grades(export, "xlsx", key)[0], ())):
        rows = parse_csv(export_grades(data, "canvas", own_key, title="Quiz (77)")[0])
        assert rows[1:] == [["A One", "301", "s1", "", "7b", "5"]]
    assert parse_csv(export_grades(export, "canvas", key)[0])[2][-1] == points


@pytest.mark.parametrize("title", ["Final Score", "Unit 2 Current Points", "Section", " "])
def test_canvas_title_that_the_importer_ignores_is_refused(title):
    with pytest.raises(RhemaError) as caught:
        export_rows([("Ann,,,,", "a,1")], "canvas", title=title)
    assert caught.value.code == "export.canvas_reserved_title"


def test_canvas_gets_no_row_that_it_would_give_to_somebody_else():
    students = ["Ann,,,,9a", "Ann,,,,9b", "Points Possible,,,,9a", "Bo,,,12b,9a", "Cy,,,,9a"]
    rows, notes = export_rows([(student, "a,1") for student in students], "canvas")
    assert [row[0] for row in rows[2:]] == ["Cy"]
    assert [note.parameters["problem"] for note in notes] == ["namesakes", "importer"]


def test_unaccepted_suggestions_and_incomplete_students_are_reported():
    text = "student,question,reference,answer,mark\nAnn,Q?,R,a,\nAnn,P?,R,a,1\nBo,Q?,R,b,\n"
    incomplete, unaccepted = export_grades(text, "canvas")[1]
    assert (incomplete.code, incomplete.parameters["names"]) == ("export.incomplete", "Bo")
    assert (unaccepted.code, unaccepted.parameters["n"]) == ("export.unaccepted", 2)
