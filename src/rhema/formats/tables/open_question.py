"""A question that a reader puts to the teacher where it would otherwise guess.

It is a `Message` with the parameters `setting`, `option`, `choices` and `preview`. The caller answers it by
parsing again with `columns[setting] = choice`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rhema.i18n import Message, load_messages

_OPTIONS = {"key_order": "--key-order", "changed_points": "--changed-points", "unfinished": "--unfinished"}
_MAX_PREVIEW_COLUMNS = 30
_MAX_PREVIEW_LENGTH = 80


class OpenQuestion(NamedTuple):
    setting: str
    #: The command-line option for `setting`.
    option: str
    choices: list[str]
    #: The header and the first rows of the table. It may be empty.
    preview: list[list[str]]


def create_open_question(
    code: str,
    setting: str,
    choices: Sequence[str],
    preview: Sequence[Sequence[str]] = (),
    /,
    **parameters: object,
) -> Message:
    rows = [[cell[:_MAX_PREVIEW_LENGTH] for cell in row[:_MAX_PREVIEW_COLUMNS]] for row in preview]
    option = _OPTIONS.get(setting, f"--{setting}-column")
    return Message(code, **OpenQuestion(setting, option, list(choices), rows)._asdict(), **parameters)


def walk_causes(message: object) -> Iterator[Message]:
    """Yield `message`, if it is a `Message`, and each nested `cause`."""
    while isinstance(message, Message):
        yield message
        message = message.parameters.get("cause")


def find_open_question(message: str) -> OpenQuestion | None:
    """Return the open question in an error's message or in a note, if there is one."""
    for cause in walk_causes(message):
        if "setting" in cause.parameters:
            return OpenQuestion(*(cause.parameters[field] for field in OpenQuestion._fields))
    return None


def get_choice_label(setting: str, choice: str) -> str:
    """Return a translatable label for `choice`, or the header that it is."""
    keys = (f"choice_{setting}_{choice}", f"choice_{choice}")
    return next((Message(f"table.{key}") for key in keys if key in load_messages("table")), choice)
