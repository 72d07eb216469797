"""Find each gold essay's prediction by its text, however that was named, spaced or cut into paragraphs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import PurePosixPath

from rhema.argument.matching import TOKEN, remove_spacing
from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Component, Essay, Relation


@dataclass(frozen=True)
class _Segment:
    """A prediction, and where it starts in the gold essay, counted in visible characters."""

    essay: Essay
    shift: int


def align_predictions(gold: Sequence[Essay], predicted: Sequence[Essay]) -> Iterator[Essay | None]:
    """Yield each gold essay's prediction, moved onto its text, or None if no prediction has that text."""
    keys = [remove_spacing(essay.text) for essay in predicted]
    by_key = dict(zip(keys, predicted, strict=True))
    by_name = {(_get_stem(essay), key): essay for key, essay in zip(keys, predicted, strict=True)}
    stream, starts = "".join(keys), [0, *accumulate(map(len, keys))]
    cursor = 0
    for truth in gold:
        key = remove_spacing(truth.text)
        if same := by_name.get((_get_stem(truth), key)) or by_key.get(key):
            yield _move_to_text([_Segment(same, 0)], truth)
        elif (start := stream.find(key, cursor)) >= 0 or (start := stream.find(key)) >= 0:
            cursor = start + len(key)
            covering = range(max(bisect_left(starts, start + 1) - 1, 0), bisect_left(starts, cursor))
            yield _move_to_text([_Segment(predicted[n], starts[n] - start) for n in covering], truth)
        else:
            yield None


def _get_stem(essay: Essay) -> str:
    return PurePosixPath(essay.id).stem


def _move_to_text(segments: Sequence[_Segment], truth: Essay) -> Essay:
    if len(segments) == 1 and segments[0].essay.text == truth.text:
        return replace(segments[0].essay, id=truth.id)
    offsets = _get_visible_offsets(truth.text)
    components: dict[str, Component] = {}
    relations: list[Relation] = []
    for n, segment in enumerate(segments):
        source_offsets = _get_visible_offsets(segment.essay.text)
        for c in segment.essay.components:
            first, stop = (bisect_left(source_offsets, offset) + segment.shift for offset in (c.start, c.end))
            if 0 <= first < stop <= len(offsets):
                id, start, end = f"{n}.{c.id}", offsets[first], offsets[stop - 1] + 1
                components[id] = replace(c, id=id, start=start, end=end, text=truth.text[start:end])
        relations += [
            replace(r, source=f"{n}.{r.source}", target=f"{n}.{r.target}") for r in segment.essay.relations
        ]
    relations = [r for r in relations if r.source in components and r.target in components]
    moved = tuple(components.values())
    if len(segments) > 1:  # A paragraph's claims answer to the thesis of the whole essay.
        relations = [r for r in relations if components[r.source].type != "claim"] + derive_stance_edges(
            moved
        )
    feedback = tuple(
        replace(point, components=tuple(f"{n}.{id}" for id in point.components))
        for n, segment in enumerate(segments)
        for point in segment.essay.feedback
    )
    return Essay(truth.id, truth.language, truth.text, moved, tuple(relations), feedback)


def _get_visible_offsets(text: str) -> list[int]:
    return [offset for token in TOKEN.finditer(text) for offset in range(*token.span())]
