import json
import random

import pytest

import rhema
from rhema import Answer, Failure
from rhema.focus.classic.chunks import chunks
from rhema.focus.classic.features import GROUPS
from rhema.focus.classic.fields import fields
from rhema.focus.classic.model import Contiguity, load_models
from rhema.focus.classic.parsed import Parsed
from rhema.focus.classic.questions import asked
from rhema.linguistics.pipelines import parse_texts
from rhema.text.words import find_words


def focus_of(question, answer, **options):
    found = rhema.find_focus(question=question, answer=answer, engine="classic", **options)
    return [span.text for span in found.focus]


def described(question, answer, language):
    return Parsed([Answer(question, answer)], language).describe(question, answer)


@pytest.mark.parametrize(
    ("question", "answer", "focus"),
    [
        ("Where does Mia live?", "Mia lives in Oslo.", ["in Oslo"]),
        ("What is the capital of France?", "Paris", ["Paris"]),
        ("Warum bleibt Ole zu Hause?", "Ole bleibt zu Hause, weil er Fieber hat.", ["weil er Fieber hat"]),
        ("Where does Mia live?", " ... ", []),
    ],
)
@pytest.mark.model
def test_the_shipped_model_finds_the_focus(question, answer, focus):
    assert focus_of(question, answer) == focus


@pytest.mark.parametrize(
    ("language", "question", "forms"),
    [
        ("en", "Ida, who is ten, ran home. Why did she run?", ("why",)),
        ("en", "How many legs has a spider?", ("how_many",)),
        ("en", "Is it an acid or a base? Explain your answer.", ("alternative", "why")),
        ("en", "Does the lamp which Ida built work?", ("yes_no",)),
        ("en", "When the ice melts, what is left?", ("what",)),
        ("en", "Name two metals.", ("what",)),
        ("de", "Aus welchem Grund kam Ole zu spät?", ("why",)),
        ("de", "Mit wem fährt Ole?", ("who",)),
        ("de", "Erläutere die Beobachtung.", ("why",)),
        ("de", "Schwimmt Eis?", ("yes_no",)),
        ("de", "", ("none",)),
    ],
)
@pytest.mark.model
def test_question_forms(language, question, forms):
    assert asked(parse_texts([question], language)[0]).forms == forms


@pytest.mark.model
def test_fields_nest_and_a_stretch_with_no_verb_is_a_fragment():
    def named(text):
        (doc,) = parse_texts([text], "de")
        return {(field.name, doc[field.start : field.end].text) for field in fields(doc)}

    assert named("Der Junge hat das Brot gekauft, weil er Hunger hat.") == {
        ("VF", "Der Junge"),
        ("LK", "hat"),
        ("MF", "das Brot"),
        ("RK", "gekauft"),
        ("NF", "weil er Hunger hat"),
        ("LK", "weil"),
        ("MF", "er Hunger"),
        ("RK", "hat"),
    }
    assert named("Ein rotes Auto.") == {("FRAG", "Ein rotes Auto")}


@pytest.mark.model
def test_chunks_are_flat():
    (doc,) = parse_texts(["The old man has lived in a very small house."], "en")
    found = [(chunk.category, " ".join(doc[at].text for at in chunk.tokens)) for chunk in chunks(doc)]
    assert found == [("NP", "The old man"), ("VP", "has lived"), ("PP", "in a very small house")]


@pytest.mark.model
def test_a_word_has_the_features_of_every_group():
    found = described("Was kauft der Junge?", "Der Junge kaufte ein Brot.", "de")
    verb, noun = found.features[2], found.features[4]
    assert {name.partition(".")[0] for name in verb} == set(GROUPS)
    assert verb["position.in_question"] == 0.5
    assert verb["position.from_verb"] == 0
    assert verb["distributional.min"] < noun["distributional.min"]
    assert "given.lemma" not in noun
    assert noun.keys() >= {
        "syntax.tag=NN",
        "syntax.relation=oa",
        "question.form=what",
        "conjunction.form=what&NOUN",
        "conjunction.wh=PWS&NOUN",
        "constituency.parent=NP",
        "constituency.field=MF",
    }
    assert noun.keys() <= load_models(None)["de"].weights.keys()


