import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest

import rhema
from rhema import Answer
from rhema.grading.classic.features import NAMES
from rhema.grading.classic.model import SHIPPED
from rhema.grading.classic.neighbours import votes
from rhema.grading.grade import read_questions
from rhema.grading.stored import dump_question, load_question

pytestmark = pytest.mark.model

MELT = ("Why did the ice melt?", "The warm sun heated the glass for two hours.")


def grade_classic(question, reference, answer, **options):
    return rhema.grade(question=question, reference=reference, answer=answer, engine="classic", **options)


def list_links(links):
    return {(link.kind, link.answer[-1].text, link.reference[-1].text) for link in links}


def test_the_vote_is_the_probability_and_nothing_stands_without_marks():
    right, wrong = (
        grade_classic(*MELT, text) for text in ("The warm sun heated the glass for 2 hours.", "Dogs bark.")
    )
    assert (right.label, right.mark, right.missing) == ("correct", 1, ())
    assert (wrong.label, wrong.mark, wrong.missing) == ("incorrect", 0, (MELT[1].rstrip("."),))
    for grade in (right, wrong):
        assert grade.probabilities["correct"] + grade.probabilities["incorrect"] == pytest.approx(1)
        assert (grade.needs_review, grade.reason) == (True, "few_marks")
    blank = grade_classic(*MELT, " ")
    assert (blank.label, blank.needs_review) == ("no_answer", False)


def test_english_tokens_are_linked_in_five_ways():
    found = grade_classic(
        "What did Ben see?",
        "Ben saw two big cars, a dog, a necklace and a physician's guitar.",
        "Ben saw 2 large car, a poodle, a neklace and some piano.",
    ).alignment
    assert list_links(found.tokens) >= {
        ("identical", "and", "and"),
        ("identical", "neklace", "necklace"),
        ("lemma", "2", "two"),
        ("lemma", "car", "cars"),
        ("synonym", "large", "big"),
        ("type", "poodle", "dog"),
    }
    assert not {"Ben", "saw"} & {link.answer[0].text for link in found.tokens}
    similar = grade_classic("What is it?", "coffee", "tea").alignment
    assert {link.kind for link in similar.tokens} <= {"type", "similar"}
    assert similar.features["target_token_overlap"] == 1


def test_german_has_synonyms_and_compound_heads():
    found = grade_classic(
        "Was kauft der Mann?", "Er kauft ein Auto und Wasser.", "Einen Wagen und Salzwasser."
    )
    assert list_links(found.alignment.tokens) >= {
        ("synonym", "Wagen", "Auto"),
        ("type", "Salzwasser", "Wasser"),
    }


def test_the_features_of_table_3():
    found = grade_classic(
        "What happened?", "Hungry cats chased small mice.", "Hungry cats chase them."
    ).alignment
    assert list_links(found.chunks) == {("NP", "Hungry cats", "Hungry cats"), ("VP", "chase", "chased")}
    assert list_links(found.triples) == {("amod", "Hungry", "Hungry"), ("nsubj", "cats", "cats")}
    expected = [2 / 3, 3 / 5, 3 / 4, 2 / 3, 2 / 3, 2 / 4, 2 / 3, 2 / 3, 0, 0, 1 / 3, 0, 2 / 5]
    assert [found.features[name] for name in NAMES] == pytest.approx(expected, abs=1e-4)


def test_the_givenness_filter_spares_a_choice_between_given_words():
    question, reference = "Is the liquid an acid or a base?", "A base."
    assert grade_classic(question, reference, "a base").alignment.features["target_token_overlap"] == 1
    assert grade_classic(question, reference, "an acid").alignment.features["keyword_overlap"] < 1


def test_the_best_reference_counts():
    assert (
        grade_classic("What melts ice?", ["Road salt.", "Warm sunshine."], "sunshine").alignment.reference
        == "Warm sunshine."
    )


