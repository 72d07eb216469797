"""The author of a file, from the name that Moodle or Canvas gave it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_MOODLE = re.compile(r"(?:^|/)(?P<student>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_")
_CANVAS_SUFFIX = r"(?:(?P<attachment>[1-9]\d{2,})_[^/]+|(?P<page>text|link)\.html$)"
_CANVAS_ANONYMOUS = re.compile(
    rf"(?:^|/)(?:LATE_)?(?P<student>anon_(?P<number>[^\W_]{{5}}))_{_CANVAS_SUFFIX}"
)
_CANVAS = re.compile(
    rf"(?:^|/)(?P<student>\d*[^\W\d_][^/_]*)_(?:(?:LATE|late)_)?(?P<number>[1-9]\d*)_{_CANVAS_SUFFIX}"
)
# People name files like "essay_2_2025_Ann_Lee.docx", which has the shape of a Canvas name.
_DATE = re.compile(r"20\d\d(?:(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]))?")
_TASK_NAME = re.compile(
    r"(?:essay|aufsatz|erörterung|homework|hw|hausaufgabe|assignment|aufgabe|task|draft|entwurf|paper|text|unit"
    r"|week|woche|class|klasse|klausur|exam|test|english|englisch|deutsch)\d*"
)
_EXTENSION = re.compile(r"\.(?:txt|text|md|markdown|x?html?|docx?|odt|pdf|rtf|pages)\Z", re.IGNORECASE)


@dataclass(frozen=True)
class SubmissionName:
    system: Literal["moodle", "canvas"]
    #: A student, a team or a pseudonym.
    student: str
    #: Moodle's participant number or group id, or Canvas's user id. Empty for Moodle's default group.
    number: str
    #: The type of a page that Canvas generated: "text" or "link".
    page: str | None = None


def parse_submission_name(essay_id: str) -> SubmissionName | None:
    """Parse `essay_id`, which is a path within a directory or an archive."""
    if match := _MOODLE.search(essay_id):
        return SubmissionName("moodle", match["student"], match["number"] or "")
    if match := _CANVAS_ANONYMOUS.search(essay_id):
        return SubmissionName("canvas", match["student"], match["number"], match["page"])
    if (match := _CANVAS.search(essay_id)) and match["student"] == match["student"].lower():
        is_generic = _TASK_NAME.fullmatch(match["student"]) or _DATE.fullmatch(match["attachment"] or "")
        if match["page"] or not is_generic:
            return SubmissionName("canvas", match["student"], match["number"], match["page"])
    return None


def get_student_name(essay_id: str) -> str | None:
    submission = parse_submission_name(essay_id)
    return submission.student if submission else None


def get_display_name(essay_id: str) -> str:
    """Return the student's name, or else `essay_id` without its file extension."""
    return get_student_name(essay_id) or _EXTENSION.sub("", essay_id) or essay_id


def get_display_names(essay_ids: Sequence[str]) -> list[str]:
    """Like `get_display_name`, with more of the id where names collide."""
    names = list(map(get_display_name, essay_ids))
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} ({id.rpartition('/')[2]})" if get_student_name(id) else id
        for name, id in zip(names, essay_ids, strict=True)
    ]
