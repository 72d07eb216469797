"""`rhema focus`."""

from typing import Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli import table_options as options
from rhema.cli.destination import Destination
from rhema.cli.running import Cluster, Resume, open_job_step
from rhema.errors import RhemaError


def focus(
    tables: options.Tables = None,
    key: options.Key = None,
    output: common.Output = None,
    overwrite: common.Overwrite = False,
    format: Annotated[
        Literal["text", "json", "csv", "tsv", "xlsx", "parquet"] | None, typer.Option(case_sensitive=False)
    ] = None,
    question: options.Question = None,
    answer: options.Answer = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(
            help="Not needed: a wrong answer has a focus too.", rich_help_panel=options.SINGLE_ANSWER_PANEL
        ),
    ] = None,
    student_column: options.StudentColumn = None,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    include_column: options.IncludeColumn = None,
    key_order: options.KeyOrder = None,
    unfinished: options.Unfinished = None,
    mark_column: options.MarkColumn = None,
    encoding: common.Encoding = None,
    language: common.Language = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
    resume: Resume = False,
    cluster: Cluster = None,
) -> None:
    """Mark the words of each answer that answer the question."""
    from rhema.domain.answer import Answer
    from rhema.formats.grades import FOCUS_FORMATS, write_foci
    from rhema.report.terminal.foci import render_foci
    from rhema.report.terminal.grades import write_view
    from rhema.runs.job import Job

    output_format = options.resolve_format(format, output, FOCUS_FORMATS)
    if not tables and (question is None or answer is None or key):
        raise RhemaError("grade_command.focus_input_missing")
    if tables and (question, answer, reference or None) != (None,) * 3:
        raise RhemaError("grade_command.table_and_answer")

    destination = Destination(output, [*(tables or ()), key], overwrite=overwrite)
    settings = {
        "key_order": key_order,
        "unfinished": unfinished,
        "changed_points": "keep",
        "mark": mark_column,
    }
    columns = options.create_column_settings(
        student_column, question_column, answer_column, include=include_column, **settings
    )
    table = options.read_tables(tables, key, columns, encoding=encoding) if tables else None
    items = [Answer(question or "", answer or "")] if table is None else table
    failures = common.FailureCounter()
    job = Job("focus", language, engine, model)
    with (
        open_job_step(job, len(items), output, resume, cluster) as step,
        destination.open() as stream,
    ):
        results = failures.watch(
            common.show_progress(destination.track(step(items)), "Finding focus", len(items))
        )
        if output_format == "text":
            write_view(render_foci(results, common.get_terminal_language()), stream)
        else:
            write_foci(results, stream, output_format, table)
    for note in table.notes if table else ():
        common.print_message(note)
    failures.finish()
