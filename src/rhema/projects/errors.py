"""Errors of stored projects, and logging that never quotes a student."""

import logging
import traceback

from rhema.errors import RhemaError

logger = logging.getLogger(__name__)


class NotFoundError(RhemaError):
    """The project, question or essay does not exist."""


class ConflictError(RhemaError):
    """The change is based on an outdated revision, such as a second tab's."""


def log_exception(error: Exception) -> None:
    """Log the type and location of `error`. Its message is omitted, since it may quote a student."""
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    locations = " > ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
    logger.error("%s at %s", type(error).__name__, locations)
