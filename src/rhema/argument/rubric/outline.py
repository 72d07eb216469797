"""A rubric as lines of text: each criterion, followed by its levels. The desk's editor shows this form."""

import re
from collections.abc import Iterable

from rhema.argument.rubric.criteria import (
    create_criterion,
    create_plain_levels,
    create_rubric,
    format_hint,
    infer_passage_source,
)
from rhema.argument.rubric.points import fit_levels, parse_level, split_maximum
from rhema.domain.rubric import Rubric, RubricCriterion, RubricLevel
from rhema.errors import InputError

MAX_LINE_CHARACTERS = 2000
TOTAL_LINE = re.compile(
    r"(?:total|sum|summe|gesamt|insgesamt)(?: ?(?:points|marks|score|punkte|punktzahl))?\W*(?:\d.*)?",
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"(?:[-–•*·#]+|\d{1,2}[.)]|[a-z]\)) ")


def parse_rubric_outline(lines: Iterable[str]) -> Rubric:
    """A line that starts with points is a level of the criterion above it. Any other line is a criterion."""
    entries: list[tuple[str, float | None, list[RubricLevel]]] = []
    for line in filter(None, map(normalize_line, lines)):
        line = line[marker.end() :] if (marker := _LIST_MARKER.match(line)) else line
        if line.lstrip("(")[:1].isdigit() and (level := parse_level(line)):
            if not entries:
                raise InputError("rubric.unnamed_criterion", text=line[:60])
            entries[-1][2].append(level)
        elif not TOTAL_LINE.fullmatch(line):
            entries.append((*split_maximum(line), []))
    has_points = [maximum is not None or bool(levels) for _, maximum, levels in entries]
    if any(has_points):
        if not all(has_points[1:]):
            raise InputError("rubric.points_missing", name=entries[has_points.index(False, 1)][0])
        entries = entries[not has_points[0] :]  # A first line without points is the title.
    return create_rubric(
        [
            create_criterion(
                name,
                fit_levels(levels, maximum)
                if levels
                else create_plain_levels(1 if maximum is None else maximum),
            )
            for name, maximum, levels in entries
        ]
    )


def format_rubric(rubric: Rubric, language: str) -> str:
    """Return the text from which `parse_rubric_outline` restores `rubric`, apart from its ids."""
    return "\n\n".join("\n".join(_format_criterion(criterion, language)) for criterion in rubric.criteria)


def normalize_line(text: str) -> str:
    if len(line := " ".join(text.split())) > MAX_LINE_CHARACTERS:
        raise InputError("rubric.text_too_long", max_characters=MAX_LINE_CHARACTERS)
    return line


def _format_criterion(criterion: RubricCriterion, language: str) -> Iterable[str]:
    hint = ""
    if infer_passage_source(criterion.name) != (criterion.part_types, criterion.is_content):
        keys = [*criterion.part_types, *["content"] * criterion.is_content]
        hint = f" [{', '.join(format_hint(key, language) for key in keys)}]"
    yield f"{criterion.name} ({criterion.max_points:g}){hint}"
    if list(criterion.levels) != create_plain_levels(criterion.max_points):
        for level in reversed(criterion.levels):
            band = "" if level.min_points is None else f"{level.min_points:g}-"
            name = f" ({level.name.translate(str.maketrans('()', '[]'))})" if level.name else ""
            yield f"{band}{level.points:g}{name}: {level.descriptor}".rstrip()
