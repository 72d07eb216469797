"""Words and punctuation marks."""

import re

from rhema.text.spans import Span

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"  # With combining accents and soft hyphens.
_WORD = rf"(?=\w){_LETTERS}(?:(?:['’-]|(?<=\d)[.,:/](?=\d)){_LETTERS})*"
_WORDS = re.compile(_WORD)
_TOKENS = re.compile(rf"{_WORD}|\S")


def find_words(text: str) -> list[Span]:
    """Return the words. "don't", "well-known" and "3.50" are one each."""
    return [Span(*match.span(), match[0]) for match in _WORDS.finditer(text)]


def find_tokens(text: str) -> list[Span]:
    """Return the words, and each other visible character by itself."""
    return [Span(*match.span(), match[0]) for match in _TOKENS.finditer(text)]
