"""Replacement of the characters that are unsafe in a terminal or invalid in XML."""

import re

# Control characters other than tab and line ends, direction overrides, lone surrogates and noncharacters.
_CONTROL_CHARACTER = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def replace_control_characters(text: str) -> str:
    """Replace each control character with U+FFFD. The length is unchanged, so offsets stay valid."""
    return text if text.isprintable() else _CONTROL_CHARACTER.sub("\ufffd", text)


def sanitize_terminal_text(text: str) -> str:
    """Like `replace_control_characters`, and each whitespace character becomes a space."""
    return replace_control_characters(re.sub(r"[^\S\x1c-\x1f]", " ", text))
