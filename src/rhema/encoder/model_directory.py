"""A model directory. One that a user trains is the same as one that is shipped.

model.json           the format's version, the task, the engine, a neural model's base, and the settings
CARD.md              what it was trained on, and how well it does

A neural model adds:
adapter.safetensors  for each linear map, the low-rank factors and its inputs' ranges
heads.*              the task's own layers, as safetensors or ONNX

A classic model adds:
weights.safetensors  its arrays
tables.json          whatever is no array, such as the names of its features
"""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rhema.encoder.bases import BASE_MODELS, BaseModel
from rhema.errors import ModelError

#: Format 2 adds settings and heads that readers of format 1 would misinterpret. Both are read.
FORMAT_VERSION = 2
SHIPPED_MODELS_DIRECTORY = Path(__file__).parent.parent / "models"
CONFIG_FILE, CARD_FILE = "model.json", "CARD.md"
ADAPTER_FILE = "adapter.safetensors"
WEIGHTS_FILE, TABLES_FILE = "weights.safetensors", "tables.json"

#: Each engine, with the files that its models cannot do without.
ENGINES = {"neural": (ADAPTER_FILE,), "classic": (WEIGHTS_FILE, TABLES_FILE)}


@dataclass(frozen=True)
class ModelDirectory:
    path: Path
    task: str
    engine: str
    settings: dict[str, Any]

    @cached_property
    def digest(self) -> str:
        """A short hash of the weights and settings, to sign scores with."""
        required_files = [self.path / name for name in (CONFIG_FILE, *ENGINES[self.engine])]
        files = sorted([*required_files, *self.path.glob("heads.*")])
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


@dataclass(frozen=True)
class NeuralModelDirectory(ModelDirectory):
    """A neural model."""

    base: BaseModel


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise ModelError("model_directory.unknown_engine", engine=engine, choices=list(ENGINES))


def open_model_directory(path: Path, task: str | None = None, engine: str | None = None) -> ModelDirectory:
    """Open a model of either engine. One for another task or engine than is asked for is refused."""
    try:
        config = json.loads((path / CONFIG_FILE).read_bytes())
        if config["format"] not in range(1, FORMAT_VERSION + 1):
            raise ModelError(
                "model_directory.newer_format", path=path, version=config["format"], supported=FORMAT_VERSION
            )
        fields = (path, config["task"], config.get("engine", "neural"), config["settings"])
        required_files = ENGINES[fields[2]]
        model = (
            NeuralModelDirectory(*fields, BASE_MODELS[config["base"]])
            if fields[2] == "neural"
            else ModelDirectory(*fields)
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError("model_directory.not_a_model", path=path, name=CONFIG_FILE) from error
    if engine and model.engine != engine:
        raise ModelError(
            "model_directory.other_engine",
            path=path,
            engine=model.engine,
            expected=engine,
            option="--engine",
            choices=[model.engine],
        )
    if task and model.task != task:
        raise ModelError("model_directory.other_task", path=path, task=model.task, expected=task)
    for name in required_files:
        if not (path / name).is_file():
            raise ModelError("model_directory.missing_file", path=path, name=name)
    return model


def open_neural_model(path: Path, task: str | None = None) -> NeuralModelDirectory:
    """Open a neural model."""
    model = open_model_directory(path, task, "neural")
    assert isinstance(model, NeuralModelDirectory)
    return model


def write_config(path: Path, task: str, base: BaseModel | None, settings: dict[str, Any]) -> None:
    """Write model.json. A model with no base is a classic one."""
    kind = {"base": base.name} if base else {"engine": "classic"}
    config = {"format": FORMAT_VERSION, "task": task, **kind, "settings": settings}
    (path / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


@contextmanager
def stage_model_directory(path: Path) -> Iterator[Path]:
    """Yield a temporary directory to write a model into. No file reaches `path` until all are written."""
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path) as name:
        yield (temporary := Path(name))
        for file in list(temporary.iterdir()):
            file.replace(path / file.name)
