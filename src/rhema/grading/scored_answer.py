"""One answer's scores under the best mark scheme, and their conversion to criterion results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rhema.domain.answer import LABELS, Answer
from rhema.domain.grade import CriterionResult
from rhema.domain.mark_scheme import Criterion, MarkScheme
from rhema.domain.prediction import AnswerPrediction
from rhema.domain.question import TeacherMark
from rhema.grading.adaptation import Floats
from rhema.grading.clauses import count_clauses, extract_trigrams
from rhema.grading.content_words import ContentWords, compute_word_overlap, extract_content_words
from rhema.grading.criterion_scoring import (
    SchemeScore,
    has_levels,
    is_non_answer,
    score_scheme,
)
from rhema.grading.mark_distribution import award_points, compute_total, is_penalty, select_met_criteria
from rhema.grading.review import ReviewKind, ScoringWeights
from rhema.grading.schemes.rules import apply_rules

#: From this probability of `contradictory` on, a mark above 0 against a whole reference is not settled.
MAX_CONTRADICTION = 0.15
#: Answers that are correct with this probability may share a group although their words differ.
MIN_PARAPHRASE_PROBABILITY = 0.85


@dataclass(frozen=True)
class ScoredAnswer:
    answer: Answer
    prediction: AnswerPrediction
    scheme_index: int
    scheme: MarkScheme
    #: None if the model compared the answer with whole references.
    score: SchemeScore | None = None
    #: Why the rules ask for review: `RuleOutcome.doubt`.
    doubt: str | None = None
    is_blank: bool = False

    @property
    def kind(self) -> ReviewKind:
        return "rule" if self.is_blank else self.score.kind if self.score else "reference"

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """Empty if a scheme of several criteria was judged as a whole, as by a model of format 1."""
        return self.scheme.criteria if self.score or self.is_blank or self.scheme.is_plain else ()

    @property
    def label_probabilities(self) -> list[float]:
        """Uniform if the prediction is stale, and so lacks what the schemes now require."""
        return [self.prediction.probabilities.get(label, 1 / len(LABELS)) for label in LABELS]

    @property
    def is_reliable(self) -> bool:
        """False if the model's scores are overconfident, as for an answer that copies most of the context."""
        context = extract_trigrams(self.answer.context)
        if (
            self.kind != "rule"
            and context
            and len(context & extract_trigrams(self.answer.answer)) > 0.6 * len(context)
        ):
            return False
        has_scores = bool(self.score or self.prediction.probabilities)
        return self.kind == "rule" or (self.prediction.whole and has_scores)

    @cached_property
    def content(self) -> ContentWords:
        return extract_content_words(self.answer.answer)

    @property
    def met_pattern(self) -> tuple[object, ...]:
        if self.score:
            return self.scheme_index, *(score.probability > 0.5 for score in self.score.criteria)
        return (not self.is_blank and self.label_probabilities[0] > 0.5,)

    @property
    def cluster_key(self) -> tuple[object, ...]:
        if self.is_blank:
            return (bool(self.answer.answer.strip()),)
        probabilities = self.label_probabilities
        return self.met_pattern, self.doubt, self.score is None and probabilities.index(max(probabilities))

    @property
    def allows_paraphrase(self) -> bool:
        if not self.score:
            return (
                max(self.label_probabilities[0], self.label_probabilities[-1]) >= MIN_PARAPHRASE_PROBABILITY
            )
        met = [
            score.probability
            for score in self.score.criteria
            if score.probability > 1 - MIN_PARAPHRASE_PROBABILITY
        ]
        return min(met, default=0) >= MIN_PARAPHRASE_PROBABILITY

    def is_disputed(self, mark: float, probabilities: Sequence[float]) -> bool:
        """Return whether `mark` rests on something that the model finds contradicted or rejected."""
        if not mark:
            return False
        if not self.score:
            return self.prediction.probabilities.get("contradictory", 0) >= MAX_CONTRADICTION
        met_ids = [c.id for c, s in zip(self.criteria, self.score.criteria, strict=True) if not s.is_disputed]
        pairs = zip(self.score.criteria, probabilities, strict=True)
        return any(score.is_disputed and probability > 0.5 for score, probability in pairs) or (
            len(met_ids) < len(self.criteria)
            and compute_total(self.scheme, met_ids, self.answer.points) < mark - 0.5
        )

    def create_results(
        self, probabilities: Sequence[float], mark: TeacherMark, mark_values: Floats
    ) -> tuple[CriterionResult, ...]:
        """Distribute `mark` over the criteria: by its ticks, or else over the likeliest ones."""
        criteria = self.criteria
        if not criteria:
            return ()
        met_ids = None
        if mark.ticked_criteria is not None:
            met_ids = select_scheme_ticks(mark.ticked_criteria, self.scheme_index)
            probabilities = [float(criterion.id in met_ids) for criterion in criteria]
        if has_levels(self.scheme):
            levels = (c for c in criteria if c.kind == "level" and c.min_points <= mark.points <= c.points)
            awarded = {level.id: mark.points for level in list(levels)[:1]}
        elif len(criteria) == 1:
            awarded = {criteria[0].id: mark.points}
        else:
            if met_ids is None:
                met_ids = select_met_criteria(self.scheme, probabilities, mark_values, mark.points)
            awarded = award_points(self.scheme, met_ids, mark.points)
        if met_ids is None:
            met_ids = [id for id, points in awarded.items() if points]
            if has_levels(self.scheme):
                met_ids += [
                    c.id
                    for c, p in zip(criteria, probabilities, strict=True)
                    if p > 0.5 and c.kind != "level"
                ]
        evidence = (
            [score.evidence for score in self.score.criteria] if self.score else [self.prediction.focus]
        )
        results = []
        for index, (criterion, probability) in enumerate(zip(criteria, probabilities, strict=True)):
            is_met = criterion.id in met_ids
            results.append(
                CriterionResult(
                    format_criterion_id(criterion.id, self.scheme_index),
                    criterion.text,
                    criterion.points,
                    round(awarded.get(criterion.id, 0.0), 4),
                    # The teacher's total overrides a criterion that it has no room for.
                    round(probability if is_met else min(probability, 0.5), 4),
                    evidence[index] if is_met and not self.is_blank else (),
                )
            )
        return tuple(results)

    def list_missing(self, results: Sequence[CriterionResult]) -> tuple[str, ...]:
        """Return the content that the answer lacks. A scheme's instructions are never part of it."""
        criteria = self.scheme.criteria
        if not self.score and not self.is_blank:
            return tuple(
                text
                for text in self.prediction.missing
                if self.scheme.is_plain or any(text in criterion.text for criterion in criteria)
            )
        results_by_id = {criterion.id: result for criterion, result in zip(criteria, results, strict=True)}
        groups = self.scheme.criterion_groups
        if self.scheme.has_alternative_groups:
            groups = (
                max(groups, key=lambda group: sum(results_by_id[c.id].awarded for c in group.criteria)),
            )
        return tuple(
            criterion.text
            for group in groups
            if not 0 < group.max_points <= sum(results_by_id[each.id].awarded for each in group.criteria)
            for criterion in group.criteria
            if criterion.kind != "level" and not results_by_id[criterion.id].is_met
            if not is_penalty(criterion)
        )


