import csv
import random
from dataclasses import replace

import pytest

from rhema.argument.alignment import align_predictions
from rhema.argument.matching import ScoredItem, find_matches, shares_over_half
from rhema.argument.metrics import dev_score, score
from rhema.domain.essay import Component, Essay, Relation
from rhema.formats.graphs import read_graphs
from rhema.formats.graphs.labelled_essay import create_labelled_essay

TEXT = (
    "We should plant trees. Streets get too hot. Tar stores the heat. Roots break pipes. So plant them now."
)


def essay(*parts, edges=(), text=TEXT):
    components = [
        Component(
            str(n),
            kind,
            text.index(words),
            text.index(words) + len(words),
            words,
            stance=next(iter(side), None),
        )
        for n, (kind, words, *side) in enumerate(parts)
    ]
    return create_labelled_essay(
        "e", text, components, [Relation(str(a), str(b), kind) for a, b, kind in edges], "en"
    )


THESIS, AGAIN = ("major_claim", "We should plant trees"), ("major_claim", "plant them now")
HOT, TAR = ("claim", "Streets get too hot", "support"), ("premise", "Tar stores the heat")
ROOTS = ("claim", "Roots break pipes", "attack")
GOLD = essay(THESIS, HOT, TAR, ROOTS, AGAIN, edges=[(2, 1, "support")])


def counts(result):
    return [
        (task.overall.tp, task.overall.fp, task.overall.fn) for task in (result.components, result.relations)
    ]


@pytest.mark.parametrize(
    ("scorer", "expected"),
    [
        ("eger", [(4, 0, 1), (2, 2, 3)]),  # Claims point at the last major claim, which is missing.
        ("morio", [(3, 1, 2), (1, 0, 0)]),  # The stance is part of a claim's label.
        ("persing-ng", [(4, 0, 1), (2, 1, 1)]),
    ],
)
def test_each_scorer_counts_in_its_own_way(scorer, expected):
    guess = essay(THESIS, HOT, TAR, (*ROOTS[:2], "support"), edges=[(2, 1, "support")])
    assert counts(score([GOLD], [guess], scorer)) == expected


@pytest.mark.parametrize(("words", "half"), [("stores the heat", 1.0), ("the heat", 0.8)])
def test_over_half_is_strict(words, half):
    guess = essay(THESIS, HOT, ("premise", words), ROOTS, AGAIN, edges=[(2, 1, "support")])
    assert dev_score([GOLD], [guess]) == (0.8, 0.8)
    assert dev_score([GOLD], [guess], "half") == (half, half)


def test_the_search_for_a_match_misses_none():
    rng = random.Random(0)
    for _ in range(200):
        a, b = (
            [ScoredItem("x", ((s, s + rng.randint(1, 9)),)) for s in rng.choices(range(30), k=6)]
            for _ in "ab"
        )
        assert find_matches(a, b, "half") == [
            any(shares_over_half(x.spans[0], y.spans[0]) for y in b) for x in a
        ]


def test_classes_and_seeded_intervals():
    guesses = [GOLD] * 15 + [essay(THESIS, AGAIN)] * 5
    result = score([GOLD] * 20, guesses).components
    assert {label: c.recall for label, c in result.classes.items()} == {
        "claim": 0.75,
        "major_claim": 1,
        "premise": 0.75,
    }
    # 2.5% of the draws have at most 11 whole essays in 20, and 2.5% have at least 18 or 19.
    low, high = result.classes["claim"].interval
    assert (low, high) == (pytest.approx(22 / 31, abs=0.02), pytest.approx(37 / 39, abs=0.03))
    assert score([GOLD] * 20, guesses).components == result


def test_gold_with_component_tags_alone():
    gold = essay(THESIS, HOT[:2], TAR, ROOTS[:2], AGAIN)
    result = score([gold], [GOLD], "morio")
    assert (result.components.overall.f1, result.relations) == (1, None)


def test_predictions_are_found_however_they_are_spaced_named_or_cut():
    spaced = essay(THESIS, HOT, TAR, ROOTS, AGAIN, edges=[(2, 1, "support")], text=TEXT.replace(".", " .\n"))
    cut = TEXT.index("Streets")
    pieces = [
        essay(THESIS, text=TEXT[:cut]),
        essay(HOT, TAR, ROOTS, AGAIN, edges=[(1, 0, "support")], text=TEXT[cut:]),
    ]
    other = Essay("e", "en", "Another text.")
    for predictions in [other, replace(spaced, id="7")], [other, *pieces, other]:
        (found,) = align_predictions([GOLD], predictions)
        assert counts(score([GOLD], [found], "persing-ng")) == [(5, 0, 0), (3, 0, 0)]
    assert list(align_predictions([GOLD], [other])) == [None]


def test_of_twin_texts_each_gets_its_own_prediction():
    gold = [replace(GOLD, id=id) for id in "ab"]
    found = align_predictions(gold, [replace(GOLD, id="b.txt"), replace(essay(), id="a.txt")])
    assert [len(e.components) for e in found] == [0, 5]


@pytest.mark.parametrize(
    "source", ["aae-v2-conll/Essay_Level/test.dat.abs", "aae-v2-conll/Essay_Level/test.dat", "aae-v2"]
)
def test_egers_own_counts_are_reproduced(corpora, source):
    gold = list(read_graphs(corpora / "essays" / source, "en"))
    if source == "aae-v2":
        rows = csv.reader((corpora / "essays/v2_splits.tsv").read_text().splitlines(), delimiter="\t")
        test = {row[0] for row in rows if row[2] == "test"}
        gold = [e for e in gold if e.id in test]
    sample = list(read_graphs(corpora / "essays/aae-v2-conll/maj_best10.out.corr.abs", "en"))
    predicted = list(align_predictions(gold, sample))
    assert counts(score(gold, predicted, "eger", "exact", resamples=0)) == [(768, 395, 498), (423, 740, 843)]
    assert counts(score(gold, predicted, "eger", "half", resamples=0)) == [(844, 319, 422), (482, 681, 784)]
    assert counts(score(gold, gold, "morio", resamples=0)) == [(1266, 0, 0), (809, 0, 0)]
