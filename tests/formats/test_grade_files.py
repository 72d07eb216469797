"""What teachers get back, and what comes of it when they hand it in again."""

import csv
import io
import json
import random
import shutil
import subprocess

import openpyxl
import pytest
from table_helpers import (
    CASES,
    ICE,
    MASS,
    export_grades,
    get_codes,
    get_note_codes,
    parse_csv,
    read_sheet,
    suggest_grade,
)

from rhema.errors import Failure, RhemaError
from rhema.focus.find import Focus
from rhema.formats.answers import parse_answers, parse_key
from rhema.formats.grades import write_foci, write_grades
from rhema.text.spans import Span

KEY = parse_key(b"question,reference,points\n1,Less dense,2\n1,Lighter,2\n2,Matter,1\n")
CLASS = f"""\
Last name,First name,Email address,ID number,Question 1,Response 1,Question 2,Response 2
Ash,Ann,ann@example.org,007,{ICE},It is lighter,{MASS},Matter
Bell,Bo,bo@example.org,008,{ICE},It is cold,{MASS},maybe weight
"""


def edit_row(data, format, answer, **changes):
    """Type into the row of one answer."""
    if format == "csv":
        header, *rows = parse_csv(data)
        row = next(row for row in rows if row[header.index("answer")] == answer)
        for name, value in changes.items():
            row[header.index(name)] = value
        text = io.StringIO()
        csv.writer(text, delimiter=";").writerows([header, *rows])
        return text.getvalue().encode()
    book = openpyxl.load_workbook(io.BytesIO(data))
    header, *rows = book["Answers"].rows
    names = [cell.value for cell in header]
    row = next(row for row in rows if row[names.index("answer")].value == answer)
    for name, value in changes.items():
        row[names.index(name)].value = value
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def create_json_lines(answers):
    return "".join(
        json.dumps({"student": text, "question": "Q?", "reference": "R", "answer": text}) + "\n"
        for text in answers
    )


def test_the_workbook_puts_reviews_first_and_leaves_the_mark_to_the_teacher():
    data, _ = export_grades(CLASS, "xlsx", KEY)
    answers = read_sheet(data, "Answers")
    assert [row["answer"] for row in answers] == ["maybe weight", "It is lighter", "It is cold", "Matter"]
    assert [(row["mark"], row["suggestion"]) for row in answers] == [
        (None, 1),
        (None, 2),
        (None, 2),
        (None, 1),
    ]
    totals = [
        (row["student"], row["total"], row["out of"], row["to review"])
        for row in read_sheet(data, "Students")
    ]
    assert totals == [("Ann Ash", 3, 3, 0), ("Bo Bell", 3, 3, 1)]
    summary = [(row["question"], row["answers"], row["to review"]) for row in read_sheet(data, "Questions")]
    assert summary == [(ICE, 2, 0), (MASS, 2, 1)]


def test_the_focus_is_bold():
    sheet = openpyxl.load_workbook(io.BytesIO(export_grades(CLASS, "xlsx", KEY)[0]), rich_text=True)[
        "Answers"
    ]
    plain, focus = sheet["D3"].value
    assert (str(plain), str(focus), focus.font.b) == ("It is ", "lighter", True)
    assert (sheet["D5"].value, sheet["D5"].font.b) == ("Matter", True)


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_only_the_teachers_marks_come_back_as_marks(format):
    data = edit_row(export_grades(CLASS, format, KEY)[0], format, "maybe weight", mark="0,5")
    for key in ((), KEY):
        table = parse_answers(data, key)
        assert {item.id: (item.question, item.reference, item.points, item.mark) for item in table} == {
            "1-q1": (ICE, ("Less dense", "Lighter"), 2, None),
            "1-q2": (MASS, ("Matter",), 1, None),
            "2-q1": (ICE, ("Less dense", "Lighter"), 2, None),
            "2-q2": (MASS, ("Matter",), 1, 0.5),
        }
        assert not table.notes and not any(entry.extra for entry in table.entries)
        data = export_grades(data, format)[0]
    assert sorted(parse_csv(export_grades(data, "moodle")[0])[1:]) == [
        ["ann@example.org", "007", "Ann Ash", "3"],
        ["bo@example.org", "008", "Bo Bell", "2.5"],
    ]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("format", ["xlsx", "ods", "xls"])
