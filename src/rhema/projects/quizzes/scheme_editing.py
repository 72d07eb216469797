"""The operations of the scheme editor. Each takes a reference's text and returns its canonical text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from rhema.domain.mark_scheme import Criterion, CriterionGroup, LevelCriterion, MarkScheme, TextCriterion
from rhema.errors import InputError
from rhema.grading.schemes.canonical import format_mark_scheme
from rhema.grading.schemes.editing import create_criterion
from rhema.grading.schemes.parser import parse_mark_scheme
from rhema.projects.quizzes.points import MAX_POINTS, parse_points


@dataclass(frozen=True)
class SchemeOperation:
    action: Literal[
        "text", "points", "accepted_texts", "criterion_rejected_texts", "remove", "add", "cap",
        "rejected_texts", "ignored_texts", "accepts_unlisted", "promote", "dismiss",
    ]  # fmt: skip
    #: A criterion's id, or the index of a group or of an unparsed text.
    target: str = ""
    #: A list has one item a line.
    value: str = ""


def edit_scheme(text: str, question: str, max_points: float, operation: SchemeOperation) -> str:
    scheme = parse_mark_scheme(text, question=question, max_points=max_points)
    try:
        edited = _apply_operation(scheme, question, operation)
    except (LookupError, ValueError, TypeError) as error:  # The target is not in this scheme.
        raise InputError("quiz.invalid_scheme_edit") from error
    if not edited.criteria:
        raise InputError("quiz.last_criterion")
    if scheme.max_points >= _sum_caps(scheme):  # The total follows, unless it was a cap of its own.
        edited = replace(edited, max_points=_sum_caps(edited))
    step = 0.5 if any(criterion.points % 1 for criterion in edited.criteria) else edited.mark_step
    return format_mark_scheme(replace(edited, is_plain=False, mark_step=min(step, edited.mark_step)))


def _apply_operation(scheme: MarkScheme, question: str, operation: SchemeOperation) -> MarkScheme:
    target, value = operation.target, operation.value.strip()
    lines = tuple(dict.fromkeys(filter(None, map(str.strip, value.splitlines()))))
    match operation.action:
        case "text" if value:
            return _map_criterion(scheme, target, lambda old: _retype_criterion(old, value, question))
        case "text" | "remove":
            return _map_criterion(scheme, target, lambda _: None)
        case "points":
            return _replace_fields(scheme, target, points=_to_points(value))
        case "accepted_texts":
            return _replace_fields(scheme, target, accepted_texts=lines)
        case "criterion_rejected_texts":
            return _replace_fields(scheme, target, rejected_texts=lines)
        case "add":
            return add_criterion(scheme, int(target), value, question) if value else scheme
        case "cap":
            groups = list(scheme.criterion_groups)
            groups[int(target)] = replace(groups[int(target)], max_points=_to_points(value))
            return replace(scheme, criterion_groups=tuple(groups))
        case "rejected_texts":
            return replace(scheme, rejected_texts=lines)
        case "ignored_texts":
            return replace(scheme, ignored_texts=lines)
        case "accepts_unlisted":
            return replace(scheme, accepts_unlisted=bool(value))
        case "promote" | "dismiss":
            remaining = list(scheme.unparsed_texts)
            text = remaining.pop(int(target))
            scheme = replace(scheme, unparsed_texts=tuple(remaining))
            if operation.action == "dismiss":
                return replace(scheme, notes=(*scheme.notes, text))
            return add_criterion(scheme, -1, text, question)


def add_criterion(scheme: MarkScheme, group_index: int, text: str, question: str) -> MarkScheme:
    """Append a criterion, worth as much as its predecessor, to a group. An empty scheme gets a group."""
    groups = list(scheme.criterion_groups) or [CriterionGroup((), 0)]
    group = groups[group_index]
    id = str(
        max((int(criterion.id) for criterion in scheme.criteria if criterion.id.isdecimal()), default=0) + 1
    )
    points = group.criteria[-1].points if group.criteria else 1.0
    groups[group_index] = _replace_criteria(
        group, [*group.criteria, create_criterion(text, id=id, points=points, question=question)]
    )
    return replace(scheme, criterion_groups=tuple(groups))


def _to_points(text: str) -> float:
    if not (points := parse_points(text)):
        raise InputError("quiz.invalid_points", limit=MAX_POINTS)
    return points


def _sum_caps(scheme: MarkScheme) -> float:
    return sum(group.max_points for group in scheme.criterion_groups)


def _retype_criterion(old: Criterion, text: str, question: str) -> Criterion:
    """Return `old` with a new text, and with the kind and the values that this text implies."""
    if isinstance(old, LevelCriterion):
        return replace(old, text=text)
    new = create_criterion(text, id=old.id, points=old.points, question=question)
    if isinstance(old, TextCriterion) and isinstance(new, TextCriterion):
        accepted_texts = tuple(dict.fromkeys(new.accepted_texts + old.accepted_texts))
        return replace(old, text=new.text, kind=new.kind, accepted_texts=accepted_texts)
    return replace(new, required_ids=old.required_ids, implied_by_ids=old.implied_by_ids)


def _replace_fields(scheme: MarkScheme, criterion_id: str, **changes: Any) -> MarkScheme:
    return _map_criterion(scheme, criterion_id, lambda criterion: replace(criterion, **changes))


def _map_criterion(
    scheme: MarkScheme, criterion_id: str, function: Callable[[Criterion], Criterion | None]
) -> MarkScheme:
    """Replace one criterion by `function` of it. None removes it, and every dependency on it."""
    new = function({criterion.id: criterion for criterion in scheme.criteria}[criterion_id])

    def update_criterion(criterion: Criterion) -> Criterion | None:
        if criterion.id == criterion_id:
            return new
        return (
            criterion
            if new
            else replace(
                criterion,
                required_ids=tuple(id for id in criterion.required_ids if id != criterion_id),
                implied_by_ids=tuple(id for id in criterion.implied_by_ids if id != criterion_id),
            )
        )

    groups = (
        _replace_criteria(group, list(filter(None, map(update_criterion, group.criteria))))
        for group in scheme.criterion_groups
    )
    return replace(scheme, criterion_groups=tuple(group for group in groups if group.criteria))


def _replace_criteria(group: CriterionGroup, criteria: list[Criterion]) -> CriterionGroup:
    """A group that was not capped below the sum of its points stays so."""
    old_sum, new_sum = (sum(criterion.points for criterion in items) for items in (group.criteria, criteria))
    max_points = new_sum if group.max_points >= old_sum else min(group.max_points, new_sum)
    return replace(group, criteria=tuple(criteria), max_points=max_points)
