import json
import os
import sys
import zipfile
from functools import partial

import pytest

from rhema.cli.common import format_message
from rhema.cli.destination import MODEL_FILE_PATTERNS, Destination
from rhema.errors import RhemaError
from rhema.i18n import Message

pytestmark = pytest.mark.usefixtures("fake_engine")
ESSAY = "Schools should start later. Pupils need more sleep. Tired pupils learn less than rested ones."


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text(
        "student,question,reference,answer\nAda,Why is it cold?,The sun is low,The sun is low\n"
        "Ben,Why is it cold?,The sun is low,Snow\n"
    )
    (tmp_path / "essays").mkdir()
    for name in ("ada", "ben"):
        (tmp_path / "essays" / f"{name}.txt").write_text(ESSAY)


def assert_refused(result, code, path):
    assert result.returncode == 2
    assert format_message(Message(code, path=path)) in result.stderr


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ("grade class.csv -o marks.xlsx", "marks.xlsx"),
        ("essay essays -o report.html", "report.html"),
        ("essay essays --format docx -o out.zip", "out.zip"),
        ("essay essays --format docx -o out/", "out/ben.docx"),
        ("essay essays --format brat -o out/", "out/ben.ann"),
    ],
)
def test_only_unchanged_output_is_replaced(run, tmp_path, fake_engine, arguments, written):
    assert run(*arguments.split()).returncode == 0
    assert run(*arguments.split()).returncode == 0
    (tmp_path / written).write_text("edited")
    call_count = len(fake_engine.answers + fake_engine.essays)
    result = run(*arguments.split())
    assert_refused(result, "cli.output_changed", written)
    assert "--overwrite" in result.stderr
    assert len(fake_engine.answers + fake_engine.essays) == call_count
    assert (tmp_path / written).read_text() == "edited"
    assert run(*arguments.split(), "--overwrite").returncode == 0
    assert (tmp_path / written).read_bytes() != b"edited"
    assert not list(tmp_path.rglob("*.rhema-*"))


def test_unknown_files_are_refused(run, tmp_path):
    assert_refused(
        run("essay", "essays/ben.txt", "-o", "essays/ada.txt"), "cli.output_unknown", "essays/ada.txt"
    )
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr("ada.txt", ESSAY)
    result = run("essay", "class.zip", "--format", "text", "-o", "essays/")
    assert_refused(result, "cli.output_unknown", "essays/ada.txt")
    assert (tmp_path / "essays/ada.txt").read_text() == ESSAY


def test_overwrite_never_replaces_input_or_read_only_file(run, tmp_path, monkeypatch):
    assert_refused(
        run("grade", "class.csv", "-o", "class.csv", "--overwrite"), "cli.output_is_input", "class.csv"
    )
    with (tmp_path / "class.csv").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert_refused(
            run("grade", "-", "-o", "class.csv", "--overwrite"), "cli.output_is_input", "class.csv"
        )
    run("grade", "class.csv", "-o", "marks.csv")
    (tmp_path / "marks.csv").chmod(0o444)
    assert_refused(
        run("grade", "class.csv", "-o", "marks.csv", "--overwrite"), "cli.output_read_only", "marks.csv"
    )


def test_failed_run_keeps_previous_output(run, tmp_path):
    run("essay", "essays", "-o", "out.jsonl")
    (tmp_path / "broken.docx").write_bytes(b"PK\x03\x04")
    assert run("essay", "broken.docx", "-o", "out.jsonl").returncode == 1
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [record["text"] for record in records] == [ESSAY, ESSAY]


def test_file_edited_during_run_is_kept(tmp_path):
    path = tmp_path / "marks.csv"
    with pytest.raises(RhemaError) as error, Destination(path).open() as stream:
        stream.write(b"suggestions")
        path.write_text("marks")
    assert (error.value.code, path.read_text()) == ("cli.output_unknown", "marks")


def test_partial_output_is_private_and_symlinks_are_followed(tmp_path):
    (tmp_path / "link.csv").symlink_to("target.csv")
    with Destination(tmp_path / "link.csv").open() as stream:
        stream.write(b"text")
        assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("*.rhema-*")] == [0o700]
    assert (tmp_path / "target.csv").read_text() == "text"


def test_unusable_state_directory_does_not_stop_run(run, monkeypatch):
    monkeypatch.setenv("RHEMA_STATE", os.devnull)
    assert run("grade", "class.csv", "-o", "marks.csv").returncode == 0
    assert_refused(run("grade", "class.csv", "-o", "marks.csv"), "cli.output_unknown", "marks.csv")


def test_errors_follow_locale(run, monkeypatch):
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    assert "ist eine Eingabe" in run("grade", "class.csv", "-o", "class.csv").stderr


def test_nested_option_is_shown_with_choices():
    cause = Message("cli.output_busy", path="a", option="--mark-column", choices=["Note", "Score"])
    text = format_message(Message("cli.output_not_writable", path="a", cause=cause))
    assert text.endswith('Use --mark-column with one of: "Note", "Score".')


def test_directory_keeps_other_files_and_loses_stale_failure_list(run, tmp_path):
    arguments = ["essay", "essays", "--format", "docx", "-o", "out/"]
    (tmp_path / "essays/broken.docx").write_bytes(b"PK\x03\x04")
    assert run(*arguments).returncode == 1
    assert (tmp_path / "out/not-done.csv").exists()
    (tmp_path / "essays/broken.docx").unlink()
    for name in ("notes.txt", "._ada.docx"):
        (tmp_path / "out" / name).write_text("not ours")
    assert run(*arguments).returncode == 0
    assert set(os.listdir("out")) == {"ada.docx", "ben.docx", "notes.txt", "._ada.docx"}  # noqa: PTH208


def test_model_directory_is_registered_after_training(tmp_path):
    create_destination = partial(Destination, tmp_path, patterns=MODEL_FILE_PATTERNS)
    with create_destination().write_in_place():
        (tmp_path / "CARD.md").write_text("trained")
    create_destination()
    (tmp_path / "CARD.md").write_text("edited")
    with pytest.raises(RhemaError) as error:
        create_destination()
    assert error.value.code == "cli.output_changed"
