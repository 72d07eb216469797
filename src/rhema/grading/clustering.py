"""Groups of answers with the same content, so that the teacher can mark them together."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from rhema.grading.adaptation import Indices
from rhema.grading.content_words import ContentWords, compute_word_overlap, has_lexical_conflict
from rhema.grading.similarity import Matrix

MIN_PARAPHRASE_SIMILARITY = 0.7
MIN_WORD_OVERLAP = 0.7

# These limits make the cost of each answer constant.
_MAX_GROUP_SIZE = 40
_MAX_PARAPHRASE_LEADERS = 64
_MAX_CANDIDATES = 4
_INDEXED_STEM_COUNT = 3


def cluster_answers(
    contents: Sequence[ContentWords],
    partition_keys: Sequence[Hashable],
    allows_paraphrase: Sequence[bool],
    vectors: Matrix,
    copy_counts: Indices,
) -> list[int]:
    """Return the group number of each distinct answer. The largest group is 1.

    Only answers with equal `partition_keys` share a group. Their words may differ only if
    `allows_paraphrase` is true for both.
    """
    counts = copy_counts.tolist()
    partitions: dict[Hashable, list[int]] = defaultdict(list)
    # Frequent and short answers come first, and so become the leaders of their groups.
    order = sorted(
        range(len(contents)), key=lambda row: (-counts[row], len(contents[row].words), contents[row].words)
    )
    for row in order:
        partitions[partition_keys[row], contents[row].facts].append(row)
    groups = [
        group
        for rows in partitions.values()
        for group in _cluster_partition(rows, contents, allows_paraphrase, vectors)
    ]
    groups.sort(key=lambda rows: (-sum(counts[row] for row in rows), min(rows)))
    numbers = {row: number for number, group in enumerate(groups, 1) for row in group}
    return [numbers[row] for row in range(len(contents))]


def _cluster_partition(
    rows: list[int], contents: Sequence[ContentWords], allows_paraphrase: Sequence[bool], vectors: Matrix
) -> list[list[int]]:
    """Add each answer to the first group whose leader matches it, unless it conflicts with a member."""
    frequencies = Counter(stem for row in rows for stem in contents[row].stems)
    groups: list[list[int]] = []
    groups_by_stems: dict[Hashable, list[list[int]]] = defaultdict(list)
    paraphrase_groups: list[list[int]] = []
    leader_vectors = np.empty((_MAX_PARAPHRASE_LEADERS, vectors.shape[1]), np.float32)
    for row in rows:
        content = contents[row]
        rarest_stems = sorted(content.stems, key=lambda stem: (frequencies[stem], stem))[:_INDEXED_STEM_COUNT]
        index_keys: list[Hashable] = [content.stems, *rarest_stems]
        candidates = [
            group
            for key in index_keys
            for group in groups_by_stems[key][-_MAX_CANDIDATES:]
            if _has_same_words(content, contents[group[0]])
        ]
        if allows_paraphrase[row]:
            similarities = leader_vectors[: len(paraphrase_groups)] @ vectors[row]
            nearest = np.argsort(-similarities, kind="stable")[:_MAX_CANDIDATES]
            candidates += [
                paraphrase_groups[i] for i in nearest if similarities[i] >= MIN_PARAPHRASE_SIMILARITY
            ]
        for group in candidates:
            if len(group) < _MAX_GROUP_SIZE and not any(
                has_lexical_conflict(content, contents[member]) for member in group
            ):
                group.append(row)
                break
        else:
            groups.append([row])
            for key in index_keys:
                groups_by_stems[key].append(groups[-1])
            if allows_paraphrase[row] and len(paraphrase_groups) < _MAX_PARAPHRASE_LEADERS:
                leader_vectors[len(paraphrase_groups)] = vectors[row]
                paraphrase_groups.append(groups[-1])
    return groups


def _has_same_words(first: ContentWords, second: ContentWords) -> bool:
    """A few words may be added, but none substituted: a substitution could be "falls" for "rises"."""
    is_nested = first.stems <= second.stems or second.stems <= first.stems
    return is_nested and bool(first.words) and compute_word_overlap(first, second) >= MIN_WORD_OVERLAP
