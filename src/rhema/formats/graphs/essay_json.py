"""Labelled essays from rhema's own JSON lines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rhema.domain.essay import PART_TYPES, RELATION_TYPES, Essay, Feedback, Part, Relation
from rhema.errors import Failure, InputError
from rhema.formats.graphs.labelled_essay import (
    create_labelled_essay,
    parse_choice,
    parse_component,
    parse_confidence,
    parse_language,
    parse_span,
)
from rhema.formats.io.jsonl import Record, read_records
from rhema.i18n import Message


def parse_json_essays(text: str, language: str | None) -> Iterator[Essay | Failure]:
    for item in read_records(text):
        if isinstance(item, Failure):
            yield item
            continue
        line_number, record = item
        id = str(line_number if record.get("id") is None else record["id"])
        try:
            yield _parse_essay(id, record, language)
        except InputError as error:
            yield Failure(id, Message("graph.at_line", line=line_number, cause=error.message))


def _parse_essay(id: str, record: Record, language: str | None) -> Essay:
    if record.get("error"):
        raise InputError("graph.stored_failure", cause=str(record["error"]))
    text = record.get("text")
    if not isinstance(text, str) or not ("components" in record or "parts" in record):
        raise InputError("graph.missing_fields")
    components = [
        parse_component({"id": f"c{number}", **item}, text)
        for number, item in enumerate(_get_objects(record, "components"), 1)
    ]
    relations = list(map(_parse_relation, _get_objects(record, "relations")))
    feedback, strengths = (
        map(_parse_feedback, _get_objects(record, key)) for key in ("feedback", "strengths")
    )
    essay = create_labelled_essay(
        id, text, components, relations, language or parse_language(record), feedback, strengths
    )
    return replace(essay, parts=_parse_parts(_get_objects(record, "parts"), text))


def _parse_relation(record: Record) -> Relation:
    relation_type = parse_choice(record, "type", RELATION_TYPES, "relations")
    return Relation(
        str(record.get("source")), str(record.get("target")), relation_type, parse_confidence(record)
    )


def _parse_parts(records: list[Record], text: str) -> tuple[Part, ...]:
    parts = []
    for index, record in enumerate(records):
        part_type = parse_choice(record, "type", PART_TYPES, f"parts[{index}]")
        span = parse_span(record, text, f"parts[{index}]")
        parts.append(Part(part_type, span.start, span.end, span.text, parse_confidence(record)))
    parts.sort(key=lambda part: part.start)
    for first, second in pairwise(parts):
        if second.start < first.end:
            raise InputError("graph.overlapping_parts", offset=second.start)
    return tuple(parts)


def _parse_feedback(record: Record) -> Feedback:
    kind, ids = record.get("kind"), record.get("components") or []
    if not isinstance(kind, str) or not isinstance(ids, list):
        raise InputError("graph.invalid_feedback")
    return Feedback(kind, tuple(map(str, ids)), str(record.get("message", "")), parse_confidence(record))


def _get_objects(record: Record, key: str) -> list[Record]:
    items = record.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError("graph.not_object_list", field=key)
    return items
