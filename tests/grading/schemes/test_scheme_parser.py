import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rhema.domain.mark_scheme import (
    ChoiceCriterion,
    CriterionGroup,
    MarkScheme,
    NumericCriterion,
    TextCriterion,
)
from rhema.grading.mark_distribution import compute_mark_distribution, compute_total
from rhema.grading.schemes.canonical import format_mark_scheme
from rhema.grading.schemes.editing import add_accepted_text
from rhema.grading.schemes.parser import get_stated_points, parse_mark_scheme
from rhema.grading.schemes.rules import apply_rules, get_model_statements

DATA_DIRECTORY = Path(__file__).parents[3] / "data"
EXAMPLES = [
    json.loads(line) for line in (DATA_DIRECTORY / "schemes/schemes.jsonl").read_text("utf-8").splitlines()
]
ODD_FRAGMENTS = [
    *'()[];:/.,\n\t•-"„“½²İ٣\0\ud800\u2028\\',
    "1e99",
    "9" * 40,
    "1/0",
    "0",
    "(0)",
    "max 0",
    "OR",
    "±",
]


def get_texts(scheme):
    return [criterion.text for criterion in scheme.criteria]


@pytest.mark.parametrize(
    "text",
    [
        "TCP/IP",
        "Allow water but not salt to pass through.",
        "Any two points such as these lie on a line.",
        "The cells lose water; they are no longer turgid.",
        "Heat the solution gently. Allow it to cool slowly.",
        "Reject the null hypothesis.",
        "a[1] is the second element (counting from 0)",
        "Er hat kein Geld; sein Taschengeld reicht nicht.",
    ],
)
def test_plain_reference_is_one_criterion(text):
    scheme = parse_mark_scheme(text)
    assert scheme.is_plain
    assert get_texts(scheme) == [text]
    assert get_stated_points(text) is None


def test_list_keeps_cap_and_directives():
    text = "Any two from: wind; tides (allow waves); sunlight. Do not accept coal or oil. Ignore nature."
    scheme = parse_mark_scheme(text, max_points=2)
    assert get_texts(scheme) == ["wind", "tides", "sunlight"]
    assert scheme.criteria[1].accepted_texts == ("waves",)
    assert (scheme.rejected_texts, scheme.ignored_texts) == (("coal", "oil"), ("nature",))
    assert scheme.criterion_groups[0].compute_points(3) == get_stated_points(text) == 2


@pytest.mark.parametrize(
    ("text", "points", "expected_texts", "accepts_unlisted"),
    [
        ("oak, ash, elm - any two", 2, ["oak", "ash", "elm"], False),
        ("Any two sensible answers e.g. oak, ash, elm", 2, ["oak", "ash", "elm"], True),
        ("oak, ash, elm etc. 1 mark each, max 2.", 2, ["oak", "ash", "elm"], True),
        ("oak, ash or elm. Accept any other tree.", 1, ["oak", "ash", "elm"], True),
        ("Eiche / Esche / Ulme (2 Nennungen, je 1 Punkt)", 2, ["Eiche", "Esche", "Ulme"], False),
        ("Je einen Punkt gibt es für Eiche und Ulme.", 2, ["Eiche", "Ulme"], False),
        ("a comparison (1), without using like (1)", 2, ["a comparison", "without using like"], False),
        ("1 mark for a risk\n1 mark for explaining it", 2, ["a risk", "explaining it"], False),
    ],
)
def test_marking_phrase_is_separated_from_criteria(text, points, expected_texts, accepts_unlisted):
    scheme = parse_mark_scheme(text, max_points=points)
    assert (get_texts(scheme), scheme.accepts_unlisted) == (expected_texts, accepts_unlisted)
    assert not scheme.unparsed_texts


def test_exception_to_accepted_text_is_not_accepted():
    scheme = parse_mark_scheme("Protect the lungs. Accept 'help with breathing', but not just 'support'.")
    assert (scheme.criteria[0].accepted_texts, scheme.ignored_texts) == (
        ("help with breathing",),
        ("support",),
    )


