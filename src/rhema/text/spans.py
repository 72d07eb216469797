"""Ranges of a text. Offsets count code points, and the end is exclusive."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int
    text: str

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        return cls(start, end, text[start:end])
