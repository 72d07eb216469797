"""Joining a Ray cluster, or starting one on this machine, with outbound connections disabled."""

import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil

from rhema.encoder.runtime import get_thread_count
from rhema.errors import RhemaError

_OFFLINE_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    # Despite its name it holds on Linux too. Ray then takes loopback for its own address, and binds to that.
    # Otherwise it finds its address by opening a socket towards a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would upload the working directory, with whatever it holds.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Our own bar shows the progress, and our own messages what went wrong.
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
}
_WORKER_BYTES = 1_000_000_000
_STORE_BYTES_PER_WORKER = 100_000_000


@contextmanager
def connect_to_ray(address: str) -> Iterator[None]:
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise RhemaError("runs.cluster_extra_missing")
    if address not in ("local", "auto"):
        _check_address(address)
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _OFFLINE_ENVIRONMENT))
        if address == "local":  # Other users of this machine can reach its loopback too.
            os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
        import ray.data

        if ray.is_initialized():
            raise RhemaError("runs.already_connected")
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))  # Read on import.
        options = _get_local_options(stack) if address == "local" else {}
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise RhemaError(
                "runs.connection_failed", address=address, cause=" ".join(str(error).split())
            ) from error
        logging.getLogger("ray.data").handlers = [logging.NullHandler()]
        yield


def _check_address(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise RhemaError("runs.invalid_address", address=address) from None
    except OSError as error:
        raise RhemaError("runs.unreachable", address=address, cause=error.strerror or str(error)) from error


def _get_local_options(stack: ExitStack) -> dict[str, Any]:
    # Even with no dashboard and no usage reports, Ray's API server asks three clouds' metadata services where
    # it runs. There is no setting against that, and we need nothing else that it does.
    stack.enter_context(patch("ray._private.node.Node.start_api_server"))
    worker_count = max(1, min(get_thread_count(), psutil.virtual_memory().available // _WORKER_BYTES))
    # Ray puts sockets there, whose paths must be short. The temporary directory of macOS is not.
    root = tempfile.gettempdir() if len(tempfile.gettempdir()) < 20 or os.name == "nt" else "/tmp"
    directory = tempfile.TemporaryDirectory(prefix="rhema-", dir=root, ignore_cleanup_errors=True)
    return {
        "num_cpus": worker_count,
        "resources": {"TPU": 0},  # With one, Ray would ask Google's metadata service about it.
        "include_dashboard": False,
        "object_store_memory": worker_count * _STORE_BYTES_PER_WORKER,
        "_temp_dir": stack.enter_context(directory),
    }
