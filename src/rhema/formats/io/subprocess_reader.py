"""Native readers, run in a process of their own.

PDFium and calamine unpack whatever a file asks for and cannot be interrupted, so a file of a few kilobytes
could take minutes and gigabytes, or crash the whole batch. Starting a process takes longer than reading
an essay, so a worker that succeeded is reused.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, cast

from rhema.errors import Failure, InputError
from rhema.formats.files import MEGABYTE
from rhema.i18n import Message
from rhema.serialization import dump_json, load_json

MAX_MEMORY_BYTES = 350 * MEGABYTE
#: CPU seconds, so that the limit does not depend on the machine's load.
MAX_CPU_SECONDS = 1.25

# Long files need longer: each megabyte adds time, and each item that is read extends the deadline.
_SECONDS_PER_MEGABYTE = 0.03
_SECONDS_PER_ITEM = 0.1
_EXIT_MEMORY_LIMIT, _EXIT_TIMEOUT = 71, 72
_EXIT_MESSAGES = {
    _EXIT_MEMORY_LIMIT: Message("file.unpacks_too_large", megabytes=MAX_MEMORY_BYTES // MEGABYTE),
    _EXIT_TIMEOUT: Message("file.timeout", seconds=MAX_CPU_SECONDS),
}
#: A process that has grown by this much is not used again.
_MAX_WORKER_MEMORY_GROWTH_BYTES = 50 * MEGABYTE

_idle_workers: list[subprocess.Popen[bytes]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_workers.clear)


def run_reader_in_subprocess(reader: Callable[[bytes], Iterator[Any]], data: bytes) -> list[Any]:
    """Return the items, such as pages, that `reader` yields. They must be JSON values."""
    worker, reply, is_reusable = _acquire_worker(), b"", False
    requests, replies = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
    try:
        with suppress(OSError):
            requests.writelines([f"{reader.__module__} {reader.__name__} {len(data)}\n".encode(), data])
            requests.flush()
            reply = replies.readline()
        if not reply.endswith(b"\n"):
            raise InputError(_EXIT_MESSAGES.get(worker.wait(), "file.damaged"))
        result, is_reusable = json.loads(reply)
    finally:
        if is_reusable:
            _idle_workers.append(worker)
        else:
            _kill_worker(worker)
    if isinstance(result, str):
        raise InputError(load_json(Failure, result).error)
    return list(result)


def _acquire_worker() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (worker := _idle_workers.pop()).poll() is not None:
            _kill_worker(worker)
        return worker
    # With -P, a file in the working directory is never imported.
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _kill_worker(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


@atexit.register
def _kill_idle_workers() -> None:
    while _idle_workers:
        _kill_worker(_idle_workers.pop())


def _serve_requests() -> None:
    """Read files until the input ends, as it does when the parent dies."""
    import psutil

    process = psutil.Process()
    initial_memory = process.memory_info().rss
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # Keep what a library prints out of the replies.
        while request := sys.stdin.buffer.readline():
            module, name, size = request.decode().split()
            reader, data = getattr(import_module(module), name), sys.stdin.buffer.read(int(size))
            result = _run_with_limits(reader, data, lambda: process.memory_info().rss)
            is_reusable = (
                isinstance(result, list)
                and process.memory_info().rss < initial_memory + _MAX_WORKER_MEMORY_GROWTH_BYTES
            )
            print(json.dumps([result, is_reusable]), file=replies, flush=True)


def _run_with_limits(
    reader: Callable[[bytes], Iterator[Any]], data: bytes, get_memory: Callable[[], int]
) -> list[Any] | str:
    """Return the items, or the reader's error as JSON. The process exits if it exceeds a limit."""
    timeout = MAX_CPU_SECONDS + _SECONDS_PER_MEGABYTE * len(data) / MEGABYTE
    deadline = time.process_time() + timeout
    memory_limit, done = get_memory() + MAX_MEMORY_BYTES, threading.Event()

    def enforce_limits() -> None:
        while not done.wait(0.005):
            if get_memory() > memory_limit:
                os._exit(_EXIT_MEMORY_LIMIT)
            if time.process_time() > deadline:
                os._exit(_EXIT_TIMEOUT)

    watchdog = threading.Thread(target=enforce_limits, daemon=True)
    watchdog.start()
    items = []
    try:
        for item in reader(data):
            items.append(item)
            deadline = min(deadline + _SECONDS_PER_ITEM, time.process_time() + timeout)
    except InputError as error:
        return dump_json(Failure("", error.message))
    finally:
        done.set()
        watchdog.join()
    return items


if __name__ == "__main__":
    _serve_requests()
