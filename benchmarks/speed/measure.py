"""Timers, and Markdown output. All times are wall times."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rhema.errors import Failure, RhemaError

# A child's peak memory counts that of the process which starts it, so a small one does the starting.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class ProcessUsage(NamedTuple):
    seconds: float
    megabytes: float


def time_call(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def time_median(times: int, work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return statistics.median(time_call(work, *arguments, **options)[0] for _ in range(times))


def run_command(*arguments: object, **variables: str) -> ProcessUsage:
    """Run `rhema` in a process of its own. It keeps its bytecode, as an installed package does."""
    line = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, "-m", "rhema", *map(str, arguments)]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"rhema {arguments} failed: {done.stderr[-1000:]}")
    seconds, peak = map(float, done.stdout.split())
    return ProcessUsage(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def print_table_header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_note(text: str) -> None:
    print(f"\n{text}", flush=True)


def format_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
    return f"{seconds:.{2 if seconds < 10 else 1}f} s"


def collect_results(results: Iterable[Any]) -> list:
    """Return `results` as a list. A failure raises, as it is quick and would count as speed."""
    results = list(results)
    if failures := [result for result in results if isinstance(result, Failure)]:
        raise RhemaError(failures[0].error)
    return results
