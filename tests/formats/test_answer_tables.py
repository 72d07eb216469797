"""Plain tables of answers, as people save and type them."""

import csv
import datetime
import io
import json
import random

import pytest
import xlwt
from table_helpers import DENSE, ICE, MASS, MATTER, create_xlsx, format_csv, get_codes, get_note_codes

from rhema.domain.answer import Answer
from rhema.errors import Failure, InputError
from rhema.formats.answers import find_open_question, parse_answers, read_answers

ROWS = [
    ["student", "question", "answer", "reference", "points", "mark"],
    ["00417", ICE, "It is less dense, I think", DENSE, "2", "1.5"],
    ["Jürgen Groß", ICE, 'It is "lighter";\nthat is all', DENSE, "2", ""],
    ["Ann", MASS, "", MATTER, "1", "0"],
]
EXPECTED = [
    Answer(ICE, "It is less dense, I think", (DENSE,), "1", "00417", 2, 1.5),
    Answer(ICE, 'It is "lighter";\nthat is all', (DENSE,), "2", "Jürgen Groß", 2, None),
    Answer(MASS, "", (MATTER,), "3", "Ann", 1, 0),
]


def create_xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Quiz")
    for index, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(index, column, cell)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parse_items(text, **columns):
    return list(parse_answers(text.encode(), columns=columns))


GERMAN = ["Schüler/in", "Frage", "Schülerantwort", "MUSTERLÖSUNG", "Max. Punkte", "Punkte"]
SYNONYMS = ["Name:", "Question Text", "student_answer", "Model answer", "Points (max)", "Grade"]
TITLE = [["Physics quiz, class 9b"], ["Name:", "Ms Okoro"], []]
SAVED_AS = {
    "comma": format_csv(ROWS).encode(),
    "bom": format_csv(ROWS).encode("utf-8-sig"),
    "german excel": format_csv(ROWS, ";").replace("1.5", "1,5").encode("cp1252"),
    "unicode text": format_csv(ROWS, "\t").encode("utf-16"),
    "old mac": format_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "separator hint": ("sep=;\n" + format_csv(ROWS, ";")).encode(),
    "title": format_csv(TITLE + ROWS).encode(),
    "empty rows": format_csv([*ROWS[:2], [], [""] * 6, *ROWS[2:], [" "]]).encode(),
    "empty columns": format_csv([["", *row, ""] for row in ROWS]).encode(),
    "header again": format_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]).encode(),
    "joined files": (
        format_csv(ROWS[:2]).encode("utf-8-sig")
        + format_csv([[name.title() for name in ROWS[0]], *ROWS[2:]]).encode("utf-8-sig")
    ),
    "other order": format_csv([row[::-1] for row in ROWS]).encode(),
    "german names": format_csv([GERMAN, *ROWS[1:]]).encode(),
    "synonyms": format_csv([SYNONYMS, *ROWS[1:]]).encode(),
    "xlsx": create_xlsx(Quiz=ROWS),
    "xlsx with a cover": create_xlsx(Cover=[["Physics"], ["Spring term"]], Quiz=TITLE + ROWS),
    "xls": create_xls(ROWS),
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_every_way_of_saving_gives_the_same_answers(kind):
    assert list(parse_answers(SAVED_AS[kind])) == EXPECTED


@pytest.mark.parametrize(
    "save", [lambda rows: format_csv(rows).encode(), lambda rows: create_xlsx(A=rows), create_xls]
)
def test_words_for_nothing_are_answers_and_ids_keep_their_zeros(save):
    answers = ["None", "NA", "null", "0"]
    table = parse_answers(
        save([ROWS[0][:3], *(["00417", f"Q{index}", text] for index, text in enumerate(answers))])
    )
    assert [(item.student, item.answer) for item in table] == [("00417", text) for text in answers]


def test_german_excel_with_a_decimal_comma():
    (item,) = parse_answers("Name;Antwort 1;Punkte\r\nJürgen;Größer als Öl, oder?;1,5\r\n".encode("cp1252"))
    assert (item.student, item.answer, item.points, item.mark) == (
        "Jürgen",
        "Größer als Öl, oder?",
        1.5,
        None,
    )


