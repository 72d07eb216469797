"""A rubric from the rows of a table: a grid of criteria by levels, a row for each level, or a plain list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rhema.argument.rubric.criteria import create_criterion, create_plain_levels, create_rubric
from rhema.argument.rubric.outline import TOTAL_LINE, normalize_line, parse_rubric_outline
from rhema.argument.rubric.points import fit_levels, parse_level, parse_number, scale_levels, split_maximum
from rhema.domain.rubric import Rubric, RubricCriterion, RubricLevel
from rhema.errors import InputError

MAX_ROW_COUNT, MAX_COLUMN_COUNT = 1000, 50

_COLUMN_PATTERNS = {
    "criterion": r"|criteri(?:on|a)|category|trait|aspect|dimension|kriteri(?:um|en)|bereich|aspekt",
    "points": r"(?:max\w*\.? )?(?:points?|pts|marks?|score|punkte|punktzahl|be)(?: possible)?"
    r"|max\w*\.?|out of",
    "weight": r"weight(?:ing)?|factor|gewicht(?:ung)?|faktor",
    "level": r"level|rating|band|stufe|niveau",
    "descriptor": r"descript(?:or|ion)|beschreibung|erwartung",
    "ignored": r"comments?|notes?|nr\.?|no\.?|#|kommentar|bemerkung(?:en)?",
}
_LOW_LEVEL = re.compile(
    r"poor|weak|beginning|below|not |needs|inadequate|unsatisfactory|emerging|limited|novice|missing"
    r"|nicht|kaum|mangelhaft|ungenügend|schwach",
    re.IGNORECASE,
)
_HIGH_LEVEL = re.compile(
    r"excellent|exemplary|outstanding|exceeds|advanced|strong|expert|sehr gut|voll|hervorragend",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r"[x×]? ?(\d{1,4}(?:[.,]\d{1,4})?) ?(%|[x×]|-?fach)?")

type Row = list[str]


def parse_rubric_rows(rows: Sequence[Sequence[str]]) -> Rubric:
    """Raises `InputError` where the points of a criterion or a level cannot be told."""
    table = _normalize_table(rows)
    if not table or len(table[0]) < 2:
        return parse_rubric_outline([row[0] for row in table])
    roles, has_header = [_get_role(cell) for cell in table[0]], _has_header(table)
    header, body = (table[0], table[1:]) if has_header else ([""] * len(roles), table)
    roles = roles if has_header else ["criterion", *[""] * (len(roles) - 1)]
    name_column = next((index for index, role in enumerate(roles) if role != "ignored"), 0)
    columns = {role: roles.index(role) for role in roles[name_column + 1 :] if role not in ("", "criterion")}
    level_columns = [i for i in range(name_column + 1, len(roles)) if roles[i] in ("", "criterion")]
    level_columns = [
        i for i in level_columns if any(row[i] for row in body) or parse_level(header[i], is_header=True)
    ]
    body = [row for row in body if not TOTAL_LINE.fullmatch(row[name_column])]
    if not level_columns or (len(level_columns) == 1 and "points" in columns):
        return create_rubric(list(_parse_level_rows(body, name_column, columns, level_columns)))
    header_levels = _parse_header([header[index] for index in level_columns])
    has_descriptors, criteria = any(row[index] for row in body for index in level_columns), []
    for row in body:
        if not row[name_column]:
            raise InputError("rubric.unnamed_criterion", text=next(filter(None, row))[:60])
        cells = [row[index] for index in level_columns]
        is_heading = has_descriptors and len(set(row) - {""}) == 1
        if not is_heading:
            criteria.append(_parse_grid_row(row, name_column, cells, header_levels, columns))
        elif split_maximum(row[name_column])[1] is not None:  # It could be a section's or a criterion's.
            raise InputError("rubric.levels_missing", name=row[name_column])
    return create_rubric(criteria)


def _normalize_table(rows: Sequence[Sequence[str]]) -> list[Row]:
    """Collapse white space, pad the rows, and drop empty rows, empty columns and titles above the table."""
    width = max(map(len, rows), default=0)
    if len(rows) > MAX_ROW_COUNT or width > MAX_COLUMN_COUNT:
        raise InputError("rubric.too_large")
    table = [[normalize_line(cell) for cell in row] + [""] * (width - len(row)) for row in rows]
    first = next((index for index, row in enumerate(table) if len(set(row) - {""}) > 1), 0)
    table = [row for row in table[first:] if any(row)]
    used = [index for index in range(width) if any(row[index] for row in table)]
    return [[row[index] for index in used] for row in table]


def _get_role(cell: str) -> str:
    matching = (
        role for role, pattern in _COLUMN_PATTERNS.items() if re.fullmatch(pattern, cell, re.IGNORECASE)
    )
    return next(matching, "")


def _has_header(table: list[Row]) -> bool:
    """Without a header, every cell beside a criterion's name states its own points."""
    first = table[0]
    if _get_role(first[0]) or any(_get_role(cell) for cell in first[1:] if cell):
        return True
    return not all(parse_level(cell) for row in table[:2] for cell in row[1:] if cell)


