"""The marking desk, warm, over HTTP and, where `chromium` is on the PATH, in a browser."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread

import httpx2

from benchmarks.speed.inputs import ROOT, Inputs, generate_puddle_answers
from benchmarks.speed.measure import format_duration, print_row, print_table_header, time_call

JOB_TIMEOUT_SECONDS = 900

# Presses a key, and gives the milliseconds until the mark is saved and until new suggestions are drawn.
# The line on agreement changes with each reply that holds new suggestions.
_MARK_SCRIPT = """async (key) => {
  const changed = (node, test) => new Promise((resolve) => {
    const observer = new MutationObserver(() => test() && (observer.disconnect(), resolve()));
    observer.observe(node, { attributes: true, childList: true });
  });
  const line = document.querySelector("#agreement");
  const [before, start] = [line.textContent, performance.now()];
  const saved = changed(document.body, () => document.body.dataset.saved === "true");
  const updated = changed(line, () => line.textContent !== before);
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await saved;
  const acknowledged = performance.now() - start;
  await updated;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return [acknowledged, performance.now() - start];
}"""


def _create_quiz_csv(size: int) -> bytes:
    prefix = "Why does a puddle dry up faster on a hot day?,The water gets more energy and evaporates faster."
    rows = (f"{prefix},S{n},{answer}\n" for n, answer in enumerate(generate_puddle_answers(size)))
    return ("question,reference,student,answer\n" + "".join(rows)).encode()


@contextmanager
def start_server(*options: str) -> Iterator[httpx2.Client]:
    """Start a server of our own, on loopback. Its client raises where a request fails."""
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "rhema", "serve", "--port", "0", "--no-browser", "--data", data]
        with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as server:
            messages = Thread(target=sys.stderr.writelines, args=[server.stderr])
            try:
                login_url = re.search(r"http://\S+", server.stderr.readline())[0]
                url = httpx2.URL(login_url).join("/")
                server.stderr.readline()
                messages.start()
                hooks = {"response": [lambda response: response.is_error and response.raise_for_status()]}
                with httpx2.Client(base_url=url, timeout=600, trust_env=False, event_hooks=hooks) as http:
                    http.get(login_url)  # The address carries a token, which becomes a cookie.
                    yield http
            finally:
                server.terminate()
                if messages.is_alive():
                    messages.join()


def upload_file(http: httpx2.Client, name: str, data: bytes) -> str:
    return _wait_for_job(
        http, "/projects/" + http.post("/api/projects", files={"files": (name, data)}).json()["id"]
    )


def start_project(http: httpx2.Client, project: str) -> str:
    http.post(f"/api{project}/start", json={})
    return _wait_for_job(http, project)


def _wait_for_job(http: httpx2.Client, project: str) -> str:
    deadline = time.monotonic() + JOB_TIMEOUT_SECONDS
    while (status := http.get(f"/api{project}").json())["job"]:
        if time.monotonic() > deadline:
            raise TimeoutError(f"the job of {project} took over {JOB_TIMEOUT_SECONDS} s")
        time.sleep(0.05)
    if status["error"]:
        raise RuntimeError(status["error"])
    return project


def _print_times(name: str, times: list[float]) -> None:
    print_row(name, format_duration(statistics.median(times)), format_duration(max(times)))


def _time_marks(http: httpx2.Client, project: str, size: int, rounds: int) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        url = str(http.base_url.join(project))
        page.context.add_cookies(
            [{"name": n, "value": v, "url": str(http.base_url)} for n, v in http.cookies.items()]
        )
        page.goto(url)
        times = [page.evaluate(_MARK_SCRIPT, "10"[n % 2]) for n in range(rounds + 1)][1:]
    _print_times(f"key press to saved mark, {size:,} answers", [each[0] / 1000 for each in times])
    _print_times(
        f"key press to new suggestions on screen, {size:,} answers", [each[1] / 1000 for each in times]
    )


def _time_during_upload(http: httpx2.Client, project: str, data: bytes) -> None:
    times = []
    with ThreadPoolExecutor(1) as pool:
        uploading = pool.submit(upload_file, http, "class.csv", data)
        while not uploading.done():
            times += [time_call(http.get, path)[0] for path in ("/", f"/api{project}/questions/1")]
            time.sleep(0.1)
        uploading.result()
    _print_times(f"another request during an upload of {len(data) / 1e6:.0f} MB", times)


def run_desk(inputs: Inputs) -> None:
    rounds, size = inputs.choose_size(15, 2), inputs.choose_size(1000, 30)
    print_table_header("The marking desk", "step", "median", "slowest")
    with start_server() as http:
        for path in sorted(ROOT.glob("examples/essay-*.txt")):
            essay = {"text": path.read_text(encoding="utf-8")}
            times = [time_call(http.post, "/api/essay", json=essay)[0] for _ in range(rounds + 1)]
            _print_times(f"the map of {path.name}, {len(essay['text'].split())} words", times[1:])
        seconds, project = time_call(
            lambda: start_project(http, upload_file(http, "class.csv", _create_quiz_csv(size)))
        )
        _print_times(f"from upload to grades, {size:,} different answers", [seconds])
        for name, page in (("marking", "questions/1"), ("class", "class")):
            times = [time_call(http.get, f"{project}/{page}")[0] for _ in range(5)]
            _print_times(f"the {name} page, {size:,} answers", times)
        if shutil.which("chromium"):
            _time_marks(http, project, size, rounds)
        _time_during_upload(http, project, _create_quiz_csv(100 * size))
