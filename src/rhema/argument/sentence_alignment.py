"""Links between the sentences of two drafts. A split or a merge gives one sentence several links."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import chain, product

from rhema.text.words import find_words

#: The indexes of an old and a new sentence.
type Link = tuple[int, int]

# Tuned on the odd-numbered writers of ArgRewrite: see benchmarks/draft_alignment.py.
MIN_SIMILARITY = 0.4
MIN_NEIGHBOUR_SIMILARITY = 0.2
MIN_SPLIT_COVERAGE = 0.4

_STEM_LENGTH = 5
#: A stem that more pairs of sentences share proposes no links, which keeps the time linear.
_MAX_PAIRS_PER_STEM = 100
_MAX_SPLIT_LENGTH = 3


def align_sentences(old: Sequence[str], new: Sequence[str]) -> list[Link]:
    """Link identical sentences, then similar ones, then their neighbours, then splits and merges."""
    aligner = _Aligner(old, new)
    aligner.link_identical()
    aligner.link_similar()
    aligner.link_neighbours()
    for _ in range(_MAX_SPLIT_LENGTH - 1):
        aligner.link_splits_and_merges()
    return sorted(aligner.links)


class _Aligner:
    """Each attribute but `links` is a pair, for the old and the new draft."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.links: list[Link] = []
        self._texts = [[" ".join(text.split()) for text in draft] for draft in (old, new)]
        self._stems = [
            [{word.text.casefold()[:_STEM_LENGTH] for word in find_words(text)} for text in draft]
            for draft in (old, new)
        ]
        self._partners: list[dict[int, list[int]]] = [{}, {}]
        counts = Counter(chain.from_iterable(chain(*self._stems)))
        self._weights = {stem: math.log(2 + (len(old) + len(new)) / count) for stem, count in counts.items()}

    def _add_link(self, link: Link) -> None:
        self.links.append(link)
        for side in (0, 1):
            self._partners[side].setdefault(link[side], []).append(link[1 - side])

    def _is_unlinked(self, side: int, index: int) -> bool:
        return 0 <= index < len(self._texts[side]) and index not in self._partners[side]

    def _is_available(self, link: Link) -> bool:
        return self._is_unlinked(0, link[0]) and self._is_unlinked(1, link[1])

    def _sum_weights(self, stems: set[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, stems))

    def _compute_similarity(self, link: Link) -> float:
        old, new = self._stems[0][link[0]], self._stems[1][link[1]]
        return self._sum_weights(old & new) / math.sqrt(self._sum_weights(old) * self._sum_weights(new) or 1)

    def _link_best_first(self, candidates: set[Link], threshold: float) -> None:
        for score, link in sorted((-self._compute_similarity(link), link) for link in candidates):
            if -score >= threshold and self._is_available(link):
                self._add_link(link)

    def link_identical(self) -> None:
        old_indexes = defaultdict[str, deque[int]](deque)
        for index, text in enumerate(self._texts[0]):
            old_indexes[text].append(index)
        for index, text in enumerate(self._texts[1]):
            if old_indexes[text]:
                self._add_link((old_indexes[text].popleft(), index))

    def link_similar(self) -> None:
        postings = defaultdict[str, tuple[list[int], list[int]]](lambda: ([], []))
        for side, draft in enumerate(self._stems):
            for index, stems in enumerate(draft):
                for stem in stems if self._is_unlinked(side, index) else ():
                    postings[stem][side].append(index)
        pairs = (
            product(old, new) for old, new in postings.values() if len(old) * len(new) <= _MAX_PAIRS_PER_STEM
        )
        self._link_best_first(set(chain.from_iterable(pairs)), MIN_SIMILARITY)

    def link_neighbours(self) -> None:
        anchors = [(-1, -1), (len(self._texts[0]), len(self._texts[1])), *self.links]
        while anchors:
            link_count = len(self.links)
            candidates = ((old + step, new + step) for old, new in anchors for step in (-1, 1))
            self._link_best_first(set(filter(self._is_available, candidates)), MIN_NEIGHBOUR_SIMILARITY)
            anchors = self.links[link_count:]

    def link_splits_and_merges(self) -> None:
        """Link a sentence to its neighbour's partner, if that has words of it that the neighbour lacks."""
        for side, draft in enumerate(self._stems):
            for index, stems in enumerate(draft):
                if not self._is_unlinked(side, index):
                    continue
                coverages = []
                for partner in chain(*(self._partners[side].get(index + step, ()) for step in (-1, 1))):
                    covered = (draft[other] for other in self._partners[1 - side][partner])
                    remainder = self._stems[1 - side][partner].difference(*covered)
                    scale = math.sqrt(self._sum_weights(stems) * self._sum_weights(remainder) or 1)
                    coverages.append((self._sum_weights(stems & remainder) / scale, partner))
                coverage, partner = max(coverages, default=(0, 0))
                if coverage >= MIN_SPLIT_COVERAGE:
                    self._add_link((partner, index) if side else (index, partner))
