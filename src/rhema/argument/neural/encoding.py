"""An essay as the neural engine's input: its words, their positions, and the encoder's windows.

The encoder gets the whole essay, with a word before each paragraph that names its role. White space is
normalised first, so wrapping and line ends cannot change a result.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from rhema.encoder.bases import MAX_SEQUENCE_LENGTH
from rhema.encoder.tokens import Tokenizer, split_into_windows
from rhema.text.prose import Block, split_blocks
from rhema.text.sentences import split_paragraph_sentences
from rhema.text.spans import Span
from rhema.text.words import find_tokens

PARAGRAPH_ROLES = ("Introduction", "Body", "Conclusion", "Text")
WINDOW_OVERLAP = 96

_PLAIN_QUOTES = str.maketrans("‘’‚“”„«»", '\'\'\'"""""', "\u00ad\u200b\ufeff")


@dataclass(frozen=True)
class EncodedEssay:
    """The arrays have a row for each word or punctuation mark of the running text."""

    #: Start and end in the text.
    offsets: np.ndarray
    paragraph: np.ndarray
    sentence: np.ndarray
    #: An index into `PARAGRAPH_ROLES`.
    role: np.ndarray
    #: The first and last token, as indices into the concatenated `kept_slices` of `sequences`.
    token_indices: np.ndarray
    sequences: list[list[int]]
    kept_slices: list[slice]

    @property
    def word_count(self) -> int:
        return len(self.offsets)

    def find_word_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the first and last word that overlap the characters from `start` to `end`."""
        starts, ends = self.offsets.T
        return int(np.searchsorted(ends, start, "right")), int(np.searchsorted(starts, end)) - 1


def encode_essay(text: str, tokenizer: Tokenizer) -> EncodedEssay:
    blocks = [block for block in split_blocks(text) if block.kind != "reference"]
    paragraph_count = sum(block.kind == "prose" for block in blocks)
    ids: list[int] = []
    rows: list[tuple[int, ...]] = []
    paragraph = first_sentence = 0
    for block in blocks:
        role = 3 if paragraph_count == 1 else 0 if paragraph == 0 else 1 + (paragraph == paragraph_count - 1)
        marker = PARAGRAPH_ROLES[role] if block.kind == "prose" else "Title"
        ids += [tokenizer.closing] * bool(ids) + tokenizer.split(f"{marker}:").ids
        block_ids, words, token_ranges = _tokenize_block(block, tokenizer)
        if block.kind == "prose":
            ends = [span.end for span in split_paragraph_sentences(block.span)]
            for word, (first, last) in zip(words, token_ranges, strict=True):
                sentence = first_sentence + bisect_right(ends, word.start)
                rows.append(
                    (word.start, word.end, paragraph, sentence, role, len(ids) + first, len(ids) + last)
                )
            paragraph, first_sentence = paragraph + 1, first_sentence + len(ends)
        ids += block_ids
    table = np.array(rows, dtype=np.int64).reshape(-1, 7)
    windows = split_into_windows(len(ids), MAX_SEQUENCE_LENGTH - 2, WINDOW_OVERLAP)
    return EncodedEssay(
        offsets=table[:, :2].copy(),
        paragraph=table[:, 2].copy(),
        sentence=table[:, 3].copy(),
        role=table[:, 4].copy(),
        token_indices=np.minimum(table[:, 5:], len(ids) - 1),
        sequences=[tokenizer.single(ids[w.read.start : w.read.stop]) for w in windows],
        kept_slices=[slice(1 + w.keep.start - w.read.start, 1 + w.keep.stop - w.read.start) for w in windows],
    )


def _tokenize_block(
    block: Block, tokenizer: Tokenizer
) -> tuple[list[int], list[Span], list[tuple[int, int]]]:
    """Return the token ids of `block`, its words, and each word's first and last token."""
    offset = block.span.start
    words = [Span(offset + word.start, offset + word.end, word.text) for word in find_tokens(block.span.text)]
    pieces, ranges, length, previous_end = [], [], 0, -1
    for word in words:
        plain = unicodedata.normalize("NFC", word.text).translate(_PLAIN_QUOTES)
        pieces.append(" " * (word.start != previous_end) + plain)
        length += len(pieces[-1])
        ranges.append((length - len(plain), length))
        previous_end = word.end
    tokens = tokenizer.split("".join(pieces))
    starts, ends = [start for start, _ in tokens.offsets], [end for _, end in tokens.offsets]
    token_ranges = [
        (bisect_right(ends, start), max(0, bisect_left(starts, end) - 1)) for start, end in ranges
    ]
    return tokens.ids, words, token_ranges
