"""Ordinary tables, keys and exports that invite a wrong guess."""

import io
import zipfile
from dataclasses import replace

import docx
import pytest
import xlsxwriter
import xlwt
from table_helpers import (
    CASES,
    DENSE,
    ICE,
    MASS,
    MATTER,
    create_xlsx,
    export_grades,
    get_codes,
    get_note_codes,
    parse_csv,
    suggest_grade,
)

from rhema.errors import Failure, InputError
from rhema.formats.answers import (
    find_open_question,
    is_not_answer_table,
    parse_answers,
    parse_key,
    parse_uploads,
    read_answers,
)
from rhema.formats.tables.cell_formats import format_cell_number
from rhema.grading.schemes.parser import parse_mark_scheme
from rhema.report.views.quiz import QuizView

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c6360000002000001e221bc330000000049454e44ae426082"
)


def read_case(name, encoding=None, **settings):
    key = CASES / name.replace(".csv", "-key.csv")
    return read_answers(
        CASES / name, key if "-key" in key.name and key.exists() else None, settings, encoding=encoding
    )


def parse_text(text, key="", **settings):
    return parse_answers(text.encode(), parse_key(key.encode()) if key else (), settings)


def get_fields(table, *names):
    rows = [tuple(getattr(item, name) for name in names) for item in table]
    return rows if names[1:] else [value for (value,) in rows]


def catch_open_question(parse, *arguments):
    with pytest.raises(InputError) as caught:
        parse(*arguments)
    return find_open_question(caught.value.message)


def create_zip(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


def test_total_row_is_no_student():
    table = read_case("total-row.csv")
    assert get_fields(table, "student", "points") == [(name, 1) for name in ("Ann", "Ben", "Cy", "Di", "Ed")]
    assert get_note_codes(table.notes) == ["table.summary_row"]


@pytest.mark.parametrize("label", ["Average mark", "Klassendurchschnitt", "Ø", "TOTAL (9b)", ""])
def test_other_summary_rows_do_not_raise_the_points(label):
    table = parse_text(f"Name,{ICE},Mark\nSum Wong,42,1\n{label},,14\n")
    assert get_fields(table, "student", "points") == [("Sum Wong", 1)]


def test_blank_answer_to_a_question_about_the_mean_is_no_summary_row():
    assert get_fields(parse_text("question,answer\nMean,\nMedian,the middle\n"), "answer") == [
        "",
        "the middle",
    ]


def test_grade_column_that_may_be_the_school_year_asks():
    question = catch_open_question(read_case, "school-year.csv")
    assert (question.option, question.choices) == ("--mark-column", ["Grade", "none"])
    assert question.preview[0] == ["Name", "Grade", ICE]
    assert get_fields(read_case("school-year.csv", mark="none"), "mark", "points") == [(None, 1)] * 2
    assert get_fields(read_case("school-year.csv", mark="Grade"), "mark") == [7, 8, 8]
    assert catch_open_question(parse_text, f"name,grade,question,answer\nAnn,9,{ICE},a\n").setting == "mark"


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "marks-column.csv").read_text(),
        f"Name,{ICE},marks\nAnn,a,1\nBen,b,\n",
    ],
)
def test_partly_filled_marks_column_asks(text):
    assert catch_open_question(parse_text, text).choices == ["marks", "none"]
    assert get_fields(parse_text(text, mark="marks"), "mark") == [1, None]
    assert get_fields(parse_text(text, mark="none"), "mark") == [None, None]


def test_points_that_vary_within_a_question_ask():
    text = f"name,question,answer,Points\nAnn,{ICE},a,2\nBen,{ICE},b,1\n"
    assert catch_open_question(parse_text, text).choices == ["Points", "none"]
    assert get_fields(parse_text(text, mark="Points"), "mark", "points") == [(2, 2), (1, 2)]


