"""Validation and normalisation of the labels that a research format holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import COMPONENT_TYPES, RELATION_TYPES, Component, Essay, Feedback, Relation
from rhema.errors import InputError
from rhema.text.language import LANGUAGES, detect_language
from rhema.text.spans import Span


def create_labelled_essay(
    id: str,
    text: str,
    components: Iterable[Component],
    relations: Iterable[Relation],
    language: str | None = None,
    feedback: Iterable[Feedback] = (),
    strengths: Iterable[Feedback] = (),
) -> Essay:
    """Put the components in text order, name them c1, c2, ..., and complete the claims' stances.

    Labels that link claims to the thesis themselves keep exactly their edges, and a claim takes its stance
    from its edge. Otherwise each claim with a stance and no edge gets one to the first major claim.
    """
    ordered = sorted(components, key=lambda component: (component.start, component.end))
    indexes = {component.id: index for index, component in enumerate(ordered)}
    types = {component.id: component.type for component in ordered}
    if len(types) < len(ordered):
        raise InputError("graph.duplicate_component")
    edges = list(dict.fromkeys(relations))
    if unknown_ids := sorted({end for edge in edges for end in (edge.source, edge.target)} - set(types)):
        raise InputError("graph.unknown_component", id=unknown_ids[0])
    stances = {
        edge.source: edge.type
        for edge in edges
        if (types[edge.source], types[edge.target]) == ("claim", "major_claim")
    }
    if not stances:
        linked_ids = {edge.source for edge in edges}
        edges += [edge for edge in derive_stance_edges(ordered) if edge.source not in linked_ids]
    edges.sort(key=lambda edge: (indexes[edge.source], indexes[edge.target]))
    new_ids = {old_id: f"c{index + 1}" for old_id, index in indexes.items()}

    def rename_components(point: Feedback) -> Feedback:
        return replace(point, components=tuple(new_ids[id] for id in point.components if id in new_ids))

    return Essay(
        id,
        language or detect_language(text),
        text,
        tuple(
            replace(
                component,
                id=new_ids[component.id],
                stance=(component.stance or stances.get(component.id)) if component.type == "claim" else None,
            )
            for component in ordered
        ),
        tuple(replace(edge, source=new_ids[edge.source], target=new_ids[edge.target]) for edge in edges),
        feedback=tuple(map(rename_components, feedback)),
        strengths=tuple(map(rename_components, strengths)),
    )


def parse_component(record: Mapping[str, Any], text: str) -> Component:
    """Validate a JSON component against its essay's `text`."""
    id = str(record.get("id"))
    component_type = parse_choice(record, "type", COMPONENT_TYPES, id)
    stance = None if record.get("stance") is None else parse_choice(record, "stance", RELATION_TYPES, id)
    span = parse_span(record, text, id)
    return Component(id, component_type, span.start, span.end, span.text, parse_confidence(record), stance)


def parse_choice[Choice](
    record: Mapping[str, Any], field: str, values: Sequence[Choice], item: str
) -> Choice:
    """`item` identifies `record` in the error message."""
    if record.get(field) not in values:
        raise InputError("graph.invalid_choice", item=item, field=field, values=values)
    return record[field]


def parse_span(record: Mapping[str, Any], text: str, item: str) -> Span:
    start, end = record.get("start"), record.get("end")
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)):
        raise InputError("graph.invalid_offsets", item=item)
    if record.get("text", text[start:end]) != text[start:end]:
        raise InputError("graph.offset_mismatch", item=item, offsets=f"{start} {end}")
    return Span.of(text, start, end)


def parse_confidence(record: Mapping[str, Any]) -> float:
    confidence = record.get("confidence")
    return float(confidence) if isinstance(confidence, int | float) else 1.0


def parse_language(record: Mapping[str, Any]) -> str | None:
    return record["language"] if record.get("language") in LANGUAGES else None