def _parse_header(cells: Sequence[str]) -> list[RubricLevel] | None:
    """Levels that are only named, such as "Excellent" to "Poor", count from 1 upwards."""
    levels = [level for cell in cells if (level := parse_level(cell, is_header=True))]
    if len(levels) == len(cells):
        return levels
    is_ascending = bool(_LOW_LEVEL.search(cells[0]) or _HIGH_LEVEL.search(cells[-1]))
    is_descending = bool(_LOW_LEVEL.search(cells[-1]) or _HIGH_LEVEL.search(cells[0]))
    if is_ascending == is_descending:
        return None
    return [
        RubricLevel(float(i + 1 if is_ascending else len(cells) - i), cell) for i, cell in enumerate(cells)
    ]


def _parse_grid_row(
    row: Row, name_column: int, cells: Row, header_levels: list[RubricLevel] | None, columns: dict[str, int]
) -> RubricCriterion:
    name, maximum = split_maximum(row[name_column])
    own_levels = [level for cell in cells if (level := parse_level(cell))]
    if own_levels and len(own_levels) == sum(map(bool, cells)):
        levels = own_levels if own_levels[1:] else create_plain_levels(own_levels[0].points)
    elif header_levels:
        levels = [replace(level, descriptor=cell) for level, cell in zip(header_levels, cells, strict=True)]
    else:
        raise InputError("rubric.points_missing", name=name)
    if "points" in columns and (stated := parse_level(row[columns["points"]].lstrip("_/ "))):
        maximum = stated.points
    return create_criterion(name, _apply_weight(fit_levels(levels, maximum), row, columns, name))


def _parse_level_rows(
    body: list[Row], name_column: int, columns: dict[str, int], other_columns: list[int]
) -> Iterator[RubricCriterion]:
    """A row without a name continues the criterion above. A criterion of one row states its maximum."""

    def get_cell(row: Row, role: str) -> str:
        return row[columns[role]] if role in columns else ""

    names: list[str] = []
    for row in body:
        names.append(row[name_column] or (names[-1] if names else ""))
    for name, group in groupby(zip(names, body, strict=True), key=lambda pair: pair[0]):
        rows, levels = [row for _, row in group], []
        if not name:
            raise InputError("rubric.unnamed_criterion", text=next(filter(None, rows[0]))[:60])
        for row in rows:
            points = get_cell(row, "points") or get_cell(row, "level") or get_cell(row, "weight").strip("% ")
            if not (level := parse_level(points, is_header=True)):
                raise InputError("rubric.points_missing", name=name)
            descriptor = get_cell(row, "descriptor") or "".join(row[index] for index in other_columns)
            level_name = get_cell(row, "level") if "points" in columns else level.name
            levels.append(replace(level, name=level_name, descriptor=descriptor))
        if len(levels) == 1:
            levels = [*create_plain_levels(levels[0].points)[:-1], replace(levels[0], name="")]
        if columns.keys() & {"points", "level"}:
            levels = _apply_weight(levels, rows[0], columns, name)
        yield create_criterion(name, levels)


def _apply_weight(
    levels: list[RubricLevel], row: Row, columns: dict[str, int], name: str
) -> list[RubricLevel]:
    """A weight is a factor, or in percent the criterion's maximum."""
    if "weight" not in columns or not row[columns["weight"]]:
        return levels
    if not (match := _WEIGHT.fullmatch(row[columns["weight"]])):
        raise InputError("rubric.invalid_weight", name=name, weight=row[columns["weight"]][:40])
    weight = parse_number(match[1])
    return fit_levels(levels, weight) if match[2] == "%" else scale_levels(levels, weight)
