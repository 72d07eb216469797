"""How rhema's own CSV, workbook and JSON output is recognised and parsed again."""

from collections.abc import Mapping, Sequence

from rhema.domain.amount import is_blank, match_amount

#: A copy of `suggestion`, which reveals that the teacher has typed over it.
ORIGINAL_SUGGESTION = "original suggestion"
STUDENT_ROW, QUESTION_INDEX = "student row", "question index"
#: The columns that hold the model's results. They are never parsed as the teacher's.
OUTPUT_COLUMNS = frozenset(
    (
        *("suggestion", "needs_review", "reason", "error", "label", "probabilities", "score", "confidence"),
        *("focus", "missing", "group", "mark_next", "marked_by", "alignment", "criteria"),
        *(ORIGINAL_SUGGESTION, STUDENT_ROW, QUESTION_INDEX),
    )
)
# Teachers' saved workbooks hold the next two values, so they must not change.
#: Ends the error of a row that could not be parsed.
UNPARSED_ROW_SUFFIX = "Give it a mark, or mend it and clear this cell."
#: Ends a text that did not fit into a workbook's cell.
TRUNCATION_SUFFIX = " [cut: too long for a cell]"

_SIGNATURE_COLUMNS = {"suggestion", "needs_review", "marked_by", "probabilities", "confidence", "missing"}


def is_own_output(names: Sequence[str]) -> bool:
    """Recognise the header of rhema's output, also after a teacher has deleted some of its columns."""
    folded = {name.casefold() for name in names}
    return "answer" in folded and len(folded & _SIGNATURE_COLUMNS) > 1


def get_teacher_mark(mark: str, cells: Mapping[str, str]) -> str:
    """Return the teacher's mark on an output row: `mark`, or a model's value that she has overwritten."""
    suggestion = cells.get("suggestion", "")
    if cells.get("marked_by", "").casefold() == "model":  # In JSON, `mark` repeats the suggestion.
        return mark if suggestion and _differs(mark, suggestion) else ""
    if not is_blank(mark) or is_blank(suggestion):
        return mark
    if ORIGINAL_SUGGESTION in cells:
        return suggestion if _differs(suggestion, cells[ORIGINAL_SUGGESTION]) else mark
    # Version 0.1 wrote no copy, but its label determined whether it suggested all, some or no points.
    label, points = cells.get("label"), cells.get("points")
    if not label or not points or "criteria" in cells:
        return mark
    is_full, is_none = not _differs(suggestion, points), not _differs(suggestion, "0")
    if label not in ("correct", "partial"):
        return mark if is_none else suggestion
    if is_none:
        return suggestion
    # She may have changed either the suggestion or the points, so the row fails until she types a mark.
    return mark if is_full == (label == "correct") else f"{suggestion}?"


def _differs(text: str, other: str) -> bool:
    amount, other_amount = match_amount(text), match_amount(other)
    if not (amount and other_amount):
        return text != other
    return amount[1] != other_amount[1] or abs(amount[0] - other_amount[0]) > 1e-6
