"""`--resume`, on the fake engine."""

import shutil
import signal
import stat
import subprocess
import sys
import zipfile
from itertools import islice
from pathlib import Path

import pytest

from rhema import Document, Failure, InputError
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY
from rhema.runs import journal
from rhema.runs.job import Job, deserialize_item, serialize_item

pytestmark = pytest.mark.usefixtures("fake_engine")

# The command, which sends itself a signal when it asks for its sixth result.
KILLED_SCRIPT = f"""
import itertools, os, sys
sys.path.append({str(Path(__file__).parent.parent)!r})
from fake_engines import install_fake_engine
from rhema.cli.app import main
from rhema.runs.job import Job
def run(job, items, run=Job.run):
    yield from itertools.islice(run(job, items), 5)
    os.kill(os.getpid(), signal_number)
signal_number = int(sys.argv.pop(1))
install_fake_engine()
Job.run = run
main()
"""


@pytest.fixture
def interrupt(run, monkeypatch):
    """Run a command, and press Ctrl-C after four results."""

    def run_until_interrupt(job, items, original=Job.run):
        yield from islice(original(job, items), 4)
        raise KeyboardInterrupt

    def call(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(Job, "run", run_until_interrupt)
            result = run(*arguments)
        assert "add --resume" in result.stderr
        return result

    return call


def read_tree(directory):
    """Every file below a directory. Office files and zips are unpacked, as they hold the time of writing."""
    contents = {}
    for path in (path for path in directory.rglob("*") if path.is_file()):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                data = {name: archive.read(name) for name in archive.namelist() if "core.xml" not in name}
                data.pop("word/comments.xml", None)
        else:
            data = path.read_bytes()
        contents[path.relative_to(directory)] = data
    return contents


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the name of a redirection")
@pytest.mark.parametrize(
    ("command", "is_redirected", "signal_name"),
    [("essay", True, "SIGKILL"), ("grade", False, "SIGKILL"), ("essay", False, "SIGTERM")],
)
def test_killed_run_resumes_and_leaves_only_output(
    run, essays, answers, tmp_path, command, is_redirected, signal_name
):
    output = tmp_path / "out" / "results.jsonl"
    output.parent.mkdir()
    arguments = [command, essays if command == "essay" else answers, "--format", "json"]
    script = [sys.executable, "-c", KILLED_SCRIPT, str(signal.Signals[signal_name].value), *arguments]
    with (output if is_redirected else tmp_path / "log").open("wb") as stream:
        killed = subprocess.run(script + ["-o", output] * (not is_redirected), stdout=stream, check=False)
    assert killed.returncode == {"SIGKILL": -9, "SIGTERM": 143}[signal_name]
    leftovers = set(output.parent.iterdir()) - {output}
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in leftovers} == {0}
    if signal_name == "SIGTERM":
        assert leftovers == {journal.get_journal_path(output)}

    # What a shell's redirection received is not in the output registry.
    resumed = run(*arguments, "-o", output, "--resume", *["--overwrite"] * is_redirected)
    uninterrupted = run(*arguments)
    assert "taken over from the unfinished run: 5." in resumed.stderr
    assert (resumed.returncode, output.read_text()) == (1, uninterrupted.stdout)
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize(
    ("command", "name", "format"),
    [
        ("essay", "o.csv", "csv"),
        ("essay", "o.html", "html"),
        ("essay", "o.zip", "aif"),
        ("essay", "returned", "docx"),
        ("essay", "labels/", "brat"),
        ("focus", "o.csv", "csv"),
        ("grade", "o.jsonl", "json"),
        ("grade", "o.xlsx", "xlsx"),
        ("grade", "o.csv", "canvas"),
    ],
)
@pytest.mark.model
def test_resumed_output_equals_uninterrupted_output(
    run, interrupt, essays, answers, tmp_path, command, name, format
):
    call = [command, essays if command == "essay" else answers, "--format", format, "-o"]
    unbroken = run(*call, f"{tmp_path}/one/{name}")
    interrupt(*call, f"{tmp_path}/two/{name}")
    resumed = run(*call, f"{tmp_path}/two/{name}", "--resume")
    assert "taken over from the unfinished run: 4." in resumed.stderr
    assert resumed.returncode == unbroken.returncode
    assert read_tree(tmp_path / "two") == read_tree(tmp_path / "one") != {}


