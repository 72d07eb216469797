"""`rhema train grade` and `rhema train focus`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rhema.cli import common
from rhema.cli import table_options as options
from rhema.cli.destination import MODEL_FILE_PATTERNS, Destination
from rhema.cli.evaluate_focus import MarkedData
from rhema.errors import Failure, RhemaError
from rhema.i18n import Message

if TYPE_CHECKING:
    from rhema.domain.labelled_answer import LabelledAnswer
    from rhema.text.language import Language

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The model directory to write.")
]
Epochs = Annotated[int, typer.Option(min=1, help="Passes over the answers, for the neural engine.")]
HeldOut = Annotated[
    float, typer.Option(min=0, max=0.5, help="The share of the questions that is kept back to measure on.")
]
InitialModel = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The model to go on from. By default the shipped one.")
]
ClassicLanguage = Annotated[
    Literal["en", "de"] | None,
    typer.Option(case_sensitive=False, help="For the classic engine. Detected by default."),
]
FromScratch = Annotated[
    bool,
    typer.Option("--from-scratch", help="Start from the base model, which has seen no marked answer."),
]


def train_grade(
    data: Annotated[Path, typer.Argument(help="A table with your marks, or SemEval or CREG XML.")],
    output: Output,
    key: options.Key = None,
    overwrite: common.Overwrite = False,
    epochs: Epochs = 2,
    held_out: HeldOut = 0.15,
    language: ClassicLanguage = None,
    engine: common.Engine = "neural",
    model: InitialModel = None,
    from_scratch: FromScratch = False,
    student_column: options.StudentColumn = None,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    reference_column: options.ReferenceColumn = None,
    points_column: options.PointsColumn = None,
    mark_column: options.MarkColumn = None,
    encoding: common.Encoding = None,
) -> None:
    """Train the grader on marked answers. Run the same command again to resume a stopped run."""
    from rhema.formats.corpora.graded_answers import read_graded_corpus

    destination = Destination(output, [data], overwrite=overwrite, patterns=MODEL_FILE_PATTERNS)
    columns = options.create_column_settings(
        student_column, question_column, answer_column, reference_column, points_column, mark_column
    )
    dataset = read_graded_corpus(data, key, columns, encoding)
    with destination.write_in_place():
        _train_model("grade", data, dataset, output, epochs, held_out, language, engine, model, from_scratch)


def train_focus(
    data: MarkedData,
    output: Output,
    overwrite: common.Overwrite = False,
    epochs: Epochs = 2,
    held_out: HeldOut = 0.15,
    language: ClassicLanguage = None,
    engine: common.Engine = "neural",
    model: InitialModel = None,
    from_scratch: FromScratch = False,
    question_column: options.QuestionColumn = None,
    answer_column: options.AnswerColumn = None,
    encoding: common.Encoding = None,
) -> None:
    """Train on answers whose focus is marked. Run the same command again to resume a stopped run."""
    from rhema.formats.corpora.focus_answers import read_focus_corpus

    destination = Destination(output, [data], overwrite=overwrite, patterns=MODEL_FILE_PATTERNS)
    columns = options.create_column_settings(None, question_column, answer_column, None, None, None)
    dataset = read_focus_corpus(data, columns, encoding)
    with destination.write_in_place():
        _train_model("focus", data, dataset, output, epochs, held_out, language, engine, model, from_scratch)


def _train_model(
    task: Literal["grade", "focus"],
    data: Path,
    dataset: tuple[list[LabelledAnswer], list[Failure]],
    output: Path,
    epochs: int,
    held_out: float,
    language: Language | None,
    engine: str,
    model: Path | None,
    from_scratch: bool,
) -> None:
    if model and from_scratch:
        raise RhemaError("cli.model_and_from_scratch")
    if model and engine == "classic":
        raise RhemaError("cli.classic_with_model")
    items, failures = dataset
    failure_counter = common.FailureCounter()
    list(failure_counter.watch(failures))
    if engine == "classic":
        from rhema.linguistics.pipelines import require_classic_dependencies

        require_classic_dependencies()
        from rhema.training.ziai_meurers.train import train_classic_model

        lines = train_classic_model(
            task, items, output, data_name=data.name, language=language, held_out=held_out
        )
    else:
        common.require_training()
        from rhema.training.answers.fine_tuning import describe_result, fine_tune_model

        outcome = fine_tune_model(
            task,
            items,
            output,
            data_name=data.name,
            model=model,
            from_scratch=from_scratch,
            epochs=epochs,
            held_out=held_out,
        )
        lines = describe_result(task, outcome)
    for line in lines:
        common.print_message(line)
    engine_option = "--engine classic " if engine == "classic" else ""
    common.print_message(Message("cli.use_model", options=f"{engine_option}--model {output}"))
    failure_counter.finish()
