"""The text that an HTML page, an HTML fragment or a Markdown file shows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import TreeBuilder

from lxml import etree

from rhema.errors import InputError
from rhema.formats.documents.equations import format_mathml
from rhema.formats.documents.extracted_text import ExtractedText, compute_picture_area
from rhema.text.normalization import OPTIONAL_SPACE, PARAGRAPH_BREAK, check_length, normalize_document_text
from rhema.text.scripts import ScriptPosition, join_runs, map_symbol_font

#: Counts line ends and the characters that may be markup. Each costs the parser far more than a letter.
MAX_MARKDOWN_SYMBOLS = 30_000

_MARKDOWN_SYMBOLS = "\r\n!#$%&*+-:<=>@[\\]^_`{|}~"
_ASTERISK_IN_WORD = re.compile(r"(?<=\w)\*(?=\w)")

_BLOCK_TAGS = {
    *("p", "div", "pre", "blockquote", "center", "address", "hr", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "figure", "figcaption"),
    *("main", "article", "section", "header", "footer", "aside", "nav", "details", "summary"),
}
_HIDDEN_TAGS = {"title", "script", "style", "template", "svg", "xml", "del", "s", "strike"}
#: Canvas and KaTeX repeat an equation in these.
_HIDDEN_CLASSES = {"hidden-readable", "screenreader-only", "katex-html"}
_EQUATION_CLASSES = {"equation_image", "texrender", "Wirisformula"}
_ICON_CLASSES = {"emoticon", "emoji", "icon"}
_ATTACHMENT_TAGS = {"video", "audio", "iframe", "object", "embed"}
_ATTACHMENT_URL = re.compile(r"@@PLUGINFILE@@|/(?:plugin|draft)file\.php/|/files/\d+|/media_objects/")
_POSITIONS: dict[str, ScriptPosition] = {"sup": "superscript", "super": "superscript", "sub": "subscript"}
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")


@dataclass(frozen=True, slots=True)
class _OpenElement:
    is_hidden: bool = False
    is_preformatted: bool = False
    font: str = ""
    position: ScriptPosition = "baseline"
    #: The index of its first run.
    run_index: int = 0


class _HtmlTarget:
    """Collects text as lxml parses. lxml calls `end` once for each `start`."""

    def __init__(self) -> None:
        self._runs: list[tuple[str, ScriptPosition]] = []
        self._stack = [_OpenElement()]
        self._picture_areas: list[float] = []
        self._has_attachments = False
        self._character_count = 0
        self._class_styles: dict[str, str] = {}
        self._style_sheet: list[str] | None = None
        self._math: TreeBuilder | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent = self._stack[-1]
        classes = attributes.get("class", "").split()
        declarations = [*(self._class_styles.get(name, "") for name in classes), attributes.get("style", "")]
        style = _parse_declarations(";".join(declarations))
        is_hidden = (
            parent.is_hidden
            or tag in _HIDDEN_TAGS
            or "hidden" in attributes
            or not _HIDDEN_CLASSES.isdisjoint(classes)
            or style.get("display") == "none"
            or "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", "")
        )
        if tag == "style":
            self._style_sheet = []
        if tag == "math" and not self._math:
            self._math = TreeBuilder()
        if self._math:
            self._math.start(tag, dict(attributes))
        elif tag in _BLOCK_TAGS or tag == "br":
            self._runs.append(("\n" if tag == "br" else PARAGRAPH_BREAK, "baseline"))
        elif tag == "img" and not is_hidden:
            self._add_image({**attributes, **style}, classes)
        elif not is_hidden and (
            tag in _ATTACHMENT_TAGS or _ATTACHMENT_URL.search(attributes.get("href", ""))
        ):
            self._has_attachments = True
        font = (style.get("font-family") or attributes.get("face") or parent.font).partition(",")[0]
        position = _POSITIONS.get(style.get("vertical-align", tag), "baseline")
        is_preformatted = parent.is_preformatted or tag == "pre"
        self._stack.append(_OpenElement(is_hidden, is_preformatted, font, position, len(self._runs)))

    def _add_image(self, attributes: Mapping[str, str], classes: list[str]) -> None:
        alt_text = attributes.get("alt", "")
        is_equation = not _EQUATION_CLASSES.isdisjoint(classes) or alt_text.startswith("LaTeX:")
        latex = attributes.get("data-equation-content") or (is_equation and alt_text.removeprefix("LaTeX:"))
        if latex:
            self._runs.append((OPTIONAL_SPACE + latex.strip() + OPTIONAL_SPACE, "baseline"))
        elif _ICON_CLASSES.isdisjoint(classes):
            self._picture_areas.append(
                compute_picture_area(attributes.get("width"), attributes.get("height"))
            )

    def end(self, tag: str) -> None:
        element = self._stack.pop()
        if self._math:
            equation = self._math.end(tag)
            if tag == "math":
                self._math = None
                self._runs.append(("" if element.is_hidden else format_mathml(equation), "baseline"))
        elif tag in _BLOCK_TAGS:
            self._runs.append((PARAGRAPH_BREAK, "baseline"))
        elif tag == "style":
            self._add_class_styles("".join(self._style_sheet or ()))
            self._style_sheet = None
        elif element.position != "baseline":
            runs = self._runs[element.run_index :]
            # Editors wrap <sup> in a span with the same style, which raises the text only once.
            if any(position != element.position for _, position in runs):
                self._runs[element.run_index :] = [(join_runs(runs), element.position)]

    def _add_class_styles(self, style_sheet: str) -> None:
        """Word processors export formatting as rules such as `.c1 { vertical-align: super }`."""
        for rule in style_sheet.split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in selectors.split(","):
                if match := _CLASS_SELECTOR.fullmatch(selector.strip()):
                    self._class_styles[match[1]] = declarations[:1000]

    def data(self, text: str) -> None:
        element = self._stack[-1]
        if self._style_sheet is not None:
            self._style_sheet.append(text)
        if element.is_hidden:
            return
        self._character_count += len(text.strip())
        check_length(self._character_count)
        if self._math:
            self._math.data(text)
        else:
            text = text if element.is_preformatted else re.sub(r"\s+", " ", text)
            self._runs.append((map_symbol_font(text, element.font), "baseline"))

    def close(self) -> ExtractedText:
        text = normalize_document_text(join_runs(self._runs))
        return ExtractedText(text, tuple(self._picture_areas), self._has_attachments)


def _parse_declarations(style: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in style.lower().split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value}


def extract_html(source: str) -> ExtractedText:
    parser = etree.HTMLParser(target=_HtmlTarget(), encoding="utf-8", huge_tree=True)
    try:
        return etree.fromstring(source.encode(errors="replace"), parser) or ExtractedText("")
    except RecursionError as error:
        raise InputError("document.too_deep") from error


def extract_markdown(source: str) -> ExtractedText:
    if sum(map(source.count, _MARKDOWN_SYMBOLS)) > MAX_MARKDOWN_SYMBOLS:
        raise InputError("document.too_much_markdown", limit=MAX_MARKDOWN_SYMBOLS)
    from markdown_it import MarkdownIt  # Slow to import.

    # Indented paragraphs, lines that start with a number, and HTML tags stay as typed.
    parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable(["code", "list"])
    # The asterisk in "Schüler*innen" is part of the word, not the start of emphasis.
    return extract_html(parser.render(_ASTERISK_IN_WORD.sub(r"\\*", source)))