def test_name_on_first_row_only_applies_to_the_rows_below():
    gradebook, _ = export_grades((CASES / "name-once.csv").read_bytes(), "canvas")
    assert [(row[0], row[-1]) for row in parse_csv(gradebook)[1:]] == [
        ("Points Possible", "2"),
        ("Ann", "2"),
        ("Ben", "2"),
    ]


def test_two_stray_quotes_do_not_hide_the_rows_between():
    assert get_fields(read_case("stray-quote.csv"), "student") == ["Ann", "Ben", "Cy", "Di"]
    doubtful, di = parse_text(f'Name,{ICE}\nAnn,"it is\nBen,cold\nCy,it is 5"\nDi,air\n')
    assert ("table.quoted_rows" in get_codes(doubtful), di.answer) == (True, "air")
    assert get_fields(parse_text(f'Name,{ICE}\nAnn,"air\nWell, ice"\n'), "answer") == ["air\nWell, ice"]


def test_numbered_key_in_another_order_asks():
    question = catch_open_question(read_case, "key-order.csv")
    assert (question.option, question.preview[1]) == ("--key-order", [MASS, DENSE])
    assert len(read_case("key-order.csv", key_order="none").unkeyed) == 2
    assert get_fields(read_case("key-order.csv", key_order="table"), "reference")[0] == (DENSE,)
    key = f"question,reference\n1,{DENSE}\n2,{MATTER}\n"
    assert catch_open_question(parse_text, f"Name,{MASS},{ICE}\nAnn,amount of matter,less dense\n", key)
    assert not parse_text(f"name,question,answer\nAnn,{ICE},less dense\nAnn,{MASS},matter\n", key).unkeyed


def test_retyped_key_matches():
    assert get_fields(read_case("key-points.csv"), "reference", "points") == [
        ((DENSE,), 2),
        ((f"{MATTER}.",), 1),
        (("water",), 1),
    ]


def test_questions_that_differ_in_letter_case_get_one_reference_each():
    assert get_fields(read_case("key-case.csv"), "reference") == [("carbon monoxide",), ("cobalt",)]
    table = parse_text("Name,What is Co?\nAnn,a\n", (CASES / "key-case-key.csv").read_text())
    assert get_fields(table, "reference") == [("cobalt",)]


def test_key_that_changes_the_points_of_a_marked_question_asks():
    text, key = f"question,answer,points,mark\n{ICE},a,1,1\n", f"question,reference,points\n{ICE},R,4\n"
    assert catch_open_question(parse_text, text, key).choices == ["rescale", "keep"]
    assert get_fields(parse_text(text, key, changed_points="rescale"), "mark", "points") == [(4, 4)]
    assert get_fields(parse_text(text, key, changed_points="keep"), "mark", "points") == [(1, 4)]


def test_percent_marks_in_xls_are_shares_of_the_points():
    assert get_fields(read_case("percent-marks.xls"), "mark") == [4, 2]


def test_superscript_in_a_cell_is_kept():
    assert set(get_fields(read_case("superscript.xlsx"), "reference")) == {("10³",)}


def test_struck_out_text_symbol_font_and_pictures_in_xlsx():
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet, style = workbook.add_worksheet(), workbook.add_format
        sheet.write_row(0, 0, ["question", "answer"])
        sheet.write_column(1, 0, [ICE] * 5)
        sheet.write_rich_string(
            1, 1, style({"font_strikeout": True}), "100", "H", style({"font_script": 2}), "2", "O <"
        )
        sheet.write_rich_string(2, 1, "5 ", style({"font_name": "Symbol"}), "m", "m")
        sheet.write(3, 1, "wrong", style({"font_strikeout": True}))
        sheet.write(4, 1, "see the sketch")
        sheet.insert_image(4, 1, "a.png", {"image_data": io.BytesIO(PIXEL)})
        sheet.insert_image(0, 0, "logo.png", {"image_data": io.BytesIO(PIXEL)})
    *answers, picture, _ = parse_answers(data.getvalue())
    assert get_fields(answers, "answer") == ["H₂O <", "5 μm", ""]
    assert "table.answer_attached" in get_codes(picture)


