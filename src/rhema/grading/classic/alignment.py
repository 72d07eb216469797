"""Stage 2: one-to-one links between the tokens, chunks and triples of an answer and of a reference."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rhema.grading.classic.annotation import Annotated, Word

#: From the best kind of token link to the worst.
KINDS = ("identical", "lemma", "synonym", "type", "similar")
#: The cosine from which two words are similar.
SIMILAR = 0.6
#: A word is offered this many of its matches to either side of its own place. That keeps long texts quick.
_REACH = 8

_KEYS: Sequence[Callable[[Word], Iterable[str]]] = (
    lambda word: (word.form,),
    lambda word: (word.lemma,),
    lambda word: word.senses,
    lambda word: word.types,
)


@dataclass(frozen=True, eq=False)
class Side:
    """A text, and the words of it that a filter lets into the alignment."""

    text: Annotated
    kept: Sequence[int]

    @cached_property
    def chunks(self) -> dict[int, list[int]]:
        """The words that are kept of each chunk that has any."""
        kept = set(self.kept)
        found = ([at for at in chunk.tokens if at in kept] for chunk in self.text.chunks)
        return {number: words for number, words in enumerate(found) if words}

    @cached_property
    def triples(self) -> dict[int, int]:
        """The head of each dependent, where both are kept."""
        kept = set(self.kept)
        heads = {at: self.text.words[at].head for at in self.kept}
        return {at: head for at, head in heads.items() if head is not None and head in kept}


@dataclass(frozen=True, eq=False)
class Aligned:
    answer: Side
    reference: Side
    #: Each leads from an index in the answer to one in the reference. A triple goes by its dependent.
    tokens: dict[int, int]
    chunks: dict[int, int]
    triples: dict[int, int]
    #: For each linked word of the answer, one of KINDS.
    kinds: dict[int, str]


def align(answer: Side, reference: Side) -> Aligned:
    tokens: dict[int, int] = {}
    kinds: dict[int, str] = {}
    for rank, kind in enumerate(KINDS):
        taken = set(tokens.values())
        ours = [at for at in answer.kept if at not in tokens]
        theirs = [at for at in reference.kept if at not in taken]
        pairs = (
            _sharing(answer.text, ours, reference.text, theirs, _KEYS[rank])
            if kind != "similar"
            else _similar(answer.text, ours, reference.text, theirs)
        )
        found = _stable(sorted(pairs, key=lambda pair: _distance(answer.text, reference.text, *pair)))
        tokens |= found
        kinds |= dict.fromkeys(found, kind)
    return Aligned(
        answer,
        reference,
        tokens,
        _chunks(answer, reference, tokens),
        _triples(answer, reference, tokens),
        kinds,
    )


def _stable(ranked: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Both sides rank a link alike. Gale and Shapley's stable matching then takes the best free one."""
    links: dict[int, int] = {}
    taken = set()
    for ours, theirs in ranked:
        if ours not in links and theirs not in taken:
            links[ours] = theirs
            taken.add(theirs)
    return links


def _distance(
    answer: Annotated, reference: Annotated, ours: int, theirs: int
) -> tuple[bool, float, int, int]:
    """Among links of one kind, prefer words with the same head, then words in the same part of the text."""
    one, other = answer.words[ours].head, reference.words[theirs].head
    alike = one is not None and other is not None and answer.words[one].lemma == reference.words[other].lemma
    return not alike, abs(ours / len(answer.words) - theirs / len(reference.words)), ours, theirs


def _sharing(
    answer: Annotated,
    ours: Sequence[int],
    reference: Annotated,
    theirs: Sequence[int],
    keys: Callable[[Word], Iterable[str]],
) -> Iterator[tuple[int, int]]:
    holders = defaultdict(list)
    for at in theirs:
        for key in keys(reference.words[at]):
            holders[key].append(at)
    for at in ours:
        for key in keys(answer.words[at]):
            if found := holders.get(key):
                middle = bisect_left(found, at * len(reference.words) / len(answer.words))
                yield from ((at, other) for other in found[max(0, middle - _REACH) : middle + _REACH])


def _similar(
    answer: Annotated, ours: Sequence[int], reference: Annotated, theirs: Sequence[int]
) -> Iterator[tuple[int, int]]:
    theirs = [at for at in theirs if reference.words[at].is_loose]
    rows = reference.vectors[theirs]
    for at in ours:
        if theirs and answer.words[at].is_loose:
            near = np.flatnonzero(rows @ answer.vectors[at] >= SIMILAR)
            yield from ((at, theirs[place]) for place in near[: 2 * _REACH])


def _chunks(answer: Side, reference: Side, tokens: dict[int, int]) -> dict[int, int]:
    """Link two chunks if more than half of the words that they have between them are linked to each other."""
    ours, theirs = (
        {at: number for number, words in side.chunks.items() for at in words} for side in (answer, reference)
    )
    shared = Counter(
        (ours[one], theirs[other]) for one, other in tokens.items() if one in ours and other in theirs
    )
    shares = {
        (one, other): 2 * count / (len(answer.chunks[one]) + len(reference.chunks[other]))
        for (one, other), count in shared.items()
    }
    return _stable(
        sorted((pair for pair in shares if shares[pair] > 0.5), key=lambda pair: (-shares[pair], pair))
    )


def _triples(answer: Side, reference: Side, tokens: dict[int, int]) -> dict[int, int]:
    """Link two triples if their dependents are linked, their heads are, and the relation is the same."""
    return {
        at: tokens[at]
        for at, head in answer.triples.items()
        if at in tokens
        and head in tokens
        and reference.triples.get(tokens[at]) == tokens[head]
        and answer.text.words[at].relation == reference.text.words[tokens[at]].relation
    }
