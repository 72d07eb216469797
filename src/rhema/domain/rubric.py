"""A teacher's rubric, and an essay's assessment by it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rhema.domain.essay import Essay, PartType
from rhema.text.spans import Span


@dataclass(frozen=True)
class RubricLevel:
    points: float
    name: str = ""
    descriptor: str = ""
    #: The lower end of a band such as "16-20".
    min_points: float | None = None

    def contains(self, mark: float) -> bool:
        return (self.points if self.min_points is None else self.min_points) <= mark <= self.points


@dataclass(frozen=True)
class RubricCriterion:
    id: str
    name: str
    #: In ascending order of points.
    levels: tuple[RubricLevel, ...]
    #: The parts of an essay that bear on the criterion.
    part_types: tuple[PartType, ...] = ()
    #: `name` states content, for which the answers model finds the sentence.
    is_content: bool = False

    @property
    def max_points(self) -> float:
        return self.levels[-1].points


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[RubricCriterion, ...] = ()

    @property
    def max_points(self) -> float:
        return add_points([criterion.max_points for criterion in self.criteria])


@dataclass(frozen=True)
class ContentMatch:
    """The sentence that comes closest to a content criterion, and the probability that it meets it."""

    sentence: Span | None
    probability: float


@dataclass(frozen=True)
class CriterionAssessment:
    id: str
    name: str
    max_points: float
    levels: tuple[RubricLevel, ...]
    passages: tuple[Span, ...] = ()
    #: For a content criterion, the probability that the essay meets it.
    probability: float | None = None
    #: The teacher's mark, never a suggestion.
    mark: float | None = None

    @property
    def level(self) -> RubricLevel | None:
        """The level of `mark`. None for a mark between two levels."""
        mark = self.mark
        return None if mark is None else next((level for level in self.levels if level.contains(mark)), None)


@dataclass(frozen=True)
class Comment:
    """A teacher's comment on `passage`, or on the whole essay."""

    id: str
    text: str
    passage: Span | None = None


@dataclass(frozen=True)
class Assessment:
    criteria: tuple[CriterionAssessment, ...] = ()
    #: None until every criterion has a mark.
    total: float | None = None
    max_points: float = 0
    grade: str = ""
    comments: tuple[Comment, ...] = ()
    #: The essay's `strengths` and `feedback` hold exactly what the pupil gets.
    is_feedback_final: bool = False


@dataclass(frozen=True)
class AssessedEssay(Essay):
    assessment: Assessment = Assessment()


def get_assessment(essay: Essay) -> Assessment:
    return essay.assessment if isinstance(essay, AssessedEssay) else Assessment()


def attach_assessment(essay: Essay, assessment: Assessment) -> AssessedEssay:
    return replace(AssessedEssay(**vars(essay)), assessment=assessment)


def add_points(points: Sequence[float]) -> float:
    """Return the sum of `points` without binary rounding noise."""
    return round(sum(points), 6)
