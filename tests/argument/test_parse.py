"""The shipped essay models, through the library."""

import dataclasses
import random
import textwrap

import pytest

import rhema
from rhema.argument.decoding.forest import find_violations
from rhema.text.sentences import split_sentences


@pytest.fixture(params=["en", "de"])
def essay(request, examples):
    return rhema.parse_essay((examples / f"essay-{request.param}.txt").read_text("utf-8"))


def shape(essay):
    return [(c.type, c.stance, c.text.split(), c.confidence) for c in essay.components], essay.relations


def theses(essay):
    return [c.text for c in essay.components if c.type == "major_claim"]


@pytest.mark.model
def test_the_english_example(examples):
    essay = rhema.parse_essay((examples / "essay-en.txt").read_text("utf-8"))
    by_text = {c.text: c for c in essay.components}
    edges = {(r.source, r.target, r.type) for r in essay.relations}
    thesis = by_text["secondary schools should start at nine o'clock"]
    claim = by_text["a later start would help students to learn more"]
    premise = by_text["A tired brain cannot concentrate or remember new material"]
    objection = by_text["a later start would leave too little time for sports and hobbies"]
    assert (essay.language, thesis.type, premise.type) == ("en", "major_claim", "premise")
    assert {(claim.id, thesis.id, "support"), (objection.id, thesis.id, "attack")} <= edges
    assert (premise.id, claim.id, "support") in edges


@pytest.mark.model
def test_an_example_gets_a_whole_graph_and_its_one_point_of_feedback(essay):
    assert not find_violations(essay)
    assert {c.type for c in essay.components} == {"major_claim", "claim", "premise"}
    assert [point.kind for point in essay.feedback] == ["unsupported_claim"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        essay.text = ""


@pytest.mark.model
def test_wrapping_and_line_ends_change_nothing(essay):
    lines = [line for line in essay.text.splitlines() if line]
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(line, 72, break_on_hyphens=False)) for line in lines)
    for text in (wrapped, "\n".join(lines), "\n\n \n\n".join(lines), essay.text.replace(" ", "\xa0")):
        again = rhema.parse_essay(text)
        assert shape(again) == shape(essay)
        assert all(text[c.start : c.end] == c.text for c in again.components)


@pytest.mark.parametrize("separator", [" ", "\n"], ids=["one paragraph", "a sentence a line"])
@pytest.mark.model
def test_other_layouts_keep_the_thesis_and_most_components(essay, separator):
    again = rhema.parse_essay(separator.join(sentence.text for sentence in split_sentences(essay.text)[1:]))
    assert theses(essay)[0] in theses(again)
    assert len({c.text for c in again.components} & {c.text for c in essay.components}) >= 0.75 * len(
        essay.components
    )
    assert any(c.type == "premise" for c in again.components)


@pytest.mark.model
def test_a_result_does_not_depend_on_its_neighbours(essay):
    results = list(rhema.parse_essays(["Buses should be free, because they clean the air.", essay.text] * 2))
    assert [result.id for result in results] == ["1", "2", "3", "4"]
    assert shape(results[1]) == shape(results[3]) == shape(essay)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\n",
        "Hello!",
        "Hi Grandma, thank you for the socks! I hope you are well. See you on Sunday. Love, Tess",
        "The fox crept to the fence. It had rained, and the hens were asleep. Suddenly the dog woke "
        "up, so the fox ran back into the wood. Nobody ever saw it again.",
        "Pancakes\nWhisk two eggs with a cup of milk. Add the flour slowly. The batter should be smooth. Fry "
        "each pancake for two minutes, and serve it warm.",
        "Der Igel wachte auf. Er hatte Hunger, deshalb lief er zum Apfelbaum. Dort traf er eine Maus, und "
        "sie frühstückten zusammen.",
        "Kartoffelsuppe\nDie Kartoffeln schälen. Zwanzig Minuten in Brühe kochen. Die Suppe sollte "
        "nicht zu dick sein. Mit Petersilie servieren.",
    ],
)
@pytest.mark.model
def test_no_thesis_is_invented(text):
    assert not theses(rhema.parse_essay(text))


@pytest.mark.model
def test_headings_salutations_and_sources_are_no_components():
    before = "Sam Okoro\nClass 9b\nCities should drop fares\nDear Principal, "
    body = "I believe that buses should be free. Free buses take cars off the road, so the air gets cleaner."
    after = "\nSincerely, Sam\nWorks Cited\nOde, A. Free buses are better for everyone. Harbour Press, 2020."
    essay = rhema.parse_essay(before + body + after)
    assert theses(essay) == ["buses should be free"]
    assert all(len(before) <= c.start and c.end <= len(before + body) for c in essay.components)


@pytest.mark.model
def test_the_end_of_a_long_paragraph_is_read(examples):
    reasons = " ".join(
        sentence.text for sentence in split_sentences((examples / "essay-en.txt").read_text("utf-8"))[4:-1]
    )
    essay = rhema.parse_essay(
        " ".join([reasons] * 10) + " In conclusion, I believe that school must start later."
    )
    assert len(essay.text.split()) > 1500
    assert theses(essay)[-1] == "school must start later"
    assert not find_violations(essay)


@pytest.mark.model
def test_a_span_keeps_its_closing_quotation_mark_and_per_cent_sign():
    essay = rhema.parse_essay(
        'Buses should be free. Our mayor calls the fares "a tax on the poor." Free buses cut traffic by 20%.'
    )
    assert [c.text[-6:] for c in essay.components] == ["e free", 'poor."', "by 20%"]


@pytest.mark.model
def test_odd_text_gives_a_valid_graph():
    chance = random.Random(0)
    pieces = [
        "Great 😊 ",
        "Cities should drop fares.",
        " because it is fair",
        "\r\n",
        "\x00",
        "\ud83d",
        "</s>",
        "\u200b",
        " e\u0301 ",
        "\xad",
    ]
    for _ in range(12):
        text = "".join(chance.choices(pieces, k=20))
        essay = rhema.parse_essay(text, language=chance.choice(["en", "de"]))
        assert essay.text == text
        assert not find_violations(essay)


@pytest.mark.model
def test_a_refused_text_does_not_cost_the_others():
    french = (
        "Les écoles devraient commencer plus tard, car les élèves sont trop fatigués le matin pour apprendre."
    )
    first, second, third = rhema.parse_essays(
        [french, "word " * 50_001, "Buses should be free, because they clean the air."]
    )
    assert "not in English or German" in first.error
    assert "50,000 words" in second.error
    assert theses(third) == ["Buses should be free"]
    with pytest.raises(rhema.InputError):
        rhema.parse_essay(french)
