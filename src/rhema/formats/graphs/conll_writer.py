"""Write essays in Eger et al.'s (2017) CoNLL form."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO
from urllib.parse import quote

from rhema.argument.matching import TOKEN, Range
from rhema.domain.essay import Essay
from rhema.errors import Failure, RhemaError
from rhema.formats.graphs.brat import STANCES, TYPES
from rhema.formats.graphs.conll import Level
from rhema.formats.io.jsonl import to_json
from rhema.text.layout import split_paragraphs


def write_conll(
    essays: Iterable[Essay | Failure], stream: IO[bytes], *, level: Level = "essay", absolute: bool = False
) -> None:
    """Write five columns with links that count components, or three with links that name a token.

    The fourth of the five columns, unused in Eger's files, keeps each essay's id and its spacing.
    A failure is a comment line.
    """
    for essay in essays:
        stream.write("".join(f"{line}\n" for line in _format_lines(essay, level, absolute)).encode())


def _format_lines(essay: Essay | Failure, level: Level, absolute: bool) -> Iterator[str]:
    if isinstance(essay, Failure):
        yield f"# not done: {to_json(essay)}"
        return
    text = essay.text
    if any(b.start < a.end for a, b in pairwise(essay.components)):
        raise RhemaError("graph.conll_overlap", id=essay.id)
    edges = [0, *(edge for c in essay.components for edge in (c.start, c.end)), len(text)]
    tokens: list[Range] = [token.span() for part in pairwise(edges) for token in TOKEN.finditer(text, *part)]
    tokens = tokens or [(0, 0)]
    starts = [start for start, _ in tokens]
    ranges = [(bisect_left(starts, c.start), bisect_left(starts, c.end)) for c in essay.components]
    breaks = {bisect_left(starts, p.start) for p in split_paragraphs(text)} if level == "paragraph" else set()
    breaks -= {index for first, end in ranges for index in range(first + 1, end)}
    blocks = sorted((breaks | {0}) - {len(tokens)})
    tags = _create_tags(essay, ranges, blocks if absolute else None)
    for first, end in pairwise([*blocks, len(tokens)]):
        for index in range(first, end):
            cells = [str(index - first + 1), text[slice(*tokens[index])] or "_"]
            yield "\t".join(
                [
                    *cells,
                    *([] if absolute else ["_", _format_attributes(essay, tokens, index)]),
                    tags.get(index, "O"),
                ]
            )
        yield ""
    if level == "paragraph":
        yield ""


def _create_tags(essay: Essay, ranges: list[Range], blocks: list[int] | None) -> dict[int, str]:
    """Tag the tokens. Given the blocks' first tokens, links are token numbers in their source's block."""
    types, stances = ({v: k for k, v in names.items()} for names in (TYPES, STANCES))
    indexes = {c.id: index for index, c in enumerate(essay.components)}
    parents = {r.source: r for r in essay.relations}
    if len(parents) < len(essay.relations):
        raise RhemaError("graph.conll_several_parents", id=essay.id)
    tags: dict[int, str] = {}
    for index, (c, (first, end)) in enumerate(zip(essay.components, ranges, strict=True)):
        label = types[c.type]
        if c.type == "premise" and (edge := parents.get(c.id)):
            target = indexes[edge.target]
            link = (
                ranges[target][0] + 1 - blocks[bisect_left(blocks, first + 1) - 1]
                if blocks
                else target - index
            )
            label += f":{link}:{edge.type.capitalize()}"
        elif c.stance:
            label += f":{stances[c.stance]}"
        tags |= {token: f"{'B' if token == first else 'I'}-{label}" for token in range(first, end)}
    return tags


def _format_attributes(essay: Essay, tokens: list[Range], index: int) -> str:
    start, end = tokens[index]
    attributes = {} if index else {"Id": essay.id}
    if start == end:
        attributes["Empty"] = "Yes"
    if (before := essay.text[tokens[index - 1][1] if index else 0 : start]) != (" " if index else ""):
        attributes["Before"] = before
    if index == len(tokens) - 1 and end < len(essay.text):
        attributes["After"] = essay.text[end:]
    return "|".join(f"{key}={quote(value, errors='replace')}" for key, value in attributes.items()) or "_"
