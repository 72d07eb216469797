"""The shipped models on essays as pupils write them."""

from pathlib import Path

import pytest

import rhema
from rhema.argument.parts import get_sides, get_thesis

pytestmark = pytest.mark.model
ESSAY_DIRECTORY = Path(__file__).parents[1] / "data" / "essays"


def read_essay_text(name):
    return (ESSAY_DIRECTORY / name).read_text("utf-8")


def test_arguments_of_a_dialectical_essay_are_on_their_own_sides():
    essay = rhema.parse_essay(read_essay_text("eroerterung.txt"))
    assert "nicht verboten werden" in get_thesis(essay).text
    sides = get_sides(essay)
    expected = {
        "ablenken": "attack",
        "Cybermobbing": "attack",
        "Notfall": "support",
        "lernen kann": "support",
    }
    actual = {word: sides[c.id] for word in expected for c in essay.components if word in c.text}
    assert actual == expected


@pytest.mark.parametrize("separator", ["\n\n", " "], ids=["paragraphs", "one paragraph"])
def test_only_the_bare_claim_is_unsupported(separator):
    header, title, *paragraphs = read_essay_text("uniforms.txt").split("\n\n")
    essay = rhema.parse_essay("\n\n".join([header, title, separator.join(paragraphs)]))
    (point,) = (point for point in essay.feedback if point.kind == "unsupported_claim")
    assert "uniforms are bad for learning" in point.message
    assert essay.strengths


def test_lines_without_full_stops_have_claims():
    essay = rhema.parse_essay(read_essay_text("no-full-stops.txt"))
    assert "buses should be free" in get_thesis(essay).text
    reasons = " ".join(c.text for c in essay.components if c.type != "major_claim")
    assert "air cleaner" in reasons and "get to work" in reasons
    assert any(component.type == "claim" for component in essay.components)
