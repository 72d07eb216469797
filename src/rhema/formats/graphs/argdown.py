"""Write argument graphs as Argdown outlines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

from rhema.domain.essay import Essay
from rhema.errors import Failure
from rhema.text.normalization import collapse_whitespace

# What would open a tag, mention, emphasis, reference, comment, metadata or a shortcode such as :smile:.
_MARKUP = re.compile(r"[\\@#*_\[\]<>{}=/]|[.:](?=\S)")
_NAMES = {"major_claim": "Thesis", "claim": "Claim", "premise": "Premise"}


def write_argdown(essays: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    """Write a section for each essay. Titles carry its number, as Argdown merges statements of one title."""
    for number, essay in enumerate(essays, 1):
        lines = [f"# {_escape(essay.id) or number}", *_format_outline(essay, number), ""]
        stream.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))


def _format_outline(essay: Essay | Failure, number: int) -> Iterator[str]:
    if isinstance(essay, Failure):
        yield from ("", f"[Not done {number}]: {_escape(essay.error)}")
        return
    titles = {c.id: f"[{_NAMES[c.type]} {number}.{n}]" for n, c in enumerate(essay.components, 1)}
    unwritten = {c.id: c for c in essay.components}
    children = defaultdict(list)
    for r in essay.relations:
        children[r.target].append((r.source, "+ " if r.type == "support" else "- "))
    sources = {r.source for r in essay.relations}
    for root in sorted(titles, key=lambda id: id in sources):
        if root not in unwritten:
            continue
        yield ""
        stack = [(root, "", 0)]
        while stack:
            id, sign, depth = stack.pop()
            line = f"{'  ' * depth}{sign}{titles[id]}"
            if component := unwritten.pop(id, None):
                line += f": {_escape(component.text)}"
                stack += [(child, child_sign, depth + 1) for child, child_sign in reversed(children[id])]
            yield line


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", collapse_whitespace(text))
