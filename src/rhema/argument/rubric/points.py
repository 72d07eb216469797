"""Separates the points in a rubric's cell or line from its text."""

import re

from rhema.domain.rubric import RubricLevel

_NUMBER = r"\d{1,4}(?:[.,]\d{1,4})?"
_BAND = rf"(?P<first>{_NUMBER})(?: ?(?:[-–]|to|bis) ?(?P<second>{_NUMBER}))?"
_UNIT = r"(?: ?(?:points?|pts?|marks?|punkte?|pkt|p|be)\b\.?)"
#: The points cannot be taken for a word of the text, as the 3 in "3 reasons" could.
_EXPLICIT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_BAND}{_UNIT}?()",
        rf"{_BAND}{_UNIT}? ?(?:\((?P<name>[^()]*)\))? ?(?:[:=]|[-–—] |$)(?P<text>.*)",
        rf"(?P<text>.*)\({_BAND}{_UNIT}?\)",
        rf"\({_BAND}{_UNIT}?\)(?P<text>.*)",
        rf"{_BAND}{_UNIT}(?P<text> .*)",
        rf"(?P<text>.*?[\s:=]){_BAND}{_UNIT}",
    )
]
_IN_HEADER = [re.compile(rf"{_BAND}(?P<text>\W.*)"), re.compile(rf"(?P<text>.*?[\s:=]){_BAND}")]
_MAXIMUM = re.compile(
    rf"(?P<name>.*?)(?:[(\[](?:max\.? |/ ?)?(?P<a>{_NUMBER})(?:{_UNIT}| ?%)?[)\]]"
    rf"|\s(?P<b>{_NUMBER})(?:{_UNIT}| ?%)|/ ?(?P<c>{_NUMBER}))(?P<hint> ?\[[^\[\]]*\])?:?",
    re.IGNORECASE,
)


def parse_number(text: str) -> float:
    return float(text.replace(",", "."))


def parse_level(text: str, *, is_header: bool = False) -> RubricLevel | None:
    """Parse "4: Clear", "4 (Excellent): Clear", "Clear (3-4 points)" and the like. None without points."""
    for pattern in _EXPLICIT + _IN_HEADER * is_header:
        if match := pattern.fullmatch(text):
            groups = match.groupdict()
            low, high = sorted(parse_number(groups[key] or groups["first"]) for key in ("first", "second"))
            name, rest = groups.get("name") or "", (groups.get("text") or "").strip(" :=-–—")
            name, descriptor = (name or rest, "") if is_header else (name, rest)
            return RubricLevel(high, name, descriptor, low if low < high else None)
    return None


def split_maximum(name: str) -> tuple[str, float | None]:
    """Parse "Evidence (6 points)", "Evidence /6" or "Evidence 30%" into the name and its maximum."""
    if not (match := _MAXIMUM.fullmatch(name)):
        return name, None
    maximum = parse_number(match["a"] or match["b"] or match["c"])
    return match["name"].strip(" :-–") + (match["hint"] or ""), maximum


def scale_levels(levels: list[RubricLevel], factor: float) -> list[RubricLevel]:
    return [
        RubricLevel(
            round(level.points * factor, 2),
            level.name,
            level.descriptor,
            None if level.min_points is None else round(level.min_points * factor, 2),
        )
        for level in levels
    ]


def fit_levels(levels: list[RubricLevel], maximum: float | None) -> list[RubricLevel]:
    """Scale `levels` so that the best is worth `maximum`, if that is given."""
    best = max(level.points for level in levels)
    return scale_levels(levels, maximum / best) if maximum is not None and best else levels
