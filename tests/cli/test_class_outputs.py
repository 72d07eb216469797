"""Several classes, the question bank, grades and handbacks, through `rhema grade`."""

import io
import json
import shutil
import subprocess
import zipfile

import docx
import pypdfium2
import pytest
from lxml import html
from table_helpers import CASES, format_csv, parse_csv, read_sheet

from rhema.domain.boundaries import parse_boundaries
from rhema.errors import InputError

pytestmark = pytest.mark.usefixtures("fake_engine")

YEAST, CELL = "Name two products of fermentation in yeast.", "Name the site of respiration."
SCHEME = "ethanol / alcohol (1); carbon dioxide (1)"
KEY = [["question", "mark scheme"], [YEAST, SCHEME], [CELL, "mitochondria"]]
HEADER = ["student", "question", "answer", "mark", "comment"]
CLASSES = {
    "9a": [
        ["Ann Lee", YEAST, "alcohol and <b>water", "1", "Think of bubbles."],
        ["Ann Lee", CELL, "mitochondria", "1", ""],
        ["Bo Dahl", YEAST, "ethanol and carbon dioxide", "2", ""],
        ["Bo Dahl", CELL, "the powerhouse", "1", ""],
    ],
    "9b": [["Cy Roy", YEAST, "oxygen", "0", ""], ["Cy Roy", CELL, "Attachments: a.png (3 KB)", "", ""]],
}
GRADE_BOTH = ("grade", "9a.csv", "9b.csv", "--key", "key.csv", "--boundaries", "A=90,B=60,U=0")


@pytest.fixture(autouse=True)
def write_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"key": KEY, **{name: [HEADER, *rows] for name, rows in CLASSES.items()}}.items():
        (tmp_path / f"{name}.csv").write_text(format_csv(rows), newline="")


def extract_text(name, data):
    if name.endswith(".docx"):
        return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs)
    return " ".join(html.fromstring(data.decode()).find(".//main").text_content().split())


def read_sheets(path):
    with zipfile.ZipFile(path) as archive:
        return {
            name.rpartition(".")[0]: extract_text(name, archive.read(name)) for name in archive.namelist()
        }


@pytest.mark.parametrize("format", ["html", "docx"])
def test_each_student_gets_only_their_own_sheet(run, tmp_path, format):
    result = run(*GRADE_BOTH, "--format", format, "-o", "sheets.zip")
    sheets = read_sheets(tmp_path / "sheets.zip")
    assert list(sheets) == ["9a Ann Lee", "9a Bo Dahl", "9b Cy Roy"]
    ann = sheets["9a Ann Lee"]
    for expected in (
        "2 / 3",
        "Grade B",
        "alcohol and <b>water",
        "“alcohol”",
        "carbon dioxide",
        "Think of bubbles.",
    ):
        assert expected in ann
    assert not any(text in ann for text in ("Bo Dahl", "Cy Roy", "powerhouse"))
    assert "No total yet" in sheets["9b Cy Roy"] and "Grade" not in sheets["9b Cy Roy"]
    assert "waiting for your mark: Cy Roy" in result.stderr


