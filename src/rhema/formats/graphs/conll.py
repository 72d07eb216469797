"""Eger et al.'s (2017) CoNLL form: a token a line, with a tag such as `B-Premise:-1:Support`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import unquote

from rhema.domain.essay import Component, ComponentType, Essay, Relation, RelationType
from rhema.errors import Failure, InputError
from rhema.formats.graphs.labelled_essay import create_labelled_essay
from rhema.formats.io.sources import open_source
from rhema.i18n import Message

Level = Literal["essay", "paragraph"]

_TAG = re.compile(
    r"O|([BI])-(major_?claim|claim|premise)(?::([-+]?\d{1,9}))?(?::(for|against|support|attack)s?)?",
    re.IGNORECASE,
)
_TYPES: dict[str, ComponentType] = {"m": "major_claim", "c": "claim", "p": "premise"}
_RELATION_TYPES: dict[str, RelationType] = {
    "for": "support",
    "support": "support",
    "against": "attack",
    "attack": "attack",
}
_MAX_TITLE_TOKENS = 50


@dataclass(frozen=True)
class _Token:
    line: int
    word: str
    columns: int = 0
    #: What rhema's writer adds in the fourth column: the essay's id and the spacing.
    attributes: dict[str, str] = field(default_factory=dict)
    bio: str = "O"
    type: ComponentType | None = None
    link: int | None = None
    relation_type: RelationType | None = None
    error: Message | None = None


_Block = list[_Token]


def read_conll(
    path: str | Path, language: str | None = None, level: Level | None = None, *, encoding: str | None = None
) -> Iterator[Essay | Failure]:
    """Read a file's essays. Unless the file names them, their ids are 1, 2, ...

    `level` says whether an empty line ends an essay or a paragraph; by default the file shows it.
    Only a B- tag opens a component. A link to where no component starts leaves its premise without a parent.
    """
    return parse_conll(open_source(path, encoding).read_text(), Path(path), language, level)


def parse_conll(
    text: str, path: PurePath, language: str | None, level: Level | None = None
) -> Iterator[Essay | Failure]:
    blocks, gaps = _parse_blocks(text)
    if all(token.error for block in blocks for token in block):
        raise InputError("graph.no_conll_lines", file=path.name)
    if all(token.word.endswith("_de") for block in blocks for token in block):
        blocks = [[replace(token, word=token.word[:-3]) for token in block] for block in blocks]
    essays = _group_blocks(blocks, gaps, level)
    is_absolute = _has_absolute_links(essays)
    for number, essay in enumerate(essays, 1):
        id = essay[0][0].attributes.get("Id", str(number))
        try:
            yield _build_essay(id, essay, is_absolute, language)
        except InputError as error:
            yield Failure(id, Message("graph.in_file", file=path.name, cause=error.message))


def _parse_blocks(text: str) -> tuple[list[_Block], list[int]]:
    """Return the runs of token lines, and the number of empty lines before each."""
    blocks: list[_Block] = []
    gaps, gap = [], 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip()
        if not line:
            gap += 1
        elif not line.startswith(("# ", "-DOCSTART-")) or not _parse_token(number, line).error:
            if gap or not blocks:
                gaps.append(gap if blocks else 0)
                blocks.append([])
            blocks[-1].append(_parse_token(number, line))
            gap = 0
    return blocks, gaps


def _parse_token(number: int, line: str) -> _Token:
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    if len(cells) < 2 or not cells[1] or not (tag := _TAG.fullmatch(cells[-1])):
        return _Token(number, "", error=Message("graph.invalid_conll_line", line=number))
    word = cells[1] if len(cells) > 2 and cells[0][-1].isdigit() else cells[0]
    pairs = (
        (attribute.partition("=") for attribute in cells[3].split("|") if "=" in attribute)
        if len(cells) == 5
        else ()
    )
    attributes = {key: unquote(value) for key, _, value in pairs}
    bio, label, link, relation_type = (group.lower() for group in tag.groups(""))
    return _Token(
        number,
        "" if "Empty" in attributes else word,
        len(cells),
        attributes,
        bio.upper() or "O",
        _TYPES.get(label[:1]),
        int(link) if link else None,
        _RELATION_TYPES.get(relation_type),
    )


def _group_blocks(blocks: list[_Block], gaps: list[int], level: Level | None) -> list[list[_Block]]:
    """Group blocks. Files of paragraphs put two empty lines between essays, or else only their titles."""
    has_id = ["Id" in block[0].attributes for block in blocks]
    if level is None:
        thesis_count = sum(any(token.type == "major_claim" for token in block) for block in blocks)
        lacks_theses = thesis_count < len(blocks) and 2 * thesis_count <= len(blocks) + 1
        paragraphs = lacks_theses and (max(gaps) > 1 or _is_title(blocks[0]))
        level = "paragraph" if paragraphs else "essay"
    if any(has_id):
        starts = has_id
    elif level == "essay":
        starts = [True] * len(blocks)
    elif max(gaps) > 1:
        starts = [gap > 1 for gap in gaps]
    else:
        titles = [_is_title(block) for block in blocks]
        starts = [title and not following for title, following in pairwise([*titles, True])]
    essays: list[list[_Block]] = []
    for block, start in zip(blocks, starts, strict=True):
        if start or not essays:
            essays.append([])
        essays[-1].append(block)
    return essays


def _is_title(block: _Block) -> bool:
    """Whether a block is unlabelled and short. One that ends like a sentence must be shorter still."""
    max_tokens = _MAX_TITLE_TOKENS // 2 if block[-1].word == "." else _MAX_TITLE_TOKENS
    return len(block) <= max_tokens and all(token.bio == "O" for token in block)


def _resolve_links(blocks: Sequence[_Block], is_absolute: bool) -> Iterator[tuple[int, int, RelationType]]:
    """Yield the links that reach a component, as the numbers of both components and the link's type."""
    heads, base = [], 0
    for block in blocks:
        heads += [(base, base + index, token) for index, token in enumerate(block) if token.bio == "B"]
        base += len(block)
    component_indexes = {position: index for index, (_, position, _) in enumerate(heads)}
    for index, (base, _, token) in enumerate(heads):
        if token.link is not None:
            target = component_indexes.get(base + token.link - 1, -1) if is_absolute else index + token.link
            if 0 <= target < len(heads):
                yield index, target, token.relation_type or "support"


