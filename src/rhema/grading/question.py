"""One question's answers with their predictions. Marks turn these into grades, without the model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from rhema.domain.answer import LABELS, Answer, Label, normalize_answer_text
from rhema.domain.grade import Grade
from rhema.domain.prediction import AnswerPrediction
from rhema.domain.question import TeacherMark, check_mark
from rhema.grading import adaptation, mark_distribution, review
from rhema.grading.adaptation import Floats, TrainingExamples
from rhema.grading.clustering import cluster_answers
from rhema.grading.criterion_scoring import parse_references
from rhema.grading.estimators import MarkedAnswers, ReferenceEstimator, SchemeEstimator, Suggestion
from rhema.grading.review_reasons import Reviewer
from rhema.grading.scored_answer import ScoredAnswer, score_answer, select_scheme_ticks
from rhema.grading.similarity import SimilarityFeatures, compute_similarity_features

#: The number of answers of a question that get a rank in `mark_next`.
MARK_NEXT_COUNT = 10
#: Only a blank, a copy of a reference and a copy of a marked answer have a higher confidence.
MAX_CONFIDENCE = 0.995

type Marks = Sequence[float | TeacherMark | None]


class QuestionGrader:
    """Create it once, and call `grades` again after each mark.

    An answer stands for as many identical ones as its entry in `copy_counts`. `examples` are marked answers
    from other classes: they are learned from, and get no grade.
    """

    def __init__(
        self,
        answers: Sequence[Answer],
        predictions: Sequence[AnswerPrediction],
        policy: review.ReviewPolicy,
        *,
        copy_counts: Sequence[int] = (),
        examples: Sequence[tuple[Answer, AnswerPrediction]] = (),
    ) -> None:
        self.answers, self.predictions, self.policy, self.examples = answers, predictions, policy, examples
        self.points = answers[0].points
        self.mark_schemes = parse_references(answers[0])
        self._copy_counts = copy_counts or [1] * len(answers)
        # Identical answers share one row of every array in this class.
        self._pairs = [*zip(answers, predictions, strict=True), *examples]
        rows: dict[str, int] = {}
        self._rows = [
            rows.setdefault(normalize_answer_text(item.answer), len(rows)) for item, _ in self._pairs
        ]
        self._texts = list(rows)
        self._first_indices: list[int] = np.unique(self._rows, return_index=True)[1].tolist()
        self._row_counts = np.bincount(self._rows[: len(answers)], self._copy_counts, len(rows)).astype(
            np.intp
        )

    def grades(
        self,
        marks: Marks | None = None,
        agreement: float = review.DEFAULT_AGREEMENT,
        *,
        step: float | None = None,
    ) -> list[Grade]:
        """Grade every answer. `marks` has an entry for each, and replaces the marks that they came with."""
        review.check_agreement(agreement)
        teacher_marks = self._normalize_marks(marks)
        row_marks = self._group_marks(teacher_marks)
        totals = {mark.points for counts in row_marks.values() for mark in counts}
        # With an explicit `step`, only its multiples are suggested.
        step_marks = () if step else totals
        mark_values = mark_distribution.list_mark_values(
            self.points, self._infer_step(totals, step), step_marks
        )
        suggestions = self._suggest_marks(row_marks, mark_values, agreement)
        ranks = self._rank_next_answers(suggestions, row_marks)
        return [
            self._create_grade(index, suggestions[self._rows[index]], mark, mark_values, ranks.get(index))
            for index, mark in enumerate(teacher_marks)
        ]

    def get_step(self, marks: Marks | None = None, step: float | None = None) -> float:
        """Return the step between the marks that `grades` suggests for the same arguments."""
        row_marks = self._group_marks(self._normalize_marks(marks))
        return self._infer_step({mark.points for counts in row_marks.values() for mark in counts}, step)

    def compute_mark(self, ticked_criteria: Sequence[str]) -> float:
        """Return the mark that `ticked_criteria` earn under the caps and dependencies of the best scheme."""
        total = max(
            mark_distribution.compute_total(scheme, select_scheme_ticks(ticked_criteria, index), self.points)
            for index, scheme in enumerate(self.mark_schemes)
        )
        mark_values = mark_distribution.list_mark_values(self.points, self._infer_step(set(), None))
        return float(mark_values[mark_distribution.find_mark_index(mark_values, total)])

    def get_review_kind(self, answer_index: int) -> review.ReviewKind:
        return self._scored[self._rows[answer_index]].kind

    def _infer_step(self, totals: set[float], step: float | None) -> float:
        review.check_step(step)
        return step or mark_distribution.infer_step(self.mark_schemes, self.points, totals)

    def _normalize_marks(self, marks: Marks | None) -> list[TeacherMark | None]:
        """Keep only the fields of each mark that affect grades."""
        fields = (
            [(item.mark, item.ticked_criteria) for item in self.answers]
            if marks is None
            else [(m.points, m.ticked_criteria) if isinstance(m, TeacherMark) else (m, None) for m in marks]
        )
        for points, _ in fields:
            check_mark(points, self.points)
        return [
            None if points is None else TeacherMark(points, None if ticks is None else tuple(ticks))
            for points, ticks in fields
        ]

    def _group_marks(self, marks: Sequence[TeacherMark | None]) -> dict[int, Counter[TeacherMark]]:
        """Count the marks of each row. A mark in this class replaces those of `examples` for its row."""
        own_marks: dict[int, Counter[TeacherMark]] = defaultdict(Counter)
        example_marks: dict[int, Counter[TeacherMark]] = defaultdict(Counter)
        for row, mark, count in zip(self._rows[: len(self.answers)], marks, self._copy_counts, strict=True):
            if mark:
                own_marks[row][mark] += count
        for row, (item, _) in zip(self._rows[len(self.answers) :], self.examples, strict=True):
            if item.mark is not None:
                example_marks[row][TeacherMark(item.mark, item.ticked_criteria)] += 1
        return {**example_marks, **own_marks}

    @cached_property
    def _scored(self) -> list[ScoredAnswer]:
        return [
            score_answer(*self._pairs[index], self.mark_schemes, self.policy.scoring)
            for index in self._first_indices
        ]

    @cached_property
    def _features(self) -> SimilarityFeatures:
        vectors = [self._pairs[index][1].vector for index in self._first_indices]
        return compute_similarity_features(self._texts, vectors)

    @cached_property
    def _group_numbers(self) -> list[int]:
        return cluster_answers(
            [scored.content for scored in self._scored],
            [scored.cluster_key for scored in self._scored],
            [scored.allows_paraphrase for scored in self._scored],
            self._features.meaning,
            self._row_counts,
        )

    @cached_property
    def _estimators(self) -> list[tuple[list[int], SimilarityFeatures, ReferenceEstimator | SchemeEstimator]]:
        """An estimator for the rows that each scheme scores best, and one for those scored as a whole."""
        rows_by_scheme = defaultdict(list)
        for row, scored in enumerate(self._scored):
            if not scored.is_blank:
                rows_by_scheme[scored.scheme_index if scored.score else None].append(row)
        estimators = []
        for index, rows in rows_by_scheme.items():
            members = [self._scored[row] for row in rows]
            word_counts = np.array([len(self._texts[row].split()) for row in rows], float)
            estimator = (
                ReferenceEstimator(np.array([each.label_probabilities for each in members]), word_counts)
                if index is None
                else SchemeEstimator(
                    self.mark_schemes[index],
                    [each.score for each in members if each.score],
                    [each.doubt == "unlisted" for each in members],
                    word_counts,
                )
            )
            features = (
                self._features if len(rows) == len(self._texts) else self._features.select(np.array(rows))
            )
            estimators.append((rows, features, estimator))
        return estimators

    def _suggest_marks(
        self, row_marks: Mapping[int, Counter[TeacherMark]], mark_values: Floats, agreement: float
    ) -> list[Suggestion]:
        # A mark on a blank has no information about the other answers.
        modal_marks = {
            row: _get_modal_mark(counts)
            for row, counts in row_marks.items()
            if not self._scored[row].is_blank
        }
        suggestions = [
            Suggestion(0.0, 1.0, 0.0, [0, 0, 0, 0, 1], [0.0] * len(each.criteria)) for each in self._scored
        ]
        for rows, features, estimator in self._estimators:
            positions = adaptation.sample_evenly(np.flatnonzero([row in modal_marks for row in rows]))
            marks = [modal_marks[rows[position]] for position in positions]
            scheme_index = self._scored[rows[0]].scheme_index
            ticks = [
                None if m.ticked_criteria is None else select_scheme_ticks(m.ticked_criteria, scheme_index)
                for m in marks
            ]
            examples = TrainingExamples.from_features(features, positions)
            estimate = estimator.estimate(
                MarkedAnswers(examples, np.array([mark.points for mark in marks], float), ticks), mark_values
            )
            distribution = estimate.distribution
            # Full marks must be likelier than not. Exceeding each lower mark separately is not enough.
            columns = np.where(
                distribution[:, -1] > 0.5, len(mark_values) - 1, distribution[:, :-1].argmax(axis=1)
            )
            fields = zip(
                mark_values[columns].tolist(),
                distribution[np.arange(len(rows)), columns].clip(0, MAX_CONFIDENCE).tolist(),
                (distribution @ mark_values / self.points).tolist(),
                estimate.label_probabilities.tolist(),
                estimate.criterion_probabilities.tolist(),
                strict=True,
            )
            for row, values in zip(rows, fields, strict=True):
                suggestions[row] = Suggestion(*values)
        marked = [(self._scored[row], mark, suggestions[row].mark) for row, mark in modal_marks.items()]
        first, has_part_marks = self.answers[0], len(mark_values) > 2
        reviewer = Reviewer(
            first, self.mark_schemes, self.policy, agreement, marked, has_part_marks=has_part_marks
        )
        reference_texts = set() if reviewer.is_open else set(map(normalize_answer_text, first.reference))
        for row, (scored, suggestion) in enumerate(zip(self._scored, suggestions, strict=True)):
            if row in row_marks:
                suggestions[row] = self._follow_marks(suggestion, row_marks[row])
            elif scored.is_blank:
                continue
            elif self._texts[row] in reference_texts:
                suggestions[row] = self._follow_marks(suggestion, Counter([TeacherMark(self.points)]))
            elif equivalent_marks := reviewer.find_equivalent_marks(scored):
                suggestions[row] = replace(
                    self._follow_marks(suggestion, equivalent_marks), confidence=MAX_CONFIDENCE
                )
            elif reason := reviewer.get_reason(scored, suggestion):
                suggestions[row] = replace(suggestion, reason=reason)
        return suggestions

    def _follow_marks(self, suggestion: Suggestion, marks: Counter[TeacherMark]) -> Suggestion:
        """Replace `suggestion` by the commonest of the teacher's `marks` for an equivalent answer."""
        shares: dict[float, float] = defaultdict(float)
        for mark, count in marks.items():
            shares[mark.points] += count / marks.total()
        modal = _get_modal_mark(marks)
        full, zero = shares.get(self.points, 0.0), shares.get(0, 0.0)
        wrong = [max(value, 1e-9) for value in suggestion.label_probabilities[2:]]
        return replace(
            suggestion,
            mark=modal.points,
            confidence=shares[modal.points],
            score=sum(points * share for points, share in shares.items()) / self.points,
            label_probabilities=[full, max(0.0, 1 - full - zero), *(zero * p / sum(wrong) for p in wrong)],
            reason="conflicting_marks" if len(shares) > 1 else None,
            ticks=modal.ticked_criteria,
        )

    def _rank_next_answers(
        self, suggestions: Sequence[Suggestion], row_marks: Mapping[int, object]
    ) -> dict[int, int]:
        """Return `mark_next` by answer index."""
        rows = [
            row for row, suggestion in enumerate(suggestions) if suggestion.reason and row not in row_marks
        ]
        if not rows:
            return {}
        selected = adaptation.select_next_rows(
            self._features,
            np.array(rows),
            np.array([suggestions[row].confidence for row in rows]),
            self._row_counts[rows],
            adaptation.sample_evenly(np.array(sorted(row_marks), np.intp)),
            MARK_NEXT_COUNT,
        )
        return {self._first_indices[row]: rank for rank, row in enumerate(selected, 1)}

    def _create_grade(
        self,
        index: int,
        suggestion: Suggestion,
        mark: TeacherMark | None,
        mark_values: Floats,
        mark_next: int | None,
    ) -> Grade:
        (item, prediction), row = self._pairs[index], self._rows[index]
        scored = self._scored[row]
        if item.answer != self._pairs[self._first_indices[row]][0].answer:  # The evidence has other offsets.
            rescored = score_answer(item, prediction, self.mark_schemes, self.policy.scoring)
            scored = rescored if rescored.criteria == scored.criteria else scored
        final_mark = mark or TeacherMark(suggestion.mark, suggestion.ticks)
        if final_mark.ticked_criteria is None and final_mark.points == suggestion.mark:
            final_mark = TeacherMark(suggestion.mark, suggestion.ticks)
        criteria = scored.create_results(suggestion.criterion_probabilities, final_mark, mark_values)
        probabilities = {
            name: round(float(p), 7) for name, p in zip(LABELS, suggestion.label_probabilities, strict=True)
        }
        label = self._select_label(suggestion.mark, probabilities, len(mark_values) > 2)
        return Grade(
            id=item.id,
            student=item.student,
            question=item.question,
            reference=item.reference,
            answer=item.answer,
            label=label,
            probabilities=probabilities,
            score=round(suggestion.score, 4),
            points=item.points,
            mark=final_mark.points,
            marked_by="teacher" if mark else "model",
            suggestion=suggestion.mark,
            confidence=round(suggestion.confidence, 4),
            needs_review=not mark and suggestion.reason is not None,
            reason=suggestion.reason,
            mark_next=mark_next,
            focus=prediction.focus,
            alignment=prediction.alignment,
            missing=() if final_mark.points == self.points else scored.list_missing(criteria),
            group=self._group_numbers[row],
            criteria=criteria,
        )

    def _select_label(
        self,
        mark: float,
        probabilities: Mapping[Label, float],
        has_part_marks: bool,
    ) -> Label:
        if mark:
            return "correct" if mark == self.points else "partial"
        # An answer without marks can be partial only where the step allows no part mark.
        return max(LABELS[1 + has_part_marks :], key=probabilities.__getitem__)


def _get_modal_mark(marks: Counter[TeacherMark]) -> TeacherMark:
    """Return the commonest total, the highest of equally common ones, with its ticks if it has any."""
    totals: Counter[float] = Counter()
    for mark, count in marks.items():
        totals[mark.points] += count
    return max(marks, key=lambda mark: (totals[mark.points], mark.points, mark.ticked_criteria is not None))
