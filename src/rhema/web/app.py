"""The ASGI application: its routes, static files, error handlers and security middleware."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rhema.errors import RhemaError
from rhema.projects.service import ProjectService
from rhema.web.error_responses import handle_exception
from rhema.web.middleware import MAX_REQUEST_BYTES, SecurityMiddleware
from rhema.web.routes import essay_pages, essays, library, marking, pages, projects


def create_app(service: ProjectService, token: str) -> SecurityMiddleware:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.jobs.cancel_all()

    app = FastAPI(
        title="rhema",
        summary="Map the argument of essays, and grade short answers.",
        version=version("rhema"),
        lifespan=lifespan,
        max_body_size=MAX_REQUEST_BYTES,
        # The interactive descriptions load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for module in (library, projects, marking, essays, essay_pages, pages):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("rhema.web", "static"), ("rhema.report", "static")]))
    for error_type in (RhemaError, HTTPException, RequestValidationError):
        app.add_exception_handler(error_type, handle_exception)
    return SecurityMiddleware(app, token)
