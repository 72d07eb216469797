"""`rhema evaluate grade`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli import table_options as options
from rhema.cli.destination import Destination
from rhema.errors import RhemaError
from rhema.i18n import Message


def evaluate_grade(
    data: Annotated[Path, typer.Argument(help="A table with your marks, or SemEval or CREG XML.")],
    key: options.Key = None,
    agreement: options.Agreement = 0.97,
    step: Annotated[
        float | None, typer.Option(help="The step between marks, such as 0.5; whole marks by default.")
    ] = None,
    marks: Annotated[
        list[int] | None,
        typer.Option(min=0, help="Also try with this many random marks a question; 10 and 20 by default."),
    ] = None,
    fit_review: Annotated[
        bool, typer.Option("--fit-review", help="First fit the review thresholds of --model on this data.")
    ] = False,
    output: common.Output = None,
    overwrite: common.Overwrite = False,
    encoding: common.Encoding = None,
    format: Annotated[Literal["text", "json"] | None, typer.Option(case_sensitive=False)] = None,
    student_column: options.StudentColumn = None,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    reference_column: options.ReferenceColumn = None,
    points_column: options.PointsColumn = None,
    mark_column: options.MarkColumn = None,
    language: common.Language = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
) -> None:
    """Grade answers with their marks hidden, and measure how well the grades agree with them."""
    from rhema.formats.corpora.graded_answers import read_graded_corpus
    from rhema.formats.io.jsonl import write_records
    from rhema.grading.engine import load_engine
    from rhema.grading.evaluation.scores import evaluate
    from rhema.grading.evaluation.thresholds import fit_review_policy
    from rhema.grading.evaluation.trials import predict_cases
    from rhema.grading.review import check_step, save_review_policy
    from rhema.report.terminal.grade_evaluation import render_grading_evaluation
    from rhema.report.terminal.grades import write_view

    if fit_review and not model:
        raise RhemaError("grading.fit_requires_model")
    check_step(step)
    destination = Destination(output, [data, key], overwrite=overwrite)
    columns = options.create_column_settings(
        student_column, question_column, answer_column, reference_column, points_column, mark_column
    )
    items, failures = read_graded_corpus(data, key, columns, encoding)
    failure_counter = common.FailureCounter()
    list(failure_counter.watch(failures))
    with destination.open() as stream:
        with options.open_progress_bar("Grading", len(items)) as tick:
            cases = predict_cases(
                items, language=language, engine=engine, model=model, step=step, progress=tick
            )
        if fit_review and model:
            policy = load_engine(engine, model).restrict_policy(fit_review_policy(cases))
            save_review_policy(policy, model)
            cases = [case.with_policy(policy) for case in cases]
            common.print_message(Message("grading.policy_saved"))
        result = evaluate(cases, marks or (10, 20), agreement, engine=engine, model=model, data=data.name)
        if format == "json" or (not format and output and output.suffix.lower() in (".json", ".jsonl")):
            write_records([result], stream)
        else:
            write_view(render_grading_evaluation(result), stream)
    failure_counter.finish()
