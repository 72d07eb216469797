"""Strengths and next steps for an essay, in its language and with quotations of the pupil's words.

Most next steps are about something that is missing. A map lacks whatever the engine was unsure of, so each
point has a confidence: a doubtful one is worded as a question, and an unlikely one is withheld.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from rhema.argument.feedback.next_steps import find_next_steps, suggest_extension
from rhema.argument.feedback.strengths import find_strengths
from rhema.argument.feedback.view import EssayView, Point
from rhema.argument.parts import derive_parts
from rhema.argument.scores import Scores
from rhema.domain.essay import Essay, Feedback
from rhema.i18n import render_message

#: A point below this confidence is doubtful.
SURE_CONFIDENCE = 0.7
#: Each kind of next step, the most important first, with the confidence below which it is withheld.
MIN_CONFIDENCES = {
    "no_thesis": 0.0,
    "summary_only": 0.0,
    "no_claims": 0.4,
    "unsupported_claim": 0.4,
    "undeveloped_point": 0.4,
    "unanswered_counter_argument": 0.4,
    "no_conclusion": 0.4,
    "no_counter_argument": 0.3,
    "unexplained_evidence": 0.4,
    "conclusion_without_thesis": 0.6,
    "no_paragraphs": 0.0,
    "no_lead": 0.5,
    "thin_evidence": 0.4,
    "next_step": 0.0,
}
MAX_HANDBACK_POINT_COUNT = 3
MAX_QUOTATION_LENGTH = 130


def add_feedback(essay: Essay, scores: Scores | None = None) -> Essay:
    """Return `essay` with its `feedback` and `strengths`. Without `scores`, its map is taken to be right."""
    essay = replace(essay, parts=essay.parts or derive_parts(essay))
    view = EssayView(essay, scores)
    if not view.layout.sentences:
        return replace(essay, feedback=(), strengths=())
    points = [point for point in find_next_steps(view) if point.confidence >= MIN_CONFIDENCES[point.kind]]
    if view.thesis and all(point.confidence < SURE_CONFIDENCE for point in points):
        points.append(suggest_extension(view, view.thesis))
    kinds = list(MIN_CONFIDENCES)
    points.sort(key=lambda point: (kinds.index(point.kind), -point.confidence))
    strengths = list(find_strengths(view))
    strengths = [point for point in strengths if point.confidence >= SURE_CONFIDENCE] or sorted(
        strengths, key=lambda point: -point.confidence
    )[:1]
    return replace(
        essay,
        feedback=tuple(_render_point(p, essay.language, p.confidence < SURE_CONFIDENCE) for p in points),
        strengths=tuple(_render_point(point, essay.language, as_question=False) for point in strengths),
    )


def is_doubtful(point: Feedback) -> bool:
    return point.confidence < SURE_CONFIDENCE


def select_handback_feedback(feedback: Sequence[Feedback]) -> tuple[Feedback, ...]:
    """Return the first sure point of each kind, up to three, or else the first doubtful point."""
    first_by_kind: dict[str, Feedback] = {}
    for point in feedback:
        if not is_doubtful(point):
            first_by_kind.setdefault(point.kind, point)
    return tuple(first_by_kind.values())[:MAX_HANDBACK_POINT_COUNT] or tuple(feedback[:1])


def _render_point(point: Point, language: str, as_question: bool) -> Feedback:
    quotations = {
        name: textwrap.shorten(text, MAX_QUOTATION_LENGTH, placeholder=" …").strip(" .,;:")
        for name, text in point.quotations.items()
    }
    key = "_".join(filter(None, [point.kind, point.variant, "question" * as_question]))
    message = render_message(f"feedback.{key}", language, quotations)
    return Feedback(point.kind, tuple(c.id for c in point.components), message, point.confidence)
