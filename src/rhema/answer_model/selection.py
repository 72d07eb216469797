"""Selects the model for a question: the user's own, or else the shipped one for its language."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from rhema.answer_model.network import TASK
from rhema.domain.answer import Answer
from rhema.encoder.bases import DEBERTA, MDEBERTA, BaseModel
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.sequences import SHARED_PREFIX_SETTING
from rhema.errors import InputError
from rhema.text.language import (
    LANGUAGES,
    Language,
    check_language,
    detect_language,
    detect_unambiguous_language,
)

#: The German model is also the one for mixed languages, as its base is multilingual.
BASES: dict[Language, BaseModel] = {"en": DEBERTA, "de": MDEBERTA}


def get_shipped_model_path(language: str) -> Path:
    check_language(language)
    return SHIPPED_MODELS_DIRECTORY / f"{TASK}-{language}"


def select_model_path(
    answer: Answer,
    model: Path | None = None,
    language: Language | None = None,
    statements: Sequence[str] = (),
) -> Path:
    return model or get_shipped_model_path(language or detect_question_language(answer, statements))


def detect_question_language(answer: Answer, statements: Sequence[str] = ()) -> Language:
    """Detect the language from the teacher's texts, so that one model judges all answers to a question."""
    return _detect_texts_language(answer.question, *((*answer.reference, *statements) or [answer.answer]))


def detect_dataset_language(answers: Iterable[Answer]) -> Language:
    return "en" if all(detect_question_language(answer) == "en" for answer in answers) else "de"


@lru_cache(maxsize=64)
def _detect_texts_language(*texts: str) -> Language:
    if "de" in map(detect_unambiguous_language, texts):
        return "de"
    try:
        return detect_language(" ".join(texts))
    except InputError:
        return "de"


def supports_language(base: BaseModel, answer: Answer) -> bool:
    """The English base model gives confident but meaningless scores for German."""
    return base != DEBERTA or "de" not in map(detect_unambiguous_language, (answer.answer, *answer.reference))


def supports_criteria(model: Path) -> bool:
    """Whether the model judges single statements. A user's model of format 1 judges whole references."""
    is_shipped = model.parent == SHIPPED_MODELS_DIRECTORY
    return is_shipped or SHARED_PREFIX_SETTING in open_neural_model(model, TASK).settings


def get_model_digest(model: Path | None) -> str:
    """Identify a user's model, or the shipped ones, by their weights and settings."""
    paths = [model] if model else map(get_shipped_model_path, LANGUAGES)
    return "+".join(open_neural_model(path, TASK).digest for path in paths)
