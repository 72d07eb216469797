"""The two filters of section 8.1, and the 13 features of Table 3."""

from collections import Counter
from collections.abc import Sequence

from rhema.grading.classic.alignment import KINDS, Aligned, Side, align
from rhema.grading.classic.annotation import Annotated
from rhema.text.spans import Span
from rhema.text.word_masks import get_focus_mask

#: In the order of Table 3.
NAMES = (
    "keyword_overlap",
    "target_token_overlap",
    "student_token_overlap",
    "target_chunk_overlap",
    "student_chunk_overlap",
    "target_triple_overlap",
    "student_triple_overlap",
    "token_match",
    "similarity_match",
    "type_match",
    "lemma_match",
    "synonym_match",
    "variety_of_match",
)
_MATCHES = ("identical", "similar", "type", "lemma", "synonym")


def align_new(question: Annotated, answer: Annotated, reference: Annotated) -> Aligned:
    """The givenness filter: align only words that the question does not mention.

    After "A or B?" that would leave nothing to align, so a reference with no new content is not filtered.
    """
    given = {key for word in question.words for key in (word.form, word.lemma)}

    def new(text: Annotated) -> list[int]:
        return [
            at for at, word in enumerate(text.words) if word.form not in given and word.lemma not in given
        ]

    if not any(reference.words[at].is_content for at in new(reference)):
        given.clear()
    return align(Side(answer, new(answer)), Side(reference, new(reference)))


def align_foci(
    answer: Annotated, focus: Sequence[Span], reference: Annotated, reference_focus: Sequence[Span]
) -> Aligned:
    """The focus filter: align only words that are in focus, whether given or not."""

    def side(text: Annotated, spans: Sequence[Span]) -> Side:
        chosen = get_focus_mask([word.span for word in text.words], spans)
        return Side(text, [at for at, is_focus in enumerate(chosen) if is_focus])

    return align(side(answer, focus), side(reference, reference_focus))


def features(aligned: Aligned) -> list[float]:
    """Return a value from 0 to 1 for each of NAMES. A share of nothing is 0."""
    answer, reference = aligned.answer, aligned.reference
    heads = {word.head for word in reference.text.words}
    # A reference of one word has no dependents, and is its own keyword.
    keywords = [at for at in reference.kept if at in heads or reference.text.words[at].head is None]
    kinds = Counter(aligned.kinds.values())
    shares = [
        (len(set(keywords) & set(aligned.tokens.values())), len(keywords)),
        (len(aligned.tokens), len(reference.kept)),
        (len(aligned.tokens), len(answer.kept)),
        (len(aligned.chunks), len(reference.chunks)),
        (len(aligned.chunks), len(answer.chunks)),
        (len(aligned.triples), len(reference.triples)),
        (len(aligned.triples), len(answer.triples)),
        *((kinds[kind], len(aligned.tokens)) for kind in _MATCHES),
        (len(kinds), len(KINDS)),
    ]
    return [part / whole if whole else 0.0 for part, whole in shares]
