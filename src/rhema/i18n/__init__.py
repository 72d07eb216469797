"""The message catalogue, in English and German.

The code "table.no_header" names the entry `no_header` in `messages/table.toml`. An entry has a template for
each language. In a template "singular|plural", the parameter `n` selects the form.
"""

import string
import tomllib
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

CATALOGUE_DIRECTORY = Path(__file__).with_name("messages")
_GERMAN_SEPARATORS = str.maketrans(",.", ".,")


class Message(str):
    """The English text of a catalogue entry, with the `code` and `parameters` to render it in German.

    A parameter is text, a number, a path, another `Message`, or a list of those.
    """

    code: str
    parameters: Mapping[str, Any]

    def __new__(cls, code: str, /, **parameters: Any) -> Self:
        message = super().__new__(cls, render_message(code, "en", parameters))
        message.code, message.parameters = code, parameters
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.code, **self.parameters), ()


def translate(text: str, language: str) -> str:
    """Return a `Message` in `language`. Other text is returned unchanged."""
    return render_message(text.code, language, text.parameters) if isinstance(text, Message) else text


def render_message(code: str, language: str, parameters: Mapping[str, Any]) -> str:
    area, _, key = code.partition(".")
    forms = load_messages(area)[key][language].split("|")
    return _Formatter(language).vformat(forms[0 if parameters.get("n") == 1 else -1], (), parameters)


@cache
def load_messages(area: str) -> dict[str, dict[str, str]]:
    """Return the templates of `messages/{area}.toml`, by key and language."""
    return tomllib.loads((CATALOGUE_DIRECTORY / f"{area}.toml").read_text("utf-8"))


def format_number(value: float, language: str, format_spec: str = "") -> str:
    """Format `value` with the separators of `language`. By default a float has at most two decimals."""
    if format_spec or isinstance(value, int):
        text = format(value, format_spec)
    else:
        text = f"{value:,.2f}".rstrip("0").rstrip(".")
    return text.translate(_GERMAN_SEPARATORS) if language == "de" else text


class _Formatter(string.Formatter):
    def __init__(self, language: str) -> None:
        self._language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        match value:
            case int() | float():
                return format_number(value, self._language, format_spec)
            case list() | tuple():
                return ", ".join(self.format_field(item, format_spec) for item in value)
            case _:
                return format(
                    translate(value, self._language) if isinstance(value, str) else str(value), format_spec
                )
