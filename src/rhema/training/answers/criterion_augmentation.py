"""More criteria for the answers at hand, and longer answers and passages with known verdicts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rhema.answer_model.network import CONTRADICTED, MET
from rhema.answer_model.reference_points import split_reference_points
from rhema.domain.labelled_answer import CORRECT, WRONG
from rhema.text.spans import Span
from rhema.text.word_masks import get_focus_mask
from rhema.training.answers.example import ANY_VERDICT, Example, LabelledCriterion
from rhema.training.answers.splits import group_examples_by_question

_MAX_POINT_COUNT = 3
_PEER_WORD_COUNTS = range(3, 20)
_MAX_MERGED_WORD_COUNT = 140


def add_derived_criteria(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Add the reference's points, and a classmate's answer, as criteria for the teacher model to label."""
    for group in group_examples_by_question(examples).values():
        peers = [e.answer.answer for e in group if len(e.answer.answer.split()) in _PEER_WORD_COUNTS]
        for example in group:
            criteria = example.criteria or _derive_point_criteria(example, rng)
            if (
                example.answer.question
                and len(peers) > 3
                and (peer := rng.choice(peers)) != example.answer.answer
            ):
                criteria += (LabelledCriterion(peer),)
            yield replace(example, criteria=criteria)


def _derive_point_criteria(example: Example, rng: random.Random) -> tuple[LabelledCriterion, ...]:
    points = split_reference_points(example.closest_reference)
    if len(points) < 2 or not example.answer.question:
        return ()
    criteria = []
    for point, is_core in zip(points, get_focus_mask(points, example.core or ()), strict=True):
        verdicts = ANY_VERDICT
        if is_core and example.labels == CORRECT:
            verdicts = frozenset({MET})
        elif example.labels <= WRONG - {"contradictory"}:
            verdicts = ANY_VERDICT - {MET}
        criteria.append(LabelledCriterion(point.text, verdicts))
    return tuple(rng.sample(criteria, min(len(criteria), _MAX_POINT_COUNT)))


def merge_answers(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Join answers to one question into a long one, in which a point stands among much else."""
    for group in group_examples_by_question(e for e in examples if e.criteria and e.answer.question).values():
        for _ in range(min(len(group) * 2 // 3, 14) if len(group) > 3 else 0):
            # Answers that meet few criteria are preferred, or the long answers would meet nearly all.
            ranked = sorted(
                group,
                key=lambda e: (
                    rng.random() + sum(c.verdicts == {MET} for c in e.criteria) / len(e.criteria) / 2
                ),
            )
            merged = _merge_examples(rng.sample(ranked[:4], rng.randint(2, 4)))
            if len(merged.answer.answer.split()) <= _MAX_MERGED_WORD_COUNT:
                yield merged


def _merge_examples(parts: Sequence[Example]) -> Example:
    text, starts = "", []
    for part in parts:
        starts.append(len(text))
        text += part.answer.answer + (" " if part.answer.answer.endswith((".", "!", "?")) else ". ")
    criteria = []
    for versions in zip(*(part.criteria for part in parts), strict=False):
        verdicts = frozenset().union(*(version.verdicts for version in versions))
        evidence = tuple(
            Span.of(text, start + span.start, start + span.end)
            for start, part, version in zip(starts, parts, versions, strict=True)
            if version.verdicts & {MET, CONTRADICTED}
            for span in version.evidence or [Span.of(part.answer.answer, 0, len(part.answer.answer))]
        )
        # A point that is both made and contradicted keeps both verdicts, for the teacher model to decide.
        criteria.append(
            LabelledCriterion(versions[0].text, verdicts & {MET, CONTRADICTED} or verdicts, evidence or None)
        )
    answer = replace(parts[0].answer, answer=text.strip(), reference=())
    return Example(answer, source="merged", criteria=tuple(criteria))


def lengthen_context(example: Example, passages: Sequence[str], rng: random.Random) -> Example:
    """Put the example's passage among others, so that the model learns to read long ones."""
    texts = [*rng.sample(passages, min(len(passages), rng.randint(1, 6))), example.answer.context]
    rng.shuffle(texts)
    return replace(example, answer=replace(example.answer, context="\n".join(dict.fromkeys(texts))))
