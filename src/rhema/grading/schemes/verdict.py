"""What the rules conclude about one criterion, and about a whole answer."""

from dataclasses import dataclass, field
from typing import Literal

from rhema.text.spans import Span

#: Why the teacher must see an answer. The catalogue has the entry "schemes.doubt_<reason>" for each.
type DoubtReason = Literal[
    "hedge",
    "unlisted",
    "spelling",
    "letter_case",
    "layout",
    "unit",
    "precision",
    "several_values",
    "rejected",
    "overlap",
    "unparsed",
    "level",
]

#: Probabilities that a verdict is right. They are set by hand, not fitted.
CERTAIN, LIKELY = 0.995, 0.98


@dataclass(frozen=True)
class RuleVerdict:
    #: The probability that the answer meets the criterion.
    probability: float
    evidence: tuple[Span, ...] = ()
    #: The answer negates or retracts the criterion, or gives a known wrong answer in its place.
    is_contradicted: bool = False
    doubt: DoubtReason | None = None

    @property
    def is_met(self) -> bool:
        return self.probability >= 0.5


@dataclass(frozen=True)
class RuleOutcome:
    #: By criterion id. A criterion without a verdict is left to the model.
    verdicts: dict[str, RuleVerdict] = field(default_factory=dict)
    rejected_spans: tuple[Span, ...] = ()
    ignored_spans: tuple[Span, ...] = ()
    doubt: DoubtReason | None = None


def create_verdict(
    is_met: bool, evidence: tuple[Span, ...] = (), certainty: float = CERTAIN, is_contradicted: bool = False
) -> RuleVerdict:
    return RuleVerdict(
        certainty if is_met else round(1 - certainty, 6), evidence if is_met else (), is_contradicted
    )


def create_doubtful_verdict(
    probability: float, doubt: DoubtReason, evidence: tuple[Span, ...] = ()
) -> RuleVerdict:
    return RuleVerdict(probability, evidence, doubt=doubt)
