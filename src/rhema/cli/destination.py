"""The command line's overwrite rule.

A file is replaced only if rhema wrote it and it is unchanged since, or with `--overwrite`. An input or a
read-only file is never replaced. Output is staged beside its target, and moved there when it is complete.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rhema.cli.common import print_message
from rhema.cli.output_registry import open_output_registry
from rhema.errors import Failure, RhemaError
from rhema.i18n import Message

STANDARD_STREAM = Path("-")
#: Lists the failed items in an output directory. It is deleted when a later run has none.
FAILURES_FILE_NAME = "not-done.csv"
MODEL_FILE_PATTERNS = (
    "model.json",
    "review.json",
    "tables.json",
    "CARD.md",
    "adapter.safetensors",
    "weights.safetensors",
    "heads.*",
)


class Destination:
    """The `-o` of a command. Create it before the work starts: it raises if a file may not be replaced.

    `path` is None or `-` for standard output. With `patterns` it is a directory, in which the command writes
    files that match those globs.
    """

    def __init__(
        self,
        path: Path | None,
        inputs: Iterable[Path | None] = (),
        *,
        overwrite: bool = False,
        patterns: Sequence[str] = (),
    ) -> None:
        self.path = None if path == STANDARD_STREAM else path
        self._overwrite, self._patterns = overwrite, patterns
        self._input_ids = {get_file_id(source) for source in inputs if source} - {None}
        self._success_count = self._failure_count = 0
        if self.path and not patterns and self.path.is_dir():
            raise RhemaError("cli.output_is_directory", path=self.path)
        if self.path and patterns and self.path.is_file():
            raise RhemaError("cli.output_is_file", path=self.path)
        self._check_replaceable(self._list_existing_files())

    def track[Item](self, results: Iterable[Item]) -> Iterator[Item]:
        """Yield `results`. If every one is a `Failure`, existing output is left unchanged."""
        for result in results:
            if isinstance(result, Failure):
                self._failure_count += 1
            else:
                self._success_count += 1
            yield result

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield a binary stream, which replaces the file if the block ends without an error."""
        from rhema.formats.files import open_output

        with self.stage() as staged_path, open_output(staged_path) as stream:
            yield stream

    @contextmanager
    def stage(self) -> Iterator[Path | None]:
        """Yield the path to write in place of `path`: a file of the same name, or an empty directory."""
        if self.path is None or (self.path.exists() and not (self.path.is_file() or self.path.is_dir())):
            yield self.path  # Standard output, a device or a pipe.
            return
        target = self.path.resolve()
        with _open_staging_directory(target, target if self._patterns else target.parent) as staging:
            yield staging if self._patterns else staging / self.path.name
            self._commit(
                {
                    source: self.path / source.relative_to(staging) if self._patterns else self.path
                    for source in sorted(staging.rglob("*"))
                    if source.is_file()
                }
            )

    @contextmanager
    def write_in_place(self) -> Iterator[None]:
        """Register the files that the block writes directly, as training does beside its checkpoint."""
        versions = {path: path.stat().st_mtime_ns for path in self._list_existing_files()}
        try:
            yield
        finally:
            with open_output_registry() as registry:
                paths = self._list_existing_files()
                registry.add({path: path for path in paths if versions.get(path) != path.stat().st_mtime_ns})

    def _list_existing_files(self) -> list[Path]:
        if self.path is None:
            return []
        if not self._patterns:
            return [self.path] if self.path.is_file() else []
        matches = {path for glob in self._patterns for path in self.path.glob(glob, case_sensitive=False)}
        # macOS and Word leave files such as "._a.docx" and "~$a.docx", which are never written.
        return sorted(path for path in matches if path.is_file() and not path.name.startswith((".", "~$")))

    def _check_replaceable(self, paths: Sequence[Path]) -> None:
        if not paths:
            return
        with open_output_registry() as registry:
            for path in paths:
                if get_file_id(path) in self._input_ids:
                    raise RhemaError("cli.output_is_input", path=path)
                status = path.stat()
                if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
                    raise RhemaError("cli.output_read_only", path=path)
                if status.st_size and not (self._overwrite or registry.is_unchanged(path)):
                    code = "cli.output_changed" if path in registry else "cli.output_unknown"
                    raise RhemaError(code, path=path, option="--overwrite")

    def _commit(self, targets: dict[Path, Path]) -> None:
        """Move each staged file to its target."""
        assert self.path
        existing = [target for target in targets.values() if target.is_file()]
        if self._failure_count and not self._success_count and existing and not self._patterns:
            print_message(Message("cli.output_kept", path=self.path))
            return
        failures_path = self.path / FAILURES_FILE_NAME
        is_stale = FAILURES_FILE_NAME in self._patterns and failures_path not in targets.values()
        stale = [failures_path] if is_stale and failures_path.is_file() else []
        self._check_replaceable(existing + stale)  # A file may have been edited during the run.
        with open_output_registry() as registry:
            registry.add({target: source for source, target in targets.items()})
        for source, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.copymode(target, source)
            try:
                source.replace(target.resolve())
            except OSError as error:  # On Windows, for example, while Excel has the file open.
                raise RhemaError("cli.output_not_writable", path=target, cause=error.strerror) from error
        for path in stale:
            path.unlink()


def get_file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode of `path`, or of standard input for `-`. None if there is no such file."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
        return status.st_dev, status.st_ino
    return None


@contextmanager
def _open_staging_directory(target: Path, parent: Path) -> Iterator[Path]:
    """Yield an empty private directory in `parent`, and delete what a killed run left for `target`."""
    from filelock import FileLock, Timeout

    root = parent / f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}.rhema-staging"
    lock, staging = FileLock(root / "lock", blocking=False), root / "files"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        root.mkdir(0o700, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RhemaError("cli.output_busy", path=target) from None
    except OSError as error:
        raise RhemaError("cli.output_not_writable", path=target, cause=error.strerror) from error
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()
        shutil.rmtree(root, ignore_errors=True)
