"""An essay and its argument graph. Predictions and gold labels share these types."""

from dataclasses import dataclass
from typing import Literal, get_args

from rhema.text.spans import Span

ComponentType = Literal["major_claim", "claim", "premise"]
RelationType = Literal["support", "attack"]

PartType = Literal["lead", "position", "claim", "counterclaim", "rebuttal", "evidence", "conclusion"]
RevisionType = Literal["added", "deleted", "modified", "moved"]

REVISION_TYPES: tuple[RevisionType, ...] = get_args(RevisionType)
PART_TYPES: tuple[PartType, ...] = get_args(PartType)
COMPONENT_TYPES: tuple[ComponentType, ...] = ("major_claim", "claim", "premise")
RELATION_TYPES: tuple[RelationType, ...] = ("support", "attack")


@dataclass(frozen=True)
class Document:
    """An essay that is yet to be mapped."""

    id: str
    text: str


@dataclass(frozen=True)
class Component:
    id: str
    type: ComponentType
    start: int
    end: int
    text: str
    confidence: float = 1.0
    #: A claim's side on the thesis. It is kept where the essay has no thesis for an edge to point at.
    stance: RelationType | None = None


@dataclass(frozen=True)
class Relation:
    source: str
    target: str
    type: RelationType
    confidence: float = 1.0


@dataclass(frozen=True)
class Part:
    """A passage and its function in a school essay. Parts are in text order and do not overlap."""

    type: PartType
    start: int
    end: int
    text: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Feedback:
    kind: str
    components: tuple[str, ...]
    message: str
    #: The probability that the point is right. A doubtful point's message is a question.
    confidence: float = 1.0


@dataclass(frozen=True)
class Revision:
    """A changed sentence. `old` indexes the previous draft's text."""

    type: RevisionType
    old: Span | None
    new: Span | None


@dataclass(frozen=True)
class FeedbackStatus:
    """A feedback point on the previous draft."""

    kind: str
    message: str
    status: Literal["addressed", "open"]


@dataclass(frozen=True)
class Essay:
    """Components are in text order. A claim's edge goes to the first major claim."""

    id: str
    language: str
    text: str
    components: tuple[Component, ...] = ()
    relations: tuple[Relation, ...] = ()
    #: Faults and next steps, the most important first.
    feedback: tuple[Feedback, ...] = ()
    parts: tuple[Part, ...] = ()
    strengths: tuple[Feedback, ...] = ()
    #: Both are None without a previous draft.
    revisions: tuple[Revision, ...] | None = None
    previous_feedback: tuple[FeedbackStatus, ...] | None = None

    def _repr_html_(self) -> str:
        """What a Jupyter notebook displays."""
        from rhema.report.notebook import show

        return show(self).html
