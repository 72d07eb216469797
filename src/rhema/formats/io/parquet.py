"""Parquet, in and out. A row is what a line of JSON lines is."""

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from types import UnionType
from typing import IO, Any, Literal, Union, get_args, get_origin, get_type_hints

from rhema.errors import InputError, RhemaError
from rhema.formats.files import MAX_FILE_BYTES, get_stream_size
from rhema.formats.io.jsonl import Record, to_plain
from rhema.formats.tables.rows import MAX_CELLS, MAX_ROWS, Limits, check_extent

SUFFIX = ".parquet"

_READ_BATCH_SIZE, _WRITE_BATCH_SIZE = 128, 2_000
_MAX_COMPRESSION_RATIO = 1_000


def is_parquet(head: bytes, name: str) -> bool:
    """Its signature is followed by the header of a page. A text may well start with "PAR1"."""
    return head.startswith(b"PAR1\x15") or name.lower().endswith(SUFFIX)


def require_parquet() -> None:
    if not find_spec("pyarrow"):
        raise InputError("file.parquet_missing")


def read_parquet_records(stream: IO[bytes]) -> Iterator[tuple[int, Record]]:
    """Yield each row's number and fields. NaN becomes null, and a date or the like becomes text."""
    require_parquet()
    import pyarrow.parquet

    size = get_stream_size(stream)
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
        metadata = file.metadata
        check_extent(
            metadata.num_rows, metadata.num_columns, Limits(max(MAX_ROWS, size), max(MAX_CELLS, 50 * size))
        )
        _check_unpacked_size(
            sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)), size
        )
        number = unpacked_size = 0
        for batch in file.iter_batches(_READ_BATCH_SIZE, use_threads=False):
            _check_unpacked_size(
                unpacked_size := unpacked_size + batch.nbytes, size
            )  # A text that repeats is stored once.
            for row in json.loads(
                json.dumps(batch.to_pylist(), default=_to_text), parse_constant=lambda _: None
            ):
                yield (number := number + 1), row
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError("file.invalid_parquet", cause=str(error).partition("\n")[0]) from error


def _check_unpacked_size(unpacked_size: int, size: int) -> None:
    if unpacked_size > max(MAX_FILE_BYTES, _MAX_COMPRESSION_RATIO * size):
        raise InputError("file.compression_ratio", limit=_MAX_COMPRESSION_RATIO)


def _to_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def write_parquet(records: Iterable[Any], record_type: type, stream: IO[bytes]) -> None:
    """Write the fields of the dataclass `record_type`. A failure has only its `id` and `error`."""
    require_parquet()
    import pyarrow.parquet

    if stream.isatty():
        raise RhemaError("file.binary_output", format="Parquet", option="--output")
    fields = {"id": str, "student": str} | get_type_hints(record_type) | {"error": str}
    schema = pyarrow.schema([(name, _get_arrow_type(hint)) for name, hint in fields.items()])
    rows = map(to_plain, records)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, _WRITE_BATCH_SIZE)):
            try:
                table = pyarrow.Table.from_pylist(batch, schema)
            except UnicodeEncodeError:  # JSON can hold a lone surrogate, and UTF-8 cannot.
                valid_json = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(batch, ensure_ascii=False))
                table = pyarrow.Table.from_pylist(json.loads(valid_json), schema)
            writer.write_table(table)


def _get_arrow_type(hint: Any) -> Any:
    import pyarrow

    origin, arguments = get_origin(hint), get_args(hint)
    if dataclasses.is_dataclass(hint):
        return pyarrow.struct(
            [(name, _get_arrow_type(field_type)) for name, field_type in get_type_hints(hint).items()]
        )
    if origin in (UnionType, Union):
        return _get_arrow_type(arguments[0])
    if origin is tuple:
        return pyarrow.list_(_get_arrow_type(arguments[0]))
    if origin is dict and get_origin(arguments[0]) is Literal:
        return pyarrow.struct([(name, _get_arrow_type(arguments[1])) for name in get_args(arguments[0])])
    if origin is dict:
        return pyarrow.map_(*map(_get_arrow_type, arguments))
    return {int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}.get(hint, pyarrow.string())
