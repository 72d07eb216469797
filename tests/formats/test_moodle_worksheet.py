"""Each rule is one of Moodle's importer (mod/assign/feedback/offline) or of its submission downloader."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from rhema.domain.essay import Essay, Feedback
from rhema.domain.rubric import Assessment, attach_assessment
from rhema.errors import InputError
from rhema.formats.essays.moodle_worksheet import read_worksheet, write_worksheet
from rhema.formats.essays.reader import read_essays

CASES = Path(__file__).parents[1] / "data/documents/cases"
HEADER = (
    "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Last modified (grade),Feedback comments\n"
)
FEEDBACK = "<p>Next step: Give a reason.</p>"


def create_essay(directory="Ann Lee_11", message="Give a reason.", total=None):
    essay = Essay(
        f"{directory}_assignsubmission_file/a.txt", "en", "A", feedback=(Feedback("next_step", (), message),)
    )
    return attach_assessment(essay, Assessment(total=total, max_points=12))


def fill(sheet, *essays):
    """Return the rows, and the codes of the failures and the notes."""
    stream, notes = io.BytesIO(), []
    failures = write_worksheet(
        essays, read_worksheet(sheet if isinstance(sheet, bytes) else sheet.encode()), stream, notes
    )
    rows = list(csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")))
    return rows[1:], [*(item.code for item in failures), *(n.parameters.get("cause", n).code for n in notes)]


def test_imported_cells_are_otherwise_unchanged():
    sheet = (
        HEADER
        + 'Participant 11,Ann Lee,07.50,10,Yes,-,Good!\nParticipant 1,Bo,,10,Yes,-,"- See me,\nplease"\n'
    )
    rows, codes = fill(sheet, create_essay())
    assert (rows, codes) == (
        [
            ["Participant 11", "Ann Lee", "07.50", "10", "Yes", "-", f"Good!{FEEDBACK}"],
            ["Participant 1", "Bo", "", "10", "Yes", "-", "- See me,\nplease"],
        ],
        [],
    )
    assert fill(sheet.replace("Good!", f"Good!{FEEDBACK}"), create_essay())[0] == rows


@pytest.mark.parametrize(
    ("directory", "code"),
    [
        ("Ann Lee_9", "worksheet.no_participant"),
        ("Bo Lee_11", "worksheet.name_mismatch"),
        ("Lee Ann-Marie ONeil_11", None),
        ("Participant_11", None),
    ],
)
def test_participant_matching(directory, code):
    (row,), codes = fill(HEADER + "Participant 11,Ann-Marie O'Neil Lee,,10,Yes,-,\n", create_essay(directory))
    assert (row[-1], codes) == (("", [code]) if code else (FEEDBACK, []))


def test_team_feedback_goes_to_its_members():
    essays = [replace(create_essay(), id=item.id) for item in read_essays([CASES / "moodle-teams.zip"])]
    rows, codes = fill(
        (CASES / "moodle-teams-worksheet.csv").read_bytes(), *essays, create_essay("Team Green_12")
    )
    assert [row[-1] for row in rows] == [FEEDBACK, "", FEEDBACK]
    assert codes == ["worksheet.no_group"] * 2


@pytest.mark.parametrize(
    ("cells", "expected_grade", "code"),
    [
        (",100.00,Yes", "75.00", None),
        (',"10,00",Yes', "7,50", None),
        ("75,100,Yes", "75", None),
        ("60,100,Yes", "60", "worksheet.already_graded"),
        (",100,No", "", "worksheet.locked"),
        (",,Yes", "", "worksheet.no_maximum"),
    ],
)
def test_grade(cells, expected_grade, code):
    (row,), codes = fill(HEADER + f"Participant 11,Ann Lee,{cells},-,\n", create_essay(total=9))
    assert (row[2], codes) == (expected_grade, [code] if code else [])


def test_formulas_are_escaped():
    sheet = HEADER.replace("\n", ",Online text\n") + "Participant 11,Ann Lee,,10,Yes,-,=2+2,=1+1\n"
    (row,), _ = fill(sheet, create_essay(message="x;=1+1;<b>"))
    assert row[-2:] == ["<p>=2+2</p><p>Next step: x;&#61;1+1;&lt;b&gt;</p>", "'=1+1"]


def test_german_dates_are_reported():
    sheet = (
        "ID;Vollständiger Name;Bewertung;Zuletzt geändert (Bewertung);Feedback als Kommentar\r\n"
        "Teilnehmer/in11;Jörg;1,5;Montag, 3. März 2025, 14:05;\r\n"
    )
    (row,), codes = fill(sheet.encode("cp1252"), create_essay("Jörg_11"))
    assert (row[1], row[2], row[-1], codes[-1]) == ("Jörg", "1,5", FEEDBACK, "worksheet.unparsed_dates")


def test_missing_columns():
    assert fill("Identifier,Feedback comments\nParticipant 11,\n")[1] == [
        "worksheet.required_columns_missing"
    ]
    with pytest.raises(InputError) as error:
        read_worksheet(b"Identifier,Grade\nParticipant 1,\n")
    assert error.value.code == "worksheet.no_feedback_column"
