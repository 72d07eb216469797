"""Assigning points to the items of a scheme that does not state them all."""

import re
from dataclasses import replace

from rhema.grading.schemes.criteria import UNIT_LABEL, parse_choice, parse_unit_text, parse_value_range
from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.draft import Draft, DraftItem, Section, clean_text
from rhema.grading.schemes.variants import count_words, split_outside_brackets
from rhema.grading.schemes.vocabulary import compile_pattern, get_content_words

_COMMA = compile_pattern(r",? (?:and|und|sowie|&) |, ")
_ENUMERATION_SEPARATORS = [re.compile(", (?:and |und |or |oder )?"), _COMMA]
_ALTERNATIVE_SEPARATORS = [
    re.compile(", (?:or |oder )?| or (?=[^,]*$)| oder (?=[^,]*$)"),
    re.compile(" / "),
    re.compile("/"),
]
_ALTERNATIVE_LIST = compile_pattern(r"(?:\w+(?: \w+)?, )+\w+(?: \w+)?,? (?:or|oder) \w+(?: \w+)?")
_CLAUSE_SEPARATOR = compile_pattern(r"""
    ,? (?=(?:because|so that|therefore|whereas|weil|sodass|so dass|wodurch|deshalb|dadurch)\b)
    |, (?=(?:so|which|while|but|causing|damit|während|aber|denn|da)\b)|,? (?:and|und) (?:that
     |dass )?(?!that |dass )(?=(?:\w+ ){2}\w)
""")
_VALUE_PLACEHOLDER = compile_pattern(r"""
    (?:the |a |den |das )?(?:(?:correct|right|final|numerical|richtige[nrs]?|korrekte[nrs]?) ){0,2}
    (?:value|answer|number|result|(?:zahlen)?wert|(?:end)?ergebnis|maßzahl|antwort|lösung)
""")


def _split_item(item: DraftItem, texts: list[str]) -> list[DraftItem]:
    return [
        replace(item, text=clean_text(texts[0])),
        *(DraftItem(re.sub("^(?:that|dass) ", "", clean_text(text)), "inline") for text in texts[1:]),
    ]


def split_enumeration(item: DraftItem, count: int, question: str, is_list: bool) -> list[DraftItem]:
    """Split "a, b and c" into items, preferably `count` of them. `is_list` says that `item` is a list."""
    if (choice := parse_choice(item.text, question)) and len(choice[1]) > 1:
        return _split_item(item, list(choice[1])) if is_list or len(choice[1]) == count else [item]
    separators = _ENUMERATION_SEPARATORS + (_ALTERNATIVE_SEPARATORS if is_list else [])
    splits = [split_outside_brackets(item.text, separator) for separator in separators]
    if not is_list:
        splits = [
            parts for parts in splits if len(parts) == count and all(count_words(part) <= 3 for part in parts)
        ]
    elif count == 1 or (" / " in item.text and ", " not in item.text):
        splits = splits[2:] + splits[:2]
    exact = [parts for parts in splits if len(parts) == count > 1]
    longer = [parts for parts in splits if len(parts) > max(count, 1)]
    if is_list and len(splits[0]) > count and ", " in item.text:
        longer = [max(splits[:3], key=len)]
    return _split_item(item, (exact or longer)[0]) if exact or longer else [item]


def fit_items(items: list[DraftItem], points: float, question: str) -> list[DraftItem]:
    """Split or merge the items of a model solution, and give them whole points that sum to `points`."""
    count = max(1, int(points))
    if len(items) == 1 and count > 1:
        items = split_enumeration(items[0], count, question, is_list=False)
    if len(items) < count:
        splits = [split_outside_brackets(item.text, _CLAUSE_SEPARATOR) for item in items]
        splits = [
            parts if all(len(part.split()) >= 3 for part in parts) else [item.text]
            for item, parts in zip(items, splits, strict=True)
        ]
        if sum(map(len, splits)) >= count or (len(items) == 1 and count <= 3):
            items = [
                part
                for item, parts in zip(items, splits, strict=True)
                for part in _split_item(item, parts or [item.text])
            ]
    while len(items) > count:
        # A clause rejoins its sentence before two sentences are joined.
        index = min(
            range(1, len(items)),
            key=lambda i: (items[i].boundary != "inline", len(items[i - 1].text) + len(items[i].text)),
        )
        first, second = items[index - 1], items.pop(index)
        first.text += {"inline": ", ", "semicolon": "; "}.get(second.boundary, ". ") + second.text
        first.accepted_texts += second.accepted_texts
    share, remainder = divmod(count, len(items))
    for rank, item in enumerate(sorted(items, key=lambda item: -len(get_content_words(item.text)))):
        item.points = share + (rank < remainder) + (points - count if rank == 0 else 0)
    return items


def _resolve_placeholders(items: list[DraftItem], question: str) -> list[DraftItem]:
    """Let "1 mark for the value, 1 mark for the unit" refer to the answer that stands beside it."""
    answer = next((item for item in items if item.points is None), None)
    placeholder = next(
        (item for item in items if item.points and _VALUE_PLACEHOLDER.fullmatch(item.text)), None
    )
    if answer and placeholder:
        placeholder.text, placeholder.accepted_texts = answer.text, answer.accepted_texts
        items = [item for item in items if item is not answer]
        for item in items:
            if "=" in answer.text and re.fullmatch("(?i)rechnung|rechenweg|ansatz|working|method", item.text):
                item.text += f" {answer.text.rpartition('=')[0].strip()}"
    units = [value.unit for item in items if (value := parse_value_range(item.text, question))]
    for index, item in enumerate(items):
        if units and units[-1] and UNIT_LABEL.fullmatch(item.text):
            item.text = f"{item.text} {units[-1]}"
        elif units and index and not UNIT_LABEL.match(item.text) and parse_unit_text(item.text):
            item.text = f"unit {item.text}"
    return items


