"""Whether a column of numbers holds the teacher's marks, what questions are worth, or neither."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from rhema.domain.amount import is_blank, match_amount
from rhema.formats.tables.columns import NO_COLUMN, Header

_SCHOOL_YEARS = {str(year) for year in range(3, 14)}
#: A school year that no mark resembles: "K", "9th", "Year 7", "7b".
_SCHOOL_YEAR_LABEL = re.compile(
    r"(?:pre-?)?k|kindergarten|\d\d?(?:st|nd|rd|th)(?: grade)?|(?:year|grade|y) ?\d\d?|\d\d?[a-f]"
    r"|freshman|sophomore|junior|senior",
    re.IGNORECASE,
)
_PERCENT_HEADER = re.compile(
    r"\((?:in )?(?:%|percent(?:age)?|prozent)\)|^\W*[^\W\d]+(?: in)? ?\[?%]?$", re.IGNORECASE
)
_DENOMINATOR_HEADER = re.compile(
    r"\((?:/|out of|of|von|max(?:imum|imal)?[.:]?|0 ?[-–]) ?([1-9]\d{0,2}(?:[.,]\d\d?)?)[a-z. ]{0,8}\)",
    re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def holds_marks(header: Header, index: int, values: Iterable[tuple[Hashable, str]]) -> bool:
    """Decide on a column such as `Punkte`, from pairs of a question and its cell.

    Numbers that vary within a question, or are zero, are marks. One number on every row is the question's
    worth. One number on some rows could be either, which raises an open question.
    """
    if "mark" in header.settings or "points" in header.settings:
        return "mark" not in header.settings
    amounts, has_gap = defaultdict(set), set()
    for question, value in values:
        if is_blank(value := value.strip()):
            has_gap.add(question)
        else:
            amounts[question].add(match_amount(value) or value)
    if any(len(distinct) > 1 or (0, None) in distinct for distinct in amounts.values()):
        return True
    if has_gap & amounts.keys() and header.roles[index] == "points_or_mark":
        name = header.names[index]
        raise header.ask("table.marks_or_points", "mark", [name, NO_COLUMN], name=name)
    return False


def create_mark_scaler(name: str) -> Callable[[str], str]:
    """Return a function that appends the scale of a header such as `Score (%)` or `Mark (0-4)` to a mark."""
    if _PERCENT_HEADER.search(name):
        suffix = "%"
    elif match := _DENOMINATOR_HEADER.search(name):
        suffix = f"/{match[1]}"
    else:
        return lambda mark: mark
    return lambda mark: mark + suffix if _PLAIN_NUMBER.fullmatch(mark) else mark


def check_not_school_year(header: Header, index: int, cells: Iterable[str]) -> None:
    """Raise an open question if the column is called `Grade` and its values could be school years."""
    name = header.names[index]
    if "mark" not in header.settings and name.casefold().strip(" :") == "grade":
        values = {cell.strip() for cell in cells} - {""}
        if (values and values <= _SCHOOL_YEARS) or any(map(_SCHOOL_YEAR_LABEL.fullmatch, values)):
            raise header.ask("table.marks_or_year", "mark", [name, NO_COLUMN], name=name)
