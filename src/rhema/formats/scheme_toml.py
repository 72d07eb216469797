"""The TOML key: each question's mark schemes as parsed, in a form that a teacher can edit."""

import tomllib
from collections.abc import Iterable
from dataclasses import MISSING, dataclass, fields, replace
from typing import IO, Any

import tomlkit
from pydantic import TypeAdapter, ValidationError

from rhema.domain.mark_scheme import ChoiceCriterion, Criterion, CriterionGroup, MarkScheme, NumericCriterion
from rhema.errors import InputError
from rhema.grading.schemes.canonical import CRITERION_TYPES, format_mark_scheme
from rhema.grading.schemes.criteria import create_criterion
from rhema.grading.schemes.parser import parse_mark_scheme
from rhema.grading.schemes.units import parse_unit
from rhema.i18n import Message, translate

FORMAT_VERSION = 1
# These fields are written even when empty, to show where a teacher can add a text.
_ALWAYS_WRITTEN = ("kind", "points", "minimum", "maximum", "accepted_texts")
_DERIVED_SCHEME_FIELDS = ("criterion_groups", "max_points", "is_plain")
_NUMERIC_FIELDS: tuple[str, ...] = (
    "points",
    "max_points",
    "min_points",
    "mark_step",
    "minimum",
    "maximum",
    "points_by_count",
)
_NUMERIC_FIELDS += ("cap_if_met", "cap_if_absent")
_MAX_POINTS = 10_000


@dataclass(frozen=True)
class SchemeKeyEntry:
    question: str
    #: Each is a text for `parse_mark_scheme`.
    references: tuple[str, ...]
    points: float
    number: str = ""


