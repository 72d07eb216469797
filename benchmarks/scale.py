"""Peak memory and CPU time of whole commands, at two sizes: python -m benchmarks.scale [--case NAME]

The model is loaded and reads the first item. Its results for the others are made up from that one, so the
time is that of everything but the model. Needs Linux.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

ESSAY = Path(__file__).parent.parent / "examples" / "essay-en.txt"
#: The command, the input, the output, the number of questions and the larger number of items.
CASES = {
    "one-question": ("grade", "in.csv", ["-o", "out.csv"], 1, 100_000),
    "workbook": ("grade", "in.jsonl", ["-o", "out.xlsx"], 20, 100_000),
    "gradebook": ("grade", "in.csv", ["-o", "out.csv", "--format", "canvas"], 2, 100_000),
    "focus": ("focus", "in.jsonl", ["-o", "out.csv"], 20, 200_000),
    "essays": ("essay", "in.jsonl", ["-o", "out.jsonl"], 0, 20_000),
    # These are built whole.
    "grade-text": ("grade", "in.csv", ["-o", "out.txt"], 20, 5_000),
    "grade-html": ("grade", "in.csv", ["-o", "out.html"], 20, 10_000),
    "essay-html": ("essay", "in.jsonl", ["-o", "out.html"], 0, 2_000),
    "essay-docx": ("essay", "in.jsonl", ["-o", "out.docx"], 0, 300),
}
MARKED_STUDENTS = 100


def make_rows(count, questions):
    """Every answer is different, which is the hard case."""
    text, rng = ESSAY.read_text("utf-8"), random.Random(0)
    words = text.split()
    for index in range(count):
        if not questions:
            yield {"id": index, "text": text}
            continue
        student, question = divmod(index, questions)
        yield {
            "student": f"Student {student}",
            "email": f"s{student}@example.org",
            "question": f"Why does the ice in experiment {question} float?",
            "reference": "Ice is less dense than liquid water.",
            "answer": " ".join(rng.choices(words, k=rng.randint(5, 30))),
            "mark": rng.randint(0, 1) if student < MARKED_STUDENTS else None,
        }


def write_input(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            first = next(rows)
            writer = csv.DictWriter(file, list(first))
            writer.writeheader()
            writer.writerow(first)
            writer.writerows(rows)


def run_with_synthetic_results():
    import numpy as np

    from rhema.cli.app import main
    from rhema.domain.answer import LABELS
    from rhema.encoder.bases import HIDDEN_SIZE
    from rhema.runs.job import Job
    from rhema.text.spans import Span

    def run(job, items, real_run=Job.run):
        rng, real = np.random.default_rng(0), None
        for item in items:
            real = real or next(real_run(job, [item]))
            if job.task == "essay":
                yield replace(real, id=item.id)
                continue
            focus = (Span.of(item.answer, 0, len(item.answer) // 2),)
            if job.task == "focus":
                yield replace(real, id=item.id, answer=item.answer, focus=focus)
                continue
            shares = dict(zip(LABELS, rng.dirichlet([0.3] * 5).tolist(), strict=True))
            vector = rng.random(HIDDEN_SIZE, np.float32)
            yield replace(real, probabilities=shares, vector=vector, focus=focus)

    Job.run = run
    del sys.argv[1]
    main()


def measure(command, source, output, questions, count):
    """Return the peak resident megabytes and the CPU seconds."""
    with tempfile.TemporaryDirectory() as directory:
        write_input(Path(directory, source), make_rows(count, questions))
        call = [sys.executable, Path(__file__).absolute(), "child", command, source, *output]
        child = subprocess.Popen(call, cwd=directory, stderr=subprocess.PIPE)
        messages = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(messages)
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--times", type=float, default=1, help="multiply the sizes by this")
    options = parser.parse_args()
    print("case             items  peak MB   CPU s  x a tenth")
    for name in options.case or CASES:
        *case, count = CASES[name]
        small = None
        for items in (int(count * options.times) // 10, int(count * options.times)):
            memory, seconds = measure(*case, items)
            growth = f"{seconds / small:10.1f}" if small else ""
            print(f"{name:12} {items:9,} {memory:8.0f} {seconds:7.1f} {growth}", flush=True)
            small = seconds


if __name__ == "__main__":
    run_with_synthetic_results() if sys.argv[1:2] == ["child"] else main()
