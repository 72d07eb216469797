"""A running `rhema serve`, with the fake engine or the real models, and Chromium and Firefox."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

MARKUP = "<img src=x onerror=\"document.title='hacked'\"></script><b>bold</b>"
TIMEOUT_SECONDS = 300
FAKE_ENGINE_MAIN = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parent.parent)!r}); "
    "import fake_engines; fake_engines.install_fake_engine(); from rhema.cli.app import main; main()"
)


def wait_until(get_result):
    """Poll `get_result` until it returns something true, and return that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := get_result()):
        assert time.monotonic() < deadline, f"no result within {TIMEOUT_SECONDS} seconds"
        time.sleep(0.05)
    return result


class Server:
    markup = MARKUP

    def __init__(self, process, data, log):
        self.process, self.data, self.log = process, data, log

        def find_address():
            assert process.poll() is None, log.read_text()
            return re.search(r"(http://[\d.:]+)/\?token=(\w+) ", log.read_text())

        self.address, self.url, self.token = (
            part.strip() for part in wait_until(find_address).group(0, 1, 2)
        )
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(
            base_url=self.url, headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False
        )

    def log_in(self, context):
        """Give a Playwright `context` the cookie that the printed address sets."""
        name = f"rhema_token_{self.url.rpartition(':')[2]}"
        context.add_cookies([{"name": name, "value": self.token, "url": self.url}])

    def get(self, path, **options):
        return self.http.get(path, **options)

    def post(self, path, json=None, **options):
        return self.http.post(path, json=json, **options)

    def settled(self, id):
        """Wait for a project's job, and return its metadata."""
        wait_until(lambda: not self.get(f"/api/projects/{id}").json()["job"])
        return self.get(f"/api/projects/{id}").json()

    def upload(self, files):
        parts = [("files", (name, data)) for name, data in files.items()]
        id = self.post("/api/projects", files=parts).raise_for_status().json()["id"]
        self.settled(id)
        return id

    def start(self, id, **body):
        self.post(f"/api/projects/{id}/start", body).raise_for_status()
        metadata = self.settled(id)
        assert metadata["state"] == "ready", metadata["error"]
        return id

    def copy(self, id, source=None):
        """Copy a project's file, as a teacher may, so that the model need not read its answers again."""
        new = os.urandom(8).hex()
        shutil.copy((source or self).data / f"projects/{id}.sqlite", self.data / f"projects/{new}.sqlite")
        return new

    def export(self, id, format, files=None, **fields):
        kind = self.get(f"/api/projects/{id}").json()["kind"]
        return self.post(f"/api/projects/{id}/export/{kind}", data={"format": format, **fields}, files=files)


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serve(data, *options, fake=False):
        log = tmp_path_factory.mktemp("log") / "log.txt"
        program = ["-c", FAKE_ENGINE_MAIN] if fake else ["-m", "rhema"]
        command = [sys.executable, *program, "serve", "--port", "0", "--no-browser", "--data", data, *options]
        with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream) as process:
            try:
                started = Server(process, data, log)
                with started.http:
                    yield started
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="session")
def server(serving, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data"), fake=True) as started:
        yield started
    # Nothing but the two lines of the start: no fault, no request, and so no student's text.
    lines = [
        line for line in started.log.read_text().splitlines() if not line.startswith("Preparing the model")
    ]
    assert len(lines) == 2, lines


@pytest.fixture(scope="session")
def model_server(serving, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as started:
        yield started


@pytest.fixture(scope="session")
def class_csv():
    """Positions 0 to 6 answer the first question, and the first three of them are identical."""
    ice = ["Ice is less dense than water."] * 3 + ["Because it is cold.", "It is too cold", "", MARKUP]
    plants = ["Water and carbon dioxide.", "Water.", "Oxygen.", "Water.", "Soil.", "Water.", "Light."]
    names = ["Amara", "Benedikt", "Chloe", "Devi", "Elif", "Finn", MARKUP]
    questions = [("Why does ice float?", "Ice is less dense than water.", 2, ice)]
    questions.append(("What does a plant take in?", "", 1, plants))
    rows = [("student", "email", "question", "reference", "points", "answer")] + [
        (name, f"pupil{n}@school.example", question, reference, points, answer)
        for question, reference, points, answers in questions
        for n, (name, answer) in enumerate(zip(names, answers, strict=True))
    ]
    return "".join(",".join('"' + str(c).replace('"', '""') + '"' for c in row) + "\n" for row in rows)


@pytest.fixture(scope="session")
def read_essays(server, examples):
    text = (examples / "essay-en.txt").read_text(encoding="utf-8")
    return server.start(server.upload({"ann.txt": text, "bo.txt": "Too short.", "scan.pdf": "not one"}))


@pytest.fixture
def essays(server, read_essays):
    return server.copy(read_essays)


def find_program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")
    return path


@pytest.fixture
def firefox(server, tmp_path):
    """A Selenium driver that is logged in to `server`. Downloads go to its `download_directory`."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("intl.accept_languages", "en-GB")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path / "downloads"))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    (tmp_path / "downloads").mkdir()
    with webdriver.Firefox(options, webdriver.FirefoxService(find_program("geckodriver"))) as driver:
        driver.download_directory = tmp_path / "downloads"
        driver.implicitly_wait(60)
        driver.set_window_size(1280, 900)
        driver.get(server.address)
        yield driver


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = find_program("chromium", "chromium-browser")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """A page on which no script may fail, no policy be broken, and nothing be asked of another host."""
    context = browser.new_context(base_url=server.url, locale="en-GB", reduced_motion="reduce")
    context.set_default_timeout(60_000)
    server.log_in(context)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    own = ("http://127.0.0.1:", "file:", "blob:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults
