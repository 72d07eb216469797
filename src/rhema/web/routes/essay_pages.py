"""The pages, the rubric and the export of a project of essays."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from rhema.argument.rubric.outline import format_rubric
from rhema.domain.rubric import Rubric
from rhema.domain.submission_name import get_display_name
from rhema.errors import Failure
from rhema.formats.rubrics import MAX_RUBRIC_BYTES, load_ready_rubric, parse_rubric, parse_rubric_file
from rhema.i18n import Message, translate
from rhema.projects import essays
from rhema.projects.errors import ConflictError
from rhema.projects.essay_drafts import create_next_project, get_previous_ids
from rhema.projects.essay_exports import ESSAY_FORMATS, export_essays
from rhema.projects.essay_marking import MarkedEssay, get_marked_essays
from rhema.projects.essay_rubrics import MarkingSettings, get_settings, update_settings
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import get_metadata
from rhema.report.views.essay import EssayClassView
from rhema.text.language import Language
from rhema.web.middleware import MAX_UPLOAD_BYTES
from rhema.web.routes.common import (
    CurrentProject,
    Service,
    download_response,
    get_language,
    json_response,
    render_project_page,
    render_template,
    to_upload,
)
from rhema.web.views.essay_page import load_essay_page

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class SettingsChange:
    #: The rubric, in any form that can be pasted. Blank for none.
    text: str
    boundaries: str = ""
    reusable_comments: list[str] = field(default_factory=list)
    discard_marks: bool = False


def get_resume_path(project: Project) -> str:
    """Return the page to open for a ready project, relative to the project's URL."""
    return "essays/1" if get_metadata(project).item_count == 1 else "class"


def render_setup_page(request: Request, project: Project) -> Response:
    return _render_page(request, project, "essay_setup.html", items=essays.get_documents(project))


def render_class_page(request: Request, project: Project) -> Response:
    results, _ = get_marked_essays(project)
    view = EssayClassView([result if isinstance(result, Failure) else result.essay for result in results])
    notes = {index: _get_row_notes(r) for index, r in enumerate(results) if isinstance(r, MarkedEssay)}
    paired = {result.record.previous_index for result in results if isinstance(result, MarkedEssay)}
    unpaired = [
        get_display_name(id) for index, id in enumerate(get_previous_ids(project)) if index not in paired
    ]
    return _render_page(
        request, project, "essays_class.html", essays=view, notes=notes, unpaired_names=unpaired
    )


@router.get("/projects/{id}/essays/{number}")
def render_essay_page(request: Request, project: CurrentProject, number: int) -> Response:
    values = load_essay_page(project, number)
    before, after = essays.get_adjacent_numbers(project, number)
    return _render_page(request, project, "essay.html", number=number, before=before, after=after, **values)


@router.get("/projects/{id}/rubric")
def render_rubric_page(request: Request, project: CurrentProject) -> Response:
    settings, revision = get_settings(project)
    values = {"rubric": settings.rubric, "text": format_rubric(settings.rubric, get_language(request))}
    return _render_page(request, project, "essay_rubric.html", settings=settings, revision=revision, **values)


@router.post("/api/projects/{id}/rubric/preview")
def preview_rubric(
    request: Request,
    text: Annotated[str, Form()] = "",
    ready: Annotated[Language | None, Form()] = None,
    file: UploadFile | None = None,
) -> Response:
    """Parse a file, a ready rubric or a text, and store nothing."""
    if file:
        rubric = parse_rubric_file(file.filename or "", file.file.read(MAX_RUBRIC_BYTES + 1))
    else:
        rubric = load_ready_rubric(ready) if ready else _parse_optional_rubric(text)
    html = render_template(request, "essay_rubric_preview.html", rubric=rubric)
    return json_response({"text": format_rubric(rubric, get_language(request)), "html": html})


@router.put("/api/projects/{id}/rubric")
def save_rubric(request: Request, project: CurrentProject, revision: int, body: SettingsChange) -> Response:
    """If marks would be lost, nothing is saved, and the response has a `warning`."""
    settings = MarkingSettings(
        _parse_optional_rubric(body.text), body.boundaries.strip(), tuple(body.reusable_comments)
    )
    try:
        update_settings(project, settings, revision, body.discard_marks)
    except ConflictError as error:
        if error.code != "essay_desk.marks_would_be_lost":
            raise
        return json_response({"warning": translate(error.message, get_language(request))})
    return json_response({"warning": ""})


@router.post("/api/projects/{id}/second-drafts", status_code=201, max_body_size=MAX_UPLOAD_BYTES)
def add_second_drafts(
    request: Request, service: Service, project: CurrentProject, files: list[UploadFile]
) -> dict[str, str]:
    name = Message("essay_desk.next_drafts_name", name=get_metadata(project).name)
    uploads = [to_upload(file) for file in files]
    next_project = create_next_project(
        service.repository, project, translate(name, get_language(request)), uploads
    )
    service.parse_uploads(next_project, chosen_kind="essays")
    return {"id": next_project.id}


@router.post("/api/projects/{id}/export/essays")
def export_project_essays(
    request: Request,
    project: CurrentProject,
    format: Annotated[str, Form()],
    each: Annotated[bool, Form()] = False,
    check: Annotated[bool, Form()] = False,
    worksheet: UploadFile | None = None,
) -> Response:
    worksheet_data = worksheet.file.read() if worksheet else None
    download = export_essays(project, format, get_language(request), each=each, worksheet=worksheet_data)
    return download_response(request, project, download, check)


def _parse_optional_rubric(text: str) -> Rubric:
    return parse_rubric(text) if text.strip() else Rubric()


def _get_row_notes(marked: MarkedEssay) -> list[str]:
    """Return the keys of the phrases below a pupil's name."""
    status_notes = [f"status_{marked.record.status}"] if marked.record.status else []
    return status_notes + ["one_mark_from_boundary"] * marked.is_near_boundary


def _render_page(request: Request, project: Project, template: str, /, **values: Any) -> Response:
    return render_project_page(request, project, template, formats=ESSAY_FORMATS, **values)
