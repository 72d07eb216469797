"""A text cut at the edges of its highlights."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rhema.domain.essay import Component, Part
from rhema.text.spans import Span


def split_highlights[Highlight: (Span, Component, Part)](
    text: str, highlights: Sequence[Highlight], start: int = 0, end: int | None = None
) -> Iterator[tuple[str, Highlight | None]]:
    """Yield all of `text[start:end]`, each piece with its highlight. Highlights must be in text order."""
    end = len(text) if end is None else end
    for at in range(bisect_right(highlights, start, key=lambda each: each.end), len(highlights)):
        highlight = highlights[at]
        first, last = max(highlight.start, start), min(highlight.end, end)
        if first >= end:
            break
        if start < first:
            yield text[start:first], None
        if first < last:
            yield text[first:last], highlight
        start = max(start, last)
    if start < end:
        yield text[start:end], None
