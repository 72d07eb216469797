"""`rhema evaluate focus`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli import table_options as options
from rhema.cli.destination import Destination

MarkedData = Annotated[
    Path,
    typer.Argument(
        help="A table with a focus column, XML with the focus [[in brackets]], or question trees."
    ),
]


def evaluate_focus(
    data: MarkedData,
    output: common.Output = None,
    overwrite: common.Overwrite = False,
    format: Annotated[Literal["text", "json"] | None, typer.Option(case_sensitive=False)] = None,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    encoding: common.Encoding = None,
    language: common.Language = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
) -> None:
    """Find the focus of answers, and measure how well it agrees with the focus that is marked."""
    from rhema.focus import evaluate
    from rhema.focus.find import find_foci
    from rhema.formats.corpora.focus_answers import read_focus_corpus
    from rhema.formats.io.jsonl import write_records
    from rhema.report.terminal.foci import render_focus_evaluation
    from rhema.report.terminal.grades import write_view

    destination = Destination(output, [data], overwrite=overwrite)
    columns = options.create_column_settings(None, question_column, answer_column, None, None, None)
    marked, failures = read_focus_corpus(data, columns, encoding)
    failure_counter = common.FailureCounter()
    list(failure_counter.watch(failures))
    with destination.open() as stream:
        foci = find_foci((item.answer for item in marked), language=language, engine=engine, model=model)
        results = failure_counter.watch(common.show_progress(foci, "Finding focus", len(marked)))
        signature = evaluate.compute_signature(marked, data.name, model, engine)
        result = evaluate.FocusEvaluation(signature, len(marked), evaluate.evaluate_focus(marked, results))
        if format == "json" or (not format and output and output.suffix.lower() in (".json", ".jsonl")):
            write_records([result], stream)
        else:
            write_view(render_focus_evaluation(result), stream)
    failure_counter.finish()
