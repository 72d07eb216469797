"""Changes to one essay. Each names the revision that it starts from, and returns the new state and view."""

from dataclasses import dataclass, replace
from functools import partial

from fastapi import APIRouter, Request, Response

from rhema.argument.editing import Correction, PartCorrection, confirm_map, correct_component, correct_part
from rhema.argument.parse import parse_essay
from rhema.domain.essay import Essay
from rhema.projects import essay_marking
from rhema.projects.essay_drafts import choose_previous_draft
from rhema.projects.essay_marking import CommentChange, FeedbackChange
from rhema.projects.essays import revise_essay
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import get_metadata
from rhema.web.routes.common import CurrentProject, Service, json_response, render_template
from rhema.web.views.essay_page import load_essay_page

router = APIRouter(prefix="/api/projects/{id}/essays/{number}", tags=["marking desk"])


@dataclass(frozen=True)
class TextChange:
    text: str


@dataclass(frozen=True)
class DraftChoice:
    #: The index among the project's earlier drafts.
    index: int | None


def _render_essay(request: Request, project: Project, number: int) -> Response:
    values = load_essay_page(project, number)
    return json_response(values["state"] | {"html": render_template(request, "essay_regions.html", **values)})


@router.post("/view")
def view_essay(request: Request, project: CurrentProject, number: int) -> Response:
    """Return the state and view, and change nothing."""
    return _render_essay(request, project, number)


@router.post("/text")
def edit_text(
    request: Request, service: Service, project: CurrentProject, number: int, revision: int, body: TextChange
) -> Response:
    """Map a new wording. The original is kept."""

    def map_text(old: Essay) -> Essay:
        language = get_metadata(project).language
        return replace(
            parse_essay(body.text, language=language, engine=service.engine, model=service.essay_model),
            id=old.id,
        )

    revise_essay(project, number, revision, map_text, "edited")
    return _render_essay(request, project, number)


@router.post("/correct")
def change_component(
    request: Request, project: CurrentProject, number: int, revision: int, body: Correction
) -> Response:
    revise_essay(project, number, revision, partial(correct_component, correction=body), "checked")
    return _render_essay(request, project, number)


@router.post("/parts")
def change_part(
    request: Request, project: CurrentProject, number: int, revision: int, body: PartCorrection
) -> Response:
    revise_essay(project, number, revision, partial(correct_part, correction=body), "checked")
    return _render_essay(request, project, number)


@router.post("/confirm")
def confirm_essay_map(request: Request, project: CurrentProject, number: int, revision: int) -> Response:
    """Declare the map right. The feedback follows it, and it is exported with the corrections."""
    revise_essay(project, number, revision, confirm_map, "checked")
    return _render_essay(request, project, number)


@router.post("/restore")
def restore_original(request: Request, project: CurrentProject, number: int, revision: int) -> Response:
    """Go back to the uploaded text and the model's map."""
    revise_essay(project, number, revision, lambda _: None, "")
    return _render_essay(request, project, number)


@router.post("/marks")
def set_marks(
    request: Request, project: CurrentProject, number: int, revision: int, body: dict[str, float | None]
) -> Response:
    """Set marks by criterion id. null removes one."""
    essay_marking.set_marks(project, number, revision, body)
    return _render_essay(request, project, number)


@router.post("/comments")
def change_comment(
    request: Request, project: CurrentProject, number: int, revision: int, body: CommentChange
) -> Response:
    essay_marking.change_comment(project, number, revision, body)
    return _render_essay(request, project, number)


@router.post("/feedback")
def decide_feedback(
    request: Request, project: CurrentProject, number: int, revision: int, body: list[FeedbackChange]
) -> Response:
    essay_marking.decide_feedback(project, number, revision, body)
    return _render_essay(request, project, number)


@router.post("/feedback/accept")
def accept_draft(request: Request, project: CurrentProject, number: int, revision: int) -> Response:
    """Accept every undecided point that would be handed back."""
    drafts = essay_marking.get_marked_essay(project, number)[0].drafts
    changes = [FeedbackChange(key=draft.key, is_accepted=True) for draft in drafts if draft.state == "draft"]
    return decide_feedback(request, project, number, revision, changes)


@router.post("/previous")
def pair_with_draft(
    request: Request, project: CurrentProject, number: int, revision: int, body: DraftChoice
) -> Response:
    choose_previous_draft(project, number, revision, body.index)
    return _render_essay(request, project, number)


@router.post("/content", status_code=204)
def match_content(service: Service, project: CurrentProject, number: int) -> None:
    """Find the sentences for the rubric's content criteria. The classic engine has no model for this."""
    essay_marking.match_content(
        project, number, service.answers_model if service.engine == "neural" else None
    )
