"""python -m rhema.training.persing_ng: regenerate the paper's tables, or rebuild the shipped model."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from rhema.errors import RhemaError
from rhema.linguistics.pipelines import PIPELINES, require_classic_dependencies
from rhema.training.papers import Corpora, run_command

app = typer.Typer(help=__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.command()
def tables(
    corpus: Annotated[
        Path,
        typer.Argument(
            envvar="RHEMA_CORPORA",
            exists=True,
            help="The 90 brat essays of corpus v1, or a folder of corpora that has them in essays/aae-v1.",
        ),
    ],
    neural: Annotated[
        bool,
        typer.Option("--neural", help="Also train the neural engine on each fold. A stopped run resumes."),
    ] = False,
    seed: Annotated[int, typer.Option(help="Deals the essays into folds.")] = 0,
) -> None:
    """Print Tables 3 and 4, and what the authors' proposals gain."""
    require_classic_dependencies("en")
    if neural and not find_spec("torch"):
        raise RhemaError("cli.training_extra_missing")
    from rhema.argument.evaluation import compute_digest
    from rhema.formats.graphs import read_graphs
    from rhema.training.essays.corpora import require_essays
    from rhema.training.persing_ng import tables as made

    nested = corpus / "essays" / "aae-v1"
    essays = require_essays(read_graphs(nested if nested.is_dir() else corpus, "en"))
    versions = [f"{name} {version(name)}" for name in ("rhema", "spacy", PIPELINES["en"], "scikit-learn")]
    print(f"{', '.join(versions)}; {len(essays)} essays ({compute_digest(essays)}), seed {seed}\n")
    for text in made.tables(essays, seed=seed, neural=neural):
        print(text, flush=True)


@app.command()
def build(corpora: Corpora) -> None:
    """Rebuild the shipped model in place, from corpus v2."""
    require_classic_dependencies("en")
    from rhema.argument.engine import SHIPPED_CLASSIC_DIRECTORY
    from rhema.training.persing_ng.model import train_shipped

    train_shipped(corpora, SHIPPED_CLASSIC_DIRECTORY)


if __name__ == "__main__":
    run_command(app, "rhema.training.persing_ng")
