"""`--cluster`, on a Ray of two workers that is bound to loopback."""

import ipaddress
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

import psutil
import pytest

from rhema import Document, RhemaError, grade_answers, parse_essays
from rhema.formats.answers import read_answers
from rhema.runs import cluster, connection
from rhema.runs.job import Job

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="needs the extra [cluster]")


@pytest.fixture(scope="module")
def local_ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "get_thread_count", lambda: 2)
        patch.setattr(cluster, "MAX_TASK_CHARACTERS", 200)
        patch.setattr(cluster, "TASKS_PER_CPU", 4)
        with connection.connect_to_ray("local"):
            yield


def iterate_own_processes(sockets=False):
    """Yield this process and those it started, with command line and sockets. Idle workers come and go."""
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            yield process, " ".join(process.cmdline()), sockets and process.net_connections()


def find_busy_workers():
    return [
        process for process, command, _ in iterate_own_processes() if command.startswith("ray::MapBatches")
    ]


@needs_ray
@pytest.mark.model
def test_killed_worker_loses_no_essay(local_ray):
    texts = [f"We need {count} more buses, because the old ones are full every day." for count in range(24)]
    essays = [Document(str(index), text) for index, text in enumerate(texts)]
    essays[5] = Document("long", "word " * 60_000)
    killed = []
    with ThreadPoolExecutor(1) as pool:
        mapping = pool.submit(lambda: list(cluster.run_on_ray(Job("essay"), essays)))
        deadline = time.monotonic() + 200
        while not killed and time.monotonic() < deadline and wait([mapping], timeout=0.05).not_done:
            if busy := find_busy_workers():
                busy[0].kill()
                killed.append(busy[0])
    assert killed
    assert mapping.result() == list(parse_essays(essays))


@needs_ray
@pytest.mark.model
def test_cluster_grades_equal_local_grades(local_ray, answers):
    table = read_answers(answers)
    assert list(grade_answers(table, read=partial(cluster.run_on_ray, Job("grade")))) == list(
        grade_answers(table)
    )


@needs_ray
@pytest.mark.model
def test_worker_with_different_model_stops_run(local_ray):
    job = Job("focus")
    job.settings["model"] = "what only this machine has"
    with pytest.raises(
        RhemaError,
    ) as error:
        list(cluster.run_on_ray(job, [Document("1", "")]))
    assert (error.value.code, error.value.parameters["setting"]) == ("runs.worker_differs", "model")


@needs_ray
@pytest.mark.model
def test_command_joins_cluster_by_address(local_ray, run, answers, tmp_path):
    import pyarrow.parquet
    import ray

    rows = [{"mark": None} | json.loads(line) for line in answers.read_text().splitlines()]
    rows[2]["question"] = ""
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "answers.parquet")
    call = ["focus", tmp_path / "answers.parquet", "--format", "json"]
    address = ray.get_runtime_context().gcs_address
    remote = subprocess.run(
        [sys.executable, "-m", "rhema", *call, "--cluster", address],
        capture_output=True,
        text=True,
        check=False,
    )
    local = run(*call)
    assert (remote.stderr, remote.stdout, remote.returncode) == (local.stderr, local.stdout, 1)


@needs_ray
@pytest.mark.model
def test_local_ray_binds_to_loopback_and_reports_no_usage(local_ray):
    _, commands, sockets = zip(*iterate_own_processes(sockets=True), strict=True)
    ends = [end for links in sockets for link in links for end in (link.laddr, link.raddr)]
    hosts = {end.ip.removeprefix("::ffff:") for end in ends if end}
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts)
    assert not any("dashboard.py" in command for command in commands)
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"


@needs_ray
def test_invalid_address_is_refused(run, essays):
    assert "HOST:PORT" in run("essay", essays, "--cluster", "ray://127.0.0.1").stderr
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        result = run("essay", essays, "--cluster", f"127.0.0.1:{unlistening.getsockname()[1]}")
    assert (result.returncode, "Nothing answers" in result.stderr) == (2, True)


def test_missing_extra_is_reported_with_command(run, essays, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    result = run("essay", essays, "--cluster", "local")
    assert (result.returncode, "--extra cluster" in result.stderr) == (2, True)
