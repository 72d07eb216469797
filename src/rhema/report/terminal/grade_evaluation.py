"""The evaluation of a grader, as tables for the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from rhema.grading.evaluation.scores import GradingEvaluation
from rhema.text.printable import sanitize_terminal_text

_PARTITION_NAMES = {
    "right_or_not": "right or not",
    "full_part_none": "full, part or none",
    "three_way": "three-way",
    "five_way": "five-way",
}


def render_grading_evaluation(result: GradingEvaluation) -> Iterator[RenderableType]:
    yield Text(f"{result.answers:,} answers to {result.questions:,} questions, with no marks given", "bold")
    systems = result.scores.values()
    scores = _create_table("", *result.scores)
    scores.add_row("Exact mark", *(_format_percent(each.exact_mark) for each in systems))
    scores.add_row(
        "Quadratic kappa of the marks", *(_format_decimal(each.quadratic_kappa) for each in systems)
    )
    scores.add_row("Correlation of score and mark", *(_format_decimal(each.correlation) for each in systems))
    for key in result.scores["model"].accuracy:
        name = _PARTITION_NAMES[key]
        scores.add_row(f"Accuracy, {name}", *(_format_percent(each.accuracy[key]) for each in systems))
        scores.add_row(f"Macro-F1, {name}", *(_format_percent(each.macro_f1[key]) for each in systems))
    scores.add_row("Calibration error, right or not", _format_percent(result.calibration_error))
    scores.add_row("Calibration error, confidence", _format_percent(result.confidence_calibration_error))
    yield scores

    yield Text("Review, after some of the true marks are given on each question", "bold")
    review = _create_table("Marks", "Questions", "Exact", "Kappa", "Asked", "Settled", "Agreement")
    for row in result.review:
        review.add_row(
            str(row.marks),
            str(row.questions),
            _format_percent(row.exact_mark),
            _format_decimal(row.quadratic_kappa),
            *map(_format_percent, (row.agreement_asked, row.graded_without_review, row.agreement)),
        )
    yield review
    yield Text(
        "These count the unmarked answers. Agreement is on the exact mark, among the settled ones.\n",
        "dim",
    )
    yield Text(
        f"{result.groups:,} groups to read, {result.groups / result.answers:.0%} of the answers. "
        f"Purity: {_format_percent(result.group_purity)} on right or not, "
        f"{_format_percent(result.group_purity_by_mark)} on the mark."
    )
    yield Text(sanitize_terminal_text(result.signature), "dim")


def _create_table(first_header: str, *headers: str) -> Table:
    return Table(first_header, *(Column(name, justify="right") for name in headers), box=box.SIMPLE_HEAD)


def _format_percent(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.1%}"


def _format_decimal(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