def test_a_workbook_saved_by_libreoffice_comes_back(format, tmp_path):
    data, _ = export_grades(
        CLASS.replace("It is cold", '"=2+2  is\ncold"'), "xlsx", KEY, boundaries="A=90,B=0"
    )
    marked = tmp_path / "marked.xlsx"
    marked.write_bytes(edit_row(data, "xlsx", "maybe weight", mark=0.5))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        format,
        "--outdir",
        tmp_path / "saved",
        marked,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    saved = (tmp_path / "saved" / f"marked.{format}").read_bytes()
    assert parse_answers(saved) == parse_answers(marked.read_bytes())
    assert [item.mark for item in parse_answers(saved)] == [0.5, None, None, None]
    if format == "xlsx":  # The totals have followed the new mark.
        names = ("total", "to review", "grade", "near boundary", "Q1", "Q2")
        assert [[row[name] for name in names] for row in read_sheet(saved, "Students")] == [
            [3, 0, "A", "yes", 2, 1],
            [2.5, 0, "B", "yes", 2, 0.5],
        ]


def test_german_excel_gets_back_what_it_can_open():
    data, _ = export_grades("Name;Frage;Antwort;Lösung;Punkte\nJürgen;Warum?;a, b;R;1,5\n", "csv")
    assert data.startswith(b"\xef\xbb\xbf") and 'Jürgen;Warum?;R;"a, b";;1,5;1,5;' in data.decode()


def test_our_json_comes_back_without_our_marks():
    data, _ = export_grades("question,reference,answer,mark\nQ?,R,a,0\nQ?,R,b,\n", "json")
    assert [item.mark for item in parse_answers(data)] == [0, None]


def test_our_score_is_no_mark_even_with_the_column_of_marks_deleted():
    rows = parse_csv(export_grades(CLASS, "csv", KEY)[0])
    text = "\n".join(",".join(row[:4] + row[6:]) for row in rows)
    assert "score" in text and {item.mark for item in parse_answers(text.encode())} == {None}


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_the_teachers_own_columns_travel_along(format):
    data = "question,reference,answer,Comment,label\nQ?,R,a,See me,wrong\n"
    for _ in range(2):
        data, _ = export_grades(data, format)
        assert parse_answers(data).entries[0].extra == {"comment": "See me", "original label": "wrong"}


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_failed_rows_keep_their_text_and_never_turn_into_other_answers(format):
    text = "student,question,reference,mark,answer\nAnn,Q?,R,,cut, here\nBo,Q?,R,good,b\nCy,P?,,,c\n"
    data, _ = export_grades(text, format)
    entries = {entry.student.name: entry for entry in parse_answers(data).entries}
    assert "cut,here" in entries["Ann"].answer.replace(" ", "") and entries["Ann"].error
    assert (entries["Bo"].mark, entries["Cy"].answer) == ("good", "c")
    assert len(parse_csv(export_grades(data, "canvas")[0])) == 2
    for answer in (entries["Ann"].answer, "b", "c"):
        data = (
            edit_row(data, format, answer, mark="1")
            if format == "xlsx"
            else export_grades(edit_row(data, format, answer, mark="1"), "csv")[0]
        )
    assert [row[-1] for row in parse_csv(export_grades(data, "canvas")[0])[2:]] == ["1", "1", "1"]


def test_an_answer_too_long_for_a_cell_is_never_graded_in_part():
    data, _ = export_grades(create_json_lines(["word " * 7000]), "xlsx")
    (item,) = parse_answers(data)
    assert "table.answer_truncated" in get_codes(item)


FORMULA_LIKE_TEXTS = [
    "=2+2",
    "+1",
    "-1",
    "@SUM(A1)",
    "{=1+1}",
    "<script>",
    "<r>x</r>",
    "'=quoted",
    "http://example.org",
    "_x0041_",
    "00417",
    "x;=1+1;y",
    "a,'=b",
]