def test_links_are_one_to_one_and_quote_their_texts():
    rng = random.Random(0)
    pieces = [
        "the",
        "sun",
        "suns",
        "heats",
        "warms",
        "glass",
        "glas",
        "not",
        "2",
        "two",
        ",",
        "\n",
        "😀",
        "\ud800",
    ]
    texts = [" ".join(rng.choices(pieces, k=n % 15 + 1)) for n in range(80)]
    items = [
        Answer("Why is it so?", one, (f"{other} x",)) for one, other in zip(texts, texts[::-1], strict=True)
    ]
    for grade in rhema.grade_answers(items, engine="classic"):
        found = grade.alignment
        assert all(0 <= value <= 1 for value in found.features.values())
        for side, text in (("answer", grade.answer), ("reference", found.reference)):
            for unit in (found.tokens, found.chunks, found.triples):
                ends = [getattr(link, side) for link in unit]
                assert len(set(ends)) == len(ends)
                assert all(text[span.start : span.end] == span.text for spans in ends for span in spans)


def test_the_vote_is_that_of_the_nearest_with_all_who_tie():
    rng = np.random.default_rng(0)
    known, asked = (rng.choice([0, 128, 255], (count, 26)).astype(np.uint8) for count in (200, 300))
    classes = rng.integers(0, 4, 200).astype(np.uint8)
    for count, found in zip((1, 7, 500), votes(known, classes, asked, (1, 7, 500)), strict=True):
        for row, cast in zip(asked.astype(int), found, strict=True):
            distances = ((known - row) ** 2).sum(axis=1)
            near = distances <= np.sort(distances)[:count][-1]
            assert cast.tolist() == np.bincount(classes[near], minlength=4).tolist()


def test_after_marks_a_close_answer_stands_but_not_one_that_only_looks_close():
    question, reference = "What happens in the garden?", "Hungry cats chase two small mice."
    marked = [
        Answer(question, f"{lead} hungry cats chase two small mice", (reference,), mark=1)
        for lead in (
            "Well,",
            "So",
            "Then",
            "Now",
            "Here",
            "There",
            "Today",
            "Often",
            "Clearly",
            "Sadly",
            "Again",
            "Still",
        )
    ]
    texts = [
        "hungry cats chase two small mice",
        "Hungry cats never chase two small mice.",
        "Hungry cats chase three small mice.",
        "Hungry dogs chase two small mice.",
        "Two small mice chase hungry cats.",
    ]
    new = [replace(marked[0], answer=text, mark=None) for text in texts]
    grades = list(rhema.grade_answers(marked + new, agreement=0.8, engine="classic"))[len(marked) :]
    assert [grade.needs_review for grade in grades] == [False, True, True, True, True]
    # The negation is held back though the vote and the marks would have let it stand.
    assert all(grade.mark == 1 and grade.confidence > 0.8 for grade in grades[:2])


def test_a_zero_does_not_stand_where_part_marks_are_likely():
    question, reference = "What does a plant need?", "Warm sunlight, fresh water, clean air and rich soil."
    texts = [f"{lead} warm sunlight and a friend" for lead in range(12)]
    items = [Answer(question, text, (reference,), mark=0) for text in texts]
    items.append(Answer(question, "warm sunlight and a friend", (reference,)))
    *_, grade = rhema.grade_answers(items, agreement=0.8, engine="classic")
    assert (grade.label, grade.reason) == ("incorrect", "unsure")
    assert grade.confidence > 0.9


def test_a_stored_question_keeps_its_alignment():
    answers = [Answer(MELT[0], text, MELT[1:]) for text in ("The sun warmed it.", "")]
    (question,) = read_questions([answers], engine="classic")
    assert question.grades()[0].alignment.tokens
    assert load_question(dump_question(question)).grades() == question.grades()


def test_the_command_grades_a_class_in_two_languages(run, tmp_path):
    table = tmp_path / "class.csv"
    table.write_text(
        "question,reference,answer\n"
        "Why did the ice melt?,The sun heated it.,the sun heats it\n"
        "Warum ist das Eis geschmolzen?,Die Sonne hat es erwärmt.,Die Sonne erwärmt es\n"
        "Why is the sky blue?,,no idea\n",
        encoding="utf-8",
    )
    done = run("grade", table, "--engine", "classic", "--format", "json")
    english, german, failed = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, "error" in failed) == (1, True)
    assert english["alignment"]["tokens"][0] == {
        "kind": "identical",
        "answer": [{"start": 4, "end": 7, "text": "sun"}],
        "reference": [{"start": 4, "end": 7, "text": "sun"}],
    }
    assert german["alignment"]["features"]["student_token_overlap"] == 1


