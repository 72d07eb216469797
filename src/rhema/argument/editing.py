"""Corrections of an essay's map and parts. Both stay in agreement, and components keep their ids."""

import re
from dataclasses import dataclass, replace
from itertools import count

from rhema.argument.decoding.forest import find_violations
from rhema.argument.feedback import add_feedback
from rhema.argument.parts import create_part, update_parts
from rhema.argument.reading import update_graph
from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Component, ComponentType, Essay, Part, PartType, Relation, RelationType
from rhema.errors import InputError
from rhema.text.spans import Span


@dataclass(frozen=True, kw_only=True)
class Correction:
    #: The id of the component. None adds one.
    component: str | None = None
    #: None removes the component.
    type: ComponentType | None
    #: The component's words in the essay. Blank keeps those of an existing component.
    words: str = ""
    #: The offset of the selection. Of several occurrences of `words`, the nearest counts.
    start: int | None = None
    side: RelationType = "support"
    #: The id of the component that a premise points at.
    target: str | None = None


@dataclass(frozen=True, kw_only=True)
class PartCorrection:
    #: None leaves the words without a part.
    type: PartType | None
    words: str
    #: As in `Correction`.
    start: int | None = None
    #: The start of the part that is replaced. None adds a part, which shortens those that it overlaps.
    replaced_start: int | None = None


def correct_component(essay: Essay, correction: Correction) -> Essay:
    components = {component.id: component for component in essay.components}
    if correction.component is not None and correction.component not in components:
        raise InputError("editing.unknown_component")
    component_id = correction.component or f"c{_get_next_number(essay)}"
    # The edges of claims follow from their stances, and are added at the end.
    edges = {edge.source: edge for edge in essay.relations if components[edge.source].type == "premise"}
    old = components.pop(component_id, None)
    edges.pop(component_id, None)
    if correction.type is None:
        _reparent_children(essay, component_id, components, edges)
    else:
        anchor = old.start if old and correction.start is None else correction.start
        span = find_passage(essay.text, correction.words.strip() or (old.text if old else ""), anchor)
        if any(span.start < other.end and other.start < span.end for other in components.values()):
            raise InputError("editing.words_overlap")
        stance = correction.side if correction.type == "claim" else None
        components[component_id] = Component(
            component_id, correction.type, span.start, span.end, span.text, stance=stance
        )
        if correction.type == "premise":
            if correction.target not in components:
                raise InputError("editing.target_required")
            edges[component_id] = Relation(component_id, correction.target, correction.side)
    ordered = sorted(components.values(), key=lambda component: component.start)
    relations = sorted(
        [*edges.values(), *derive_stance_edges(ordered)], key=lambda e: components[e.source].start
    )
    corrected = replace(essay, components=tuple(ordered), relations=tuple(relations))
    if find_violations(corrected):
        raise InputError("editing.cycle")
    return confirm_map(update_parts(corrected))


def correct_part(essay: Essay, correction: PartCorrection) -> Essay:
    """An essay has one position at most, so a new position takes the type from the old one."""
    span = find_passage(essay.text, correction.words, correction.start)
    parts = [
        piece
        for part in essay.parts
        if part.start != correction.replaced_start and not part.type == correction.type == "position"
        for piece in _subtract_span(essay.text, part, span)
    ]
    if correction.type:
        parts.append(Part(correction.type, span.start, span.end, span.text))
    updated = update_graph(replace(essay, parts=tuple(sorted(parts, key=lambda part: part.start))))
    return confirm_map(_restore_ids(updated, essay))


def confirm_map(essay: Essay) -> Essay:
    """Return `essay` with the feedback for a map that is known to be right."""
    components = tuple(replace(component, confidence=1.0) for component in essay.components)
    relations = tuple(replace(relation, confidence=1.0) for relation in essay.relations)
    parts = tuple(replace(part, confidence=1.0) for part in essay.parts)
    return add_feedback(replace(essay, components=components, relations=relations, parts=parts))


def find_passage(text: str, words: str, anchor: int | None) -> Span:
    """Find `words`, however spaced, nearest to the offset `anchor`. Without one they must be unique."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    # The lookahead also finds occurrences that overlap.
    ranges = [match.span(1) for match in re.finditer(f"(?=({pattern}))", text)] if pattern else []
    if not ranges:
        raise InputError("editing.words_not_found")
    if anchor is None and len(ranges) > 1:
        raise InputError("editing.words_ambiguous")
    start, end = min(ranges, key=lambda offsets: abs(offsets[0] - (anchor or 0)))
    return Span(start, end, text[start:end])


def _reparent_children(
    essay: Essay, removed_id: str, components: dict[str, Component], edges: dict[str, Relation]
) -> None:
    """The premises of a removed component point at its target, or else become claims. Each keeps its side."""
    own_edge = next((edge for edge in essay.relations if edge.source == removed_id), None)
    stance = next((c.stance for c in essay.components if c.id == removed_id), None)
    removed_side = own_edge.type if own_edge else stance or "support"
    for source, edge in list(edges.items()):
        if edge.target == removed_id:
            side: RelationType = "support" if edge.type == removed_side else "attack"
            if own_edge:
                edges[source] = Relation(source, own_edge.target, side)
            else:
                components[source] = replace(components[source], type="claim", stance=side)
                del edges[source]


def _subtract_span(text: str, part: Part, span: Span) -> list[Part]:
    if span.end <= part.start or part.end <= span.start:
        return [part]
    ranges = [(part.start, span.start), (span.end, part.end)]
    return [create_part(text, part.type, *pair) for pair in ranges if re.search(r"\w", text[slice(*pair)])]


def _restore_ids(essay: Essay, previous: Essay) -> Essay:
    """Give each component the id that its range had in `previous`, or else an unused one."""
    known = {(component.start, component.end): component.id for component in previous.components}
    numbers = count(_get_next_number(previous))
    ids = {c.id: known.get((c.start, c.end)) or f"c{next(numbers)}" for c in essay.components}
    return replace(
        essay,
        components=tuple(replace(component, id=ids[component.id]) for component in essay.components),
        relations=tuple(replace(e, source=ids[e.source], target=ids[e.target]) for e in essay.relations),
    )


def _get_next_number(essay: Essay) -> int:
    return 1 + max((int(c.id[1:]) for c in essay.components if c.id[1:].isdecimal()), default=0)
