import subprocess
import sys

SLOW_MODULES = {
    "numpy",
    "pydantic",
    "onnxruntime",
    "jinja2",
    "rhema.formats",
    "rhema.grading",
    "rhema.argument",
}


def test_command_line_defers_slow_imports():
    code = "import sys, rhema.cli.app; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not SLOW_MODULES & set(imported)
