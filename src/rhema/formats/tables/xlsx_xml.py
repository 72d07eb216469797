"""Preprocessing of the XML of an .xlsx file for calamine.

calamine allocates each sheet in full, so the extent is checked first. It also returns values rather than
displayed text (417 for the id 00417, 103 for 10³), so formatted cells are rewritten as plain strings.
"""

import html
import posixpath
import re
from collections import Counter

from rhema.errors import InputError
from rhema.formats.files import MAX_FILE_BYTES, MEGABYTE
from rhema.formats.tables.cell_formats import BUILT_IN_FORMATS, Font, format_cell_number
from rhema.formats.tables.rows import check_extent

MAX_UNPACKED_BYTES = MAX_FILE_BYTES

# Any cell but one that states a position within 52 columns and 200,000 rows. Patterns that start with a
# literal are searched several times as fast, so cells with a namespace prefix have their own.
_DISTANT_CELLS = (re.compile(rb'<c(?:>|\s(?!r="A?[A-Z]1?\d{1,5}"))'), re.compile(rb":c[\s>]"))
_FORMULA_CELL = re.compile(rb"<c ([^<>]*+)><f[^<>]*+>([^<]++)</f>(<v>[^<]++</v>|<v ?/>|<v></v>)?</c>")
_RUN = re.compile(rb"<r>\s*+<rPr>((?:<(?!/rPr>|r>)|[^<])*+)</rPr>\s*+<t\b[^<>]*+>([^<]*+)</t>\s*+</r>")
_FONT_PATTERNS = (
    rb'<strike(?: val="(?:1|true)")? ?/?>',
    rb'<(?:rFont|name) val="Symbol"',
    rb'val="superscript"',
    rb'val="subscript"',
)
_TEXT = re.compile(rb"<(?:t|v)\b[^<>]*+>([^<]*+)")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError("table.unpacks_too_large", megabytes=MAX_UNPACKED_BYTES // MEGABYTE)


def apply_font_to_xml(font: Font, text: bytes) -> bytes:
    return html.escape(font.apply(html.unescape(text.decode(errors="replace")))).encode()


def preprocess_xlsx(parts: dict[str, bytes]) -> None:
    """Check the sheets among `parts`, and rewrite their cells as displayed."""
    shared_name = next((name for name in parts if name.lower().endswith("sharedstrings.xml")), "")
    if shared := _rewrite_runs(parts.get(shared_name, b"")):
        parts[shared_name] = shared
    strings = re.split(rb"<(?:\w+:)?si\b" if b":si" in shared else rb"<si\b", shared)[1:]
    styles = _parse_styles(parts.get("xl/styles.xml", b""))
    is_1904 = bool(re.search(rb'date1904="(?:1|true)"', parts["xl/workbook.xml"]))

    def rewrite_cell(cell: re.Match[bytes]) -> bytes:
        before, style, after, content = cell.groups()
        (code, font), attributes = styles[style], before + after
        text = b"".join(_TEXT.findall(content))
        cell_type = _get_attribute(attributes, b"t") or b"n"
        if cell_type == b"n" and re.fullmatch(rb"-?\d{1,30}(?:\.\d+)?(?:[eE][-+]?\d{1,3})?", text):
            displayed = format_cell_number(float(text), code or "General", is_1904)
            content = b"<v>" + html.escape(displayed).encode()
        elif not any(font):
            return cell[0]
        elif cell_type == b"s" and text[:9].isdigit() and int(text[:9]) < len(strings):
            content = strings[int(text[:9])]
        # A run with properties of its own does not inherit the cell's font.
        runs = ((b"".join(_TEXT.findall(run)), b"<rPr" in run) for run in content.split(b"<r>"))
        texts = (text if has_font else apply_font_to_xml(font, text) for text, has_font in runs)
        return _create_string_cell(attributes, b"".join(texts))

    text_size = 0
    for name, part in parts.items():
        if b"sheetData" not in part:
            continue
        if any(pattern.search(part) for pattern in _DISTANT_CELLS):
            _check_sheet_extent(part)
        uses = Counter(map(int, re.findall(rb't="s"[^<>]*+><[\w:]++>(\d{1,9})<', part)))
        text_size += sum(count * len(strings[index]) for index, count in uses.items() if index < len(strings))
        check_unpacked_size(text_size)
        part = _rewrite_runs(_FORMULA_CELL.sub(_restore_typed_formula, part) if b"</f>" in part else part)
        if styles:
            pattern = rb'<c((?: (?!s=)\w++="[^"<>]*+")*+) s="(%s)"([^<>/]*+)>((?:<(?!/?c\b)|[^<])*+)</c>'
            part = re.sub(pattern % b"|".join(styles), rewrite_cell, part)
        parts[name] = part
    # calamine panics on a date that is out of range, so it must not see date formats.
    if "xl/styles.xml" in parts:
        parts["xl/styles.xml"] = b"<styleSheet></styleSheet>"


def find_pictures(parts: dict[str, bytes]) -> dict[str, set[tuple[int, int]]]:
    """Return the row and column at which each picture starts, by sheet name."""
    pictures: dict[str, set[tuple[int, int]]] = {}
    sheet_paths = _get_relationships(parts, "xl/workbook.xml")
    for tag in re.findall(rb"<sheet [^<>]*+>", parts["xl/workbook.xml"]):
        name = html.unescape(_get_attribute(tag, b"name").decode(errors="replace"))
        for path in _get_relationships(parts, sheet_paths.get(_get_attribute(tag, b"id"), "")).values():
            for anchor in re.split(rb"<(?:xdr:)?from>", parts.get(path, b"") if "drawing" in path else b"")[
                1:
            ]:
                column, row = (re.search(rb"%s>(\d{1,9})<" % axis, anchor) for axis in (b"col", b"row"))
                if column and row and b"blip" in anchor:
                    pictures.setdefault(name, set()).add((int(row[1]), int(column[1])))
    return pictures


def _get_relationships(parts: dict[str, bytes], path: str) -> dict[bytes, str]:
    directory, name = posixpath.split(path)
    tags = re.findall(rb"<Relationship [^<>]*+>", parts.get(f"{directory}/_rels/{name}.rels", b""))
    targets = {
        _get_attribute(tag, b"Id"): _get_attribute(tag, b"Target").decode(errors="replace") for tag in tags
    }
    return {id: posixpath.normpath(posixpath.join(directory, to)).lstrip("/") for id, to in targets.items()}


def _get_attribute(tag: bytes, name: bytes) -> bytes:
    match = re.search(rb'[\s:]%s="([^"]*+)"' % name, tag)
    return match[1] if match else b""


def _parse_font(properties: bytes) -> Font:
    return Font(*(bool(re.search(pattern, properties)) for pattern in _FONT_PATTERNS))


def _parse_styles(styles: bytes) -> dict[bytes, tuple[str, Font]]:
    """Return the number format and the font of each style that changes a cell's text, by style index."""
    codes = {b"%d" % id: code for id, code in BUILT_IN_FORMATS.items()}
    for tag in re.findall(rb'<numFmt (?:"[^"]*+"|[^<>"])*+>', styles.partition(b"</numFmts>")[0]):
        code = html.unescape(_get_attribute(tag, b"formatCode").decode(errors="replace"))
        codes[_get_attribute(tag, b"numFmtId")] = "" if code.lower() in ("general", "@") else code
    font_elements = re.split(rb"<font\b", styles.partition(b"</fonts>")[0])[1:]
    fonts = {b"%d" % index: _parse_font(element) for index, element in enumerate(font_elements)}
    cell_styles = re.findall(rb"<xf\b[^<>]*+>", styles.partition(b"<cellXfs")[2].partition(b"</cellXfs>")[0])
    pairs = (
        (codes.get(_get_attribute(tag, b"numFmtId"), ""), fonts.get(_get_attribute(tag, b"fontId"), Font()))
        for tag in cell_styles
    )
    return {b"%d" % index: (code, font) for index, (code, font) in enumerate(pairs) if code or any(font)}


def _rewrite_runs(part: bytes) -> bytes:
    def rewrite_run(run: re.Match[bytes]) -> bytes:
        font = _parse_font(run[1])
        return (
            b'<r><rPr/><t xml:space="preserve">%s</t></r>' % apply_font_to_xml(font, run[2])
            if any(font)
            else run[0]
        )

    return _RUN.sub(rewrite_run, part) if any(_parse_font(part)) else part


def _check_sheet_extent(part: bytes) -> None:
    """Only cells with content count, as formatting often extends to the edge of a sheet."""
    letters = set(re.findall(rb' r="([A-Z]{1,9})\d++"[^<>/]*+>', part))
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    column_count = sum((letter - 64) * 26**exponent for exponent, letter in enumerate(reversed(last)))
    row_count = max(map(int, set(re.findall(rb' r="[A-Z]++(\d{3,20})"[^<>/]*+>', part))), default=99)
    if re.search(rb'<(?:\w+:)?c(?:>| (?![^<>]*\br="))', part):  # A cell may omit its position.
        rows = re.split(rb"<(?:\w+:)?row\b", part)
        row_count = max(row_count, len(rows), *map(int, re.findall(rb"row [^<>]*?\br=.(\d{1,20})", part)))
        column_count += max(len(re.findall(rb"<(?:\w+:)?c\b", row)) for row in rows)
    check_extent(row_count, column_count)


def _restore_typed_formula(cell: re.Match[bytes]) -> bytes:
    """An answer that starts with `=` or `-` may have been taken for a formula, which then has no value."""
    attributes, formula, value = cell.groups()
    has_value = value and len(value) > len(b"<v></v>")
    if b't="str"' in attributes or (has_value and value != b"<v>#NAME?</v>"):
        return cell[0]
    return _create_string_cell(b" " + attributes, b"=" + formula)


def _create_string_cell(attributes: bytes, text: bytes) -> bytes:
    return b'<c%s t="str"><v>%s</v></c>' % (re.sub(rb' t="\w+"', b"", attributes), text)
