"""JSON lines and Parquet, in which each record is an answer with its own field names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import IO, Any

from rhema.domain.amount import format_amount
from rhema.domain.answer_table import Entry
from rhema.errors import Failure, InputError
from rhema.formats.answers.entries import Layout
from rhema.formats.answers.long_layout import EntryParser, create_entry_parser
from rhema.formats.files import read_head
from rhema.formats.io import parquet
from rhema.formats.io.decoding import TextFile
from rhema.formats.io.jsonl import Record, read_records
from rhema.formats.tables.columns import Header
from rhema.formats.tables.rows import enforce_row_limit, get_text_limits
from rhema.i18n import Message
from rhema.spill import collect_items

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_START = re.compile(rb'[\xef\xbb\xbf\xff\xfe\0\s]*+(\[[\0\s]*+)?\{[\0\s]*+"')


def parse_record_file(
    stream: IO[bytes], name: str, settings: Mapping[str, str], required_role: str, encoding: str | None
) -> Layout | None:
    """Parse JSON lines or Parquet. Return None if `stream` holds neither."""
    head = read_head(stream)
    if parquet.is_parquet(head, name):
        entries = _parse_records(parquet.read_parquet_records(stream), settings, required_role, "row")
        return Layout("Parquet", collect_items(entries), is_row_ordered=True)
    start = _JSON_START.match(head)
    if not (start or name.lower().endswith(JSON_LINES_SUFFIXES)):
        return None
    if start and start[1]:
        raise InputError("table.json_list")
    limits, file = get_text_limits(stream), TextFile(stream, encoding)
    records = enforce_row_limit(read_records(file.iter_lines()), limits)
    entries = _parse_records(records, settings, required_role, "line")
    return Layout(
        "JSON lines", collect_items(entries), (file.note,) if file.note else (), is_row_ordered=True
    )


def _parse_records(
    records: Iterable[tuple[int, Record] | Failure],
    settings: Mapping[str, str],
    required_role: str,
    unit: str,
) -> Iterator[Entry]:
    """The text of a field is taken unchanged."""

    @lru_cache(maxsize=64)
    def create_parser(names: tuple[str, ...]) -> tuple[EntryParser, list[int | None], list[int]]:
        header = Header(names, settings)
        if "score" in names and "mark" not in settings:  # In JSON this is a share of the points.
            header.roles[names.index("score")] = ""
        if (index := header.find("points_or_mark")) is not None:
            header.roles[index] = (
                "points" if not header.find_all("points") else "" if header.find_all("mark") else "mark"
            )
        if not header.find_all(required_role):
            raise header.create_error(Message("table.no_field", field=Message(f"table.role_{required_role}")))
        text_indices = [header.find(role) for role in ("question", "answer", "context")]
        return create_entry_parser(header), text_indices, header.find_references()

    for record in records:
        if isinstance(record, Failure):
            yield Entry(record.id, "", error=record.error)
            continue
        number, fields = record
        values, location = list(fields.values()), f"{unit} {number}"
        cells = list(map(_format_field, values))
        try:
            parse_entry, text_indices, reference_indices = create_parser(tuple(fields))
        except InputError as error:
            cause = Message("table.record_unreadable", cause=error.message)
            yield Entry(_format_field(fields.get("id")) or str(number), location, error=cause)
            continue
        entry = parse_entry(cells, values, str(number), location)
        listed = (values[i] if isinstance(values[i], list) else [values[i]] for i in reference_indices)
        references = [reference for items in listed for reference in items]
        texts = [values[index] for index in text_indices if index is not None] + references
        yield entry._replace(
            question=entry.question if text_indices[0] is None else cells[text_indices[0]],
            reference=tuple(filter(str.strip, map(_format_field, references))),
            error=Message("table.not_text") if any(isinstance(text, list | dict) for text in texts) else "",
        )


def _format_field(value: Any) -> str:
    match value:
        case str():
            return value
        case float():
            return format_amount(value)
        case list() | dict():
            return "[…]"
    return "" if value is None else json.dumps(value)
