"""Keeps other web sites and other accounts out of the server, and students' text out of its log."""

import re
import secrets

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from rhema.formats.files import MAX_FILE_BYTES, MEGABYTE
from rhema.i18n import Message
from rhema.projects.errors import log_exception
from rhema.web.error_responses import render_error

MAX_UPLOAD_BYTES, MAX_REQUEST_BYTES = MAX_FILE_BYTES, 20 * MEGABYTE

# The framework sends these statuses itself, without a cause.
_MESSAGES_BY_STATUS = {
    413: Message(
        "server.request_too_large",
        upload_megabytes=MAX_UPLOAD_BYTES // MEGABYTE,
        request_megabytes=MAX_REQUEST_BYTES // MEGABYTE,
    ),
    500: Message("project.internal_error"),
}
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
#: These neither read nor write a project, so they need no token.
_PUBLIC_PATH = re.compile(r"/api/(essay|grade|focus)/?|/openapi\.json|/static/.*")
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SecurityMiddleware:
    """Requires `token` as a cookie or a bearer token. A page's `?token=` is exchanged for the cookie."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, is_replaced = Request(scope), False

        async def send_with_headers(event: Event) -> None:
            if event["type"] == "http.response.start":
                # Students' work stays out of the browser's cache.
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=event).update(_SECURITY_HEADERS | {"Cache-Control": caching})
            await send(event)

        async def send_with_cause(event: Event) -> None:
            nonlocal is_replaced
            if (status := event.get("status")) in _MESSAGES_BY_STATUS:
                is_replaced = True
                await render_error(request, _MESSAGES_BY_STATUS[status], status)(
                    scope, receive, send_with_headers
                )
            elif not is_replaced:
                await send_with_headers(event)

        if response := self._check_access(request):
            return await response(scope, receive, send_with_headers)
        try:
            await self._app(scope, receive, send_with_cause)
        except Exception as error:
            log_exception(error)

    def _check_access(self, request: Request) -> Response | None:
        """Return a refusal, the redirect that sets the cookie, or None if `request` may pass."""
        host, path = request.headers.get("host", "").lower(), request.scope["path"]
        if not _LOOPBACK_HOST.fullmatch(host):
            return render_error(request, Message("server.foreign_host"), 403)
        if any(origin.lower() != f"http://{host}" for origin in request.headers.getlist("origin")):
            return render_error(request, Message("server.foreign_origin"), 403)
        # Browsers share cookies between ports, and two desks may run at once.
        cookie_name = f"rhema_token_{request.scope['server'][1]}"
        if self._is_token(request.query_params.get("token")):
            if path.startswith("/api/"):
                return None
            response = RedirectResponse(request.url.remove_query_params("token"), 303)
            # "strict" would withhold the cookie after the redirect from the launcher's file.
            response.set_cookie(cookie_name, self._token, httponly=True, samesite="lax")
            return response
        bearer_token = request.headers.get("authorization", "").partition(" ")[2]
        has_token = self._is_token(request.cookies.get(cookie_name)) or self._is_token(bearer_token)
        if has_token or _PUBLIC_PATH.fullmatch(path):
            return None
        return render_error(request, Message("server.token_required"), 403)

    def _is_token(self, candidate: str | None) -> bool:
        return secrets.compare_digest((candidate or "").encode(errors="replace"), self._token.encode())