@pytest.mark.parametrize("format", ["html", "docx"])
def test_hidden_scheme_is_on_no_sheet(run, tmp_path, format):
    run(*GRADE_BOTH, "--format", format, "--hide-scheme", "--language", "de", "-o", "sheets.zip")
    ann = read_sheets(tmp_path / "sheets.zip")["9a Ann Lee"]
    assert "Aspekt 1" in ann and "Note B" in ann
    assert "ethanol" not in ann and "carbon" not in ann


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_word_handback_has_a_page_for_each_student_in_libreoffice(run, tmp_path):
    run(*GRADE_BOTH, "-o", "sheets.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "sheets.docx"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    pages = pypdfium2.PdfDocument((tmp_path / "sheets.pdf").read_bytes())
    assert [page.get_textpage().get_text_range().split()[0] for page in pages] == ["Ann", "Bo", "Cy"]


def test_workbook_has_grades_a_grid_and_criteria_by_class(run, tmp_path):
    run(*GRADE_BOTH, "-o", "marks.xlsx")
    data = (tmp_path / "marks.xlsx").read_bytes()
    names = ("student", "section", "Q1", "Q2", "grade", "near boundary")
    assert [[row[name] for name in names] for row in read_sheet(data, "Students")][:2] == [
        ["Ann Lee", "9a", 1, 1, "B", "yes"],
        ["Bo Dahl", "9a", 2, 1, "A", "yes"],
    ]
    rates = [
        (row["met in 9a"], row["met in 9b"])
        for row in read_sheet(data, "Criteria")
        if "yeast" in row["question"]
    ]
    assert rates == [(1, 0), (0.5, 0)]


@pytest.mark.parametrize("format", ["text", "html", "csv"])
def test_reports_carry_criteria_and_comments(run, format):
    output = run(*GRADE_BOTH, "--format", format).stdout
    assert "Think of bubbles." in output
    assert {"text": "9a 50%, 9b 0%", "html": "Criteria met", "csv": "✗ carbon dioxide (0)"}[format] in output


def test_bank_supplies_the_scheme_and_the_marks_of_the_first_class(run, tmp_path):
    assert run("grade", "9a.csv", "--key", "key.csv", "--bank", "bank.json").returncode == 0
    assert not any(text in (tmp_path / "bank.json").read_text() for text in ("Ann", "bubbles"))
    (tmp_path / "9c.csv").write_text(f"Name,{YEAST},{CELL}\nDi,ethanol,the powerhouse\n")
    run("grade", "9c.csv", "--bank", "bank.json", "-o", "9c.xlsx")
    # The workbook needs neither the bank nor the key for its references.
    assert {row["reference"] for row in read_sheet((tmp_path / "9c.xlsx").read_bytes(), "Answers")} == {
        SCHEME,
        "mitochondria",
    }
    result = run("grade", "9c.csv", "--bank", "bank.json", "--format", "json")
    grades = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(grade["mark"], grade["points"]) for grade in grades] == [(1, 2), (1, 1)]
    assert not grades[1]["needs_review"]


def test_toml_key_grades_like_the_table_that_it_came_from(run):
    run("scheme", "key.csv", "-o", "key.toml")
    tables = [
        parse_csv(run("grade", "9a.csv", "--key", key, "--format", "csv").stdout.encode())
        for key in ("key.csv", "key.toml")
    ]
    columns = [tables[0][0].index(name) for name in ("points", "criteria")]
    first, second = ([[row[index] for index in columns] for row in table] for table in tables)
    assert first == second and first[1][0] == "2"


def test_open_question_names_its_option_and_grades_nothing(run, fake_engine):
    result = run("grade", CASES / "school-year.csv")
    assert (result.returncode, result.stdout, fake_engine.answers) == (2, "", [])
    assert "--mark-column" in result.stderr and '"Grade", "none"' in result.stderr
    assert run("grade", CASES / "school-year.csv", "--mark-column", "none").returncode == 0


@pytest.mark.parametrize("command", ["grade", "focus"])
@pytest.mark.model
def test_encoding_option(run, command):
    assert "Jšrg" in run(command, CASES / "macintosh.csv").stderr
    assert "Jörg" in run(command, CASES / "macintosh.csv", "--encoding", "mac_roman").stdout


@pytest.mark.parametrize("command", ["train grade", "train focus", "evaluate grade", "evaluate focus"])
def test_encoding_option_reaches_the_corpus_reader(run, tmp_path, command):
    result = run(*command.split(), CASES / "macintosh.csv", "-o", tmp_path / "output", "--encoding", "utf-99")
    assert result.returncode == 2
    assert "utf-99" in result.stderr


@pytest.mark.parametrize(
    ("text", "marks", "grade", "is_near"),
    [
        ("A=80,B=65,C=50,U=0", 32, "A", True),
        ("A=80,B=65,C=50,U=0", 31, "B", True),
        ("A=80,B=65,C=50,U=0", 30, "B", False),
        ("A=80,B=65,C=50,U=0", 0, "U", False),
        ("pass=20,5p; fail=0", 20.5, "pass", True),
        ("1-6", 34, "1", True),
        ("15-0", 40, "15", False),
        ("ihk", 19.5, "5", True),
    ],
)
def test_boundaries_out_of_40(text, marks, grade, is_near):
    boundaries = parse_boundaries(text)
    assert (boundaries.get_grade(marks, 40), boundaries.is_near_boundary(marks, 40)) == (grade, is_near)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("A,B", "invalid"),
        ("A=80,B=65", "no_lowest_grade"),
        ("A=80,B=80,U=0", "duplicate"),
        ("A=18,B=15,U=0", "unit_unclear"),
        ("A=120,U=0", "above_100"),
    ],
)
def test_unusable_boundaries_are_refused(text, key):
    with pytest.raises(InputError) as caught:
        parse_boundaries(text)
    assert caught.value.code == f"boundaries.{key}"
