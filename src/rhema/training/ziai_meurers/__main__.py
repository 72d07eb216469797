"""python -m rhema.training.ziai_meurers: regenerate the paper's tables, or rebuild the shipped models."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import typer

from rhema.grading.classic.lexicon import SOURCES, lexicon
from rhema.linguistics.pipelines import PIPELINES, require_classic_dependencies
from rhema.training.papers import Corpora, run_command

app = typer.Typer(help=__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _sign(*languages: str) -> None:
    """Name what the figures depend on. Whatever is missing is reported before the work starts."""
    require_classic_dependencies(*languages)
    versions = [
        f"{name} {version(name)}" for name in ("rhema", "spacy", *map(PIPELINES.__getitem__, languages))
    ]
    lexicons = [f"{SOURCES[each].name} with {lexicon(each).size:,} entries" for each in languages]
    print(f"{', '.join(versions + lexicons)}\n", flush=True)


@app.command()
def tables(
    corpora: Corpora,
    only: Annotated[
        Literal["focus", "grade"] | None, typer.Option(help="Tables 1 and 2, or Table 4.")
    ] = None,
    neural: Annotated[
        bool, typer.Option("--neural", help="Add the neural engine to Table 4's tests.")
    ] = False,
) -> None:
    """Print Tables 1, 2 and 4, measured on public corpora."""
    _sign("en", "de")
    from rhema.training.ziai_meurers import tables as made
    from rhema.training.ziai_meurers.corpora import load_corpora as read

    data = read(corpora)
    lessons = {corpus.name: made.load_focus_examples(corpus) for corpus in data}
    if only != "grade":
        print(made.syntax_table(corpora), flush=True)
        for text in made.focus_tables(lessons):
            print(text, flush=True)
    if only != "focus":
        print(*made.comic_tables(data, lessons, neural=neural), sep="\n")


@app.command()
def creg(
    graded: Annotated[Path, typer.Argument(exists=True, help="CREG-5K: an XML file, or a folder of them.")],
    focus: Annotated[
        Path, typer.Argument(exists=True, help="CREG-ExpertFocus, as `rhema train focus` reads it.")
    ],
    tests: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="ANSWERS QUESTIONS", help="The two test sets. By default they are drawn."),
    ] = None,
) -> None:
    """Run the paper's protocol on CREG."""
    _sign("de")
    from rhema.training.ziai_meurers.creg import creg_tables

    for text in creg_tables(graded, focus, tests):
        print(text, flush=True)


@app.command()
def build(corpora: Corpora) -> None:
    """Rebuild the two shipped models in place."""
    _sign("en", "de")
    from rhema.focus.classic import model as focus
    from rhema.grading.classic import model as comic
    from rhema.training.ziai_meurers.shipped import build_comic, build_focus

    print(*build_focus(corpora, focus.SHIPPED), *build_comic(corpora, comic.SHIPPED), sep="\n")


if __name__ == "__main__":
    run_command(app, "rhema.training.ziai_meurers")