def _has_absolute_links(essays: list[list[_Block]]) -> bool:
    """Whether links count tokens rather than components: the mode that resolves more of them."""
    first = essays[0][0][0]
    relative, is_absolute = (
        sum(len(list(_resolve_links(e, mode))) for e in essays) for mode in (False, True)
    )
    return "Id" not in first.attributes and (
        is_absolute > relative or (is_absolute == relative and first.columns == 3)
    )


def _build_essay(id: str, blocks: Sequence[_Block], is_absolute: bool, language: str | None) -> Essay:
    has_spacing = "Id" in blocks[0][0].attributes
    parts: list[str] = []
    offset = 0
    spans: list[tuple[_Token, int, int]] = []
    for block in blocks:
        is_in_component = False
        for index, token in enumerate(block):
            if token.error:
                raise InputError(token.error)
            separator = "" if not parts else " " if has_spacing else _guess_separator(block, index)
            parts += [token.attributes.get("Before", separator), token.word]
            start = offset + len(parts[-2])
            offset = start + len(token.word)
            is_in_component = token.bio == "B" or (is_in_component and token.bio == "I")
            if token.bio == "B":
                spans.append((token, start, offset))
            elif is_in_component:
                spans[-1] = (*spans[-1][:2], offset)
    text = "".join(parts) + blocks[-1][-1].attributes.get("After", "")
    components = [
        Component(str(index), head.type or "claim", start, end, text[start:end], stance=head.relation_type)
        for index, (head, start, end) in enumerate(spans)
    ]
    relations = [
        Relation(str(source), str(target), relation_type)
        for source, target, relation_type in _resolve_links(blocks, is_absolute)
    ]
    try:
        return create_labelled_essay(id, text, components, relations, language)
    except InputError as error:
        raise InputError("graph.at_line", line=blocks[0][0].line, cause=error.message) from error


def _guess_separator(block: _Block, index: int) -> str:
    """Guess the whitespace before a token, without merging two tokens."""
    if index == 0:
        return "\n\n"
    before, word = block[index - 1].word, block[index].word
    if before[-1:].isalnum():
        after = block[index + 1].word if index + 1 < len(block) else ""
        is_joined = word[:1] in ",.;:!?)%" or _is_inner_punctuation(before, word, after)
    else:
        is_joined = word[:1].isalnum() and (
            before in ("(", "„") or (index > 1 and _is_inner_punctuation(block[index - 2].word, before, word))
        )
    return "" if is_joined else " "


def _is_inner_punctuation(before: str, punctuation: str, after: str) -> bool:
    if not (before[-1:].isalnum() and after[:1].isalnum()):
        return False
    return punctuation in ("-", "/") or (
        punctuation in ("'", "’") and after in ("s", "t", "d", "m", "ll", "re", "ve")
    )
