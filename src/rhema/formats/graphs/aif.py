"""The Argument Interchange Format, in the JSON form that AIFdb uses."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import IO, Any

from rhema.domain.essay import Component, ComponentType, Essay, Relation, RelationType
from rhema.errors import Failure, InputError
from rhema.formats.graphs.labelled_essay import create_labelled_essay, parse_component, parse_language
from rhema.formats.io.jsonl import Record, to_json
from rhema.spill import DiskBackedList

_SCHEMES: Mapping[RelationType, tuple[str, str]] = {
    "support": ("RA", "Default Inference"),
    "attack": ("CA", "Default Conflict"),
}


def write_aif(essays: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    """Write one AIF graph: an I-node for each component, and an RA or CA node for each relation.

    Added fields hold what AIF lacks: `essays`, and each I-node's `essay`, `role` and offsets.
    A failure is an item of `essays` with an `error`.
    """
    nodes, edges, texts = DiskBackedList[Record](), DiskBackedList[Record](), DiskBackedList[Record]()

    def add_node(**fields: Any) -> str:
        nodes.append({"nodeID": str(len(nodes) + 1), **fields})
        return str(len(nodes))

    for number, essay in enumerate(essays):
        if isinstance(essay, Failure):
            texts.append({"id": essay.id, "error": essay.error})
            continue
        texts.append({"id": essay.id, "language": essay.language, "text": essay.text})
        node = {
            c.id: add_node(
                text=c.text, type="I", essay=number, role=c.type, start=c.start, end=c.end, stance=c.stance
            )
            for c in essay.components
        }
        for r in essay.relations:
            node_type, name = _SCHEMES[r.type]
            scheme = add_node(text=name, type=node_type)
            for source, target in (node[r.source], scheme), (scheme, node[r.target]):
                edges.append(
                    {"edgeID": str(len(edges) + 1), "fromID": source, "toID": target, "formEdgeID": None}
                )
    lists = {'{"nodes": [': nodes, '], "edges": [': edges, '], "locutions": [], "essays": [': texts}
    for opening, records in lists.items():
        stream.write(opening.encode())
        stream.writelines(
            f"{', ' * bool(index)}{to_json(record)}".encode() for index, record in enumerate(records)
        )
    stream.write(b"]}\n")


def parse_aif(content: str, path: PurePath, language: str | None) -> Iterator[Essay | Failure]:
    """Read an AIF or xAIF file. Another program's graph is one essay, its text the I-nodes in their order.

    There, a root with children is a major claim, its children and lone nodes are claims, the rest premises.
    """
    try:
        document = json.loads(content)
        graph = document.get("AIF", document)
        statements = {str(node["nodeID"]): node for node in graph["nodes"] if node["type"] == "I"}
        relations = list(_parse_relations(graph, statements))
        if "essays" in graph:
            yield from _parse_own_essays(graph["essays"], statements, relations, language)
        else:
            yield _parse_foreign_essay(path.stem, statements, relations, language)
    except json.JSONDecodeError as error:
        raise InputError("graph.invalid_json", file=path.name, line=error.lineno, cause=error.msg) from error
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError("graph.invalid_aif", file=path.name, cause=repr(error)) from error


def _parse_relations(graph: Record, statements: Mapping[str, Record]) -> Iterator[Relation]:
    sources_by_target, targets_by_source = defaultdict(list), defaultdict(list)
    for edge in graph["edges"]:
        source, target = str(edge["fromID"]), str(edge["toID"])
        targets_by_source[source].append(target)
        if source in statements:
            sources_by_target[target].append(source)
    relation_types = {scheme: node_type for node_type, (scheme, _) in _SCHEMES.items()}
    for node in graph["nodes"]:
        if node_type := relation_types.get(node["type"]):
            id = str(node["nodeID"])
            # An undercut points at an inference. As in the microtexts, it then attacks that one's premises.
            targets = [
                t
                for to in targets_by_source[id]
                for t in ([to] if to in statements else sources_by_target[to])
            ]
            yield from (
                Relation(source, target, node_type) for source in sources_by_target[id] for target in targets
            )


def _parse_own_essays(
    essays: list[Record], statements: Mapping[str, Record], relations: list[Relation], language: str | None
) -> Iterator[Essay | Failure]:
    nodes: dict[int, list[Record]] = {number: [] for number in range(len(essays))}
    edges = defaultdict(list)
    for id, node in statements.items():
        nodes[int(node["essay"])].append({**node, "id": id, "type": node["role"]})
    for r in relations:
        edges[int(statements[r.source]["essay"])].append(r)
    for number, essay in enumerate(essays):
        id = str(essay["id"])
        try:
            if "error" in essay:
                raise InputError("graph.stored_failure", cause=str(essay["error"]))
            text = essay["text"]
            components = [parse_component(node, text) for node in nodes[number]]
            yield create_labelled_essay(
                id, text, components, edges[number], language or parse_language(essay)
            )
        except InputError as error:
            yield Failure(id, error.message)


def _parse_foreign_essay(
    id: str, statements: Mapping[str, Record], relations: list[Relation], language: str | None
) -> Essay:
    sources = {r.source for r in relations}
    theses = {r.target for r in relations} - sources
    premises = sources - {r.source for r in relations if r.target in theses}
    components, offset = [], 0
    for key, node in statements.items():
        text = node["text"].strip() or "…"
        node_type: ComponentType = (
            "major_claim" if key in theses else "premise" if key in premises else "claim"
        )
        components.append(Component(key, node_type, offset, offset + len(text), text))
        offset += len(text) + 1
    return create_labelled_essay(id, "\n".join(c.text for c in components), components, relations, language)
