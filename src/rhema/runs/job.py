"""The slow step of a run: a model's result for each item, which depends on the item and the job alone."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY
from rhema.formats.io.file_listing import is_ignored_file
from rhema.i18n import Message
from rhema.serialization import dump_json, load_record
from rhema.text.language import Language

#: Yields one result for each item, lazily and in order.
type Step = Callable[[Iterable[Any]], Iterator[Any]]

#: The module of each type of item and result. They are imported on demand: essays do not load the grader.
_TYPE_MODULES = {
    "Failure": "rhema.errors",
    "Document": "rhema.domain.essay",
    "Essay": "rhema.domain.essay",
    "Answer": "rhema.domain.answer",
    "AnswerPrediction": "rhema.domain.prediction",
    "Focus": "rhema.focus.find",
}


@dataclass(frozen=True)
class Job:
    task: Literal["essay", "focus", "grade"]
    language: Language | None = None
    engine: str = "neural"
    model: Path | None = None

    def run(self, items: Iterable[Any]) -> Iterator[Any]:
        """For grading, the results are predictions: pass this method to `grade_answers` as `read`."""
        if self.task == "essay":
            from rhema.argument.parse import parse_essays

            return parse_essays(items, language=self.language, engine=self.engine, model=self.model)
        if self.task == "focus":
            from rhema.focus.find import find_foci

            return find_foci(items, language=self.language, engine=self.engine, model=self.model)
        from rhema.grading.engine import load_engine

        return load_engine(self.engine, self.model, self.language).predict(items)

    @cached_property
    def settings(self) -> dict[str, str]:
        """Everything but the items that results depend on. A model counts by its content, not its path."""
        return {
            "version": version("rhema"),
            "command": self.task,
            "engine": self.engine,
            "language": self.language or "",
            "model": self._hash_model_files(),
        }

    def find_changed_setting(self, settings: dict[str, str]) -> Message | None:
        """Return the name of the first of `settings` that differs from this job's."""
        names = (name for name, value in self.settings.items() if settings.get(name) != value)
        return next((Message(f"runs.setting_{name}") for name in names), None)

    def _hash_model_files(self) -> str:
        shipped = (
            path
            for path in SHIPPED_MODELS_DIRECTORY.iterdir()
            if path.name.startswith("essay") == (self.task == "essay")
        )
        digest = hashlib.sha256()
        for directory in [self.model] if self.model else sorted(shipped):
            for path in sorted(directory.glob("*")):
                if path.is_file() and path.suffix != ".md" and not is_ignored_file(path.name):
                    with path.open("rb") as stream:
                        digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()


def serialize_item(item: object) -> str:
    """Return an item or a result as JSON, tagged with the name of its type."""
    return f'["{type(item).__name__}",{dump_json(item)}]'


def deserialize_item(text: str) -> Any:
    type_name, record = json.loads(text)
    return load_record(getattr(import_module(_TYPE_MODULES[type_name]), type_name), record)
