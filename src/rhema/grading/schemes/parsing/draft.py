"""The items and instructions of a mark scheme, before its points are assigned."""

import re
from dataclasses import dataclass, field
from typing import Literal

from rhema.domain.mark_scheme import TextCriterion
from rhema.grading.schemes.parsing.clauses import Boundary, SchemeClause

type DirectiveKind = Literal["accept", "reject", "ignore"]


@dataclass
class DraftItem:
    """The text of one point."""

    text: str
    boundary: Boundary = "line"
    points: float | None = None
    accepted_texts: list[str] = field(default_factory=list)
    rejected_texts: list[str] = field(default_factory=list)
    #: The item begins another way to earn the same marks.
    starts_alternative: bool = False
    requires_previous: bool = False
    may_overlap: bool = False
    #: The last heading above the item.
    heading: str = ""
    #: The text describes a part of an answer, such as "a conclusion", instead of wording it.
    is_description: bool = False


@dataclass
class Section:
    """Items that share their limits."""

    items: list[DraftItem] = field(default_factory=list)
    points_each: float | None = None
    max_points: float | None = None
    #: The number in "any two from".
    count: int | None = None
    #: A heading or a limit announced a list.
    is_list: bool = False


@dataclass
class Directive:
    kind: DirectiveKind
    texts: list[str]
    clause: SchemeClause
    #: The item that precedes the directive.
    item: DraftItem | None


@dataclass
class Draft:
    sections: list[Section] = field(default_factory=lambda: [Section()])
    directives: list[Directive] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unparsed_texts: list[str] = field(default_factory=list)
    #: Pairs of one-based item numbers: the first requires the second. -1 is the last item.
    dependencies: list[tuple[int, int, str]] = field(default_factory=list)
    #: The conditions of caps such as "max 2 without ...". They have no ids yet.
    cap_criteria: list[TextCriterion] = field(default_factory=list)
    #: Each section is another way to earn the same marks.
    has_alternative_sections: bool = False
    last_item: DraftItem | None = None
    total_points: float | None = None
    #: What a right final value earns without working. It is infinite for "full marks".
    final_answer_points: float | None = None
    significant_figures: int | None = None
    requires_unit: bool | None = None
    requires_exact_spelling: bool = False
    requires_all: bool = False
    accepts_unlisted: bool = False
    #: The text uses some notation of mark schemes, so it is not a plain answer.
    has_notation: bool = False

    @property
    def items(self) -> list[DraftItem]:
        return [item for section in self.sections for item in section.items]


def clean_text(text: str) -> str:
    """Return `text` without the punctuation around it."""
    text = re.sub(r"^(?:[ ,;:]|[-–—.] )+", "", " ".join(text.split())).rstrip(" ,;:–—")
    text = text.removesuffix(" -")
    return text if re.search(r"\b(?:\w\. ?\w|etc|usw|Chr)\.$", text[-8:]) else text.rstrip(". ")
