"""Converts what researchers pass to the library (DataFrames, dicts, NumPy scalars) to answers and documents.

pandas and Polars are never imported. A missing value (None, NaN, NA) is a blank.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

from rhema.domain.answer import Answer
from rhema.domain.essay import Document
from rhema.errors import Failure, InputError

#: A pandas or Polars DataFrame, a dict of columns, or an iterable of dicts or of the library's own types.
type Records = Any

_ANSWER_COLUMNS = ("question", "answer")
_ESSAY_COLUMNS = ("text",)


def to_answers(items: Records) -> Iterator[Answer | Failure]:
    """Lazily convert rows with the fields of `Answer`. A table that lacks a column raises at once."""
    return starmap(to_answer, enumerate(iterate_rows(items, _ANSWER_COLUMNS)))


def to_documents(items: Records) -> Iterator[Document | Failure]:
    """Lazily convert texts, or rows with `text` and optionally `id`. The default id is the row number."""
    return starmap(_to_document, enumerate(iterate_rows(items, _ESSAY_COLUMNS)))


def iterate_rows(items: Records, required_columns: Sequence[str] = _ANSWER_COLUMNS) -> Iterable[Any]:
    """Return the rows of a table as dicts, or any other iterable unchanged."""
    if isinstance(items, str | bytes):
        raise TypeError("expected a table or an iterable of items; got a single text")
    if isinstance(items, Mapping):
        if any(isinstance(column, str) for column in items.values()):
            raise TypeError("a dict must map column names to lists; wrap a single row in a list")
        columns, rows = list(items), zip(*items.values(), strict=True)
    elif hasattr(items, "itertuples"):
        columns, rows = list(items.columns), items.itertuples(index=False, name=None)
    elif hasattr(items, "iter_rows"):
        columns, rows = items.columns, items.iter_rows()
    else:
        return items
    if missing := [name for name in required_columns if name not in columns]:
        raise InputError("records.missing_columns", missing=missing, columns=list(map(str, columns)))
    return (dict(zip(columns, row, strict=True)) for row in rows)


def to_answer(row_index: int, item: Answer | Failure | Mapping[str, Any]) -> Answer | Failure:
    if isinstance(item, Failure):
        return item
    if not isinstance(item, Answer | Mapping):
        raise TypeError(f"expected an Answer or a dict at row_index={row_index}; got {type(item).__name__}")
    row = vars(item) if isinstance(item, Answer) else item
    try:
        _check_columns(row, _ANSWER_COLUMNS)
        points, ticked_criteria = _to_number(row, "points"), row.get("ticked_criteria")
        return Answer(
            _to_text(row["question"]),
            _to_text(row["answer"]),
            _to_texts(row.get("reference")),
            id=_to_text(row.get("id")),
            student=_to_text(row.get("student")) or None,
            points=1.0 if points is None else points,
            mark=_to_number(row, "mark"),
            context=_to_text(row.get("context")),
            ticked_criteria=None if is_missing(ticked_criteria) else _to_texts(ticked_criteria),
        )
    except InputError as error:
        return Failure(_to_text(row.get("id")) or str(row_index + 1), error.message)


def _to_document(row_index: int, item: Any) -> Document | Failure:
    if isinstance(item, Document | Failure):
        return item
    if not (isinstance(item, str | Mapping) or is_missing(item)):
        raise TypeError(f"expected a text or a dict at row_index={row_index}; got {type(item).__name__}")
    row = item if isinstance(item, Mapping) else {"text": item}
    document_id = _to_text(row.get("id")) or str(row_index + 1)
    try:
        _check_columns(row, _ESSAY_COLUMNS)
    except InputError as error:
        return Failure(document_id, error.message)
    return Document(document_id, _to_text(row["text"]))


def _check_columns(row: Mapping[str, Any], required_columns: Sequence[str]) -> None:
    if missing := [name for name in required_columns if name not in row]:
        raise InputError("records.missing_columns", missing=missing, columns=list(map(str, row)))


def is_missing(value: Any) -> bool:
    if isinstance(value, Iterable):
        return False
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _to_text(value: Any) -> str:
    """A column of integers with a gap holds floats, so 3.0 becomes "3"."""
    if isinstance(value, str):
        return str(value)
    return "" if is_missing(value) else str(value).removesuffix(".0")


def _to_texts(value: Any) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(filter(None, map(_to_text, values)))


def _to_number(row: Mapping[str, Any], column: str) -> float | None:
    value: Any = row.get(column)
    if is_missing(value) or (isinstance(value, str) and not value.strip()):
        return None
    try:
        return float(value)
    except TypeError, ValueError:
        raise InputError("records.not_a_number", column=column, value=str(value)[:40]) from None
