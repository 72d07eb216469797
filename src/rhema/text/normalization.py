"""The normal form of text that is extracted from a laid-out document."""

import re

from rhema.errors import InputError
from rhema.text.printable import sanitize_terminal_text

PARAGRAPH_BREAK = "\n\n"
#: Becomes a space between two letters or digits, and is removed elsewhere: "2 1/2", but "(1/2)".
OPTIONAL_SPACE = "\u2064"
MAX_CHARACTERS = 500_000

_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
_INVISIBLE = dict.fromkeys("\u00ad\u200b\u2060\u2061\u2062\u2063\ufeff\ufffc" + OPTIONAL_SPACE, "")
_REPLACEMENTS = str.maketrans(_LIGATURES | _INVISIBLE | {"\u2011": "-"})
_REQUIRED_SPACE = re.compile(rf"(?<=\w){OPTIONAL_SPACE}++(?=\w)")


def check_length(character_count: int) -> None:
    if character_count > MAX_CHARACTERS:
        raise InputError("document.too_long", limit=MAX_CHARACTERS)


def collapse_whitespace(text: str) -> str:
    """Return `text` with single spaces and without control characters."""
    return sanitize_terminal_text(" ".join(text.split()))


def normalize_document_text(text: str) -> str:
    """Return `text` with single spaces, no typesetting characters and one blank line between paragraphs."""
    lines = _REQUIRED_SPACE.sub(" ", text).translate(_REPLACEMENTS).splitlines()
    return re.sub(r"\n{3,}", PARAGRAPH_BREAK, "\n".join(" ".join(line.split()) for line in lines)).strip()
