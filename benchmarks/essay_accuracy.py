"""Score the shipped essay models on what their training held out, through the installed command.

python benchmarks/essay_accuracy.py CORPORA en|de [SPLIT...] [--limit N]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import rhema
from rhema.argument.parts import get_thesis
from rhema.formats.io.jsonl import to_json
from rhema.training.essays.recipes import load_splits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("language", choices=["en", "de"])
    parser.add_argument("splits", nargs="*", help="such as essays-test; by default all that are held out")
    parser.add_argument("--limit", type=int, help="score only the first essays of each split")
    arguments = parser.parse_args()
    named_splits = load_splits(arguments.corpora, Path(__file__).parent.parent / "data", arguments.language)
    with tempfile.TemporaryDirectory() as directory:
        for name in arguments.splits or [name for name in named_splits if not name.endswith("train")]:
            essays = named_splits[name][: arguments.limit]
            print(f"\n== {name}", flush=True)
            if name.startswith("no-argument"):
                thesis_count = sum(get_thesis(rhema.parse_essay(essay.text)) is not None for essay in essays)
                print(f"a thesis in {thesis_count} of {len(essays)}")
                continue
            path = Path(directory, f"{name}.jsonl")
            path.write_text("".join(f"{to_json(essay)}\n" for essay in essays), encoding="utf-8")
            subprocess.run([sys.executable, "-m", "rhema", "evaluate", "essay", path], check=True)


if __name__ == "__main__":
    main()
