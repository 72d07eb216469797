"""What grading returns. The fields of `Grade` are those of the JSON output."""

from dataclasses import dataclass
from typing import Literal

from rhema.domain.answer import Label
from rhema.text.spans import Span

#: Why an answer needs the teacher's eye.
ReviewReason = Literal[
    "unsure", "few_marks", "conflicting_marks", "unparsed_scheme", "levels", "unlisted", "ambiguous"
]


@dataclass(frozen=True)
class AlignmentLink:
    """A unit of the answer, and the unit of the reference that it stands for."""

    #: How two tokens match, the category of the reference's chunk, or the relation of its triple.
    kind: str
    #: One span, or a triple's head and dependent.
    answer: tuple[Span, ...]
    reference: tuple[Span, ...]


@dataclass(frozen=True)
class Alignment:
    """What the classic engine based a grade on."""

    #: The reference that the answer meets best. The links' offsets count in this text.
    reference: str
    tokens: tuple[AlignmentLink, ...]
    chunks: tuple[AlignmentLink, ...]
    triples: tuple[AlignmentLink, ...]
    features: dict[str, float]


@dataclass(frozen=True)
class CriterionResult:
    """How one criterion of a mark scheme was scored for one answer."""

    id: str
    text: str
    points: float
    awarded: float
    #: The probability that the answer meets the criterion.
    probability: float
    evidence: tuple[Span, ...] = ()

    @property
    def is_met(self) -> bool:
        """True also for a criterion that earns nothing because of a cap or a dependency."""
        return self.awarded > 0 or self.probability > 0.5


@dataclass(frozen=True, kw_only=True)
class Grade:
    id: str = ""
    student: str | None = None
    question: str
    reference: tuple[str, ...]
    answer: str
    label: Label
    probabilities: dict[Label, float]
    #: The expected share of the points, from 0 to 1.
    score: float
    points: float = 1.0
    #: The teacher's mark, or else our suggestion.
    mark: float
    marked_by: Literal["model", "teacher"] = "model"
    #: Our mark, in half points. Identical answers to a question get the same one.
    suggestion: float
    #: The probability that the teacher agrees with the suggestion.
    confidence: float
    #: Never set on an answer that the teacher has marked.
    needs_review: bool
    #: Set with `needs_review`, and on answers that the teacher marked differently though they are identical.
    reason: ReviewReason | None = None
    #: 1 on the answer of this question that is most useful to mark next, 2 on the one after it, and so on.
    mark_next: int | None = None
    focus: tuple[Span, ...] = ()
    #: Parts of the reference that were not found in the answer.
    missing: tuple[str, ...] = ()
    #: Answers to one question that say the same thing share a number. The largest group is 1.
    group: int = 1
    #: Only the classic engine aligns.
    alignment: Alignment | None = None
    #: The criteria of the mark scheme that the answer meets best.
    criteria: tuple[CriterionResult, ...] = ()

    def _repr_html_(self) -> str:
        """What a Jupyter notebook displays."""
        from rhema.report.notebook import show

        return show(self).html


@dataclass(frozen=True)
class WrongIdea:
    """Something wrong that several students wrote, in the words of one of them."""

    answer: str
    count: int


@dataclass(frozen=True)
class CriterionSummary:
    id: str
    text: str
    #: The number of answers that meet the criterion.
    met_count: int


@dataclass(frozen=True, kw_only=True)
class QuestionSummary:
    question: str
    reference: tuple[str, ...]
    points: float
    answers: int
    marked_by_teacher: int
    to_review: int
    groups: int
    #: Over the teacher's marks and our suggestions for the rest, as is `marks`.
    mean_mark: float
    #: Each mark that was given and how often, lowest mark first.
    marks: tuple[tuple[float, int], ...]
    #: Commonest first.
    wrong_ideas: tuple[WrongIdea, ...]
    #: Each part of the reference that answers left out and how many did, commonest first.
    missing: tuple[tuple[str, int], ...]
    #: Identical answers that the teacher marked differently.
    conflicts: tuple[str, ...]
    #: In the order of the mark scheme.
    criteria: tuple[CriterionSummary, ...] = ()
