"""Essay handbacks as a Word document: the argument is highlighted, and the feedback is in comments."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from rhema.argument.handback import create_handback, format_rubric_rows
from rhema.domain.essay import Essay
from rhema.domain.rubric import AssessedEssay
from rhema.domain.submission_name import get_display_name
from rhema.errors import Failure
from rhema.i18n import render_message
from rhema.report.drafts import format_draft_lines
from rhema.report.labels import LABELS, get_labels, get_roles
from rhema.text.layout import split_paragraphs
from rhema.text.printable import replace_control_characters
from rhema.text.spans import Span

# By component role or part type. Bold, italic and underline distinguish them in greyscale.
_FILL_COLORS = {
    "lead": "EDEDED",
    "thesis": "BFD7F5",
    "claim": "BFE5C0",
    "counter": "F7C6C0",
    "support": "E6F4DF",
    "attack": "FCE8D5",
    "rebuttal": "D5F0F0",
    "conclusion": "E6E0F2",
}
_RUBRIC_COLUMN_WIDTHS = (Pt(105), Pt(55), Pt(272))
#: The summary, and as many earlier points as a handback holds.
_MAX_DRAFT_LINES = 4


def render_essays_docx(results: Iterable[Essay | Failure]) -> bytes:
    """Return one document in which each essay starts a page."""
    writer = _HandbackWriter()
    for index, result in enumerate(results):
        heading = writer.add_heading(get_display_name(result.id), starts_page=index > 0)
        if isinstance(result, Failure):
            writer.add_paragraph(f"Not done: {result.error}")
        else:
            writer.add_essay(create_handback(result), heading)
    return writer.save()


def _get_label(role: str, language: str) -> str:
    return LABELS[language].get(role) or render_message(f"feedback.part_{role}", language, {})


class _HandbackWriter:
    def __init__(self) -> None:
        self._document = document = docx.Document()
        document.core_properties.author = "rhema"
        document.core_properties.comments = ""
        document.styles["Normal"].font.name = "Calibri"
        # python-docx searches all styles to find one, and the whole document to append a paragraph.
        self._style_ids = {"heading": document.styles["Heading 2"].style_id}
        self._sentinel = document.add_paragraph()
        for role, color in _FILL_COLORS.items():
            style = document.styles.add_style(_get_label(role, "en"), WD_STYLE_TYPE.CHARACTER)
            style.font.bold = role in ("thesis", "claim", "counter")
            style.font.italic = role in ("counter", "attack")
            style.font.underline = role == "thesis"
            shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:color"): "auto", qn("w:fill"): color})
            style.element.get_or_add_rPr().append(shading)
            self._style_ids[role] = style.style_id

    def add_paragraph(self, text: str = "") -> Paragraph:
        return self._sentinel.insert_paragraph_before(replace_control_characters(text))

    def add_heading(self, text: str, *, starts_page: bool = False) -> Paragraph:
        heading = self.add_paragraph(text or " ")
        heading._p.style = self._style_ids["heading"]
        heading.paragraph_format.page_break_before = starts_page
        return heading

    def _add_run(self, paragraph: Paragraph, text: str, role: str | None) -> Run:
        run = paragraph.add_run(replace_control_characters(re.sub(r"\s+", " ", text)))
        if role:
            run._r.style = self._style_ids[role]
        return run

    def add_essay(self, essay: AssessedEssay, heading: Paragraph) -> None:
        highlights = _get_highlights(essay)
        legend, used_roles = self.add_paragraph(), {role for _, role in highlights}
        for role in filter(used_roles.__contains__, _FILL_COLORS):
            self._add_run(legend, _get_label(role, essay.language), role).font.size = Pt(9)
            legend.add_run("   ")
        if not essay.components:
            legend.add_run(get_labels(essay)["nothing"]).italic = True
        comments = list(_get_comments(essay))
        spans = [*(span for span, _ in highlights), *(span for span, _, _ in comments if span)]
        boundaries = {offset for span in spans for offset in (span.start, span.end)}
        runs: list[tuple[int, Run]] = []
        for start, end in _get_paragraph_ranges(essay.text):
            paragraph = self.add_paragraph()
            for left, right in pairwise(sorted({start, end, *(i for i in boundaries if start < i < end)})):
                run_role = next((role for span, role in highlights if span.start <= left < span.end), None)
                runs.append((left, self._add_run(paragraph, essay.text[left:right], run_role)))
        for span, author, text in comments:
            anchor = [run for offset, run in runs if span and span.start <= offset < span.end] or heading.runs
            self._document.add_comment(anchor, replace_control_characters(text), author, author[0])
        if rows := format_rubric_rows(essay):
            self._add_table(rows)
        for line in islice(format_draft_lines(essay, with_sentences=False), _MAX_DRAFT_LINES):
            self.add_paragraph(line).runs[0].italic = True

    def _add_table(self, rows: list[tuple[str, str, str]]) -> None:
        table = self._document.add_table(len(rows), 3, "Table Grid")
        table.autofit = False
        for column, width in zip(table.columns, _RUBRIC_COLUMN_WIDTHS, strict=True):
            column.width = width
        for row, texts in zip(table.rows, rows, strict=True):
            for cell, text, width in zip(row.cells, texts, _RUBRIC_COLUMN_WIDTHS, strict=True):
                cell.text, cell.width = replace_control_characters(text), width
        self._sentinel._p.addprevious(table._tbl)
        self.add_paragraph()

    def save(self) -> bytes:
        self._document.element.body.remove(self._sentinel._p)
        self._document.save(data := io.BytesIO())
        return data.getvalue()


def _get_highlights(essay: Essay) -> list[tuple[Span, str]]:
    """Return the components, then the lead and the conclusion. The first that covers an offset applies."""
    component_roles = {id: "thesis" if role == "restated" else role for id, role in get_roles(essay).items()}
    return [
        *((Span(item.start, item.end, item.text), component_roles[item.id]) for item in essay.components),
        *((Span(p.start, p.end, p.text), p.type) for p in essay.parts if p.type in ("lead", "conclusion")),
    ]


def _get_comments(essay: AssessedEssay) -> Iterator[tuple[Span | None, str, str]]:
    """Yield the passage, the author and the text of each comment."""
    spans = {item.id: Span(item.start, item.end, item.text) for item in essay.components}
    for code, points in ("rubric.strength_line", essay.strengths), ("rubric.next_step_line", essay.feedback):
        for point in points:
            span = next((spans[id] for id in point.components if id in spans), None)
            yield span, "rhema", render_message(code, essay.language, {"text": point.message})
    for comment in essay.assessment.comments:
        yield comment.passage, render_message("essay_file.teacher", essay.language, {}), comment.text


def _get_paragraph_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Split all of `text` at the start of each paragraph, so that nothing between paragraphs is lost."""
    for start, end in pairwise(sorted({0, len(text), *(span.start for span in split_paragraphs(text))})):
        paragraph = text[start:end]
        if paragraph.strip():
            yield end - len(paragraph.lstrip()), start + len(paragraph.rstrip())