@pytest.mark.parametrize("name", ["formatting.xlsx", "formatting.ods", "formatting.xls"])
def test_formatted_cells_as_libreoffice_saves_them(name):
    expected = ["H₂O 10³", "5 μm", "", "2/3", "50%", "00417", "plain", "see [picture or file]"]
    assert get_fields(read_case(name).entries, "answer") == expected


def test_rich_text_in_xls():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("A")
    for (row, column), text in {(0, 0): "question", (0, 1): "answer", (1, 0): ICE}.items():
        sheet.write(row, column, text)
    sheet.write_rich_text(
        1, 1, [("1", xlwt.easyfont("struck_out on")), "10", ("3", xlwt.easyfont("escapement superscript"))]
    )
    workbook.save(data := io.BytesIO())
    assert get_fields(parse_answers(data.getvalue()), "answer") == ["10³"]


def test_numbers_are_read_as_displayed_and_converted_ones_go_to_the_teacher():
    table = read_case("date-answer.xlsx")
    assert get_fields(table.entries, "answer") == ["2-Jan", "0.50", "50%", "1/2", "4-Mar", "2/3", "1:03"]
    assert [item.id for item in table if "table.answer_became_date" in get_codes(item)] == ["1", "5", "7"]
    (item,) = parse_text("Frage;Lösung;Antwort\nWie viel?;1,5;01. Mai\n")
    assert "table.answer_became_date" in get_codes(item)


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (2 / 3, "0.00", "0.67"),
        (1.5, "0", "1.5"),
        (2 / 3, "0%", "67%"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "?/8", "4/8"),
        (3e8, "0.00E+00", "3.00E+08"),
        (-9.8, '0.0 "m/s";[Red]-0.0', "-9.8 m/s"),
        (12.5, "#,##0.00\\ [$€-407]", "12.50 €"),
        (32821, "dd\\.mm\\.yyyy", "09.11.1989"),
        (0.5625, "h:mm AM/PM", "1:30 PM"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_number_formats(value, code, expected):
    assert format_cell_number(value, code) == expected


def test_number_outside_the_range_of_dates_stays_a_number():
    assert read_case("date-out-of-range.xlsx").entries[0].answer == "-6.02e+23"
    assert read_case("date-negative.xlsx").entries[0].answer == "-5"


def test_library_panic_is_an_error_for_the_file(monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})("out of bounds")

    monkeypatch.setattr("rhema.formats.tables.spreadsheet_reader.CalamineWorkbook.from_filelike", panic)
    with pytest.raises(InputError) as caught:
        parse_answers(create_xlsx(A=[["question", "answer"], [ICE, 1]]))
    assert caught.value.code == "table.damaged_workbook"


def test_two_row_header():
    expected = [("Ann", ICE, "less dense", 1), ("Ann", MASS, "stuff", 1)]
    assert get_fields(read_case("two-row-header.xlsx"), "student", "question", "answer", "mark") == expected
    for gap in ("", "\n", ";;;;\n"):
        table = parse_text(
            f";{ICE};;{MASS};\n{gap}Name;Antwort;Bewertung;Antwort;Bewertung\nAnn;less dense;1;stuff;1\n"
        )
        assert get_fields(table, "student", "question", "answer", "mark") == expected


def test_assumed_encoding_is_named():
    (note,) = read_case("macintosh.csv").notes
    assert (note.code, note.parameters["word"]) == ("file.encoding_assumed", "Jšrg")
    assert get_fields(read_case("macintosh.csv", encoding="mac_roman"), "student") == ["Jörg"]


def test_zipped_export():
    assert get_fields(read_case("forms.csv.zip"), "answer", "points") == [(DENSE, 2)]


