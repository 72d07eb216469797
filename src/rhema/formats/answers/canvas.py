"""The Student Analysis reports of Canvas's classic quizzes and New Quizzes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rhema.domain.amount import format_amount, is_zero, match_amount
from rhema.domain.answer_table import CANVAS_SCORE, CANVAS_TOTAL, PICTURE_PLACEHOLDER, Entry
from rhema.errors import InputError
from rhema.formats.answers.entries import Layout, create_student_parser
from rhema.formats.answers.student_rows import (
    EntryConverter,
    QuestionColumns,
    mark_as_platform_export,
    parse_student_rows,
    remove_zero_score,
)
from rhema.formats.documents.markup import extract_html
from rhema.formats.tables.columns import Header
from rhema.formats.tables.table import Table
from rhema.i18n import Message

_CLASSIC_QUESTION = re.compile(r"\d+:\s+(.*)", re.DOTALL)
_CLASSIC_POINTS = re.compile(r"\d+(?:[.,]\d+)?(?:E[-+]\d+)?")
_HTML_TAG = re.compile(r"</\w+>|<br ?/?>|<img ")


def parse_canvas_report(table: Table, header: Header) -> Layout | None:
    return _parse_classic_quiz(table, header) or _parse_new_quiz(table, header)


def _parse_classic_quiz(table: Table, header: Header) -> Layout | None:
    matches = [
        (_CLASSIC_QUESTION.fullmatch(a), _CLASSIC_POINTS.fullmatch(b)) for a, b in pairwise(header.names)
    ]
    if not any(map(all, matches)):
        return None
    questions: list[QuestionColumns] = []
    for index, (question, has_points) in enumerate(matches):
        if question or has_points:  # Half of the pattern suffices, so that an edited header loses no answers.
            text, points = question[1] if question else header.names[index], header.names[index + 1]
            number, points = str(len(questions) + 1), "" if is_zero(points) else points
            questions.append(QuestionColumns(number, index, text, points, {"mark": index + 1}))

    def convert_entry(entry: Entry, question: QuestionColumns, cells: Sequence[str]) -> Entry | None:
        return remove_zero_score(entry) if entry.answer or cells[question.answer_index + 1].strip() else None

    return _parse_rows(Message("table.layout_canvas"), table, header, questions, convert_entry, "score")


def _parse_new_quiz(table: Table, header: Header) -> Layout | None:
    names = [name.casefold().replace(" ", "") for name in header.names]
    if "earnedpoints" not in names or "itemtype" not in names:
        return None
    starts = [index for index in range(len(names) - 4) if names[index : index + 2] == ["itemid", "itemtype"]]
    questions = [
        QuestionColumns(
            str(number), start + 2, _convert_html(header.names[start + 2]), indices={"mark": start + 3}
        )
        for number, start in enumerate(starts, start=1)
    ]
    if len(questions) != names.count("itemtype"):
        raise header.create_error(Message("table.canvas_columns"))

    def convert_entry(entry: Entry, question: QuestionColumns, cells: Sequence[str]) -> Entry | None:
        item, kind, _, score, status = (
            cell.strip().casefold() for cell in cells[question.answer_index - 2 :][:5]
        )
        if not (item or kind or entry.answer or score):
            return None
        if "fill" in kind:  # Here a zero only means that the spelling was not foreseen.
            return remove_zero_score(entry)
        try:
            answer = _convert_html(entry.answer) + f" {PICTURE_PLACEHOLDER}" * (
                "upload" in kind and bool(entry.answer)
            )
        except InputError as error:
            return entry._replace(error=Message("table.record_unreadable", cause=error.message))
        entry = entry._replace(answer=answer)
        return entry if status == "graded" else remove_zero_score(entry)

    return _parse_rows("Canvas New Quizzes", table, header, questions, convert_entry, "overallscore")


def _parse_rows(
    name: str,
    table: Table,
    header: Header,
    questions: list[QuestionColumns],
    convert_entry: EntryConverter,
    total_name: str,
) -> Layout:
    """Keep Canvas's own scores with each entry, so that a gradebook export changes only what was graded."""
    total_indices = [
        i for i, column in enumerate(header.names) if column.casefold().replace(" ", "") == total_name
    ]
    score_indices = total_indices[-1:] or [question.indices["mark"] for question in questions]

    def add_scores(entry: Entry, question: QuestionColumns, cells: Sequence[str]) -> Entry | None:
        total = sum(amount[0] for index in score_indices if (amount := match_amount(cells[index].strip())))
        score = f"{entry.mark or 0} of {question.points}".removesuffix(" of ")
        return convert_entry(
            entry._replace(extra={CANVAS_TOTAL: format_amount(total), CANVAS_SCORE: score}), question, cells
        )

    parse_student = create_student_parser(header, canvas_id=header.find("id"))
    layout = parse_student_rows(
        name, table, questions, parse_student, add_scores, lambda _, entries: not entries
    )
    return mark_as_platform_export(layout)


def _convert_html(cell: str) -> str:
    """Return the text of a cell that holds HTML. In any other cell, `a<b` is meant literally."""
    if not _HTML_TAG.search(cell):
        return cell
    content = extract_html(cell)
    return f"{content.text} {PICTURE_PLACEHOLDER * (content.has_images or content.has_attachments)}".strip()
