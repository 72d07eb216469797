"""JSON lines: one object a line, in and out."""

import dataclasses
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from rhema.errors import Failure
from rhema.formats.files import LINE_PATTERN
from rhema.i18n import Message

Record = dict[str, Any]

SUFFIXES = (".json", ".jsonl", ".ndjson")
OBJECT_START = re.compile(r'\s*\{\s*"')

# JSON allows these raw, but a terminal obeys them, some readers split lines at them, or UTF-8 lacks them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_records(text: str | Iterable[str]) -> Iterator[tuple[int, Record] | Failure]:
    """Yield each line's number and object, given a text or its lines. A bad line fails under its number."""
    lines = (line[0] for line in LINE_PATTERN.finditer(text)) if isinstance(text, str) else text
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else Message("file.json_too_deep")
            yield Failure(str(number), Message("file.invalid_json_line", line=number, cause=cause))
            continue
        if isinstance(record, dict):
            yield number, record
        else:
            yield Failure(str(number), Message("file.json_line_not_object", line=number))


def to_plain(value: Any) -> Any:
    """Turn dataclasses into dicts and tuples into lists. An undefined number becomes None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: to_plain(item) for key, item in value.items()}
    return {field.name: to_plain(getattr(value, field.name)) for field in dataclasses.fields(value)}


def to_json(item: Any) -> str:
    """Return a dataclass or mapping as one line of JSON."""
    line = json.dumps(to_plain(item), ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def write_records(items: Iterable[Any], stream: IO[bytes]) -> None:
    """Write each item as soon as it arrives."""
    for item in items:
        stream.write(f"{to_json(item)}\n".encode())
        stream.flush()
