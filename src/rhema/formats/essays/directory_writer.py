"""One file for each essay, in a directory or a zip, to hand back to the students."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from rhema.domain.essay import Essay
from rhema.errors import Failure, RhemaError
from rhema.formats.essays.reader import ESSAY_SUFFIXES
from rhema.formats.files import atomic_write
from rhema.formats.io.file_names import create_file_namer
from rhema.formats.tables.csv_writer import write_csv

FAILURES_FILE_NAME = "not-done.csv"

#: Writes one essay.
EssayWriter = Callable[[Iterable[Essay], IO[bytes]], None]


def get_file_stem(id: str) -> str:
    suffix = next((suffix for suffix in ESSAY_SUFFIXES if id.lower().endswith(suffix)), "")
    return id[: len(id) - len(suffix)]


def check_output_directory(directory: Path, inputs: Sequence[Path]) -> None:
    """Raise `RhemaError` if a file in `directory` could replace one of `inputs`."""
    if directory.resolve() in {path.resolve().parent for path in inputs}:
        raise RhemaError("essay_file.directory_holds_inputs", path=directory)


def generate_essay_files(
    results: Iterable[Essay | Failure], writer: EssayWriter, suffix: str
) -> Iterator[tuple[str, bytes]]:
    """Yield each essay's file, then the list of failures. A Moodle submission name is preserved."""
    failures: list[Failure] = []
    get_unique_stem = create_file_namer([Path(FAILURES_FILE_NAME).stem])
    for essay in partition_failures(results, failures):
        data = io.BytesIO()
        writer([essay], data)
        yield get_unique_stem(get_file_stem(essay.id)) + suffix, data.getvalue()
    yield from generate_failures_file(failures)


def partition_failures(results: Iterable[Essay | Failure], failures: list[Failure]) -> Iterator[Essay]:
    """Yield the essays, and add the rest to `failures`."""
    for result in results:
        if isinstance(result, Failure):
            failures.append(result)
        else:
            yield result


def generate_failures_file(failures: Sequence[Failure]) -> Iterator[tuple[str, bytes]]:
    if failures:
        data = io.BytesIO()
        write_csv([("id", "error"), *((failure.id, failure.error) for failure in failures)], data)
        yield FAILURES_FILE_NAME, data.getvalue()


def write_directory(files: Iterable[tuple[str, bytes]], directory: Path, inputs: Sequence[Path]) -> None:
    originals = {path.resolve() for path in inputs}
    (directory / FAILURES_FILE_NAME).unlink(missing_ok=True)  # An earlier run's list no longer holds.
    for name, data in files:
        # A symbolic link in `directory` may point to an input.
        with atomic_write(directory / name, originals & {(directory / name).resolve()}) as stream:
            stream.write(data)


def write_zip(files: Iterable[tuple[str, bytes]], stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
