"""Write and read a classic model. `model_directory` describes the files, and opens the directory."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rhema.encoder.model_directory import (
    CARD_FILE,
    CONFIG_FILE,
    TABLES_FILE,
    WEIGHTS_FILE,
    ModelDirectory,
    open_model_directory,
    stage_model_directory,
    write_config,
)
from rhema.errors import ModelError


def check_model_target(path: Path, task: str) -> None:
    """Refuse to write over a model of another task or engine. Call it before training, too."""
    if (path / CONFIG_FILE).exists():
        existing = open_model_directory(path)
        if (existing.task, existing.engine) != (task, "classic"):
            raise ModelError("linguistics.other_model", path=path, engine=existing.engine, task=existing.task)


def write_classic_model(
    path: Path,
    task: str,
    *,
    settings: dict[str, Any],
    arrays: Mapping[str, np.ndarray],
    tables: Mapping[str, Any],
    card: str,
) -> None:
    """Write a model directory. No file reaches `path` until all are written."""
    check_model_target(path, task)
    with stage_model_directory(path) as staging:
        (staging / WEIGHTS_FILE).write_bytes(
            save({key: np.ascontiguousarray(a) for key, a in arrays.items()})
        )
        (staging / TABLES_FILE).write_text(json.dumps(tables, separators=(",", ":")) + "\n", encoding="ascii")
        (staging / CARD_FILE).write_text(card, encoding="utf-8")
        write_config(staging, task, None, settings)


def read_classic_model(model: ModelDirectory) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays and the tables of a model."""
    try:
        return load_file(model.path / WEIGHTS_FILE), json.loads((model.path / TABLES_FILE).read_bytes())
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError("cache.model_damaged", path=model.path, cause=str(error)) from error
