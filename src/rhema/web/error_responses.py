"""Errors as JSON for the API and as a page otherwise, in the request's language."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from rhema.errors import ModelError, RhemaError
from rhema.i18n import Message, translate
from rhema.projects.errors import ConflictError, NotFoundError
from rhema.web.routes.common import get_language, json_response, render_page

_STATUS_CODES: dict[type, int] = {NotFoundError: 404, ConflictError: 409, ModelError: 503}
_MAX_REPORTED_FIELD_COUNT = 3


def handle_exception(request: Request, error: Exception) -> Response:
    if isinstance(error, RhemaError):
        return render_error(request, error.message, _STATUS_CODES.get(type(error), 422))
    if isinstance(error, RequestValidationError):
        return render_error(request, describe_validation_errors(error.errors()), 422)
    assert isinstance(error, HTTPException)
    refusal = Message("server.request_refused", cause=error.detail)
    message = Message("server.not_found") if error.status_code == 404 else refusal
    return render_error(request, message, error.status_code, error.headers)


def render_error(
    request: Request, message: str, status_code: int, headers: Mapping[str, str] | None = None
) -> Response:
    if request.scope["path"].startswith(("/api/", "/static/")):
        body = {"error": translate(message, get_language(request)), "code": getattr(message, "code", "")}
        return json_response(body, status_code, headers)
    return render_page(request, "error.html", status_code, message=message)


def describe_validation_errors(errors: Sequence[Any]) -> Message:
    """Name the first few of pydantic's `errors` by their location, without the input's values."""
    causes = [f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in errors]
    return Message("server.invalid_fields", causes=causes[:_MAX_REPORTED_FIELD_COUNT])
