"""DataFrames, dicts and NumPy scalars as the library's input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rhema
from rhema import Answer

pytestmark = pytest.mark.usefixtures("fake_engine")
QUESTION, REFERENCE = "Why does ice float?", "It is less dense than water."
COLUMNS = {
    "id": [7, 8, None],
    "question": [QUESTION] * 3,
    "reference": [REFERENCE] * 3,
    "answer": [REFERENCE, None, "Magic"],
    "points": [2, 2, 2],
    "mark": [None, None, 0],
    "school": ["A", "B", "C"],
}
ESSAY = "Schools should start later. Pupils need more sleep than they get."


def to_dicts(columns):
    return pl.DataFrame(columns).to_dicts()


def to_nullable_frame(columns):
    return pd.DataFrame(columns).convert_dtypes()


each_table_type = pytest.mark.parametrize(
    "create_table", [pd.DataFrame, to_nullable_frame, pl.DataFrame, dict, to_dicts]
)


@each_table_type
def test_table_is_graded_like_answers(create_table):
    expected = [
        Answer(QUESTION, REFERENCE, (REFERENCE,), id="7", points=2.0),
        Answer(QUESTION, "", (REFERENCE,), id="8", points=2.0),
        Answer(QUESTION, "Magic", (REFERENCE,), points=2.0, mark=0.0),
    ]
    grades = list(rhema.grade_answers(create_table(COLUMNS)))
    assert grades == list(rhema.grade_answers(expected))
    assert [grade.mark for grade in grades] == [2, 0, 0]


@each_table_type
def test_table_is_mapped_by_row(create_table):
    essays = rhema.parse_essays(create_table({"id": ["a", None], "text": [ESSAY, None]}), language="en")
    assert [(essay.id, essay.text) for essay in essays] == [("a", ESSAY), ("2", "")]


def test_series_is_mapped_by_value():
    essays = rhema.parse_essays(pd.Series([ESSAY, np.nan]), language="en")
    assert [essay.text for essay in essays] == [ESSAY, ""]


def test_find_foci_takes_table():
    (focus,) = rhema.find_foci(pd.DataFrame({"question": [QUESTION], "answer": [np.nan]}))
    assert (focus.answer, focus.focus) == ("", ())


def test_numpy_scalars_and_arrays_are_converted():
    item = Answer(QUESTION, np.nan, np.array([REFERENCE, "Density"]), points=np.int64(2), mark=np.nan)
    (grade,) = rhema.grade_answers([item])
    assert (grade.label, grade.marked_by, grade.reference) == ("no_answer", "model", (REFERENCE, "Density"))
    assert rhema.grade(question=QUESTION, reference=REFERENCE, answer=REFERENCE, points=np.int64(2)).mark == 2


def test_missing_column_fails_call_and_bad_row_fails_alone():
    with pytest.raises(rhema.InputError) as error:
        list(rhema.parse_essays(pd.DataFrame({"body": [ESSAY]})))
    assert (error.value.code, error.value.parameters["missing"]) == ("records.missing_columns", ["text"])
    row = {"question": QUESTION, "reference": REFERENCE, "answer": REFERENCE}
    bad_mark, no_answer, good = rhema.grade_answers([row | {"mark": "good"}, {"question": QUESTION}, row])
    assert (bad_mark.code, no_answer.code, good.mark) == (
        "records.not_a_number",
        "records.missing_columns",
        1,
    )
