"""The whole process: how soon it answers, how much memory it takes, and how both grow."""

import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace

import rhema
from benchmarks.speed.inputs import ROOT, Inputs, load_own_answers, load_own_essays, write_items
from benchmarks.speed.measure import (
    ProcessUsage,
    format_duration,
    print_row,
    print_table_header,
    run_command,
    time_median,
)
from rhema.answer_model.selection import get_shipped_model_path

LANGUAGES = {"en": "English", "de": "German"}

_ANSWERS = {
    "en": ("Why does ice float on water?", "Ice is less dense than water.", "because it has a lower density"),
    "de": ("Warum schwimmt Eis auf Wasser?", "Eis hat eine geringere Dichte.", "weil es weniger dicht ist"),
}


def get_single_item_arguments(task: str, language: str) -> list[object]:
    """Return the arguments of a command that reads one essay or one answer."""
    question, reference, answer = _ANSWERS[language]
    if task == "essay":
        return [task, ROOT / f"examples/essay-{language}.txt"]
    return [
        task,
        "--question",
        question,
        "--answer",
        answer,
        *(["--reference", reference] * (task == "grade")),
    ]


def _run_repeatedly(times: int, *arguments: object) -> ProcessUsage:
    runs = [run_command(*arguments) for _ in range(times)]
    return ProcessUsage(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def run_process(inputs: Inputs) -> None:
    def print_run(name: str, run: ProcessUsage) -> None:
        print_row(name, format_duration(run.seconds), f"{run.megabytes:.0f} MB")

    print_table_header("A whole process", "command", "time", "peak memory")
    times = inputs.choose_size(5, 1)
    print_run("`rhema --help`", _run_repeatedly(5, "--help"))
    for task, item in (("essay", "essay"), ("grade", "answer")):
        for language, name in LANGUAGES.items():
            print_run(
                f"`rhema {task}`, one {name} {item}",
                _run_repeatedly(times, *get_single_item_arguments(task, language)),
            )
    with tempfile.TemporaryDirectory() as empty:
        only = ["--model", get_shipped_model_path("de")] * inputs.quick
        run = run_command("download", *only, RHEMA_CACHE=empty)
    print_run("first-run preparation of all models, download aside", run)


def _create_long_essay(language: str, words: int) -> rhema.Essay:
    """Join essays' paragraphs, and stop at the word."""
    essays = load_own_essays(language, 200)
    return replace(essays[0], text=" ".join("\n\n".join(e.text for e in essays).split(" ")[:words]))


def _print_growth(name: str, small: float, large: float, megabytes: float | None = None) -> None:
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    print_row(name, format_duration(small), format_duration(large), f"{large / small:.1f}x", memory)


def run_growth(inputs: Inputs) -> None:
    def time_command(
        name: str, task: str, make: Callable[[int], list], size: int, minimum_size: int = 1
    ) -> None:
        """The time for the least input is taken off, as the start would hide the growth."""
        with tempfile.TemporaryDirectory() as directory:
            start, small, large = (
                _run_repeatedly(times, task, write_items(make(n), directory), "--format", "json")
                for n, times in ((minimum_size, inputs.choose_size(3, 1)), (size, 1), (10 * size, 1))
            )
        _print_growth(name, small.seconds - start.seconds, large.seconds - start.seconds, large.megabytes)

    print_table_header("Ten times the input", "input", "time", "ten times", "ratio", "peak memory")
    for task, item, language, make, size in (
        ("essay", "essays", "en", load_own_essays, inputs.choose_size(20, 2)),
        ("grade", "answers", "de", load_own_answers, inputs.choose_size(100, 3)),
    ):
        name = f"{size} {LANGUAGES[language]} {item}, command line"
        time_command(name, task, lambda n, m=make, lang=language: m(lang, n), size)
    words, times = inputs.choose_size(1500, 100), inputs.choose_size(3, 1)
    name = f"a German essay of {words:,} words, command line"
    time_command(name, "essay", lambda n: [_create_long_essay("de", n)], words, minimum_size=10)
    words = inputs.choose_size(300, 50)
    texts = [_create_long_essay("en", n).text for n in (words, 10 * words)]
    rhema.parse_essay(texts[0])
    _print_growth(
        f"an English essay of {words} words, library",
        *(time_median(times, rhema.parse_essay, t) for t in texts),
    )
    question, reference, answer = _ANSWERS["en"]
    arguments = {"question": question, "reference": reference}
    rhema.grade(**arguments, answer=answer)
    for size in (30, 300)[: inputs.choose_size(2, 1)]:
        durations = (
            time_median(times, rhema.grade, **arguments, answer=_create_long_essay("en", n).text)
            for n in (size, 10 * size)
        )
        _print_growth(f"an English answer of {size} words, library", *durations)
