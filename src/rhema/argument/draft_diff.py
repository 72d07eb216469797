"""Second drafts: pairing by pupil, the revisions, and the status of the earlier feedback."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from rhema.argument.sentence_alignment import Link, align_sentences
from rhema.domain.essay import Essay, Feedback, FeedbackStatus, Revision
from rhema.domain.submission_name import get_display_name, get_student_name, parse_submission_name
from rhema.errors import Failure
from rhema.i18n import Message
from rhema.text.layout import split_paragraphs
from rhema.text.sentences import split_sentences
from rhema.text.spans import Span

#: As in "ann_draft2" or "Ann (final)". A bare number may identify the pupil, so it does not count.
_DRAFT_MARKER = re.compile(
    r"\b(?:(?:first |second |erste\w? |zweite\w? )?(?:draft|entwurf|fassung|version"
    r"|rev(?:ised|ision)?|v(?= ?\d))(?: ?\d\b)?|final|neu|new|überarbeitet)\b"
)


def _get_submitter(id: str) -> Hashable:
    submission = parse_submission_name(id)
    return (submission.student, submission.number) if submission else id


def _get_name_key(id: str) -> Hashable:
    words = " ".join(re.findall(r"[^\W_]+", get_display_name(id).casefold()))
    return tuple(_DRAFT_MARKER.sub("", words).split())


#: The strictest first. Moodle numbers the participants anew for each assignment.
_PAIRING_KEYS: tuple[Callable[[str], Hashable], ...] = (
    str,
    _get_submitter,
    lambda id: (get_display_name(id), id.rpartition("/")[2]),
    _get_name_key,
)


def pair_drafts(previous_ids: Sequence[str], ids: Sequence[str]) -> list[int | None]:
    """For each of `ids`, return the index of its draft in `previous_ids`, or None unless it is unique."""
    if len(previous_ids) == len(ids) == 1:
        students = {get_student_name(id) for id in (*previous_ids, *ids)} - {None}
        return [0 if len(students) < 2 else None]
    pairs: dict[int, int] = {}
    for get_key in _PAIRING_KEYS:
        groups = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], []))
        for side, side_ids in enumerate((previous_ids, ids)):
            for index, id in enumerate(side_ids):
                groups[get_key(id)][side].append(index)
        pairs = {new[0]: old[0] for old, new in groups.values() if len(old) == len(new) == 1} | pairs
    return [pairs.get(index) for index in range(len(ids))]


def find_revisions(old_text: str, new_text: str) -> tuple[Revision, ...]:
    """Return the changed sentences in the new draft's order. A deletion follows the sentence before it."""
    old, new = split_sentences(old_text), split_sentences(new_text)
    links = align_sentences([span.text for span in old], [span.text for span in new])
    unmoved_links, new_indexes = _find_longest_monotonic(links), dict(links)
    revisions: list[tuple[int, Revision]] = []
    for old_index, new_index in links:
        if old[old_index].text.split() != new[new_index].text.split():
            revisions.append((new_index, Revision("modified", old[old_index], new[new_index])))
        elif (old_index, new_index) not in unmoved_links:
            revisions.append((new_index, Revision("moved", old[old_index], new[new_index])))
    linked_indexes = {new_index for _, new_index in links}
    revisions += [(i, Revision("added", None, span)) for i, span in enumerate(new) if i not in linked_indexes]
    position = -1
    for index, span in enumerate(old):
        position = new_indexes.get(index, position)
        if index not in new_indexes:
            revisions.append((position, Revision("deleted", span, None)))
    return tuple(revision for _, revision in sorted(revisions, key=lambda item: item[0]))


def _find_longest_monotonic(links: list[Link]) -> set[Link]:
    """Return the longest subsequence of the sorted `links` whose new indexes do not decrease."""
    tails: list[Link] = []
    predecessors: dict[Link, Link | None] = {}
    for link in links:
        length = bisect_right(tails, link[1], key=lambda tail: tail[1])
        predecessors[link] = tails[length - 1] if length else None
        tails[length : length + 1] = [link]
    result, last = set(), tails[-1] if tails else None
    while last:
        result.add(last)
        last = predecessors[last]
    return result


def review_feedback(previous: Essay, essay: Essay) -> tuple[FeedbackStatus, ...]:
    """Return the status of each of `previous.feedback`.

    A point is addressed if the paragraph that it is about has changed, and `essay` no longer gets that point.
    """
    old, new = split_sentences(previous.text), split_sentences(essay.text)
    links = align_sentences([span.text for span in old], [span.text for span in new])
    old_paragraphs, new_paragraphs = split_paragraphs(previous.text), split_paragraphs(essay.text)

    def is_open(point: Feedback) -> bool:
        repeated_points = [other for other in essay.feedback if other.kind == point.kind]
        old_spans = _get_spans(previous, [point])
        if not old_spans:
            return bool(repeated_points) or previous.text.split() == essay.text.split()
        new_spans = [new[new_index] for old_index, new_index in links if _overlaps(old[old_index], old_spans)]
        if any(not other.components for other in repeated_points):
            return True
        is_repeated = any(_overlaps(span, new_spans) for span in _get_spans(essay, repeated_points))
        old_words, new_words = (
            [paragraph.text.split() for paragraph in paragraphs if _overlaps(paragraph, spans)]
            for paragraphs, spans in ((old_paragraphs, old_spans), (new_paragraphs, new_spans))
        )
        return is_repeated or (old_words == new_words and not is_followed_by_addition(new_spans))

    def is_followed_by_addition(spans: list[Span]) -> bool:
        """Support may also come in a new paragraph, directly after the unchanged one."""
        end = max((paragraph.end for paragraph in new_paragraphs if _overlaps(paragraph, spans)), default=0)
        index = bisect_right(new, end, key=lambda sentence: sentence.end)
        return index < len(new) and all(new_index != index for _, new_index in links)

    return tuple(
        FeedbackStatus(point.kind, point.message, "open" if is_open(point) else "addressed")
        for point in previous.feedback
    )


def _get_spans(essay: Essay, points: Iterable[Feedback]) -> list[Span]:
    ids = {id for point in points for id in point.components}
    return [Span(item.start, item.end, item.text) for item in essay.components if item.id in ids]


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def compare_drafts(previous: Essay, essay: Essay) -> Essay:
    revisions = find_revisions(previous.text, essay.text)
    return replace(essay, revisions=revisions, previous_feedback=review_feedback(previous, essay))


def compare_classes(
    previous: Sequence[Essay | Failure],
    results: Sequence[Essay | Failure],
    add_note: Callable[[Message], None],
) -> Iterator[Essay | Failure]:
    """Yield `results`, each compared with its previous draft. `add_note` is told of unpaired drafts."""
    previous_ids = [draft.id for draft in previous]
    indexes = pair_drafts(previous_ids, [result.id for result in results])
    for index in sorted(set(range(len(previous))).difference(indexes)):
        add_note(Message("draft.no_later_draft", id=previous_ids[index]))
    for result, previous_index in zip(results, indexes, strict=True):
        match result, None if previous_index is None else previous[previous_index]:
            case Essay() as essay, Essay() as draft:
                result = compare_drafts(draft, essay)
            case Essay(), Failure(error=error):
                add_note(Message("draft.previous_failed", id=result.id, cause=error))
            case Essay(), None:
                add_note(Message("draft.no_previous_draft", id=result.id))
        yield result
