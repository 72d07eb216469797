"""The body text of a Word (.docx) or OpenDocument (.odt) file, with tracked changes accepted.

Comments, footnotes, page headers and footers, and hidden or struck-out text are omitted.
"""

import zipfile

from rhema.errors import InputError
from rhema.formats.documents.extracted_text import ExtractedText
from rhema.formats.documents.open_document import extract_open_document
from rhema.formats.documents.word import extract_word


def is_office(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def extract_office(archive: zipfile.ZipFile) -> ExtractedText:
    try:
        return extract_open_document(archive) if "mimetype" in archive.namelist() else extract_word(archive)
    except RecursionError as error:
        raise InputError("document.too_deep") from error


def extract_office_text(archive: zipfile.ZipFile) -> str:
    return extract_office(archive).text
