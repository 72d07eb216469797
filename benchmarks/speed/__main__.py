"""Time rhema beside what a user would run instead, and print Markdown: python -m benchmarks.speed

It needs the dev extra, Linux or macOS, and an otherwise idle machine. With RHEMA_CORPORA it reads the
research corpora and gives accuracy too. Without, it reads the model-written texts in data/.
"""

import argparse
import os
import platform
import sys
import time
import traceback
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import desk, features, formats, headline, process, rounding, versus
from benchmarks.speed.inputs import Inputs
from rhema.encoder.devices import select_device
from rhema.encoder.runtime import get_thread_count, prepare_models

SECTIONS = {
    "headline": headline.run_headline,
    "essays": versus.run_essays,
    "answers": versus.run_answers,
    "peak": versus.run_peak,
    "process": process.run_process,
    "growth": process.run_growth,
    "engines": features.run_engines,
    "marks": features.run_marks,
    "formats": formats.run_formats,
    "desk": desk.run_desk,
    "rounding": rounding.run_rounding,
}


def get_processor_name() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that everything runs")
    parser.add_argument("--full", action="store_true", help="no samples: this takes about an hour")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    corpora = os.environ.get("RHEMA_CORPORA")
    inputs = Inputs(Path(corpora) if corpora else None, options.quick, options.full)
    prepare_models()
    device = select_device()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "torch", "transformers"))
    print(
        f"{get_processor_name()}, cores: {get_thread_count()}. "
        f"{device.provider} in {device.numbers}. {libraries}.",
        flush=True,
    )
    if options.quick:
        print("With --quick the inputs are too small, and the rivals cut too short, for any figure to hold.")
    failed = False
    for name in options.sections or SECTIONS:
        start = time.perf_counter()
        try:
            SECTIONS[name](inputs)
        except Exception:  # The other sections are still worth having.
            traceback.print_exc()
            failed = True
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    sys.exit(failed)


if __name__ == "__main__":
    main()
