"""Builds a rubric's criteria, and infers from each name which passages of an essay bear on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rhema.domain.essay import PART_TYPES, PartType
from rhema.domain.rubric import Rubric, RubricCriterion, RubricLevel
from rhema.errors import InputError
from rhema.i18n import render_message
from rhema.text.language import LANGUAGES

MAX_CRITERION_COUNT, MAX_LEVEL_COUNT, MAX_POINTS = 40, 21, 1000
#: A criterion that states only its maximum gets a level for each whole point up to this.
_MAX_ENUMERATED_POINTS = 6
_MIN_STATEMENT_WORD_COUNT = 5

_PART_KEYWORDS: Mapping[str, tuple[PartType, ...]] = {
    r"introduc|opening|\blead\b|\bhook|einleitung|einstieg|hinführung": ("lead", "position"),
    r"thesis|\bposition|\bopinion|\bstance|point of view|\bfocus|(?-i:These)\b"
    r"|standpunkt|stellungnahme|meinung": ("position",),
    r"(?<![\w-])(?<!counter )(?:claims?\b|reasons?\b|argument|gründe\b)": ("claim",),
    r"evidence|\bsupport|example|elaborat|reasoning|\bsources?\b|\bbeleg|beispiel|begründung": ("evidence",),
    r"counter|rebut|oppos|objection|other side|gegen(?:arg|pos|seit|mein)|einw[aä]nd|entkräft|abwäg": (
        "counterclaim",
        "rebuttal",
    ),
    r"conclu|closing|\bending|\bschluss|fazit": ("conclusion",),
    r"structur|organi[sz]|aufbau|gliederung|struktur": ("lead", "position", "conclusion"),
}
_LANGUAGE_KEYWORDS = re.compile(
    r"spelling|grammar|punctuat|language|vocabular|\bstyle|convention|mechanics|fluency|sentence|word choice"
    r"|paragraph|\bwords\b|handwriting|sprach|\bstil|rechtschreib|grammatik|zeichensetz|ausdruck|satzbau"
    r"|wortwahl|absätz|wörter",
    re.IGNORECASE,
)
_CONTENT_VERB = re.compile(
    r"(?:(?:the )?(?:student|pupil|essay|writer) )?(?:states?|explains?|mentions?|says?|notes?|names?"
    r"|defines?|describes?|identifies|argues?|recogni[sz]es?|erklärt|erläutert|erwähnt|nennt|beschreibt|definiert"
    r"|erkennt|stellt)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"^(?:\w+,? ){1,3}(?:that|dass) ", re.IGNORECASE)
_HINT = re.compile(r"\[([^\[\]]*)\]")


def create_criterion(name: str, levels: Sequence[RubricLevel]) -> RubricCriterion:
    """`name` may hold a hint: "[claim, evidence]", "[content]" or "[]". The id is left blank."""
    hint = _HINT.search(name)
    labels = [label.strip().casefold() for label in hint[1].split(",") if label.strip()] if hint else []
    hints = {
        format_hint(key, language).casefold(): key
        for key in (*PART_TYPES, "content")
        for language in LANGUAGES
    }
    has_hint = hint is not None and all(label in hints for label in labels)
    name = " ".join((_HINT.sub("", name, count=1) if has_hint else name).split()).strip(" :")
    ordered = tuple(sorted(levels, key=lambda level: level.points))
    if not 0 < ordered[-1].points <= MAX_POINTS:
        raise InputError("rubric.invalid_points", name=name, max_points=MAX_POINTS)
    if len(ordered) > MAX_LEVEL_COUNT:
        raise InputError("rubric.too_many_levels", name=name, max_count=MAX_LEVEL_COUNT)
    if repeated := [low.points for low, high in pairwise(ordered) if low.points == high.points]:
        raise InputError("rubric.repeated_points", name=name, points=repeated[0])
    if not has_hint:
        return RubricCriterion("", name, ordered, *infer_passage_source(name))
    keys = {hints[label] for label in labels}
    return RubricCriterion("", name, ordered, tuple(t for t in PART_TYPES if t in keys), "content" in keys)


def create_plain_levels(max_points: float) -> list[RubricLevel]:
    """Return the levels of a criterion that states only its maximum."""
    if max_points % 1 or max_points > _MAX_ENUMERATED_POINTS:
        return [RubricLevel(0.0), RubricLevel(max_points)]
    return [RubricLevel(float(points)) for points in range(int(max_points) + 1)]


def create_rubric(criteria: Sequence[RubricCriterion]) -> Rubric:
    if not criteria:
        raise InputError("rubric.no_criteria")
    if len(criteria) > MAX_CRITERION_COUNT:
        raise InputError("rubric.too_many_criteria", max_count=MAX_CRITERION_COUNT)
    names = [criterion.name.casefold() for criterion in criteria]
    if repeated := [criterion.name for criterion in criteria if names.count(criterion.name.casefold()) > 1]:
        raise InputError("rubric.repeated_name", name=repeated[0])
    return Rubric(tuple(replace(c, id=str(n)) for n, c in enumerate(criteria, 1)))


def infer_passage_source(name: str) -> tuple[tuple[PartType, ...], bool]:
    """Return the part types that the criterion `name` is about, and whether it states content instead."""
    if _CONTENT_VERB.match(name) and _CLAUSE.match(name):
        return (), True
    if _LANGUAGE_KEYWORDS.search(name):
        return (), False
    types = {
        t for pattern, ts in _PART_KEYWORDS.items() if re.search(pattern, name, re.IGNORECASE) for t in ts
    }
    is_statement = bool(_CONTENT_VERB.match(name)) or len(name.split()) >= _MIN_STATEMENT_WORD_COUNT
    return tuple(t for t in PART_TYPES if t in types), is_statement and not types


def format_hint(key: str, language: str) -> str:
    """Return the label of a part type, or of "content", in `language`."""
    return render_message("rubric.content" if key == "content" else f"feedback.part_{key}", language, {})
