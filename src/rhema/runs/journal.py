"""The results of an unfinished run, kept beside its output until that is complete.

A result's key is a hash of its item and the job's settings, so it is never reused for another item.
"""

import hashlib
import json
import logging
import os
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from rhema.errors import Failure, RhemaError
from rhema.formats.files import JOURNAL_SUFFIX, remove_partial_files
from rhema.i18n import Message
from rhema.runs.job import Job, Step, deserialize_item, serialize_item

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
#: The most consecutive finished items that are buffered while searching for an unfinished one.
MAX_LOOKAHEAD_ITEMS = 2_000
#: A new journal with fewer results is deleted if the run ends with an error.
MIN_KEPT_RESULTS = 200
# Each result is a commit that survives a kill. A power cut may lose the last ones, but never the file.
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA fullfsync = ON;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS jobs (settings TEXT UNIQUE);
    CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, job INTEGER, result TEXT);
    COMMIT;
"""


class JournalBusyError(RhemaError):
    """Another run has this journal open."""


def get_journal_path(output: Path) -> Path:
    return (
        output / f"unfinished{JOURNAL_SUFFIX}"
        if output.is_dir()
        else output.with_name(output.name + JOURNAL_SUFFIX)
    )


@contextmanager
def resumable(job: Job, step: Step, output: Path, *, resume: bool) -> Iterator[Step]:
    """Yield a step that stores each result of `step`. With `resume`, it reuses those of an earlier run.

    The journal is deleted when the block ends without an error.
    """
    path = get_journal_path(output)
    if not (journal := _open_journal(job, step, path, resume)):
        yield step
        return
    should_delete = False
    try:
        remove_partial_files(output)
        yield journal.run
        journal.log_reuse()
        should_delete = True
    except (RhemaError, KeyboardInterrupt, SystemExit) as error:
        is_failed_first_run = isinstance(error, RhemaError) and journal.is_new
        should_delete = journal.count_results() < (MIN_KEPT_RESULTS if is_failed_first_run else 1)
        raise
    except sqlite3.Error as error:
        raise RhemaError("runs.journal_failed", path=path, cause=str(error)) from error
    finally:
        journal.close()
        if should_delete:
            path.unlink(missing_ok=True)
        else:
            log.info(Message("runs.journal_kept", path=path))


def _open_journal(job: Job, step: Step, path: Path, resume: bool) -> _Journal | None:
    """Return None if no journal can be created, as on some network drives. The run continues without."""
    is_new = not os.path.lexists(path)
    try:
        if is_new:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # It holds students' text. SQLite gives its log the same mode.
        with ExitStack() as on_error:
            connection = sqlite3.connect(path, timeout=1, isolation_level=None)
            journal = _Journal(on_error.enter_context(closing(connection)), job, step, path, resume)
            on_error.pop_all()
        return journal
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise JournalBusyError("runs.busy", path=path) from error
        if not is_new:
            raise RhemaError("runs.journal_damaged", path=path, cause=str(error)) from error
        with suppress(OSError):
            path.unlink()
        if isinstance(error, sqlite3.Error):  # Otherwise, writing the output reports the cause.
            log.info(Message("runs.journal_unavailable", path=path, cause=str(error)))
        return None


class _Journal:
    def __init__(
        self, connection: sqlite3.Connection, job: Job, step: Step, path: Path, resume: bool
    ) -> None:
        connection.executescript(_SCHEMA)
        self._connection, self._step, self.close = connection, step, connection.close
        self._settings = json.dumps(job.settings | {"format": FORMAT_VERSION})
        last_row_id = self._query("SELECT max(rowid) FROM results") or 0
        self.is_new = not last_row_id
        stored_settings = [text for (text,) in connection.execute("SELECT settings FROM jobs ORDER BY rowid")]
        if resume and last_row_id and self._settings not in stored_settings:
            setting = job.find_changed_setting(json.loads(stored_settings[-1]))
            raise RhemaError(
                "runs.settings_changed", path=path, setting=setting or Message("runs.setting_version")
            )
        if resume and not last_row_id:
            log.info(Message("runs.nothing_to_resume", path=path))
        elif last_row_id and not resume:
            log.info(Message("runs.starting_afresh"))
        connection.execute("INSERT OR IGNORE INTO jobs VALUES (?)", [self._settings])
        self._job_id = self._query("SELECT rowid FROM jobs WHERE settings = ?", self._settings)
        self._max_reusable_row_id = last_row_id if resume else 0
        self._is_row_reused = bytearray(self._max_reusable_row_id + 1)

    def _query(self, sql: str, *parameters: object) -> Any:
        """Return the first value of the first row."""
        return self._connection.execute(sql, parameters).fetchone()[0]

    def run(self, items: Iterable[Any]) -> Iterator[Any]:
        items = iter(items)
        # Each item's key, and the row id of its stored result, if any.
        pending: deque[tuple[bytes, int | None]] = deque()

        def filter_unfinished(remaining: Iterable[Any]) -> Iterator[Any]:
            skipped_count = 0
            for item in remaining:
                text = self._settings + serialize_item(item)
                key = hashlib.blake2b(text.encode(), digest_size=16).digest()
                sql = "SELECT max(rowid) FROM results WHERE key = ? AND rowid <= ?"
                row_id = self._query(sql, key, self._max_reusable_row_id)
                pending.append((key, row_id))
                if row_id is None:
                    skipped_count = 0
                    yield item
                elif (skipped_count := skipped_count + 1) == MAX_LOOKAHEAD_ITEMS:
                    return

        def pop_stored_results() -> Iterator[Any]:
            while pending and (row_id := pending[0][1]):
                pending.popleft()
                self._is_row_reused[row_id] = True
                yield deserialize_item(self._query("SELECT result FROM results WHERE rowid = ?", row_id))

        for first_item in items:
            for result in self._step(filter_unfinished(chain([first_item], items))):
                yield from pop_stored_results()
                key, _ = pending.popleft()
                if not isinstance(result, Failure):  # Its cause, such as a failed download, may be transient.
                    row = (key, self._job_id, serialize_item(result))
                    self._connection.execute("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", row)
                yield result
            yield from pop_stored_results()

    def count_results(self) -> int:
        return self._query("SELECT count(*) FROM results")

    def log_reuse(self) -> None:
        if not self._max_reusable_row_id:
            return
        sql = "SELECT count(*) FROM results WHERE job = ? AND rowid <= ?"
        count = self._is_row_reused.count(True)
        stale_count = self._query(sql, self._job_id, self._max_reusable_row_id) - count
        code = "runs.resumed_with_changes" if stale_count else "runs.resumed"
        log.info(Message(code, count=count, stale_count=stale_count))
