"""The parts that an argument graph implies, and the links that parts imply."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rhema.argument.layout import EssayLayout, analyze_layout
from rhema.domain.essay import Component, Essay, Part, PartType, RelationType
from rhema.text.spans import Span

#: The parts that evidence can support.
POINT_TYPES: tuple[PartType, ...] = ("claim", "counterclaim", "rebuttal")

_CONCLUSION_MARKER = re.compile(
    r"\W*(?:in (?:conclusion|summary|short|closing|the end)|to (?:conclude|sum|summari[sz]e)"
    r"|all in all|overall|zusammenfassend|abschlie(?:ß|ss)end|alles in allem|insgesamt"
    r"|(?:zum|als) (?:ab)?schluss|(?:mein )?fazit)\b",
    re.IGNORECASE,
)
_EXPLICIT_MARKER = re.compile(
    r"\W*(?:in conclusion|to conclude|to sum|all in all|zusammenfassend)\b", re.IGNORECASE
)
_MAX_CONCLUSION_SHARE = 0.3
_POSITIONAL_CONFIDENCE = 0.6
_TRAILING_PUNCTUATION = re.compile(r"""[.,;:!?…"”“’»)\]]*""")
_CONCLUSION_SENTENCE_COUNT = 3
_MIN_CONCLUSION_WORD_COUNT = 8


def get_thesis(essay: Essay) -> Component | None:
    """Return the first major claim. Later ones restate it."""
    return next((component for component in essay.components if component.type == "major_claim"), None)


def find_part(essay: Essay, component: Component) -> Part | None:
    """Return the part that contains the middle of `component`."""
    index = find_part_index(essay.parts, component.start, component.end)
    return None if index is None else essay.parts[index]


def find_part_index(parts: Sequence[Part], start: int, end: int) -> int | None:
    middle = (start + end) // 2
    index = bisect_right(parts, middle, key=lambda part: part.start) - 1
    return index if index >= 0 and middle < parts[index].end else None


def get_sides(essay: Essay) -> dict[str, RelationType]:
    """Return each component's side on the thesis, by id. An attack on an attack supports the thesis."""
    edges = {relation.source: relation for relation in reversed(essay.relations)}
    sides: dict[str, RelationType] = {
        c.id: c.stance or "support" for c in essay.components if c.type != "premise" or c.id not in edges
    }
    for component in essay.components:
        path: dict[str, None] = {}
        current = component.id
        while current not in sides and current not in path:
            path[current] = None
            current = edges[current].target
        side = sides.get(current, "support")  # Gold labels may contain a cycle.
        for source in reversed(path):
            side = sides[source] = "support" if edges[source].type == side else "attack"
    return sides


def get_implied_part_types(essay: Essay) -> dict[str, PartType]:
    """Return the part type that each component implies outside a conclusion, by id."""
    sides = get_sides(essay)
    attackers = {relation.source for relation in essay.relations if relation.type == "attack"}
    types: dict[str, PartType] = {}
    for component in essay.components:
        is_opposing = sides[component.id] == "attack"
        if component.type == "major_claim":
            types[component.id] = "position"
        elif component.type == "claim":
            types[component.id] = "counterclaim" if is_opposing else "claim"
        elif component.id in attackers:
            types[component.id] = "counterclaim" if is_opposing else "rebuttal"
        else:
            types[component.id] = "evidence"
    return types


