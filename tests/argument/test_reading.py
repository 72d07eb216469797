"""Parts and graph agree, whichever of them is predicted or corrected."""

import random
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from essay_markup import build_graph, build_parts

from rhema.argument.decoding.forest import find_violations
from rhema.argument.feedback import add_feedback
from rhema.argument.part_selection import select_parts
from rhema.argument.parts import (
    derive_parts,
    find_part,
    get_implied_part_types,
    get_sides,
    get_thesis,
    update_parts,
)
from rhema.argument.reading import decode_essay, update_graph
from rhema.argument.scores import Candidate, Link, PartCandidate, Scores
from rhema.domain.essay import COMPONENT_TYPES, PART_TYPES, Essay
from rhema.text.words import find_words

TEXT = "\n".join(["Buses are big and red. They stop here, and we get on them. That is all."] * 4)
WORDS = find_words(TEXT)


def assert_agreement(essay):
    assert not find_violations(essay)
    assert all(first.end <= second.start for first, second in pairwise(essay.parts))
    assert all(essay.text[part.start : part.end] == part.text for part in essay.parts)
    types = get_implied_part_types(essay)
    for component in essay.components:
        part = find_part(essay, component)
        assert part.start <= component.start and component.end <= part.end
        assert part.type == "conclusion" or (
            part.type != "lead" and types[component.id] in (part.type, "evidence")
        )
    for part in essay.parts:
        if part.type not in ("lead", "conclusion") and essay.components:
            assert part.type in {types[c.id] for c in essay.components if find_part(essay, c) == part}
    if thesis := get_thesis(essay):
        assert find_part(essay, thesis).type == "position"


def create_scores(rng):
    def draw_span(max_length):
        first = rng.randrange(len(WORDS))
        return WORDS[first].start, WORDS[min(first + rng.randrange(max_length), len(WORDS) - 1)].end

    candidates = [
        Candidate(*draw_span(6), 0, 0, {name: rng.random() / 3 for name in COMPONENT_TYPES}, rng.random())
        for _ in range(20)
    ]
    pairs = rng.sample([(a, b) for a in range(20) for b in range(20) if a != b], 50)
    links = [Link(*pair, {"support": rng.random() / 4, "attack": rng.random() / 8}) for pair in pairs]
    return Scores(
        candidates,
        links,
        [PartCandidate(rng.choice(PART_TYPES), *draw_span(9), rng.random()) for _ in range(25)],
    )


@pytest.mark.parametrize("seed", range(40))
def test_decoded_parts_and_graph_agree(seed):
    scores = create_scores(random.Random(seed))
    essay = decode_essay(Essay("1", "en", TEXT), scores)
    assert_agreement(essay)
    assert sum(part.type == "position" for part in essay.parts) <= 1
    assert add_feedback(essay, scores).feedback


@pytest.mark.parametrize("seed", range(20))
def test_parts_follow_a_graph_from_elsewhere(seed):
    scores = create_scores(random.Random(seed))
    graph = decode_essay(
        Essay("1", "en", TEXT), replace(scores, parts=None), component_alpha=0.6, relation_alpha=0.9
    )
    assert graph.components
    assert_agreement(graph)
    assert_agreement(update_parts(replace(graph, parts=select_parts(TEXT, scores))))


@pytest.mark.parametrize("seed", range(10))
def test_part_selection_against_brute_force(seed, monkeypatch):
    monkeypatch.setattr(
        "rhema.argument.part_selection.compute_match_probabilities", lambda cs: [c.probability for c in cs]
    )
    monkeypatch.setattr("rhema.argument.part_selection.THRESHOLDS", dict.fromkeys(PART_TYPES, 0))
    rng = random.Random(seed)
    candidates = [replace(c, type=rng.choice(["position", "claim"])) for c in create_scores(rng).parts[:9]]
    candidates.sort(key=lambda candidate: candidate.start)
    best = max(
        sum(candidate.probability for candidate in subset)
        for size in range(10)
        for subset in combinations(candidates, size)
        if all(a.end <= b.start for a, b in pairwise(subset))
        and sum(c.type == "position" for c in subset) <= 1
    )
    assert sum(part.confidence for part in select_parts(TEXT, Scores([], [], candidates))) == pytest.approx(
        best
    )


def test_graph_from_parts_has_the_right_sides():
    essay = update_graph(
        build_parts(
            "[lead We ride buses.] [position They should be free.]",
            "[counterclaim Some say it is dear.] [evidence Drivers are paid.] [rebuttal But fares cost too.] "
            "[evidence Machines break.]",
            "[evidence Cars stink.] [claim So the air gets cleaner.]",
        )
    )
    edges = [(relation.source, relation.type, relation.target) for relation in essay.relations]
    assert edges == [
        ("c2", "attack", "c1"),
        ("c3", "support", "c2"),
        ("c4", "attack", "c2"),
        ("c5", "support", "c4"),
        ("c6", "support", "c7"),
        ("c7", "support", "c1"),
    ]
    assert [id for id, side in sorted(get_sides(essay).items()) if side == "attack"] == ["c2", "c3"]


def test_retyped_part_keeps_its_component_and_the_other_edges():
    essay = build_graph(
        "I think [M buses should be free].", "First, [C it is dear]. [P Drivers are paid], you see."
    )
    position, claim, evidence = derive_parts(essay)
    updated = update_graph(replace(essay, parts=(position, replace(claim, type="counterclaim"), evidence)))
    assert [(c.text, c.stance) for c in updated.components] == [
        ("buses should be free", None),
        ("it is dear", "attack"),
        ("Drivers are paid", None),
    ]
    assert [(r.source, r.type, r.target) for r in updated.relations] == [
        ("c2", "attack", "c1"),
        ("c3", "support", "c2"),
    ]
