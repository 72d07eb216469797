"""The distribution over marks of each answer, given its scores and the teacher's marks on other answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rhema.domain.grade import ReviewReason
from rhema.domain.mark_scheme import MarkScheme
from rhema.grading import adaptation
from rhema.grading.adaptation import Floats, TrainingExamples, adapt_probabilities, logit, sigmoid
from rhema.grading.criterion_scoring import SchemeScore, has_levels
from rhema.grading.mark_distribution import compute_mark_distribution, find_mark_index, is_penalty

#: The probability that the teacher's mark is one step above, and one step below, the criteria's total.
DEVIATION_PROBABILITY = 0.005
#: The probability that content which the scheme does not list earns one more step.
UNLISTED_PROBABILITY = 0.25
#: The prior standard deviation of the teacher's leniency, as an offset to all criteria's logits.
LENIENCY_DEVIATION = 0.8
#: The prior log-odds that a regression on the total predicts the teacher's marks better than the criteria do.
REGRESSION_LOG_ODDS = -4.0
#: The length at which an answer to a levels question is expected to earn half of the points, per point.
LEVEL_WORDS_PER_POINT = 10.0
#: Inferring criteria from totals takes time quadratic in their number.
_MAX_LEARNED_CRITERIA = 40


@dataclass(frozen=True)
class MarkedAnswers:
    examples: TrainingExamples
    marks: Floats
    #: For each example, the ids of the criteria that the teacher ticked, or None.
    ticks: Sequence[Sequence[str] | None]


@dataclass(frozen=True)
class Estimate:
    #: By answer and mark value.
    distribution: Floats
    #: By answer and label, in the order of `LABELS`.
    label_probabilities: Floats
    #: By answer and criterion.
    criterion_probabilities: Floats


@dataclass(frozen=True)
class Suggestion:
    """The part of a grade that identical answers share."""

    mark: float
    confidence: float
    score: float
    #: In the order of `LABELS`.
    label_probabilities: Sequence[float]
    criterion_probabilities: Sequence[float]
    reason: ReviewReason | None = None
    ticks: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ReferenceEstimator:
    """For answers that the model compared with whole references."""

    #: By answer and label.
    prior: Floats
    word_counts: Floats

    def estimate(self, marked: MarkedAnswers, mark_values: Floats) -> Estimate:
        examples, shares, kernel = (
            marked.examples,
            marked.marks / mark_values[-1],
            adaptation.REFERENCE_KERNEL,
        )
        full = adapt_probabilities(self.prior[:, 0], examples, (shares == 1).astype(float), kernel)
        partial = self.prior[:, 1] / np.maximum(self.prior[:, 1:].sum(axis=1), 1e-9)
        distribution = np.zeros((len(full), len(mark_values)))
        if len(mark_values) > 2:
            is_short, is_part = shares < 1, (shares > 0) & (shares < 1)
            partial = adapt_probabilities(partial, examples.select(is_short), 1.0 * is_part[is_short], kernel)
            # Among partial answers, those that are nearer to correct than to wrong earn more.
            prior_share = 0.5 + 0.25 * (self.prior[:, 0] - self.prior[:, 2:].sum(axis=1))
            mean, deviation = adaptation.regress_shares(
                prior_share, np.log1p(self.word_counts), examples.select(is_part), shares[is_part]
            )
            parts = adaptation.discretize_shares(mean, deviation, mark_values[1:-1] / mark_values[-1])
            # A teacher tends to reuse the part marks that she has given.
            parts = parts * (1 + (marked.marks[:, None] == mark_values[1:-1]).sum(axis=0)) ** 0.5 + 1e-12
            parts /= parts.sum(axis=1, keepdims=True)
            distribution[:, 1:-1] = ((1 - full) * partial)[:, None] * parts
        distribution[:, -1] = full
        distribution[:, 0] = (1 - distribution.sum(axis=1)).clip(0)
        labels = _combine_labels(full, (1 - full) * partial, self.prior[:, 2:])
        return Estimate(distribution, labels, full[:, None])


class SchemeEstimator:
    """For answers that were scored on each criterion of `scheme`."""

    def __init__(
        self,
        scheme: MarkScheme,
        scores: Sequence[SchemeScore],
        is_unlisted: Sequence[bool],
        word_counts: Floats,
    ) -> None:
        self._scheme, self._word_counts, self._is_unlisted = scheme, word_counts, np.array(is_unlisted)
        cells = np.array(
            [
                [(c.probability, c.contradicted, c.is_locked, c.is_disputed) for c in s.criteria]
                for s in scores
            ]
        )
        self._is_locked, self._is_disputed = cells[..., 2] > 0, cells[..., 3] > 0
        self._prior = np.where(self._is_locked, cells[..., 0].round(), cells[..., 0])
        contradicted = cells[..., 1].max(axis=1)
        self._wrong_labels = np.stack([contradicted, 1 - contradicted, 0 * contradicted], axis=1)

    def estimate(self, marked: MarkedAnswers, mark_values: Floats) -> Estimate:
        if has_levels(self._scheme):
            return self._estimate_levels(marked, mark_values)
        rows, probabilities = np.arange(len(self._prior)), self._prior
        is_learned = len(marked.marks) > 0 and not self._is_locked.all()
        if is_learned:
            probabilities, log_likelihood = self._learn_criteria(marked, mark_values)
        distribution = self._compute_distribution(probabilities, rows, mark_values)
        if is_learned and len(mark_values) > 2:
            distribution = self._mix_with_regression(distribution, log_likelihood, marked, mark_values)
        distribution = distribution * self._get_feasible_marks(mark_values) + 1e-12
        distribution /= distribution.sum(axis=1, keepdims=True)
        # Criteria that are met but earn no mark, as half of a one-point answer, make it partial too.
        none_met = np.minimum((1 - probabilities).prod(axis=1), distribution[:, 0])
        full = distribution[:, -1]
        labels = _combine_labels(full, 1 - full - none_met, self._wrong_labels)
        return Estimate(distribution, labels, probabilities)

    def _compute_distribution(
        self, probabilities: Floats, rows: adaptation.Indices, mark_values: Floats
    ) -> Floats:
        distribution = compute_mark_distribution(self._scheme, probabilities, mark_values)
        up = np.where(self._is_unlisted[rows], UNLISTED_PROBABILITY, DEVIATION_PROBABILITY)[:, None]
        flow = up * distribution[:, :-1] - DEVIATION_PROBABILITY * distribution[:, 1:]
        distribution[:, :-1] -= flow
        distribution[:, 1:] += flow
        return distribution

    def _get_feasible_marks(self, mark_values: Floats) -> Floats:
        """Return 1 for each answer and mark within the range that the locked criteria leave, and else 0."""
        best_case = np.array([not is_penalty(criterion) for criterion in self._scheme.criteria], float)
        lowest, highest = (
            compute_mark_distribution(
                self._scheme, np.where(self._is_locked, self._prior, value), mark_values
            )
            for value in (1 - best_case, best_case)
        )
        highest[self._is_unlisted] = np.eye(len(mark_values))[-1]
        return lowest.cumsum(axis=1) * highest[:, ::-1].cumsum(axis=1)[:, ::-1]

    def _compute_likelihoods(self, variants: Floats, marked: MarkedAnswers, mark_values: Floats) -> Floats:
        """Return P(the teacher's mark) by variant and example, from probabilities by criterion too."""
        variant_count, example_count, _ = variants.shape
        rows = np.tile(marked.examples.rows, variant_count)
        distribution = self._compute_distribution(variants.reshape(len(rows), -1), rows, mark_values)
        columns = np.tile([find_mark_index(mark_values, mark) for mark in marked.marks], variant_count)
        return distribution[np.arange(len(rows)), columns].reshape(variant_count, example_count) + 1e-3

    def _learn_criteria(self, marked: MarkedAnswers, mark_values: Floats) -> tuple[Floats, float]:
        """Return the adapted probabilities, and the log marginal likelihood of the marks under the scheme."""
        rows, criteria = marked.examples.rows, self._scheme.criteria
        offsets = np.linspace(-3, 3, 13) * LENIENCY_DEVIATION
        shifted = sigmoid(logit(self._prior[rows]) + offsets[:, None, None])
        variants = np.where(self._is_locked[rows], self._prior[rows], shifted)
        log_prior = -((offsets / LENIENCY_DEVIATION) ** 2) / 2
        log_joint = np.log(self._compute_likelihoods(variants, marked, mark_values)).sum(axis=1) + log_prior
        log_evidence = np.logaddexp.reduce(log_joint)
        leniency = np.exp(log_joint - log_evidence) @ offsets
        probabilities = np.where(self._is_locked, self._prior, sigmoid(logit(self._prior) + leniency))
        example_prior = probabilities[rows]
        for column, criterion in enumerate(criteria[:_MAX_LEARNED_CRITERIA]):
            if not (is_open := ~self._is_locked[rows, column]).any():
                continue
            variants = np.stack([example_prior, example_prior])
            variants[:, :, column] = [[0.0], [1.0]]
            if_absent, if_met = self._compute_likelihoods(variants, marked, mark_values)
            for index, ticks in enumerate(marked.ticks):
                if ticks is not None:
                    if_met[index], if_absent[index] = criterion.id in ticks, criterion.id not in ticks
            met = example_prior[:, column].clip(1e-6, 1 - 1e-6)
            targets = met * if_met / (met * if_met + (1 - met) * if_absent)
            # A total that is equally likely with and without the criterion has no information about it.
            weights = np.abs(if_met - if_absent) / (if_met + if_absent)
            probabilities[:, column] = adapt_probabilities(
                probabilities[:, column],
                marked.examples.select(is_open),
                targets[is_open],
                adaptation.CRITERION_KERNEL,
                weights[is_open],
            )
        probabilities = np.where(self._is_disputed, np.minimum(probabilities, self._prior), probabilities)
        log_likelihood = float(log_evidence - np.logaddexp.reduce(log_prior))
        return np.where(self._is_locked, self._prior, probabilities), log_likelihood

    def _mix_with_regression(
        self, distribution: Floats, log_likelihood: float, marked: MarkedAnswers, mark_values: Floats
    ) -> Floats:
        """Average with a regression on the total, weighted by how well each predicts the teacher's marks."""
        prior = compute_mark_distribution(self._scheme, self._prior, mark_values) @ mark_values
        regressed = self._regress(prior / mark_values[-1], marked, mark_values)
        columns = [find_mark_index(mark_values, mark) for mark in marked.marks]
        log_ratio = np.log(regressed[marked.examples.rows, columns] + 1e-3).sum() - log_likelihood
        weight = sigmoid(np.array(REGRESSION_LOG_ODDS + log_ratio))
        return (1 - weight) * distribution + weight * regressed

    def _regress(self, prior_shares: Floats, marked: MarkedAnswers, mark_values: Floats) -> Floats:
        mean, deviation = adaptation.regress_shares(
            prior_shares, np.log1p(self._word_counts), marked.examples, marked.marks / mark_values[-1]
        )
        return adaptation.discretize_shares(mean, deviation, mark_values / mark_values[-1])

    def _estimate_levels(self, marked: MarkedAnswers, mark_values: Floats) -> Estimate:
        """Suggest a mark from the indicative content that is met, or else from descriptors and length."""
        is_content = np.array([criterion.kind != "level" for criterion in self._scheme.criteria])
        if is_content.any():
            prior = self._prior[:, is_content].sum(axis=1) / min(is_content.sum(), mark_values[-1])
        else:
            prior = self._word_counts / (self._word_counts + LEVEL_WORDS_PER_POINT * mark_values[-1])
        distribution = self._regress(prior.clip(0, 1), marked, mark_values)
        probabilities = self._prior.copy()
        for column, criterion in enumerate(self._scheme.criteria):
            if criterion.kind == "level":
                is_inside = (criterion.min_points <= mark_values) & (mark_values <= criterion.points)
                probabilities[:, column] = distribution @ is_inside
        labels = _combine_labels(distribution[:, -1], distribution[:, 1:-1].sum(axis=1), self._wrong_labels)
        return Estimate(distribution, labels, probabilities)


def _combine_labels(correct: Floats, partial: Floats, wrong_labels: Floats) -> Floats:
    """Marks do not distinguish the three wrong labels, so these keep the proportions of `wrong_labels`."""
    proportions = wrong_labels.clip(1e-9) / wrong_labels.clip(1e-9).sum(axis=1, keepdims=True)
    return np.column_stack([correct, partial, (1 - correct - partial)[:, None] * proportions]).clip(0, 1)