def test_questions_named_like_student_details_can_be_included():
    table = read_case("forms-vocabulary.csv")
    assert [find_open_question(note).choices for note in table.notes] == [["Period", "Group"]]
    table = read_case("forms-vocabulary.csv", include="Period\ngroup")
    assert ([question.text for question in table.questions], table.notes) == (
        ["Period", "Group", "Isotope", "Atom"],
        (),
    )
    assert table.entries[0].student.section == ""


@pytest.mark.parametrize(
    "prompt", ["What's your name?", "Please enter your full name:", "Wie lautet dein Name?"]
)
def test_name_prompt_identifies_the_student(prompt):
    table = parse_text((CASES / "forms-name.csv").read_text("utf-8").replace("What's your name?", prompt))
    assert (table.entries[0].student.name, len(table.questions)) == ("Ann Lee", 2)


def test_form_scores_follow_the_keys_points():
    assert get_fields(read_case("forms-scores.csv"), "mark", "points")[:2] == [(2, 2), (None, 3)]


def test_form_score_of_zero_stands_if_it_has_feedback():
    table = parse_text(
        f"Timestamp,{ICE},{ICE} [Score],{ICE} [Feedback]\n"
        "t,a,0.00 / 1,Too vague\nt,b,0.00 / 1,\nt,c,-- / 1,Hm\n"
    )
    assert get_fields(table, "mark") == [0, None, None]
    assert table.entries[0].extra == {"comment": "Too vague"}


def test_moodle_student_without_a_finished_attempt_gets_no_mark():
    done, upload = table = read_case("moodle-status.csv")
    assert (done.student, "table.answer_attached" in get_codes(upload)) == ("Done A", True)
    assert [student.name for student in table.absent_students] == ["Absent B", "Working C", "Abandoned E"]
    assert get_note_codes(table.notes) == ["table.unfinished_attempts", "table.no_attempt"]
    assert len(read_case("moodle-status.csv", unfinished="grade")) == 4


def test_moodle_row_of_dashes_invents_no_question():
    table = parse_text(
        f"Last name,First name,Email address,Question 1,Response 1\nA,A,a@x.org,{ICE},-\nB,B,b@x.org,-,-\n"
    )
    assert get_fields(table, "student", "question") == [("A A", ICE)]


def test_name_without_answers_is_no_attempt():
    table = parse_text(f"Name,{ICE},{MASS}\nAnn,a,\nBen,,\nCy,absent,\n")
    assert (get_fields(table, "student"), get_fields(table.absent_students, "name")) == (
        ["Ann"] * 2,
        ["Ben", "Cy"],
    )


def test_student_whose_rows_are_all_blank_made_no_attempt():
    table = parse_text(f"name,question,answer\nAnn,{ICE},a\nAnn,{MASS},\nBen,{ICE},\nBen,{MASS},\n")
    assert (get_fields(table, "answer"), get_fields(table.absent_students, "name")) == (["a", ""], ["Ben"])


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("Aufgabe;Erwartungshorizont;BE\n1;Ethanol;1\n;Kohlenstoffdioxid;2\n", [1, 2]),
        ("Aufgabe;Erwartete Leistung;BE\n1;Ethanol;1\n1;Kohlenstoffdioxid;1\n", [1, 1]),
        ("Aufgabe;Erwartete Leistung;BE\n1;Ethanol;2\n1;Kohlenstoffdioxid;2\n", [1, 1]),
        ("question;mark scheme;marks\n1;ethanol;1\n;carbon dioxide;1\n", [1, 1]),
    ],
)
def test_key_with_a_row_for_each_criterion_is_one_scheme(key, expected):
    (item,) = parse_text("Name;Antwort 1\nAnn;a\n", key)
    (reference,) = item.reference
    groups = parse_mark_scheme(reference, max_points=item.points).criterion_groups
    assert [criterion.points for group in groups for criterion in group.criteria] == expected
    assert item.points == sum(expected)


