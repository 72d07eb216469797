"""The start page, and the pages whose content depends on the project's kind."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from rhema.projects.repository.metadata import get_metadata
from rhema.web.middleware import MAX_UPLOAD_BYTES
from rhema.web.routes import essay_pages, quiz_results, quiz_setup
from rhema.web.routes.common import CurrentProject, Service, render_page, render_project_page

router = APIRouter(include_in_schema=False)

_MAX_FILE_COUNT = 1000  # The limit of the multipart parser.


@router.get("/")
def render_start_page(request: Request, service: Service) -> Response:
    limits = {"bytes": MAX_UPLOAD_BYTES, "files": _MAX_FILE_COUNT}
    directory = service.repository.directory
    return render_page(
        request, "start.html", projects=service.list_projects(), directory=directory, limits=limits
    )


@router.get("/projects/{id}")
def resume_project(request: Request, service: Service, project: CurrentProject, next: str = "") -> Response:
    """Show the running job, or else redirect to where the work continues."""
    if job := service.jobs.get_job(project):
        return render_project_page(request, project, "progress.html", job=job)
    metadata = get_metadata(project)
    if metadata.state != "ready" or (next == "setup" and service.needs_attention(project)):
        path = "setup"
    elif metadata.kind == "essays":
        path = essay_pages.get_resume_path(project)
    else:
        path = quiz_results.get_resume_path(project, include_suggested=next == "unmarked")
    return RedirectResponse(f"/projects/{project.id}/{path}", 303)


@router.get("/projects/{id}/setup")
def render_setup_page(request: Request, service: Service, project: CurrentProject) -> Response:
    if service.jobs.get_job(project):
        return RedirectResponse(f"/projects/{project.id}?next=setup", 303)
    metadata = get_metadata(project)
    if metadata.state == "uploaded":
        return render_project_page(request, project, "upload_error.html", has_key=service.has_key(project))
    if metadata.kind == "essays":
        return essay_pages.render_setup_page(request, project)
    return quiz_setup.render_setup_page(request, service, project)


@router.get("/projects/{id}/class")
def render_class_page(request: Request, project: CurrentProject, class_id: int | None = None) -> Response:
    if get_metadata(project).kind == "essays":
        return essay_pages.render_class_page(request, project)
    return quiz_results.render_class_page(request, project, class_id)
