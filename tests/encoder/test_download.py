"""Downloads from a mock hub on loopback, and the integrity of cached files."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import xxhash
from filelock import FileLock

from rhema.encoder.cache import ensure_cached

CONTENT, REVISION, ETAG = b"weights" * 100, "a" * 40, "b" * 64
# A subprocess, as the client reads its environment on import. Its retries do not wait.
FETCH_SCRIPT = f"""
import json, time
from rhema.encoder.download import fetch_hub_file
from rhema.errors import ModelError
time.sleep = lambda seconds: None
try:
    path = fetch_hub_file("owner/base", "{REVISION}", "model.bin", "{xxhash.xxh3_64_hexdigest(CONTENT)}")
    print(json.dumps(str(path)))
except ModelError as error:
    print(json.dumps(error.code))
"""


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{ETAG}"')
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests, server.status, server.content = [], 200, CONTENT
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch_file(hub, tmp_path):
    """Return a function that gives the path of the fetched file, or the error's code."""
    (tmp_path / "token").write_text("hf_made_up")
    environment = {name: os.environ[name] for name in ("PYTHONPATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}

    def fetch(**variables):
        command = [sys.executable, "-c", FETCH_SCRIPT]
        return json.loads(subprocess.check_output(command, env=environment | variables, timeout=120))

    return fetch


@pytest.fixture
def cached_path(tmp_path):
    return tmp_path / "hub/models--owner--base/snapshots" / REVISION / "model.bin"


def test_download_sends_no_token_or_telemetry_and_happens_once(hub, fetch_file, cached_path):
    assert fetch_file() == fetch_file() == str(cached_path)
    assert [path for path, _ in hub.requests] == [f"/owner/base/resolve/{REVISION}/model.bin"] * 2
    for _, headers in hub.requests:
        assert "Authorization" not in headers
        assert "torch" not in headers["User-Agent"]


def test_damaged_checkpoint_is_downloaded_again(fetch_file, cached_path):
    fetch_file()
    cached_path.write_bytes(CONTENT[::-1])
    assert fetch_file(HF_HUB_OFFLINE="1") == "cache.download_offline"
    assert fetch_file() == str(cached_path)
    assert cached_path.read_bytes() == CONTENT


def test_parts_of_killed_downloads_are_removed(fetch_file, cached_path, tmp_path):
    blobs = cached_path.parents[2] / "blobs"
    blobs.mkdir(parents=True)
    for name in (f"{ETAG}.0123abcd.incomplete", "running.0123abcd.incomplete"):
        (blobs / name).write_bytes(b"wei")
    with FileLock(tmp_path / "hub/.locks/models--owner--base/running.lock"):
        fetch_file()
    assert {path.name for path in blobs.iterdir()} == {ETAG, "running.0123abcd.incomplete"}


@pytest.mark.parametrize(
    ("status", "expected_code"),
    [(403, "cache.download_refused"), (503, "cache.download_unavailable"), (200, "cache.download_damaged")],
)
def test_download_error_names_its_cause(hub, fetch_file, status, expected_code):
    hub.status, hub.content = status, b"<html>Blocked</html>"
    assert fetch_file() == expected_code


def test_download_without_connection_says_so(hub, fetch_file, monkeypatch):
    monkeypatch.setattr(HubHandler, "do_HEAD", lambda _: None)  # Closes the connection without a response.
    assert fetch_file() == "cache.download_failed"


@pytest.mark.parametrize("damaged_name", ["graph.onnx", "graph.data", "graph.xxh3"])
@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"?" + data[1:], None])
def test_damaged_prepared_file_is_rebuilt(tmp_path, damaged_name, damage):
    path, data_path, builds = tmp_path / "graph.onnx", tmp_path / "graph.data", []

    def write_graph(stream):
        builds.append(stream.write(b"nodes") + data_path.write_bytes(CONTENT))

    for _ in range(2):
        ensure_cached(path, write_graph, data_path)
    damaged_path = tmp_path / damaged_name
    if damage:
        damaged_path.write_bytes(damage(damaged_path.read_bytes()))
    else:
        damaged_path.unlink()
    ensure_cached(path, write_graph, data_path)
    assert (path.read_bytes(), data_path.read_bytes(), len(builds)) == (b"nodes", CONTENT, 2)


@pytest.mark.model
def test_concurrent_first_runs_and_damaged_cache_give_same_output(tmp_path, examples):
    def start_run():
        command = [sys.executable, "-m", "rhema", "essay", "--format", "json", examples / "essay-en.txt"]
        environment = os.environ | {"RHEMA_CACHE": str(tmp_path)}
        return subprocess.Popen(command, env=environment, stdout=-1, stderr=-1, text=True)

    first, second = (process.communicate() for process in [start_run(), start_run()])
    assert json.loads(first[0])["components"]
    assert first[0] == second[0]
    assert (first[1] + second[1]).count("Preparing") == 1

    data_path = max(tmp_path.glob("*.data"), key=os.path.getsize)
    data_path.with_name(f"{data_path.name}.partial").write_bytes(b"left by a killed run")
    with data_path.open("r+b") as stream:
        stream.seek(data_path.stat().st_size // 2)
        stream.write(bytes(4096))
    output, messages = start_run().communicate()
    assert (output, "is damaged" in messages) == (first[0], True)
    assert not list(tmp_path.glob("*.partial"))


def test_first_run_in_offline_mode_names_variable(tmp_path, examples):
    variables = {"RHEMA_CACHE": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "rhema", "essay", examples / "essay-en.txt"]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 1
    assert "HF_HUB_OFFLINE" in result.stderr
    assert "Traceback" not in result.stderr
