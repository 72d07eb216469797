"""The benchmarks still import, and run on tiny inputs. Nothing here is a measurement."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

pytestmark = pytest.mark.model
ROOT = Path(__file__).parents[2]


def test_every_benchmark_imports():
    paths = list(ROOT.glob("benchmarks/**/*.py"))
    assert paths
    for path in paths:
        import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        # The sections `essays` and `answers` would download 3 GB of rival models.
        ("speed --quick headline marks desk", "criteria changed"),
        ("scale --case one-question --times 0.001", "one-question"),
        ("tables --answers 100", "xlsx"),
    ],
)
def test_benchmark_runs(arguments, expected_text, monkeypatch):
    monkeypatch.delenv("RHEMA_CORPORA", raising=False)
    command = [sys.executable, "-m", *f"benchmarks.{arguments}".split()]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert expected_text in result.stdout
