"""The options of long runs, which `essay`, `focus` and `grade` share."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rhema.errors import RhemaError

if TYPE_CHECKING:
    from rhema.runs.job import Job, Step

_PANEL = "Long runs"
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on with a run that was stopped.", rich_help_panel=_PANEL)
]
Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run the model on Ray: HOST:PORT, auto or local.", rich_help_panel=_PANEL
    ),
]


@contextmanager
def open_job_step(
    job: Job,
    total: int | None,
    output: Path | None,
    resume: bool,
    cluster: str | None,
) -> Iterator[Step]:
    """Yield the job's step. Write the output inside the block: the journal is deleted when that ends."""
    from rhema.formats.files import STDIN
    from rhema.runs.journal import JournalBusyError, resumable

    target = _get_redirection_path() if output in (None, STDIN) else output
    if target and target.exists() and not (target.is_file() or target.is_dir()):
        target = None
    if resume and not target:
        raise RhemaError("runs.resume_needs_output")
    if total == 1 and not resume:
        target = None
    with ExitStack() as stack:
        step: Step = job.run
        if cluster:
            from rhema.runs.cluster import on_cluster

            step = stack.enter_context(on_cluster(job, cluster))
        if target:
            # Several runs may share one redirection, as under xargs. Only the first can keep its results.
            with suppress(*[JournalBusyError] * (target != output and not resume)):
                step = stack.enter_context(resumable(job, step, target, resume=resume))
        yield step


def _get_redirection_path() -> Path | None:
    """Return the empty file that `>` has sent standard output to, where the system tells its name."""
    path = Path("/proc/self/fd/1").resolve()
    return path if path.is_file() and not path.stat().st_size and os.access(path.parent, os.W_OK) else None
