"""Examples as encoder passes, with the rows of their words and points, in batches of similar length."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from rhema.answer_model.inputs import EncoderPass, get_token_ranges, plan_passes
from rhema.answer_model.reference_points import split_reference_points
from rhema.encoder.tokens import Tokenizer
from rhema.text.word_masks import get_focus_mask
from rhema.text.words import find_words
from rhema.training.answers.example import ANY_VERDICT, Example, LabelledCriterion

#: Items are sorted by length within runs of about this many batches.
_BATCHES_PER_SORT = 12


@dataclass(frozen=True)
class EncodedExample:
    example: Example
    encoder_pass: EncoderPass
    #: Empty if the example is not graded. Otherwise it is the first branch, and `criteria` are the others.
    reference: str
    criteria: Sequence[LabelledCriterion]
    #: The token range of each word of the answer, and whether the word is in the focus.
    word_ranges: np.ndarray
    focus_mask: list[bool]
    #: For each of `criteria`, whether each word is evidence. Empty where that is not marked.
    evidence_masks: list[list[bool]]
    #: The token ranges of the reference's points that full marks need, or of those whose coverage is known.
    point_ranges: np.ndarray

    @property
    def token_count(self) -> int:
        return len(self.encoder_pass.sequence.ids)


def encode_example(
    example: Example, tokenizer: Tokenizer, shared_prefix: bool = True, has_teacher_scores: bool = False
) -> EncodedExample | None:
    """Return None for an example that is blank, or too long for one pass."""
    answer = example.answer
    reference = example.closest_reference if example.graded else ""
    criteria = [
        c for c in example.criteria if shared_prefix and (has_teacher_scores or c.verdicts != ANY_VERDICT)
    ]
    hypotheses = [*filter(None, [reference]), *(criterion.text for criterion in criteria)]
    plan = plan_passes(tokenizer, answer.question, answer.answer, hypotheses, answer.context, shared_prefix)
    if not plan.answer.ids or not plan.whole:
        return None
    encoder_pass = plan.passes[0]
    criteria = criteria[: len(encoder_pass.branches) - bool(reference)]
    words = find_words(answer.answer)
    points = [span for span, _ in example.covered] or split_reference_points(reference)
    if example.core and not example.covered:
        points = [
            point
            for point, is_core in zip(points, get_focus_mask(points, example.core), strict=True)
            if is_core
        ]
    return EncodedExample(
        example,
        encoder_pass,
        reference,
        criteria,
        get_token_ranges(plan.answer, words),
        [] if example.focus is None else get_focus_mask(words, example.focus),
        [get_focus_mask(words, criterion.evidence) if criterion.evidence else [] for criterion in criteria],
        get_token_ranges(plan.hypotheses[0], points) if reference else np.zeros((0, 2), np.intp),
    )


def build_batches[Item](
    items: Sequence[Item], get_length: Callable[[Item], int], batch_tokens: int
) -> list[list[Item]]:
    """Batch items of similar length, up to `batch_tokens` with padding, and keep their order roughly."""
    rng, batches = random.Random(0), []
    run_length = _BATCHES_PER_SORT * batch_tokens * len(items) // max(1, sum(map(get_length, items)))
    for run in batched(items, max(1, run_length), strict=False):
        run_batches: list[list[Item]] = [[]]
        for item in sorted(run, key=get_length):
            if run_batches[-1] and (len(run_batches[-1]) + 1) * get_length(item) > batch_tokens:
                run_batches.append([])
            run_batches[-1].append(item)
        batches += rng.sample(run_batches, len(run_batches))
    return batches
