"""The author of an answer."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from rhema.i18n import Message

#: Followed by a number, this names the author of a row that identifies nobody.
ANONYMOUS_PREFIX = "anonymous "
_MAX_LISTED_NAMES = 30


class Student(NamedTuple):
    """One student's attempt. A field that the table does not state is empty."""

    name: str = ""
    email: str = ""
    id_number: str = ""
    username: str = ""
    canvas_id: str = ""
    section: str = ""
    attempt: str = ""

    @property
    def is_anonymous(self) -> bool:
        return self.name.startswith(ANONYMOUS_PREFIX) or not self.name


def format_names(names: Iterable[str]) -> str:
    """List the first of `names` for a message, and count the others."""
    names = iter(names)
    listed = "; ".join(islice(names, _MAX_LISTED_NAMES))
    other_count = sum(1 for _ in names)
    return Message("table.and_more", names=listed, count=other_count) if other_count else listed
