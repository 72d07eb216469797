"""A trained CoMiC: its training answers' features and classes, and the focus classifiers that it uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rhema.encoder import model_directory
from rhema.encoder.classic_model import read_classic_model, write_classic_model
from rhema.errors import ModelError
from rhema.focus.classic.model import FocusModel, pack, unpack
from rhema.grading.classic.features import NAMES
from rhema.grading.classic.neighbours import CLASSES
from rhema.text.language import LANGUAGES

TASK = "answers"
SHIPPED = model_directory.SHIPPED_MODELS_DIRECTORY / "comic"


@dataclass(frozen=True, eq=False)
class Memory:
    """The training answers of one language."""

    features: NDArray[np.uint8]
    classes: NDArray[np.uint8]
    neighbours: int
    #: The size of the lexicon that the features were made with.
    lexicon: int

    @property
    def uses_focus(self) -> bool:
        return self.features.shape[1] > len(NAMES)


@dataclass(frozen=True, eq=False)
class Comic:
    memories: Mapping[str, Memory]
    focus: Mapping[str, FocusModel]


def save_comic(comic: Comic, path: Path, card: str) -> None:
    arrays, tables = pack(comic.focus)
    settings = {}
    for language, memory in comic.memories.items():
        arrays |= {f"features.{language}": memory.features, f"classes.{language}": memory.classes}
        settings[language] = {"neighbours": memory.neighbours, "lexicon": memory.lexicon}
    write_classic_model(path, TASK, settings=settings, arrays=arrays, tables=tables, card=card)


def open_comic(model: Path | None) -> model_directory.ModelDirectory:
    return model_directory.open_model_directory(model or SHIPPED, TASK, "classic")


def load_comic(model: Path | None) -> Comic:
    opened = open_comic(model)
    arrays, tables = read_classic_model(opened)
    try:
        memories = {
            key: Memory(
                arrays[f"features.{key}"], arrays[f"classes.{key}"], int(each["neighbours"]), each["lexicon"]
            )
            for key, each in opened.settings.items()
        }
        comic = Comic(memories, unpack(arrays, tables))
        if memories and comic.focus.keys() >= {*LANGUAGES} and all(map(_is_sound, memories.values())):
            return comic
    except LookupError, TypeError, ValueError, AttributeError:
        pass
    raise ModelError("grading.classic_model_damaged", path=opened.path)


def _is_sound(memory: Memory) -> bool:
    shapes = [(len(memory.classes), len(NAMES) * versions) for versions in (1, 2)]
    return (
        memory.features.shape in shapes and memory.neighbours > 0 and int(memory.classes.max()) < len(CLASSES)
    )
