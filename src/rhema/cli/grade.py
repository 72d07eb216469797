"""`rhema grade`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli import table_options as options
from rhema.cli.destination import Destination
from rhema.cli.running import Cluster, Resume, open_job_step
from rhema.errors import Failure, RhemaError
from rhema.i18n import Message

if TYPE_CHECKING:
    from rhema.domain.answer_table import AnswerTable
    from rhema.domain.grade import Grade

Format = Literal[
    "text", "json", "csv", "tsv", "xlsx", "parquet", "html", "moodle", "canvas", "handback", "docx"
]
_FORMAT_HELP = (
    "moodle and canvas are gradebook files. handback (HTML) and docx have a page for each student; "
    "with -o NAME.zip, html and docx give a file for each."
)
_BOUNDARIES_HELP = 'Grades in percent, "A=80,B=65,U=0"; in points, "A=24p,B=18p,U=0"; or 1-6, 15-0 or ihk.'
_SINGLE = options.SINGLE_ANSWER_PANEL


def grade(
    tables: options.Tables = None,
    key: options.Key = None,
    bank: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A question bank: it supplies schemes and marks, and gains yours."),
    ] = None,
    agreement: Annotated[float | None, options.AGREEMENT_OPTION] = None,
    step: Annotated[
        float | None, typer.Option(help="The step between marks, such as 0.5. Inferred by default.")
    ] = None,
    boundaries: Annotated[str | None, typer.Option(metavar="GRADES", help=_BOUNDARIES_HELP)] = None,
    output: common.Output = None,
    overwrite: common.Overwrite = False,
    format: Annotated[Format | None, typer.Option(case_sensitive=False, help=_FORMAT_HELP)] = None,
    title: Annotated[
        str, typer.Option(help="The gradebook's column, and the heading of handbacks.")
    ] = "Short answers",
    hide_scheme: Annotated[
        bool, typer.Option("--hide-scheme", help="Keep the schemes off the handbacks.")
    ] = False,
    question: options.Question = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(help="A right answer or a mark scheme. Repeatable.", rich_help_panel=_SINGLE),
    ] = None,
    answer: options.Answer = None,
    points: Annotated[
        float | None,
        typer.Option(help="Its worth; by default what the scheme states, or 1.", rich_help_panel=_SINGLE),
    ] = None,
    context: Annotated[
        str | None, typer.Option(help="The passage that it refers to.", rich_help_panel=_SINGLE)
    ] = None,
    student_column: options.StudentColumn = None,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    reference_column: options.ReferenceColumn = None,
    points_column: options.PointsColumn = None,
    mark_column: options.MarkColumn = None,
    context_column: options.ContextColumn = None,
    include_column: options.IncludeColumn = None,
    key_order: options.KeyOrder = None,
    changed_points: options.ChangedPoints = None,
    unfinished: options.Unfinished = None,
    encoding: common.Encoding = None,
    language: common.Language = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
    resume: Resume = False,
    cluster: Cluster = None,
) -> None:
    """Grade short answers by your references or mark schemes, and flag those that need your review."""
    from rhema.domain.answer import Answer
    from rhema.domain.boundaries import parse_boundaries
    from rhema.formats.answers.questions import get_scheme_points
    from rhema.formats.grades import GRADE_FORMATS, HANDBACK_FORMATS, write_grades
    from rhema.grading.grade import grade_answers
    from rhema.grading.review import DEFAULT_AGREEMENT
    from rhema.projects.question_bank import QuestionBank
    from rhema.runs.job import Job

    output_format = options.resolve_format(format, output, GRADE_FORMATS)
    if hide_scheme and output_format not in HANDBACK_FORMATS:
        raise RhemaError("grade_command.hide_scheme_unused")
    grade_boundaries = parse_boundaries(boundaries) if boundaries else None
    if bank and output and bank.resolve() == output.resolve():
        raise RhemaError("cli.output_is_input", path=output)
    destination = Destination(output, [*(tables or ()), key, bank], overwrite=overwrite)
    question_bank = QuestionBank.load(bank) if bank else None
    table = None
    items: AnswerTable | list[Answer]
    if not tables:
        references = tuple(reference or ())
        if question is None or answer is None or not "".join(references).strip() or key:
            raise RhemaError("grade_command.input_missing")
        points = float(get_scheme_points(references, question) or 1) if points is None else points
        items = [Answer(question, answer, references, points=points, context=context or "")]
    elif (question, answer, reference or None, points, context) != (None,) * 5:
        raise RhemaError("grade_command.table_and_answer")
    else:
        headers = student_column, question_column, answer_column, reference_column, points_column, mark_column
        settings = {"key_order": key_order, "changed_points": changed_points, "unfinished": unfinished}
        columns = options.create_column_settings(*headers, context_column, include=include_column, **settings)
        find_banked = question_bank.find_questions if question_bank else None
        items = table = options.read_tables(tables, key, columns, encoding=encoding, find_banked=find_banked)

    counts: Counter[str] = Counter()
    notes = [Message("grade_command.read_as", layout=table.layout), *table.notes] if table else []
    with (
        open_job_step(Job("grade", language, engine, model), len(items), output, resume, cluster) as predict,
        destination.open() as stream,
        options.open_progress_bar("Grading", len(items)) as advance,
    ):
        graded = grade_answers(
            question_bank.record_answers(items) if question_bank else items,
            agreement=agreement or DEFAULT_AGREEMENT,
            step=step,
            bank=question_bank,
            language=language,
            engine=engine,
            model=model,
            progress=advance,
            read=predict,
        )
        results = _count_results(destination.track(graded), counts)
        if output_format == "text":
            from rhema.report.terminal.grades import render_grades, write_view

            write_view(
                render_grades(results, table, grade_boundaries, common.get_terminal_language()), stream
            )
        else:
            is_table = output_format in ("csv", "tsv", "xlsx")
            notes += write_grades(
                results,
                stream,
                output_format,
                table,
                title=title,
                boundaries=grade_boundaries,
                hide_scheme=hide_scheme,
                language=common.get_terminal_language() if is_table else language,
            )
    if boundaries and output_format not in ("text", "xlsx", "html", *HANDBACK_FORMATS):
        notes.append(Message("grade_command.boundaries_unused", format=output_format))
    if bank and question_bank:
        question_bank.save(bank)
        answer_count = sum(len(banked.answers) for banked in question_bank.questions)
        notes.append(
            Message("grade_command.bank_saved", path=bank, n=len(question_bank.questions), count=answer_count)
        )
    if table and tables:
        notes += _describe_outcome(counts, output if output_format in ("csv", "tsv", "xlsx") else None)
        notes += _request_references(table, tables[0], key)
    for note in notes:
        common.print_message(note)
    if counts["failed"]:
        raise typer.Exit(1)


def _count_results(results: Iterable[Grade | Failure], counts: Counter[str]) -> Iterator[Grade | Failure]:
    for result in results:
        if isinstance(result, Failure):
            counts["failed"] += 1
            if result.code != "grading.no_reference":  # That is reported once for its question.
                common.print_message(result.error, result.id)
        else:
            counts["review" if result.needs_review else result.marked_by] += 1
        yield result


def _describe_outcome(counts: Counter[str], editable_output: Path | None) -> Iterator[str]:
    kinds = [kind for kind in ("teacher", "model", "review", "failed") if counts[kind]]
    yield Message(
        "grade_command.counts",
        counts=[Message(f"grade_command.count_{kind}", n=counts[kind]) for kind in kinds],
    )
    if counts["review"] and editable_output:
        yield Message("grade_command.review_in_file", path=editable_output)
    elif counts["review"]:
        yield Message("grade_command.review_in_workbook")


def _request_references(table: AnswerTable, path: Path, key: Path | None) -> Iterator[str]:
    """Name the questions without a reference, and write a key template beside the table at `path`."""
    from rhema.formats.answers.key import write_key_template
    from rhema.formats.files import STDIN, atomic_write

    if not table.unkeyed:
        return
    yield from (Message("grade_command.no_reference", text=question.text[:80]) for question in table.unkeyed)
    yield Message("grade_command.how_to_exclude")
    if key:
        yield Message("grade_command.complete_key", path=key)
        return
    template = Path("key.csv") if path == STDIN else path.with_name(f"{path.stem}-key.csv")
    try:
        if not template.exists():
            with atomic_write(template) as stream:
                write_key_template(table.questions, stream, table.delimiter)
        yield Message("grade_command.fill_template", path=template)
    except RhemaError as error:
        yield Message("grade_command.no_template", cause=error.message)
