"""Answers whose focus is marked, for training and for measuring.

A table marks it in a `focus` column, as `rhema focus` writes it. Any format may mark it [[in the answer]].
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rhema.domain.answer import MAX_CHARACTERS, Answer
from rhema.domain.labelled_answer import LabelledAnswer
from rhema.errors import Failure, InputError
from rhema.formats.answers import read_answers
from rhema.formats.corpora import creg, qud, semeval
from rhema.formats.corpora.xml_files import list_xml_files, read_xml
from rhema.i18n import Message
from rhema.text.spans import Span

_XML_READERS = {semeval.ROOT: semeval.read_semeval, creg.ROOT: creg.read_creg, qud.ROOT: qud.read_qud}
_BRACKETS = re.compile(r"\[\[(?!\[)((?:(?!\[\[).)*?)\]\](?!\])", re.DOTALL)


def read_focus_corpus(
    path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> tuple[list[LabelledAnswer], list[Failure]]:
    """Read a table, or a file or directory of SemEval XML, CREG XML or question trees."""
    marked, failures = [], []
    for item, cell in _read_items(path, columns, encoding):
        if isinstance(item, Failure):
            failures.append(item)
            continue
        try:
            marked.append(_add_focus(item, cell))
        except InputError as error:
            failures.append(Failure(item.answer.id, error.message))
    marked = [item for item in marked if item.focus is not None]
    if not any(item.focus for item in marked):
        cause = failures[0].error if failures else Message("corpus.no_focus")
        raise InputError("error.prefixed", prefix=str(path), cause=cause)
    return marked, failures


def _read_items(
    path: Path, columns: Mapping[str, str] | None, encoding: str | None
) -> list[tuple[LabelledAnswer | Failure, Any]]:
    """Return each item with the value in its focus column, if there is one."""
    if not path.is_dir() and path.suffix.lower() != ".xml":
        table = read_answers(path, columns=columns, encoding=encoding)
        return [
            (LabelledAnswer(item) if isinstance(item, Answer) else item, entry.extra.get("focus"))
            for item, entry in zip(table, table.entries, strict=True)
        ]
    if not (files := list_xml_files(path)):
        raise InputError("corpus.no_xml", path=path)
    if (reader := _XML_READERS.get(read_xml(files[0]).tag)) is None:
        raise InputError("corpus.unknown_xml", path=files[0])
    return [(item, None) for item in reader(path)]


def _add_focus(item: LabelledAnswer, cell: Any) -> LabelledAnswer:
    text = item.answer.answer
    if max(len(text), len(item.answer.question)) > MAX_CHARACTERS:
        raise InputError("corpus.text_too_long", limit=MAX_CHARACTERS)
    if isinstance(cell, list):
        return replace(item, focus=tuple(sorted(_parse_offsets(text, span) for span in cell)))
    if cell is not None:
        return replace(item, focus=_find_quotations(text, str(cell)))
    plain, focus = parse_focus_brackets(text)
    return replace(item, answer=replace(item.answer, answer=plain), focus=focus) if focus else item


def parse_focus_brackets(text: str) -> tuple[str, tuple[Span, ...]]:
    """Return a text without its [[double brackets]], and the spans that they marked."""
    matches, plain = list(_BRACKETS.finditer(text)), _BRACKETS.sub(r"\1", text)
    starts = (match.start() - 4 * index for index, match in enumerate(matches))
    focus = (
        Span.of(plain, start, start + len(match[1])) for start, match in zip(starts, matches, strict=True)
    )
    return plain, tuple(focus)


def _parse_offsets(text: str, span: Any) -> Span:
    match span:
        case {"start": int(start), "end": int(end)} | [int(start), int(end)] if 0 <= start < end <= len(text):
            return Span.of(text, start, end)
    raise InputError("corpus.invalid_offsets")


def _find_quotations(text: str, cell: str) -> tuple[Span, ...]:
    """Find each stretch of a cell such as "first | second" in the answer, as whole words and in order."""
    spans, position = [], 0
    for part in filter(str.strip, cell.split(" | ")):
        pattern = r"\s+".join(map(re.escape, part.split()))
        if not (match := re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE).search(text, position)):
            raise InputError("corpus.focus_not_found", text=part[:40].strip())
        spans.append(Span(match.start(), match.end(), match[0]))
        position = match.end()
    return tuple(spans)
