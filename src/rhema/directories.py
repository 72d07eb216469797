"""The per-user directories that rhema writes to."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_state_path


def get_cache_directory() -> Path:
    """Return the directory of files that can be rebuilt: prepared encoders, and parses of corpora."""
    return Path(os.environ.get("RHEMA_CACHE") or user_cache_path("rhema"))


def get_state_directory() -> Path:
    """Return the directory of the command line's output registry."""
    return Path(os.environ.get("RHEMA_STATE") or user_state_path("rhema", appauthor=False))
