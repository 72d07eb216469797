"""Parsing a reference, which is a plain answer or a mark scheme as a teacher pasted it."""

import math
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from rhema.domain.mark_scheme import (
    Criterion,
    CriterionGroup,
    LevelCriterion,
    MarkScheme,
    NumericCriterion,
    TextCriterion,
)
from rhema.grading.schemes.canonical import is_canonical, parse_canonical_text
from rhema.grading.schemes.criteria import create_criterion, parse_unit_text, parse_value_range
from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.allocation import (
    allocate_points,
    fit_items,
    separate_alternative_solutions,
    split_enumeration,
)
from rhema.grading.schemes.parsing.classification import create_draft
from rhema.grading.schemes.parsing.clauses import split_clauses
from rhema.grading.schemes.parsing.directives import extract_bracket_directives
from rhema.grading.schemes.parsing.draft import (
    Directive,
    Draft,
    DraftItem,
    Section,
    clean_text,
)
from rhema.grading.schemes.parsing.layout import normalize_layout
from rhema.grading.schemes.parsing.levels import (
    SAMPLE_HEADING_TEXT,
    LevelTable,
    compute_points_by_count,
    find_rubric,
)
from rhema.grading.schemes.parsing.requirements import create_requirement_sections, find_requirements
from rhema.grading.schemes.vocabulary import WORKING_QUESTION, get_content_words

#: A longer list is left to the teacher, which bounds the work for each answer.
MAX_CRITERION_COUNT = 60
MAX_CAP_COUNT = 3


@lru_cache(maxsize=4096)
def parse_mark_scheme(text: str, *, question: str = "", max_points: float = 1.0) -> MarkScheme:
    """Return the scheme that `text` describes for a `question` that is worth `max_points`.

    Text that cannot be classified is returned in `unparsed_texts`; no text raises an error.
    """
    if is_canonical(text):
        return parse_canonical_text(text)
    max_points = float(max_points) if math.isfinite(max_points) and max_points > 0 else 1.0
    return _parse_notation(text, question, max_points) or _parse_model_solution(text, question, max_points)


def get_stated_points(text: str, *, question: str = "") -> float | None:
    """Return the total that the scheme in `text` states, or None if it states none."""
    if is_canonical(text):
        return parse_canonical_text(text).max_points
    scheme = _parse_notation(text, question, None)
    return scheme.max_points if scheme and scheme.max_points else None


def _create_scheme(groups: list[CriterionGroup], max_points: float) -> MarkScheme:
    points = [max_points, *(criterion.points for group in groups for criterion in group.criteria)]
    step = 1.0 if all(value % 1 == 0 for value in points) else 0.5
    return MarkScheme(criterion_groups=tuple(groups), max_points=max_points, mark_step=step)


def _create_plain_scheme(text: str, question: str, max_points: float) -> MarkScheme:
    criterion = create_criterion(text.strip(), id="1", points=max_points, question=question, is_plain=True)
    return replace(_create_scheme([CriterionGroup((criterion,), max_points)], max_points), is_plain=True)


def _parse_model_solution(text: str, question: str, max_points: float) -> MarkScheme:
    """Return a plain scheme, or one criterion for each part of a solution that is worth several marks."""
    plain = _create_plain_scheme(text, question, max_points)
    criterion = plain.criteria[0]
    if (
        max_points < 2
        or isinstance(criterion, NumericCriterion)
        or getattr(criterion, "requires_exact_spelling", False)
    ):
        return plain
    items = [DraftItem(clean_text(clause.text), clause.boundary) for clause in split_clauses(text)]
    items = [
        item for item in items if item.text and not (item.boundary == "line" and f"{item.text}:" in text)
    ]
    if not 0 < len(items) <= MAX_CRITERION_COUNT:
        return plain
    section = Section(items)
    allocate_points(section, max_points, question, draft := Draft([section]))
    if len(section.items) < 2 or draft.unparsed_texts:
        return plain
    return _create_scheme(_create_groups(draft, question, max_points), max_points)