def test_accepted_text_keeps_restriction():
    [criterion] = parse_mark_scheme("Has two factors. Also accept: only divisible by 1 and itself.").criteria
    assert criterion.accepted_texts == ("only divisible by 1 and itself",)


def test_capitalised_directives_keep_their_meaning():
    scheme = parse_mark_scheme("hydrogen [1] ALLOW H2 DO NOT ALLOW hydroxide")
    assert (scheme.criteria[0].accepted_texts, scheme.criteria[0].rejected_texts + scheme.rejected_texts) == (
        ("H2",),
        ("hydroxide",),
    )


def test_dependency_is_recorded():
    scheme = parse_mark_scheme("add iodine (1)\nturns black (1)\nMP2 is dependent on MP1", max_points=2)
    assert [criterion.required_ids for criterion in scheme.criteria] == [(), ("1",)]


def test_model_solution_is_split_to_fit_its_points():
    scheme = parse_mark_scheme("Warme Luft steigt auf. Kalte Luft strömt nach.", max_points=2)
    assert get_texts(scheme) == ["Warme Luft steigt auf", "Kalte Luft strömt nach"]


def test_count_rubric_maps_counts_to_points():
    text = "Key ideas:\n- wind\n- rain\n- frost\n2 points: three\n1 point: one or two\n0 points: none"
    [group] = parse_mark_scheme(text, max_points=2).criterion_groups
    assert [group.compute_points(count) for count in range(4)] == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("text", "points", "doubt"),
    [
        ("heat (1); light (1). Deduct one mark for each contradiction.", 2, "unparsed"),
        ("heat (1); light (1)", 3, "unparsed"),
        ("12 N (2), without N (1)", 2, "unparsed"),
        ("Level 2 (3-4 marks): Explains. Level 1 (1-2 marks): Lists.", 4, "level"),
    ],
)
def test_unparsed_text_and_levels_need_review(text, points, doubt):
    assert apply_rules(parse_mark_scheme(text, max_points=points), "", "heat and light").doubt == doubt


def test_model_statements_expand_alternatives():
    [criterion] = parse_mark_scheme("the liquid turns milky / cloudy (1)").criteria
    assert get_model_statements(criterion) == ("the liquid turns milky", "the liquid turns cloudy")


def test_accepted_answer_extends_scheme():
    question = "Name one noble gas."
    scheme = parse_mark_scheme("helium", question=question)
    assert apply_rules(scheme, question, "neon").doubt == "unlisted"
    extended = parse_mark_scheme(format_mark_scheme(add_accepted_text(scheme, "1", "neon")))
    outcome = apply_rules(extended, question, "Neon")
    assert (outcome.verdicts["1"].is_met, outcome.doubt) == (True, None)


def test_development_keys_are_parsed_completely():
    for path in (DATA_DIRECTORY / "answers/class-tests/dev").glob("*-key.csv"):
        with path.open(encoding="utf-8", newline="") as stream:
            for row in csv.DictReader(stream):
                scheme = parse_mark_scheme(
                    row["reference"], question=row["question"], max_points=float(row["points"])
                )
                assert not scheme.unparsed_texts, row["reference"]


def test_canonical_text_round_trips_arbitrary_schemes():
    generator = random.Random(1)

    def create_text():
        return "".join(generator.choices([*ODD_FRAGMENTS, " ", "word", "Term: "], k=generator.randrange(5)))

    for _ in range(300):
        criteria = (
            TextCriterion(
                id=create_text(), text=create_text(), accepted_texts=(create_text(), create_text())
            ),
            NumericCriterion(
                id="2", text=create_text(), minimum=generator.uniform(-1e20, 0), requires_unit=False
            ),
            ChoiceCriterion(
                id="x", text="B", options=(("A", create_text()),), required_ids=("2",), points=0.5
            ),
        )
        scheme = MarkScheme(
            criterion_groups=(CriterionGroup(criteria, 1.5, (0.0, 1.5)),), notes=(create_text(),)
        )
        scheme = replace(scheme, max_points=generator.random(), is_plain=generator.random() < 0.5)
        assert parse_mark_scheme(format_mark_scheme(scheme), question="Why?", max_points=7) == scheme