@pytest.mark.parametrize("format", ["xlsx", "csv", "tsv"])
def test_students_text_stays_text(format):
    data, _ = export_grades(create_json_lines([*FORMULA_LIKE_TEXTS, "a\x00b \x1b[31m\ud800"]), format)
    assert [item.answer for item in parse_answers(data)] == [*FORMULA_LIKE_TEXTS, "a�b �[31m�"]
    if format == "xlsx":
        cells = [cell for row in openpyxl.load_workbook(io.BytesIO(data))["Answers"] for cell in row]
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    elif format == "csv":
        assert not any(cell.startswith(tuple("=+-@")) for row in parse_csv(data) for cell in row)


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_any_answer_comes_back_as_it_was(format):
    rng = random.Random(3)
    pieces = [
        "a",
        "ß",
        "😊",
        " ",
        "  ",
        ",",
        ";",
        "\t",
        '"',
        "\n",
        "\r\n",
        "'",
        "=",
        "-",
        "<r>",
        "&amp;",
        "_x000D_",
        "_",
    ]
    answers = ["".join(rng.choices(pieces, k=rng.randrange(9))).strip() for _ in range(400)]
    back = parse_answers(export_grades(create_json_lines(answers), format)[0])
    assert [item.answer.splitlines() for item in back] == [answer.splitlines() for answer in answers]


def test_an_answer_without_a_reference_holds_its_total_back():
    assert len(parse_csv(export_grades(CLASS, "moodle", KEY[:1])[0])) == 1


def test_the_best_attempt_counts_once_all_are_settled():
    text = "Name,Email,Response 1,Mark 1\nAnn,a@example.org,a,1\nAnn,a@example.org,b,2\n"
    text += "Ann,b@example.org,c,0\nAnn,b@example.org,maybe,\nCy,,d,1\n"
    for data in (text, export_grades(text, "xlsx", KEY[:1])[0]):
        gradebook, notes = export_grades(data, "moodle", KEY[:1])
        assert parse_csv(gradebook)[1:] == [["a@example.org", "Ann", "2"]]
        assert {note.parameters.get("problem"): note.parameters.get("names") for note in notes}[
            "no_email"
        ] == "Cy"


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("Ann,Q?,R,a\nAnn,Q?,R,b\nBo,Q?,R,c\n", ["Bo"]),
        ("Ann,Q?,R,a\nAnn,P?,R,b\nBo,Q?,R,c\n,P?,R,d\n", ["Ann"]),
    ],
)
def test_a_total_that_may_be_wrong_is_left_out(rows, names):
    data, notes = export_grades("student,question,reference,answer\n" + rows, "canvas")
    assert [row[0] for row in parse_csv(data)[2:]] == names
    assert notes


def test_a_total_is_never_split_by_details_that_differ_between_rows():
    rows = "Ann,a@example.org,Q?,R,a\nAnn,,P?,R,b\nBo,b@example.org,Q?,R,c\nBo B.,b@example.org,P?,R,d\n"
    data, notes = export_grades("student,email,question,reference,answer\n" + rows, "moodle")
    assert parse_csv(data)[1:] == [["a@example.org", "Ann", "2"]]
    assert notes[0].parameters["problem"] == "identity"


def test_two_students_of_one_name_are_not_two_attempts():
    data, notes = export_grades(f"Name,{ICE}\nAnn,a\nAnn,b\nBo,c\n", "canvas", KEY[:1])
    assert [row[0] for row in parse_csv(data)[2:]] == ["Bo"]
    assert "Ann" in notes[0]


def test_moodle_needs_a_way_to_find_students():
    with pytest.raises(RhemaError) as caught:
        export_grades("student,question,reference,answer\nAnn,Q?,R,a\n", "moodle")
    assert caught.value.code == "export.moodle_needs_identity"


