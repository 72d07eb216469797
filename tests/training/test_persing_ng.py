import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from rhema.argument.classic.labels import RELATIONS
from rhema.argument.classic.pairs import n_best_pairs
from rhema.argument.matching import ScoredItem
from rhema.domain.essay import Component, Essay, Relation
from rhema.formats.io.jsonl import to_json
from rhema.training.essays.corpora import read_written_essays
from rhema.training.persing_ng.__main__ import app
from rhema.training.persing_ng.classifiers import fit_components
from rhema.training.persing_ng.figures import error_reduction, figures, mean, p_values
from rhema.training.persing_ng.folds import folds
from rhema.training.persing_ng.instances import EssayExample

SCHOOL = Path(__file__).parents[2] / "data" / "essays" / "school"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RHEMA_CACHE", str(tmp_path / "cache"))


def saved(path, essays):
    path.write_text("".join(f"{to_json(essay)}\n" for essay in essays), encoding="utf-8")
    return path


def tiny(name="tiny", who="Pupils"):
    parts = [
        ("major_claim", "Schools should open later", ".\nHowever, "),
        ("claim", f"{who} learn more", ". "),
        ("premise", "They sleep longer", ". Buses are yellow.\n"),
        ("claim", "Parents worry", "."),
    ]
    text, components = "", []
    for n, (kind, span, rest) in enumerate(parts, 1):
        components.append(Component(f"c{n}", kind, len(text), len(text) + len(span), span))
        text += span + rest
    edges = Relation("c2", "c1", "support"), Relation("c3", "c2", "support"), Relation("c4", "c1", "attack")
    return Essay(name, "en", text, tuple(components), edges)


@pytest.mark.model
def test_only_a_candidate_with_a_components_ends_is_argumentative():
    example = EssayExample(tiny())
    labels = {
        example.essay.text[a.start : a.end]: n
        for a, n in zip(example.accs, example.components[1], strict=True)
    }
    assert (labels["Pupils learn more"], labels["However, Pupils learn more"]) == (2, 0)
    assert (labels["Schools should open later"], labels["They sleep longer"]) == (1, 3)


@pytest.mark.model
def test_unrelated_pairs_are_sampled_beside_the_related_ones():
    labels = [RELATIONS[n] for n in EssayExample(tiny()).relations[1]]
    assert sorted(filter(None, labels)) == [("attack", False), ("support", False), ("support", False)]
    # By their sentences: 1 and 3, 2 and 4, 1 and 4, 2 and 5. The other neighbours overlap their partner.
    assert labels.count(None) == 4


@pytest.mark.model
def test_with_no_features_a_classifier_gives_the_classes_frequencies():
    example = EssayExample(tiny())
    (chances,) = fit_components([example], ()).probabilities({}, 1)
    assert chances == pytest.approx(np.bincount(example.components[1]) / len(example.accs), abs=1e-3)


@pytest.mark.model
def test_n_best_pairs_stay_in_a_paragraph_or_go_to_a_likely_thesis():
    example = EssayExample(read_written_essays(SCHOOL / "en.jsonl", "en")[0])
    accs, chances = example.accs, np.random.default_rng(0).dirichlet([1] * 4, len(example.accs))
    pairs = n_best_pairs(accs, chances)
    outer = [i for i, a in enumerate(accs) if a.sentence.paragraph in (0, example.reading.paragraphs - 1)]
    theses = set(sorted(outer, key=lambda i: chances[i, 1])[-5:])
    crossing = [{i, j} for i, j in pairs if accs[i].sentence.paragraph != accs[j].sentence.paragraph]
    assert all(pair & theses for pair in crossing)
    assert len({i for pair in crossing for i in pair if accs[i].sentence.paragraph == 1}) == 5
    assert len(pairs) > len(crossing) and not any(accs[i].overlaps(accs[j]) for i, j in pairs)


