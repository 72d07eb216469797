"""The decision whether a suggestion is settled, or for which reason it needs review."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rhema.domain.answer import Answer
from rhema.domain.grade import ReviewReason
from rhema.domain.mark_scheme import MarkScheme
from rhema.domain.question import TeacherMark
from rhema.grading import review
from rhema.grading.content_words import extract_content_words, has_lexical_conflict
from rhema.grading.criterion_scoring import has_levels
from rhema.grading.estimators import Suggestion
from rhema.grading.mark_distribution import is_full_total, is_penalty
from rhema.grading.scored_answer import ScoredAnswer

#: The marked answers that an answer is compared with, word by word.
_MAX_COMPARED_ANSWERS = 50


class Reviewer:
    """Reviews the suggestions for the question of `item`, given its `marked` answers.

    Each of those comes with the teacher's mark, and with the mark that would otherwise be suggested.
    """

    def __init__(
        self,
        item: Answer,
        schemes: Sequence[MarkScheme],
        policy: review.ReviewPolicy,
        agreement: float,
        marked: Sequence[tuple[ScoredAnswer, TeacherMark, float]],
        *,
        has_part_marks: bool,
    ) -> None:
        self._points, self._policy, self._agreement = item.points, policy, agreement
        self._mark_count = len(marked)
        self._is_policy_applicable = policy.covers_part_marks or not has_part_marks
        self._thresholds: dict[review.ReviewKind, float] = {}
        self._scheme_reason = _get_scheme_reason(schemes, item.points)
        self.is_open = review.is_open_question(item.question, item.reference)
        self._has_long_scheme = any(len(text.split()) > review.MAX_SCHEME_WORDS for text in item.reference)
        self._given_stems = extract_content_words(" ".join([item.question, *item.reference])).stems
        self._unlisted: Mapping[object, list[tuple[ScoredAnswer, TeacherMark]]] = defaultdict(list)
        #: The stems of the answers whose marks contradict a rule, by the rule's mark.
        self._overruled: Mapping[float, list[frozenset[str]]] = defaultdict(list)
        self._correct_stems: list[frozenset[str]] = []
        for scored, mark, suggested_mark in marked:
            if scored.doubt == "unlisted":
                self._unlisted[self._get_unlisted_key(scored)].append((scored, mark))
            elif scored.kind == "rule" and not scored.doubt and mark.points != suggested_mark:
                self._overruled[suggested_mark].append(scored.content.stems)
            if mark.points == item.points:
                self._correct_stems.append(scored.content.stems)
        self._accepted_stems = self._given_stems.union(*self._correct_stems)

    def find_equivalent_marks(self, scored: ScoredAnswer) -> Counter[TeacherMark]:
        """Return the marks of the unlisted answers that add the same words to the question and the scheme."""
        if scored.doubt != "unlisted" or scored.content.stems <= self._given_stems or self._agreement == 1:
            return Counter()
        candidates = self._unlisted[self._get_unlisted_key(scored)][:_MAX_COMPARED_ANSWERS]
        marks = Counter(
            mark for each, mark in candidates if not has_lexical_conflict(scored.content, each.content)
        )
        return marks if len({mark.points for mark in marks}) == 1 else Counter()

    def get_reason(self, scored: ScoredAnswer, suggestion: Suggestion) -> ReviewReason | None:
        """Return None if `suggestion` is settled."""
        if self._scheme_reason:
            return self._scheme_reason
        if scored.doubt == "unlisted" and suggestion.mark < self._points:
            return "unlisted"
        if scored.doubt not in (None, "unlisted"):
            return "ambiguous"
        table = self._policy.get_table(scored.kind)
        if scored.kind not in self._thresholds:
            self._thresholds[scored.kind] = table.get_threshold(self._mark_count, self._agreement)
        is_confident = suggestion.confidence >= (threshold := self._thresholds[scored.kind])
        if scored.kind == "rule":
            return None if is_confident and not self._is_overruled(scored, suggestion.mark) else "unsure"
        is_reference = scored.kind == "reference"
        is_open = self.is_open if is_reference else self._has_long_scheme
        max_word_count = review.MAX_ANSWER_WORDS if is_reference else review.MAX_ANSWER_WORDS_FOR_CRITERIA
        is_long = len(scored.answer.answer.split()) > max_word_count
        if self._mark_count < max(table.marks[0], review.MARKS_FOR_OPEN * (is_open or is_long)):
            return "few_marks"
        is_settled = (
            is_confident
            and self._is_policy_applicable
            and scored.is_reliable
            and not scored.is_disputed(suggestion.mark, suggestion.criterion_probabilities)
            and not (suggestion.mark == self._points and self._is_unverified_extension(scored, threshold))
        )
        return None if is_settled else "unsure"

    def _get_unlisted_key(self, scored: ScoredAnswer) -> object:
        return scored.content.stems - self._given_stems, scored.met_pattern

    def _is_overruled(self, scored: ScoredAnswer, mark: float) -> bool:
        """One mark against a rule casts doubt on answers with the same words, and two on every answer."""
        overruled, stems = self._overruled[mark], scored.content.stems
        return len(overruled) > 1 or any(
            stems == other or stems & other - self._given_stems for other in overruled
        )

    def _is_unverified_extension(self, scored: ScoredAnswer, threshold: float) -> bool:
        """Detect a correct answer plus new words, which may retract it, where the model alone is unsure."""
        stems = scored.content.stems
        return (
            scored.kind == "reference"
            and scored.label_probabilities[0] < threshold
            and not stems <= self._accepted_stems
            and any(other <= stems for other in self._correct_stems[:_MAX_COMPARED_ANSWERS])
        )


def _get_scheme_reason(schemes: Sequence[MarkScheme], max_points: float) -> ReviewReason | None:
    """Return the reason for which `schemes` send every answer to review, if there is one."""
    if any(map(has_levels, schemes)):
        return "levels"
    reaches_full_marks = any(
        is_full_total(scheme, [each.id for each in scheme.criteria if not is_penalty(each)], max_points)
        for scheme in schemes
    )
    is_parsed = reaches_full_marks and not any(scheme.unparsed_texts for scheme in schemes)
    return None if is_parsed else "unparsed_scheme"
