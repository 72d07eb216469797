"""Argument component candidates, or ACCs: section 4.1.1 and Table 2.

The paper's rules are stated on a constituency tree. Here S, SBAR and PP are read off a dependency parse.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from rhema.argument.classic.lexicons import CONNECTIVES, phrases_at
from rhema.argument.classic.reading import Reading, Sentence

if TYPE_CHECKING:
    from spacy.tokens import Token

SUBORDINATE = frozenset({"advcl", "relcl", "ccomp"})
_CLAUSAL = SUBORDINATE | {"xcomp", "acl", "csubj", "csubjpass", "pcomp", "parataxis", "conj"}
_PREPOSITIONAL = frozenset({"prep", "agent"})


@dataclass(frozen=True)
class Acc:
    """The tokens `left` to `right` of a sentence. The end is exclusive."""

    sentence: Sentence
    left: int
    right: int

    @cached_property
    def start(self) -> int:
        return self.sentence.places[self.left][0]

    @cached_property
    def end(self) -> int:
        return self.sentence.places[self.right - 1][1]

    @cached_property
    def words(self) -> list[str]:
        return self.sentence.words[self.left : self.right]

    @cached_property
    def tags(self) -> list[str]:
        return self.sentence.tags[self.left : self.right]

    @cached_property
    def marks(self) -> int:
        return sum(self.sentence.marks[self.left : self.right])

    @property
    def before(self) -> list[str]:
        return self.sentence.words[: self.left]

    def overlaps(self, other: Acc) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Clause:
    """An S node."""

    head: Token
    left: int
    right: int


def candidates(reading: Reading) -> list[Acc]:
    """Combine each left boundary of a clause with each right boundary after it. They are in text order."""
    found = []
    for sentence in reading.sentences:
        bounds = {
            (left, right)
            for clause in clauses(sentence)
            for rights in [set(right_boundaries(sentence, clause))]
            for left in left_boundaries(sentence, clause)
            for right in rights
            if left < right
        }
        found += [Acc(sentence, *pair) for pair in sorted(bounds)]
    return found


def clauses(sentence: Sentence) -> Iterator[Clause]:
    """Yield the subtree of the root and of each clausal verb, and its part before a coordinated clause."""
    for head in sentence.parse:
        if head.dep_ != "ROOT" and not (head.dep_ in _CLAUSAL and head.pos_ in ("VERB", "AUX")):
            continue
        lefts, rights = [head.left_edge.i], [head.right_edge.i + 1]
        for child in head.children:
            if child.i < head.i and child.dep_ in ("mark", "ccomp"):
                # "that" and "because" stand outside their S. A ccomp on the left is a clause before a comma.
                after = child.right_edge.i + 1
                lefts.append(after + (sentence.words[after] in ",;:"))
            elif child.dep_ == "cc" or (
                child.dep_ in ("conj", "parataxis") and child.pos_ in ("VERB", "AUX")
            ):
                rights += [child.left_edge.i] * (child.i > head.i)
        yield from (Clause(head, left, right) for left in lefts for right in rights if left < right)


def left_boundaries(sentence: Sentence, clause: Clause) -> Iterator[int]:
    """Table 2(a)."""
    words = sentence.words[: clause.right]
    yield clause.left  # Rule 1: where the S begins.
    for connective in phrases_at(CONNECTIVES, words, clause.left):  # Rule 2: after it, and its comma.
        after = clause.left + len(connective)
        yield after + (words[after : after + 1] == [","])
    # Rule 4: after each comma. That takes in rule 3, after each comma that is a child of the S.
    yield from (i + 1 for i in range(clause.left, clause.right) if words[i] == ",")


def right_boundaries(sentence: Sentence, clause: Clause) -> Iterator[int]:
    """Table 2(b)."""
    end = _before_punctuation(sentence, clause.right)
    yield end  # Rule 5: where the S ends, or before its closing punctuation.
    if not end:
        return
    last = sentence.parse[end - 1]
    for node in (last, *last.ancestors):  # The nodes that the S ends in, from the deepest (footnote 1).
        if node.i == clause.head.i:
            break
        if node.dep_ in SUBORDINATE or node.dep_ in _PREPOSITIONAL:  # Rule 6: an SBAR. Rule 7: a PP.
            yield _before_punctuation(sentence, node.left_edge.i)


def _before_punctuation(sentence: Sentence, end: int) -> int:
    """A closing bracket or quotation mark stays with the words that it closes."""
    while end and sentence.marks[end - 1] and not _closes(sentence.words, end - 1):
        end -= 1
    return end


def _closes(words: list[str], at: int) -> bool:
    paired = words[at] == '"' and words[:at].count('"') % 2 == 1
    return words[at] in (")", "%") or (paired and words[at - 1] not in ".!?")
