"""The text of a PDF. PDFium runs in a subprocess."""

import re
from collections.abc import Iterator
from contextlib import closing

from rhema.errors import InputError
from rhema.formats.documents.extracted_text import SCAN_AREA, ExtractedText
from rhema.formats.documents.reflow import Line, reflow_lines
from rhema.formats.io.subprocess_reader import run_reader_in_subprocess
from rhema.i18n import Message
from rhema.text.normalization import check_length

MAX_PAGES = 200

#: A picture of this area is a scan if it is all that its page holds, apart from a header and a footer.
_MIN_LONE_PICTURE_AREA = 0.1
_UNMAPPED_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MAX_UNMAPPED_RATIO = 0.1


def extract_pdf(data: bytes) -> ExtractedText:
    results = run_reader_in_subprocess(_read_pages, data)
    pages = [[Line(*line) for line in lines] for lines, _ in results]
    lines = [line for page in pages for line in page]
    field_length = sum(len(line.text) for line in lines if line.origin == "field")
    content_length = sum(len(line.text) for line in lines if line.origin == "content")
    notes = []
    if field_length > content_length > 0:  # The printed text of a filled form is the task.
        pages = [[line for line in page if line.origin != "content"] for page in pages]
        notes.append(Message("document.form_text_skipped"))
    return ExtractedText(reflow_lines(pages), tuple(area for _, area in results if area), notes=tuple(notes))


def _read_pages(data: bytes) -> Iterator[tuple[list[Line], float]]:
    """Yield the lines and the picture area of each page."""
    import pypdfium2 as pdfium  # Only the subprocess loads it.

    from rhema.formats.documents.pdf_page import PageReader

    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError("document.too_many_pages", limit=MAX_PAGES)
            document.init_forms()
            character_count = 0
            for index in range(len(document)):
                with closing(document[index]) as page:
                    reader = PageReader(page)
                character_count += sum(len(line.text) for line in reader.lines)
                check_length(character_count)
                _check_page(reader.lines, reader.picture_area, index + 1)
                yield reader.lines, reader.picture_area
    except pdfium.PdfiumError as error:
        is_encrypted = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise InputError("file.password" if is_encrypted else "file.damaged") from error


def _check_page(lines: list[Line], picture_area: float, page_number: int) -> None:
    has_body_text = any(not line.is_in_margin for line in lines)
    if picture_area >= (SCAN_AREA if has_body_text else _MIN_LONE_PICTURE_AREA):
        raise InputError("document.scanned_page", page=page_number)
    text = " ".join(line.text for line in lines)
    if len(_UNMAPPED_CHARACTER.findall(text)) > _MAX_UNMAPPED_RATIO * len(text) + 2:
        raise InputError("document.unmapped_font", page=page_number)
