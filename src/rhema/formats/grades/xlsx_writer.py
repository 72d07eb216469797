"""Worksheets whose cells hold text as text, with an answer's focus in bold."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileSizeError
from xlsxwriter.utility import xl_col_to_name

from rhema.errors import RhemaError
from rhema.formats.answers.own_output import TRUNCATION_SUFFIX
from rhema.formats.tables.rows import MAX_ROWS
from rhema.text.printable import replace_control_characters
from rhema.text.spans import Span

#: Excel's limit, in UTF-16 code units.
MAX_CELL_LENGTH = 32_767
#: A larger workbook is assembled in a private temporary directory.
MAX_IN_MEMORY_ROWS = 20_000

_MAX_ROW_HEIGHT = 409
#: A long question or reference would otherwise make each of its rows fill the screen.
_MAX_LINES_BESIDE_ANSWER = 4
_WIDTHS = {
    **{"student": 18, "question": 30, "answer": 48, "focus": 34, "missing": 30, "reference": 32, "error": 40},
    **{"reason": 22, "label": 15, "needs_review": 15, "email": 32, "mark": 8, "points": 9, "id": 14},
    **{"marks": 16, "wrong ideas": 48, "often missing": 36, "note": 48, "section": 18, "help": 120},
    **{"id number": 16, "username": 28, "comment": 34, "criteria": 44, "criterion": 48, "context": 32},
}
_NUMBER_FORMATS = {"confidence": "0%", "mean mark": "0.00", "student": "@", "id": "@", "id number": "@"}
_CENTRED_COLUMNS = {
    *("mark", "suggestion", "points", "needs_review", "confidence", "group", "question number", "total"),
    *("out of", "to review", "answers", "marked by you", "mean mark", "grade", "near boundary", "Q"),
}


class Formula(NamedTuple):
    text: str
    #: Shown by programs that do not calculate.
    value: float | str


def check_row_count(row_count: int) -> None:
    if row_count >= MAX_ROWS:
        raise RhemaError("export.too_many_rows", limit=MAX_ROWS)


@contextmanager
def create_workbook(stream: IO[bytes], row_count: int) -> Iterator[xlsxwriter.Workbook]:
    """Nothing is written to `stream` if the block fails."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        is_small = row_count <= MAX_IN_MEMORY_ROWS
        options = {"in_memory": True} if is_small else {"constant_memory": True, "tmpdir": directory}
        workbook = xlsxwriter.Workbook(stream, options)
        yield workbook
        for sheet in workbook.worksheets():
            if sheet.dim_colmax:
                sheet.autofilter(0, 0, sheet.dim_rowmax, sheet.dim_colmax)
        try:
            workbook.close()
        except FileSizeError as error:
            raise RhemaError("export.too_much_text") from error


class SheetWriter:
    """A frozen header and the rows below it, which are written in order."""

    def __init__(
        self, workbook: xlsxwriter.Workbook, name: str, header: Sequence[str], hidden: Sequence[str] = ()
    ) -> None:
        self.worksheet, self.header, self.row_count = workbook.add_worksheet(name), list(header), 0
        self._answer_index = self.header.index("answer") if "answer" in header else None
        self._unclipped_indices = {i for i, title in enumerate(header) if title in ("answer", "criteria")}
        self._widths = [_WIDTHS.get(title.rstrip(" 0123456789"), min(len(title), 36) + 4) for title in header]
        self._bold = workbook.add_format({"bold": True})
        self._bold_cell = workbook.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        self._formats = []
        heading_format = workbook.add_format({"bold": True, "bg_color": "#DDE5EE", "bottom": 1})
        for index, title in enumerate(header):
            number_format = "0%" if title.startswith("met ") else _NUMBER_FORMATS.get(title, "General")
            properties = {"text_wrap": True, "valign": "top", "num_format": number_format}
            if title.rstrip("0123456789") in _CENTRED_COLUMNS or number_format == "0%":
                properties["align"] = "center"
            self._formats.append(workbook.add_format(properties))
            self.worksheet.set_column(
                index, index, self._widths[index], self._formats[-1], {"hidden": title in hidden}
            )
            self._write_text(0, index, title, (), heading_format)
        self.worksheet.freeze_panes(1, 1 if header[1:] else 0)
        self.worksheet.repeat_rows(0)
        self.worksheet.set_landscape()
        self.worksheet.fit_to_pages(1, 0)

    def get_column_letter(self, name: str) -> str:
        return xl_col_to_name(self.header.index(name))

    def add_row(self, values: Sequence[str | float | Formula | None], focus: Sequence[Span] = ()) -> None:
        """`focus` is shown in the column `answer`."""
        row = self.row_count = self.row_count + 1
        check_row_count(row)
        line_count = 1
        for index, value in enumerate(values):
            if isinstance(value, str):
                if not value:
                    continue
                self._write_text(
                    row, index, value, focus if index == self._answer_index else (), self._formats[index]
                )
                count = _estimate_line_count(value, self._widths[index])
                is_clipped = self._unclipped_indices and index not in self._unclipped_indices
                line_count = max(line_count, min(count, _MAX_LINES_BESIDE_ANSWER) if is_clipped else count)
            elif isinstance(value, Formula):
                self.worksheet.write_formula(row, index, value.text, self._formats[index], value.value)
            elif value is not None:
                self.worksheet.write_number(row, index, value, self._formats[index])
        self.worksheet.set_row(row, min(15 * line_count + 3, _MAX_ROW_HEIGHT))

    def _write_text(self, row: int, column: int, text: str, bold: Sequence[Span], cell_format: Any) -> None:
        if (
            len(text) > MAX_CELL_LENGTH // 2
            and len(text.encode("utf-16-le", "replace")) > 2 * MAX_CELL_LENGTH
        ):
            text, bold = text[: MAX_CELL_LENGTH // 2 - len(TRUNCATION_SUFFIX)] + TRUNCATION_SUFFIX, ()
        text = replace_control_characters(text)
        fragments: list[Any] = []
        end = 0
        # XlsxWriter escapes `_x0041_` and carriage returns twice in rich text.
        for span in bold if "_x" not in text and "\r" not in text else ():
            fragments += [text[end : span.start], self._bold, text[span.start : span.end]]
            end = span.end
        fragments = [fragment for fragment in (*fragments, text[end:]) if fragment != ""]
        if text.startswith("<r>") and len(fragments) < 3:  # XlsxWriter would insert this as XML.
            fragments = list(text.partition("r")) if "_x" not in text and "\r" not in text else [f" {text}"]
        if len(fragments) > 2:
            self.worksheet.write_rich_string(row, column, *fragments, cell_format)
        else:
            self.worksheet.write_string(
                row, column, fragments[-1], self._bold_cell if fragments[1:] else cell_format
            )


def _estimate_line_count(text: str, width: int) -> int:
    """Overestimate the wrapped lines of a cell, as LibreOffice does not fit rows to their text."""
    if len(text) <= width - 2 and "\n" not in text:
        return 1
    return sum(1 if len(line) <= width - 2 else len(line) * 8 // (7 * width) + 1 for line in text.split("\n"))
