"""Students' handbacks as HTML and as Word. Each sheet starts a page."""

import io
from collections.abc import Sequence

import docx
from docx.enum.text import WD_COLOR_INDEX, WD_TAB_ALIGNMENT
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from rhema.report.phrases import Phrases
from rhema.report.templating import render_standalone
from rhema.report.views.highlights import split_highlights
from rhema.report.views.student_sheet import SheetAnswer, StudentSheet
from rhema.text.printable import replace_control_characters

_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = Mm(210), Mm(297), Mm(20)
_GREY, _GREEN, _BLUE = RGBColor(0x5A, 0x61, 0x70), RGBColor(0x1A, 0x68, 0x48), RGBColor(0x34, 0x46, 0xA8)


def render_sheets_html(sheets: Sequence[StudentSheet], title: str, language: str) -> bytes:
    page = render_standalone(
        "student_sheets.html", language, "file.html", ["quiz.css"], sheets=sheets, title=title
    )
    return page.encode(errors="replace")


def render_sheets_docx(sheets: Sequence[StudentSheet], title: str, language: str) -> bytes:
    t = Phrases(language)
    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "rhema", ""
    section = document.sections[0]
    section.page_width, section.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN
    normal = document.styles["Normal"]
    normal.font.name, normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = (
        "Calibri",
        Pt(2),
        1,
    )
    normal.paragraph_format.tab_stops.add_tab_stop(Mm(170), WD_TAB_ALIGNMENT.RIGHT)
    # python-docx searches the whole document to append a paragraph, but not to insert one.
    end = document.add_paragraph()
    for index, sheet in enumerate(sheets):
        total = sheet.total
        heading = end.insert_paragraph_before()
        heading.paragraph_format.page_break_before = index > 0
        result = t("not_final") if total.waiting_count else f"{t.mark(total.marks)} / {t.mark(total.points)}"
        grade = f" · {t('grade_is', grade=total.grade)}" if total.grade and not total.waiting_count else ""
        _add_run(heading, f"{total.student.name}\t{result}{grade}", is_bold=True).font.size = Pt(16)
        _add_run(
            end.insert_paragraph_before(), " · ".join(filter(None, (title, total.student.section))), _GREY
        )
        if total.missing_count:
            _add_run(end.insert_paragraph_before(), t("n_missing", n=total.missing_count), _GREY)
        for answer in sheet.answers:
            _add_answer(end, answer, t)
    document.element.body.remove(end._p)
    document.save(data := io.BytesIO())
    return data.getvalue()


def _add_run(
    paragraph: Paragraph, text: str, colour: RGBColor | None = None, *, is_bold: bool = False
) -> Run:
    run = paragraph.add_run(replace_control_characters(text))
    if is_bold:
        run.bold = True
    if colour:
        run.font.color.rgb = colour
    return run


def _add_answer(end: Paragraph, answer: SheetAnswer, t: Phrases) -> None:
    def add_indented() -> Paragraph:
        paragraph = end.insert_paragraph_before()
        paragraph.paragraph_format.left_indent, paragraph.paragraph_format.right_indent = Mm(5), Mm(20)
        return paragraph

    heading = end.insert_paragraph_before()
    heading.paragraph_format.space_before, heading.paragraph_format.keep_with_next = Pt(12), True
    mark = t("not_marked") if answer.mark is None else f"{t.mark(answer.mark)} / {t.mark(answer.points or 0)}"
    _add_run(heading, f"{answer.question.replace('\t', ' ')}\t{mark.replace(' ', '\xa0')}", is_bold=True)
    paragraph = add_indented()
    for text, span in split_highlights(answer.text, answer.highlights):
        run = _add_run(paragraph, text)
        if span:
            run.font.highlight_color, run.underline = WD_COLOR_INDEX.YELLOW, True
    if not answer.text.strip() and answer.mark is not None:
        _add_run(paragraph, t("blank"), _GREY).italic = True
    for point in answer.earned:
        words = " … ".join(span.text for span in point.evidence)
        text = f"✓ {t.message(point.text)} (+{t.mark(point.awarded)})"
        _add_run(add_indented(), f"{text}: {t('quoted', text=words)}" if words else text, _GREEN)
    for point in answer.missed:
        _add_run(add_indented(), f"✗ {t('missing')}: {t.message(point.text)}", _GREY)
    if answer.reference:
        _add_run(add_indented(), f"{t('reference')}: {answer.reference}", _GREY)
    if answer.comment:
        _add_run(add_indented(), f"{t('comment')}: {answer.comment}", _BLUE).italic = True
