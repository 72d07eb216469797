"""The body text of an OpenDocument file."""

import re
import zipfile
from collections.abc import Callable
from functools import cache
from xml.etree.ElementTree import Element

from rhema.errors import InputError
from rhema.formats.documents.equations import format_mathml
from rhema.formats.documents.extracted_text import ExtractedText, compute_picture_area
from rhema.formats.documents.office_package import (
    Properties,
    StyleSheet,
    TextBuilder,
    find_body,
    read_part,
    resolve_style,
)
from rhema.formats.io.safe_xml import get_attribute, get_local_name
from rhema.text.scripts import ScriptPosition, map_symbol_font

_MANIFEST = "META-INF/manifest.xml"
_SKIPPED_ELEMENTS = {"tracked-changes", "annotation", "note", "ruby-text", "number", "forms", "image"}
_CHARACTER_ELEMENTS = {"s": " ", "tab": " ", "line-break": "\n"}


def extract_open_document(archive: zipfile.ZipFile) -> ExtractedText:
    has_manifest = _MANIFEST in archive.NameToInfo
    if has_manifest and read_part(archive, _MANIFEST).find(".//{*}encryption-data") is not None:
        raise InputError("file.password")
    content = read_part(archive, "content.xml")
    body = find_body(content, "{*}body/{*}text")
    roots = [read_part(archive, "styles.xml")] if "styles.xml" in archive.NameToInfo else []
    styles = {
        get_attribute(style, "name") or "": (
            get_attribute(style, "parent-style-name") or "",
            _get_properties(style),
        )
        for root in (*roots, content)
        for style in root.iterfind("*/{*}style")
    }

    @cache
    def read_equation(directory: str) -> str | None:
        name = f"{directory.removeprefix('./').rstrip('/')}/content.xml"
        root = read_part(archive, name) if name in archive.NameToInfo else None
        return format_mathml(root) if root is not None and get_local_name(root) == "math" else None

    builder = TextBuilder()
    _add_children(body, builder, styles, {}, read_equation)
    return builder.build()


def _get_properties(style: Element) -> Properties:
    items = (item for element in style.iterfind("{*}text-properties") for item in element.items())
    return {name.rpartition("}")[2]: value for name, value in items}


def _add_text(text: str | None, builder: TextBuilder, properties: Properties) -> None:
    is_struck_out = properties.get("text-line-through-style", "none") != "none"
    if not text or is_struck_out or properties.get("display") == "none":
        return
    offset = properties.get("text-position", "0%").partition(" ")[0]
    position: ScriptPosition = "subscript" if offset.startswith(("sub", "-")) else "superscript"
    font = properties.get("font-name", "").rstrip("0123456789")  # A font's second declaration is "Symbol1".
    text = map_symbol_font(text.replace("\n", " "), font)
    builder.add_text(text, "baseline" if re.fullmatch(r"-?[0.]*%?", offset) else position)


def _add_children(
    parent: Element,
    builder: TextBuilder,
    styles: StyleSheet,
    properties: Properties,
    read_equation: Callable[[str], str | None],
) -> None:
    _add_text(parent.text, builder, properties)
    for element in parent:
        name = get_local_name(element)
        if name in _CHARACTER_ELEMENTS:
            builder.add_text(_CHARACTER_ELEMENTS[name])
        elif name in ("text-box", "custom-shape"):
            _add_children(element, box := TextBuilder(), styles, {}, read_equation)
            builder.add_text_box(box)
        elif name == "frame" and element.find("{*}text-box") is None:
            _add_frame(element, builder, read_equation)
        # An index's source is its template, and the svg namespace holds the descriptions of pictures.
        elif name not in _SKIPPED_ELEMENTS and not name.endswith("-source") and "svg" not in element.tag:
            style_name = get_attribute(element, "style-name") if name in ("p", "h", "span") else None
            merged = {**properties, **resolve_style(styles, style_name)} if style_name else properties
            _add_children(element, builder, styles, merged, read_equation)
        if name in ("p", "h"):
            builder.end_paragraph()
        _add_text(element.tail, builder, properties)


def _add_frame(frame: Element, builder: TextBuilder, read_equation: Callable[[str], str | None]) -> None:
    embedded_object, math = frame.find("{*}object"), frame.find("{*}object/{*}math")
    if math is not None:
        builder.add_text(format_mathml(math))
    elif embedded_object is not None:  # An equation or a chart. The frame's image is only its preview.
        equation = read_equation(get_attribute(embedded_object, "href") or "")
        builder.add_text(equation or "")
        builder.has_attachments |= equation is None
    elif frame.find("{*}object-ole") is not None or frame.find("{*}plugin") is not None:
        builder.has_attachments = True
    elif frame.find("{*}image") is not None:
        builder.picture_areas.append(
            compute_picture_area(get_attribute(frame, "width"), get_attribute(frame, "height"))
        )
