"""The exports of learning platforms, and the key that they need."""

import io

import pytest
from table_helpers import ICE, MASS, get_codes

from rhema.errors import InputError
from rhema.formats.answers import parse_answers, parse_key
from rhema.formats.answers.key import write_key_template

MOODLE = f"""\
Last name,First name,Email address,Status,Grade/2.00,Question 1,Response 1,Right answer 1,\
Question 2,Response 2,Right answer 2
Ash,Ann,ann@example.org,Finished,Not yet graded,{ICE},It is LESS dense,-,{MASS},'-5 kg,Amount of matter
Bell,Bo,bo@example.org,Finished,0.00,{ICE},-,-,{MASS},,Amount of matter
"""
BARE_MOODLE = (
    'Nachname,Vorname,E-Mail-Adresse,"Bewertung/2,00",Antwort 1,Antwort 2\nAsh,Ann,a@example.org,-,a,b\n'
)


def parse_text(text, key=None):
    return parse_answers(text.encode(), parse_key(key.encode()) if key else ())


def get_rows(table):
    return [(item.student, item.question, item.answer, item.points, item.mark) for item in table]


def get_references(table):
    return [item.reference for item in table]


def test_moodle():
    table = parse_text(MOODLE)
    assert table.layout == "Moodle quiz responses"
    assert get_rows(table) == [
        ("Ann Ash", ICE, "It is LESS dense", 1, None),
        ("Ann Ash", MASS, "-5 kg", 1, None),
        ("Bo Bell", ICE, "", 1, None),
        ("Bo Bell", MASS, "", 1, None),
    ]
    assert get_references(table) == [(), ("Amount of matter",)] * 2
    assert [question.text for question in table.unkeyed] == [ICE]


def test_moodle_without_questions_takes_them_from_the_key():
    table = parse_text(BARE_MOODLE, f"Nr;Frage;Musterlösung;Punkte\n2;{MASS};Matter;1,5\n1;{ICE};Dense;\n")
    assert get_rows(table) == [("Ann Ash", ICE, "a", 1, None), ("Ann Ash", MASS, "b", 1.5, None)]
    assert get_references(table) == [("Dense",), ("Matter",)]


def test_random_questions_match_by_text_and_never_by_number():
    text = f"Name,Question 1,Response 1\nAnn,{ICE},a\nBo,{MASS},b\n"
    table = parse_text(text, "question,reference\n1,Dense\n")
    assert get_references(table) == [(), ()]
    assert table.notes[0].code == "table.key_row_unused"
    assert get_references(parse_text(text, f"question,reference\n{MASS},Matter\n")) == [(), ("Matter",)]


def test_moodles_grades_report_says_what_to_download():
    with pytest.raises(InputError, match="Responses report"):
        parse_text(
            "Last name,First name,Email address,Grade/2.00,Q. 1 /1.00\nAsh,Ann,a@example.org,1.00,1.00\n"
        )


def test_canvas_classic():
    table = parse_text(
        'name,id,sis_id,section,section_id,submitted,attempt,"501: Why does\nice float?",2.0,'
        f"502: {MASS},2.0,"
        "n correct,n incorrect,score\nAnn Ash,11,007,9b,3,1 March,1,Lighter,0.0,Matter,2.0,1,1,2.0\n"
        "Bo Bell,12,008,9b,3,1 March,1,,,,0.0,0,1,0.0\nCy Cole,13,009,9b,3,1 March,1,,,,,0,0,0.0\n",
        f"question,reference\n{ICE},Dense\n502: {MASS},Matter\n",
    )
    answers = list(table)
    assert table.layout == "Canvas classic quiz"
    assert get_rows(answers) == [
        ("Ann Ash", "Why does\nice float?", "Lighter", 2, None),
        ("Ann Ash", MASS, "Matter", 2, 2),
        ("Bo Bell", MASS, "", 2, None),
    ]
    assert get_references(answers) == [("Dense",), ("Matter",), ("Matter",)]
    assert [student.name for student in table.absent_students] == ["Cy Cole"]