def test_moodle_last_try_counts():
    entries = read_case("moodle-tries.csv").entries
    assert [(entry.student.email, entry.answer) for entry in entries] == [
        ("a@example.org", DENSE),
        ("b@example.org", DENSE),
    ]


def test_moodle_shuffled_options_are_one_question():
    assert len(read_case("moodle-shuffled.csv").questions) == 3
    header = "Last name,First name,Email address,Question 1,Response 1,Right answer 1\n"
    rows = "A,A,a@x.org,Metals?: Fe; Cu; O,Fe,Fe; Cu\nB,B,b@x.org,Metals?: O; Cu; Fe,Cu,Cu; Fe\n"
    assert len(set(get_fields(parse_text(header + rows), "question", "reference"))) == 1


def test_only_the_best_attempt_counts_in_the_class_view():
    key = parse_key(b"question,reference\n1,It is less dense than water.\n3,The Earth's axis is tilted.\n")
    table = parse_answers((CASES / "moodle-attempts.csv").read_bytes(), key)
    marked = (replace(item, mark=float(item.answer in item.reference)) for item in table)
    quiz = QuizView(map(suggest_grade, marked), table)
    assert (len(quiz.students), round(100 * quiz.share)) == (5, 67)
    assert (quiz.students[0].marks, quiz.students[0].attempt_count, quiz.questions[0].summary.answers) == (
        3,
        2,
        5,
    )


def test_canvas_html_is_read_as_displayed():
    assert get_fields(read_case("canvas-equation.csv"), "answer") == ["10³", "1000", "10^3", "1000"]
    text = (CASES / "canvas-equation.csv").read_text().replace("<p>1000</p>", "<p>See <img src=a.png></p>")
    assert [isinstance(item, Failure) for item in parse_text(text)] == [False, True, False, False]


def create_word_key(paragraphs=(), rows=()):
    document = docx.Document()
    for text in ("Physics, spring term", *paragraphs):
        document.add_paragraph(text)
    for row in rows:
        table = document.tables[0] if document.tables else document.add_table(0, len(row))
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(data := io.BytesIO())
    return data.getvalue()


KEYS = {
    "table.docx": lambda: create_word_key(
        rows=[
            ["Aufgabe", "Erwartungshorizont", "BE"],
            [ICE, DENSE, "2"],
            [MASS, MATTER, ""],
            ["Summe", "", "3"],
        ]
    ),
    "numbered.docx": lambda: create_word_key([f"1. {ICE} (2 marks)", DENSE, f"2. {MASS}", MATTER]),
    "labelled.docx": lambda: create_word_key([f"{ICE} [2]", f"Answer: {DENSE}", MASS, f"Answer: {MATTER}"]),
    "table.odt": (CASES / "physics-key.odt").read_bytes,
    "key.csv": lambda: f"Frage;Antwort;Punkte\n{ICE};{DENSE};2\n{MASS};{MATTER};1\n".encode(),
}


@pytest.mark.parametrize("name", KEYS)
def test_upload_of_classes_with_their_key(name):
    text = f"Name,{ICE},{MASS}\nAnn,a,b\n".encode()
    tables = parse_uploads([("9a.csv", text), (name, KEYS[name]()), ("more.zip", create_zip(b_csv=text))])
    assert [table.name for table in tables] == ["9a", "b"]
    for table in tables:
        assert get_fields(table, "reference", "points") == [((DENSE,), 2), ((MATTER,), 1)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"essay.docx": create_word_key}, True),
        ({"essays.zip": lambda: create_zip(a_txt="An essay.")}, True),
        ({"essays.csv": lambda: b"name,text\nAnn,An essay.\n", "task.docx": create_word_key}, True),
        ({"9a.csv": lambda: f"Name,{ICE}\nAnn,a\n".encode(), "key.docx": create_word_key}, False),
        ({"9a.csv": (CASES / "school-year.csv").read_bytes}, False),
    ],
)
def test_upload_without_answers_is_told_from_other_faults(files, expected):
    with pytest.raises(InputError) as caught:
        parse_uploads([(name, create()) for name, create in files.items()])
    assert is_not_answer_table(caught.value) == expected


