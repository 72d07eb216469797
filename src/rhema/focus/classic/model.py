"""A trained focus classifier: its weights, its decoding, and its place in a model folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rhema.encoder import model_directory
from rhema.encoder.classic_model import read_classic_model
from rhema.errors import ModelError
from rhema.focus.classic.features import Described
from rhema.text.spans import Span
from rhema.text.word_masks import decode_focus_mask, mask_to_spans

TASK = "focus"
SHIPPED = model_directory.SHIPPED_MODELS_DIRECTORY / "focus-classic"
BIAS = "bias"
#: In log-odds: a word this near to the best one is about as likely.
_NEAR = 0.7


@dataclass(frozen=True)
class Contiguity:
    """The remedies that sections 6 and 9 propose for gaps in a focus. By default there is none."""

    #: What an edge of the focus costs, in log-odds.
    edge: float = 0.0
    #: Whether the clause that answers a why-question is in or out as a whole.
    whole_reasons: bool = False
    #: Whether an answer in which no word reaches the threshold gets its likeliest words as its focus.
    never_empty: bool = False

    def choose(self, described: Described, odds: Sequence[float]) -> list[bool]:
        odds = list(odds)
        for clause in described.reasons if self.whole_reasons else ():
            inside = odds[clause.start : clause.stop]
            odds[clause.start : clause.stop] = [sum(inside) / len(inside)] * len(inside)
        chosen = decode_focus_mask(described.words, odds, self.edge)
        if self.never_empty and odds and not any(chosen):
            bar = max(odds) - _NEAR
            return [each > bar for each in odds]
        return chosen


@dataclass(frozen=True, eq=False)
class FocusModel:
    weights: Mapping[str, float]
    contiguity: Contiguity = Contiguity()

    def odds(self, described: Described) -> list[float]:
        """Return each word's log-odds of being in the focus."""
        weight = self.weights.get
        return [
            self.weights[BIAS] + sum(weight(name, 0.0) * value for name, value in features.items())
            for features in described.features
        ]

    def focus(self, text: str, described: Described) -> tuple[Span, ...]:
        return mask_to_spans(text, described.words, self.contiguity.choose(described, self.odds(described)))


def pack(models: Mapping[str, FocusModel]) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays and tables that hold a model for each language."""
    arrays = {
        f"focus.{key}": np.array(list(each.weights.values()), np.float32) for key, each in models.items()
    }
    tables = {key: {"features": list(each.weights), **vars(each.contiguity)} for key, each in models.items()}
    return arrays, {"focus": tables}


def unpack(arrays: Mapping[str, np.ndarray], tables: Mapping[str, Any]) -> dict[str, FocusModel]:
    return {
        language: FocusModel(
            {BIAS: 0.0} | dict(zip(table["features"], arrays[f"focus.{language}"].tolist(), strict=True)),
            Contiguity(float(table["edge"]), bool(table["whole_reasons"]), bool(table["never_empty"])),
        )
        for language, table in tables["focus"].items()
    }


def open_focus(model: Path | None) -> model_directory.ModelDirectory:
    return model_directory.open_model_directory(model or SHIPPED, TASK, "classic")


def load_models(model: Path | None) -> dict[str, FocusModel]:
    """Return the classifier of each language that the folder has one for."""
    opened = open_focus(model)
    try:
        return unpack(*read_classic_model(opened))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ModelError("model_directory.damaged_file", path=opened.path) from error
