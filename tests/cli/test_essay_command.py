"""`rhema essay` from files to results."""

import csv
import io
import json
import sys
import textwrap
import zipfile
from pathlib import Path

import docx
import pytest

from rhema.i18n import Message

DOCUMENTS = Path(__file__).parents[1] / "data/documents"
ESSAY = (DOCUMENTS / "english.txt").read_text("utf-8").strip()


def parse_records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def get_graph(record):
    """Return what must not depend on the file that an essay came in."""
    assert record["components"]
    assert all(record["text"][c["start"] : c["end"]] == c["text"] for c in record["components"])
    components = [(c["type"], c["text"].split()) for c in record["components"]]
    return components, [(r["source"], r["target"], r["type"]) for r in record["relations"]]


@pytest.fixture
def essay(tmp_path):
    (tmp_path / "ann.txt").write_text(ESSAY, "utf-8")
    return tmp_path / "ann.txt"


@pytest.mark.model
def test_every_kind_of_file_gives_the_same_graph(run, essay):
    paragraphs = ESSAY.split("\n\n")
    wrapped = "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in paragraphs)
    essay.with_name("wrapped.txt").write_bytes(wrapped.replace("\n", "\r\n").encode("utf-16"))
    essay.with_name("marked.md").write_text("# " + wrapped.replace("safer", "**safer**"), "utf-8")
    essay.with_name("page.html").write_text("".join(f"<p>{paragraph}" for paragraph in paragraphs), "utf-8")
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(essay.with_name("word.docx"))
    result = run("essay", essay.parent, DOCUMENTS / "indented.pdf", "--format", "json")
    assert result.returncode == 0
    assert [get_graph(record) for record in parse_records(result)] == [
        get_graph(parse_records(result)[0])
    ] * 6


@pytest.mark.model
def test_name_greeting_and_sources_of_a_word_file_are_no_components(run, tmp_path):
    above = ["Sam Lee", "Class 9b", "12 March 2026", "Dear Principal,"]
    below = ["Sincerely,", "Sam", "Works Cited", "Orr, Kim. Why Schools Should Start Later. Leeds, 2019."]
    body = ESSAY.split("\n\n")[1:]
    document = docx.Document()
    for paragraph in above + body + below:
        document.add_paragraph(paragraph)
    document.save(tmp_path / "sam.docx")
    (record,) = parse_records(run("essay", tmp_path / "sam.docx", "--format", "json"))
    start, end = record["text"].index(body[0]), record["text"].index("Sincerely,")
    assert record["components"]
    assert all(
        start <= item["start"] < item["end"] <= end for item in (*record["components"], *record["parts"])
    )


@pytest.mark.model
def test_the_outline_is_the_default(run, examples):
    result = run("essay", examples / "essay-en.txt")
    assert (result.returncode, result.stderr) == (0, "")
    assert "Thesis: secondary schools should start at nine o'clock\n" in result.stdout
    assert "Counter-claim: " in result.stdout
    assert "“a later start would improve the relationship" in " ".join(result.stdout.split())


def test_unreadable_files_fail_individually(run, essay, fake_engine):
    essay.with_name("a.pdf").write_bytes(b"%PDF-1.4")
    essay.with_name("blank.txt").write_bytes(b"")
    essay.with_name("long.txt").write_text("so " * 60_000)
    result = run("essay", essay.parent, "--format", "json")
    broken, ann, blank, long = parse_records(result)
    assert result.returncode == 1
    assert broken == {"id": "a.pdf", "error": Message("file.damaged")}
    assert (ann["text"], blank["error"]) == (ESSAY, Message("essay_file.empty"))
    assert "limit" in long["error"]
    assert [line.partition(":")[0] for line in result.stderr.splitlines()] == [
        "a.pdf",
        "blank.txt",
        "long.txt",
    ]


@pytest.mark.parametrize(
    ("piped", "expected"),
    [
        ("Hi 😊\r\n", [("stdin", "Hi 😊\r\n")]),
        ('{"id": "a", "text": "Grüße"}\n{"text": ""}\n', [("a", "Grüße"), ("2", "")]),
    ],
)
def test_standard_input(piped, expected, run, fake_engine, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    result = run("essay", "-", "--format", "json")
    assert [(record["id"], record["text"]) for record in parse_records(result)] == expected


def test_encoding_option(run, fake_engine, essay):
    essay.write_bytes("Jörg is right.".encode("mac_roman"))
    message = run("essay", essay).stderr
    assert all(text in message for text in ("Windows-1252", "Jšrg", "--encoding"))
    result = run("essay", essay, "--encoding", "mac_roman", "--format", "json")
    assert (parse_records(result)[0]["text"], result.stderr) == ("Jörg is right.", "")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("o.JSONL", b'{"id": "ann.txt"'),
        ("o.txt", b"ann.txt"),
        ("o.csv", b"\xef\xbb\xbfid,student"),
        ("o.docx", b"PK"),
        ("o.html", b"<!doctype html>"),
        ("o.ann", b"T1\t"),
        ("o.conll", b"1\tShould"),
        ("o.aif", b'{"nodes"'),
        ("o.argdown", b"# ann"),
        ("o.dot", b"digraph"),
    ],
)
def test_the_extension_picks_the_format(run, fake_engine, essay, name, start):
    result = run("essay", essay, "-o", essay.with_name(name))
    assert (result.returncode, result.stdout) == (0, "")
    assert essay.with_name(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "ann.txt"], "is an input"),
        (["--format", "docx", "-o", "."], "holds inputs"),
        (["-o", "out.xyz"], "--format"),
        (["--encoding", "klingon"], "klingon"),
        (["--previous", "missing.txt"], "missing.txt"),
        (["--rubric", "missing.csv"], "missing.csv"),
        (["--format", "moodle"], "--worksheet"),
        (["--worksheet", "ann.txt", "-o", "out.csv"], "Feedback comments"),
        (["--worksheet", "ann.txt", "-o", "out.docx"], "CSV"),
    ],
)
def test_invalid_options_write_nothing(run, essay, options, cause, monkeypatch):
    monkeypatch.chdir(essay.parent)
    result = run("essay", ".", *options)
    assert result.returncode == 2
    assert cause in result.stderr
    assert [path.read_text("utf-8") for path in essay.parent.iterdir()] == [ESSAY]


def test_trailing_slash_selects_a_directory(run, fake_engine, essay):
    assert run("essay", essay, "--format", "dot", "-o", f"{essay.parent}/graphs/").returncode == 0
    assert [path.name for path in essay.with_name("graphs").iterdir()] == ["ann.dot"]


def test_moodle_round_trip(run, fake_engine, examples, tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(examples / "essay-en.txt", "Ann Lee_4711_assignsubmission_file/essay.txt")
        archive.writestr("Bo Orr_9_assignsubmission_file/essay.txt", "Hello")
    sheet = tmp_path / "grades.csv"
    sheet.write_text("Identifier,Full name,Feedback comments\nParticipant 4711,Ann Lee,\n")
    assert run("essay", tmp_path / "class.zip", "--worksheet", sheet, "-o", sheet).returncode == 2
    result = run("essay", tmp_path / "class.zip", "--worksheet", sheet)
    (row,) = csv.DictReader(io.StringIO(result.stdout))
    assert row["Feedback comments"].startswith("<p>Strength: ")
    assert result.returncode == 1
    assert "no participant 9" in result.stderr
