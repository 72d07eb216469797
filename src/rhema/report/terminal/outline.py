"""An essay's argument as an outline for the terminal. Every colour is also said in words."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from rhema.domain.essay import Component, Essay, PartType
from rhema.errors import Failure
from rhema.i18n import render_message
from rhema.report.labels import get_labels, get_roles
from rhema.text.normalization import collapse_whitespace

_STYLES = {
    "thesis": "bold blue",
    "restated": "bold blue",
    "claim": "bold green",
    "counter": "bold red",
    "support": "green",
    "attack": "red",
    "rebuttal": "cyan",
}
_MAX_WIDTH = 100
_MIN_TEXT_WIDTH = 20
_MAX_PART_LENGTH = 80
_MIN_SURE_CONFIDENCE = 0.5


def print_outline(result: Essay | Failure, console: Console, student: str | None = None) -> None:
    title = Text(collapse_whitespace(student or result.id), "bold")
    if student:
        title.append(f"  {collapse_whitespace(result.id)}", "not bold dim")
    lines = [title, Text("─" * min(console.width, _MAX_WIDTH), "dim")]
    if isinstance(result, Failure):
        lines += _wrap_with_indent(
            console, Text("Not done: ", "bold red"), Text(" " * 10), Text(collapse_whitespace(result.error))
        )
    else:
        lines += [*_format_argument(result, console), *_format_feedback(result, console)]
    console.print(Text("\n").join([*lines, Text()]), soft_wrap=True)


def _wrap_with_indent(console: Console, first: Text, rest: Text, body: Text) -> Iterator[Text]:
    width = max(min(console.width, _MAX_WIDTH) - first.cell_len, _MIN_TEXT_WIDTH)
    for number, line in enumerate(body.wrap(console, width)):
        line.rstrip()
        yield Text.assemble(rest if number else first, line)


def _format_argument(essay: Essay, console: Console) -> Iterator[Text]:
    names, role = get_labels(essay), get_roles(essay)
    if not essay.components:
        yield Text(names["nothing"], "dim")
    yield from _format_part(essay, "lead", console)
    for number, (component, branch, below) in enumerate(_walk_tree(essay)):
        style, label = _STYLES[role[component.id]], names[role[component.id]]
        body = Text(collapse_whitespace(component.text), "bold" if component.type == "major_claim" else "")
        if component.confidence < _MIN_SURE_CONFIDENCE:
            body.append(f" ({names['unsure']})", "not bold dim")
        if number and len(branch) <= len("├─ ") and component.type != "premise":  # A gap between the claims.
            yield Text("│" if branch else "", "dim")
        first = Text.assemble((branch, "dim"), (f"{label}:", style), " ")
        yield from _wrap_with_indent(console, first, Text(below.ljust(first.cell_len), "dim"), body)
    yield from _format_part(essay, "conclusion", console)


def _format_part(essay: Essay, part_type: PartType, console: Console) -> Iterator[Text]:
    """Show the start of a part that the tree of components does not stand for."""
    if part := next((part for part in essay.parts if part.type == part_type), None):
        label = Text(render_message(f"feedback.part_{part_type}", essay.language, {}) + ": ", "magenta")
        body = Text(
            textwrap.shorten(collapse_whitespace(part.text), _MAX_PART_LENGTH, placeholder=" …"), "dim"
        )
        lines = list(_wrap_with_indent(console, label, Text(" " * label.cell_len), body))
        yield from [*lines, Text()] if part_type == "lead" else [Text(), *lines]


def _walk_tree(essay: Essay) -> Iterator[tuple[Component, str, str]]:
    """Yield each component, depth first, with the guides for its first line and for its further lines."""
    parents = {relation.source: relation.target for relation in essay.relations}
    children: dict[str | None, list[Component]] = defaultdict(list)
    for component in essay.components:
        children[parents.get(component.id)].append(component)
    roots = sorted(children[None], key=lambda component: component.type != "major_claim")
    stack = [(root, "", "") for root in reversed(roots)]
    while stack:
        component, branch, stem = stack.pop()
        branches = children[component.id]
        yield component, branch, stem + ("│" if branches else "")
        for child in reversed(branches):
            last = child is branches[-1]
            stack.append((child, stem + ("└─ " if last else "├─ "), stem + ("   " if last else "│  ")))


def _format_feedback(essay: Essay, console: Console) -> Iterator[Text]:
    for key, points, colour in (
        ("strengths", essay.strengths, "green"),
        ("feedback", essay.feedback, "yellow"),
    ):
        if points:
            yield from (Text(), Text(get_labels(essay)[key], f"bold {colour}"))
        for point in points:
            message = Text(collapse_whitespace(point.message))
            yield from _wrap_with_indent(console, Text("• ", colour), Text("  "), message)