def test_context_and_stated_points_reach_every_row_and_survive_export():
    text = (
        f"question,passage,mark scheme,answer\n{ICE},Ice text.,Any two from: air; cold; light,a\n{ICE},,,b\n"
    )
    for data in (text.encode(), export_grades(text, "xlsx")[0]):
        assert get_fields(parse_answers(data), "context", "points") == [("Ice text.", 2)] * 2


@pytest.mark.parametrize(
    "label",
    [
        "Erreichte Punkte gesamt",
        "Total points earned",
        "Ø pro Aufgabe",
        "Anzahl richtig",
        "% correct",
        "Σ",
        "Gesamtergebnis",
    ],
)
def test_qualified_summary_label_is_no_student(label):
    table = parse_text(f"Name;{ICE};Mark\nAnn;a;1\n{label};;14\n")
    assert get_fields(table, "student", "points") == [("Ann", 1)]


def test_mark_of_a_blank_answer_does_not_set_the_points():
    assert get_fields(parse_text(f"Name,{ICE},Mark\nAnn,a,2\nTally,,14\n"), "points") == [2, 2]


@pytest.mark.parametrize("years", [("K", "2"), ("9th", "10th"), ("7a", "7b"), ("Year 7", "")])
def test_school_year_labels_raise_an_open_question(years):
    text = f"Name,Grade,{ICE}\nAnn,{years[0]},a\nBen,{years[1]},b\n"
    assert catch_open_question(parse_text, text).setting == "mark"
    assert get_fields(parse_text(text, mark="none"), "mark") == [None, None]


def test_german_school_year_column_is_no_question():
    table = parse_text(f"Name;Jahrgangsstufe;{ICE}\nAnn;7;a\n")
    assert get_fields(table, "question") == [ICE]
    assert get_note_codes(table.notes) == ["table.columns_not_graded"]


@pytest.mark.parametrize("ditto", ["〃", '""""', "dto."])
def test_ditto_mark_repeats_the_student(ditto):
    text = f"student,question,answer\nAnn,Why?,a\n{ditto},How?,b\nBen,Why?,c\n{ditto},How?,d\n"
    assert get_fields(parse_text(text), "student") == ["Ann", "Ann", "Ben", "Ben"]


@pytest.mark.parametrize(
    "suffix", ["– 2 Punkte", "2 P.", "/2", "___ / 2 BE", "(max. 2 Punkte)", "(out of 2)", "( /2)", "[2]"]
)
def test_points_suffix_is_parsed_and_ignored_in_key_matching(suffix):
    table = parse_text(f"Name;{ICE} {suffix}\nAnn;a\n", f"question,reference\n{ICE},{DENSE}\n")
    assert get_fields(table, "reference", "points") == [((DENSE,), 2)]


@pytest.mark.parametrize("question", ["Simplify 6 /2", "Round 7.5 points", "Explain a line through 2 points"])
def test_number_in_a_question_is_no_points_suffix(question):
    assert get_fields(parse_text(f"Name;{question}\nAnn;a\n"), "points") == [1]


@pytest.mark.parametrize("header", ["Score (%)", "Bewertung %", "Bewertung (Prozent)"])
def test_percent_header_scales_the_marks(header):
    table = parse_text(f"student;question;answer;points;{header}\nAnn;Why?;a;4;100\nBen;Why?;b;4;12,5\n")
    assert get_fields(table, "mark") == [4, 0.5]


@pytest.mark.parametrize("header", ["Mark (out of 4)", "Punkte (max. 4)", "Score (0-4)"])
def test_mark_header_states_the_points(header):
    for text in (
        f"student;question;answer;{header}\nAnn;Why?;a;1\nBen;Why?;b;2\n",
        f"Name;{ICE};{header}\nAnn;a;1\nBen;b;2\n",
    ):
        assert get_fields(parse_text(text), "mark", "points") == [(1, 4), (2, 4)]


