"""What the exports of quizzes and essays share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rhema.errors import InputError

#: File name suffixes that differ from the format's name.
SUFFIXES = {"json": ".jsonl", "text": ".txt", "moodle": "-moodle.csv", "canvas": "-canvas.csv"}


@dataclass(frozen=True)
class Download:
    suffix: str
    data: bytes
    #: Messages that the page shows before the download, such as who is left out of a gradebook file.
    notes: list[str] = field(default_factory=list)


def validate_format(format: str, formats: Sequence[str]) -> None:
    if format not in formats:
        raise InputError("project.unknown_export_format", format=format, formats=formats)
