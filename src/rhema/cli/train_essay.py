"""`rhema train essay`."""

from pathlib import Path
from typing import Annotated

import typer

from rhema.cli.common import (
    Encoding,
    Engine,
    FailureCounter,
    Language,
    Overwrite,
    print_message,
    require_training,
)
from rhema.cli.destination import MODEL_FILE_PATTERNS, Destination
from rhema.errors import RhemaError
from rhema.i18n import Message


def train_essay(
    data: Annotated[
        Path,
        typer.Argument(help="Essays with graphs, parts or both. With --recipe, the folder of the corpora."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
    ],
    overwrite: Overwrite = False,
    dev: Annotated[Path | None, typer.Option(help="Essays to score on. By default a tenth of DATA.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the essays: 6 by default.")] = None,
    language: Language = None,
    encoding: Encoding = None,
    engine: Engine = "neural",
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model to go on from. By default the shipped one.")
    ] = None,
    from_scratch: Annotated[
        bool,
        typer.Option("--from-scratch", help="Start from the base model, which has seen no labelled essay."),
    ] = False,
    recipe: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Train the full recipe for --language. DIR is the project's data/."),
    ] = None,
    recipe_share: Annotated[
        float,
        typer.Option(min=0.0001, max=1, help="Use this share of the recipe's steps and development essays."),
    ] = 1.0,
) -> None:
    """Train an essay model. Run the same command again to resume a stopped run."""
    if engine == "classic" and (model or epochs or recipe):
        raise RhemaError("essay_model.neural_options", options=["--model", "--epochs", "--recipe"])
    if recipe and not language:
        raise RhemaError("essay_model.missing_option", first="--recipe", second="--language")
    if model and from_scratch:
        raise RhemaError("essay_model.exclusive_options", first="--model", second="--from-scratch")
    from rhema.domain.essay import Essay
    from rhema.formats.graphs import read_graphs
    from rhema.linguistics.pipelines import require_classic_dependencies

    destination = Destination(output, overwrite=overwrite, patterns=MODEL_FILE_PATTERNS)
    failure_counter = FailureCounter()

    def read_essays(path: Path) -> list[Essay]:
        return [
            item
            for item in failure_counter.watch(read_graphs(path, language, encoding=encoding))
            if isinstance(item, Essay)
        ]

    with destination.write_in_place():
        if engine == "classic":
            require_classic_dependencies("en")
            from rhema.training.persing_ng.model import train_classic

            train_classic(read_essays(data), read_essays(dev) if dev else None, output)
        else:
            require_training()
            from rhema.training.essays import plans, recipes, trainer

            if recipe and language:
                plan = recipes.create_recipe_plan(data, recipe, language, recipe_share)
            else:
                plan = plans.create_plan(
                    read_essays(data), read_essays(dev) if dev else None, epochs or 6, model, from_scratch
                )
            trainer.train_essay(plan, output)
    options = f"--engine classic --model {output}" if engine == "classic" else f"--model {output}"
    print_message(Message("essay_model.trained", path=output, arguments=options))
    failure_counter.finish()