def test_each_essay_is_tested_once_and_no_fold_shares_one_between_its_parts():
    essays = [Essay(f"{n}", "en", "") for n in range(90)]
    made = folds(essays)
    assert sorted(e.id for fold in made for e in fold.test) == sorted(e.id for e in essays)
    for fold in made:
        assert (len(fold.train), len(fold.dev), len({*fold.train, *fold.dev, *fold.test})) == (54, 18, 90)
    assert made == folds(essays[::-1]) != folds(essays, seed=1)


def test_figures_are_those_worked_out_by_hand():
    gold = (
        [ScoredItem("claim", ((0, 10),)), ScoredItem("premise", ((10, 20),))],
        [ScoredItem("support", ((10, 20), (0, 10)))],
    )
    found = (
        [ScoredItem("claim", ((0, 6),)), ScoredItem("claim", ((10, 20),))],
        [ScoredItem("support", ((10, 20), (0, 6)))],
    )
    half = figures([(gold, found)])
    assert [round(half[c], 1) for c in ("C-F", "P-F", "ACI F", "RI F", "Avg F")] == [66.7, 0, 50, 100, 75]
    assert mean([half, figures([(gold, found)], "exact")])["Avg F"] == 37.5
    assert error_reduction(38.8, 24.9) == pytest.approx(18.5, abs=0.05)
    # Differences of 1, 2 and 3 have t = 3.46 at two degrees of freedom.
    assert p_values([{"F": 1}, {"F": 3}, {"F": 5}], [{"F": 0}, {"F": 1}, {"F": 2}])["F"] == pytest.approx(
        0.0742, abs=1e-4
    )


@pytest.mark.model
def test_one_command_prints_every_table(tmp_path):
    essays = [tiny(who, who) for who in ("Pupils", "Students", "Children", "Teenagers", "Learners")]
    done = CliRunner().invoke(app, ["tables", str(saved(tmp_path / "essays.jsonl", essays))])
    assert done.exit_code == 0, done.exception
    rows = {}
    for cells in (line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line[:1] == "|"):
        rows.setdefault(cells[0].partition(":")[0], cells[1:])
    assert rows["exact"] == ["100.0", "92.1"]
    assert float(rows["OUR"][5].strip("*")) > 70
    assert rows["*OUR, paper*"][5] == "*57.2*"
    wanted = {"BASE", "OUR, wider tuning", "+ harsher penalty", "+ shared entities", "ALL", "Cb", "Rb"}
    assert wanted | {f"I{kind}" for kind in "dmpcof"} <= set(rows)


@pytest.mark.model
def test_a_trained_model_maps_unseen_essays(run, tmp_path):
    essays = read_written_essays(SCHOOL / "en.jsonl", "en")
    model, test = tmp_path / "model", saved(tmp_path / "test.jsonl", essays[14:18])
    done = run(
        "train", "essay", saved(tmp_path / "train.jsonl", essays[:14]), "--engine", "classic", "-o", model
    )
    assert done.returncode == 0 and f"--engine classic --model {model}" in done.stderr
    assert {path.suffix for path in model.iterdir()} == {".json", ".safetensors", ".md"}
    done = run("evaluate", "essay", test, "--engine", "classic", "--model", model, "--format", "json")
    assert json.loads(done.stdout)["scores"][1]["components"]["overall"]["f1"] > 0.5


def test_training_refuses_german_and_the_neural_engines_options(run, tmp_path):
    data = saved(tmp_path / "de.jsonl", read_written_essays(SCHOOL / "de.jsonl", "de")[:3])
    done = run("train", "essay", data, "--engine", "classic", "-o", tmp_path / "model")
    assert done.returncode == 2 and "English essays only" in done.stderr
    done = run("train", "essay", data, "--engine", "classic", "-o", tmp_path / "model", "--epochs", 2)
    assert done.returncode == 2 and "neural engine only" in done.stderr
    assert not (tmp_path / "model").exists()
