"""Background jobs, at most one for each project."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal

from rhema.errors import RhemaError
from rhema.i18n import Message
from rhema.projects.errors import ConflictError, log_exception
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import update_metadata

#: A model download cannot be interrupted, so a cancelled job may outlast this.
CANCEL_TIMEOUT_SECONDS = 3
_POLL_INTERVAL_SECONDS = 0.03


class JobCancelledError(Exception):
    pass


@dataclass
class BackgroundJob:
    stage: Literal["parsing", "predicting"]
    done: int = 0
    total: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, count: int = 1) -> None:
        """Add `count` to `done`. Raises `JobCancelledError` if the job was cancelled."""
        if self.cancelled.is_set():
            raise JobCancelledError
        self.done += count


class JobManager:
    def __init__(self) -> None:
        self._jobs: dict[Project, BackgroundJob] = {}

    def get_job(self, project: Project) -> BackgroundJob | None:
        return self._jobs.get(project)

    def start[Prepared](
        self,
        project: Project,
        job: BackgroundJob,
        prepare: Callable[[], Prepared],
        work: Callable[[Prepared], None],
    ) -> None:
        """Call `prepare` in this thread, once no other job can start, and `work` on its result in another."""
        self._register(project, job)
        try:
            prepared = prepare()
        except BaseException:
            self._unregister(project)
            raise
        threading.Thread(target=self._run, args=(project, lambda: work(prepared)), daemon=True).start()

    @contextmanager
    def exclude_jobs(self, project: Project) -> Iterator[None]:
        """Raise if a job is running, and keep any from starting during the block."""
        self._register(project, BackgroundJob("predicting"))
        try:
            yield
        finally:
            self._unregister(project)

    def cancel(self, project: Project) -> None:
        if job := self.get_job(project):
            job.cancelled.set()
            job.ended.wait(CANCEL_TIMEOUT_SECONDS)

    def cancel_all(self) -> None:
        for project in list(self._jobs):
            self.cancel(project)

    def _run(self, project: Project, work: Callable[[], None]) -> None:
        try:
            work()
        except JobCancelledError:
            pass
        except Exception as error:
            if not isinstance(error, RhemaError):
                log_exception(error)
            message = error.message if isinstance(error, RhemaError) else Message("project.internal_error")
            with suppress(RhemaError), project.transaction(write=True) as db:  # It may have been deleted.
                update_metadata(db, error=message)
        finally:
            self._unregister(project)

    def _register(self, project: Project, job: BackgroundJob) -> None:
        if self._jobs.setdefault(project, job) is not job:
            raise ConflictError("project.job_running")

    def _unregister(self, project: Project) -> None:
        self._jobs.pop(project).ended.set()


def run_upload_parser(project: Project, job: BackgroundJob) -> None:
    """Run `rhema.projects.uploads` in a subprocess. Its output may quote a student, and is discarded."""
    command = [sys.executable, "-P", "-m", "rhema.projects.uploads", str(project.path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if job.cancelled.wait(_POLL_INTERVAL_SECONDS):
                process.kill()
                raise JobCancelledError
    if process.returncode:
        raise RhemaError("project.upload_unreadable")
