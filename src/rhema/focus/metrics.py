"""How well predicted focus agrees with marked focus. Punctuation does not count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rhema.text.spans import Span
from rhema.text.word_masks import get_focus_mask, mask_to_spans
from rhema.text.words import find_words


@dataclass(frozen=True)
class FocusScores:
    words: int
    accuracy: float
    #: The mean of the F1 for words in the focus and the F1 for words outside it.
    macro_f1: float
    #: F1 over spans that start and end on the very same words.
    span_f1: float
    #: The share of answers in which every word is right.
    exact_match: float


def score_focus(items: Iterable[tuple[str, Sequence[Span], Sequence[Span]]]) -> FocusScores:
    """Score triples of an answer, its true focus and the focus found. Counts are pooled over answers."""
    verdicts: Counter[tuple[bool, bool]] = Counter()
    answers = exact = shared_spans = all_spans = 0
    for text, true_focus, predicted_focus in items:
        words = find_words(text)
        gold, predicted = get_focus_mask(words, true_focus), get_focus_mask(words, predicted_focus)
        verdicts.update(zip(gold, predicted, strict=True))
        gold_spans, predicted_spans = (
            set(mask_to_spans(text, words, gold)),
            set(mask_to_spans(text, words, predicted)),
        )
        shared_spans += len(gold_spans & predicted_spans)
        all_spans += len(gold_spans) + len(predicted_spans)
        answers += 1
        exact += gold == predicted
    errors = verdicts[True, False] + verdicts[False, True]
    # A kind of word that neither side has does not enter the mean.
    f1 = [
        2 * hits / (2 * hits + errors)
        for hits in (verdicts[True, True], verdicts[False, False])
        if hits + errors
    ]
    return FocusScores(
        words=verdicts.total(),
        accuracy=1 - errors / max(1, verdicts.total()),
        macro_f1=sum(f1) / len(f1) if f1 else 1.0,
        span_f1=2 * shared_spans / all_spans if all_spans else 1.0,
        exact_match=exact / answers if answers else 1.0,
    )
