"""Run the application on the loopback interface. It cannot listen anywhere else."""

import errno
import mimetypes
import os
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from rhema.errors import RhemaError
from rhema.projects.service import ProjectService
from rhema.web.app import create_app

HOST, DEFAULT_PORT = "127.0.0.1", 7436


def open_listener(port: int | None) -> socket.socket:
    """Listen on `port`. For None, take `DEFAULT_PORT`, or any free port if that is in use."""
    try:
        listener = socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return open_listener(0)
        cause = os.strerror(error.errno or 0)
        raise RhemaError(
            "server.port_unavailable", port=str(port or DEFAULT_PORT), cause=cause, option="--port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a short reply may wait for 40 ms.
    return listener


@contextmanager
def open_browser(address: str, directory: Path) -> Iterator[None]:
    """Open `address` through a redirecting file in `directory`, which only this account can read.

    Every account can read a browser's command line, so the token in `address` must not be on it.
    """
    with tempfile.NamedTemporaryFile(
        "w", prefix="open-", suffix=".html", dir=directory.resolve(), delete_on_close=False
    ) as file:
        file.write(f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">rhema</a>')
        file.close()
        # Some browsers block their caller.
        threading.Thread(target=webbrowser.open, args=[Path(file.name).as_uri()], daemon=True).start()
        yield


def run_server(listener: socket.socket, service: ProjectService, token: str) -> None:
    # Windows takes this type from its registry, where it is often one that browsers refuse for modules.
    mimetypes.add_type("text/javascript", ".js")
    config = uvicorn.Config(
        create_app(service, token),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
