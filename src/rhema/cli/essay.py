"""`rhema essay`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli.destination import FAILURES_FILE_NAME, Destination
from rhema.cli.running import Cluster, Resume, open_job_step
from rhema.errors import Failure, RhemaError

if TYPE_CHECKING:
    from rhema.domain.essay import Essay
    from rhema.formats.essays.moodle_worksheet import Worksheet

Format = Literal[
    "text", "json", "parquet", "csv", "docx", "html", "moodle", "brat", "conll", "aif", "argdown", "dot"
]


def essay(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            readable=False,
            help="Text, Word, PDF or HTML files, tables, JSON lines, folders or zips; - for stdin.",
        ),
    ],
    output_name: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write here. The extension picks the format. A folder or a .zip gets one file an essay.",
        ),
    ] = None,
    overwrite: common.Overwrite = False,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="An outline by default; csv is an overview of the class."),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fill the feedback into this Moodle grading worksheet."),
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="The previous drafts. Show what changed, and which feedback is open."
        ),
    ] = None,
    rubric: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Show the passages for each criterion. 'argumentative' is built in."
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of a table that holds the essays.")
    ] = None,
    encoding: common.Encoding = None,
    language: common.Language = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
    resume: Resume = False,
    cluster: Cluster = None,
) -> None:
    """Map the argument of each essay: its thesis, claims and premises, with feedback for the student."""
    from rhema.formats.essays.directory_writer import check_output_directory
    from rhema.formats.essays.reader import count_essays, read_listed_files
    from rhema.formats.essays.writer import EXTENSIONS, is_directory_output, write_essays
    from rhema.formats.files import STDIN
    from rhema.formats.io.decoding import normalize_encoding
    from rhema.formats.io.file_listing import list_files
    from rhema.runs.job import Job

    output = Path(output_name) if output_name else None
    as_directory = output_name is not None and output_name.endswith(("/", os.sep))  # Path drops the slash.
    output_format = _choose_format(format, output, as_directory, worksheet)
    files = list_files(paths)
    previous_files = list_files([previous] if previous else [])
    inputs = [entry[1] for entry in (*files, *previous_files) if isinstance(entry, tuple)]
    if encoding:
        normalize_encoding(encoding)
    sheet = _load_worksheet(worksheet, encoding) if worksheet else None
    apply_rubric = _load_rubric(rubric, encoding, language) if rubric else None
    patterns: list[str] = []
    if output and not worksheet and (as_directory or is_directory_output(output, output_format)):
        check_output_directory(output, [path for path in inputs if path != STDIN])
        patterns = [FAILURES_FILE_NAME, f"*{EXTENSIONS[output_format][0]}"]
        patterns += ["*.txt", "*.conf"] if output_format == "brat" else []
    destination = Destination(output, [*inputs, worksheet, rubric], overwrite=overwrite, patterns=patterns)
    if output and patterns:
        output.mkdir(parents=True, exist_ok=True)  # The checkpoint is kept inside it.
    is_terminal = output in (None, STDIN) and sys.stdout.isatty()
    total, failure_counter = count_essays(files), common.FailureCounter()
    job = Job("essay", language, engine, model)
    drafts = list(job.run(read_listed_files(previous_files, column, encoding))) if previous else None
    if drafts and all(isinstance(draft, Failure) for draft in drafts) and isinstance(drafts[0], Failure):
        raise RhemaError("error.prefixed", prefix=drafts[0].id, cause=drafts[0].error)
    with open_job_step(job, total, output, resume, cluster) as step, destination.stage() as staged_path:
        results = destination.track(step(read_listed_files(files, column, encoding)))
        if not is_terminal:
            results = common.show_progress(results, "Essays", total)
        if drafts is not None:
            from rhema.argument.draft_diff import compare_classes
            from rhema.spill import collect_items

            results = compare_classes(drafts, collect_items(results), common.print_message)
        results = failure_counter.watch(apply_rubric(results) if apply_rubric else results)
        if is_terminal and sys.stderr.isatty():  # The screen shows each failure already.
            results = (result for result in results if not isinstance(result, Failure))
        if sheet:
            _fill_worksheet(results, sheet, staged_path, failure_counter)
        else:
            write_essays(results, output_format, staged_path, as_directory=bool(patterns))
    failure_counter.finish()


def _choose_format(
    format: str | None, output: Path | None, as_directory: bool, worksheet: Path | None
) -> str:
    from rhema.formats.essays.writer import infer_format

    inferred_format = infer_format(output) if output else None
    if worksheet:
        if format not in (None, "moodle", "csv") or inferred_format not in (None, "csv"):
            raise RhemaError("worksheet.output_not_csv")
        return "moodle"
    if format == "moodle":
        raise RhemaError("worksheet.required")
    if output_format := format or inferred_format:
        return output_format
    if output and (output.suffix or as_directory or output.is_dir()):
        raise RhemaError("essay_file.unknown_output_format", path=output)
    return "text"


def _load_rubric(
    path: Path, encoding: str | None, language: str | None
) -> Callable[[Iterable[Essay | Failure]], Iterator[Essay | Failure]]:
    from rhema.argument.rubric import apply_rubric
    from rhema.formats.rubrics import read_rubric

    rubric = read_rubric(path, encoding, language=language or common.get_terminal_language())
    return partial(apply_rubric, rubric=rubric)


def _load_worksheet(path: Path, encoding: str | None) -> Worksheet:
    from rhema.formats.essays.moodle_worksheet import read_worksheet
    from rhema.formats.files import prefix_errors_with_path, read_bytes

    with prefix_errors_with_path(path):
        return read_worksheet(read_bytes(path), encoding)


def _fill_worksheet(
    results: Iterable[Essay | Failure], sheet: Worksheet, output: Path | None, counter: common.FailureCounter
) -> None:
    from rhema.formats.essays.moodle_worksheet import write_worksheet
    from rhema.formats.files import open_output

    notes: list[str] = []
    with open_output(output) as stream:
        list(counter.watch(write_worksheet(results, sheet, stream, notes)))
    for note in notes:
        common.print_message(note)
