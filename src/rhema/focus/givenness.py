"""Two baselines for focus: every word, and every word that the question does not give."""

from rhema.text.spans import Span
from rhema.text.word_masks import mask_to_spans
from rhema.text.words import find_words


def find_new_words(question: str, answer: str) -> tuple[Span, ...]:
    given = {word.text.casefold() for word in find_words(question)}
    words = find_words(answer)
    return mask_to_spans(answer, words, [word.text.casefold() not in given for word in words])


def find_all_words(question: str, answer: str) -> tuple[Span, ...]:
    words = find_words(answer)
    return mask_to_spans(answer, words, [True] * len(words))
