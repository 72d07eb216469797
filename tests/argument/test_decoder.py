import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations, product

import pytest

from rhema.argument.decoding.decoder import decode
from rhema.argument.decoding.forest import find_violations
from rhema.argument.decoding.program import ConstraintRow, build_overlap_rows
from rhema.argument.decoding.schema import Schema
from rhema.argument.scores import Candidate, Link, Scores
from rhema.domain.essay import COMPONENT_TYPES, RELATION_TYPES, Component, Essay, Relation
from rhema.errors import RhemaError

TEXT = "abcdefghij" * 200


def distribution(rng, names, weights):
    draws = [rng.random() ** 2 * weight for weight in weights]
    total = sum(draws) + rng.random() ** 2
    return {name: draw / total for name, draw in zip(names, draws, strict=True)}


def random_scores(seed, size, density=0.7):
    """Overlapping spans, mostly premises, with strong links: overlaps and cycles both tempt the decoder."""
    rng = random.Random(seed)
    spans = rng.sample([(s, s + n) for s in range(3 * size) for n in (1, 2, 3, 5)], size)
    candidates = [
        Candidate(*span, 0, 0, distribution(rng, COMPONENT_TYPES, (0.5, 0.7, 4)), rng.random())
        for span in spans
    ]
    links = [
        Link(i, j, distribution(rng, RELATION_TYPES, (2, 0.5)))
        for i, j in product(range(size), repeat=2)
        if rng.random() < density
    ]
    return Scores(candidates, links)


def literal_g(items, labels, alpha):
    """Equations 17 to 20 of the paper, term by term."""
    tp = fp = fn = 0
    for item, label in zip(items, labels, strict=True):
        p = item.types
        x = {g: label == g for g in p}
        tp += sum(p[g] * x[g] for g in p)
        fp += sum((1 - p[g]) * x[g] for g in p)
        fn += sum(x[g] * sum(p[h] for h in p if h != g) for g in p)
        none = 1 - sum(p.values())
        fn += (label is None) * (1 - none)
    return alpha * 2 * tp - (1 - alpha) * (fp + fn)


def objective(scores, types, edges, alphas):
    labels = [edges.get((link.source, link.target)) for link in scores.links]
    return literal_g(scores.candidates, types, alphas[0]) + literal_g(scores.links, labels, alphas[1])


def all_forests(scores):
    spans = scores.candidates
    # Claims and major claims are constrained alike, as are supports and attacks: the likelier one suffices.
    options = [(None, "premise", max(("claim", "major_claim"), key=c.types.get)) for c in spans]
    for types in product(*options):
        present = [c for c, kind in zip(spans, types, strict=True) if kind]
        if any(a.start < b.end and b.start < a.end for a, b in combinations(present, 2)):
            continue
        premises = [i for i, kind in enumerate(types) if kind == "premise"]
        choices = [[e for e in scores.links if e.source == i and types[e.target]] for i in premises]
        for links in product(*choices):
            parent = {e.source: e.target for e in links}
            ends = premises
            for _ in premises:
                ends = [parent[i] for i in ends if parent[i] in parent]
            if not ends:
                yield types, {(e.source, e.target): max(e.types, key=e.types.get) for e in links}


def decoded(scores, alphas, **options):
    graph = decode(TEXT, scores, component_alpha=alphas[0], relation_alpha=alphas[1], **options)
    assert find_violations(Essay("e", "en", TEXT, *graph)) == []
    spans = [(c.start, c.end) for c in scores.candidates]
    index = {c.id: spans.index((c.start, c.end)) for c in graph[0]}
    types = {index[c.id]: c.type for c in graph[0]}
    edges = {
        (index[r.source], index[r.target]): r.type for r in graph[1] if types[index[r.source]] == "premise"
    }
    return objective(scores, [types.get(i) for i in range(len(spans))], edges, alphas)


@pytest.mark.parametrize("seed", range(120))
def test_reaches_the_brute_force_optimum_of_the_papers_equations(seed):
    scores = random_scores(seed, size=2 + seed % 5)
    rng = random.Random(seed)
    alphas = rng.random(), rng.random()
    best = max(objective(scores, types, edges, alphas) for types, edges in all_forests(scores))
    assert decoded(scores, alphas) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_time_limit_gives_a_valid_graph_no_worse_than_the_greedy_one(seed):
    scores = random_scores(seed, size=40, density=0.2)
    empty = objective(scores, [None] * 40, {}, (0.5, 0.5))
    greedy = decoded(scores, (0.5, 0.5), time_limit=0)
    assert greedy > empty
    assert decoded(scores, (0.5, 0.5), time_limit=0.02) >= greedy - 1e-6


