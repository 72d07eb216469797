"""Stages 1 and 2 for many answers of one language. Grading, training and the tables all go through here."""

from collections.abc import Sequence
from dataclasses import dataclass

from rhema.domain.answer import Answer
from rhema.focus.classic.model import FocusModel
from rhema.focus.classic.parsed import Parsed
from rhema.grading.classic.alignment import Aligned
from rhema.grading.classic.annotation import Annotated, annotate, corrected
from rhema.grading.classic.features import align_foci, align_new, features
from rhema.text.spans import Span


@dataclass(frozen=True, eq=False)
class Comparison:
    #: Under the givenness filter, with the reference that the answer meets best.
    aligned: Aligned
    features: list[float]

    @property
    def reference(self) -> str:
        return self.aligned.reference.text.text

    def between(self, focus: Sequence[Span], reference_focus: Sequence[Span]) -> list[float]:
        """Return the 13 features once more, under the focus filter."""
        return features(
            align_foci(self.aligned.answer.text, focus, self.aligned.reference.text, reference_focus)
        )


class Comparer:
    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._annotated: dict[str, Annotated] = {}
        self._foci: dict[tuple[str, str, FocusModel], tuple[Span, ...]] = {}

    def compare(self, item: Answer) -> Comparison:
        question, answer = self._annotate(item.question), self._annotate(item.answer)
        references = [self._annotate(text) for text in sorted(item.reference)]
        each = (align_new(question, corrected(answer, text, question), text) for text in references)
        # The first three features are the overlaps of keywords and of tokens.
        return max(
            (Comparison(aligned, features(aligned)) for aligned in each), key=lambda c: sum(c.features[:3])
        )

    def focus(self, question: str, text: str, model: FocusModel) -> tuple[Span, ...]:
        if (key := (question, text, model)) not in self._foci:
            self._foci[key] = model.focus(text, self._parsed.describe(question, text))
        return self._foci[key]

    def focused(self, item: Answer, comparison: Comparison, model: FocusModel) -> list[float]:
        """Return what +Focus adds to the features, with the focus that a classifier finds."""
        return comparison.between(
            *(self.focus(item.question, text, model) for text in (item.answer, comparison.reference))
        )

    def _annotate(self, text: str) -> Annotated:
        if text not in self._annotated:
            self._annotated[text] = annotate(text, self._parsed.docs[text])
        return self._annotated[text]