@pytest.mark.model
def test_each_remedy_closes_its_kind_of_gap():
    found = described("Warum geht er?", "Er geht, weil es spät ist.", "de")
    odds = [-2, -2, 2, -1, 2, 2]
    whole = [False, False, True, True, True, True]
    assert Contiguity().choose(found, odds) == [False, False, True, False, True, True]
    assert Contiguity(edge=1).choose(found, odds) == whole
    assert Contiguity(whole_reasons=True).choose(found, odds) == whole
    assert Contiguity(never_empty=True).choose(found, [each - 5 for each in (-2, -2, 2, 2, 2, 2)]) == whole


@pytest.mark.model
def test_any_text_gets_whole_words_in_order_whatever_is_read_with_it():
    rng = random.Random(0)
    pieces = [
        "don't",
        "well-known",
        "3,50",
        "weil",
        "das",
        "ist",
        "Größe",
        "e\u0301",
        "\ud800",
        "😀",
        "\n\n",
        "(",
        "?",
    ]
    items = [
        Answer(
            rng.choice(["Why is it so?", "Warum ist das nicht so?", ""]),
            " ".join(rng.choices(pieces, k=n % 12)),
        )
        for n in range(60)
    ]
    results = list(rhema.find_foci([*items, Failure("x", "unreadable")], engine="classic"))
    assert results.pop() == Failure("x", "unreadable")
    for item, result in zip(items, results, strict=True):
        starts, ends = (
            {getattr(word, edge) for word in find_words(item.answer)} for edge in ("start", "end")
        )
        assert list(result.focus) == sorted(result.focus)
        assert all(span.start in starts and span.end in ends for span in result.focus)
        assert bool(result.focus) == bool(starts)
    assert list(rhema.find_foci(items[5:8], engine="classic")) == results[5:8]


@pytest.mark.model
def test_a_model_learns_a_users_convention(run, tmp_path):
    rows = [
        {"question": f"Where does {name} live?", "answer": f"[[{name} lives]] in {town}."}
        for name in ("Mia", "Tom", "Ida", "Ben", "Eva", "Sam")
        for town in ("Oslo", "Rome", "Paris")
    ]
    data, model = tmp_path / "marked.jsonl", tmp_path / "model"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    trained = run("train", "focus", data, "-o", model, "--engine", "classic")
    assert trained.returncode == 0, trained.stderr
    assert "word macro-F1 on those is 100.0%" in trained.stderr
    assert focus_of("Where does Ann live?", "Ann lives in Bern.", model=model) == ["Ann lives"]
    assert not any(b"oslo" in file.read_bytes().lower() for file in model.iterdir())

    measured = run("evaluate", "focus", data, "--engine", "classic", "--model", model, "--format", "json")
    assert json.loads(measured.stdout)["scores"]["model"]["macro_f1"] == 1
    with pytest.raises(rhema.InputError, match="no answers in this one's language"):
        focus_of("Wo wohnt sie denn?", "Sie wohnt in Bern.", model=model)


@pytest.mark.model
def test_it_beats_givenness_on_students_answers(corpora):
    from rhema.focus.evaluate import evaluate_focus
    from rhema.training.answers.splits import split_corpora

    held_out = split_corpora(corpora).focus_test
    for source in ("scientsbank", "saf-de"):
        marked = [example for example in held_out if example.source == source]
        scores = evaluate_focus(marked, rhema.find_foci((e.answer for e in marked), engine="classic"))
        assert scores["model"].macro_f1 > max(scores["givenness"].macro_f1, scores["all words"].macro_f1)
