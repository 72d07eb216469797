"""Write argument graphs for Graphviz."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import IO

from rhema.domain.essay import Essay
from rhema.errors import Failure
from rhema.text.normalization import collapse_whitespace

_PREAMBLE = (
    'digraph essays {\n  rankdir=BT;\n  node [shape=box, style="rounded,filled", fontname="Helvetica"];\n'
)
_NODE_STYLES = {
    "major_claim": 'fillcolor="#ffe08a", penwidth=2.5',
    "claim": 'fillcolor="#b8dcff", penwidth=1.5',
    "premise": 'fillcolor="#f0f0f0", penwidth=0.5',
}
_EDGE_STYLES = {"support": 'color="#1a7f37"', "attack": 'color="#cf222e", style=dashed, arrowhead=tee'}


def write_dot(essays: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    """Write one graph with a box for each essay, its thesis on top."""
    stream.write(_PREAMBLE.encode())
    for number, essay in enumerate(essays, 1):
        body = "".join(f"    {statement};\n" for statement in _format_statements(essay, number))
        stream.write(f"  subgraph cluster_{number} {{\n{body}  }}\n".encode(errors="replace"))
    stream.write(b"}\n")


def _format_statements(essay: Essay | Failure, number: int) -> Iterator[str]:
    yield f"label={_quote_label(essay.id)}"
    yield "labelloc=b"  # The ranks run upwards, which turns the box over.
    if isinstance(essay, Failure):
        yield f"e{number} [label={_quote_label(f'Not done: {essay.error}')}, style=dashed]"
        return
    node = {c.id: f"e{number}c{n}" for n, c in enumerate(essay.components, 1)}
    if not node:
        yield f'e{number} [label="", style=invis]'  # Graphviz leaves an empty box out.
    for c in essay.components:
        yield f"{node[c.id]} [label={_quote_label(c.text)}, {_NODE_STYLES[c.type]}]"
    for r in essay.relations:
        yield f"{node[r.source]} -> {node[r.target]} [{_EDGE_STYLES[r.type]}]"


def _quote_label(text: str) -> str:
    """Quote a text. In a label Graphviz expands backslash codes and HTML entities."""
    lines = textwrap.wrap(collapse_whitespace(text), 40, break_on_hyphens=False)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
