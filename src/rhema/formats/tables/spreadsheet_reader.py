"""The cells of .xlsx, .xls and .ods files, as the text that they display."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from rhema.domain.amount import format_amount
from rhema.domain.answer_table import PICTURE_PLACEHOLDER
from rhema.errors import InputError
from rhema.formats.files import OLE_SIGNATURE
from rhema.formats.io.archive import SIGNATURES, open_zip, read_entry
from rhema.formats.tables.cell_formats import BUILT_IN_FORMATS, Font, format_cell_number
from rhema.formats.tables.ods_xml import SheetStructure, rewrite_ods_cells, scan_ods
from rhema.formats.tables.rows import Row, check_cell_count
from rhema.formats.tables.xlsx_xml import check_unpacked_size, find_pictures, preprocess_xlsx

#: The name of a sheet and its non-empty rows, or None if it is hidden.
type NamedRows = tuple[str, Iterator[Row] | None]

_ENCRYPTED_STREAM_NAME = "EncryptedPackage".encode("utf-16-le")
# In [MS-ODRAW], a shape record of type picture, and then its client anchor with a column and a row.
_XLS_PICTURE = re.compile(rb"\xb2\x04\x0a\xf0.{0,2000}?\x10\xf0\x12\0\0\0..(..)..(..)", re.DOTALL)


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((*SIGNATURES, OLE_SIGNATURE))


def read_sheets(data: bytes) -> Iterator[NamedRows]:
    with _convert_library_errors():
        yield from _read_zipped_sheets(data) if data.startswith(SIGNATURES) else _read_xls_sheets(data)


@contextmanager
def _convert_library_errors() -> Iterator[None]:
    """xlrd raises arbitrary exceptions on a damaged file, and a Rust panic is not an `Exception`."""
    try:
        yield
    except InputError, GeneratorExit, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        if isinstance(error, PasswordError) or str(error) == "Workbook is encrypted":
            raise InputError("table.password") from error
        raise InputError("table.damaged_workbook", detail=str(error)[:100]) from error


def _read_zipped_sheets(data: bytes) -> Iterator[NamedRows]:
    archive = open_zip(io.BytesIO(data))
    entries = [
        entry for entry in archive.infolist() if entry.filename.endswith((".xml", ".rels", "mimetype"))
    ]
    check_unpacked_size(sum(entry.file_size for entry in entries))
    parts = {entry.filename: read_entry(archive, entry) for entry in entries}
    ods_sheets, pictures = [], {}
    if b"spreadsheet" in parts.get("mimetype", b"") and "content.xml" in parts:
        ods_sheets = scan_ods(parts["content.xml"])
        parts["content.xml"] = rewrite_ods_cells(parts["content.xml"])
    elif "xl/workbook.xml" in parts:
        preprocess_xlsx(parts)
        pictures = find_pictures(parts)
    else:
        raise InputError("table.not_a_table")
    with zipfile.ZipFile(repacked := io.BytesIO(), "w") as copy:
        while parts:
            copy.writestr(*parts.popitem())
    repacked.seek(0)
    workbook, cell_count = CalamineWorkbook.from_filelike(repacked), 0
    for index, metadata in enumerate(workbook.sheets_metadata):
        if metadata.visible != SheetVisibleEnum.Visible:
            yield metadata.name, None
            continue
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=not ods_sheets)
        check_cell_count(cell_count := cell_count + sheet.height * sheet.width)
        structure = (
            ods_sheets[index]
            if ods_sheets
            else SheetStructure(sheet.merged_cell_ranges or [], pictures.get(metadata.name, set()))
        )
        values: list[Any] = sheet.to_python(preserve_errors=True)
        grid = ([cell if isinstance(cell, str) else _format_value(cell) for cell in row] for row in values)
        yield metadata.name, _create_rows(grid, structure, *(sheet.start or (0, 0)))


def _format_value(value: object) -> str:
    if isinstance(value, float):
        return format_amount(value)
    if isinstance(value, bool):
        return str(value).upper()
    return value.value if isinstance(value, CellError) else str(value).removesuffix(" 00:00:00")


def _read_xls_sheets(data: bytes) -> Iterator[NamedRows]:
    """calamine does not expose the number formats and fonts of an .xls file, and xlrd does."""
    import xlrd

    if _ENCRYPTED_STREAM_NAME in data:
        raise InputError("table.password")
    workbook = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    fonts = [
        Font(bool(font.struck_out), font.name == "Symbol", font.escapement == 1, font.escapement == 2)
        for font in workbook.font_list
    ]

    def format_cell(sheet: Any, row: int, column: int) -> str:
        if column >= sheet.row_len(row):
            return ""
        cell = sheet.cell(row, column)
        style, text = workbook.xf_list[cell.xf_index], cell.value
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            code = BUILT_IN_FORMATS.get(style.format_key) or workbook.format_map[style.format_key].format_str
            text = format_cell_number(cell.value, code or "General", workbook.datemode)
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            text = _format_value(bool(cell.value))
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            text = xlrd.error_text_from_code[cell.value]
        runs = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
        return "".join(
            fonts[font].apply(text[start:end]) for (start, font), (end, _) in pairwise(runs) if start < end
        )

    cell_count = 0
    for index in range(workbook.nsheets):
        sheet = workbook.sheet_by_index(index)
        if sheet.visibility:
            yield sheet.name, None
            continue
        check_cell_count(cell_count := cell_count + sheet.nrows * sheet.ncols)
        grid = [
            [format_cell(sheet, row, column) for column in range(sheet.ncols)] for row in range(sheet.nrows)
        ]
        merged_ranges = [((top, left), (bottom - 1, left)) for top, bottom, left, _ in sheet.merged_cells]
        # xlrd does not parse drawings, so the sheet's own part of the stream is searched.
        start = workbook._sh_abs_posn[index]
        end = min((offset for offset in workbook._sh_abs_posn if offset > start), default=len(workbook.mem))
        anchors = _XLS_PICTURE.findall(workbook.mem, start, end)
        pictures = {
            (int.from_bytes(row, "little"), int.from_bytes(column, "little")) for column, row in anchors
        }
        workbook.unload_sheet(index)
        yield sheet.name, _create_rows(grid, SheetStructure(merged_ranges, pictures), 0, 0)


def _create_rows(grid: Iterable[list[str]], structure: SheetStructure, top: int, left: int) -> Iterator[Row]:
    """Repeat a vertically merged cell on each of its rows, and add a placeholder for each picture."""
    merged_by_first_row: dict[int, dict[int, int]] = defaultdict(dict)
    for (first_row, column), (last_row, _) in structure.merged_ranges:
        merged_by_first_row[first_row][column - left] = last_row
    pictures_by_row = defaultdict(list)
    for row, column in structure.pictures:
        pictures_by_row[row].append(column - left)
    open_ranges: dict[int, tuple[int, str]] = {}
    for row, cells in enumerate(grid, start=top):
        is_filled = any(map(str.strip, cells))
        open_ranges = {column: merged for column, merged in open_ranges.items() if merged[0] >= row}
        for column, (_, text) in open_ranges.items():
            cells[column] = cells[column] or text
        for column, last_row in merged_by_first_row.get(row, {}).items():
            if 0 <= column < len(cells):
                open_ranges[column] = last_row, cells[column]
        for column in pictures_by_row.get(row, ()):
            if 0 <= column < len(cells):
                cells[column] = f"{cells[column]} {PICTURE_PLACEHOLDER}".strip()
        if is_filled:
            yield Row(row + 1, cells)
