"""The clauses of an answer, and their lexical overlap with a statement."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rhema.grading.content_words import extract_content_words
from rhema.text.spans import Span

_BOUNDARY = re.compile(
    r"[;\n+&]|[,.](?!\d)|\b(?:and|so|because|but|whereas|while|then|also|und|sowie|weil|aber|dann)\b",
    re.IGNORECASE,
)
#: A clause supports a statement if they share this many trigrams, and half as many as the best clause does.
_MIN_SHARED_TRIGRAMS = 4


def split_clauses(span: Span) -> list[Span]:
    """Split `span` into clauses and list items, without the punctuation and conjunctions between them."""
    boundaries = [match.span() for match in _BOUNDARY.finditer(span.text)]
    starts, ends = [0, *(end for _, end in boundaries)], [*(start for start, _ in boundaries), len(span.text)]
    clauses = []
    for start, end in zip(starts, ends, strict=True):
        text = span.text[start:end].strip()
        if text and not (text.isdigit() and span.text[end : end + 1] == "."):  # "2." numbers a list item.
            offset = span.start + span.text.index(text, start)
            clauses.append(Span(offset, offset + len(text), text))
    return clauses


def count_clauses(text: str) -> int:
    """Return the number of clauses in `text`, at least 1."""
    return max(1, len(split_clauses(Span(0, len(text), text))))


@lru_cache(maxsize=1024)
def extract_trigrams(text: str) -> frozenset[str]:
    """Return the character trigrams of the content words. They match inflections, compounds and typos."""
    words = (f" {stem.casefold()} " for stem in extract_content_words(text).stems)
    return frozenset(word[index : index + 3] for word in words for index in range(len(word) - 2))


def narrow_evidence(evidence: Sequence[Span], trigrams: frozenset[str]) -> tuple[Span, ...]:
    """Keep the clauses of `evidence` that share most `trigrams`, or all of it if none shares enough."""
    clauses = [clause for span in evidence for clause in split_clauses(span)]
    counts = [len(trigrams & extract_trigrams(clause.text)) for clause in clauses]
    minimum = max(_MIN_SHARED_TRIGRAMS, max(counts, default=0) / 2)
    kept = [clause for clause, count in zip(clauses, counts, strict=True) if count >= minimum]
    return tuple(kept if 0 < len(kept) < len(clauses) else evidence)
