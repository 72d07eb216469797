import random
import textwrap

import pytest

from rhema import InputError
from rhema.text.language import detect_language
from rhema.text.layout import split_paragraphs
from rhema.text.printable import sanitize_terminal_text
from rhema.text.prose import split_blocks
from rhema.text.sentences import split_sentences
from rhema.text.words import find_tokens, find_words


def get_texts(spans):
    return [" ".join(span.text.split()) for span in spans]


@pytest.mark.parametrize(
    "expected",
    [
        ["Ab der 7. Klasse sind z. B. ca. 2 Mio. Kinder betroffen. ", "Das ist viel."],
        ["Phones distract us.", "They cost 3.50 a day, see example.org"],
        ["Mr. Lee of the U.S. Senate is 70. ", "He agrees!! ", "do you?"],
        ['"Why?" she asked. ', 'He said "No." ', "That was that."],
        [
            "Obst liefert viel Vitamin C. ",
            "Deshalb gehört es dazu. ",
            "Das zeigt S. 12. ",
            "Niemand bestreitet es.",
        ],
        ["We need a plan B. ", "It came from John F. Kennedy and J. K. Rowling."],
        ["Seit 1. Januar gilt die neue Regel. ", "Das war mein 3. Besuch im Rathaus."],
        ["Zum 100. Geburtstag kamen viele. ", "Schon Wilhelm II. wollte mehr Schulen bauen."],
        ["Er kam als 2. ins Ziel. ", "Wir lesen z. B. Die Zeit. ", "Ich bin in der 7. ", "Das ist gut."],
        ["It ended after World War II. ", "Schools had 100. ", "Pupils knew it."],
        ["1. Kosten sind wichtig. ", "Am 3. März war es so weit."],
    ],
)
def test_sentences(expected):
    assert get_texts(split_sentences("".join(expected))) == [sentence.strip() for sentence in expected]


def test_words_keep_numbers_and_contractions_whole():
    assert get_texts(find_words("Don't pay 3.50, well-known Mu\u0308ller: 1/2!")) == [
        "Don't",
        "pay",
        "3.50",
        "well-known",
        "Mu\u0308ller",
        "1/2",
    ]


@pytest.mark.parametrize("width", [40, 60, 72, 80, 100, 120])
@pytest.mark.parametrize(("line_end", "between"), [("\n", 2), ("\r\n", 2), ("\r", 3)])
@pytest.mark.parametrize("language", ["en", "de"])
def test_hard_wrapping_gives_the_same_paragraphs(examples, language, width, line_end, between):
    original = [line for line in (examples / f"essay-{language}.txt").read_text("utf-8").splitlines() if line]
    wrapped = [line_end.join(textwrap.wrap(line, width, break_on_hyphens=False)) for line in original]
    assert get_texts(split_paragraphs((line_end * between).join(wrapped))) == original


def test_a_sentence_a_line_is_not_taken_for_wrapping():
    lines = [
        "Cities should drop their bus fares.",
        "Free buses take cars off the road.",
        "That cleans the air.",
    ]
    assert get_texts(split_paragraphs("\n".join(lines))) == lines


def test_only_running_text_is_prose():
    text = (
        "Sam Okoro\nClass 9b\n3.4.2026\nWhy we should drop fares\n\nDear Mayor, buses should be free.\n\n"
        "2. The cost\n\nTickets cost more to sell than they bring in. Sincerely, Sam\n\n"
        "Works Cited\nOde, A. Free buses are better. Harbour Press, 2020."
    )
    assert get_texts(block.span for block in split_blocks(text) if block.kind == "prose") == [
        "buses should be free.",
        "Tickets cost more to sell than they bring in.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "buses should be free\nthey help the poor\nthey clean the air",
        "buses should be free\nthey help the poor\nso i think that buses should be free.",
        "Buses should be free\nThey help the poor\nThey clean the air\nSo buses should be free.",
        "Buses should be free. I sincerely hope you agree.",
        "Die Lage ist ernst. Liebe allein reicht nicht, wir brauchen Geld.",
        "Liebe ist wichtig, denn ohne sie geht es nicht.",
        "Coal is dirty.\nSources of power such as wind are clean.\nWe should use them.",
    ],
)
def test_prose_that_looks_like_something_else(text):
    assert {block.kind for block in split_blocks(text)} == {"prose"}


def test_offsets_slice_to_their_text_and_nothing_is_lost():
    generator = random.Random(1)
    pieces = [
        "Dear Sam,",
        "word " * 9,
        "Das",
        ".",
        "?",
        " ",
        "\n",
        "\r\n",
        "\n\n",
        "😊",
        "\xa0",
        "7.",
        "Sincerely",
        "- ",
    ]
    for _ in range(300):
        text = "".join(generator.choices(pieces, k=generator.randrange(40)))
        for spans in (
            split_paragraphs(text),
            split_sentences(text),
            find_tokens(text),
            [block.span for block in split_blocks(text)],
        ):
            assert all(span.text == text[span.start : span.end] == span.text.strip() for span in spans)
            assert "".join("".join(get_texts(spans)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("i think skool shud start later becuz we are tierd and it is dark", "en"),
        ("Warum schwimmt Eis?", "de"),
        ("Meine Schwester spielt jeden Nachmittag Klavier im Wohnzimmer.", "de"),
        ("Hi", "en"),
        ("", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "Les écoles devraient commencer plus tard, car les élèves sont trop fatigués pour apprendre.",
        "Scholen moeten later beginnen, want leerlingen zijn in de ochtend veel te moe om iets te leren.",
        "Школы должны начинать занятия позже, потому что по утрам ученики устают и плохо учатся.",
        "学校应该晚一点开始上课，因为学生早上太累了，没有办法好好学习。",
    ],
)
def test_another_language_is_refused(text):
    with pytest.raises(InputError, check=lambda error: error.code == "document.unsupported_language"):
        detect_language(text)


def test_sanitize_terminal_text_replaces_escape_sequences():
    assert sanitize_terminal_text("a\x1b[2Jb\nc\x9b") == "a\ufffd[2Jb c\ufffd"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Wir brauchen einen Plan B.", "Sonst scheitern wir."],
        ["His sister got a B.", "Both were happy."],
        ["Es hat 20 °C.", "Kinder frieren nicht."],
        ["Karotten enthalten Vitamin A.", "Milch enthält Kalzium."],
        ["Sie lernen ca. 3 Std. täglich."],
        ["Er schrieb an J. Müller und zitierte 3 J. K. Rowling-Bücher."],
    ],
)
def test_letter_labels_end_a_sentence_but_initials_do_not(sentences):
    assert [span.text for span in split_sentences(" ".join(sentences))] == sentences
