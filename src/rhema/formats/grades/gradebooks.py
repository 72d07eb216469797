"""The files that bring totals into Moodle's and Canvas's gradebooks, and change nothing else there.

A student without a final total gets no row, as both importers erase a grade for an empty cell.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO

from rhema.errors import RhemaError
from rhema.formats.tables.csv_writer import Cell, write_csv
from rhema.grading.totals import IDENTITY_FIELDS, StudentTotal, select_final_totals
from rhema.i18n import Message
from rhema.spill import collect_items

DEFAULT_TITLE = "Short answers"

_MOODLE_HEADERS = {"email": "Email address", "id_number": "ID number", "username": "Username"}
_CANVAS_HEADERS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
#: Canvas ignores an assignment whose header contains one of these, or is that of a student's column.
_CANVAS_RESERVED_TITLE = re.compile(
    r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade)|^(?:Student|ID|SIS \w+ ID|Section)$"
)
_CANVAS_ASSIGNMENT_ID = re.compile(r"\(\d+\)$")
#: Canvas takes a row whose first cell contains this for the assignment's worth.
_POINTS_POSSIBLE = "Points Possible"
#: Both systems store this many decimals or fewer, and Canvas does not parse an exponent.
_DECIMAL_COUNT = 4


def write_moodle(totals: Sequence[StudentTotal], stream: IO[bytes], title: str) -> list[str]:
    """Write a file for Grades > Import > CSV file, and return notes for the teacher."""
    counts = {
        field: sum(bool(getattr(total.student, field)) for total in totals) for field in _MOODLE_HEADERS
    }
    main_field = max(counts, key=counts.__getitem__)
    if not counts[main_field]:
        raise RhemaError("export.moodle_needs_identity")

    # If the matched cell is empty or "0", Moodle gives the grade to the student of the row above.
    def is_matchable(total: StudentTotal, field: str) -> bool:
        return getattr(total.student, field) not in ("", "0")

    final, notes = select_final_totals(
        totals, [main_field], lambda t: "" if is_matchable(t, main_field) else "importer"
    )
    others = (field for field in counts if counts[field] and field != main_field)
    fields = [main_field, *(field for field in others if all(is_matchable(total, field) for total in final))]
    rows = (
        [
            *(getattr(total.student, field) for field in fields),
            total.student.name,
            round(total.marks, _DECIMAL_COUNT),
        ]
        for total in final
    )
    header = [*map(_MOODLE_HEADERS.get, fields), "Full name", " ".join(title.split())]
    write_csv(chain([header], rows), stream, bom=False)
    return notes


def write_canvas(totals: Sequence[StudentTotal], stream: IO[bytes], title: str) -> list[str]:
    """Write a file for Grades > Import, and return notes for the teacher.

    A `title` such as "Quiz (77)" names an existing assignment. If the answers came from a Canvas quiz, each
    student then keeps the points of the questions that were not graded here.
    """
    title = " ".join(title.split())
    if _CANVAS_RESERVED_TITLE.search(title) or not title:
        raise RhemaError("export.canvas_reserved_title", title=title)
    if all(total.student.is_anonymous and not total.student.canvas_id for total in totals):
        raise RhemaError("export.canvas_needs_identity")

    def get_importer_problem(total: StudentTotal) -> str:
        # Canvas reads the id "12b" as 12, which is somebody else.
        is_misread = (
            _POINTS_POSSIBLE in total.student.name or not (total.student.canvas_id or "0").isdecimal()
        )
        return "importer" if is_misread else ""

    if is_existing := bool(_CANVAS_ASSIGNMENT_ID.search(title)):
        totals = collect_items(map(_add_canvas_points, totals))
    final, notes = select_final_totals(totals, IDENTITY_FIELDS, get_importer_problem)
    points = max((total.points for total in totals if not total.has_duplicate), default=0)
    # Canvas also matches a plain title to an existing assignment, and would set that one's worth.
    header_rows: list[Sequence[Cell]] = [[*_CANVAS_HEADERS, title]]
    if title == DEFAULT_TITLE:
        header_rows.append([_POINTS_POSSIBLE, "", "", "", "", points])
    elif final and not (is_existing and final[0].canvas_total is not None):
        notes.append(Message("export.out_of", n=points))
    rows: Iterable[list[Cell]] = (
        [
            who.name,
            who.canvas_id,
            who.id_number,
            who.username or who.email,
            who.section,
            round(total.marks, _DECIMAL_COUNT),
        ]
        for total in final
        for who in [total.student]
    )
    write_csv(chain(header_rows, rows), stream, bom=False)
    return notes


def _add_canvas_points(total: StudentTotal) -> StudentTotal:
    return (
        total
        if total.canvas_total is None
        else replace(total, marks=total.canvas_total + total.canvas_change)
    )
