import json
import random
import shutil
import textwrap

import pytest

import rhema
from rhema.argument.classic.candidates import candidates
from rhema.argument.classic.proposals import entities
from rhema.argument.classic.reading import read
from rhema.argument.decoding.forest import find_violations
from rhema.argument.engine import SHIPPED_CLASSIC_DIRECTORY
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY


@pytest.fixture(scope="module")
def text(examples):
    return (examples / "essay-en.txt").read_text(encoding="utf-8")


def classic(text, **options):
    return rhema.parse_essay(text, engine="classic", **options)


def spans(sentence):
    return {sentence[acc.start : acc.end] for acc in candidates(read(sentence))}


@pytest.mark.parametrize(
    ("sentence", "candidate"),
    [
        ("I believe that schools should open later.", "schools should open later"),
        ("Pupils sleep more and teachers complain less.", "Pupils sleep more"),
        ("Pupils sleep more and teachers complain less.", "teachers complain less"),
        ("Therefore pupils learn more.", "pupils learn more"),
        ("As a result, pupils learn more.", "pupils learn more"),
        ("In large, noisy cities, pupils sleep badly.", "noisy cities, pupils sleep badly"),
        ("Pupils learn more because they sleep well.", "Pupils learn more"),
        ("Pupils sleep in the back of the room.", "Pupils sleep in the back"),
        ("Pupils sleep in the back of the room.", "Pupils sleep"),
        ("Pupils sleep badly (and wake late).", "Pupils sleep badly (and wake late)"),
    ],
)
@pytest.mark.model
def test_each_rule_of_table_2_gives_its_candidate(sentence, candidate):
    assert candidate in spans(sentence)


@pytest.mark.model
def test_a_plain_clause_has_no_other_candidate():
    assert spans("Tired pupils learn little.") == {"Tired pupils learn little"}


@pytest.mark.model
def test_a_pronoun_shares_the_entity_of_its_antecedent():
    reading = read("Teachers mark many essays. They need rest.")
    assert entities(reading, candidates(reading)[-1]) == {"teacher", "rest"}


@pytest.mark.model
def test_maps_an_essay_to_a_valid_graph_with_its_thesis(text):
    essay = classic(text)
    assert find_violations(essay) == []
    assert {c.type for c in essay.components} == {"major_claim", "claim", "premise"}
    assert all(0 < item.confidence <= 1 for item in (*essay.components, *essay.relations))
    title = text.index("\n")
    assert all(c.start > title for c in essay.components)


@pytest.mark.model
def test_wrapping_and_line_ends_do_not_change_the_graph(text):
    def graph(essay):
        return [(c.type, c.text.split(), c.confidence) for c in essay.components], essay.relations

    wrapped = "\n\n".join(
        textwrap.fill(line, 72, break_on_hyphens=False) for line in text.splitlines() if line
    )
    assert graph(classic(wrapped.replace("\n", "\r\n"))) == graph(classic(text))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.model
def test_odd_text_gives_a_valid_graph(seed, text):
    rng = random.Random(seed)
    odd = [
        "\n",
        "\u200b",
        "\u00ad",
        "\u00a0",
        "😀",
        "\ud83d",
        "\x00",
        ",",
        ".",
        '"',
        "(",
        "that",
        "\n\u200b\n",
    ]
    words = [rng.choice(odd) if rng.random() < 0.3 else word for word in text.split()[: rng.randint(12, 90)]]
    assert find_violations(classic(" ".join(words), language="en")) == []


@pytest.mark.parametrize("piece", ["pupils need sleep and ", "so-so-"])
@pytest.mark.model
def test_a_run_on_sentence_is_read_to_its_end_in_short_parts(piece):
    run_on = piece * 100 + "teachers need it too"
    reading = read(run_on)
    assert max(len(sentence.words) for sentence in reading.sentences) <= 120
    assert candidates(reading)[-1].end == len(run_on)


@pytest.mark.parametrize("text", ["", "Yes.", "# One two three four five six seven eight nine"])
@pytest.mark.model
def test_a_text_with_no_prose_has_an_empty_graph(text):
    assert classic(text, language="en").components == ()


@pytest.mark.model
def test_german_is_refused_with_a_reason_and_costs_no_other_essay(run, examples):
    done = run(
        "essay",
        examples / "essay-de.txt",
        examples / "essay-en.txt",
        "--engine",
        "classic",
        "--format",
        "json",
    )
    german, english = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert "English essays only" in german["error"] and "neural engine" in german["error"]
    assert english["components"]
    with pytest.raises(rhema.RhemaError, match="English essays only"):
        rhema.parse_essays([], engine="classic", language="de")


@pytest.mark.model
def test_no_text_is_left_in_the_cache(run, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("RHEMA_CACHE", str(tmp_path / "cache"))
    done = run("essay", examples / "essay-en.txt", "--engine", "classic", "-o", tmp_path / "map.html")
    assert done.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["map.html"]


def test_a_model_of_the_other_engine_or_a_damaged_one_is_named(text, tmp_path):
    for engine, name in ("classic", "essay-en"), ("neural", "essay-classic"):
        with pytest.raises(rhema.ModelError) as error:
            rhema.parse_essay(text, engine=engine, model=SHIPPED_MODELS_DIRECTORY / name)
        assert error.value.code == "model_directory.other_engine"
    damaged = shutil.copytree(SHIPPED_CLASSIC_DIRECTORY, tmp_path / "model")
    (damaged / "tables.json").write_text('{"components": ["rhymes"], "relations": []}')
    with pytest.raises(rhema.ModelError, match="rhymes") as error:
        classic(text, model=damaged)
    assert error.value.code == "essay_model.damaged_model"


@pytest.mark.model
def test_the_shipped_model_reaches_the_papers_figures_on_corpus_v2(run, corpora, tmp_path):
    rows = [line.split("\t") for line in (corpora / "essays" / "v2_splits.tsv").read_text().splitlines()]
    ids = tmp_path / "ids.txt"
    ids.write_text("\n".join(row[0] for row in rows if row[rows[0].index("eger")] == "dev"))
    data = corpora / "essays" / "aae-v2" / "brat-project-final"
    done = run(
        "evaluate", "essay", data, "--ids", ids, "--engine", "classic", "--scorer", "eger", "--format", "json"
    )
    result = json.loads(done.stdout)
    half = result["scores"][1]
    assert half["components"]["overall"]["f1"] > 0.572 and half["relations"]["overall"]["f1"] > 0.204
    assert "model:essay-classic@" in result["signature"]
