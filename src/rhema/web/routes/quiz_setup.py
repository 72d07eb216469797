"""A quiz's Setup page: its questions, the scheme editor, the preview of a change, and its classes."""

from dataclasses import dataclass, field

from fastapi import APIRouter, Request, Response, UploadFile

from rhema.domain.answer import MAX_CHARACTERS
from rhema.errors import InputError
from rhema.grading.schemes.canonical import is_canonical
from rhema.grading.schemes.parser import get_stated_points, parse_mark_scheme
from rhema.i18n import Message
from rhema.projects.quizzes.points import parse_points
from rhema.projects.quizzes.scheme_editing import SchemeOperation, edit_scheme
from rhema.projects.quizzes.setup import get_setup_state
from rhema.projects.quizzes.students import list_students
from rhema.projects.repository.database import Project
from rhema.web.middleware import MAX_UPLOAD_BYTES
from rhema.web.routes.common import CurrentProject, Service, json_response, render_template, to_upload
from rhema.web.routes.quiz_common import render_quiz_page

router = APIRouter(prefix="/api", tags=["marking desk"])


@dataclass(frozen=True)
class SchemeRequest:
    text: str
    question: str
    #: As typed.
    points: str
    operation: SchemeOperation | None = None


@dataclass(frozen=True)
class ProposalDecision:
    revision: int
    #: The positions of the marked answers that follow the new scheme.
    regraded: list[int] = field(default_factory=list)


def render_setup_page(request: Request, service: Service, project: Project) -> Response:
    state = get_setup_state(project)
    if state.proposal:
        return render_quiz_page(request, project, "quiz_preview.html", state.quiz, state=state)
    student_count = sum(any(entry.student) for entry in list_students(state.quiz))
    offers, bank_error = service.find_bank_offers(project, state.quiz)
    values = {"state": state, "student_count": student_count, "offers": offers, "bank_error": bank_error}
    return render_quiz_page(request, project, "quiz_setup.html", state.quiz, **values)


@router.post("/schemes")
def interpret_scheme(request: Request, body: SchemeRequest) -> Response:
    """Parse a mark scheme, after applying `operation` to it. Return its text and its editor as HTML."""
    if len(body.text) > MAX_CHARACTERS:
        raise InputError(
            "grading.text_too_long", field=Message("grading.field_reference"), limit=MAX_CHARACTERS
        )
    text, points = body.text.strip(), parse_points(body.points) or 1.0
    if body.operation:
        text = edit_scheme(text, body.question, points, body.operation)
    scheme = parse_mark_scheme(text, question=body.question, max_points=points)
    return json_response(
        {
            "text": text,
            "is_canonical": is_canonical(text),
            "total": scheme.max_points,
            "stated_points": get_stated_points(text, question=body.question),
            "html": render_template(request, "scheme_editor.html", scheme=scheme, points=points)
            if text
            else "",
        }
    )


@router.post("/projects/{id}/proposal", status_code=204)
def apply_proposal(service: Service, project: CurrentProject, body: ProposalDecision) -> None:
    """Save the change to the questions whose effect the Setup page has shown."""
    service.apply_proposal(project, body.revision, set(body.regraded))


@router.delete("/projects/{id}/pending", status_code=204)
def discard_pending_changes(service: Service, project: CurrentProject) -> None:
    service.discard_pending_changes(project)


@router.post("/projects/{id}/classes", status_code=204, max_body_size=MAX_UPLOAD_BYTES)
def add_class(service: Service, project: CurrentProject, files: list[UploadFile]) -> None:
    service.add_class(project, [to_upload(file) for file in files])


@router.delete("/projects/{id}/classes/{class_id}", status_code=204)
def remove_class(service: Service, project: CurrentProject, class_id: int) -> None:
    service.remove_class(project, class_id)