def score_answer(
    item: Answer, prediction: AnswerPrediction, schemes: Sequence[MarkScheme], weights: ScoringWeights
) -> ScoredAnswer:
    """Score `item` under each of the alternative `schemes`, and return the best result."""
    if is_non_answer(item):
        return ScoredAnswer(item, prediction, 0, schemes[0], is_blank=True)
    candidates = []
    for index, scheme in enumerate(schemes):
        outcome = apply_rules(scheme, item.question, item.answer)
        score = score_scheme(item, scheme, outcome, prediction, weights)
        doubt = outcome.doubt
        if doubt == "unlisted" and score and score.kind != "rule":
            # Nothing is unlisted if each clause paraphrases a criterion of its own.
            met_count = sum(each.probability > 0.5 for each in score.criteria)
            doubt = doubt if met_count < count_clauses(item.answer) else None
        candidates.append(ScoredAnswer(item, prediction, index, scheme, score, doubt))
    return candidates[0] if len(candidates) == 1 else max(candidates, key=_rank_candidate)


def _rank_candidate(candidate: ScoredAnswer) -> tuple[float, float]:
    """Return the approximate expected share of the points, and a value that breaks ties."""
    if candidate.score:
        scores = dict(zip(candidate.criteria, candidate.score.criteria, strict=True))
        ranking = sorted(scores, key=lambda criterion: -scores[criterion].probability)
        awarded = award_points(
            candidate.scheme, [criterion.id for criterion in ranking], candidate.answer.points
        )
        expected = sum(
            awarded.get(criterion.id, 0) * score.probability for criterion, score in scores.items()
        )
        return round(expected / candidate.answer.points, 2), 2.0 * bool(candidate.doubt)
    probabilities = candidate.prediction.probabilities
    reference = extract_content_words(candidate.answer.reference[candidate.scheme_index])
    share = probabilities["correct"] + probabilities["partial"] / 2 if probabilities else 0.0
    return max(share, 0.02), compute_word_overlap(candidate.content, reference)


def format_criterion_id(id: str, scheme_index: int) -> str:
    """Prefix the ids of every scheme but the first with its number, so that ids are unique in a question."""
    return f"{scheme_index + 1}.{id}" if scheme_index else id


def select_scheme_ticks(ticked_criteria: Iterable[str], scheme_index: int) -> list[str]:
    """Return the ids in `ticked_criteria` that belong to one scheme, without their prefix."""
    prefix = format_criterion_id("", scheme_index)
    return [id.removeprefix(prefix) for id in ticked_criteria if id.startswith(prefix)]
