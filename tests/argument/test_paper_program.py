"""The paper's integer program, held to its equations as printed."""

import random
from itertools import combinations, product
from math import log
from types import SimpleNamespace

import numpy as np
import pytest

from rhema.argument.classic.constraints import CONSISTENCY, paper_schema
from rhema.argument.classic.inference import f_score_objective, joint, pipeline, probability_objective
from rhema.argument.classic.labels import CLAIM, COMPONENTS, MAJOR_CLAIM, PREMISE, RELATIONS
from rhema.argument.classic.verdicts import Verdicts

#: Start, end, paragraph and sentence of the candidates of some tiny essays.
LAYOUTS = [
    [(0, 4, 0, 0), (2, 6, 0, 0), (10, 14, 1, 1), (15, 18, 1, 2), (20, 24, 2, 3)],
    [(0, 2, 0, 0), (3, 5, 0, 0), (6, 8, 0, 0), (1, 7, 0, 0), (10, 14, 1, 1)],
    [(0, 4, 0, 0), (10, 14, 1, 1), (12, 16, 1, 1), (20, 22, 1, 2), (30, 34, 2, 3)],
]


def random_verdicts(seed):
    rng = np.random.default_rng(seed)
    accs = [
        SimpleNamespace(start=start, end=end, sentence=SimpleNamespace(paragraph=paragraph, number=number))
        for start, end, paragraph, number in LAYOUTS[seed % 3]
    ]
    pairs = sorted(random.Random(seed).sample(list(combinations(range(5), 2)), 4))
    return Verdicts(accs, rng.dirichlet([0.7] * 4, 5), pairs, rng.dirichlet([0.6] * 5, 4))


def allowed(verdicts, x, y, without):
    """Equations 5 to 15, for one class a candidate (3) and one a pair (4)."""
    accs = verdicts.accs
    paragraph = [acc.sentence.paragraph for acc in accs]
    edges = [(i, j) if RELATIONS[n][1] else (j, i) for (i, j), n in zip(verdicts.pairs, y, strict=True) if n]
    parents = [[j for source, j in edges if source == i] for i in range(len(x))]
    real = [i for i, label in enumerate(x) if label]
    majors, claims, premises = ([i for i in real if x[i] == kind] for kind in (MAJOR_CLAIM, CLAIM, PREMISE))
    holds = {
        "integrity": lambda: all(x[i] and x[j] for i, j in edges),
        "major claims": lambda: (
            len(majors) == 1 and paragraph[majors[0]] in (0, max(paragraph)) and not parents[majors[0]]
        ),
        "premises": lambda: (
            all(parents[i] for i in premises)
            and all(paragraph[i] == paragraph[j] for i, j in edges if PREMISE in (x[i], x[j]))
        ),
        "claims": lambda: all(len(parents[i]) <= 1 and set(parents[i]) <= set(majors) for i in claims),
        "others": lambda: (
            not any(
                accs[i].start < accs[j].end and accs[j].start < accs[i].end for i, j in combinations(real, 2)
            )
            and {paragraph[i] for i in majors + claims} == set(paragraph)
            and all(sum(accs[j].sentence.number == accs[i].sentence.number for j in real) <= 2 for i in real)
        ),
    }
    return all(check() for name, check in holds.items() if name not in without)


def g(rows, labels, alpha, penalty=1):
    """Equations 17 to 20. Class 0 is none."""
    tp = fp = fn = 0
    for p, label in zip(rows.tolist(), labels, strict=True):
        tp += p[label] * bool(label)
        fp += (1 - p[label]) * bool(label)
        fn += sum(p[h] for h in range(1, len(p)) if h != label) if label else 1 - p[0]
    return alpha * 2 * tp - (1 - alpha) * (penalty * fp + fn)


def mean_log(rows, labels):
    """Equations 1 and 2."""
    return sum(log(p[label]) for p, label in zip(rows, labels, strict=True)) / len(rows)


def classes(verdicts, labels):
    x = [COMPONENTS.index(labels.components.get(i)) for i in range(len(verdicts.accs))]
    y = {(min(i, j), max(i, j)): RELATIONS.index((name, i < j)) for i, j, name in labels.relations}
    assert len(y) == len(labels.relations)
    return x, [y.get(pair, 0) for pair in verdicts.pairs]


def check_optimum(verdicts, program, without, of_x, of_y):
    x, y = classes(verdicts, joint(program, paper_schema(without)))
    assert allowed(verdicts, x, y, without)
    reached = of_x(x) + of_y(y)
    ys = sorted(((of_y(other), other) for other in product(range(5), repeat=4)), reverse=True)
    for other_x in product(range(4), repeat=5):
        if not allowed(verdicts, other_x, [0] * 4, {*without, "premises"}):
            continue
        needed = reached + 1e-6 - of_x(other_x)
        for value, other_y in ys:
            if value <= needed:
                break
            assert not allowed(verdicts, other_x, other_y, without), "a better labelling is allowed"


@pytest.mark.parametrize("without", [(), *((kind,) for kind in CONSISTENCY)])
@pytest.mark.parametrize("seed", range(6))
def test_the_f_score_program_reaches_the_optimum_of_the_literal_equations(seed, without):
    verdicts, alpha, penalty = random_verdicts(seed), (0.7, 0.9)[seed % 2], (1, 3)[seed > 3]
    check_optimum(
        verdicts,
        f_score_objective(verdicts, alpha, alpha, penalty),
        without,
        lambda x: g(verdicts.components, x, alpha, penalty),
        lambda y: g(verdicts.relations, y, alpha),
    )


@pytest.mark.parametrize("seed", range(6, 12))
def test_the_probability_program_reaches_the_optimum_of_the_literal_equations(seed):
    verdicts = random_verdicts(seed)
    check_optimum(
        verdicts,
        probability_objective(verdicts),
        (),
        lambda x: mean_log(verdicts.components, x),
        lambda y: mean_log(verdicts.relations, y),
    )


def test_without_one_thesis_a_claim_still_has_one_parent():
    accs = random_verdicts(0).accs
    sure = np.eye(5) * 0.95 + 0.01
    components = sure[[MAJOR_CLAIM, 0, CLAIM, 0, MAJOR_CLAIM], :4]
    verdicts = Verdicts(accs, components, [(0, 2), (2, 4)], sure[[3, 1]])
    assert pipeline(verdicts).relations == [(2, 0, "support"), (2, 4, "support")]
    labels = joint(f_score_objective(verdicts, 0.7, 0.7), paper_schema(["major claims"]))
    assert labels.components == {0: "major_claim", 2: "claim", 4: "major_claim"}
    assert len(labels.relations) == 1
