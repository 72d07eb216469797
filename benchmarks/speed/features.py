"""Both engines through the library, the command line and the web API; groups and learning from marks."""

from dataclasses import replace

import rhema
from benchmarks.speed.desk import start_server
from benchmarks.speed.inputs import Inputs, load_own_answers, load_own_essays, to_records, to_unmarked_answers
from benchmarks.speed.measure import (
    collect_results,
    format_duration,
    print_row,
    print_table_header,
    run_command,
    time_call,
)
from benchmarks.speed.process import get_single_item_arguments
from rhema.grading.grade import read_questions
from rhema.grading.question import QuestionGrader

_LIBRARY = {"essay": rhema.parse_essays, "grade": rhema.grade_answers, "focus": rhema.find_foci}


def run_engines(inputs: Inputs) -> None:
    print_table_header(
        "Engines, in English", "task", "engine", "items", "library", "web API", "one item, command line"
    )
    essays, answers = (
        load_own_essays("en", inputs.choose_size(11, 2)),
        load_own_answers("en", inputs.choose_size(101, 5)),
    )
    for engine in ("neural", "classic"):
        with start_server("--engine", engine) as http:
            for task, run in _LIBRARY.items():
                given = essays if task == "essay" else answers
                items = [essay.text for essay in essays] if task == "essay" else to_unmarked_answers(answers)
                try:
                    collect_results(run(items[:1], engine=engine))
                except rhema.RhemaError as error:
                    print_row(task, engine, f"not run: {error}", "", "", "")
                    continue
                library = time_call(lambda r=run, i=items[1:], e=engine: collect_results(r(i, engine=e)))[0]
                http.post(f"/api/{task}", json=to_records(given[:1]))
                web = time_call(http.post, f"/api/{task}", json=to_records(given[1:]))[0]
                command_seconds = run_command(
                    *get_single_item_arguments(task, "en"), "--engine", engine
                ).seconds
                print_row(
                    task, engine, len(items) - 1, *map(format_duration, (library, web, command_seconds))
                )


def run_marks(inputs: Inputs) -> None:
    """A few real predictions stand in for those of one question with very many different answers."""
    texts = [example.answer.answer for example in load_own_answers("en", inputs.choose_size(2000, 100))]
    (first,) = to_unmarked_answers(load_own_answers("en", 1))
    (grader,) = read_questions(
        [[replace(first, answer=text) for text in texts[: inputs.choose_size(100, 5)]]]
    )
    sizes = [inputs.choose_size(size, size // 20) for size in (100, 1000, 10_000)]
    steps: dict[str, list[float]] = {}
    for size in sizes:
        answers = [replace(first, answer=f"{texts[index % len(texts)]} {index:x}") for index in range(size)]
        question = QuestionGrader(
            answers,
            [grader.predictions[index % len(grader.predictions)] for index in range(size)],
            grader.policy,
        )
        for name, count in (
            ("the first grades, with groups", 0),
            ("learning from a tenth marked", size // 10),
            ("learning from 20 marks", min(20, size)),
            ("learning from nine tenths marked", size * 9 // 10),
        ):
            given = [float(index % 3 > 0) for index in range(count)] + [None] * (size - count)
            seconds, grades = time_call(question.grades, given)
            steps.setdefault(name, []).append(seconds)
        steps.setdefault("the question's summary", []).append(time_call(rhema.summarise, grades)[0])
    print_table_header("One question, the model aside", "step", *(f"{size:,} answers" for size in sizes))
    for name, times in steps.items():
        print_row(name, *map(format_duration, times))
