"""A job on Ray Data. This process reads the input and writes the output; the workers run the model."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import count, islice
from typing import Any

from rhema.errors import RhemaError
from rhema.runs.connection import connect_to_ray
from rhema.runs.job import Job, Step, deserialize_item, serialize_item
from rhema.serialization import MessageText, dump_json, load_json

#: A task is a few seconds of work: about 15 essays or 150 answers.
MAX_TASK_CHARACTERS = 40_000
#: The input is sent in batches, so that neither this process nor Ray holds all of it.
TASKS_PER_CPU = 16


@contextmanager
def on_cluster(job: Job, address: str) -> Iterator[Step]:
    """Yield a step that is equivalent to `job.run`. `address` is that of Ray's head, `auto` or `local`."""
    with connect_to_ray(address):
        yield partial(run_on_ray, job)


def run_on_ray(job: Job, items: Iterable[Any]) -> Iterator[Any]:
    """Use the Ray that this process is connected to."""
    import pyarrow
    import ray

    # A worker has another working directory, and finds out its own settings.
    worker_job = replace(job, model=job.model and job.model.absolute())
    tasks, expected_indices = _split_into_tasks(items), count()
    while task_batch := list(
        islice(tasks, TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 1))))
    ):
        dataset: Any = ray.data.from_arrow([pyarrow.Table.from_pylist(task) for task in task_batch])
        dataset.context.execution_options.preserve_order = True
        mapped = dataset.map_batches(
            _run_task, fn_args=(worker_job, job.settings), batch_size=None, batch_format="pyarrow"
        )
        try:
            for batch in mapped.iter_batches(batch_size=None, batch_format="pyarrow"):
                for row in batch.to_pylist():
                    if row["error"]:
                        raise RhemaError(load_json(MessageText, row["error"]))
                    if row["index"] != next(expected_indices):  # Or one student would get another's result.
                        raise RhemaError("runs.out_of_order")
                    yield deserialize_item(row["result"])
        except ray.exceptions.RayError as error:
            raise RhemaError("runs.cluster_failed", cause=str(error).strip().splitlines()[-1]) from error


def _split_into_tasks(items: Iterable[Any]) -> Iterator[list[dict[str, Any]]]:
    task, size = [], 0
    for index, text in enumerate(map(serialize_item, items)):
        task.append({"index": index, "item": text})
        size += len(text)
        if size >= MAX_TASK_CHARACTERS:
            yield task
            task, size = [], 0
    if task:
        yield task


def _run_task(batch: Any, job: Job, settings: dict[str, str]) -> Any:
    """Run on a worker, which keeps its model from one task to the next. Ray reruns a task that it lost."""
    import pyarrow

    os.environ["RHEMA_THREADS"] = "1"  # Ray runs one task a core.
    rows = []
    try:
        if changed := _intern_job(job, settings["model"]).find_changed_setting(settings):
            raise RhemaError("runs.worker_differs", setting=changed)
        results = job.run(map(deserialize_item, batch["item"].to_pylist()))
        for index, result in zip(batch["index"].to_pylist(), results, strict=True):
            rows.append({"index": index, "result": serialize_item(result), "error": ""})
    except RhemaError as error:
        rows.append({"index": -1, "result": "", "error": dump_json(error.message, MessageText)})
    return pyarrow.Table.from_pylist(rows)


@cache
def _intern_job(job: Job, _model: str) -> Job:
    """Return the first of equal jobs, so that a model is hashed once."""
    return job
