"""The XML argument graphs of Peldszus & Stede's microtext corpus, in the essay scheme."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from rhema.domain.essay import Component, ComponentType, Essay, Relation, RelationType
from rhema.errors import Failure, InputError
from rhema.formats.files import prefix_errors_with_path
from rhema.formats.graphs.labelled_essay import create_labelled_essay
from rhema.formats.io.safe_xml import parse_xml
from rhema.formats.io.sources import Source, filter_by_suffix, list_sources

_EDGE_TYPES: Mapping[str, RelationType] = {
    "sup": "support",
    "exa": "support",
    "reb": "attack",
    "und": "attack",
}
_EDGE_PUNCTUATION = " .,;:!?…-–—"


def read_microtext(file: Source, language: str | None) -> Essay:
    """Read one graph. The central claim is the major claim, its children are claims, the rest premises.

    An undercut attacks the source of the edge it undercuts. A unit that is added to another shares its edge.
    """
    path, content = file.path, file.read_text()
    with prefix_errors_with_path(path.name):
        graph = parse_xml(content)
    if graph.tag != "arggraph":
        raise InputError("graph.not_microtext", file=path.name)
    try:
        text, spans = _locate_units(graph)
        relations = {r.source: r for r in _parse_relations(graph)}
        components = [
            Component(id, _get_component_type(id, relations), start, end, text[start:end])
            for id, (start, end) in spans.items()
        ]
        return create_labelled_essay(path.stem, text, components, relations.values(), language)
    except KeyError as error:
        raise InputError("graph.invalid_microtext", file=path.name, key=str(error)) from error


def read_microtexts(
    directory: str | Path, language: str | None = None, *, encoding: str | None = None
) -> Iterator[Essay | Failure]:
    """Read every .xml file in a directory or a zip, in name order."""
    for file in filter_by_suffix(list_sources(directory, encoding), ".xml"):
        try:
            yield read_microtext(file, language)
        except InputError as error:
            yield Failure(file.path.stem, error.message)


def _locate_units(graph: Element) -> tuple[str, dict[str, tuple[int, int]]]:
    """Join the segments into a text, and give each argumentative unit the span of its segments."""
    owners = {e.attrib["src"]: e.attrib["trg"] for e in graph.iter("edge") if e.get("type") == "seg"}
    joints = {joint.get("id") for joint in graph.iter("joint")}
    segments, offset = [], 0
    spans: dict[str, tuple[int, int]] = {}
    for edu in graph.iter("edu"):
        segment = re.sub(r"\s+", " ", edu.text or "").strip()
        if unit := owners.get(edu.attrib["id"]):
            unit = owners[unit] if unit in joints else unit
            start = offset + len(segment) - len(segment.lstrip(_EDGE_PUNCTUATION))
            spans[unit] = (spans.get(unit, (start,))[0], offset + len(segment.rstrip(_EDGE_PUNCTUATION)))
        segments.append(segment)
        offset += len(segment) + 1
    return " ".join(segments), {unit: span for unit, span in spans.items() if span[0] < span[1]}


def _parse_relations(graph: Element) -> Iterator[Relation]:
    edges = {e.attrib["id"]: e.attrib for e in graph.iter("edge") if e.get("type") != "seg"}
    for original_edge in edges.values():
        edge = original_edge
        for _ in edges:  # Additions may be chained. A cycle ends as an unknown edge type.
            if edge["type"] != "add":
                break
            edge = edges[edge["trg"]]
        target = edges[edge["trg"]]["src"] if edge["trg"] in edges else edge["trg"]
        yield Relation(original_edge["src"], target, _EDGE_TYPES[edge["type"]])


def _get_component_type(unit: str, relations: Mapping[str, Relation]) -> ComponentType:
    if unit not in relations:
        return "major_claim"
    return "premise" if relations[unit].target in relations else "claim"