def _split_solutions(items: list[DraftItem], points: float | None) -> list[list[DraftItem]]:
    paths: list[list[DraftItem]] = []
    has_marker = any(item.starts_alternative for item in items)
    for item in items:
        is_complete = bool(paths) and sum(other.points or 0 for other in paths[-1]) == (
            points or sum(other.points or 0 for other in paths[0])
        )
        if not paths or item.starts_alternative or (is_complete and len(paths) > 1 and has_marker):
            paths.append([])
        paths[-1].append(item)
    return paths


def separate_alternative_solutions(draft: Draft, points: float | None) -> None:
    """Give each solution of several steps a section, if `draft` is a list of such solutions."""
    paths = _split_solutions(draft.items, points)
    totals = {sum(item.points or 0 for item in path) for path in paths}
    is_tagged = all(item.points for item in draft.items)
    if (
        len(draft.sections) == 1 < len(paths) < len(draft.items)
        and is_tagged
        and totals == {points or max(totals)}
    ):
        draft.sections, draft.has_alternative_sections = [Section(path) for path in paths], True
        for path in paths:
            path[0].starts_alternative = False


def _merge_alternatives(items: list[DraftItem], points: float | None) -> list[DraftItem]:
    """Merge the items that are other wordings of one point."""
    first, *others = _split_solutions(items, points)
    if not others:
        return items
    if len(items) == len(others) + 1 and len({item.points for item in items}) == 1:
        first[0].accepted_texts += [text for item in items[1:] for text in (item.text, *item.accepted_texts)]
        return first
    merged: list[DraftItem] = []
    for item in items:
        # "a / OR / b (1)" on three lines is one point.
        if merged and item.starts_alternative and merged[-1].points is None:
            merged[-1].points = item.points
            merged[-1].accepted_texts += [item.text, *item.accepted_texts]
        else:
            merged.append(item)
    return merged


def _allocate_untagged_items(items: list[DraftItem], points: float | None, draft: Draft) -> list[DraftItem]:
    """Give points to the untagged items among tagged ones, join them to the next, or report them."""
    untagged = [item for item in items if item.points is None]
    missing_points = (points or 0) - sum(item.points or 0 for item in items)
    allocated: list[DraftItem] = []
    pending: list[DraftItem] = []
    for item in items:
        if item.points is None and missing_points == len(untagged):
            item.points = 1.0
        if item.points is None:
            pending.append(item)
            continue
        if pending and item.boundary in ("sentence", "semicolon", "inline"):
            item.text = ("; " if item.boundary == "semicolon" else ". ").join(
                other.text for other in [*pending, item]
            )
            pending = []
        draft.unparsed_texts += [other.text for other in pending]
        allocated.append(item)
        pending = []
    if pending and missing_points > 0 and missing_points % len(pending) == 0:
        for item in pending:
            item.points = missing_points / len(pending)
        return allocated + pending
    draft.unparsed_texts += [item.text for item in pending]
    return allocated


def allocate_points(section: Section, points: float | None, question: str, draft: Draft) -> None:
    """Set the cap of `section` and the points of its items. `points` is its total, if that is known."""
    items = _merge_alternatives(_resolve_placeholders(section.items, question), points)
    for item in items[1:]:
        if (
            item.points is None
            and item.boundary in ("sentence", "line")
            and notation.WEAK_MARKING_WORDS.search(item.text)
        ):
            draft.unparsed_texts.append(item.text)
            items = [other for other in items if other is not item]
    tagged = [item for item in items if item.points is not None]
    if (
        len(items) > 1
        and tagged == items[-1:]
        and (tagged[0].points == points or (points is None and tagged[0].points != 1))
    ):
        # One tag at the end is the total.
        section.max_points, tagged[0].points = section.max_points or tagged[0].points, None
        points, tagged = section.max_points, []
    elif len(items) == 1 and tagged and (tagged[0].points or 0) > 1 and not section.points_each:
        section.max_points, tagged[0].points = section.max_points or tagged[0].points, None
        points, tagged = section.max_points, []
    cap = section.max_points or (
        section.count * section.points_each if section.count and section.points_each else None
    )
    points = cap or points
    if draft.accepts_unlisted and points == len(items) == 1 and _ALTERNATIVE_LIST.fullmatch(items[0].text):
        section.count = 1
    is_counted = bool(section.count or section.points_each or (section.is_list and not draft.requires_all))
    if is_counted:
        if items and (open_end := notation.OPEN_END.search(items[-1].text)):
            items[-1].text, draft.accepts_unlisted = items[-1].text[: open_end.start()], True
        each = section.points_each or (
            points / section.count if points and section.count and not tagged else 1.0
        )
        count = section.count or round((points or 0) / each)
        if len(items) == 1:
            items = split_enumeration(items[0], count, question, is_list=True)
        if len(items) < count and not tagged and not section.points_each and not section.count and points:
            items = fit_items(items, points, question)
        for item in items:
            item.points = item.points or each
        cap = cap or (section.count * (items[0].points or each) if section.count else None)
    elif tagged:
        items = _allocate_untagged_items(items, points, draft)
    elif (
        points
        and len(items) > points > 1
        and all(item.boundary in ("bullet", "semicolon") for item in items[1:])
    ):
        for item in items:
            item.points = 1.0
    elif draft.requires_all and len(items) == 1:
        items[0].points = points or 1.0
    elif (
        points == 1
        and len(items) > 1
        and not draft.requires_all
        and all(item.boundary == "bullet" for item in items)
    ):
        for item in items:
            item.points = 1.0
    else:
        items = fit_items(items, points or 1.0, question)
    section.items, section.max_points = items, cap
