"""Dependencies and responses that the routes share."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any
from urllib.parse import quote

import jinja2
from fastapi import Depends, Request, Response, UploadFile
from fastapi.responses import HTMLResponse

from rhema.formats.io.jsonl import to_json
from rhema.formats.tables.columns import NAMEABLE_ROLES
from rhema.i18n import translate
from rhema.projects.exports import Download
from rhema.projects.open_questions import find_upload_question, get_encoding_choices
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import Upload, get_metadata
from rhema.projects.service import ProjectService
from rhema.report.templating import get_environment
from rhema.text.language import LANGUAGES

DESK_AREAS = ("desk", "quiz_desk", "essay_desk")
_LANGUAGE_COOKIE = "rhema_language"


async def _get_service(request: Request) -> ProjectService:
    return request.app.state.service


Service = Annotated[ProjectService, Depends(_get_service)]


async def _get_project(service: Service, id: str) -> Project:
    return service.repository.get_project(id)


CurrentProject = Annotated[Project, Depends(_get_project)]


def get_language(request: Request) -> str:
    """Return the language of the query or the cookie, or else the browser's."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
    candidates = [request.query_params.get("language"), request.cookies.get(_LANGUAGE_COOKIE), *accepted]
    return next((candidate for candidate in candidates if candidate and candidate in LANGUAGES), "en")


def to_upload(file: UploadFile, *, is_key: bool = False) -> Upload:
    return Upload(file.filename or "upload", file.file.read(), is_key)


def json_response(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def download_response(
    request: Request, project: Project, download: Download, check: bool = False
) -> Response:
    """Return the file. With `check`, a download that has notes returns those as JSON instead."""
    if check and download.notes:
        return json_response({"notes": [translate(note, get_language(request)) for note in download.notes]})
    # The name differs from the upload's, so that saving the file cannot replace that one.
    name = quote(f"{get_metadata(project).name[:80]}-rhema{download.suffix}", safe="", errors="replace")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(download.data, headers=headers, media_type="application/octet-stream")


@cache
def _get_desk_environment(language: str) -> jinja2.Environment:
    environment = get_environment(language, ("rhema.web",), DESK_AREAS)
    environment.globals.update(
        zip=zip,
        column_roles=NAMEABLE_ROLES,
        find_upload_question=find_upload_question,
        get_encoding_choices=get_encoding_choices,
    )
    return environment


def render_template(request: Request, template: str, /, **values: Any) -> str:
    return _get_desk_environment(get_language(request)).get_template(template).render(values)


def render_page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    response = HTMLResponse(render_template(request, template, **values).encode(errors="replace"), status)
    if "language" in request.query_params:
        response.set_cookie(_LANGUAGE_COOKIE, get_language(request), max_age=400 * 86_400, httponly=True)
    return response


def render_project_page(request: Request, project: Project, template: str, /, **values: Any) -> Response:
    return render_page(request, template, id=project.id, metadata=get_metadata(project), **values)
