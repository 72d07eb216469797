"""Grades in the terminal: one question at a time, with the answers to review first, then the totals."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from rhema.domain.answer import Label
from rhema.domain.answer_table import AnswerTable
from rhema.domain.boundaries import Boundaries
from rhema.domain.grade import Grade
from rhema.errors import Failure
from rhema.i18n import format_number, render_message
from rhema.report.views.highlights import split_highlights
from rhema.report.views.quiz import AnswerView, QuestionView, QuizView
from rhema.text.printable import sanitize_terminal_text

_COLOURS: dict[Label, str] = {
    "correct": "green",
    "partial": "yellow",
    "contradictory": "red",
    "incorrect": "red",
    "no_answer": "dim",
}
_MAX_SUGGESTED_NAMES = 3
_MAX_GRID_COLUMNS = 12


def write_view(parts: Iterable[RenderableType], stream: IO[bytes]) -> None:
    text = io.TextIOWrapper(stream, "utf-8")
    try:
        console = Console(file=text, width=None if stream.isatty() else 110)
        for part in parts:
            console.print(part)
    finally:
        text.detach()


def render_grades(
    results: Iterable[Grade | Failure],
    table: AnswerTable | None = None,
    boundaries: Boundaries | None = None,
    language: str = "en",
) -> Iterator[RenderableType]:
    """`table` supplies the classes, attempts and comments."""

    def t(key: str, /, **parameters: object) -> str:
        return render_message(key if "." in key else f"quiz_report.{key}", language, parameters)

    quiz = QuizView(results, table, boundaries)
    for view in quiz.questions:
        yield Text(_to_line(view.summary.question), "bold")
        for reference in view.reference_texts:
            yield Text(f"{t('reference')}: {_to_line(reference)}", "dim")
        yield _render_answers(view.answers, t, language)
        if len(view.answers) > 1:
            yield from map(Text, _describe_question(view, t))
            yield Text()
    if quiz.students and (boundaries or (quiz.students[1:] and quiz.questions[1:])):
        yield _render_students(quiz, t, language)


def _to_line(text: str) -> str:
    return sanitize_terminal_text(" ".join(text.split()))


def _format_mark(mark: float, points: float, language: str) -> str:
    return f"{format_number(mark, language)}/{format_number(points, language)}"


def _create_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _render_answers(answers: list[AnswerView], t: Callable[..., str], language: str) -> Table:
    table = _create_table()
    has_names = len(answers) > 1 or bool(answers[0].grade.student)
    if has_names:
        table.add_column(t("report.student"), max_width=20, overflow="fold")
        table.add_column(t("group_name"), justify="right", no_wrap=True)
    table.add_column(t("report.answer"), overflow="fold")
    table.add_column(t("report.mark"), justify="right", no_wrap=True)
    table.add_column(t("verdict"), no_wrap=True)
    table.add_column(t("review_reason"), no_wrap=True)
    for answer in answers:
        grade = answer.grade
        verdict = Text(f"{t(f'verdict_{grade.label}')} {grade.confidence:.0%}", _COLOURS[grade.label])
        table.add_row(
            *([Text(_to_line(grade.student or grade.id)), Text(str(grade.group))] if has_names else []),
            _render_answer(answer, t),
            _format_mark(grade.mark, grade.points, language),
            Text(t("your_mark"), "cyan") if grade.marked_by == "teacher" else verdict,
            Text(t(f"reason_{grade.reason}") if grade.reason else "", "bold"),
        )
    return table


def _render_answer(answer: AnswerView, t: Callable[..., str]) -> Text:
    """The focus is bold and underlined. The criteria that are met, or what is missing, follow it."""
    grade, text = answer.grade, Text()
    for piece, span in split_highlights(grade.answer.rstrip(), grade.focus):
        text.append(sanitize_terminal_text(piece), "bold underline" if span else "")
    for criterion in answer.criteria:
        if criterion.is_met and answer.criteria[1:]:
            text.append(f"\n✓ {_to_line(criterion.text)}", "green")
    if grade.missing and grade.label == "partial" and not answer.criteria[1:]:
        text.append(f"\n{t('missing')}: {_to_line('; '.join(grade.missing))}", "dim italic")
    if answer.comment:
        text.append(f"\n{t('report.comment')}: {_to_line(answer.comment)}", "cyan")
    if not answer.is_counted:
        text.append(f"\n({t('superseded')})", "dim")
    return text


def _describe_question(view: QuestionView, t: Callable[..., str]) -> Iterator[str]:
    summary = view.summary
    marks = [t("mark_count", count=count, mark=mark) for mark, count in reversed(summary.marks)]
    counts = {"count": summary.answers, "n": summary.groups, "review_count": summary.to_review}
    yield t("question_summary", **counts, marks=marks, mean=summary.mean_mark)
    for rate in view.criteria:
        sections = sorted(filter(None, rate.answer_counts))
        by_class = ", ".join(f"{section} {rate.get_rate(section):.0%}" for section in sections)
        yield f"{rate.get_rate():5.0%} {_to_line(rate.text + (f' ({by_class})' if sections[1:] else ''))}"
    for idea in summary.wrong_ideas:
        yield t("wrong_idea_line", count=idea.count, text=_to_line(idea.answer))
    for part, count in () if view.criteria else summary.missing[:1]:
        if count > 1:
            yield t("missing_line", count=count, text=_to_line(part))
    for answer in summary.conflicts:
        yield f"{t('conflict')} {_to_line(answer)}"
    ranked = sorted(
        (a.grade.mark_next, _to_line(a.grade.student or a.grade.id))
        for a in view.answers
        if a.grade.mark_next
    )
    if summary.to_review > _MAX_SUGGESTED_NAMES and ranked:
        yield t("mark_next_line", names=[name for _, name in ranked[:_MAX_SUGGESTED_NAMES]])


def _render_students(quiz: QuizView, t: Callable[..., str], language: str) -> Table:
    table, has_classes = _create_table(), bool(quiz.classes[1:])
    column_count = len(quiz.students[0].cells) if len(quiz.questions) <= _MAX_GRID_COLUMNS else 0
    table.add_column(t("report.student"), max_width=24, overflow="fold")
    headers = [*[t("class_name")] * has_classes, *(t("question_short", n=n + 1) for n in range(column_count))]
    for header in (*headers, t("report.total"), *[t("grade_name")] * bool(quiz.boundaries)):
        table.add_column(header, justify="right", no_wrap=True)
    table.add_column(t("state"))
    for view in quiz.students:
        cells = [
            ("" if cell.mark is None else format_number(cell.mark, language)) + "?" * cell.is_waiting
            if cell
            else "–"
            for cell in view.cells[:column_count]
        ]
        states = {
            t("namesakes"): view.has_identity_problem,
            t("n_missing", n=view.missing_count): view.missing_count,
            t("n_waiting", n=view.waiting_count): view.waiting_count,
            t("near_boundary"): view.is_near_boundary,
            t("best_of", attempt=view.student.attempt or "1", count=view.attempt_count): view.attempt_count
            > 1,
        }
        row = [view.student.name, *[view.student.section] * has_classes, *cells]
        row += [_format_mark(view.marks, view.points, language), *[view.grade] * bool(quiz.boundaries)]
        table.add_row(*(Text(_to_line(cell)) for cell in (*row, ", ".join(filter(states.get, states)))))
    return table
