import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

BROWSER_FIXTURES = {"browser", "firefox"}
#: The tests that may run the classic grader, which needs WordNet and OpenThesaurus.
LEXICON_TESTS = re.compile("classic|comic|ziai_meurers|web/test_engine")

# Selenium would otherwise report usage, and search the internet for drivers.
os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    lacks_lexicons = not os.environ.get("CI") and not _has_lexicons()
    for item in items:
        if BROWSER_FIXTURES & set(item.fixturenames):
            item.add_marker("browser")
        if lacks_lexicons and item.get_closest_marker("model") and LEXICON_TESTS.search(item.nodeid):
            item.add_marker(pytest.mark.skip("needs Debian's wordnet-base and openthesaurus-de-text"))


def _has_lexicons():
    directories = ("/usr/share/wordnet", "/usr/share/openthesaurus-de")
    return "RHEMA_LEXICONS" in os.environ or all(Path(directory).is_dir() for directory in directories)


@pytest.fixture(scope="session", autouse=True)
def forbid_models(pytestconfig, tmp_path_factory):
    """Under `-m "not model"`, skip a test when it loads a model. Its subprocesses find none."""

    def skip_test(*_):
        pytest.skip("loads a model, so it needs @pytest.mark.model")

    with pytest.MonkeyPatch.context() as patch:
        if "not model" in pytestconfig.option.markexpr:
            patch.setattr("rhema.encoder.download.fetch_hub_file", skip_test)
            patch.setattr("rhema.linguistics.pipelines._load_pipeline", skip_test)
            patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
            patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def corpora():
    directory = os.environ.get("RHEMA_CORPORA")
    if not directory or not Path(directory).is_dir():
        stop_test = pytest.fail if os.environ.get("CI") else pytest.skip
        stop_test("needs the research corpora: set RHEMA_CORPORA to their directory")
    return Path(directory)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(monkeypatch, capfd):
    """Call the command in this process, where the models stay loaded."""
    from rhema.cli.app import main

    def call(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["rhema", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capfd.readouterr())

    return call


@pytest.fixture(autouse=True)
def isolate_user_state(monkeypatch, tmp_path_factory):
    """Give each test, and its subprocesses, an empty state directory and English messages."""
    monkeypatch.setenv("RHEMA_STATE", str(tmp_path_factory.getbasetemp() / "state" / uuid.uuid4().hex))
    monkeypatch.setenv("LANGUAGE", "en")


@pytest.fixture
def fake_engine(monkeypatch):
    """Score essays and answers without a model. See `fake_engines.py`."""
    from fake_engines import install_fake_engine

    return install_fake_engine(monkeypatch.setattr)
