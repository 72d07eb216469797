"""Text to token ids, and overlapping windows over a sequence that is too long to read at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import cast

import tokenizers

from rhema.encoder.bases import BaseModel
from rhema.encoder.unigram import Unigram


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    #: Each token's characters in the text, without the space before them. May be empty.
    offsets: list[tuple[int, int]]


class _FullTokenizer:
    """A tokenizer that is small enough to load as it is."""

    def __init__(self, base: BaseModel) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(str(base.file("tokenizer.json")))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True

    def id_of(self, token: str) -> int:
        return cast(int, self._tokenizer.token_to_id(token))

    def encode(self, text: str) -> tokenizers.Encoding:
        return self._tokenizer.encode(text, add_special_tokens=False)


class Tokenizer:
    def __init__(self, base: BaseModel) -> None:
        self._tokenizer = (Unigram if base.relative else _FullTokenizer)(base)
        self.opening, self.closing, self.mask, self._unknown = map(self._tokenizer.id_of, base.special)
        self._between = [self.closing] * (1 if base.relative else 2)
        #: How many tokens `pair` adds.
        self.overhead = 2 + len(self._between)

    def split(self, text: str) -> Tokens:
        """Tokenise all of a text. A "[SEP]" that a student types is never taken for the real one."""
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        reserved = (self.opening, self.closing, self.mask)
        ids = [self._unknown if token in reserved else token for token in encoding.ids]
        return Tokens(ids, [(end - len(text[start:end].lstrip()), end) for start, end in encoding.offsets])

    def single(self, ids: Sequence[int]) -> list[int]:
        return [self.opening, *ids, self.closing]

    def pair(self, first: Sequence[int], second: Sequence[int]) -> list[int]:
        return [self.opening, *first, *self._between, *second, self.closing]


@cache
def load_tokenizer(base: BaseModel) -> Tokenizer:
    return Tokenizer(base)


@dataclass(frozen=True)
class Window:
    #: The tokens to encode.
    read: range
    #: Those of them for which this window has the most context. These ranges tile the sequence.
    keep: range


def split_into_windows(length: int, size: int, overlap: int) -> list[Window]:
    """Cover `length` tokens with the fewest equal windows of at most `size` that share `overlap` or more."""
    count = max(1, math.ceil((length - overlap) / (size - overlap)))
    width = math.ceil((length + overlap * (count - 1)) / count)
    starts = [(length - width) * i // max(count - 1, 1) for i in range(count)]
    cuts = [0, *((left + width + right) // 2 for left, right in pairwise(starts)), length]
    return [Window(range(s, s + width), range(*keep)) for s, keep in zip(starts, pairwise(cuts), strict=True)]
