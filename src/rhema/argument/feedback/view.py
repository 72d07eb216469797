"""An essay with the look-ups that the feedback rules share."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rhema.argument.layout import analyze_layout
from rhema.argument.parts import find_part, get_sides, get_thesis
from rhema.argument.scores import Scores
from rhema.domain.essay import Component, Essay, Part, PartType, RelationType

#: A text with fewer sentences and fewer words is not an essay, and owes no counter-argument or conclusion.
MIN_ESSAY_SENTENCE_COUNT, MIN_ESSAY_WORD_COUNT = 8, 130
MIN_QUOTATION_WORD_COUNT = 4
UNCUED_CONFIDENCE_FACTOR = 0.45


@dataclass(frozen=True)
class Point:
    kind: str
    components: Sequence[Component]
    #: The message's parameters.
    quotations: Mapping[str, str]
    confidence: float
    #: Selects among several messages of one kind.
    variant: str = ""


class EssayView:
    def __init__(self, essay: Essay, scores: Scores | None) -> None:
        self.essay, self.layout = essay, analyze_layout(essay.text)
        self.thesis, self.sides = get_thesis(essay), get_sides(essay)
        self.word_count = sum(count_words(paragraph.text) for paragraph in self.layout.paragraphs)
        self.is_essay = (
            len(self.layout.sentences) >= MIN_ESSAY_SENTENCE_COUNT or self.word_count >= MIN_ESSAY_WORD_COUNT
        )
        self.members: dict[Part | None, list[Component]] = defaultdict(list)
        for component in essay.components:
            self.members[find_part(essay, component)].append(component)
        by_id = {component.id: component for component in essay.components}
        self.children: dict[str, list[tuple[Component, RelationType]]] = defaultdict(list)
        for relation in essay.relations:
            self.children[relation.target].append((by_id[relation.source], relation.type))
        self.is_confirmed = scores is None
        # For each type: the candidates' middles in order, and the cumulative sums of their probabilities.
        self._masses: dict[str, tuple[list[int], list[float]]] = {}
        candidates = defaultdict(list)
        for name, start, end, probability in _iterate_candidates(scores) if scores else ():
            candidates[name].append(((start + end) // 2, probability))
        for name, items in candidates.items():
            middles, probabilities = zip(*sorted(items), strict=True)
            self._masses[name] = list(middles), list(accumulate(probabilities, initial=0.0))

    def get_parts(self, part_type: PartType) -> list[Part]:
        return [part for part in self.essay.parts if part.type == part_type]

    def get_confidence(self, part: Part, has_cue: bool = True) -> float:
        """`has_cue` says whether the pupil's wording, such as "Secondly", bears out the type of `part`."""
        return 1.0 if self.is_confirmed else part.confidence * (1 if has_cue else UNCUED_CONFIDENCE_FACTOR)

    def get_absence_probability(self, name: str, start: int = 0, end: int | None = None) -> float:
        """Estimate the probability that no part of type `name`, or no "major_claim", is in the range."""
        middles, sums = self._masses.get(name, ([], [0.0]))
        last = len(middles) if end is None else bisect_left(middles, end)
        return max(0.0, 1 - (sums[last] - sums[bisect_left(middles, start)]))

    def get_main_component(self, part: Part) -> Component | None:
        """Return the claim or major claim of `part`, or else its first premise."""
        return min(self.members[part], key=lambda component: component.type == "premise", default=None)

    def quote_component(self, component: Component) -> str:
        """A German clause often has its verb last, so it keeps the words that introduce it."""
        part = find_part(self.essay, component)
        if self.essay.language != "de" or part is None:
            return component.text
        sentence = self.layout.sentences[self.layout.get_sentence_index(component.start)]
        return self.essay.text[min(component.start, max(part.start, sentence.start)) : component.end]

    def quote_part(self, part: Part) -> str:
        """Quote the main component of `part`, or else its first sentence."""
        if part.type != "conclusion" and (component := self.get_main_component(part)):
            return self.quote_component(component)
        sentence = self.layout.sentences[self.layout.get_sentence_index(part.start)]
        first_sentence = self.essay.text[part.start : min(part.end, sentence.end)]
        return first_sentence if count_words(first_sentence) >= MIN_QUOTATION_WORD_COUNT else part.text

    def get_paragraph_index(self, span: Part | Component) -> int:
        return self.layout.get_paragraph_index(span.start)

    def get_descendants(self, component: Component) -> list[tuple[Component, RelationType]]:
        """Return each component below `component`, with the type of its own edge."""
        descendants, seen = list(self.children[component.id]), {component.id}
        for child, _ in descendants:
            if child.id not in seen:  # Gold labels may contain a cycle.
                seen.add(child.id)
                descendants += self.children[child.id]
        return descendants

    def get_evidence(self, claim: Component) -> list[Part]:
        """Return the evidence parts that hold a premise on the side of `claim`, below it."""
        premises = (c for c, _ in self.get_descendants(claim) if self.sides[c.id] == self.sides[claim.id])
        parts = {find_part(self.essay, premise) for premise in premises}
        return sorted((part for part in parts if part and part.type == "evidence"), key=lambda p: p.start)


def count_words(text: str) -> int:
    return len(text.split())


def _iterate_candidates(scores: Scores) -> Iterator[tuple[str, int, int, float]]:
    """Yield the type, range and probability of each possible part and major claim."""
    for candidate in scores.candidates:
        yield "major_claim", candidate.start, candidate.end, candidate.types.get("major_claim", 0)
    if scores.parts is not None:
        yield from ((part.type, part.start, part.end, part.probability) for part in scores.parts)
        return
    for candidate in scores.candidates:
        major_claim, claim, premise = (
            candidate.types.get(name, 0) for name in ("major_claim", "claim", "premise")
        )
        probabilities = {
            "position": major_claim,
            "conclusion": major_claim,
            "claim": claim * (1 - candidate.against),
            "counterclaim": claim * candidate.against,
            "evidence": premise,
        }
        yield from ((name, candidate.start, candidate.end, p) for name, p in probabilities.items())
    for link in scores.links:
        source = scores.candidates[link.source]
        for name in ("counterclaim", "rebuttal"):
            yield name, source.start, source.end, link.types.get("attack", 0)