def _convert_to_toml(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_convert_to_toml(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _dump_fields(record: Any, skipped: Iterable[str] = (), always: Iterable[str] = ()) -> dict[str, Any]:
    return {
        field.name: _convert_to_toml(value)
        for field in fields(record)
        if field.name not in skipped
        and ((value := getattr(record, field.name)) != field.default or field.name in always)
    }


def _dump_scheme(scheme: MarkScheme) -> dict[str, Any]:
    groups = [
        _dump_fields(group, ["criteria"])
        | {"criterion": [_dump_fields(criterion, always=_ALWAYS_WRITTEN) for criterion in group.criteria]}
        for group in scheme.criterion_groups
    ]
    return _dump_fields(scheme, _DERIVED_SCHEME_FIELDS, ["rejected_texts", "ignored_texts"]) | {
        "group": groups
    }


def write_scheme_key(entries: Iterable[SchemeKeyEntry], stream: IO[bytes], language: str = "en") -> None:
    """Write `entries` as a TOML key, whose introductory comment is in `language`."""
    questions = [
        {"text": entry.question}
        | ({"number": entry.number} if entry.number else {})
        | {
            "points": _convert_to_toml(entry.points),
            "scheme": [
                _dump_scheme(parse_mark_scheme(text, question=entry.question, max_points=entry.points))
                for text in entry.references
            ],
        }
        for entry in entries
    ]
    comment = "".join(f"# {line}\n" for line in translate(Message("schemes.key_help"), language).splitlines())
    text = tomlkit.dumps({"format": FORMAT_VERSION, "question": questions})
    stream.write(f"{comment}\n{text}".encode(errors="replace"))


def _check_names(table: Any, names: Iterable[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError("schemes.key_not_table", value=str(table))
    if unknown := table.keys() - set(names):
        raise InputError("schemes.key_unknown_field", name=min(unknown), names=sorted(names))
    return dict(table)


def _pop_tables(table: dict[str, Any], name: str) -> list[Any]:
    tables = table.pop(name, [])
    return tables if isinstance(tables, list) else [tables]


def _validate[Record](record_type: type[Record], values: dict[str, Any]) -> Record:
    try:
        record = TypeAdapter(record_type).validate_python(values)
    except ValidationError as error:
        raise InputError("schemes.key_invalid_field", name=str(error.errors()[0]["loc"][0])) from error
    for name in _NUMERIC_FIELDS:
        if (value := getattr(record, name, None)) is None:
            continue
        lowest, highest = (-1e300, 1e300) if name.endswith("mum") else (0, _MAX_POINTS)
        is_valid = all(
            lowest <= number <= highest for number in (value if isinstance(value, tuple) else [value])
        )
        if not is_valid or (name == "mark_step" and value == 0):
            raise InputError("schemes.key_invalid_field", name=name)
    return record


def _load_criterion(table: Any, default_id: str, question: str) -> Criterion:
    """Return the criterion of `table`. The fields that it omits are derived from its text."""
    if not isinstance(table, dict) or not isinstance(table.get("text"), str) or not table["text"].strip():
        raise InputError("schemes.key_invalid_field", name="text")
    derived = create_criterion(table["text"], id=default_id, question=question)
    record_type = CRITERION_TYPES.get(str(table.get("kind", derived.kind)))
    if record_type is None:
        raise InputError("schemes.key_invalid_field", name="kind")
    values = _check_names(table, [field.name for field in fields(record_type)])
    defaults: dict[str, Any] = {"id": default_id} if "kind" in values else vars(derived)
    required = {"number": ["minimum", "maximum"], "unit": ["unit"], "choice": ["options", "correct_letters"]}
    for name in required.get(values.get("kind", ""), []):
        defaults[name] = getattr(derived, name, MISSING)
    criterion = _validate(record_type, defaults | values)
    match criterion, derived:
        case NumericCriterion(), _ if criterion.unit and not parse_unit(criterion.unit):
            raise InputError("schemes.key_invalid_field", name="unit")
        case NumericCriterion(), _ if criterion.minimum > criterion.maximum:
            raise InputError("schemes.key_invalid_field", name="minimum")
        case NumericCriterion(kind="number"), NumericCriterion(kind="number") if (
            derived.maximum < criterion.minimum or derived.minimum > criterion.maximum
        ):
            raise InputError("schemes.key_text_disagrees", text=criterion.text, names=required["number"])
        case ChoiceCriterion(), _ if not set(criterion.correct_letters) <= dict(criterion.options).keys():
            raise InputError("schemes.key_invalid_field", name="correct_letters")
        case ChoiceCriterion(), ChoiceCriterion() if set(derived.correct_letters) != set(
            criterion.correct_letters
        ):
            raise InputError("schemes.key_text_disagrees", text=criterion.text, names=["correct_letters"])
    return criterion


def _load_scheme(table: Any, question: str, points: float) -> MarkScheme:
    names = [field.name for field in fields(MarkScheme) if field.name not in _DERIVED_SCHEME_FIELDS]
    values = _check_names(table, [*names, "group"])
    groups: list[CriterionGroup] = []
    for group_table in _pop_tables(values, "group"):
        group = _check_names(group_table, ["max_points", "points_by_count", "criterion"])
        criteria = tuple(
            _load_criterion(criterion_table, f"{len(groups) + 1}.{number}", question)
            for number, criterion_table in enumerate(_pop_tables(group, "criterion"), 1)
        )
        groups.append(
            replace(
                _validate(CriterionGroup, {"criteria": (), "max_points": points} | group), criteria=criteria
            )
        )
    scheme = _validate(MarkScheme, values | {"criterion_groups": (), "max_points": points})
    scheme = replace(scheme, criterion_groups=tuple(group for group in groups if group.criteria))
    ids = [criterion.id for criterion in scheme.criteria]
    if not ids:
        raise InputError("schemes.key_invalid_field", name="criterion")
    if len(set(ids)) < len(ids) or not all(map(str.strip, ids)):
        raise InputError("schemes.key_invalid_field", name="id")
    for criterion in scheme.criteria:
        for name in ("required_ids", "implied_by_ids"):
            if not set(getattr(criterion, name)) <= set(ids) - {criterion.id}:
                raise InputError("schemes.key_invalid_field", name=name)
    group_points = [group.compute_points(sum(c.points for c in group.criteria)) for group in groups]
    reachable = max(group_points) if scheme.has_alternative_groups else sum(group_points)
    if reachable < points - 1e-6 and not scheme.unparsed_texts:
        raise InputError("schemes.key_unreachable_points", points=points, reachable=reachable)
    return scheme


def _format_reference(scheme: MarkScheme, question: str) -> str:
    """Return the canonical text of `scheme`, or its answer alone if that is a plain reference for it."""
    text = scheme.criteria[0].text
    plain = parse_mark_scheme(text, question=question, max_points=scheme.max_points)
    return text if plain == replace(scheme, is_plain=True) else format_mark_scheme(scheme)


def _load_entry(table: Any) -> SchemeKeyEntry:
    values = _check_names(table, ["text", "number", "points", "scheme"])
    question, points = values.get("text"), values.get("points")
    if not isinstance(question, str):
        raise InputError("schemes.key_invalid_field", name="text")
    if not isinstance(points, int | float) or not 0 < points <= _MAX_POINTS:
        raise InputError("schemes.key_invalid_field", name="points")
    schemes = [_load_scheme(scheme, question, float(points)) for scheme in _pop_tables(values, "scheme")]
    references = tuple(_format_reference(scheme, question) for scheme in schemes)
    return SchemeKeyEntry(question, references, float(points), str(values.get("number", "")))


def parse_scheme_key(text: str) -> list[SchemeKeyEntry]:
    """Return the questions of a TOML key. An invalid field is an error that names its question."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError("schemes.key_syntax", line=getattr(error, "lineno", 1)) from error
    if document.get("format") != FORMAT_VERSION:
        raise InputError("schemes.key_version", version=FORMAT_VERSION)
    entries = []
    for number, table in enumerate(
        _pop_tables(_check_names(document, ["format", "question"]), "question"), 1
    ):
        try:
            entries.append(_load_entry(table))
        except InputError as error:
            raise InputError("schemes.key_question", number=number, cause=error.message) from error
    return entries
