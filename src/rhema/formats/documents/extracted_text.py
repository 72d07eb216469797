"""The result of text extraction, and the decision whether it is a whole essay."""

import re
from dataclasses import dataclass

from rhema.errors import InputError
from rhema.i18n import Message

#: A4, in square points. Picture areas are fractions of it.
PAGE_AREA = 595 * 842
#: The area of a picture that does not state its size, and of an attachment.
DEFAULT_AREA = 0.2

#: A picture of at least this area may be a scanned page, however much typed text there is.
SCAN_AREA = 0.4
#: A smaller picture is an icon or a logo.
_MIN_REPORTED_AREA = 0.03
_WORDS_PER_PAGE = 500
_POINTS_PER_UNIT = {"pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "px": 0.75, "": 0.75}
_LENGTH = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*(pt|in|cm|mm|px|)\s*")


@dataclass(frozen=True)
class ExtractedText:
    text: str
    picture_areas: tuple[float, ...] = ()
    #: A linked or embedded file, a recording, or an equation in a binary format.
    has_attachments: bool = False
    notes: tuple[Message, ...] = ()

    @property
    def has_images(self) -> bool:
        return bool(self.picture_areas)


def compute_picture_area(width: str | None, height: str | None) -> float:
    """Return the fraction of a page that two CSS lengths, such as "12cm", cover."""
    matches = [_LENGTH.fullmatch(length or "") for length in (width, height)]
    sides = [float(match[1]) * _POINTS_PER_UNIT[match[2]] for match in matches if match]
    return sides[0] * sides[-1] / PAGE_AREA if sides else DEFAULT_AREA


def check_completeness(content: ExtractedText) -> list[Message]:
    """Raise `InputError` if what cannot be read may be much of the essay. Otherwise, return the notes."""
    word_count, areas = len(content.text.split()), content.picture_areas
    reported_areas = [area for area in areas if area >= _MIN_REPORTED_AREA or not word_count]
    if areas and (max(areas) >= SCAN_AREA or sum(reported_areas) * _WORDS_PER_PAGE >= word_count):
        raise InputError("document.picture")
    if content.has_attachments and word_count < DEFAULT_AREA * _WORDS_PER_PAGE:
        raise InputError("document.attachment")
    if not word_count:
        raise InputError("document.blank")
    notes = list(content.notes)
    if reported_areas:
        notes.append(Message("document.pictures_skipped", n=len(reported_areas)))
    if content.has_attachments:
        notes.append(Message("document.attachment_skipped"))
    return notes
