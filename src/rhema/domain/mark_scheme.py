"""A mark scheme: the criteria that earn marks, and the limits on their sum."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class BaseCriterion:
    #: Unique within the scheme: "1", "2", ...
    id: str
    #: As shown to the teacher and the student, without marking instructions.
    text: str
    points: float = 1.0
    #: The ids of the criteria that must be met for this one to count.
    required_ids: tuple[str, ...] = ()
    #: The ids of the criteria that earn this one too, as a final value earns the mark for its method.
    implied_by_ids: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TextCriterion(BaseCriterion):
    """A term, which rules match, or a statement, which the model judges."""

    kind: Literal["term", "statement"] = "statement"
    #: Wordings that are accepted besides `text`.
    accepted_texts: tuple[str, ...] = ()
    rejected_texts: tuple[str, ...] = ()
    requires_exact_spelling: bool = False
    #: The scheme allows this text without saying whether it is a new point, or rewords another one.
    may_overlap: bool = False
    #: The most that the whole answer earns if it meets this criterion, as in "max 1 if it says ...".
    cap_if_met: float | None = None
    #: The most that the whole answer earns if it does not, as in "max 2 without ...".
    cap_if_absent: float | None = None


@dataclass(frozen=True, kw_only=True)
class NumericCriterion(BaseCriterion):
    """A value between `minimum` and `maximum` in `unit`. With the kind "unit", the unit alone."""

    kind: Literal["number", "unit"] = "number"
    minimum: float = 0.0
    maximum: float = 0.0
    unit: str = ""
    #: Other values, ranges or units that are accepted.
    accepted_texts: tuple[str, ...] = ()
    #: Whether a value without `unit` is wrong. None if the scheme does not say.
    requires_unit: bool | None = None
    significant_figures: int | None = None


@dataclass(frozen=True, kw_only=True)
class ChoiceCriterion(BaseCriterion):
    kind: Literal["choice"] = "choice"
    #: The letter and the text of each option.
    options: tuple[tuple[str, str], ...] = ()
    correct_letters: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LevelCriterion(BaseCriterion):
    """A level of response, worth `min_points` to `points`. Only the teacher awards a level."""

    kind: Literal["level"] = "level"
    min_points: float = 0.0


type Criterion = TextCriterion | NumericCriterion | ChoiceCriterion | LevelCriterion


@dataclass(frozen=True)
class CriterionGroup:
    """Criteria whose points are capped together: "any two from" has `max_points=2`."""

    criteria: tuple[Criterion, ...]
    max_points: float
    #: If given, the points for 0, 1, 2, ... met criteria, each of which has `points=1`.
    points_by_count: tuple[float, ...] = ()

    def compute_points(self, met_points: float) -> float:
        """Return what the group earns when the points of its met criteria sum to `met_points`."""
        if self.points_by_count:
            met_points = self.points_by_count[min(round(met_points), len(self.points_by_count) - 1)]
        return min(met_points, self.max_points)


@dataclass(frozen=True, kw_only=True)
class MarkScheme:
    criterion_groups: tuple[CriterionGroup, ...]
    #: The cap on the sum of all groups.
    max_points: float = 1.0
    #: Each group is another way to solve the task, so the best group counts instead of their sum.
    has_alternative_groups: bool = False
    rejected_texts: tuple[str, ...] = ()
    ignored_texts: tuple[str, ...] = ()
    #: The smallest step between marks that the scheme itself uses.
    mark_step: float = 1.0
    #: The reference is a plain answer, which is the scheme's only criterion.
    is_plain: bool = False
    #: Valid answers that the scheme does not list earn marks too.
    accepts_unlisted: bool = False
    #: Guidance that was recognised and changes no criterion, such as "in any order".
    notes: tuple[str, ...] = ()
    #: Text that the parser could not classify. While there is any, every answer needs review.
    unparsed_texts: tuple[str, ...] = ()

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(criterion for group in self.criterion_groups for criterion in group.criteria)

    @property
    def cap_criteria(self) -> tuple[TextCriterion, ...]:
        """The criteria that are conditions of a cap."""
        return tuple(
            criterion
            for criterion in self.criteria
            if isinstance(criterion, TextCriterion)
            and (criterion.cap_if_met, criterion.cap_if_absent) != (None, None)
        )

    def compute_cap(self, met_ids: Container[str]) -> float:
        """Return the most that an answer earns which meets the criteria in `met_ids`."""
        caps = (c.cap_if_met if c.id in met_ids else c.cap_if_absent for c in self.cap_criteria)
        return min([self.max_points, *(cap for cap in caps if cap is not None)])
