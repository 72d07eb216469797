"""The default schema: every premise has one parent, and following parents ends at a claim or major claim."""

import heapq
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

from rhema.argument.decoding.program import ConstraintRow, Program, build_overlap_rows
from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Essay


def generate_rows(program: Program) -> Iterator[ConstraintRow]:
    yield from build_overlap_rows(program)
    group = _assign_groups(program)
    outgoing: dict[int, list[int]] = defaultdict(list)
    between: dict[tuple[int, int], list[int]] = defaultdict(list)
    for link, variables in zip(program.scores.links, program.y, strict=True):
        outgoing[link.source] += variables.values()
        between[link.target, group[link.source]] += variables.values()
    for link, variables in zip(program.scores.links, program.y, strict=True):
        if group[link.source] != group[link.target] and (link.source, group[link.target]) in between:
            between[link.source, group[link.target]] += variables.values()
    for i, types in enumerate(program.x):
        premise = (types["premise"],) if "premise" in types else ()
        yield ConstraintRow(tuple(outgoing[i]), premise, lower=0, upper=0)
    # A group holds one component at most, so a candidate has at most one edge from or to it, and only if it
    # is a component itself. That forbids cycles of two, and makes most relaxations integral.
    for (i, other), edges in between.items():
        yield ConstraintRow(tuple(edges), tuple(program.x[i].values()) if other != group[i] else (), upper=0)


def generate_cycle_cuts(program: Program, values: Sequence[float]) -> Iterator[ConstraintRow]:
    """Forbid each cycle that the values hold: n groups have fewer than n edges among them."""
    links = list(zip(program.scores.links, program.y, strict=True))
    cycles = _find_cycles({e.source: e.target for e, y in links if sum(values[v] for v in y.values()) > 0.5})
    if not cycles:
        return
    group = _assign_groups(program)
    leaving = defaultdict(list)
    for link, variables in links:
        leaving[group[link.source]].append((group[link.target], variables))
    for cycle in cycles:
        members = {group[i] for i in cycle}
        inside = (v for g in sorted(members) for to, y in leaving[g] if to in members for v in y.values())
        yield ConstraintRow(tuple(inside), upper=len(members) - 1)


def repair_solution(program: Program, values: Sequence[float]) -> set[int]:
    """Pick spans greedily, then attach premises to the roots by their best edges. The rest is dropped."""

    def get_rank(v: int) -> tuple[float, float]:
        return -round(values[v], 3), -program.gains[v]

    spans = program.scores.candidates
    taken: list[tuple[int, int]] = []
    picked: dict[int, int] = {}
    for _, i, v in sorted((get_rank(v), i, v) for i, types in enumerate(program.x) for v in types.values()):
        start, end = spans[i].start, spans[i].end
        index = bisect(taken, (start, end))
        is_free = all(b <= start or end <= a for a, b in taken[max(index - 1, 0) : index + 1])
        if is_free and (values[v] > 0.5 or program.gains[v] > 0):
            taken.insert(index, (start, end))
            picked[i] = v

    children: dict[int, list[tuple[tuple[float, float], int, int]]] = defaultdict(list)
    for link, variables in zip(program.scores.links, program.y, strict=True):
        if link.source in picked:
            children[link.target] += [(get_rank(v), v, link.source) for v in variables.values()]
    roots = [i for i, v in picked.items() if v != program.x[i].get("premise")]
    chosen = {picked[i] for i in roots}
    frontier = sorted(edge for i in roots for edge in children[i])
    while frontier:
        _, v, i = heapq.heappop(frontier)
        if picked[i] not in chosen:
            chosen |= {picked[i], v}
            for edge in children[i]:
                heapq.heappush(frontier, edge)
    return chosen


def find_violations(essay: Essay) -> list[str]:
    """List the ways in which an essay's graph is not a forest as the decoder returns it."""
    components = {c.id: c for c in essay.components}
    violations = [
        f"{id} names {n} components" for id, n in Counter(c.id for c in essay.components).items() if n > 1
    ]
    for c in essay.components:
        if not 0 <= c.start < c.end <= len(essay.text) or essay.text[c.start : c.end] != c.text:
            violations.append(f"{c.id}'s offsets do not give its text")
    for a, b in pairwise(essay.components):
        if b.start < a.end:
            violations.append(f"{b.id} starts before {a.id} ends")
    edges = defaultdict(list)
    for r in essay.relations:
        violations += [
            f"an edge names {id}, which is no component"
            for id in (r.source, r.target)
            if id not in components
        ]
        edges[r.source].append((r.target, r.type))
    implied = {r.source: [(r.target, r.type)] for r in derive_stance_edges(essay.components)}
    for c in essay.components:
        if c.type == "premise" and len(edges[c.id]) != 1:
            violations.append(f"premise {c.id} has {len(edges[c.id])} parents")
        elif c.type == "major_claim" and edges[c.id]:
            violations.append(f"major claim {c.id} has a parent")
        elif c.type == "claim" and not c.stance:
            violations.append(f"claim {c.id} has no stance")
        elif c.type == "claim" and edges[c.id] != implied.get(c.id, []):
            violations.append(f"claim {c.id}'s edges are not its stance on the first major claim")
    parents = {r.source: r.target for r in essay.relations}
    return violations + [f"{', '.join(cycle)} form a cycle" for cycle in _find_cycles(parents)]


def _assign_groups(program: Program) -> list[int]:
    """Give each candidate a group, such that a group's candidates all overlap. A group's name is its end."""
    spans = program.scores.candidates
    ends: list[int] = []
    for span in sorted(spans, key=lambda span: span.end):
        if not ends or span.start >= ends[-1]:
            ends.append(span.end)
    return [ends[min(bisect(ends, span.start), len(ends) - 1)] for span in spans]


def _find_cycles[Node: Hashable](parents: Mapping[Node, Node]) -> list[list[Node]]:
    cycles = []
    seen: set[Node] = set()
    for node in parents:
        path = []
        while node in parents and node not in seen:
            seen.add(node)
            path.append(node)
            node = parents[node]
        if node in path:
            cycles.append(path[path.index(node) :])
    return cycles
