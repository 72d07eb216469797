"""The text lines and the pictures of one PDF page, read with PDFium."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from statistics import median
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rhema.formats.documents.extracted_text import DEFAULT_AREA
from rhema.formats.documents.pdf_glyphs import Glyph, Rule, format_line, group_lines
from rhema.formats.documents.reflow import Line, sort_lines
from rhema.text.normalization import check_length
from rhema.text.scripts import map_symbol_font

#: Left, bottom, right, top.
type Box = tuple[float, float, float, float]

#: PDFium's code for a hyphen at the end of a line.
_HYPHENATION = 0x02
_MAX_RULE_THICKNESS = 2.5
#: Handwriting from a stylus, and text that was converted to outlines, are many paths of many segments.
_MIN_STROKE_SEGMENTS, _MIN_STROKE_COUNT = 10, 100
#: A picture under this many glyphs for each page of its area is a background, or a scan with recognised text.
_MIN_TEXT_LAYER_DENSITY, _MIN_TEXT_LAYER_GLYPHS = 300, 100
_HIDDEN_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class PageReader:
    """Sets `lines`, in reading order, and `picture_area`, a fraction of the page. Boxes are made upright."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._rules: list[Rule] = []
        self._pictures: list[Box] = []
        self.lines: list[Line] = []
        with closing(page.get_textpage()) as text_page:
            check_length(text_page.count_chars())
            self._rotation = _get_upright_rotation(text_page)
            glyphs = list(self._iter_glyphs(text_page))
        self._page_box = self._rotation.on_rect(*page.get_bbox())
        self._read_objects()
        self._read_annotations()
        for line in group_lines(glyphs, self._rules):
            size, baseline = median(g.size for g in line), median(g.baseline for g in line)
            bottom = baseline - 0.2 * size
            self._add_line(
                format_line(line), (line[0].left, bottom, line[-1].right, bottom + size), "content"
            )
        self.lines = sort_lines(self.lines)
        self.picture_area = self._compute_picture_area(glyphs)

    def _iter_glyphs(self, text_page: pdfium.PdfTextPage) -> Iterator[Glyph]:
        handle, rectangle, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        is_upright, separator = self._rotation.a == 1, ""
        for index in range(text_page.count_chars()):
            code = raw.FPDFText_GetUnicode(handle, index)
            text = "-" if code == _HYPHENATION else chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
            if 0xF020 <= code <= 0xF0FF:
                text = map_symbol_font(text, _get_font_name(text_page, index))
            if text.isspace() or text == "\u200b":
                separator = "\n" if text in "\r\n" else separator or " "
                continue
            raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            box, baseline = (rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), y.value
            if not is_upright:
                box, baseline = self._rotation.on_rect(*box), self._rotation.on_point(x.value, y.value)[1]
            yield Glyph(text, box[0], box[2], baseline, max(box[3] - box[1], 1.0), separator)
            separator = ""

    def _read_objects(self) -> None:
        strokes: list[Box] = []
        for item in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
            box, container = item.get_bounds(), item.container
            while container is not None:  # Bounds are relative to the enclosing form object.
                box, container = container.get_matrix().on_rect(*box), container.container
            left, bottom, right, top = box = self._rotation.on_rect(*box)
            if item.type == raw.FPDF_PAGEOBJ_IMAGE:
                self._pictures.append(box)
            elif top - bottom <= _MAX_RULE_THICKNESS and right - left > top - bottom:
                self._rules.append(Rule((top + bottom) / 2, left, right))
            elif raw.FPDFPath_CountSegments(item) >= _MIN_STROKE_SEGMENTS:
                strokes.append(box)
        if len(strokes) >= _MIN_STROKE_COUNT:
            lefts, bottoms, rights, tops = zip(*strokes, strict=True)
            self._pictures.append((min(lefts), min(bottoms), max(rights), max(tops)))

    def _read_annotations(self) -> None:
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation = raw.FPDFPage_GetAnnot(self._page, index)
            if not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN_FLAGS:
                self._read_annotation(annotation)
            raw.FPDFPage_CloseAnnot(annotation)

    def _read_annotation(self, annotation: Any) -> None:
        raw.FPDFAnnot_GetRect(annotation, rectangle := raw.FS_RECTF())
        box = self._rotation.on_rect(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        form = self._page.formenv
        match raw.FPDFAnnot_GetSubtype(annotation):
            case raw.FPDF_ANNOT_WIDGET if not form:
                self._add_line(_read_string(raw.FPDFAnnot_GetStringValue, annotation, b"V"), box, "field")
            case raw.FPDF_ANNOT_WIDGET:
                if raw.FPDFAnnot_GetFormFieldType(form, annotation) == raw.FPDF_FORMFIELD_TEXTFIELD:
                    self._add_line(
                        _read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation), box, "field"
                    )
            case raw.FPDF_ANNOT_FREETEXT:
                self._add_line(
                    _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), box, "annotation"
                )
            case raw.FPDF_ANNOT_INK | raw.FPDF_ANNOT_STAMP:
                self._pictures.append(box)
            case raw.FPDF_ANNOT_STRIKEOUT:
                for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                    raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
                    xs, ys = (quad.x1, quad.x2, quad.x3), (quad.y1, quad.y2, quad.y3)
                    left, bottom, right, top = self._rotation.on_rect(min(xs), min(ys), max(xs), max(ys))
                    self._rules.append(Rule((bottom + top) / 2, left, right))

    def _add_line(self, text: str, box: Box, origin: str) -> None:
        left, bottom, right, top = box
        if origin != "content":  # Typed text starts at the top of its box.
            bottom = max(bottom, top - 12)
        _, page_bottom, _, page_top = self._page_box
        edge_distance = min(page_top - (top + bottom) / 2, (top + bottom) / 2 - page_bottom)
        # PDFium returns an emoji as two surrogates.
        if text := text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip():
            margin_ratio = edge_distance / (page_top - page_bottom)
            self.lines.append(
                Line(text, left, right, page_top - bottom, max(top - bottom, 1), margin_ratio, origin)
            )

    def _compute_picture_area(self, glyphs: list[Glyph]) -> float:
        page_left, page_bottom, page_right, page_top = self._page_box
        page_area, total = (page_right - page_left) * (page_top - page_bottom), 0.0
        for left, bottom, right, top in self._pictures:
            width = max(0, min(right, page_right) - max(left, page_left))
            area = width * max(0, min(top, page_top) - max(bottom, page_bottom)) / page_area
            covering = glyphs if area >= DEFAULT_AREA / 4 else ()
            glyph_count = sum(
                left < glyph.left < right and bottom < glyph.baseline < top for glyph in covering
            )
            total += area * (glyph_count < max(_MIN_TEXT_LAYER_GLYPHS, _MIN_TEXT_LAYER_DENSITY * area))
        return total


def _get_upright_rotation(text_page: pdfium.PdfTextPage) -> pdfium.PdfMatrix:
    """Return the rotation, by a multiple of 90 degrees, that makes most of the text run left to right."""
    matrix, quarter_turns, count = raw.FS_MATRIX(), [0], text_page.count_chars()
    for index in range(0, count, count // 20 + 1):
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        quarter_turns.append(round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4)
    cosine, sine = [(1, 0), (0, 1), (-1, 0), (0, -1)][max(quarter_turns, key=quarter_turns.count)]
    return pdfium.PdfMatrix(cosine, -sine, sine, cosine)


def _get_font_name(text_page: pdfium.PdfTextPage, index: int) -> str:
    buffer = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    return "Wingdings" if b"Wingdings" in buffer.value else "Symbol" if b"Symbol" in buffer.value else ""


def _read_string(function: Callable[..., int], *arguments: Any) -> str:
    """Call a PDFium `function` that fills a UTF-16 buffer."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
