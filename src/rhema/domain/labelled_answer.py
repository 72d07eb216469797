"""An answer together with what is known about it, for training and for measuring."""

from dataclasses import dataclass

from rhema.domain.answer import LABELS, Answer, Label
from rhema.text.spans import Span

ANY: frozenset[Label] = frozenset(LABELS)
CORRECT: frozenset[Label] = frozenset({"correct"})
PARTIAL: frozenset[Label] = frozenset({"partial"})
WRONG: frozenset[Label] = frozenset({"contradictory", "incorrect", "no_answer"})
NOT_CORRECT = PARTIAL | WRONG


@dataclass(frozen=True)
class LabelledAnswer:
    answer: Answer
    #: The labels that the source allows. A coarser scheme allows several, and no label allows all.
    labels: frozenset[Label] = ANY
    #: The share of the points that the answer earned, where the source gives marks.
    score: float | None = None
    #: None where the focus is not marked. Empty for an answer that has none.
    focus: tuple[Span, ...] | None = None


def get_labels_for_score(score: float) -> frozenset[Label]:
    """Return the labels that a share of the points allows."""
    return CORRECT if score >= 1 else PARTIAL if score > 0 else WRONG