def test_results_without_a_table():
    stream = io.BytesIO()
    grades = [suggest_grade(item) for item in parse_answers(CLASS.encode(), KEY)]
    write_grades([*grades, Failure("9", "too long")], stream, "xlsx")
    rows = read_sheet(stream.getvalue(), "Answers")
    assert {row["id"]: row["error"] for row in rows} == {
        **{grade.id: None for grade in grades},
        "9": "too long",
    }


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_focus(format):
    table = parse_answers(b"student,question,answer\nAnn,Q?,a b c\nBo,,d\n")
    results = [Focus(question="Q?", answer="a b c", focus=(Span(0, 1, "a"), Span(4, 5, "c"))), list(table)[1]]
    stream = io.BytesIO()
    write_foci(results, stream, format, table)
    data = stream.getvalue()
    rows = (
        parse_csv(data)[1:]
        if format == "csv"
        else [[cell or "" for cell in row.values()] for row in read_sheet(data, "Focus")]
    )
    assert rows == [
        ["1", "Ann", "Q?", "a b c", "a | c", ""],
        ["2", "Bo", "", "d", "", "row 3 has no question"],
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_separator_exposes_a_formula_inside_an_answer(delimiter):
    data, _ = export_grades(create_json_lines(["x;=1+1;y", "x,@SUM(A1)", "x\t-A(1)", "x\n=1"]), "csv")
    cells = [cell for line in data.decode().splitlines() for cell in line.split(delimiter)]
    assert not any(cell.lstrip('"').startswith(tuple("=+-@")) for cell in cells)
    assert b'"x;' in data


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_overwritten_suggestion_is_the_teachers_mark(format):
    table = parse_answers(
        edit_row(export_grades(CLASS, format, KEY)[0], format, "It is cold", suggestion="0")
    )
    assert {item.answer: item.mark for item in table if item.mark is not None} == {"It is cold": 0}
    assert get_note_codes(table.notes) == ["table.suggestions_overwritten"]


def test_overwritten_mark_in_json_is_the_teachers():
    lines = export_grades(CLASS, "json", KEY)[0].replace(b'"mark": 2.0', b'"mark": 0.5', 1)
    assert [item.mark for item in parse_answers(lines)] == [0.5, None, None, None]


def test_overwritten_suggestion_in_a_csv_of_version_0_1_is_the_teachers_mark():
    rows = ["a,,2,2,no,correct", "b,,0,2,no,correct", "c,,1,2,no,partial", "d,,2,2,no,incorrect"]
    text = "question,answer,mark,suggestion,points,needs_review,label\n" + "".join(
        f"Q?,{row}\n" for row in rows
    )
    assert [item.mark for item in parse_answers(text.encode())] == [None, 0, None, 2]
    *_, unclear = parse_answers(f"{text}Q?,e,,1,2,no,correct\n".encode())
    assert "table.not_a_number" in get_codes(unclear)


def test_workbook_marked_with_version_0_1_opens_whole():
    table = parse_answers((CASES / "marked-0.1.0.xlsx").read_bytes())
    entries = {entry.student.name: entry for entry in table.entries}
    items = {entry.student.name: item for entry, item in zip(table.entries, table, strict=True)}
    assert [items[name].mark for name in ("Ann", "Bo", "Cy")] == [1.5, None, 0]
    assert (items["Ann"].reference, items["Ann"].points) == (("Less dense", "Lighter"), 2)
    assert (entries["Ann"].student.email, entries["Ann"].extra) == ("ann@example.org", {"comment": "Good"})
    assert "table.unparsed_originally" in get_codes(items["Di"])
    assert "table.answer_truncated" in get_codes(items["Ed"])


def test_large_workbook_has_the_same_answers_and_totals_as_values(monkeypatch):
    text = CLASS.replace("It is cold", "<r>cold</r>")
    small, _ = export_grades(text, "xlsx", KEY)
    monkeypatch.setattr("rhema.formats.grades.xlsx_writer.MAX_IN_MEMORY_ROWS", 0)
    monkeypatch.setattr("rhema.formats.grades.review_workbook.MAX_LIVE_TOTAL_ANSWERS", 0)
    large, _ = export_grades(text, "xlsx", KEY)
    assert parse_answers(large) == parse_answers(small)
    assert [row["total"] for row in read_sheet(large, "Students")] == [3, 3]