def test_percent_sign_in_a_question_does_not_scale_its_score():
    question = "What is the share (%)"
    table = parse_text(f"Start time,Name,{question},Points - {question}\n9:00,Ann,a,1\n")
    assert get_fields(table, "mark", "points") == [(1, 1)]


def test_scores_without_a_maximum_raise_an_open_question_if_the_key_differs():
    header = f"ID,Startzeit,Fertigstellungszeit,Name,{ICE},Punkte – {ICE}\n"
    text, key = f"{header}1,9:00,9:10,Ann,a,1\n", f"question,reference,points\n{ICE},{DENSE},2\n"
    assert catch_open_question(parse_text, text, key).setting == "changed_points"
    assert get_fields(parse_text(text, key, changed_points="rescale"), "mark", "points") == [(2, 2)]
    assert get_fields(parse_text(text, key, changed_points="keep"), "mark", "points") == [(1, 2)]
    assert get_fields(parse_text(f"{text}2,9:00,9:10,Ben,b,2\n", key), "mark") == [1, 2]


@pytest.mark.parametrize("summary", ["Anlagen: x.jpg (312 Bytes)", "Angehängte Dateien: Scan 1.pdf (1,2 MB)"])
def test_attachment_summary_is_detected_under_any_label(summary):
    (failure,) = parse_text(f"question;answer\nWhy?;{summary}\n")
    assert isinstance(failure, Failure)
    assert "table.answer_attached" in get_codes(failure)


@pytest.mark.parametrize(
    "header",
    [
        "Nachname, Vorname",
        "Name & Surname",
        "Student’s name",
        "Name of student",
        "Name und Klasse",
        "1. Name",
        "Who are you?",
    ],
)
def test_other_name_headers_identify_the_student(header):
    table = parse_text(f"Timestamp;{header};{ICE}\n9:00;Ann Lee;a\n")
    assert get_fields(table, "student", "question") == [("Ann Lee", ICE)]


@pytest.mark.parametrize(
    "header", ["Name the class", "Who are you?", "2. Name a gas", "4. Pupil", "Name the student"]
)
def test_question_that_resembles_a_name_header_is_graded(header):
    table = parse_text(f"Timestamp;Name;{header}\n9:00;Ann;a\n")
    assert get_fields(table, "student", "question") == [("Ann", header)]


def test_subtotal_rows_are_no_question():
    table = parse_text("student,question,answer,mark\nAnn,Sum,4,1\nAnn,Total,,1\nBen,Sum,,0\nBen,Total,,0\n")
    assert get_fields(table, "student", "question") == [("Ann", "Sum"), ("Ben", "Sum")]
    assert get_note_codes(table.notes) == ["table.subtotal_rows"]


def test_result_columns_are_no_questions():
    table = parse_text(f"Name,{ICE},Percent,Endnote\nAnn,a,70%,3\n")
    assert get_fields(table, "question") == [ICE]
    assert get_note_codes(table.notes) == ["table.columns_not_graded"]


@pytest.mark.parametrize("note", ["nicht teilgenommen", "hat gefehlt", "Absent (ill)", "Did not attend."])
def test_absence_note_is_no_attempt(note):
    table = parse_text(f"Name;{ICE}\nAnn;a\nBen;{note}\n")
    assert (get_fields(table, "student"), [student.name for student in table.absent_students]) == (
        ["Ann"],
        ["Ben"],
    )


@pytest.mark.parametrize(
    "header", ["Why (2 points)?", "(2 P) Why?", "Why? (2 points) *", "Why? [2] (required)"]
)
def test_points_prefix_and_required_marker_are_ignored_in_key_matching(header):
    table = parse_text(f"Name;{header}\nAnn;a\n", f"question,reference\nWhy?,{DENSE}\n")
    assert get_fields(table, "reference", "points") == [((DENSE,), 2)]
