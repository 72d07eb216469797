"""What the HTML templates show of an essay: its annotated text, its map, and a class's figures."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Literal

from rhema.argument.feedback import is_doubtful
from rhema.argument.parts import derive_parts, find_part_index, get_thesis
from rhema.domain.essay import Component, Essay, Part, Revision
from rhema.domain.rubric import CriterionAssessment, get_assessment
from rhema.domain.submission_name import get_display_name, get_display_names
from rhema.errors import Failure
from rhema.report.labels import get_roles
from rhema.report.views.highlights import split_highlights
from rhema.text.prose import Block, split_blocks
from rhema.text.words import find_words

_MIN_SURE_CONFIDENCE = 0.5


def get_result_name(result: Essay | Failure) -> str:
    return get_display_name(result.id)


@dataclass(frozen=True)
class MapNode:
    """A box of the map. Nodes come depth first, so that a template needs no recursion."""

    #: None stands for a missing thesis.
    component: Component | None
    has_children: bool
    #: The number of child lists that end with this node.
    closed_list_count: int


@dataclass(frozen=True)
class TextSegment:
    """A run of text within which no part, component, comment or rubric passage starts or ends."""

    offset: int
    text: str
    component: Component | None
    has_comment: bool
    #: The 1-based numbers of the comments whose passages end here.
    comment_numbers: list[int]


class EssayPageView:
    def __init__(self, essay: Essay, name: str = "") -> None:
        self.essay, self.name, self.roles = essay, name or get_result_name(essay), get_roles(essay)
        self.parts = essay.parts or derive_parts(essay)
        self.part_counts: Counter[str] = Counter(part.type for part in self.parts)
        self.assessment, self.thesis = get_assessment(essay), get_thesis(essay)
        self.unsure_ids = {c.id for c in essay.components if c.confidence < _MIN_SURE_CONFIDENCE}
        self._parents = {relation.source: relation.target for relation in essay.relations}

    @cached_property
    def paragraphs(self) -> list[Block]:
        return split_blocks(self.essay.text)

    @cached_property
    def word_count(self) -> int:
        return len(find_words(self.essay.text))

    @cached_property
    def feedback_numbers(self) -> dict[str, list[int]]:
        """For each component id, the 1-based numbers of the next steps that are mainly about it."""
        numbers = defaultdict(list)
        for number, point in enumerate(self.essay.feedback, 1):
            if point.components and point.kind != "no_thesis":
                numbers[point.components[0]].append(number)
        return dict(numbers)

    @cached_property
    def claims(self) -> list[Component]:
        """The map's claims for the thesis, apart from those that the conclusion repeats."""
        claims = (component for component in self.essay.components if self.roles[component.id] == "claim")
        return [
            claim
            for claim in claims
            if (index := find_part_index(self.parts, claim.start, claim.end)) is None
            or self.parts[index].type != "conclusion"
        ]

    @cached_property
    def supported_claim_count(self) -> int:
        supported = {relation.target for relation in self.essay.relations if relation.type == "support"}
        return sum(claim.id in supported for claim in self.claims)

    @property
    def counter_argument(self) -> Literal["none", "raised", "answered"]:
        if not self.part_counts["counterclaim"]:
            return "none"
        return "answered" if self.part_counts["rebuttal"] else "raised"

    def split_by_parts(self, start: int, end: int) -> Iterator[tuple[Part | None, list[TextSegment]]]:
        """Yield the text from `start` to `end`, in runs that lie within one part or within none."""
        for text, part in split_highlights(self.essay.text, self.parts, start, end):
            cuts = self._cuts[bisect_right(self._cuts, start) : bisect_left(self._cuts, start + len(text))]
            yield part, [self._create_segment(*pair) for pair in pairwise([start, *cuts, start + len(text)])]
            start += len(text)

    @staticmethod
    def compare_words(revision: Revision) -> Iterator[tuple[str, str]]:
        """Yield runs of a changed sentence's words, each with its HTML tag: "del", "ins" or "span"."""
        old, new = (span.text.split() if span else [] for span in (revision.old, revision.new))
        for operation, old_start, old_end, new_start, new_end in SequenceMatcher(
            None, old, new
        ).get_opcodes():
            if operation in ("delete", "replace"):
                yield "del", " ".join(old[old_start:old_end])
            if operation != "delete":
                yield "span" if operation == "equal" else "ins", " ".join(new[new_start:new_end])

    def iterate_nodes(self) -> Iterator[MapNode]:
        children: dict[str | None, list[Component]] = defaultdict(list)
        for component in self.essay.components:
            children[self._parents.get(component.id)].append(component)
        roots = sorted(children[None], key=lambda component: component.type != "major_claim")
        if roots and not self.thesis:
            yield MapNode(None, has_children=True, closed_list_count=0)
        stack = [(root, 0 if self.thesis else 1) for root in reversed(roots)]
        while stack:
            component, depth = stack.pop()
            own = children[component.id]
            stack += [(child, depth + 1) for child in reversed(own)]
            yield MapNode(component, bool(own), 0 if own else depth - (stack[-1][1] if stack else 0))

    @cached_property
    def _cuts(self) -> list[int]:
        passages = [comment.passage for comment in self.assessment.comments if comment.passage]
        passages += [passage for criterion in self.assessment.criteria for passage in criterion.passages]
        passages += [revision.new for revision in self.essay.revisions or () if revision.new]
        offsets = {offset for passage in passages for offset in (passage.start, passage.end)}
        return sorted(offsets | {offset for c in self.essay.components for offset in (c.start, c.end)})

    def _create_segment(self, start: int, end: int) -> TextSegment:
        components = self.essay.components
        index = bisect_right(components, start, key=lambda component: component.start) - 1
        comments = {
            number: comment.passage.end
            for number, comment in enumerate(self.assessment.comments, 1)
            if comment.passage and comment.passage.start <= start < comment.passage.end
        }
        return TextSegment(
            start,
            # An HTML parser turns CR LF into one character, which would shift a selection's offsets.
            self.essay.text[start:end].replace("\r", " "),
            components[index] if index >= 0 and start < components[index].end else None,
            bool(comments),
            [number for number, passage_end in comments.items() if passage_end == end],
        )


