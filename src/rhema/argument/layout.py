"""The paragraphs and sentences of an essay's running text, with look-ups by character offset."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from rhema.text.prose import split_blocks
from rhema.text.sentences import split_paragraph_sentences
from rhema.text.spans import Span

#: The opening of a sentence that starts a new point.
ENUMERATOR = re.compile(
    r"\W*(?:first|second|third|fourth|next|another|finally|last|also|besides|moreover|furthermore|in addition"
    r"|erstens|zweitens|drittens|schließlich|ein weitere|außerdem|zudem)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class EssayLayout:
    paragraphs: list[Span]
    sentences: list[Span]

    def get_paragraph_index(self, offset: int) -> int:
        return _find_index(self.paragraphs, offset)

    def get_sentence_index(self, offset: int) -> int:
        return _find_index(self.sentences, offset)

    def get_sentences(self, start: int, end: int) -> list[Span]:
        """Return the sentences that overlap the range from `start` to `end`."""
        nearby = self.sentences[self.get_sentence_index(start) : self.get_sentence_index(end - 1) + 1]
        return [sentence for sentence in nearby if sentence.start < end and start < sentence.end]


def _find_index(spans: list[Span], offset: int) -> int:
    return max(0, bisect_right(spans, offset, key=lambda span: span.start) - 1)


@lru_cache(maxsize=8)
def analyze_layout(text: str) -> EssayLayout:
    paragraphs = [block.span for block in split_blocks(text) if block.kind == "prose"]
    return EssayLayout(paragraphs, [span for p in paragraphs for span in split_paragraph_sentences(p)])
