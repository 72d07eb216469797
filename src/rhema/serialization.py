"""Dataclasses to JSON and back, including unions, vectors and translatable messages.

pydantic is imported on first use, which keeps it out of start-up.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from rhema.i18n import Message

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True)
class JsonEncoding:
    """In `Annotated`, gives the JSON form of a type that pydantic does not know."""

    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> Any:
        from pydantic_core import core_schema

        serializer = core_schema.plain_serializer_function_ser_schema(self.encode)
        return core_schema.no_info_plain_validator_function(self.decode, serialization=serializer)


def _encode_message(value: Any) -> Any:
    if isinstance(value, Message):
        parameters = {name: _encode_message(item) for name, item in value.parameters.items()}
        return {"code": value.code, "parameters": parameters, "text": str(value)}
    if isinstance(value, list | tuple):
        return [_encode_message(item) for item in value]
    return str(value) if isinstance(value, PurePath | Exception) else value


def _decode_message(value: Any) -> Any:
    if isinstance(value, dict):
        try:
            parameters = {name: _decode_message(item) for name, item in value["parameters"].items()}
            return Message(value["code"], **parameters)
        except KeyError, FileNotFoundError:  # A stored code may be absent from a later catalogue.
            return value["text"]
    return [_decode_message(item) for item in value] if isinstance(value, list) else value


#: Plain text, or a `Message` whose code and parameters are serialised with it.
type MessageText = Annotated[str, JsonEncoding(_encode_message, _decode_message)]


def dump_record(value: Any, value_type: Any = None) -> Any:
    """Return `value` as dicts, sequences and scalars. A container or a union needs its `value_type`."""
    value_type = value_type or type(value)
    return _get_adapter(value_type).dump_python(value, warnings=False)


def load_record(value_type: Any, record: Any) -> Any:
    """Validate `record` and build a `value_type` from it. Raises `ValueError` if it does not match."""
    return _get_adapter(value_type).validate_python(record)


def dump_json(value: Any, value_type: Any = None) -> str:
    """Return ASCII JSON. pydantic's own JSON encoder is not used, as it rejects lone surrogates."""
    return json.dumps(dump_record(value, value_type), separators=(",", ":"))


def load_json(value_type: Any, text: str | bytes) -> Any:
    return load_record(value_type, json.loads(text))


@cache
def _get_adapter(value_type: Any) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(value_type)