def test_canvas_new_quizzes():
    table = parse_text(
        f"Name,ID,SISID,Submitted,Attempt,ItemID,ItemType,{ICE},EarnedPoints,Status,ItemID,ItemType,{MASS},"
        "EarnedPoints,Status,NumberOfCorrect,PointsPossible,OverallScore\n"
        "Ann Ash,11,007,x,1,5,essay,<p>Ice &lt; <b>water</b></p>,0.0,Not Graded,"
        "6,rich-fill-blank,a<b,0,Graded,0,3,0\n"
        "Bo Bell,12,008,x,1,5,essay,<p>Cold</p>,0.0,Graded,,,,,,0,2,0\n"
    )
    assert table.layout == "Canvas New Quizzes"
    assert get_rows(table) == [
        ("Ann Ash", ICE, "Ice < water", 1, None),
        ("Ann Ash", MASS, "a<b", 1, None),
        ("Bo Bell", ICE, "Cold", 1, 0),
    ]


def test_google_forms_quiz():
    table = parse_text(
        f"Timestamp,Total score,Your name,Your name [Score],Your name [Feedback],{ICE},{ICE} [Score],"
        f"{ICE} [Feedback]\n1/3/26,1.00 / 2,Ann,-- / 0,,Lighter,1.00 / 2,Good\n"
        "1/3/26,0.00 / 2,Bo,-- / 0,,Cold,-- / 2,\n",
        "question,reference\n1,Dense\n",
    )
    assert table.layout == "Google Forms"
    assert get_rows(table) == [("Ann", ICE, "Lighter", 2, 1), ("Bo", ICE, "Cold", 2, None)]
    assert get_references(table) == [("Dense",)] * 2


def test_german_google_forms_total_is_no_question_and_no_mark():
    table = parse_text(
        "Zeitstempel,E-Mail-Adresse,Punkte,Dichte\n1.3.26,a@example.org,0 / 2,Masse je Volumen\n"
    )
    assert get_rows(table) == [("a@example.org", "Dichte", "Masse je Volumen", 1, None)]


@pytest.mark.parametrize(
    "header",
    [
        "ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,Your name,Points - Your name,"
        "Feedback - Your name,{0},Points - {0},Feedback - {0}",
        "ID,Startzeit,Fertigstellungszeit,E-Mail,Name,Gesamtpunktzahl,Prüfungsfeedback,Name2,Punkte – Name,"
        "Feedback – Name,{0},Punkte – {0},Feedback – {0}",
    ],
)
@pytest.mark.parametrize("dash", [" - ", " – ", " — ", "  ", " ", ": ", " ? ", "\xa0-\xa0"])
def test_microsoft_forms(header, dash):
    header = header.replace(" – ", " - ").replace(" - ", dash)
    rows = "\n1,t,t,anonymous,,2,,Ann,,,Lighter,2,\n2,t,t,bo@example.org,Bo Bell,0,,bo,,,Cold,0,\n"
    table = parse_text(header.format(ICE) + rows)
    assert table.layout == "Microsoft Forms"
    assert get_rows(table) == [("Ann", ICE, "Lighter", 2, 2), ("Bo Bell", ICE, "Cold", 2, None)]


def test_a_question_that_starts_like_a_score_is_a_question():
    questions = [
        "Feedback - what does it do?",
        "Points on a line share what?",
        "Name (and explain) two forces.",
    ]
    table = parse_text(f"Start time,Name,{','.join(questions)}\nt,Ann,a,b,c\n")
    assert [(item.question, item.answer) for item in table] == list(zip(questions, "abc", strict=True))


