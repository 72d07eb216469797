"""Corrections of an essay's map and parts."""

import random

import pytest

from rhema import Essay, InputError
from rhema.argument.decoding.forest import find_violations
from rhema.argument.editing import Correction, PartCorrection, correct_component, correct_part
from rhema.argument.parts import find_part
from rhema.domain.essay import PART_TYPES

TEXT = "🙂 Start later. We learn\r\nmore. We sleep more. Sport suffers. Days get short. Start later."


@pytest.fixture
def essay():
    built = Essay("a", "en", TEXT)
    for fields in [
        {"type": "major_claim", "words": "Start later", "start": 0},
        {"type": "claim", "words": "We learn more"},
        {"type": "premise", "words": "We sleep more", "target": "c2"},
        {"type": "claim", "words": "Sport suffers", "side": "attack"},
        {"type": "premise", "words": "Days get short", "target": "c4"},
    ]:
        built = correct_component(built, Correction(**fields))
    return built


def get_edges(essay):
    return [(edge.source, edge.type, edge.target) for edge in essay.relations]


def test_words_are_found_at_selection_however_spaced(essay):
    assert essay.components[1].text == "We learn\r\nmore"
    start = TEXT.rindex("Start later")
    corrected = correct_component(essay, Correction(type="major_claim", words="Start later", start=start))
    assert corrected.components[-1].start == start


def test_edge_can_be_moved_and_reversed(essay):
    moved = correct_component(essay, Correction(component="c3", type="premise", side="attack", target="c4"))
    assert ("c3", "attack", "c4") in get_edges(moved) and len(moved.relations) == len(essay.relations)


def test_removal_keeps_ids_and_sides(essay):
    corrected = correct_component(essay, Correction(component="c4", type=None))
    assert get_edges(corrected) == [("c2", "support", "c1"), ("c3", "support", "c2"), ("c5", "attack", "c1")]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"component": "c9", "type": None}, "unknown_component"),
        ({"component": "c2", "type": "premise", "target": "c3"}, "cycle"),
        ({"component": "c2", "type": "premise"}, "target_required"),
        ({"type": "claim", "words": "sleep more. Sport"}, "words_overlap"),
        ({"type": "claim", "words": "Start earlier"}, "words_not_found"),
        ({"type": "claim", "words": "Start later"}, "words_ambiguous"),
    ],
)
def test_invalid_correction_names_its_cause(essay, fields, code):
    with pytest.raises(InputError) as error:
        correct_component(essay, Correction(**fields))
    assert error.value.code == f"editing.{code}"


def test_map_and_feedback_follow_corrected_part(essay):
    assert "unanswered_counter_argument" in [point.kind for point in essay.feedback]
    corrected = correct_part(essay, PartCorrection(type="rebuttal", words="Days get short."))
    assert ("c5", "attack", "c4") in get_edges(corrected)
    assert "unanswered_counter_argument" not in [point.kind for point in corrected.feedback]


def test_random_corrections_apply_and_keep_map_and_parts_consistent(essay):
    rng, words = random.Random(1), TEXT.split()[1:]
    for _ in range(40):
        current = essay
        for _ in range(3):
            ids = [component.id for component in current.components]
            if ids and rng.random() < 0.5:
                id, type = rng.choice(ids), rng.choice(["major_claim", "claim", None])
                correction = Correction(component=id, type=type, side=rng.choice(["support", "attack"]))
                current = correct_component(current, correction)
                assert {c.id: c.type for c in current.components}.get(id) == type
                assert {c.id for c in current.components} | {id} == set(ids)
            else:
                index, type = rng.randrange(len(words)), rng.choice(PART_TYPES)
                selected = words[index : index + rng.randint(1, 4)]
                current = correct_part(current, PartCorrection(type=type, words=" ".join(selected), start=0))
                assert (type, selected) in [(part.type, part.text.split()) for part in current.parts]
            assert not find_violations(current)
            assert all(find_part(current, component) for component in current.components)
