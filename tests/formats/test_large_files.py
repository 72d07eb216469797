"""Files that are read in blocks and wait on disk. The sizes at which that starts are made tiny."""

import io
import json
import random
import zipfile

import openpyxl
import pytest

from rhema import Answer, Document, Failure, InputError, spill
from rhema.domain.answer import LABELS
from rhema.domain.grade import Grade
from rhema.formats.answers import parse_answers, read_answers
from rhema.formats.essays import rows as essay_rows
from rhema.formats.essays.reader import read_essays
from rhema.formats.grades import write_grades
from rhema.formats.io import decoding
from rhema.formats.tables import rows
from rhema.text.spans import Span


@pytest.fixture
def shrink(monkeypatch):
    def apply():
        monkeypatch.setattr(spill, "MAX_IN_MEMORY_ITEMS", 2)
        monkeypatch.setattr(spill, "_CHUNK_SIZE", 3)
        monkeypatch.setattr(decoding, "BLOCK_BYTES", 150)
        monkeypatch.setattr(essay_rows, "BLOCK_BYTES", 150)

    return apply


def table_text(end="\n"):
    """Umlauts come late, quotes span lines or never close, and an address is on one row of a student only."""
    pick = random.Random(0).choice
    texts = ["less dense", '"two\nlines, ""quoted"""', "cold", "air"]
    lines = ["student,email,question,answer,reference,mark"] + [
        f"S{at % 13},{f's{at}@example.org' * (at < 13)},Q{at // 13}?,{pick(texts)},R,{at % 2 or ''}"
        for at in range(39)
    ]
    return end.join([*lines, 'Jürgen,,Q1?,"größer,R,', "Zoë,,Q1?,a,b,c,d,e", "Page 1", ""])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_in_blocks_is_read_as_a_whole_one(shrink, tmp_path, encoding, end):
    expected = parse_answers(table_text(end).encode())
    (tmp_path / "a.csv").write_bytes(table_text(end).encode(encoding))
    shrink()
    table = read_answers(tmp_path / "a.csv")
    assert isinstance(table.entries, spill.DiskBackedList)
    assert list(table.entries) == expected.entries
    assert (table.entries[-3].answer, table.entries[20].student.email) == ('"größer', "s7@example.org")
    assert table.entries[4:30:5] == expected.entries[4:30:5]


def made_up(item):
    if isinstance(item, Failure):
        return item
    wrong = len(item.answer) < 5
    return Grade(
        **{name: getattr(item, name) for name in ("id", "student", "question", "reference", "answer")},
        label="incorrect" if wrong else "correct",
        probabilities=dict.fromkeys(LABELS, 0.2),
        score=0.5,
        mark=1 - wrong,
        suggestion=1 - wrong,
        confidence=0.5,
        needs_review=item.answer == "air",
        focus=(Span.of(item.answer, 0, 2),),
        group=len(item.answer),
    )


@pytest.mark.parametrize("format", ["csv", "xlsx", "moodle", "canvas"])
def test_grades_that_waited_on_disk_are_written_alike(shrink, format):
    def written():
        table, stream = parse_answers(table_text().encode()), io.BytesIO()
        notes = write_grades(map(made_up, table), stream, format, table)
        if format != "xlsx":
            return notes, stream.getvalue()
        with zipfile.ZipFile(stream) as book:
            return {name: book.read(name) for name in book.namelist() if name.startswith("xl/")}

    expected = written()
    shrink()
    assert written() == expected


def test_essays_are_given_out_before_their_file_is_read_to_its_end(shrink, tmp_path):
    lines = b"".join(b'{"text": "Essay %d"}\n' % at for at in range(50))
    (tmp_path / "e.jsonl").write_bytes(lines + b"{\n")
    (tmp_path / "e.json").write_text(json.dumps([{"text": f"Essay {at}"} for at in range(50)], indent=1))
    shrink()
    expected = [Document(str(at + 1), f"Essay {at}") for at in range(50)]
    *read, failure = read_essays([tmp_path / "e.jsonl"])
    assert read[:40] == expected[:40] and failure.id == "51"
    assert list(read_essays([tmp_path / "e.json"])) == expected


def test_a_file_on_disk_may_have_more_rows_than_a_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 10)
    (tmp_path / "a.csv").write_text("question,answer\n" + "Why does ice float?,It is light.\n" * 100)
    assert len(read_answers(tmp_path / "a.csv")) == 100
    (tmp_path / "a.csv").write_text("question,answer\n" + "a,b\n" * 100)
    with pytest.raises(InputError, match="limit of"):
        read_answers(tmp_path / "a.csv")


@pytest.mark.model
def test_parquet_is_read_and_written_as_json_lines_are(run, tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    asked = {"question": "Name a noble gas.", "reference": ["Argon", "Neon"], "answer": "It is argon."}
    records = [asked | {"student": 417, "mark": mark} for mark in (float("nan"), 1.0, 5.0)]
    parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    assert next(iter(read_answers(tmp_path / "a.parquet"))) == Answer(
        "Name a noble gas.", "It is argon.", ("Argon", "Neon"), "1", "417"
    )
    text = "I think we should ban cars, because they make our air dirty."
    parquet.write_table(pyarrow.table({"id": ["a", "b"], "text": [text, None]}), tmp_path / "e.parquet")
    for command, source in (("grade", "a"), ("focus", "a"), ("essay", "e")):
        run(command, tmp_path / f"{source}.parquet", "-o", tmp_path / "o.parquet")
        lines = run(command, tmp_path / f"{source}.parquet", "--format", "json").stdout.splitlines()
        written = parquet.read_table(tmp_path / "o.parquet").to_pylist()
        assert written
        for row, line in zip(written, lines, strict=True):
            assert row == dict.fromkeys(row) | json.loads(line)


def test_a_damaged_or_swollen_parquet_file_is_refused(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    (tmp_path / "a.parquet").write_text("question,answer\na,b\n")
    with pytest.raises(InputError, match="not Parquet"):
        read_answers(tmp_path / "a.parquet")
    parquet.write_table(pyarrow.table({"answer": pyarrow.repeat("a", 2_000_000)}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="limit of"):
        read_answers(tmp_path / "a.parquet")


def test_windows_text_with_such_signs_is_still_read():
    answer = "Šimon und Hašek sagen„nein“ für 5 €."
    assert next(iter(parse_answers(f"Frage;Antwort\nWarum?;{answer}\n".encode("cp1252")))).answer == answer


def test_a_hidden_sheet_is_named(run, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("9b")):
        sheet.append(["question", "answer"])
        sheet.append(["Why?", "Because."])
    book["9b"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    table = read_answers(tmp_path / "a.xlsx")
    assert (len(table), table.notes) == (1, ('The sheet "9b" is hidden, so it was not read.',))
    assert table.notes[0] in run("essay", tmp_path / "a.xlsx", "--column", "answer").stderr
