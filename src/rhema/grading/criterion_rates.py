"""What to reteach: how many students of each class meet each criterion."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from rhema.domain.grade import CriterionResult, Grade
from rhema.domain.question import QuestionKey, get_question_key
from rhema.grading.totals import GradedAnswer


@dataclass(frozen=True)
class CriterionRate:
    text: str
    #: The numbers of answers to the question, and of those that meet the criterion, by class.
    answer_counts: Counter[str]
    met_counts: Counter[str] = field(default_factory=Counter)

    def get_rate(self, section: str | None = None) -> float | None:
        """Return the share that meets the criterion in `section` or overall, or None if nobody was asked."""
        if section is None:
            return self.met_counts.total() / self.answer_counts.total()
        return self.met_counts[section] / self.answer_counts[section] if self.answer_counts[section] else None


def get_listed_criteria(grade: Grade) -> tuple[CriterionResult, ...]:
    """Return the criteria of `grade`, unless there is just one that repeats the reference."""
    is_plain = len(grade.criteria) == 1 and grade.criteria[0].text.strip() in map(str.strip, grade.reference)
    return () if is_plain else grade.criteria


def compute_criterion_rates(answers: Iterable[GradedAnswer]) -> dict[QuestionKey, list[CriterionRate]]:
    answer_counts: dict[QuestionKey, Counter[str]] = defaultdict(Counter)
    rates: dict[QuestionKey, dict[str, CriterionRate]] = defaultdict(dict)
    for answer in answers:
        if answer.grade:
            key, section = get_question_key(answer.grade), answer.entry.student.section
            answer_counts[key][section] += 1
            for criterion in get_listed_criteria(answer.grade):
                if criterion.id not in rates[key]:
                    rates[key][criterion.id] = CriterionRate(criterion.text, answer_counts[key])
                rates[key][criterion.id].met_counts[section] += criterion.is_met
    return {key: list(by_id.values()) for key, by_id in rates.items()}