def test_mutated_schemes_parse_round_trip_and_score():
    generator = random.Random(2)
    words = [word for example in EXAMPLES for word in example["text"].split(" ")] + ODD_FRAGMENTS * 20

    def mutate_text(text):
        parts = text.split(" ")
        for _ in range(generator.randrange(5)):
            index = generator.randrange(len(parts) + 1)
            parts[index : index + generator.randrange(3)] = generator.choices(words, k=generator.randrange(3))
        return " ".join(parts)

    for example in generator.choices(EXAMPLES, k=500):
        text, question, points = (
            mutate_text(example["text"]),
            example["question"],
            generator.choice([0.5, 1, 2, 3]),
        )
        scheme = parse_mark_scheme(text, question=question, max_points=points)
        get_stated_points(text, question=question)
        assert scheme.criteria
        assert scheme.max_points == pytest.approx(points)
        assert parse_mark_scheme(format_mark_scheme(scheme)) == scheme
        answer = mutate_text(generator.choice(scheme.criteria).text)
        for verdict in apply_rules(scheme, question, answer).verdicts.values():
            assert 0 <= verdict.probability <= 1
            assert all(answer[span.start : span.end] == span.text for span in verdict.evidence)


@pytest.mark.parametrize(
    ("text", "points", "points_by_ids"),
    [
        ("heat (1); light (1); air (1). Max 2 if no mention of fuel.", 3, {"123": 2, "1234": 3, "14": 1}),
        ("heat (1); light (1). Max 1 if the answer says it is cold.", 2, {"12": 2, "123": 1}),
        ("add acid (1), it fizzes (1)\nOR\nheat it (1), mass falls (1)", 2, {"12": 2, "34": 2, "14": 1}),
        (
            "Conclusions:\n- X is best\n- Y is worst\nImprovements:\n- repeat it\n- equal sizes\n- time it\n"
            "Score 3\nThe response draws a conclusion and gives two improvements.\n"
            "Score 2\nTwo of those.\nScore 1\nOne of those.\nScore 0\nNothing.",
            3,
            {"12": 1, "345": 2, "134": 3},
        ),
        ("heat ; A warmth ; R fire ; I light\nair ;\nfuel ;\n[max 2]", 2, {"1": 1, "123": 2}),
        ("F = 12 / 4 1\nF = 3 1\nN 1", 3, {"1": 1, "123": 3}),
    ],
)
def test_met_criteria_earn_the_points_of_the_scheme(text, points, points_by_ids):
    scheme = parse_mark_scheme(text, max_points=points)
    assert not scheme.unparsed_texts
    assert parse_mark_scheme(format_mark_scheme(scheme)) == scheme
    marks = np.arange(points + 1.0)
    for ids, expected in points_by_ids.items():
        assert compute_total(scheme, list(ids), points) == expected
        probabilities = np.array([[float(criterion.id in ids) for criterion in scheme.criteria]])
        assert compute_mark_distribution(scheme, probabilities, marks)[0, expected] == 1


@pytest.mark.parametrize(
    "text",
    [
        "2 points: Proficient. It is text-based and relevant.\n1 point: Limited.\n0 points: No.",
        "Black:\n- warmer\nWhite:\n- cooler\nScore 2: An effect and its data.\nScore 1: One.\nScore 0: No.",
    ],
)
def test_rubric_without_countable_parts_keeps_its_levels(text):
    assert parse_mark_scheme(text, max_points=2).criteria[-1].kind == "level"


def test_final_numbers_of_short_lines_are_not_marks():
    assert get_texts(parse_mark_scheme("Group 1\nPeriod 1", max_points=2)) == ["Group 1", "Period 1"]


def test_cap_on_the_form_of_an_answer_is_unparsed():
    assert parse_mark_scheme(
        "heat (1); light (1). Max 1 without full sentences.", max_points=2
    ).unparsed_texts


@pytest.mark.parametrize(
    "text", ["x = 1;\ny = 2;\nz = 3;", "V is the voltage; R is the resistance", "He left; I stayed at home"]
)
def test_semicolons_and_single_letters_alone_are_plain(text):
    assert parse_mark_scheme(text).is_plain
