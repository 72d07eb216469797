"""Conversion between focus spans and a Boolean mask over the words."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from rhema.text.spans import Span

_SIGN_BEFORE = re.compile(r"(?<![\w%°€+#])[-−+$€£]\d")
_SIGNS_AFTER = re.compile(r"[%°€+#]{1,2}(?!\w)")
#: What it costs, in log-odds, to enter or leave the focus between two words with no punctuation between them.
_SWITCH_COST = 0.5


def decode_focus_mask(
    words: Sequence[Span], odds: Sequence[float], switch: float = _SWITCH_COST
) -> list[bool]:
    """Pick the words with the best sum of log-odds, less a cost for each edge inside a phrase (Viterbi)."""
    outside = inside = 0.0
    backpointers = []
    for index, (word, gain) in enumerate(zip(words, odds, strict=True)):
        cost = switch if index and word.start - words[index - 1].end == 1 else switch / 3
        backpointers.append((inside - cost > outside, inside >= outside - cost))
        outside, inside = max(outside, inside - cost), max(inside, outside - cost) + gain
    chosen, state = [], inside > outside
    for options in reversed(backpointers):
        chosen.append(state)
        state = options[state]
    return chosen[::-1]


def get_focus_mask(words: Sequence[Span], focus: Sequence[Span]) -> list[bool]:
    """Return, for each word, whether it overlaps a span of `focus`."""
    ordered = sorted(focus)
    max_ends = list(accumulate((span.end for span in ordered), max))
    span_indexes = (bisect_right(max_ends, word.start) for word in words)
    return [
        i < len(ordered) and ordered[i].start < word.end for word, i in zip(words, span_indexes, strict=True)
    ]


def mask_to_spans(text: str, words: Sequence[Span], chosen: Sequence[bool]) -> tuple[Span, ...]:
    """Join each run of chosen words, with the punctuation between them."""
    runs = groupby(zip(words, chosen, strict=True), key=lambda pair: pair[1])
    chosen_runs = ([word for word, _ in run] for is_focus, run in runs if is_focus)
    return tuple(_extend_over_signs(text, run[0].start, run[-1].end) for run in chosen_runs)


def _extend_over_signs(text: str, start: int, end: int) -> Span:
    """Include the signs that belong to a number or a name: -5, $3, 40%, 90°, C++."""
    start -= bool(_SIGN_BEFORE.match(text, max(0, start - 1), start + 1))
    after = _SIGNS_AFTER.match(text, end)
    return Span.of(text, start, after.end() if after else end)
