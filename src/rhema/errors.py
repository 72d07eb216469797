"""Errors of a whole call, and the failure of one item among many."""

from dataclasses import dataclass
from typing import Any

from rhema.i18n import Message
from rhema.serialization import MessageText


class RhemaError(Exception):
    """An error that the user can correct. `code` names its catalogue entry, which `parameters` fill in."""

    def __init__(self, code: str | Message, /, **parameters: Any) -> None:
        self.message = code if isinstance(code, Message) else Message(code, **parameters)
        super().__init__(self.message)

    @property
    def code(self) -> str:
        return _get_root_cause(self.message).code

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(_get_root_cause(self.message).parameters)


class InputError(RhemaError):
    """A file or text that cannot be read, is ambiguous, or exceeds a stated limit."""


class ModelError(RhemaError):
    """A model that cannot be downloaded, opened or used for the task."""


@dataclass(frozen=True)
class Failure:
    """Replaces the result of an item that could not be processed."""

    id: str
    error: MessageText

    @property
    def code(self) -> str | None:
        """The catalogue code of `error`, or None if `error` is plain text."""
        return _get_root_cause(self.error).code if isinstance(self.error, Message) else None


def _get_root_cause(message: Message) -> Message:
    """Return `message` without the prefixes, such as a file's name, that were added on its way up."""
    cause = message.parameters["cause"] if message.code == "error.prefixed" else None
    return _get_root_cause(cause) if isinstance(cause, Message) else message
