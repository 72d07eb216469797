"""The canonical text of a mark scheme: one field a line, which parses back to exactly that scheme.

Mark scheme, format 1
Total: 2
Group: 2
  Term: ethanol
    Accept: alcohol
  Term: carbon dioxide
Reject: lactic acid
"""

import json
import math
from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any

from rhema.domain.mark_scheme import (
    ChoiceCriterion,
    Criterion,
    CriterionGroup,
    LevelCriterion,
    MarkScheme,
    NumericCriterion,
    TextCriterion,
)

HEADER = "Mark scheme, format 1"
CRITERION_TYPES: dict[str, type[Criterion]] = {
    "term": TextCriterion,
    "statement": TextCriterion,
    "number": NumericCriterion,
    "unit": NumericCriterion,
    "choice": ChoiceCriterion,
    "level": LevelCriterion,
}
# Each label maps to its field and the type of one value. A tuple field has a line for each item.
_SCHEME_FIELDS = {
    "Total": ("max_points", float),
    "Step": ("mark_step", float),
    "Best group counts": ("has_alternative_groups", bool),
    "Plain": ("is_plain", bool),
    "Other answers count": ("accepts_unlisted", bool),
    "Reject": ("rejected_texts", str),
    "Ignore": ("ignored_texts", str),
    "Note": ("notes", str),
    "Unparsed": ("unparsed_texts", str),
}
_CRITERION_FIELDS = {
    "Id": ("id", str),
    "Points": ("points", float),
    "Lowest points": ("min_points", float),
    "From": ("minimum", float),
    "To": ("maximum", float),
    "In": ("unit", str),
    "Unit required": ("requires_unit", bool),
    "Significant figures": ("significant_figures", int),
    "Option": ("options", tuple),
    "Correct": ("correct_letters", str),
    "Accept": ("accepted_texts", str),
    "Not": ("rejected_texts", str),
    "Exact spelling": ("requires_exact_spelling", bool),
    "May overlap": ("may_overlap", bool),
    "Cap if met": ("cap_if_met", float),
    "Cap if absent": ("cap_if_absent", float),
    "Requires": ("required_ids", str),
    "Implied by": ("implied_by_ids", str),
}
_POINTS_BY_COUNT = "Points by count"


def is_canonical(text: str) -> bool:
    return text.lstrip().startswith(HEADER)


def _format_value(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return repr(value).removesuffix(".0")
        case (letter, text):
            return _format_value(f"{letter}) {text}" if text else letter)
    is_bare = value and value.isprintable() and value == " ".join(value.split()) and value[0] != '"'
    return value if is_bare else json.dumps(value, ensure_ascii=not value.replace("\n", "").isprintable())


def _parse_value(text: str, value_type: type) -> Any:
    if value_type is bool:
        return {"yes": True, "no": False}[text]
    if value_type in (int, float):
        if not math.isfinite(number := value_type(text)):
            raise ValueError(f"the number {text!r} is not finite")
        return number
    text = json.loads(text) if text.startswith('"') else text
    return text.partition(") ")[::2] if value_type is tuple else text


def _get_defaults(record_type: Any) -> dict[str, Any]:
    return {field.name: field.default for field in fields(record_type)}


def _format_fields(record: Any, labels: dict[str, Any], indent: str, **defaults: Any) -> Iterator[str]:
    defaults = _get_defaults(record) | defaults
    for label, (name, _) in labels.items():
        if name in defaults and (value := getattr(record, name)) != defaults[name]:
            for item in value if isinstance(value, tuple) else (value,):
                yield f"{indent}{label}: {_format_value(item)}"


def format_mark_scheme(scheme: MarkScheme) -> str:
    """Return the text for which `parse_mark_scheme` returns `scheme`, whatever its other arguments."""
    total, *trailer = _format_fields(scheme, _SCHEME_FIELDS, "", max_points=MISSING)
    lines, count = [HEADER, total], 0
    for group in scheme.criterion_groups:
        lines.append(f"Group: {_format_value(group.max_points)}")
        if group.points_by_count:
            lines.append(f"  {_POINTS_BY_COUNT}: {' '.join(map(_format_value, group.points_by_count))}")
        for criterion in group.criteria:
            count += 1
            lines.append(f"  {criterion.kind.capitalize()}: {_format_value(criterion.text)}")
            lines += _format_fields(criterion, _CRITERION_FIELDS, "    ", id=str(count))
    return "\n".join(lines + trailer)


def _set_field(values: dict[str, Any], record_type: Any, field: tuple[str, type], text: str) -> None:
    name, value_type = field
    value = _parse_value(text, value_type)
    if name.endswith(("points", "step", "_met", "_absent")) and (
        value < 0 or (name == "mark_step" and not value)
    ):
        raise ValueError(f"{name} cannot be {value}")
    if _get_defaults(record_type)[name] == ():
        values.setdefault(name, []).append(value)
    else:
        values[name] = value


def _create_record(record_type: Any, values: dict[str, Any]) -> Any:
    return record_type(**{name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})


def parse_canonical_text(text: str) -> MarkScheme:
    """Parse a text for which `is_canonical` holds. Invalid lines become `unparsed_texts`."""
    scheme: dict[str, Any] = {}
    groups: list[dict[str, Any]] = []
    count = 0
    for line in filter(None, map(str.strip, text.lstrip().removeprefix(HEADER).splitlines())):
        label, _, value = line.partition(": ")
        try:
            if label in _SCHEME_FIELDS:
                _set_field(scheme, MarkScheme, _SCHEME_FIELDS[label], value)
            elif label == "Group":
                groups.append({"criteria": [], "max_points": abs(_parse_value(value, float))})
            elif label == _POINTS_BY_COUNT:
                groups[-1]["points_by_count"] = [_parse_value(item, float) for item in value.split()]
            elif label.lower() in CRITERION_TYPES:
                criterion = {"id": str(count + 1), "kind": label.lower(), "text": _parse_value(value, str)}
                groups[-1]["criteria"].append(criterion)
                count += 1
            else:
                criterion = groups[-1]["criteria"][-1]
                _set_field(criterion, CRITERION_TYPES[criterion["kind"]], _CRITERION_FIELDS[label], value)
        except LookupError, ValueError:
            scheme.setdefault("unparsed_texts", []).append(line)
    for group in groups:
        group["criteria"] = [
            _create_record(CRITERION_TYPES[item["kind"]], item) for item in group["criteria"]
        ]
    if not count and not scheme.get("unparsed_texts"):
        scheme["unparsed_texts"] = [text.strip()]
    scheme["criterion_groups"] = [_create_record(CriterionGroup, group) for group in groups]
    return _create_record(MarkScheme, scheme)
