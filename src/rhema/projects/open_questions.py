"""Questions about an upload that the Setup page puts to the teacher."""

from typing import NamedTuple

from rhema.formats.io.decoding import ENCODING_CHOICES
from rhema.formats.tables.open_question import find_open_question, get_choice_label, walk_causes
from rhema.i18n import Message

#: The setting of a question about the encoding. Any other is a key of `ProjectMetadata.columns`.
ENCODING = "encoding"


class UploadQuestion(NamedTuple):
    setting: str
    #: The label of each choice.
    choices: dict[str, str]
    #: The header and the first rows of the table. It may be empty.
    preview: list[list[str]]


def get_encoding_choices() -> dict[str, str]:
    return {name: Message(f"desk.encoding_{name}") for name in ENCODING_CHOICES}


def find_upload_question(message: str) -> UploadQuestion | None:
    """Return the question that an error or a note asks, if any."""
    if question := find_open_question(message):
        labels = {choice: get_choice_label(question.setting, choice) for choice in question.choices}
        return UploadQuestion(question.setting, labels, question.preview)
    if any(cause.parameters.get("option") == "--encoding" for cause in walk_causes(message)):
        return UploadQuestion(ENCODING, get_encoding_choices(), [])
    return None
