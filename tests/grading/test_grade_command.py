import csv
import json

import pytest

ICE, DENSE = "Why does ice float?", "Ice is less dense than water."


def write_table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return path


def parse_records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.model
def test_one_answer_as_json(run):
    answer = "Because it is less dense than water."
    result = run("grade", "--question", ICE, "--reference", DENSE, "--answer", answer, "--format", "json")
    (record,) = parse_records(result)
    assert result.returncode == 0
    assert (record["label"], record["mark"], record["reference"]) == ("correct", 1, [DENSE])
    assert "less dense" in record["focus"][0]["text"]
    assert record.keys() >= {"student", "probabilities", "score", "points", "confidence", "missing", "group"}


@pytest.mark.usefixtures("fake_engine")
def test_one_answer_is_shown_under_whole_headers(run):
    shown = run("grade", "--question", "Why is it?", "--reference", "heat", "--answer", "because").stdout
    assert shown.splitlines()[2].split() == ["Answer", "Mark", "Verdict", "Review"]


@pytest.mark.model
def test_the_example_class_is_shown_by_question(run, examples):
    result = run("grade", examples / "class.csv")
    assert result.returncode == 0
    assert result.stdout.count("12 answers in") == 3
    assert "Wrong idea, 3 answers: Weil die Erde im Sommer näher an der Sonne ist." in result.stdout
    assert "1 marked by you" in result.stderr


@pytest.mark.usefixtures("fake_engine")
def test_students_text_stays_text_in_the_terminal(run, tmp_path):
    rows = [("[/bold]Al", ICE, DENSE, "\x1b[2J[red]cold"), ("Bo", ICE, DENSE, "")]
    result = run(
        "grade", write_table(tmp_path / "a.csv", ("student", "question", "reference", "answer"), *rows)
    )
    assert "[/bold]Al" in result.stdout
    assert "[red]cold" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.model
def test_missing_references_leave_a_key_to_fill_in(run, tmp_path):
    answers = write_table(tmp_path / "quiz.csv", ("question", "answer"), (ICE, "less dense"), (ICE, "cold"))
    key = tmp_path / "quiz-key.csv"
    result = run("grade", answers, "--format", "json")
    assert result.returncode == 1
    assert ["no reference" in record["error"] for record in parse_records(result)] == [True, True]
    assert result.stderr.count(ICE) == 1
    assert ICE in key.read_text(encoding="utf-8")

    filled = write_table(key, ("question", "reference", "points"), (ICE, DENSE, 2)).read_bytes()
    assert f"--key {key}" in run("grade", answers).stderr
    assert key.read_bytes() == filled
    result = run("grade", answers, "--key", key, "--format", "json")
    assert (result.returncode, [record["mark"] for record in parse_records(result)]) == (0, [2, 0])


@pytest.mark.model
def test_marks_written_into_our_table_are_kept_and_our_suggestions_are_not_taken_for_marks(run, tmp_path):
    rows = [(name, ICE, DENSE, text) for name, text in (("Al", "air"), ("Bo", "air"), ("Cy", "cold"))]
    answers, grades = (
        write_table(tmp_path / "a.csv", ("name", "question", "reference", "Text"), *rows),
        tmp_path / "g.csv",
    )
    assert run("grade", answers, "--answer-column", "Text", "-o", grades).returncode == 0
    header, *rows = csv.reader(grades.read_text(encoding="utf-8-sig").splitlines())
    rows[0][header.index("mark")] = "0,5"
    again = parse_records(run("grade", write_table(grades, header, *rows), "--format", "json"))
    assert [record["marked_by"] for record in again] == ["teacher", "model", "model"]
    assert [record["mark"] for record in again[:2]] == [0.5, 0.5]


@pytest.mark.usefixtures("fake_engine")
def test_the_extension_picks_a_page(run, tmp_path):
    one = ("--question", ICE, "--reference", DENSE, "--answer", "<b>cold")
    assert run("grade", *one, "-o", tmp_path / "class.html").returncode == 0
    assert "&lt;" in (tmp_path / "class.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("fake_engine")
def test_full_agreement_reviews_every_answer(run):
    one = ("--question", ICE, "--reference", DENSE, "--answer", "It is less dense than water.")
    assert parse_records(run("grade", *one, "--agreement", "1", "--format", "json"))[0]["needs_review"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "give a table"),
        (("--question", ICE, "--answer", "cold"), "--reference"),
        (("a.csv", "--reference", DENSE), "--key"),
        (("a.csv", "--agreement", "95"), "--agreement"),
        (("a.csv", "-o", "grades.pdf"), ".xlsx"),
        (("a.csv", "-o", "a.csv"), "overwritten"),
        (("a.csv", "--model", "nowhere"), "not a rhema model"),
        (("a.csv", "--hide-scheme"), "--format handback"),
        (("a.csv", "--step", "0"), "step"),
        (("b.csv",), "b.csv"),
    ],
)
def test_a_wrong_call_names_its_cause(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "a.csv", ("question", "reference", "answer"), (ICE, DENSE, "cold"))
    result = run("grade", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
