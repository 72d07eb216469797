"""What a pupil gets back: chosen feedback, the teacher's marks and her comments."""

import textwrap
from collections.abc import Iterable
from dataclasses import replace

from rhema.argument.feedback import MAX_QUOTATION_LENGTH, select_handback_feedback
from rhema.domain.essay import Essay
from rhema.domain.rubric import AssessedEssay, CriterionAssessment, attach_assessment, get_assessment
from rhema.i18n import format_number, render_message

MAX_HANDBACK_STRENGTH_COUNT = 2


def create_handback(essay: Essay) -> AssessedEssay:
    """Reduce the feedback to the best strengths and the sure next steps, unless the teacher has chosen."""
    assessment = get_assessment(essay)
    if not assessment.is_feedback_final:
        strengths = essay.strengths[:MAX_HANDBACK_STRENGTH_COUNT]
        essay = replace(essay, strengths=strengths, feedback=select_handback_feedback(essay.feedback))
    return attach_assessment(essay, replace(assessment, is_feedback_final=True))


def format_rubric_rows(essay: Essay) -> list[tuple[str, str, str]]:
    """Return each criterion's name, its mark, and its level or else its passages; then the total."""
    assessment, language = get_assessment(essay), essay.language

    def format_mark(mark: float | None, max_points: float) -> str:
        return (
            f"{'' if mark is None else format_number(mark, language)} / {format_number(max_points, language)}"
        )

    rows = [(c.name, format_mark(c.mark, c.max_points), _describe_result(c)) for c in assessment.criteria]
    grade = assessment.grade and render_message("rubric.grade", language, {"grade": assessment.grade})
    total = (
        render_message("rubric.total", language, {}),
        format_mark(assessment.total, assessment.max_points),
        grade,
    )
    return [*rows, total] if rows else []


def format_handback_lines(essay: Essay) -> list[str]:
    """Return the handback as plain paragraphs in the essay's language, without unmarked criteria."""
    handback = create_handback(essay)

    def render(code: str, **parameters: str) -> str:
        return render_message(code, essay.language, parameters)

    marked_rows = (row for row in format_rubric_rows(essay) if not row[1].startswith(" "))
    return [
        *(f"{name}: {mark}" + (f" ({detail})" if detail else "") for name, mark, detail in marked_rows),
        *(render("rubric.strength_line", text=point.message) for point in handback.strengths),
        *(render("rubric.next_step_line", text=point.message) for point in handback.feedback),
        *(
            render("rubric.comment_line", passage=_shorten([comment.passage.text]), text=comment.text)
            if comment.passage
            else comment.text
            for comment in handback.assessment.comments
        ),
    ]


def _describe_result(criterion: CriterionAssessment) -> str:
    if criterion.mark is None:
        return _shorten(passage.text for passage in criterion.passages)
    return ": ".join(filter(None, [level.name, level.descriptor])) if (level := criterion.level) else ""


def _shorten(texts: Iterable[str]) -> str:
    return " | ".join(textwrap.shorten(text, MAX_QUOTATION_LENGTH, placeholder=" …") for text in texts)
