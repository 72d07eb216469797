"""The encoder's input for an answer and its hypotheses: the references and statements to judge it against.

A model with a shared prefix reads, in one pass:

    [CLS] context Q: question A:  |  [CLS] answer [SEP]  |  [CLS] hypothesis [SEP]  |  ...

The prefix does not attend to the answer, nor the answer to the hypotheses, nor these to each other. So a
question is encoded once for a class, and an answer once for all its criteria. A model of format 1 reads
"[CLS] context Q: question A: answer [SEP] hypothesis [SEP]" with full attention, once for each hypothesis.

Long answers and hypotheses are split into overlapping windows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhema.encoder.bases import MAX_SEQUENCE_LENGTH
from rhema.encoder.sequences import TokenSequence
from rhema.encoder.tokens import Tokenizer, Tokens, Window, split_into_windows
from rhema.text.spans import Span

#: Lengths in tokens. Of a longer prefix, the start and the end are read, and the result is not `whole`.
_MAX_PREFIX_LENGTH = 2048
_PREFIX_SEGMENT_LENGTH = 256
_MAX_ANSWER_LENGTH = 400
_MAX_HYPOTHESIS_LENGTH = 300
#: Hypotheses share a pass up to this total, as attention grows with its square.
_MAX_BRANCHES_LENGTH = 320
#: With full attention, the least that the question keeps of a window.
_MIN_QUESTION_LENGTH = 96
_WINDOW_OVERLAP = 48
#: The summary tokens stand at position 0, as in pretraining, but no further than this before the answer.
_MAX_SUMMARY_DISTANCE = 48
#: A window of a hypothesis meets this many windows of the answer, which keeps the time linear.
_ANSWER_WINDOWS_PER_HYPOTHESIS = 2
_MAX_REPEATED_SYMBOLS = 8


class HypothesisWindow(NamedTuple):
    hypothesis_index: int
    window: Window


class Branch(NamedTuple):
    """A hypothesis window in a pass. Rows count from the first token after the prefix."""

    source: HypothesisWindow
    summary_row: int
    rows: slice


@dataclass(frozen=True)
class EncoderPass:
    sequence: TokenSequence
    answer_window: Window
    answer_rows: slice
    #: Row 0 summarises the answer.
    branches: list[Branch]


@dataclass(frozen=True)
class EncodingPlan:
    answer: Tokens
    hypotheses: list[Tokens]
    passes: list[EncoderPass]
    #: Whether every text is read in one piece.
    whole: bool


def plan_passes(
    tokenizer: Tokenizer,
    question: str,
    answer: str,
    hypotheses: Sequence[str] = (),
    context: str = "",
    shared_prefix: bool = True,
) -> EncodingPlan:
    answer_tokens = _tokenize(tokenizer, answer)
    hypothesis_tokens = [_tokenize(tokenizer, text) for text in hypotheses]
    answer_length = len(answer_tokens.ids)
    longest = max((len(tokens.ids) for tokens in hypothesis_tokens), default=0)
    prefix = [*_tokenize_prefix(tokenizer, context, question)]
    room = MAX_SEQUENCE_LENGTH - tokenizer.overhead
    limit = _MAX_PREFIX_LENGTH if shared_prefix else max(_MIN_QUESTION_LENGTH, room - answer_length - longest)
    whole = len(prefix) <= limit
    if not whole:
        prefix = prefix[: limit // 3] + prefix[limit // 3 - limit :]
    answer_limit, hypothesis_limit = _MAX_ANSWER_LENGTH, _MAX_HYPOTHESIS_LENGTH
    if not shared_prefix:
        room -= len(prefix)
        hypothesis_limit = max(room * 3 // 5, room - answer_length)
        answer_limit = room - min(longest, hypothesis_limit)
    whole = whole and answer_length <= answer_limit and longest <= hypothesis_limit

    build = _build_segmented_passes if shared_prefix else _build_full_attention_passes
    pairs = _pair_windows(answer_tokens, answer_limit, hypothesis_tokens, hypothesis_limit)
    passes = [
        encoder_pass
        for window, sources in pairs.items()
        for encoder_pass in build(
            tokenizer,
            prefix,
            (window, _get_window_ids(answer_tokens, window)),
            [
                (source, _get_window_ids(hypothesis_tokens[source.hypothesis_index], source.window))
                for source in sources
            ],
        )
    ]
    return EncodingPlan(answer_tokens, hypothesis_tokens, passes, whole)


@lru_cache(maxsize=64)
def _tokenize_prefix(tokenizer: Tokenizer, context: str, question: str) -> tuple[int, ...]:
    texts = (context.strip(), "Q:", question.strip(), "A:")
    return tuple(token for text in texts if text for token in _tokenize(tokenizer, text).ids)


@lru_cache(maxsize=64)
def _tokenize(tokenizer: Tokenizer, text: str) -> Tokens:
    """Tokenise `text`, and shorten each long run of one symbol, such as "!!!!!!!!!!!!"."""
    tokens = tokenizer.split(text)
    kept, run_length = [], 0
    for index, (start, end) in enumerate(tokens.offsets):
        is_repeated = index and tokens.ids[index] == tokens.ids[index - 1] and not text[start:end].isalnum()
        run_length = run_length + 1 if is_repeated else 1
        if run_length <= _MAX_REPEATED_SYMBOLS:
            kept.append(index)
    return Tokens([tokens.ids[index] for index in kept], [tokens.offsets[index] for index in kept])


def _get_window_ids(tokens: Tokens, window: Window) -> list[int]:
    return tokens.ids[window.read.start : window.read.stop]


def _split_tokens(tokens: Tokens, limit: int) -> list[Window]:
    indices = range(len(tokens.ids))
    return (
        [Window(indices, indices)]
        if len(indices) <= limit
        else split_into_windows(len(indices), limit, _WINDOW_OVERLAP)
    )


def _pair_windows(
    answer: Tokens, answer_limit: int, hypotheses: Sequence[Tokens], hypothesis_limit: int
) -> dict[Window, list[HypothesisWindow]]:
    """Give each window of the answer the hypothesis windows to judge it against.

    A hypothesis of one window meets all of the answer. Each window of a longer one meets the answer's
    windows that share most tokens with it.
    """
    vocabularies = {
        window: set(_get_window_ids(answer, window)) for window in _split_tokens(answer, answer_limit)
    }
    pairs: dict[Window, list[HypothesisWindow]] = {window: [] for window in vocabularies}
    for index, tokens in enumerate(hypotheses):
        windows = _split_tokens(tokens, hypothesis_limit)
        for window in windows:
            partners = list(vocabularies)
            if len(windows) > 1:
                ids = _get_window_ids(tokens, window)
                partners.sort(key=lambda partner: -len(vocabularies[partner].intersection(ids)))
                del partners[_ANSWER_WINDOWS_PER_HYPOTHESIS:]
            for partner in partners:
                pairs[partner].append(HypothesisWindow(index, window))
    return pairs


type _AnswerPart = tuple[Window, list[int]]
type _HypothesisPart = tuple[HypothesisWindow, list[int]]


def _build_full_attention_passes(
    tokenizer: Tokenizer, prefix: list[int], answer: _AnswerPart, hypotheses: list[_HypothesisPart]
) -> Iterator[EncoderPass]:
    window, premise = answer[0], prefix + answer[1]
    answer_rows = slice(1 + len(prefix), 1 + len(premise))
    if not hypotheses:
        yield EncoderPass(TokenSequence.from_ids(tokenizer.single(premise)), window, answer_rows, [])
    for source, hypothesis_ids in hypotheses:
        ids = tokenizer.pair(premise, hypothesis_ids)
        branch = Branch(source, 0, slice(len(ids) - 1 - len(hypothesis_ids), len(ids) - 1))
        yield EncoderPass(TokenSequence.from_ids(ids), window, answer_rows, [branch])


def _build_segmented_passes(
    tokenizer: Tokenizer, prefix: list[int], answer: _AnswerPart, hypotheses: list[_HypothesisPart]
) -> Iterator[EncoderPass]:
    batches: list[list[_HypothesisPart]] = [[]]
    for part in hypotheses:
        if batches[-1] and sum(len(ids) + 2 for _, ids in (*batches[-1], part)) > _MAX_BRANCHES_LENGTH:
            batches.append([])
        batches[-1].append(part)
    window, answer_ids = answer
    prefix_length = 1 + len(prefix)
    summary_position = max(0, prefix_length - _MAX_SUMMARY_DISTANCE)
    for batch in batches:
        ids, positions = [tokenizer.opening, *prefix], list(range(prefix_length))
        # Counted from the end, so that the question's segment attends to the whole context.
        segments = [(position - prefix_length) // _PREFIX_SEGMENT_LENGTH for position in positions]
        summary_indices = []
        for segment, part_ids in enumerate([answer_ids, *(part_ids for _, part_ids in batch)]):
            first_position = prefix_length + (len(answer_ids) + 1 if segment else 0)
            summary_indices.append(len(ids))
            ids += tokenizer.single(part_ids)
            positions += [summary_position, *range(first_position, first_position + len(part_ids) + 1)]
            segments += [segment] * (len(part_ids) + 2)
        summary_rows = [index - prefix_length for index in summary_indices[1:]]
        branches = [
            Branch(source, row, slice(row + 1, row + 1 + len(part_ids)))
            for row, (source, part_ids) in zip(summary_rows, batch, strict=True)
        ]
        sequence = TokenSequence(ids, np.array(positions), np.array(segments), np.array(summary_indices))
        yield EncoderPass(sequence, window, slice(1, 1 + len(answer_ids)), branches)


def get_token_ranges(tokens: Tokens, spans: Sequence[Span]) -> NDArray[np.intp]:
    """Return, for each span, the first token that it touches and the one after the last."""
    starts, ends = np.array(tokens.offsets, dtype=np.intp).reshape(-1, 2).T
    first = np.searchsorted(ends, [span.start for span in spans], side="right")
    return np.stack([first, np.maximum(first, np.searchsorted(starts, [span.end for span in spans]))], axis=1)