@pytest.mark.parametrize(
    "header", ["Name;Antwort 1;Punkte", "Name;Antwort;Punkte", "Name;Warum schwimmt Eis?;Punkte"]
)
def test_punkte_that_differ_between_students_are_marks(header):
    table = parse_answers(f"{header}\nAli;leichter;1,5\nBea;kalt;0\nCem;Luft;\n".encode())
    assert [(item.points, item.mark) for item in table] == [(2, 1.5), (2, 0), (2, None)]
    assert table.notes[0].code == "table.read_as_marks"


@pytest.mark.parametrize(
    ("points", "mark", "expected"),
    [
        *(("2", mark, (2, 1.5)) for mark in ("1,5", "1½", "1.50 / 2", "75%", "1,5 Punkte", "1.5E+00")),
        ("", "1/2", (2, 1)),
        ("1", "1/2", (1, 0.5)),
        ("2 points", "-", (2, None)),
        ("", "", (1, None)),
    ],
)
def test_ways_of_typing_a_mark(points, mark, expected):
    (item,) = parse_items(f"question;answer;points;mark\nQ?;A;{points};{mark}\n")
    assert (item.points, item.mark) == expected


@pytest.mark.parametrize(
    ("points", "mark"), [("2", "good"), ("2", "inf"), ("3", "1/2"), ("x", ""), ("2", "1/0")]
)
def test_a_bad_number_costs_only_its_row(points, mark):
    bad, good = parse_items(f"Title\nquestion,answer,points,mark\nQ?,A,{points},{mark}\nQ?,B,2,1\n")
    assert bad.error.parameters["number"] == "3" and f'"{mark or points}"' in bad.error
    assert good.mark == 1


def test_stray_quotes_are_text_and_swallow_no_rows():
    items = parse_items('question,answer\nQ?,"It floats\nQ?,"Density" is lower\n"Q?", "a, b"\nQ?,5" of ice\n')
    assert [item.answer for item in items] == ['"It floats', '"Density" is lower', "a, b", '5" of ice']


@pytest.mark.parametrize("rest", [("", ""), (",comment", ",")])
def test_an_unquoted_comma_never_cuts_an_answer(rest):
    header, row = rest
    bad, good = parse_items(f"question,answer{header}\nQ?,It floats, since it is light{row}\nQ?,Air{row}\n")
    assert isinstance(bad, Failure) and "table.surplus_cells" in get_codes(bad)
    assert good.answer == "Air"


def test_a_reference_and_points_given_once_hold_for_the_question():
    items = parse_items("question,answer,reference,reference 2,points\nQ?,a,R,S,2\nQ?,b,,,\nP?,c,,,\n,d,,,\n")
    assert [(item.reference, item.points) for item in items[:3]] == [
        (("R", "S"), 2),
        (("R", "S"), 2),
        ((), 1),
    ]
    assert items[3] == Failure("4", "row 5 has no question")


def test_an_id_on_several_rows_is_the_students():
    items = parse_items("ID,question,answer\n007,Q?,a\n007,P?,b\n")
    assert [(item.id, item.student) for item in items] == [("1", "007"), ("2", "007")]


def test_a_row_counter_is_not_a_question_number():
    items = parse_items("Nr.;Name;Vorname;Antwort\n1;Groß;Ali;a\n2;Klein;Bea;b\n")
    assert [(item.student, item.question) for item in items] == [
        ("Ali Groß", "Question 1"),
        ("Bea Klein", "Question 1"),
    ]


def test_options_name_columns_and_errors_list_them(tmp_path):
    path = tmp_path / "quiz.csv"
    path.write_text("Quiz 3\nwho,asked,said,gold\nAnn,Q?,A,R\n")
    for columns in ({}, {"answer": "wrote"}):
        with pytest.raises(InputError, match=r"quiz\.csv") as caught:
            read_answers(path, columns=columns)
        question = find_open_question(caught.value.message)
        assert (question.option, question.choices) == ("--answer-column", ["who", "asked", "said", "gold"])
    columns = {"student": "Who", "question": "asked", "answer": "said", "reference": "gold"}
    assert list(read_answers(path, columns=columns)) == [Answer("Q?", "A", ("R",), "1", "Ann")]