def test_only_changed_items_are_recomputed(run, interrupt, essays, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_LOOKAHEAD_ITEMS", 1)
    interrupt("essay", essays, "-o", tmp_path / "o.jsonl")
    essays.write_text(essays.read_text().replace("ban uniforms", "allow uniforms"))
    resumed = run("essay", essays, "-o", tmp_path / "o.jsonl", "--resume")
    assert "run: 3. The input has changed since, so 1 did not fit." in resumed.stderr
    assert (tmp_path / "o.jsonl").read_text() == run("essay", essays, "--format", "json").stdout


def test_changed_marks_and_agreement_keep_results(run, interrupt, answers, tmp_path):
    interrupt("grade", answers, "-o", tmp_path / "o.jsonl")
    answers.write_text(answers.read_text().replace('"mark": 1', '"mark": 0'))
    call = ["grade", answers, "--agreement", 0.7, "--format", "json"]
    assert "unfinished run: 4.\n" in run(*call, "-o", tmp_path / "o.jsonl", "--resume").stderr
    assert (tmp_path / "o.jsonl").read_text() == run(*call).stdout


def test_changed_language_or_model_is_refused(run, interrupt, essays, tmp_path):
    model = shutil.copytree(SHIPPED_MODELS_DIRECTORY / "essay-en", tmp_path / "model")
    call = ["essay", essays, "--model", model, "-o", tmp_path / "o.csv"]
    interrupt(*call)
    refused = run(*call, "--resume", "--language", "en")
    assert (refused.returncode, "another --language" in refused.stderr) == (2, True)
    settings = (model / "model.json").read_text()
    (model / "model.json").write_text(settings + " ")
    assert "another model" in run(*call, "--resume").stderr
    (model / "model.json").write_text(settings)
    assert "unfinished run: 4." in run(*call, "--resume").stderr


def test_run_without_resume_starts_afresh(run, interrupt, essays, tmp_path):
    interrupt("essay", essays, "-o", tmp_path / "out/o.csv")
    again = run("essay", essays, "-o", tmp_path / "out/o.csv")
    assert "Starting afresh" in again.stderr and "taken over" not in again.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["o.csv"]


def test_journal_in_input_directory_is_ignored(run, interrupt, essays, tmp_path):
    interrupt("essay", tmp_path, "-o", tmp_path / "o.csv")
    assert journal.get_journal_path(tmp_path / "o.csv").exists()
    resumed = run("essay", tmp_path, "-o", tmp_path / "o.csv", "--resume")
    assert "unfinished run: 4." in resumed.stderr
    assert "rhema-" not in (tmp_path / "o.csv").read_text()


def test_resume_without_journal_starts_run(run, essays, tmp_path):
    assert "from the beginning" in run("essay", essays, "-o", tmp_path / "o.csv", "--resume").stderr
    assert "Give the same -o" in run("essay", essays, "--resume").stderr


def test_output_name_too_long_for_journal_is_written(run, essays, tmp_path):
    output = tmp_path / f"{'o' * 250}.csv"
    run("essay", essays, "-o", output)
    assert sorted(tmp_path.iterdir()) == [essays, output]


def test_short_failed_run_leaves_no_files(run, essays, tmp_path):
    assert run("essay", essays, "-o", tmp_path / "o.ann").returncode == 2
    assert list(tmp_path.iterdir()) == [essays]


def test_damaged_or_busy_journal_is_reported(run, essays, tmp_path):
    output = tmp_path / "o.csv"
    with journal.resumable(Job("essay"), iter, output, resume=False):
        assert "Another run is writing" in run("essay", essays, "-o", output).stderr
    journal.get_journal_path(output).write_text("no journal at all " * 100)
    assert "Delete it to start afresh" in run("essay", essays, "-o", output, "--resume").stderr


def test_items_and_results_survive_serialization():
    document = Document("1", "We should walk, because it is healthy. Half a pair \ud83d stays in the text.")
    failure = Failure("2", InputError("runs.busy", path="a").message)
    for item in (document, failure, *Job("essay").run([document])):
        assert deserialize_item(serialize_item(item)) == item
    assert deserialize_item(serialize_item(failure)).code == "runs.busy"
