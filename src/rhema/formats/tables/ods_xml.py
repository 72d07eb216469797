"""Preprocessing of the XML of an .ods file for calamine, for the reasons given in `xlsx_xml`."""

import re
from dataclasses import dataclass, field

from rhema.formats.tables.cell_formats import Font
from rhema.formats.tables.rows import check_extent
from rhema.formats.tables.xlsx_xml import apply_font_to_xml, check_unpacked_size

#: The first and the last cell of a merged range, each as a row index and a column index.
type MergedRange = tuple[tuple[int, int], tuple[int, int]]

# The paragraph of a cell holds its displayed text.
_TYPED_CELL = re.compile(
    rb'(<table:table-cell [^<>]*?)office:value-type="(?:float|percentage|currency|date|time)"'
    rb'(?: office:(?:currency|value|date-value|time-value)="[^"]*+")++(?=[^<>]*+>\s*+<text:p>(?!###|</))'
)
_STYLED_TEXT = re.compile(
    rb'(<text:span text:style-name="([^"]++)">'
    rb'|<table:table-cell table:style-name="([^"]++)"[^<>]*+>\s*+<text:p>)'
    rb"([^<]++)"
)
_FRAME = re.compile(rb"<draw:frame\b(?:<(?!/?draw:frame)|[^<])*+</draw:frame>")
_FONT_PATTERNS = (
    rb'text-line-through-(?:style|type)="(?!none)',
    rb'font-name="Symbol\d?"',
    rb'text-position="(?:super|[1-9])',
    rb'text-position="(?:sub|-)',
)
_TAG = re.compile(rb"<(?:\w+:)?(table|table-row|table-cell|covered-table-cell|s|image)([\s/][^<>]*+)?>")
_REPEAT_COUNT = re.compile(rb"""(?:-repeated|:c)\s*=\s*["'](\d{1,20})""")
_SPANNED_ROWS = re.compile(rb"""rows-spanned\s*=\s*["'](\d{1,20})""")


@dataclass
class SheetStructure:
    merged_ranges: list[MergedRange] = field(default_factory=list)
    #: The row and column of each cell in which a picture is anchored.
    pictures: set[tuple[int, int]] = field(default_factory=set)


def rewrite_ods_cells(content: bytes) -> bytes:
    fonts = {
        style.partition(b'"')[0]: Font(*(bool(re.search(pattern, style)) for pattern in _FONT_PATTERNS))
        for style in content.partition(b"<office:body")[0].split(b'<style:style style:name="')[1:]
    }

    def rewrite_text(match: re.Match[bytes]) -> bytes:
        font = fonts.get(match[2] or match[3], Font())
        return match[1] + apply_font_to_xml(font, match[4]) if any(font) else match[0]

    content = _FRAME.sub(b"", content)  # calamine would add a picture's description to the cell's text.
    content = _TYPED_CELL.sub(rb'\1office:value-type="string"', content)
    return _STYLED_TEXT.sub(rewrite_text, content) if any(map(any, fonts.values())) else content


def scan_ods(content: bytes) -> list[SheetStructure]:
    """Check the size to which repeated rows, cells and spaces expand, and return what calamine omits."""
    sheets: list[SheetStructure] = []
    column_count = row = column = size = previous_end = 0
    row_repeat_count = copy_count = 1
    for tag in _TAG.finditer(content):
        kind, attributes = tag.groups(b"")
        size += (tag.start() - previous_end) * copy_count
        previous_end = tag.end()
        repeat_count = int(match[1]) if (match := _REPEAT_COUNT.search(attributes)) else 1
        if kind == b"table":
            column_count = row = 0
            sheets.append(SheetStructure())
        elif kind == b"table-row":
            row, row_repeat_count, column, copy_count = row + repeat_count, repeat_count, 0, 1
        elif kind == b"s":
            size += repeat_count * copy_count
        elif kind == b"image":
            if sheets:
                sheets[-1].pictures.add((row - 1, column - 1))
        else:
            column, copy_count = column + repeat_count, 1
            if b"value" in attributes:
                column_count, copy_count = max(column_count, column), repeat_count * row_repeat_count
                check_extent(row, column_count)
                if sheets and (span := _SPANNED_ROWS.search(attributes)):
                    sheets[-1].merged_ranges.append(
                        ((row - 1, column - 1), (row - 2 + int(span[1]), column - 1))
                    )
        check_unpacked_size(size)
    check_unpacked_size(size + (len(content) - previous_end) * copy_count)
    return sheets
