"""Choose the graph with the best expected F-score: Persing & Ng's (2016) joint inference."""

from dataclasses import replace

from rhema.argument.decoding.program import Program, build_expected_f_program
from rhema.argument.decoding.schema import FOREST, Schema
from rhema.argument.decoding.solver import solve
from rhema.argument.scores import Scores
from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Component, Relation, RelationType

Graph = tuple[tuple[Component, ...], tuple[Relation, ...]]


def decode(
    text: str,
    scores: Scores,
    schema: Schema = FOREST,
    *,
    component_alpha: float = 0.25,
    relation_alpha: float = 0.45,
    time_limit: float = 10.0,
) -> Graph:
    """Return the components, named c1, c2, ... in text order, and the relations in their sources' order.

    On its own, an item is worth choosing above a probability of `(1 - alpha) / 2`. After `time_limit`
    seconds the best valid graph so far is returned; short of that, the same scores give the same graph.
    """
    program = build_expected_f_program(scores, component_alpha, relation_alpha)
    return extract_graph(text, program, solve(program, schema, time_limit), schema)


def extract_graph(text: str, program: Program, chosen: set[int], schema: Schema) -> Graph:
    """Return the graph of a solution. Each confidence is the engine's probability for what was chosen."""
    spans = program.scores.candidates
    types = {i: name for i, variables in enumerate(program.x) for name, v in variables.items() if v in chosen}
    components: dict[int, Component] = {}
    edge_confidences: dict[str, float] = {}
    for n, i in enumerate(sorted(types, key=lambda i: (spans[i].start, spans[i].end)), 1):
        span, id, component_type = spans[i], f"c{n}", types[i]
        side: RelationType = "attack" if span.against > 0.5 else "support"
        stance = side if component_type == "claim" and schema.derives_stance else None
        confidence = float(span.types[component_type])
        components[i] = Component(
            id, component_type, span.start, span.end, text[span.start : span.end], confidence, stance
        )
        edge_confidences[id] = confidence * float(max(span.against, 1 - span.against))
    ordered = tuple(components.values())
    relations = [
        replace(edge, confidence=edge_confidences[edge.source]) for edge in derive_stance_edges(ordered)
    ]
    relations += [
        Relation(components[link.source].id, components[link.target].id, name, float(link.types[name]))
        for link, variables in zip(program.scores.links, program.y, strict=True)
        for name, v in variables.items()
        if v in chosen
    ]
    return ordered, tuple(sorted(relations, key=lambda r: (int(r.source[1:]), int(r.target[1:]))))
