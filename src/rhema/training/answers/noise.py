"""Changes to an answer's surface that leave its label as it is."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from rhema.text.spans import Span
from rhema.training.answers.example import Example

_SOUND_ALIKE = {
    "ph": "f", "ie": "i", "ck": "k", "ea": "ee", "ou": "o", "tion": "shun", "c": "k", "y": "i", "v": "f",
    "ä": "e", "ü": "ue", "ö": "oe", "ß": "ss", "h": "", "e": "a",
}  # fmt: skip


def substitute_in_answer(example: Example, pattern: str, change: Callable[[str], str]) -> Example:
    """Change each match in the answer, and move the focus and the evidence along."""
    text = example.answer.answer
    moves: list[tuple[int, int]] = []

    def substitute(match: re.Match[str]) -> str:
        new = change(match[0])
        moves.append((match.end(), len(new) - len(match[0])))
        return new

    def move_offset(offset: int) -> int:
        return offset + sum(shift for end, shift in moves if end <= offset)

    changed = re.sub(pattern, substitute, text)

    def move_spans(spans: tuple[Span, ...] | None) -> tuple[Span, ...] | None:
        return spans and tuple(Span.of(changed, move_offset(s.start), move_offset(s.end)) for s in spans)

    return replace(
        example,
        answer=replace(example.answer, answer=changed),
        focus=move_spans(example.focus),
        criteria=tuple(replace(c, evidence=move_spans(c.evidence)) for c in example.criteria),
    )


def misspell_word(word: str, rng: random.Random) -> str:
    index = rng.randrange(1, len(word) - 1)
    variants = [
        word[:index] + word[index + 1 :],
        word[:index] + word[index + 1] + word[index] + word[index + 2 :],
        word[:index] + word[index] + word[index:],
        re.sub(r"(.)\1", r"\1", word),
        *(word[0] + word[1:].replace(old, new, 1) for old, new in _SOUND_ALIKE.items()),
    ]
    return rng.choice([variant for variant in variants if variant != word])


def add_noise(example: Example, rng: random.Random) -> Example:
    """Now and then, type an answer as a hurried pupil would, or leave out the question as exports do."""
    if rng.random() < 0.12:
        share = rng.choice([0.15, 0.3, 0.6])
        example = substitute_in_answer(
            example, r"[^\W\d_]{4,}", lambda w: misspell_word(w, rng) if rng.random() < share else w
        )
    if rng.random() < 0.15:
        example = substitute_in_answer(example, r"\b[A-ZÄÖÜ](?=[a-zäöü]{2})", str.lower)
    elif rng.random() < 0.01:
        example = substitute_in_answer(example, r"\w+", str.upper)
    if rng.random() < 0.15:
        example = substitute_in_answer(example, r"[.,](?=\s|$)", lambda _: "")
    if example.graded and len(example.answer.answer) > 40 and rng.random() < 0.03:
        example = replace(example, answer=replace(example.answer, question=""), focus=None)
    return example