class EssayClassView:
    """A class's figures. They are counted from the maps and marks, never from the absence of feedback."""

    def __init__(self, results: Sequence[Essay | Failure]) -> None:
        pairs = zip(results, get_display_names([result.id for result in results]), strict=True)
        self.rows = [EssayPageView(r, name) if isinstance(r, Essay) else r for r, name in pairs]
        self.views = [row for row in self.rows if isinstance(row, EssayPageView)]
        self.totals = [view.assessment.total for view in self.views if view.assessment.total is not None]
        self.criteria = self.views[0].assessment.criteria if self.views else ()

    def count_essays_with(self, part_type: str) -> int:
        return sum(bool(view.part_counts[part_type]) for view in self.views)

    def count_claims(self) -> tuple[int, int]:
        """Return the number of claims with support, and of all claims."""
        return sum(v.supported_claim_count for v in self.views), sum(len(v.claims) for v in self.views)

    def count_next_steps(self) -> list[tuple[str, int]]:
        """Return each kind of sure next step with its number of essays, the commonest first."""
        kinds = (
            {p.kind for p in view.essay.feedback if not is_doubtful(p)} - {"next_step"} for view in self.views
        )
        return Counter(kind for essay_kinds in kinds for kind in sorted(essay_kinds)).most_common()

    def get_mean_marks(self) -> Iterator[tuple[CriterionAssessment, float]]:
        for column in zip(*(view.assessment.criteria for view in self.views), strict=False):
            if marks := [criterion.mark for criterion in column if criterion.mark is not None]:
                yield column[0], fmean(marks)
