"""Time reading and writing tables of answers, grading aside: python -m benchmarks.tables [--answers N]

Each line gives CPU seconds, their ratio to a plain library doing less with the same rows, and the growth
from a tenth of the answers.
"""

import argparse
import csv
import io
import json
import random
import time
from collections.abc import Callable

import xlsxwriter
from python_calamine import CalamineWorkbook

from rhema.domain.answer import LABELS, Answer
from rhema.domain.grade import Grade
from rhema.formats.answers import parse_answers
from rhema.formats.grades import write_grades
from rhema.text.spans import Span

HEADER = ["student", "email", "question", "answer", "reference", "points"]
QUESTIONS = 10
WORDS = "ice water floats because it is less more dense than the molecules form a lattice air cold".split()  # noqa: SIM905


def make_rows(count: int) -> list[list[str]]:
    """Nearly every answer is distinct, which is the hard case for a workbook."""
    rng = random.Random(0)
    return [
        [
            f"Student {student}",
            f"s{student}@example.org",
            f"Why does the ice in experiment {question} float?",
            " ".join(rng.choices(WORDS, k=14)),
            "Ice is less dense than liquid water.",
            "2",
        ]
        for student, question in (divmod(index, QUESTIONS) for index in range(count))
    ]


def make_grade(item: Answer, index: int) -> Grade:
    return Grade(
        **{name: getattr(item, name) for name in ("id", "student", "question", "reference", "answer")},
        points=2,
        label=LABELS[index % 3],
        probabilities=dict.fromkeys(LABELS, 0.2),
        score=index % 97 / 97,
        mark=2 - index % 3,
        suggestion=2 - index % 3,
        confidence=index % 89 / 89,
        needs_review=index % 29 == 0,
        focus=(Span.of(item.answer, 10, 30),),
        missing=("less dense",) * (index % 3 > 0),
        group=index % 499,
    )


def write_plain_csv(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *rows])
    return text.getvalue().encode()


def write_plain_json(rows: list[list[str]]) -> bytes:
    return "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows).encode()


def write_plain_xlsx(rows: list[list[str]]) -> bytes:
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([HEADER, *rows]):
            sheet.write_row(index, 0, row)
    return data.getvalue()


PLAIN: dict[str, tuple[Callable[[list[list[str]]], bytes], Callable[[bytes], object]]] = {
    "csv": (write_plain_csv, lambda data: list(csv.DictReader(io.StringIO(data.decode())))),
    "json": (write_plain_json, lambda data: [json.loads(line) for line in data.splitlines()]),
    "xlsx": (
        write_plain_xlsx,
        lambda data: (
            CalamineWorkbook.from_filelike(io.BytesIO(data))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        ),
    ),
}


def time_call(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def read_items(data: bytes):
    table = parse_answers(data)
    return table, list(table)


def measure(format: str, count: int) -> tuple[float, float, float]:
    """Return our seconds to read and to write, and the plain library's for both."""
    write_plain, read_plain = PLAIN[format]
    plain, data = time_call(write_plain, make_rows(count))
    plain += time_call(read_plain, data)[0]
    reading, (table, items) = time_call(read_items, data)
    grades = [make_grade(item, index) for index, item in enumerate(items)]
    return reading, time_call(write_grades, grades, io.BytesIO(), format, table)[0], plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--format", choices=PLAIN, action="append")
    options = parser.parse_args()
    print(f"{options.answers:,} answers\nformat  read s  write s  x plain library  x a tenth of the answers")
    for format in options.format or PLAIN:
        small = sum(measure(format, options.answers // 10)[:2])
        reading, writing, plain = measure(format, options.answers)
        both = reading + writing
        print(f"{format:6} {reading:7.1f} {writing:8.1f} {both / plain:16.1f} {both / small:25.1f}")


if __name__ == "__main__":
    main()
