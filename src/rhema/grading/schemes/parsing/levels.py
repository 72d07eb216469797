"""Levels of response, and rubrics that map a number of key elements to points."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.draft import clean_text
from rhema.grading.schemes.vocabulary import compile_pattern

_RANGE = r"(?P<{0}low>\d{{1,2}})(?: ?(?:[-–—]|to|bis) ?(?P<{0}high>\d{{1,2}}))?"
_LEVEL_HEADING = compile_pattern(rf"""
    (?:^|(?<=[\n.;:!,]))[ ]?(?:[-•*] ?)?(?:
    (?:level|band|stufe|niveau|(?-i:L)) ?(?:\d
    |[IV]{{1,3}})\b(?:[ ,:–-]{{1,3}}[^\W\d]{{3,15}})?[ ,:–-]{{0,3}}[(\[]?{_RANGE.format("named_")}
    (?: ?{notation.POINT_WORD}[)\]]?|[)\]])
    |(?:score(?: point| of)?|punktzahl):? {_RANGE.format("score_")}\b(?: {notation.POINT_WORD})?
    |[^\W\d]{{3,15}}(?: [^\W\d]{{3,15}})? [(\[]{_RANGE.format("titled_")}
    (?: ?{notation.POINT_WORD})?[)\]](?= ?[:–—\n-])
    |(?:award |give )?[(\[]?{_RANGE.format("")}(?:[ -]?{notation.POINT_WORD}[)\]]?(?: (?:answer
    |response))?(?= ?[:=–—\n-]| for | if | für |,? wenn )| ?[=:–](?= [^\W\d]))
    )[ ]?(?:[:=–—.-]|for\b|if\b|für\b)?
""")
SAMPLE_HEADING_TEXT = "(?:exemplary?|sample|model) (?:response|answer)|musterlösung"
_LIST_HEADING = rf"(?:{notation.LIST_HEADING_TEXT}|[^\n.:]{{3,50}}(?=:\n ?[-•*] )|{SAMPLE_HEADING_TEXT})"
_CONTENT_HEADING = compile_pattern(rf"(?:(?<=\n)|(?<=[.;] )){_LIST_HEADING} ?(?::|\n)")
_REVERSED_ROW = compile_pattern(rf"""
    (?:^|(?<=[\n.;:,]))[ ]?(?:[-•*] ?)?(?P<text>(?:{notation.COUNT}|all|both|alle
    |beide)\b[^\n.;:,=()]{{0,50}}?) ?(?:=|:|→|->|–| - ) ?
    (?P<points>\d) ?{notation.POINT_WORD}
""")
_COUNT = compile_pattern(rf"""
    \b(?P<count>{notation.COUNT}|both|beide|all|alle)\b(?![- ]point)(?: ?(?:or|to|oder|bis|[-–]
    |) ?{notation.COUNT}\b)?
""")
_RUBRIC_WORDS = compile_pattern(r"""
    \b(?:response|answer|student|demonstrates?|understanding|partial\w*|limited|antwort|teilweise
    |darstellung)\b
""")


@dataclass(frozen=True)
class Level:
    min_points: float
    points: float
    text: str


@dataclass(frozen=True)
class LevelTable:
    #: Highest first, without the level that earns nothing.
    levels: list[Level]
    #: The scheme without the levels.
    remaining_text: str
    #: The levels describe a quality, or have names or ranges of marks.
    is_holistic: bool


def _get_bounds(heading: re.Match[str]) -> tuple[float, float]:
    numbers = [float(value) for value in heading.groupdict().values() if value]
    return min(numbers), max(numbers)


def find_rubric(text: str, max_points: float | None) -> LevelTable | None:
    """Return the levels that `text` defines, if its marks are tiers and not points that add up."""
    text = re.sub(r"[^\S\n]+", " ", text)
    headings = list(_LEVEL_HEADING.finditer(text))
    named = [heading for heading in headings if heading["named_low"] or heading["score_low"]]
    if len(named) > 1:
        headings = [heading for heading in headings if heading in named or not _get_bounds(heading)[1]]
    rows = list(_REVERSED_ROW.finditer(text))
    if len({row["points"] for row in rows}) == len(rows) >= 2 and len(rows) >= len(headings):
        levels = [Level(float(row["points"]), float(row["points"]), row["text"]) for row in rows]
        levels = sorted((level for level in levels if level.points), key=lambda level: -level.points)
        return LevelTable(levels, _REVERSED_ROW.sub("", text), is_holistic=False)
    tops = [_get_bounds(heading)[1] for heading in headings]
    if len(set(tops)) < 2 or tops not in (sorted(set(tops)), sorted(set(tops), reverse=True)):
        return None
    is_named = any(
        heading["named_low"] or heading["score_low"] or heading["high"] or heading["titled_high"]
        for heading in headings
    )
    is_named = is_named or (len(headings) > 2 and all(heading["titled_low"] for heading in headings))
    has_point_word = any(re.search(notation.POINT_WORD, heading[0], re.IGNORECASE) for heading in headings)
    if not (
        is_named
        or (0 in tops and (has_point_word or max(tops) == max_points))
        or (has_point_word and max(tops) == max_points)
    ):
        return None
    levels, remaining = [], [text[: headings[0].start()]]
    for heading, following in pairwise([*headings, None]):
        assert heading is not None
        body = text[heading.end() : following.start() if following else None]
        content = _CONTENT_HEADING.search(body, len(body) - len(body.lstrip()) + 1)
        end = content.start() if content else len(body)
        if not following and (
            after := re.search(
                r"(?<=\S)(?:\n|\. )(?=(?i:accept|allow|do not|ignore|reject|nicht|auch)\b)", body[:end]
            )
        ):
            end = after.end()
        remaining.append(body[end:])
        if (bounds := _get_bounds(heading))[1]:
            levels.append(Level(*bounds, clean_text(body[:end])))
    levels.sort(key=lambda level: -level.points)
    is_holistic = is_named or len(levels) > 2 or any(_RUBRIC_WORDS.search(level.text) for level in levels)
    return LevelTable(levels, "\n".join(remaining), is_holistic)


def compute_points_by_count(levels: list[Level], item_count: int) -> tuple[float, ...]:
    """Return the points for 0, 1, 2, ... items, or () unless each level only names a number of items."""
    counts: list[int] = []
    for level in reversed(levels):
        matches = list(_COUNT.finditer(level.text))
        if (
            len(matches) != 1
            or level.min_points != level.points
            or re.search(r"\b(?:and|und|with|mit|but|aber)\b", level.text)
        ):
            return ()
        word = matches[0]["count"].lower()
        counts.append(
            item_count
            if word in ("all", "alle")
            else 2
            if word in ("both", "beide")
            else int(notation.parse_amount(word))
        )
    if not counts or counts != sorted(set(counts)) or not 0 < counts[0] <= counts[-1] <= item_count:
        return ()
    points = dict(zip(counts, (level.points for level in reversed(levels)), strict=True))
    return tuple(
        max((points[c] for c in counts if c <= count), default=0.0) for count in range(counts[-1] + 1)
    )
