"""Verified files of a base model, from the Hugging Face cache or else the hub."""

import hashlib
import logging
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

from rhema.errors import ModelError
from rhema.i18n import Message

log = logging.getLogger(__name__)


def compute_checksum(path: Path) -> str:
    """Return the file's XXH3, which is fast enough to compute for a checkpoint at every start."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()


@cache
def fetch_hub_file(repository: str, revision: str, name: str, checksum: str | None) -> Path:
    """Return the cached file. Only one that is missing, or differs from `checksum`, causes a connection."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # This is the cache's documented layout. Importing the client takes longer than mapping an essay.
    directory = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    path = directory / "snapshots" / revision / name

    def is_intact() -> bool:
        return path.is_file() and (checksum is None or compute_checksum(path) == checksum)

    if is_intact():
        return path
    if is_damaged := path.is_file():
        log.warning(Message("cache.checkpoint_damaged", path=path))
    _remove_incomplete_downloads(directory)
    _download_file(repository, revision, name, force=is_damaged)
    if not is_intact():
        raise ModelError("cache.download_damaged", model=repository, path=path)
    return path


def _remove_incomplete_downloads(directory: Path) -> None:
    """Delete the parts of killed downloads. A running download holds the client's lock on its blob."""
    from filelock import FileLock

    for part in directory.glob("blobs/*.incomplete"):
        lock_path = directory.parent / ".locks" / directory.name / f"{part.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock_path, blocking=False):
            part.unlink()


def _download_file(repository: str, revision: str, name: str, *, force: bool) -> None:
    from huggingface_hub import constants, hf_hub_download

    # Xet follows this setting too. The environment variable would be ignored once the client is imported.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    if constants.is_offline_mode():
        raise ModelError("cache.download_offline", model=repository)
    try:
        hf_hub_download(repository, name, revision=revision, token=False, force_download=force)
    except Exception as error:  # The errors of the client's transports share no narrower base.
        raise ModelError(_describe_download_error(error, repository)) from error


def _describe_download_error(error: BaseException, repository: str) -> Message:
    """The client wraps every failed request in one connection error, so inspect its causes."""
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    while isinstance(error, LocalEntryNotFoundError | ValueError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        code = "cache.download_unavailable" if status == 429 or status >= 500 else "cache.download_refused"
        return Message(code, model=repository, status=status)
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    is_disk_error = isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError)
    code = "cache.download_not_writable" if is_disk_error else "cache.download_failed"
    return Message(code, model=repository, cause=cause)