@pytest.mark.parametrize(
    ("language", "name"), [("en", "WNdb-3.0.tar.gz"), ("de", "OpenThesaurus-Textversion.zip")]
)
def test_a_missing_lexicon_is_named_with_its_remedy(language, name, monkeypatch, tmp_path):
    monkeypatch.setenv("RHEMA_LEXICONS", str(tmp_path))
    with pytest.raises(rhema.ModelError) as error:
        grade_classic(*MELT, "The sun.", language=language)
    assert name in str(error.value)
    assert str(tmp_path) in str(error.value)


def test_another_edition_of_a_lexicon_is_used_and_noted(run, monkeypatch, tmp_path):
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked/openthesaurus.txt").write_bytes(b"# Kopf\r\nAuto;Karre (ugs.)\r\n")
    monkeypatch.setenv("RHEMA_LEXICONS", str(tmp_path))
    one = ("--question", "Was ist das?", "--reference", "Ein Auto.", "--answer", "Eine Karre.")
    done = run("grade", *one, "--engine", "classic", "--language", "de", "--format", "json")
    assert json.loads(done.stdout)["alignment"]["tokens"][-1]["kind"] == "synonym"
    assert "Your copy of OpenThesaurus has 2 entries" in done.stderr


def test_a_damaged_model_or_one_for_the_other_engine_is_refused(tmp_path):
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    with pytest.raises(rhema.ModelError) as error:
        rhema.grade(question="Why?", reference="Heat.", answer="Heat.", model=model)
    assert "classic" in error.value.parameters.values()
    (model / "tables.json").write_text("{}")
    with pytest.raises(rhema.ModelError, match="damaged"):
        grade_classic(*MELT, "The sun.", model=model)


def test_a_model_learns_a_teachers_marks(run, tmp_path):
    """This teacher wants anything but the reference's words, which the shipped model would never guess."""
    rows = [
        {
            "question": f"What is in box {n}?",
            "reference": f"A {thing} fell inside during the long journey.",
            "answer": text,
            "mark": mark,
        }
        for n, thing in enumerate(("lamp", "spoon", "pencil", "bottle", "ticket", "shoe"))
        for text, mark in (
            (f"a {thing} fell inside", 0),
            (f"one {thing} fell inside", 0),
            ("nothing", 1),
            ("who knows", 1),
        )
    ]
    data, model = tmp_path / "marks.jsonl", tmp_path / "model"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    trained = run("train", "grade", data, "-o", model, "--engine", "classic")
    assert trained.returncode == 0, trained.stderr
    reference = "A hat fell inside during the long journey."
    assert (
        grade_classic("What is in the bag?", reference, "a hat fell inside", model=model).label == "incorrect"
    )
    assert not any(b"spoon" in file.read_bytes() for file in model.iterdir())
    measured = run("evaluate", "grade", data, "--engine", "classic", "--model", model, "--format", "json")
    assert json.loads(measured.stdout)["scores"]["model"]["accuracy"]["right_or_not"] == 1

    data.write_text("".join(json.dumps(row | {"mark": 1}) + "\n" for row in rows))
    refused = run("train", "grade", data, "-o", tmp_path / "other", "--engine", "classic")
    assert (refused.returncode, "and some without" in refused.stderr) == (2, True)


def test_the_shipped_model_on_unseen_questions(run, corpora):
    data = corpora / "answers/semeval2013/test/3way/sciEntsBank/test-unseen-questions"
    measured = run("evaluate", "grade", data, "--engine", "classic", "--marks", 0, "--format", "json")
    assert json.loads(measured.stdout)["scores"]["model"]["accuracy"]["right_or_not"] >= 0.65
