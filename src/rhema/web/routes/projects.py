"""A project's life cycle: upload, setup, start, cancel, export and delete."""

from dataclasses import dataclass, field
from importlib.resources import files as get_package_files

from fastapi import APIRouter, Request, Response, UploadFile

from rhema.i18n import render_message
from rhema.projects.essay_rubrics import install_example_rubric
from rhema.projects.exports import Download
from rhema.projects.quizzes.setup import QuestionEdit
from rhema.projects.repository import export_project
from rhema.projects.repository.metadata import ProjectKind, Upload, get_metadata
from rhema.text.language import Language
from rhema.web.middleware import MAX_UPLOAD_BYTES
from rhema.web.routes import bank, quiz_results, quiz_setup
from rhema.web.routes.common import (
    CurrentProject,
    Service,
    download_response,
    get_language,
    json_response,
    to_upload,
)

router = APIRouter(tags=["marking desk"])
for module in (bank, quiz_setup, quiz_results):
    router.include_router(module.router)


@dataclass(frozen=True)
class UploadChoices:
    kind: ProjectKind | None = None
    #: Columns by their role, answers to open questions, and `encoding`. An empty value restores detection.
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class StartRequest:
    name: str = ""
    questions: list[QuestionEdit] = field(default_factory=list)
    language: Language | None = None


@router.post("/api/projects", status_code=201, max_body_size=MAX_UPLOAD_BYTES)
def create_project(service: Service, files: list[UploadFile]) -> dict[str, str]:
    """Create a project from essays, from tables of answers and their key, or from an exported project."""
    return {"id": service.create_project([to_upload(file) for file in files]).id}


@router.post("/api/examples/{kind}", status_code=201)
def create_example(request: Request, service: Service, kind: ProjectKind) -> dict[str, str]:
    language = get_language(request)
    name = f"{kind}-{language}.{'csv' if kind == 'quiz' else 'jsonl'}"
    upload = Upload(name, (get_package_files("rhema.web") / "examples" / name).read_bytes())
    project = service.create_project([upload], render_message(f"desk.example_{kind}", language, {}))
    if kind == "essays":
        install_example_rubric(project, language)
    return {"id": project.id}


@router.get("/api/projects/{id}")
def get_status(service: Service, project: CurrentProject) -> Response:
    job = service.jobs.get_job(project)  # First, so that the metadata is never older than a job's end.
    progress = job and {"stage": job.stage, "done": job.done, "total": job.total}
    metadata = get_metadata(project)
    return json_response(
        vars(metadata) | {"error_code": getattr(metadata.error, "code", ""), "job": progress}
    )


@router.post("/api/projects/{id}/choices", status_code=204)
def apply_choices(service: Service, project: CurrentProject, choices: UploadChoices) -> None:
    """Parse the upload again, with these choices added to the earlier ones."""
    service.apply_choices(project, choices.kind, choices.settings)


@router.post("/api/projects/{id}/key", status_code=204)
def load_key(service: Service, project: CurrentProject, file: UploadFile) -> None:
    service.parse_uploads(project, [to_upload(file, is_key=True)], chosen_kind="quiz")


@router.delete("/api/projects/{id}/key", status_code=204)
def remove_key(service: Service, project: CurrentProject) -> None:
    service.parse_uploads(project, [])


@router.post("/api/projects/{id}/start", status_code=204)
def start_project(service: Service, project: CurrentProject, body: StartRequest) -> None:
    service.start_project(project, body.name, body.questions, body.language)


@router.post("/api/projects/{id}/cancel", status_code=204)
def cancel_job(service: Service, project: CurrentProject) -> None:
    service.jobs.cancel(project)


@router.get("/api/projects/{id}/file")
def download_project(request: Request, project: CurrentProject) -> Response:
    """The whole project as one file, which `POST /api/projects` takes."""
    return download_response(request, project, Download(".rhema", export_project(project)))


@router.delete("/api/projects/{id}", status_code=204)
def delete_project(service: Service, project: CurrentProject) -> None:
    service.delete_project(project)