@pytest.mark.parametrize(
    "key",
    [
        f"question,reference,points\n{ICE},Dense,2\n{ICE},Lighter,\n",
        "Question;Model answer;Marks\n why does  ice float ;Dense;2\n;Lighter;\n",
        "Frage,Antwort,Punkte\n1,Dense,2\nFrage 1,Lighter,2\n",
        f"Key for 9b\nquestion,question text,reference,reference 2,points\nQ1,1. {ICE},Dense,Lighter,2\n",
        '{"question": 1, "reference": ["Dense", "Lighter"], "points": 2}',
    ],
)
def test_ways_of_writing_a_key(key):
    table = parse_text(MOODLE, key)
    assert [(item.reference, item.points) for item in table][:2] == [
        (("Dense", "Lighter"), 2),
        (("Amount of matter",), 1),
    ]
    assert not table.unkeyed and not table.notes


def test_a_key_can_say_that_a_question_does_not_count():
    table = parse_text(
        f"Name,Which class are you in?,{ICE}\nAnn,9b,a\n", "question,reference,points\n1,,0\n2,Dense,\n"
    )
    assert get_rows(table) == [("Ann", ICE, "a", 1, None)]
    assert not table.unkeyed and table.notes[0].code == "table.question_excluded"


def test_a_number_never_overrules_another_wording():
    table = parse_text(MOODLE, "number,question,reference\n1,What is a volt?,Joule per coulomb\n")
    assert get_references(table)[0] == ()
    assert "What is a volt?" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"student,question,answer\nAnn,2. {ICE},a\nAnn,1. {MASS},b\n", [("two",), ("one",)]),
        (f"student,question,answer\nAnn,{MASS},a\nBo,{ICE},b\nBo,{MASS},c\n", [(), (), ()]),
        (f"Name,How are you today?,1. {ICE},2. {MASS}\nAnn,a,b,c\n", [(), ("one",), ("two",)]),
        (f"Name,Homeroom,{ICE},{MASS}\nAnn,a,b,c\n", [(), (), ()]),
        ("Name,Density,Mass.\nAnn,a,b\n", [("one",), ("two",)]),
        ("Name,Explain why.,Explain why.\nAnn,a,b\n", [("one",), ("two",)]),
    ],
)
def test_numbers_reach_only_the_question_that_they_surely_mean(text, expected):
    assert get_references(parse_text(text, "question,reference\n1,one\n2,two\n")) == expected


def test_questions_that_differ_in_a_letter_or_a_sign_keep_their_own_reference():
    questions = ["What is CO?", "What is Co?", "2+2?", "2-2?"]
    table = "question,answer\n" + "".join(f"{text},a\n" for text in questions)
    key = "question,reference\n" + "".join(f"{text},{text}\n" for text in questions)
    assert get_references(parse_text(table, key)) == [(text,) for text in questions]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("a,b\n1,2\n", "table.key_columns"),
        ("question,reference,points\n1,R,1\n1,S,2\n", "table.key_two_points"),
        ("question,reference\n1,a, b\n", "table.surplus_cells"),
        ("question,reference,points\n1,R,lots\n", "table.not_a_number"),
    ],
)
def test_a_key_that_cannot_be_used_is_refused(key, cause):
    with pytest.raises(InputError) as caught:
        parse_text(MOODLE, key)
    assert cause in get_codes(caught)


@pytest.mark.parametrize(
    "text", [MOODLE, BARE_MOODLE, "Name,-3 + 5 = ?,Explain why.,Explain why.\nAnn,2,a,b\n"]
)
def test_the_template_once_filled_in_is_a_key(text):
    stream = io.BytesIO()
    write_key_template(parse_text(text).questions, stream)
    template = stream.getvalue().decode()
    assert parse_text(text, template).unkeyed == parse_text(text).unkeyed != ()
    filled = parse_text(text, template.replace(",,\r\n", ",Filled in,2\r\n"))
    assert not filled.unkeyed and not filled.notes
    assert (next(iter(filled)).reference, next(iter(filled)).points) == (("Filled in",), 2)