def derive_parts(essay: Essay) -> tuple[Part, ...]:
    """Return the parts that the graph of `essay` implies. `essay.parts` is ignored."""
    layout = analyze_layout(essay.text)
    if not essay.components or not layout.sentences:
        return ()
    types, thesis = get_implied_part_types(essay), get_thesis(essay)
    conclusion_start = _find_conclusion_start(essay, layout)
    parts: list[Part] = []
    for component, (start, end) in zip(essay.components, _extend_components(essay, layout), strict=True):
        part_type = types[component.id]
        if component.start >= conclusion_start and component != thesis:
            part_type = "conclusion"
        if start < end:
            parts.append(create_part(essay.text, part_type, start, end, component.confidence))
    if len(layout.paragraphs) > 1:
        lead_end = min(essay.components[0].start, layout.paragraphs[0].end)
        parts += _fill_gaps(essay.text, parts, "lead", layout.paragraphs[0].start, lead_end)
    # Text without components is a conclusion only by its position.
    ending = _fill_gaps(essay.text, parts, "conclusion", conclusion_start, layout.paragraphs[-1].end)
    parts += [replace(part, confidence=_POSITIONAL_CONFIDENCE) for part in ending]
    parts.sort(key=lambda part: part.start)
    # Sentences that make no component belong to the evidence before them in their paragraph.
    for part, following_start in zip(
        list(parts), [*(p.start for p in parts[1:]), len(essay.text)], strict=False
    ):
        if part.type == "evidence":
            paragraph_end = layout.paragraphs[layout.get_paragraph_index(part.start)].end
            gaps = _fill_gaps(essay.text, [], "evidence", part.end, min(following_start, paragraph_end))
            parts += [replace(gap, confidence=0.0) for gap in gaps]
    return _merge_adjacent(essay.text, sorted(parts, key=lambda part: part.start), layout)


def update_parts(essay: Essay) -> Essay:
    """Return `essay` with parts that agree with its graph. Those that already agree are kept."""
    types, thesis = get_implied_part_types(essay), get_thesis(essay)
    members: dict[int | None, list[Component]] = {}
    for component in essay.components:
        members.setdefault(find_part_index(essay.parts, component.start, component.end), []).append(component)

    def agrees(index: int, part: Part) -> bool:
        inside = members.get(index, [])
        if any(c.start < part.start or part.end < c.end for c in inside):
            return False
        implied = {types[component.id] for component in inside}
        if part.type == "conclusion":
            return thesis not in inside
        if part.type == "lead":
            return not inside
        if part.type == "evidence":
            return implied == {"evidence"}
        return part.type in implied and implied <= {part.type, "evidence"}

    parts = [part for index, part in enumerate(essay.parts) if agrees(index, part)]
    uncovered = [c for c in essay.components if find_part_index(parts, c.start, c.end) is None]
    for component in uncovered:  # A component whose edges moved may reach into a part that is kept.
        parts = [piece for part in parts for piece in _remove_range(essay.text, part, component)]
    for derived in derive_parts(essay):
        for piece in _fill_gaps(essay.text, parts, derived.type, derived.start, derived.end):
            if not essay.parts or any(piece.start < c.end and c.start < piece.end for c in uncovered):
                parts = sorted([*parts, replace(piece, confidence=derived.confidence)], key=lambda p: p.start)
    return replace(essay, parts=tuple(parts))


def link_parts(parts: Sequence[Part], layout: EssayLayout) -> list[int | None]:
    """Return the index of the part that each rebuttal answers and each evidence part supports.

    A rebuttal answers the last counterclaim before it. Evidence supports the last point before it in its
    paragraph, or else the first one after it there. Other parts, and those with no such target, get None.
    """
    targets: list[int | None] = [None] * len(parts)
    counterclaim = None
    for _, group in groupby(enumerate(parts), lambda item: layout.get_paragraph_index(item[1].start)):
        members = list(group)
        point = next((index for index, part in members if part.type in POINT_TYPES), None)
        for index, part in members:
            if part.type == "evidence":
                targets[index] = point
            elif part.type == "rebuttal":
                targets[index] = counterclaim
            elif part.type == "counterclaim":
                counterclaim = index
            if part.type in POINT_TYPES:
                point = index
    return targets


def create_part(text: str, part_type: PartType, start: int, end: int, confidence: float = 1.0) -> Part:
    """Return the part from `start` to `end`, without white space at its edges."""
    stripped = text[start:end].strip()
    start = text.index(stripped, start)
    return Part(part_type, start, start + len(stripped), stripped, confidence)


