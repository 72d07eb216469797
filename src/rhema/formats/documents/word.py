"""The body text of a Word file. Elements are matched by local name, which strict and transitional share."""

import posixpath
import re
import zipfile
from xml.etree.ElementTree import Element

from rhema.errors import InputError
from rhema.formats.documents.equations import format_office_math
from rhema.formats.documents.extracted_text import DEFAULT_AREA, ExtractedText, compute_picture_area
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

_SKIPPED_ELEMENTS = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}
_CHARACTER_ELEMENTS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HIDING_PROPERTIES = ("vanish", "strike", "dstrike")
_FALSE_VALUES = ("0", "false", "off")
_EMU_PER_POINT = 12_700
#: A run that is raised or lowered by this many half-points is a superscript or subscript.
_MIN_SCRIPT_OFFSET = 5


def extract_word(archive: zipfile.ZipFile) -> ExtractedText:
    # The main part is usually word/document.xml, but Word for the web uses other names.
    relationships = read_part(archive, "_rels/.rels")
    targets = (
        item.get("Target", "") for item in relationships if item.get("Type", "").endswith("/officeDocument")
    )
    main_name = next(targets, "").lstrip("/")
    body = find_body(read_part(archive, main_name), "{*}body")
    styles_name = posixpath.join(posixpath.dirname(main_name), "styles.xml")
    # Word's own style sheet is larger than most essays, so it is parsed only if the body refers to it.
    uses_styles = any(body.find(f".//{{*}}{name}") is not None for name in ("rStyle", "pStyle"))
    has_styles = uses_styles and styles_name in archive.NameToInfo
    styles = {
        get_attribute(style, "styleId") or "": (_get_value(style, "{*}basedOn"), _get_run_properties(style))
        for style in (read_part(archive, styles_name).iterfind("{*}style") if has_styles else ())
    }
    builder = TextBuilder()
    _add_children(body, builder, styles, {}, DEFAULT_AREA)
    return builder.build()


def _get_value(parent: Element, path: str) -> str:
    element = parent.find(path)
    return "" if element is None else get_attribute(element, "val") or ""


def _get_run_properties(parent: Element) -> Properties:
    items = ((get_local_name(item), item) for item in parent.iterfind("{*}rPr/*"))
    return {name: get_attribute(item, "ascii" if name == "rFonts" else "val") or "on" for name, item in items}


def _get_position(properties: Properties) -> ScriptPosition:
    offset = properties.get("position", "")
    half_points = int(offset) if re.fullmatch(r"-?\d{1,4}", offset) else 0
    if properties.get("vertAlign") == "superscript" or half_points >= _MIN_SCRIPT_OFFSET:
        return "superscript"
    is_lowered = properties.get("vertAlign") == "subscript" or half_points <= -_MIN_SCRIPT_OFFSET
    return "subscript" if is_lowered else "baseline"


def _get_frame_area(frame: Element) -> float | None:
    """Return the area of a DrawingML or VML frame, or None for any other element."""
    if get_local_name(frame) in ("inline", "anchor") and (extent := frame.find("{*}extent")) is not None:
        sides = (extent.get(name, "") for name in ("cx", "cy"))
        return compute_picture_area(*(f"{int(n) / _EMU_PER_POINT}pt" if n.isdecimal() else "" for n in sides))
    if style := frame.get("style"):
        lengths = dict(re.findall(r"(?<![\w-])(width|height):([^;]*)", style))
        return compute_picture_area(lengths.get("width"), lengths.get("height"))
    return None


def _add_children(
    parent: Element, builder: TextBuilder, styles: StyleSheet, properties: Properties, frame_area: float
) -> None:
    for element in parent:
        match name := get_local_name(element):
            case "p":
                paragraph_style = resolve_style(styles, _get_value(element, "{*}pPr/{*}pStyle"))
                _add_children(element, builder, styles, paragraph_style, frame_area)
                # A deleted paragraph mark joins two paragraphs.
                if {"del", "moveFrom"}.isdisjoint(map(get_local_name, element.iterfind("{*}pPr/{*}rPr/*"))):
                    builder.end_paragraph()
            case "r":
                direct = _get_run_properties(element)
                merged = {**properties, **resolve_style(styles, direct.get("rStyle", "")), **direct}
                if all(merged.get(key, "off") in _FALSE_VALUES for key in _HIDING_PROPERTIES):
                    _add_children(element, builder, styles, merged, frame_area)
            case "t":
                text = map_symbol_font((element.text or "").replace("\n", " "), properties.get("rFonts", ""))
                builder.add_text(text, _get_position(properties))
            case "sym" if re.fullmatch(r"[0-9A-Fa-f]{2,4}", code := get_attribute(element, "char") or ""):
                text = map_symbol_font(chr(int(code, 16)), get_attribute(element, "font") or "")
                builder.add_text(text, _get_position(properties))
            case "oMath" | "oMathPara":
                builder.add_text(format_office_math(element))
            case "blip" | "imagedata" | "contentPart":  # The last is handwriting.
                builder.picture_areas.append(frame_area)
            case "OLEObject" if element.get("ProgID", "").startswith("Equation"):
                raise InputError("document.legacy_equation")
            case "OLEObject":
                builder.has_attachments = True
            case "txbxContent":
                _add_children(element, box := TextBuilder(), styles, {}, DEFAULT_AREA)
                builder.add_text_box(box)
            case "altChunk":
                raise InputError("document.embedded_format")
            case _ if name in _CHARACTER_ELEMENTS:
                builder.add_text(_CHARACTER_ELEMENTS[name])
            case _ if name not in _SKIPPED_ELEMENTS:
                _add_children(element, builder, styles, properties, _get_frame_area(element) or frame_area)