def test_threads_get_the_same_graphs():
    cases = [random_scores(seed, size=9, density=0.4) for seed in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda s: decode(TEXT, s), cases)) == [decode(TEXT, s) for s in cases]


def span(n, against=0.0, **types):
    return Candidate(10 * n, 10 * n + 5, n, n, types, against)


@pytest.mark.parametrize("candidates", [[], [span(0, claim=0.2, major_claim=0.1)], [span(0, premise=0.99)]])
def test_nothing_is_forced_to_exist(candidates):
    assert decode(TEXT, Scores(candidates, [])) == ((), ())


def test_a_cycle_of_three_is_broken_where_it_costs_least():
    candidates = [span(0, premise=0.9), span(1, premise=0.9), span(2, premise=0.9), span(3, claim=0.9)]
    edges = [(0, 1, 0.9), (1, 2, 0.9), (2, 0, 0.7), (2, 3, 0.3), (0, 3, 0.1)]
    _, relations = decode(TEXT, Scores(candidates, [Link(i, j, {"support": p}) for i, j, p in edges]))
    assert [(r.source, r.target) for r in relations] == [("c1", "c2"), ("c2", "c3"), ("c3", "c4")]


def test_a_claims_edge_is_its_stance_on_the_first_major_claim():
    candidates = [span(3, major_claim=0.9), span(0, 0.75, claim=0.8), span(1, major_claim=0.6)]
    components, relations = decode(TEXT, Scores(candidates, []))
    assert [(c.id, c.start, c.stance) for c in components] == [
        ("c1", 0, "attack"),
        ("c2", 10, None),
        ("c3", 30, None),
    ]
    assert relations == (Relation("c1", "c2", "attack", pytest.approx(0.6)),)


def test_without_a_thesis_a_claim_keeps_its_stance_and_has_no_edge():
    (claim,), relations = decode(TEXT, Scores([span(0, 0.9, claim=0.8)], []))
    assert (claim.stance, relations) == ("attack", ())


def test_another_schema_supplies_other_constraints():
    def rows(program):
        majors = tuple(x["major_claim"] for x in program.x if "major_claim" in x)
        return [*build_overlap_rows(program), ConstraintRow(majors, lower=1, upper=1)]

    scores = Scores([span(0, major_claim=0.1), span(1, major_claim=0.2)], [])
    assert [c.start for c in decode(TEXT, scores, Schema(rows))[0]] == [10]
    with pytest.raises(RhemaError, match="no graph fits"):
        decode(TEXT, Scores([span(0, claim=0.9)], []), Schema(rows))


def test_violations_are_named():
    kinds = ["major_claim", "claim", "premise", "premise"]
    a, b, c, d = (Component(f"c{n}", kind, n, n + 1, TEXT[n]) for n, kind in enumerate(kinds, 1))
    b = replace(b, stance="support")

    def found(components, *edges):
        relations = tuple(Relation(f"c{i}", f"c{j}", "support") for i, j in edges)
        return find_violations(Essay("e", "en", TEXT, components, relations))

    assert found((a, b, c, d), (2, 1), (3, 2), (4, 3)) == []
    assert found((a, b, c, d), (2, 1), (3, 4), (4, 3)) == ["c3, c4 form a cycle"]
    assert found((a, c, d), (3, 1), (3, 4)) == ["premise c3 has 2 parents", "premise c4 has 0 parents"]
    assert found((a, b)) == ["claim c2's edges are not its stance on the first major claim"]
    assert found((a,), (1, 9)) == ["an edge names c9, which is no component", "major claim c1 has a parent"]
    assert found((replace(a, end=3), b), (2, 1)) == [
        "c1's offsets do not give its text",
        "c2 starts before c1 ends",
    ]


@pytest.mark.parametrize("order", ["caller, decode, caller", "decode, caller, decode"])
def test_decoding_and_the_callers_multithreaded_highs_do_not_interfere(order):
    import highspy

    def run_caller():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 2)
        highs.addVar(0, 1)
        highs.run()
        return highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def run_decoder():
        return bool(decode("Buses", Scores([Candidate(0, 5, 0, 0, {"claim": 0.9})], []))[0])

    with ThreadPoolExecutor(1) as executor:  # A thread in which HiGHS has not run yet.
        steps = [run_caller if name == "caller" else run_decoder for name in order.split(", ")]
        assert all(executor.submit(step).result() for step in steps)
