"""What a teacher is shown of an alignment, and when it gives cause to doubt a grade."""

from rhema.answer_model.reference_points import split_reference_points
from rhema.domain.grade import Alignment, AlignmentLink
from rhema.grading.classic.alignment import Aligned, Side
from rhema.grading.classic.features import NAMES
from rhema.grading.content_words import extract_content_words, has_lexical_conflict
from rhema.text.spans import Span
from rhema.text.word_masks import get_focus_mask

#: The other kinds also link opposites: "rises" is similar to "falls", and red is of blue's type.
_SAME_MEANING = ("identical", "lemma", "synonym")


def shown(aligned: Aligned, features: list[float]) -> Alignment:
    answer, reference = aligned.answer, aligned.reference

    def word(side: Side, at: int) -> Span:
        return side.text.words[at].span

    def chunk(side: Side, at: int) -> Span:
        kept = side.chunks[at]
        return Span.of(side.text.text, word(side, kept[0]).start, word(side, kept[-1]).end)

    def triple(side: Side, at: int) -> tuple[Span, Span]:
        return word(side, side.triples[at]), word(side, at)

    names = [*NAMES, *(f"focus_{name}" for name in NAMES)]
    return Alignment(
        reference.text.text,
        tuple(
            AlignmentLink(aligned.kinds[ours], (word(answer, ours),), (word(reference, theirs),))
            for ours, theirs in sorted(aligned.tokens.items())
        ),
        tuple(
            AlignmentLink(
                reference.text.chunks[theirs].category, (chunk(answer, ours),), (chunk(reference, theirs),)
            )
            for ours, theirs in sorted(aligned.chunks.items())
        ),
        tuple(
            AlignmentLink(answer.text.words[ours].relation, triple(answer, ours), triple(reference, theirs))
            for ours, theirs in sorted(aligned.triples.items())
        ),
        {name: round(value, 4) for name, value in zip(names, features, strict=False)},
    )


def _unmatched(aligned: Aligned) -> list[Span]:
    """Return the reference's new content words for which the answer has none of the same meaning."""
    matched = {theirs for ours, theirs in aligned.tokens.items() if aligned.kinds[ours] in _SAME_MEANING}
    words = aligned.reference.text.words
    return [words[at].span for at in aligned.reference.kept if words[at].is_content and at not in matched]


def missing(aligned: Aligned) -> tuple[str, ...]:
    """Return the points of the reference that have such a word."""
    made = split_reference_points(aligned.reference.text.text)
    return tuple(
        point.text
        for point, lacks in zip(made, get_focus_mask(made, _unmatched(aligned)), strict=True)
        if lacks
    )


def may_differ(aligned: Aligned) -> bool:
    """Whether a high overlap may hide a wrong answer: a word exchanged, a negation, a number, swapped roles.

    The 13 features see none of these.
    """
    return bool(_unmatched(aligned)) or has_lexical_conflict(
        extract_content_words(aligned.answer.text.text), extract_content_words(aligned.reference.text.text)
    )
