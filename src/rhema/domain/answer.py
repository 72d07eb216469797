"""A student's answer, the input of grading."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

Label = Literal["correct", "partial", "contradictory", "incorrect", "no_answer"]
LABELS: tuple[Label, ...] = ("correct", "partial", "contradictory", "incorrect", "no_answer")

#: About 5,000 words. The limit of an answer, a question, its context, and its references together.
MAX_CHARACTERS = 30_000


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    #: Any one of these suffices. There may be none: such an answer is reported, never graded.
    reference: tuple[str, ...] = ()
    id: str = ""
    student: str | None = None
    points: float = 1.0
    #: The teacher's mark, never one of our own suggestions.
    mark: float | None = None
    #: Material that the question refers to, such as a reading passage.
    context: str = ""
    #: The ids of the criteria that the teacher ticked. None if she gave only a total, or no mark.
    ticked_criteria: tuple[str, ...] | None = None


def normalize_text(text: str) -> str:
    """Return what identical texts share. Spacing and a last full stop do not count; letter case does."""
    return " ".join(unicodedata.normalize("NFC", text).split()).rstrip(". ")


def normalize_answer_text(text: str) -> str:
    """Return what identical answers share: `normalize_text`, but line breaks count, as in program output."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "\n".join(filter(None, lines)).rstrip(". \n")