def _parse_notation(text: str, question: str, max_points: float | None) -> MarkScheme | None:
    """Return None for a text without marking notation. Without `max_points`, the stated total applies."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n")
    normalized_text, notes = normalize_layout(text, question, max_points)
    rubric = find_rubric(normalized_text, max_points)
    draft = create_draft(rubric.remaining_text if rubric else normalized_text, notes)
    if len(draft.items) > MAX_CRITERION_COUNT:
        scheme = _create_plain_scheme(text, question, max_points or 0)
        return replace(scheme, unparsed_texts=(text.strip(),)) if draft.has_notation else None
    if rubric and rubric.levels:
        return _check_total(_parse_rubric(rubric, draft, question), text, max_points)
    has_directives = any(extract_bracket_directives(replace(item), question) for item in draft.items)
    if not (draft.has_notation or has_directives):
        return None
    if not draft.items:
        return replace(
            _create_plain_scheme(text, question, max_points or 0),
            is_plain=False,
            unparsed_texts=(text.strip(),),
        )
    draft.sections = [section for section in draft.sections if section.items]
    states_points = draft.total_points or any(item.points for item in draft.items)
    states_points = states_points or any(s.count or s.max_points or s.points_each for s in draft.sections)
    total = draft.total_points or max_points
    separate_alternative_solutions(draft, total)
    for section in draft.sections:
        allocate_points(section, total if len(draft.sections) == 1 else None, question, draft)
    scheme = _assemble_scheme(draft, question, total)
    return _check_total(scheme, text, max_points) if states_points or max_points else None


def _check_total(scheme: MarkScheme, text: str, max_points: float | None) -> MarkScheme:
    """Cap `scheme` at `max_points`, and report `text` if the scheme states another total."""
    if max_points is None or math.isclose(scheme.max_points, max_points):
        return scheme
    return replace(scheme, max_points=max_points, unparsed_texts=scheme.unparsed_texts or (text.strip(),))


def _remove_prose_prefix(text: str) -> str:
    prefix = notation.PROSE_PREFIX.match(text) or notation.REPORTING_VERB.match(text)
    return (text[prefix.end() :] if prefix else "") or text


def _parse_rubric(rubric: LevelTable, draft: Draft, question: str) -> MarkScheme:
    top = rubric.levels[0]
    items = draft.items
    # Before a list, untagged sentences introduce the rubric.
    content = [
        item
        for section in draft.sections
        for item in section.items
        if section.is_list or item.boundary == "bullet"
    ]
    if any(item.boundary == "bullet" for item in content):
        content = [item for item in content if item.boundary in ("bullet", "semicolon")]
    if not content and not rubric.is_holistic:
        content = items
    elif not content and (sample := re.search(f"(?i)(?:{SAMPLE_HEADING_TEXT}):", rubric.remaining_text)):
        content = [item for item in items if item.text in rubric.remaining_text[sample.end() :]]
    draft.notes += [item.text for item in items if not any(item is other for other in content)]
    if len(content) == 1:
        content = split_enumeration(content[0], 2, question, is_list=True)
    table = compute_points_by_count(rubric.levels, len(content))
    if not content and not table and (len(rubric.levels) == 1 or not rubric.is_holistic):
        tiers = [DraftItem(_remove_prose_prefix(level.text), points=level.points) for level in rubric.levels]
        if len(tiers) == 2 and re.match(
            r"(?i)(?:only |just |nur )?(?:one|either|eine?s?) (?:of|davon|der|von|part|correct)\b",
            tiers[1].text,
        ):
            tiers = fit_items(
                [DraftItem(re.sub(r"(?i)^(?:both|beide):? ", "", top.text))], top.points, question
            )
        draft.sections = [Section(tiers, max_points=top.points)]
        return _assemble_scheme(draft, question, top.points)
    for item in content:
        item.points = 1.0
    requirements = [] if table else find_requirements(rubric.levels)
    if requirements and (sections := create_requirement_sections(requirements, content)):
        draft.sections = sections
        draft.accepts_unlisted |= any(item.is_description for item in draft.items)
        if not content and re.search(r"(?i)\bany credit\b", top.text):
            draft.dependencies += [(number, 1, top.text) for number in range(2, len(draft.items) + 1)]
        draft.notes += [
            *draft.unparsed_texts,
            *(f"{level.points:g}: {level.text}" for level in rubric.levels),
        ]
        draft.unparsed_texts = []
        return _assemble_scheme(draft, question, top.points)
    draft.sections = [Section(content, max_points=top.points)] if content else []
    scheme = _assemble_scheme(draft, question, top.points)
    if table:
        is_linear = all(points == count for count, points in enumerate(table))
        group = replace(
            scheme.criterion_groups[0], max_points=top.points, points_by_count=() if is_linear else table
        )
        return replace(scheme, criterion_groups=(group, *scheme.criterion_groups[1:]), max_points=top.points)
    levels = tuple(
        LevelCriterion(id=str(number), text=level.text, points=level.points, min_points=level.min_points)
        for number, level in enumerate(rubric.levels, len(scheme.criteria) + 1)
    )
    evidence = tuple(replace(group, max_points=0.0) for group in scheme.criterion_groups)
    return replace(
        scheme,
        criterion_groups=(*evidence, CriterionGroup(levels, top.points)),
        max_points=top.points,
        notes=(*scheme.notes, *scheme.unparsed_texts),
        unparsed_texts=(),
    )


def _find_accepting_item(text: str, items: list[DraftItem], question: str) -> DraftItem | None:
    """Return the one item that an accepted `text` evidently rewords."""
    if parse_value_range(text, question):
        candidates = [item for item in items if parse_value_range(item.text, question)][-1:]
    elif parse_unit_text(text):
        candidates = [item for item in items if parse_unit_text(item.text)]
    else:
        stems = {word[:5] for word in get_content_words(text)}
        overlaps = [len(stems & {word[:5] for word in get_content_words(item.text)}) for item in items]
        candidates = [
            item for item, overlap in zip(items, overlaps, strict=True) if overlap == max(overlaps) > 0
        ]
    return candidates[0] if len(candidates) == 1 else None


def _apply_accept_directive(directive: Directive, draft: Draft, question: str, is_local: bool) -> None:
    items = draft.items
    for index, text in enumerate(directive.texts):
        item = (
            directive.item
            if is_local
            else items[0]
            if len(items) == 1
            else _find_accepting_item(text, items, question)
        )
        section = draft.sections[-1]
        if item is None and len(directive.texts) == len(items) and not section.count:
            item = items[index]
        if (
            item is None
            and directive.clause.boundary in ("line", "semicolon")
            and directive.item is items[-1]
        ):
            item = items[-1]
        if item:
            item.accepted_texts.append(text)
        elif section.max_points and len(draft.items) < MAX_CRITERION_COUNT:
            section.items.append(DraftItem(text, points=section.items[-1].points, may_overlap=True))
        else:
            draft.unparsed_texts.append(directive.clause.text)


def _assemble_scheme(draft: Draft, question: str, total: float | None) -> MarkScheme:
    items = draft.items
    directives = [directive for item in items for directive in extract_bracket_directives(item, question)]
    scheme_texts: dict[str, list[str]] = {"reject": [], "ignore": []}
    for directive in directives + draft.directives:
        is_known = any(directive.item is item for item in items)
        is_local = is_known and (directive.clause.boundary == "inline" or directive.item is not items[-1])
        if directive.kind == "accept" and items:
            _apply_accept_directive(directive, draft, question, is_local)
        elif directive.kind == "accept":
            draft.notes.append(directive.clause.text)
        elif directive.kind == "reject" and is_local and len(items) > 1 and directive.item:
            directive.item.rejected_texts += directive.texts
        else:
            scheme_texts[directive.kind] += directive.texts
    groups = _create_groups(draft, question, total)
    scheme_texts["reject"] += [
        text
        for item, criterion in zip(draft.items, (c for group in groups for c in group.criteria), strict=True)
        if not isinstance(criterion, TextCriterion)
        for text in item.rejected_texts
    ]
    caps = [group.max_points for group in groups]
    max_points = max(caps) if draft.has_alternative_sections else sum(caps)
    max_points = min(max_points, total or math.inf) if len(groups) > 1 else max_points
    if draft.has_alternative_sections or len(draft.cap_criteria) > MAX_CAP_COUNT or not groups:
        draft.unparsed_texts += [criterion.text for criterion in draft.cap_criteria]
    elif draft.cap_criteria:
        conditions = enumerate(draft.cap_criteria, len(draft.items) + 1)
        groups.append(CriterionGroup(tuple(replace(each, id=str(n)) for n, each in conditions), 0.0))
    return replace(
        _create_scheme(groups, max_points),
        has_alternative_groups=draft.has_alternative_sections,
        rejected_texts=tuple(dict.fromkeys(scheme_texts["reject"])),
        ignored_texts=tuple(dict.fromkeys(scheme_texts["ignore"])),
        accepts_unlisted=draft.accepts_unlisted,
        notes=tuple(dict.fromkeys(draft.notes)),
        unparsed_texts=tuple(dict.fromkeys(draft.unparsed_texts)),
    )


def _create_item_criterion(item: DraftItem, number: int, draft: Draft, question: str) -> Criterion:
    criterion = create_criterion(item.text, id=str(number), points=float(item.points or 1), question=question)
    if item.is_description:
        criterion = TextCriterion(id=criterion.id, text=item.text, points=criterion.points)
    accepted_texts = tuple(dict.fromkeys(item.accepted_texts))
    if isinstance(criterion, TextCriterion):
        is_exact = criterion.requires_exact_spelling or draft.requires_exact_spelling
        criterion = replace(
            criterion,
            accepted_texts=accepted_texts,
            rejected_texts=tuple(item.rejected_texts),
            requires_exact_spelling=is_exact,
            may_overlap=item.may_overlap,
        )
    elif isinstance(criterion, NumericCriterion):
        criterion = replace(
            criterion,
            accepted_texts=criterion.accepted_texts + accepted_texts,
            requires_unit=criterion.requires_unit if draft.requires_unit is None else draft.requires_unit,
            significant_figures=draft.significant_figures or criterion.significant_figures,
        )
    else:
        draft.notes += accepted_texts
    required = [required for dependent, required, _ in draft.dependencies if dependent == number]
    required += [number - 1] if item.requires_previous and number > 1 else []
    return replace(criterion, required_ids=tuple(map(str, dict.fromkeys(required))))


def _link_working_to_result(criteria: list[Criterion], draft: Draft, question: str) -> list[Criterion]:
    """Let the final value of a calculation earn the marks for its working, unless working is required."""
    numbers = [index for index, criterion in enumerate(criteria) if criterion.kind == "number"]
    if (
        not numbers
        or not numbers[-1]
        or any(section.count or section.points_each for section in draft.sections)
    ):
        return criteria
    result, working = criteria[numbers[-1]], criteria[: numbers[-1]]
    if draft.final_answer_points is None:
        is_calculation = all(
            c.kind != "number"
            and re.search(r"[\d=/×]|(?i:method|working|substitut|ansatz|rechenweg)", c.text)
            for c in working
        )
        is_implied = (
            is_calculation
            and not WORKING_QUESTION.search(question)
            and not re.search(r"(?i)\b(?:formel|formula|equation|gleichung) ?(?:an|used|you)", question)
        )
    else:
        is_implied = draft.final_answer_points >= result.points + sum(
            criterion.points for criterion in working
        )
    implied = [replace(criterion, implied_by_ids=(result.id,)) for criterion in working]
    return implied + criteria[numbers[-1] :] if is_implied else criteria


def _create_groups(draft: Draft, question: str, total: float | None) -> list[CriterionGroup]:
    items = draft.items
    dependencies = [
        (len(items) if first == -1 else first, second, text) for first, second, text in draft.dependencies
    ]
    draft.dependencies = [
        (first, second, text) for first, second, text in dependencies if 0 < second < first <= len(items)
    ]
    draft.unparsed_texts += [
        dependency[2] for dependency in dependencies if dependency not in draft.dependencies
    ]
    criteria = [_create_item_criterion(item, number, draft, question) for number, item in enumerate(items, 1)]
    if not draft.has_alternative_sections:
        criteria = _link_working_to_result(criteria, draft, question)
    groups = []
    for section in draft.sections:
        members, criteria = tuple(criteria[: len(section.items)]), criteria[len(section.items) :]
        if draft.has_alternative_sections:
            members = tuple(_link_working_to_result(list(members), draft, question))
        points = sum(criterion.points for criterion in members)
        # With "any valid answer", a list may have fewer items than marks.
        groups.append(
            CriterionGroup(members, float(f"{min(section.max_points or total or math.inf, points):.9g}"))
        )
    return groups
