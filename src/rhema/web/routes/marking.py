"""Marking a question. A change is acknowledged as soon as it is saved; suggestions are fetched separately."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, FiniteFloat

from rhema.projects.errors import NotFoundError
from rhema.projects.quizzes import marks
from rhema.projects.quizzes.state import open_quiz
from rhema.projects.repository.database import Project
from rhema.web.routes.common import CurrentProject, json_response
from rhema.web.routes.quiz_common import MAX_COMMENT_LENGTH, render_quiz_page
from rhema.web.views.cards import build_cards, build_state, can_tick, get_mark_buttons

router = APIRouter(tags=["marking desk"])
_API = "/api/projects/{id}/questions/{number}"


class AnswerEdit(BaseModel):
    """A change to one answer. An omitted field stays as it is, and a `mark` of null removes the mark."""

    position: int
    revision: int
    mark: FiniteFloat | None = None
    #: Without `mark`, the answer gets the mark that these criteria earn.
    ticked_criteria: list[str] | None = None
    suggested: FiniteFloat | None = None
    is_accepted: bool = False
    comment: Annotated[str, Field(max_length=MAX_COMMENT_LENGTH)] = ""
    part: Annotated[int, Field(ge=0, lt=2**32)] = 0


class UndoRequest(BaseModel):
    change: Annotated[int, Field(ge=1, lt=2**53)]


def _add_agreement(project: Project, state: dict[str, Any]) -> dict[str, Any]:
    agreed_count, compared_count = marks.get_agreement(project)
    return state | {"agreed": agreed_count, "compared": compared_count}


@router.get("/projects/{id}/questions/{number}", include_in_schema=False)
def render_marking_page(request: Request, project: CurrentProject, number: int) -> Response:
    quiz, markings = open_quiz(project)
    if not (question := quiz.get_question(number)).predicted_positions:
        raise NotFoundError("quiz.question_not_graded", number=number)
    return render_quiz_page(
        request,
        project,
        "marking.html",
        quiz,
        question=question,
        review_counts={item: item.count_reviews(markings) for item in quiz.graded_questions},
        mark_buttons=get_mark_buttons(question, markings),
        can_tick=can_tick(question),
        cards=build_cards(question, markings),
        state=_add_agreement(project, build_state(question, markings)),
        ungraded_count=quiz.count_ungraded(markings),
    )


@router.get(_API)
def get_question_state(project: CurrentProject, number: int) -> Response:
    """Each answer's mark and its suggestion, learnt from all marks so far. No student is named."""
    quiz, markings = open_quiz(project)
    return json_response(_add_agreement(project, build_state(quiz.get_question(number), markings)))


@router.post(f"{_API}/changes")
def save_change(project: CurrentProject, number: int, revision: int, edits: list[AnswerEdit]) -> Response:
    """Save all edits, or none if the question or any answer is no longer at its `revision`."""
    saved = marks.save_edits(
        project, number, revision, [edit.model_dump(exclude_unset=True) for edit in edits]
    )
    return json_response(
        {"change": saved.id, "markings": saved.markings, "is_scheme_extended": saved.is_scheme_extended}
    )


@router.post(f"{_API}/undo")
def undo_change(project: CurrentProject, number: int, body: UndoRequest) -> Response:
    """Take back a change, and return its answers' restored markings."""
    return json_response(marks.undo_change(project, number, body.change))
