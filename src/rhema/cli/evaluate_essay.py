"""`rhema evaluate essay`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rhema.cli import common
from rhema.cli.destination import Destination
from rhema.errors import Failure, RhemaError


class ScorerName(StrEnum):
    EGER = "eger"
    MORIO = "morio"
    PERSING_NG = "persing-ng"


def evaluate_essay(
    data: Annotated[
        Path, typer.Argument(help="Labelled essays: brat, microtexts, CoNLL, AIF or JSON lines.")
    ],
    predictions: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Score these, in any such format, and run no model.")
    ] = None,
    ids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score only these essays: one id a line, - for stdin.")
    ] = None,
    scorer: Annotated[
        list[ScorerName] | None,
        typer.Option(
            case_sensitive=False,
            metavar="NAME",
            help="eger, morio or persing-ng; may be repeated. All by default.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the bootstrap intervals.")] = 0,
    output: common.Output = None,
    overwrite: common.Overwrite = False,
    format: Annotated[Literal["text", "json"] | None, typer.Option(case_sensitive=False)] = None,
    language: common.Language = None,
    encoding: common.Encoding = None,
    engine: common.Engine = "neural",
    model: common.Model = None,
) -> None:
    """Measure a model's argument graphs and parts, or anyone's predictions, against labelled essays."""
    from rhema.argument.evaluation import compute_digest, evaluate, get_model_name, select_essays
    from rhema.argument.parse import parse_essays
    from rhema.domain.essay import Document
    from rhema.formats.graphs import is_json, list_source_files, read_graphs, read_ids
    from rhema.formats.io.jsonl import to_json
    from rhema.report.terminal.essay_evaluation import format_essay_evaluation

    if predictions and model:
        raise RhemaError("essay_model.exclusive_options", first="--predictions", second="--model")
    inputs = list_source_files(path for path in (data, predictions, ids) if path)
    destination = Destination(output, inputs, overwrite=overwrite)
    gold = list(read_graphs(data, language, encoding=encoding))
    if ids:
        gold = select_essays(gold, read_ids(ids))
    if predictions:
        predicted = list(read_graphs(predictions, language, encoding=encoding))
        name = f"{predictions.resolve().name}@{compute_digest(predicted)}"
    else:
        documents = [Document(essay.id, essay.text) for essay in gold if not isinstance(essay, Failure)]
        mapped = parse_essays(documents, language=language, engine=engine, model=model)
        predicted = list(common.show_progress(destination.track(mapped), "Mapping", len(documents)))
        name = get_model_name(predicted, model, engine)
    scorers: list[Any] = [name.value for name in dict.fromkeys(scorer or ScorerName)]
    result = evaluate(
        gold,
        predicted,
        model=name,
        data=data.resolve().name,
        scorers=scorers,
        seed=seed,
        derive_feedback=bool(predictions and not is_json(predictions)),
    )
    failure_counter = common.FailureCounter()
    list(failure_counter.watch(result.failures))
    as_json = format == "json" if format else output and is_json(output)
    with destination.open() as stream:
        stream.write((f"{to_json(result)}\n" if as_json else format_essay_evaluation(result)).encode())
    failure_counter.finish()
