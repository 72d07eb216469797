"""The essay engines, which only score, and how a model for one is found and loaded."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from rhema.argument.neural import TASK, NeuralEngine
from rhema.argument.scores import Scores
from rhema.encoder.model_directory import (
    SHIPPED_MODELS_DIRECTORY,
    ModelDirectory,
    NeuralModelDirectory,
    open_model_directory,
    open_neural_model,
)
from rhema.errors import ModelError

SHIPPED_CLASSIC_DIRECTORY = SHIPPED_MODELS_DIRECTORY / "essay-classic"

_loading_lock = threading.Lock()


class EssayEngine(Protocol):
    @property
    def alphas(self) -> dict[str, float]:
        """The decoder's `component_alpha` and `relation_alpha`."""

    def score(self, text: str) -> Scores: ...


def select_neural_model(language: str, model: str | Path | None = None) -> NeuralModelDirectory:
    """Return `model`, or else the shipped neural model for `language`."""
    return open_neural_model(Path(model) if model else SHIPPED_MODELS_DIRECTORY / f"essay-{language}", TASK)


def select_model_directory(language: str, engine: str, model: str | Path | None = None) -> ModelDirectory:
    """Return `model`, or else the shipped model of `engine` for `language`."""
    if engine == "neural":
        return select_neural_model(language, model)
    if language != "en":
        raise ModelError("essay_model.classic_english_only")
    return open_model_directory(Path(model) if model else SHIPPED_CLASSIC_DIRECTORY, TASK, engine)


def load_engine(language: str, engine: str = "neural", model: str | Path | None = None) -> EssayEngine:
    """Return the engine for essays in `language`. The last few engines stay loaded."""
    directory = select_model_directory(language, engine, model)
    if language not in directory.settings["languages"]:
        raise ModelError("essay_model.untrained_language", language=language, model=directory.path.name)
    with _loading_lock:
        return _create_engine(directory.path, directory.digest)


@lru_cache(maxsize=4)
def _create_engine(path: Path, digest: str) -> EssayEngine:
    """`digest` is part of the cache key, so that a model that was trained again is loaded again."""
    directory = open_model_directory(path, TASK)
    if isinstance(directory, NeuralModelDirectory):
        return NeuralEngine(directory)
    from rhema.argument.classic.engine import ClassicEngine  # It needs the extra.

    return ClassicEngine.load(directory)
