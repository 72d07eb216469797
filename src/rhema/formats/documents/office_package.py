"""What Word and OpenDocument files share: XML parts in a zip, inherited styles, and text boxes."""

import re
import zipfile
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from rhema.errors import InputError
from rhema.formats.documents.extracted_text import ExtractedText
from rhema.formats.files import MEGABYTE
from rhema.formats.io.archive import read_entry
from rhema.formats.io.safe_xml import parse_xml
from rhema.text.normalization import PARAGRAPH_BREAK, check_length, normalize_document_text
from rhema.text.scripts import ScriptPosition, join_runs

MAX_MARKUP_BYTES = 10 * MEGABYTE
_MAX_STYLE_DEPTH = 20

type Properties = Mapping[str, str]
#: By style name: the name of its parent, and its own properties.
type StyleSheet = Mapping[str, tuple[str, Properties]]


def read_part(archive: zipfile.ZipFile, name: str) -> Element:
    if name not in archive.NameToInfo:
        raise InputError("file.damaged")
    entry = archive.getinfo(name)
    if entry.file_size > MAX_MARKUP_BYTES:
        raise InputError("document.too_much_markup", megabytes=MAX_MARKUP_BYTES // MEGABYTE)
    content = read_entry(archive, entry)
    check_length(len(re.sub(rb"<[^<>]*+>\s*+", b"", content).decode(errors="replace")))
    return parse_xml(content)


def find_body(root: Element, path: str) -> Element:
    body = root.find(path)
    if body is None:
        raise InputError("document.not_text_document")
    return body


def resolve_style(styles: StyleSheet, name: str) -> Properties:
    """Return the properties of the style `name`, including the inherited ones."""
    properties: Properties = {}
    for _ in range(_MAX_STYLE_DEPTH):
        if name not in styles:
            break
        name, own_properties = styles[name]
        properties = {**own_properties, **properties}
    return properties


class TextBuilder:
    """Collects the runs, pictures and attachments of a document."""

    def __init__(self) -> None:
        self.picture_areas: list[float] = []
        self.has_attachments = False
        self._runs: list[tuple[str, ScriptPosition]] = []
        self._text_boxes: list[str] = []

    def add_text(self, text: str, position: ScriptPosition = "baseline") -> None:
        self._runs.append((text, position))

    def add_text_box(self, box: TextBuilder) -> None:
        """A text box follows the paragraph that anchors it, so that it never splits a sentence."""
        self._text_boxes.append(box.build().text)
        self.picture_areas += box.picture_areas
        self.has_attachments |= box.has_attachments

    def end_paragraph(self) -> None:
        self.add_text(PARAGRAPH_BREAK.join(["", *self._text_boxes, ""]))
        self._text_boxes.clear()

    def build(self) -> ExtractedText:
        self.end_paragraph()
        text = normalize_document_text(join_runs(self._runs))
        check_length(len(text))
        return ExtractedText(text, tuple(self.picture_areas), self.has_attachments)
