"""Focus in the terminal, and the measurements of a model for it."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.table import Column, Table
from rich.text import Text

from rhema.errors import Failure
from rhema.focus.evaluate import FocusEvaluation
from rhema.focus.find import Focus
from rhema.i18n import render_message
from rhema.report.views.highlights import split_highlights
from rhema.text.printable import sanitize_terminal_text


def render_foci(results: Iterable[Focus | Failure], language: str = "en") -> Iterator[Text]:
    """Show each answer under its question. Brackets mark the focus even where there is no colour."""
    question = None
    for result in results:
        if isinstance(result, Failure):
            continue
        if result.question != question:
            question = result.question
            yield Text(sanitize_terminal_text(question), "bold")
        name = result.student or result.id
        line = Text(f"  {sanitize_terminal_text(name)}: " if name else "  ")
        for piece, span in split_highlights(result.answer.rstrip(), result.focus):
            line.append(sanitize_terminal_text(f"[{piece}]" if span else piece), "bold green" if span else "")
        yield (
            line
            if result.focus
            else line.append(f" ({render_message('quiz_report.no_focus', language, {})})", "dim")
        )


def render_focus_evaluation(result: FocusEvaluation) -> Iterator[Table | Text]:
    scores = result.scores
    table = Table(
        "",
        *(Column(name, justify="right") for name in scores),
        title=f"{result.answers:,} answers, {scores['model'].words:,} words",
        box=box.SIMPLE_HEAD,
    )
    rows = {
        "macro_f1": "Word macro-F1",
        "accuracy": "Word accuracy",
        "span_f1": "Exact span F1",
        "exact_match": "Answers wholly right",
    }
    for field, title in rows.items():
        table.add_row(title, *(f"{getattr(score, field):.1%}" for score in scores.values()))
    yield table
    yield Text(sanitize_terminal_text(result.signature), "dim")