def test_two_columns_of_answers_are_not_guessed_between():
    text = "question,answer,student answer\nQ?,right,mine\n"
    with pytest.raises(InputError) as caught:
        parse_items(text)
    assert caught.value.parameters["choices"] == ["answer", "student answer"]
    (item,) = parse_items(text, answer="student answer", reference="answer")
    assert (item.answer, item.reference) == ("mine", ("right",))


def test_one_row_a_student_with_the_key_in_it():
    table = parse_answers(
        f"Name,Class,{ICE},{MASS} (3 points),Total\n"
        f"Musterlösung,,{DENSE},{MATTER},\nAnn,9b,Lighter,,7\n".encode()
    )
    assert table.layout == "one row a student"
    assert list(table) == [
        Answer(ICE, "Lighter", (DENSE,), "2-q1", "Ann"),
        Answer(f"{MASS} (3 points)", "", (MATTER,), "2-q2", "Ann", 3),
    ]


@pytest.mark.parametrize(
    "header", ["Q1,Q1 mark,Q2,Q2 mark", "Q1,Mark,Q2,Mark", "Answer 1,Mark 1,Answer 2,Mark 2"]
)
def test_one_row_a_student_with_marks(header):
    assert [(item.answer, item.mark) for item in parse_items(f"Name,{header}\nAnn,a,1,b,0\n")] == [
        ("a", 1),
        ("b", 0),
    ]


def test_a_student_whose_row_sounds_like_a_header_is_a_student():
    items = parse_items(f"Name,{ICE},{MASS}\nMax,No,1\nMark,time,no\n")
    assert [(item.student, item.answer) for item in items] == [
        ("Max", "No"),
        ("Max", "1"),
        ("Mark", "time"),
        ("Mark", "no"),
    ]


@pytest.mark.parametrize("title", ["", "Name:,Ms Okoro,Class:,9b,Date:,first of May,Course:,German\n"])
def test_the_header_is_not_taken_from_a_title_or_from_answers(title):
    items = parse_items(
        f"{title}Name,What is Frage?,What is Antwort?\nAnn,ask,word\nStudent 2,question,answer\n"
    )
    assert [item.answer for item in items] == ["ask", "word", "question", "answer"]


@pytest.mark.parametrize("save", [lambda rows: format_csv(rows).encode(), lambda rows: create_xlsx(A=rows)])
@pytest.mark.parametrize(
    "note",
    ["Seite 1", "Page 1 of 2", "Klasse 9b", "Note: two were ill", "Bitte leserlich schreiben", "---", "```"],
)
def test_a_stray_line_is_no_student_but_a_name_alone_is(save, note):
    rows = [["Name", ICE, MASS], ["Ann Lee", "a", "b"], [note], ["Bo van Dijk"]]
    *_, stray = table = parse_answers(save(rows))
    assert (stray.id, get_codes(stray)) == ("2", ["table.in_row", "table.stray_line"])
    assert [student.name for student in table.absent_students] == ["Bo van Dijk"]


@pytest.mark.parametrize(
    "text",
    [
        "question,answer\nQ 1?,a\nSeite 1\n",
        "Name,Antwort\nStudent 1,a\nSeite 1\n",
        f"Timestamp,{ICE}\n2026/10/01 9:15,a\nExported by the office\n",
        "Last name,First name,Email adformat_cells,Response 1\nAsh,Ann,a@example.org,a\nPage 1\n",
    ],
)
def test_a_stray_line_in_any_layout(text):
    answer, stray = parse_items(text)
    assert answer.answer == "a" and "table.stray_line" in get_codes(stray)


def test_an_answer_alone_on_its_row_is_an_answer():
    assert [item.answer for item in parse_items(f"{ICE},{MASS}\na,b\nPage 1,\n")] == ["a", "b", "Page 1", ""]


def test_a_second_table_is_never_read_under_the_header_of_the_first():
    first, second = f"Name,{ICE},{MASS}\n", f"Name,{MASS},{ICE}\n"
    items = parse_items(f"{first}Ann,a,b\n\n{second}Bo,b,a\n\n{first}Cy,a,b\n")
    assert [item.student for item in items if isinstance(item, Answer)] == ["Ann", "Ann", "Cy", "Cy"]
    assert "table.second_table" in get_codes(items[4])


