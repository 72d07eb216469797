"""Each reader and writer, reports included. The library's and the web app's times leave the model out."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import httpx2

from benchmarks import tables
from benchmarks.speed.desk import start_project, start_server, upload_file
from benchmarks.speed.inputs import ROOT, Inputs, load_own_essays
from benchmarks.speed.measure import (
    collect_results,
    format_duration,
    print_note,
    print_row,
    print_table_header,
    run_command,
    time_call,
)
from benchmarks.speed.versus import map_essays
from rhema.domain.essay import Essay
from rhema.formats.answers import parse_answers
from rhema.formats.essays.reader import read_essays
from rhema.formats.essays.writer import EXTENSIONS, WRITERS, write_essays_zip
from rhema.formats.grades import GRADE_FORMATS, write_grades
from rhema.formats.tables.csv_writer import write_csv
from rhema.projects.essay_exports import ESSAY_FORMATS
from rhema.projects.quiz_exports import QUIZ_FORMATS
from rhema.report.terminal.grades import render_grades, write_view

_DOCUMENT_DIRECTORY = ROOT / "tests/data/documents"
_DOCUMENTS: dict[str, Callable[[str], bytes]] = {
    "txt": str.encode,
    "md": str.encode,
    "html": lambda text: "".join(f"<p>{line}</p>" for line in text.splitlines()).encode(),
    "docx": lambda _: (_DOCUMENT_DIRECTORY / "tracked.docx").read_bytes(),
    "odt": lambda _: (_DOCUMENT_DIRECTORY / "tracked.odt").read_bytes(),
    "pdf": lambda _: (_DOCUMENT_DIRECTORY / "justified.pdf").read_bytes(),
}


def _filter_installed(names: Sequence[str]) -> list[str]:
    return [name for name in names if name != "parquet" or find_spec("pyarrow")]


def _create_essay_file(format: str, essays: Sequence[Essay]) -> tuple[str, bytes]:
    stream = io.BytesIO()
    if format in _DOCUMENTS:
        with zipfile.ZipFile(stream, "w") as archive:
            for essay in essays:
                archive.writestr(f"{essay.id}.{format}", _DOCUMENTS[format](essay.text))
    elif format == "csv":
        write_csv([["id", "text"], *([essay.id, essay.text] for essay in essays)], stream)
    else:
        _write_essays(format, essays, stream)
    return "essays" + (
        ".zip" if format in (*_DOCUMENTS, "brat") else EXTENSIONS[format][0]
    ), stream.getvalue()


def _write_essays(format: str, essays: Sequence[Essay], stream: io.BytesIO) -> None:
    write_essays_zip(essays, format, stream) if format == "brat" else WRITERS[format](essays, stream)


def _create_answer_file(format: str, rows: list[list[str]]) -> tuple[str, bytes]:
    return f"answers.{format.replace('json', 'jsonl')}", tables.PLAIN[format][0](rows)


def _print_step(name: str, work: Callable[[int], object], command_seconds: float, web: float | None) -> None:
    work(0)  # Imports and templates.
    small, large = (time_call(work, n)[0] for n in (1, 2))
    print_row(
        name,
        format_duration(small),
        format_duration(large),
        f"{large / small:.1f}x",
        format_duration(command_seconds),
        format_duration(web) if web else "",
    )


def _print_header(items: str, size: int, command_seconds: str, web: int) -> None:
    columns = (
        f"library, {size:,}",
        f"library, {10 * size:,}",
        "ratio",
        f"command line, {command_seconds}",
        f"web, {web:,}",
    )
    print_table_header(f"Files of {items}", "step", *columns)


def _time_export(http: httpx2.Client, project: str, kind: str, format: str) -> float | None:
    # The desk exports a gradebook only after its suggestions have been accepted.
    offered = format in (QUIZ_FORMATS if kind == "quiz" else ESSAY_FORMATS) and format != "moodle"
    return (
        time_call(http.post, f"/api{project}/export/{kind}", data={"format": format})[0] if offered else None
    )


def _time_essay_formats(inputs: Inputs, http: httpx2.Client, directory: Path) -> None:
    size = inputs.choose_size(20, 2)
    mapped = map_essays(load_own_essays("en", inputs.choose_size(10, 2)))
    sets = [
        [replace(mapped[index % len(mapped)], id=f"e{index}") for index in range(n)]
        for n in (1, size, 10 * size)
    ]
    _print_header("essays", size, "1", size)
    for format in _filter_installed([*_DOCUMENTS, "csv", "json", "parquet", "brat", "conll", "aif"]):
        files = [_create_essay_file(format, essays) for essays in sets]
        paths = [directory / f"{n}-{name}" for n, (name, _) in enumerate(files)]
        for path, (_, data) in zip(paths, files, strict=True):
            path.write_bytes(data)
        command_seconds = run_command("essay", paths[0]).seconds
        web = time_call(upload_file, http, *files[1])[0] if format != "parquet" else None
        _print_step(
            f"read {format}",
            lambda n, paths=paths: collect_results(read_essays([paths[n]])),
            command_seconds,
            web,
        )
    project = start_project(http, upload_file(http, *_create_essay_file("json", sets[1])))
    (path := directory / "essay.txt").write_text(mapped[0].text, "utf-8")
    for format in _filter_installed(list(WRITERS)):
        command_seconds = run_command("essay", path, "--format", format).seconds
        web = _time_export(http, project, "essays", format)
        _print_step(
            f"write {format}",
            lambda n, f=format: _write_essays(f, sets[n], io.BytesIO()),
            command_seconds,
            web,
        )


def _time_answer_formats(inputs: Inputs, http: httpx2.Client, directory: Path) -> None:
    size = inputs.choose_size(1000, 50)
    sets = [tables.make_rows(n) for n in (10, size, 10 * size)]
    # The model reads each different answer once, and these are one a question.
    identical_rows = [[*cells[:3], "it is less dense", *cells[4:]] for cells in sets[1]]
    _print_header("answers", size, f"{size:,}", size)
    for format in tables.PLAIN:
        files = [_create_answer_file(format, rows) for rows in sets]
        name, data = _create_answer_file(format, identical_rows)
        (path := directory / name).write_bytes(data)
        command_seconds, web = (
            run_command("grade", path, "--format", "json").seconds,
            time_call(upload_file, http, *files[1])[0],
        )
        _print_step(
            f"read {format}",
            lambda n, files=files: collect_results(parse_answers(files[n][1])),
            command_seconds,
            web,
        )
    parsed_tables = [parse_answers(tables.write_plain_csv(rows)) for rows in sets]
    grades = [[tables.make_grade(item, index) for index, item in enumerate(each)] for each in parsed_tables]

    def write(format: str, n: int) -> None:
        if format == "text":
            write_view(render_grades(grades[n]), io.BytesIO())
        else:
            write_grades(grades[n], io.BytesIO(), format, parsed_tables[n])

    (path := directory / "answers.csv").write_bytes(tables.write_plain_csv(identical_rows))
    project = start_project(http, upload_file(http, path.name, path.read_bytes()))
    # Canvas's gradebook needs the ids of Canvas's own export.
    for format in _filter_installed([name for name in ("text", *GRADE_FORMATS) if name != "canvas"]):
        command_seconds, web = (
            run_command("grade", path, "--format", format).seconds,
            _time_export(http, project, "quiz", format),
        )
        _print_step(f"write {format}", partial(write, format), command_seconds, web)


def run_formats(inputs: Inputs) -> None:
    with start_server() as http, tempfile.TemporaryDirectory() as directory:
        _time_essay_formats(inputs, http, Path(directory))
        _time_answer_formats(inputs, http, Path(directory))
    print_note(
        "The command line's times are whole processes, in which the model reads one essay or ten answers."
    )
