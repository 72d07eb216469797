"""Output of mapped essays, in each format."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO

from rich.console import Console

from rhema.domain.essay import Essay
from rhema.domain.submission_name import get_student_name
from rhema.errors import Failure, RhemaError
from rhema.formats.essays import directory_writer
from rhema.formats.essays.overview import write_overview
from rhema.formats.files import STDIN, atomic_write, open_output
from rhema.formats.graphs.aif import write_aif
from rhema.formats.graphs.argdown import write_argdown
from rhema.formats.graphs.brat_writer import format_ann_file, generate_brat_files, write_brat
from rhema.formats.graphs.conll_writer import write_conll
from rhema.formats.graphs.dot import write_dot
from rhema.formats.io.jsonl import SUFFIXES, Record, to_plain, write_records
from rhema.formats.io.parquet import write_parquet
from rhema.report.terminal.essay_assessment import print_assessment
from rhema.report.terminal.outline import print_outline
from rhema.spill import collect_items

Results = Iterable[Essay | Failure]
Writer = Callable[[Results, IO[bytes]], None]

#: The extensions that pick each format. The first is the one we give to a file.
EXTENSIONS: Mapping[str, tuple[str, ...]] = {
    "text": (".txt",),
    "json": SUFFIXES,
    "parquet": (".parquet",),
    "csv": (".csv",),
    "docx": (".docx",),
    "html": (".html", ".htm"),
    "brat": (".ann",),
    "conll": (".conll", ".dat"),
    "aif": (".aif",),
    "argdown": (".argdown", ".ad"),
    "dot": (".dot", ".gv"),
}


def infer_format(path: Path) -> str | None:
    return next((name for name, extensions in EXTENSIONS.items() if path.suffix.lower() in extensions), None)


def write_essays(
    results: Results,
    format: str,
    output: Path | None,
    inputs: Sequence[Path] = (),
    *,
    as_directory: bool = False,
) -> None:
    """Write to a file, to standard output, or one file an essay to a directory or a zip.

    No file in `inputs` is replaced.
    """
    if output and (as_directory or is_directory_output(output, format)):
        directory_writer.check_output_directory(output, inputs)
        if format == "brat":
            _write_brat_directory(results, output)
        else:
            directory_writer.write_directory(_generate_files(results, format), output, inputs)
    elif output and output.suffix.lower() == ".zip":
        with atomic_write(output, inputs) as stream:
            write_essays_zip(results, format, stream)
    else:
        with open_output(output, inputs) as stream:
            WRITERS[format](results, stream)


def write_essays_zip(results: Results, format: str, stream: IO[bytes]) -> None:
    """Write a zip of what a directory would hold."""
    failures: list[Failure] = []
    if format == "brat":
        files = generate_brat_files(_use_stems_as_ids(results, failures))
    else:
        files = _generate_files(results, format)
    directory_writer.write_zip(chain(files, directory_writer.generate_failures_file(failures)), stream)


def _generate_files(results: Results, format: str) -> Iterator[tuple[str, bytes]]:
    """A student's own HTML file is a handback, not a class report."""
    writer = _write_html_handbacks if format == "html" else WRITERS[format]
    return directory_writer.generate_essay_files(results, writer, EXTENSIONS[format][0])


def is_directory_output(output: Path, format: str) -> bool:
    is_new = output != STDIN and not output.exists() and not output.suffix
    return output.is_dir() or (is_new and format in ("docx", "brat"))


def _write_brat_directory(results: Results, directory: Path) -> None:
    failures: list[Failure] = []

    def iter_collected() -> Iterator[Essay]:
        """Write nothing until all are mapped: annotations from a killed run would block `--resume`."""
        yield from collect_items(_use_stems_as_ids(results, failures))

    write_brat(iter_collected(), directory)
    directory_writer.write_directory(directory_writer.generate_failures_file(failures), directory, ())


def _use_stems_as_ids(results: Results, failures: list[Failure]) -> Iterator[Essay]:
    for essay in directory_writer.partition_failures(results, failures):
        yield replace(essay, id=directory_writer.get_file_stem(essay.id))


def to_record(result: Essay | Failure) -> Record:
    """Return the JSON object of a result, without the fields that are None."""
    student = get_student_name(result.id)
    record = {"id": result.id, "student": student, **to_plain(result)}
    return {key: value for key, value in record.items() if value is not None}


def _write_json(results: Results, stream: IO[bytes]) -> None:
    write_records(map(to_record, results), stream)


def _write_parquet(results: Results, stream: IO[bytes]) -> None:
    """The first essay's type gives the schema, which has an assessment only with a rubric."""
    results, lookahead = tee(results)
    essay_type = next((type(result) for result in lookahead if isinstance(result, Essay)), Essay)
    del lookahead  # It would keep every result in memory.
    write_parquet(map(to_record, results), essay_type, stream)


def _write_outline(results: Results, stream: IO[bytes]) -> None:
    text = io.TextIOWrapper(stream, encoding="utf-8")
    try:
        console = Console(file=text, width=None if stream.isatty() else 100)
        for result in results:
            print_outline(result, console, get_student_name(result.id))
            if isinstance(result, Essay):
                print_assessment(result, console)
    finally:
        text.detach()


def _write_docx(results: Results, stream: IO[bytes]) -> None:
    from rhema.report.docx import render_essays_docx  # python-docx is slow to import.

    if stream.isatty():
        raise RhemaError("file.binary_output", format="Word", option="--output")
    stream.write(render_essays_docx(results))


def _write_html(results: Results, stream: IO[bytes]) -> None:
    from rhema.report.essay_html import write_essays_html

    write_essays_html(results, stream)


def _write_html_handbacks(results: Results, stream: IO[bytes]) -> None:
    from rhema.report.essay_html import write_handbacks_html

    write_handbacks_html(results, stream)


def _write_ann(results: Results, stream: IO[bytes]) -> None:
    first = list(islice(results, 2))
    if len(first) > 1:
        raise RhemaError("essay_file.ann_holds_one_essay")
    for result in first:
        if isinstance(result, Failure):  # An empty file would say that the essay has no argument.
            raise RhemaError("essay_file.ann_not_mapped", id=result.id)
        stream.write(format_ann_file(result))


WRITERS: Mapping[str, Writer] = {
    "text": _write_outline,
    "json": _write_json,
    "parquet": _write_parquet,
    "csv": write_overview,
    "docx": _write_docx,
    "html": _write_html,
    "brat": _write_ann,
    "conll": write_conll,
    "aif": write_aif,
    "argdown": write_argdown,
    "dot": write_dot,
}