def test_cells_are_read_as_they_are_shown():
    def format_cells(sheet):
        sheet["A2"].number_format = "00000"
        sheet["C2"].number_format = "0%"
        sheet.merge_cells("B2:B6")
        sheet["XFD9"].number_format = "0.0"

    answers = [0.5, 0.1 + 0.2, True, datetime.date(1989, 11, 9), "=2+2"]
    rows = [ROWS[0][:3], *([417, "" if index else "Q?", answer] for index, answer in enumerate(answers))]
    items = list(parse_answers(create_xlsx(format_cells, Quiz=rows)))
    assert [item.answer for item in items] == ["50%", "0.3", "TRUE", "1989-11-09", "=2+2"]
    assert [item.student for item in items[:2]] == ["00417", "417"]
    assert {item.question for item in items} == {"Q?"}


def test_an_answer_that_a_spreadsheet_destroyed_is_not_graded():
    (item,) = parse_answers(create_xlsx(Quiz=[["question", "answer"], ["Q?", "#NAME?"]]))
    assert "table.answer_lost" in get_codes(item)


def test_every_sheet_of_answers_is_read_and_a_sheet_can_be_the_key():
    header = ["Name", ICE]
    key = [["Frage", "Lösung"], [1, DENSE]]
    table = parse_answers(
        create_xlsx(
            A=[header, ["Ann", "a"]],
            Key=key,
            B=[header, ["Ann", "b"]],
            Todo=[["Things to do"], ["Buy some chalk"]],
        )
    )
    assert [(item.id, item.answer, item.reference) for item in table] == [
        ("A!1-q1", "a", (DENSE,)),
        ("B!1-q1", "b", (DENSE,)),
    ]
    assert table.entries[0].student != table.entries[1].student
    assert get_note_codes(table.notes)[0] == "table.sheet_not_read"


def test_json_lines_keep_their_text_and_fail_one_by_one(tmp_path):
    lines = [
        "{broken",
        json.dumps(
            {"id": 7, "question": " Q? ", "reference": ["R", "S"], "answer": " a\r\n", "student": "007"}
        ),
        json.dumps({"question": "P?", "reference": "R", "answer": 0, "points": 2, "mark": 0}),
        json.dumps({"question": "P?", "reference": "R", "answer": None, "mark": 1, "marked_by": "model"}),
        json.dumps({"id": "x", "question": "P?", "reference": "R"}),
        json.dumps({"question": "P?", "reference": "R", "answer": {"text": "a"}}),
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    items = list(read_answers(tmp_path / "a.jsonl"))
    assert items[1:4] == [
        Answer(" Q? ", " a\r\n", ("R", "S"), "7", "007"),
        Answer("P?", "0", ("R",), "3", None, 2, 0),
        Answer("P?", "", ("R",), "4", None, 2, None),
    ]
    assert [item.id for item in items if isinstance(item, Failure)] == ["1", "x", "6"]


def test_a_score_in_json_is_no_mark():
    assert parse_items('{"question": "Q?", "answer": "a", "score": 0.4}')[0].mark is None


def test_other_columns_are_there_for_training():
    (entry,) = parse_answers(b"question,answer,Label,focus\nQ?,a b,correct,b\n").entries
    assert entry.extra == {"label": "correct", "focus": "b"}
    (entry,) = parse_answers(b'{"question": "Q?", "answer": "a b", "focus": [[2, 3]]}').entries
    assert entry.extra == {"focus": [[2, 3]]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "table.empty"),
        (b"question,answer\n", "table.no_answers"),
        (b'[{"question": "Q?"}]', "table.json_list"),
        (b"PK\x03\x04 and no more", "file.damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", "table.damaged_workbook"),
        (b"Ann,Why does ice float?,it is less dense\n", "table.no_answer_column"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError) as caught:
        parse_answers(data)
    assert cause in get_codes(caught)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_text_survives_any_separator(delimiter):
    rng = random.Random(5)
    pieces = ["a", "ö", "😊", " ", ",", ";", "\t", "|", '"', "\n", "\r\n", "'", "=", "answer", "name"]
    for _ in range(100):
        answers = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(rng.randint(1, 5))]
        items = parse_items(
            format_csv([["question", "answer"], *(["Q?", text] for text in answers)], delimiter)
        )
        assert [item.answer for item in items] == [text.strip() for text in answers]
