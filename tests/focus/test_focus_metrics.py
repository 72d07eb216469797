import random
from itertools import pairwise, product

import pytest

from rhema.focus.givenness import find_new_words
from rhema.focus.metrics import score_focus
from rhema.text.spans import Span
from rhema.text.word_masks import decode_focus_mask, get_focus_mask, mask_to_spans
from rhema.text.words import find_words


def test_scores_of_a_worked_example():
    text = "She lives in Oslo, with Tom."
    true, found = [Span.of(text, 10, 18)], [Span.of(text, 13, 17), Span.of(text, 24, 27)]
    scores = score_focus([(text, true, found), ("Oslo", [Span(0, 4, "Oslo")], [Span(0, 4, "Oslo")])])
    # Two words are rightly in, three rightly out, and two are wrong.
    assert scores.accuracy == pytest.approx(5 / 7)
    assert scores.macro_f1 == pytest.approx((4 / 6 + 6 / 8) / 2)
    assert (scores.span_f1, scores.exact_match) == (2 / 5, 0.5)


def test_givenness_leaves_out_the_words_of_the_question():
    assert [span.text for span in find_new_words("Where does Mia live?", "mia does live in Oslo.")] == [
        "in Oslo"
    ]


@pytest.mark.parametrize("focus", ["-5", "40%", "$3", "90°", "C++"])
def test_a_span_keeps_the_signs_of_its_words(focus):
    text = f"It is {focus}."
    assert [span.text for span in mask_to_spans(text, find_words(text), [False, False, True])] == [focus]


def test_verdicts_survive_the_way_through_spans():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("ab1  ,.-%+$ä😀", k=rng.randrange(30)))
        said = find_words(text)
        chosen = [rng.random() < 0.5 for _ in said]
        assert get_focus_mask(said, mask_to_spans(text, said, chosen)) == chosen


def test_the_chosen_words_are_the_best_of_all_choices():
    def worth(chosen, odds):
        return sum(gain for gain, taken in zip(odds, chosen, strict=True) if taken) - sum(
            a != b for a, b in pairwise(chosen)
        )

    rng = random.Random(0)
    for size in [*range(8)] * 20:
        odds = [rng.gauss(0, 1.5) for _ in range(size)]
        best = max(product((False, True), repeat=size), key=lambda chosen: worth(chosen, odds))
        assert decode_focus_mask(find_words("so " * size), odds, switch=1) == list(best)
