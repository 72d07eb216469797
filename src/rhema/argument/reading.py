"""One reading of an essay: its parts, and the best graph that agrees with them.

The parts are selected first, from the evidence of both heads. They then constrain the integer program: which
type a candidate may take, which edges fit the sides, and that each part has the component it stands for.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rhema.argument.decoding import forest
from rhema.argument.decoding.decoder import decode
from rhema.argument.decoding.program import ConstraintRow, Program
from rhema.argument.decoding.schema import FOREST
from rhema.argument.dialectical_sides import apply_dialectical_sides
from rhema.argument.layout import analyze_layout
from rhema.argument.part_selection import select_parts
from rhema.argument.parts import create_part, derive_parts, find_part_index, link_parts, update_parts
from rhema.argument.scores import Candidate, Link, Scores
from rhema.domain.essay import ComponentType, Essay, Part, PartType, RelationType

#: Every part also offers its own span as a component, with this probability, so that a graph always exists.
FALLBACK_PROBABILITY = 0.1
#: The share of a candidate's forbidden links that moves to the link which the parts imply.
IMPLIED_LINK_SHARE = 0.5


def decode_essay(essay: Essay, scores: Scores, **alphas: float) -> Essay:
    """Return `essay` with the parts and the graph for `scores`. `alphas` are passed to `decode`."""
    if scores.parts is None:
        if essay.language == "de":
            scores = apply_dialectical_sides(essay.text, scores)
        components, relations = decode(essay.text, scores, FOREST, **alphas)
        essay = replace(essay, components=components, relations=relations)
        return replace(essay, parts=derive_parts(essay))
    return update_parts(_decode_graph(replace(essay, parts=select_parts(essay.text, scores)), scores, alphas))


def update_graph(essay: Essay) -> Essay:
    """Return `essay` with a graph that agrees with its parts. What already agrees is kept."""
    kept = [
        component
        for component in essay.components
        if (index := find_part_index(essay.parts, component.start, component.end)) is not None
        and essay.parts[index].start <= component.start
        and component.end <= essay.parts[index].end
    ]
    indices = {component.id: index for index, component in enumerate(kept)}
    candidates = [Candidate(c.start, c.end, 0, 0, {c.type: 1.0}, float(c.stance == "attack")) for c in kept]
    links = [
        Link(indices[relation.source], indices[relation.target], {relation.type: 1.0})
        for relation in essay.relations
        if {relation.source, relation.target} <= indices.keys()
        and kept[indices[relation.source]].type == "premise"
    ]
    updated = _decode_graph(essay, Scores(candidates, links), {})
    confidences = {(c.start, c.end, c.type): c.confidence for c in kept}
    components = tuple(
        replace(c, confidence=confidences.get((c.start, c.end, c.type), c.confidence))
        for c in updated.components
    )
    return replace(updated, components=components)


def _decode_graph(essay: Essay, scores: Scores, alphas: dict[str, float]) -> Essay:
    constraints = _PartConstraints(essay.text, essay.parts, scores)
    schema = replace(FOREST, rows=constraints.generate_rows)
    components, relations = decode(essay.text, constraints.scores, schema, **alphas)
    # A part's own span is as certain as the part.
    confidences = constraints.fallback_confidences
    components = tuple(
        replace(c, confidence=max(c.confidence, confidences.get((c.start, c.end), 0))) for c in components
    )
    by_id = {component.id: component for component in components}
    relations = tuple(
        replace(
            r, confidence=max(r.confidence, confidences.get((by_id[r.source].start, by_id[r.source].end), 0))
        )
        for r in relations
    )
    essay = replace(essay, components=components, relations=relations)
    return replace(essay, parts=tuple(_fit_parts(essay)))


def _fit_parts(essay: Essay) -> Iterator[Part]:
    """Move the edges of the parts so that none cuts a component."""
    extents: dict[int | None, tuple[int, int]] = {}
    for component in essay.components:
        index = find_part_index(essay.parts, component.start, component.end)
        extents[index] = extents.get(index, (component.start,))[0], component.end
    limits = [len(essay.text)] * (len(essay.parts) + 1)
    for index in reversed(range(len(essay.parts))):
        limits[index] = extents[index][0] if index in extents else limits[index + 1]
    previous_end = 0
    for index, part in enumerate(essay.parts):
        first, last = extents.get(index, (part.start, part.end))
        start, end = max(previous_end, min(part.start, first)), min(limits[index + 1], max(part.end, last))
        if any(character.isalnum() for character in essay.text[start:end]):
            yield create_part(essay.text, part.type, start, end, part.confidence)
            previous_end = end


class _PartConstraints:
    """`scores` without what contradicts the parts, and the rows that give each part its component."""

    def __init__(self, text: str, parts: Sequence[Part], scores: Scores) -> None:
        self._parts = parts
        layout = analyze_layout(text)
        self._targets = link_parts(parts, layout)
        # A rebuttal with no counterclaim before it is a claim in the graph.
        self._types: list[PartType] = [
            "claim" if part.type == "rebuttal" and target is None else part.type
            for part, target in zip(parts, self._targets, strict=True)
        ]
        self._position = next((i for i, part in enumerate(parts) if part.type == "position"), None)
        self._is_opposing = [
            self._types[target if part_type == "evidence" and target is not None else index] == "counterclaim"
            for index, (part_type, target) in enumerate(zip(self._types, self._targets, strict=True))
        ]
        # Evidence with no point in its paragraph supports the thesis, or else the first claim.
        default_target = self._position
        if default_target is None:
            default_target = next(
                (i for i, part_type in enumerate(self._types) if part_type == "claim"), None
            )
        for index, part_type in enumerate(self._types):
            if part_type == "evidence" and self._targets[index] is None:
                self._targets[index] = default_target

        self.fallback_confidences: dict[tuple[int, int], float] = {}
        candidates = list(scores.candidates)
        for part in parts:
            if part.type not in ("lead", "conclusion"):
                paragraph_end = (
                    layout.paragraphs[layout.get_paragraph_index(part.start)].end if layout.paragraphs else 0
                )
                end = min(part.end, paragraph_end) if paragraph_end > part.start else part.end
                end = part.start + len(text[part.start : end].rstrip(" .,;:!?") or part.text)
                candidates.append(Candidate(part.start, end, 0, 0, {"premise": FALLBACK_PROBABILITY}))
                self.fallback_confidences[part.start, end] = part.confidence
        self._part_indices = [self._find_owner(candidate) for candidate in candidates]
        self._members: dict[int | None, list[int]] = defaultdict(list)
        for index, part_index in enumerate(self._part_indices):
            self._members[part_index].append(index)
        candidates = [
            self._restrict_candidate(*pair) for pair in zip(candidates, self._part_indices, strict=True)
        ]
        self.scores = Scores(candidates, list(self._restrict_links(candidates, scores.links)))

    def _find_owner(self, candidate: Candidate) -> int | None:
        return find_part_index(self._parts, candidate.start, candidate.end)

    def _restrict_candidate(self, candidate: Candidate, part_index: int | None) -> Candidate:
        if part_index is None or self._types[part_index] == "lead":
            return replace(candidate, types={})
        part_type, weight = self._types[part_index], sum(candidate.types.values())
        types: dict[ComponentType, float] = {"premise": weight}
        if part_type == "conclusion":
            can_restate = self._position is not None and self._position < part_index
            types = {name: p for name, p in candidate.types.items() if can_restate or name != "major_claim"}
            return replace(candidate, types=types)
        if part_type in ("position", "claim", "counterclaim"):
            root: ComponentType = "major_claim" if part_type == "position" else "claim"
            premise = candidate.types.get("premise", 0)
            types = {
                root: max(weight - premise, weight * self._parts[part_index].confidence / 2),
                "premise": premise,
            }
        return replace(candidate, types=types, against=float(part_type == "counterclaim"))

    def _allows_link(self, source: int | None, target: int | None, relation_type: RelationType) -> bool:
        if source is None or target is None:
            return False
        if "conclusion" in (self._types[source], self._types[target]):
            return self._types[source] == "conclusion"
        if self._is_opposing[source] == self._is_opposing[target]:
            return relation_type == "support"
        return relation_type == "attack" and self._types[source] in ("counterclaim", "rebuttal")

    def _restrict_links(self, candidates: Sequence[Candidate], links: Sequence[Link]) -> Iterator[Link]:
        allowed: dict[int, dict[int, dict[RelationType, float]]] = defaultdict(dict)
        for link in links:
            source, target = self._part_indices[link.source], self._part_indices[link.target]
            if types := {
                name: p for name, p in link.types.items() if self._allows_link(source, target, name)
            }:
                allowed[link.source][link.target] = types
        for index, (candidate, part_index) in enumerate(zip(candidates, self._part_indices, strict=True)):
            outgoing = allowed[index]
            if part_index is not None and (target := self._targets[part_index]) is not None:
                relation_type: RelationType = "attack" if self._types[part_index] == "rebuttal" else "support"
                remainder = candidate.types["premise"] - sum(
                    sum(types.values()) for types in outgoing.values()
                )
                for parent in self._members[target]:
                    root_probability = max(candidates[parent].types.values())
                    implied = IMPLIED_LINK_SHARE * max(remainder, 1e-3) * root_probability
                    probability = outgoing.get(parent, {}).get(relation_type, 0) + implied
                    outgoing[parent] = {relation_type: min(probability, 1.0)}
            yield from (Link(index, parent, types) for parent, types in outgoing.items())

    def generate_rows(self, program: Program) -> Iterator[ConstraintRow]:
        yield from forest.generate_rows(program)
        attacks: dict[int | None, list[int]] = defaultdict(list)
        for link, variables in zip(program.scores.links, program.y, strict=True):
            if "attack" in variables:
                attacks[self._part_indices[link.source]].append(variables["attack"])
        for index, part_type in enumerate(self._types):
            members = [program.x[member] for member in self._members[index]]
            roots = tuple(v for x in members for name, v in x.items() if name != "premise")
            if part_type == "position":
                yield ConstraintRow(roots, lower=1)
            elif part_type in ("claim", "counterclaim", "rebuttal"):
                yield ConstraintRow((*roots, *attacks[index]), lower=1, upper=1)
            elif part_type == "evidence" and self._targets[index] is not None:
                yield ConstraintRow(tuple(x["premise"] for x in members), lower=1)