def _find_conclusion_start(essay: Essay, layout: EssayLayout) -> int:
    """Return the offset at which the conclusion starts, or the length of the text if there is none."""
    paragraphs = layout.paragraphs
    ending = layout.get_sentences(int(paragraphs[-1].end * (1 - _MAX_CONCLUSION_SHARE)), paragraphs[-1].end)
    marked = (sentence.start for sentence in ending if _EXPLICIT_MARKER.match(sentence.text))
    if (marked_start := next(marked, 0)) > paragraphs[0].start:
        return marked_start
    # Last lines such as "Thank you," and a name are not the conclusion.
    count = len(paragraphs)
    while (
        count > 1
        and len(paragraphs[count - 1].text.split()) < _MIN_CONCLUSION_WORD_COUNT
        and essay.components[-1].start < paragraphs[count - 1].start
    ):
        count -= 1
    if count >= 3:
        last = paragraphs[count - 1]
        closing = [component for component in essay.components if component.start >= last.start]
        supported = {relation.target for relation in essay.relations}
        claims = [component for component in closing if component.type == "claim"]
        has_thesis = any(component.type == "major_claim" for component in closing)
        is_summary = has_thesis and (closing[0] not in claims or closing[0].id not in supported)
        if _CONCLUSION_MARKER.match(last.text) or is_summary or not closing:
            return last.start
    ending_start = layout.sentences[-min(_CONCLUSION_SENTENCE_COUNT, len(layout.sentences))].start
    restatements = [c for c in essay.components if c.type == "major_claim"][1:]
    starts = (c.start for c in restatements if c.start >= ending_start)
    return next((layout.sentences[layout.get_sentence_index(s)].start for s in starts), len(essay.text))


def _extend_components(essay: Essay, layout: EssayLayout) -> Iterator[tuple[int, int]]:
    """Yield each component's range, extended to the edges of its sentence or to its neighbours there."""
    previous_end = 0
    following_starts = [*(component.start for component in essay.components[1:]), len(essay.text)]
    for component, following_start in zip(essay.components, following_starts, strict=True):
        spans: list[Span | Component] = [component, *layout.get_sentences(component.start, component.end)]
        start, end = max(previous_end, min(span.start for span in spans)), max(span.end for span in spans)
        if following_start < end:
            punctuation = _TRAILING_PUNCTUATION.match(essay.text, component.end, following_start)
            end = punctuation.end() if punctuation else component.end
        yield start, end
        previous_end = max(previous_end, end)


def _fill_gaps(text: str, parts: Sequence[Part], part_type: PartType, start: int, end: int) -> list[Part]:
    """Return parts of `part_type` for the words from `start` to `end` that `parts` do not cover."""
    covered = sorted((part.start, part.end) for part in parts if part.start < end and start < part.end)
    edges = [start, *(offset for pair in covered for offset in pair), end]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return [create_part(text, part_type, *gap) for gap in gaps if re.search(r"\w", text[slice(*gap)])]


def _remove_range(text: str, part: Part, component: Component) -> list[Part]:
    if component.end <= part.start or part.end <= component.start:
        return [part]
    removed = Part(part.type, component.start, component.end, component.text)
    pieces = _fill_gaps(text, [removed], part.type, part.start, part.end)
    return [replace(piece, confidence=part.confidence) for piece in pieces]


def _merge_adjacent(text: str, parts: Sequence[Part], layout: EssayLayout) -> tuple[Part, ...]:
    """Join consecutive conclusion parts, and consecutive evidence or position parts of one paragraph."""

    def get_key(part: Part) -> tuple[PartType, int]:
        if part.type in ("evidence", "position"):
            return part.type, layout.get_paragraph_index(part.start)
        return part.type, 0 if part.type == "conclusion" else part.start

    runs = [list(run) for _, run in groupby(parts, get_key)]
    return tuple(
        create_part(text, run[0].type, run[0].start, run[-1].end, max(part.confidence for part in run))
        for run in runs
    )
