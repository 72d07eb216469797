"""The parts of a question's text: its number, its wording, its options and its stated points."""

import re
import unicodedata

from rhema.domain.question import normalize_question_text
from rhema.formats.tables.columns import parse_number_label

LEADING_NUMBER = re.compile(
    r"(?:(?:question|frage|aufgabe|q)\s?(\d{1,3}[a-z]?)[.):]?|(\d{1,9}[a-z]?)[.):])\s+(?=\S)", re.IGNORECASE
)
_POINTS = r"\d{1,3}(?:[.,]\d)?"
_POINTS_UNIT = r"(?:points?|pts?|marks?|punkte?|pkte?|p|be)\.?"
#: As in "___ / 2", which leaves a gap for the mark.
_SLASH = "_{0,6} ?/"
_POINTS_SUFFIX = re.compile(
    rf"[(\[](?:max(?:imum|imal)?[.:]? ?|{_SLASH} ?)?({_POINTS}) ?{_POINTS_UNIT}[)\]][?.!:]?$"
    rf"|(?<=[.?!]) ?(?:[-–—:|] ?|{_SLASH} ?)?(?<!\.)({_POINTS}) ?{_POINTS_UNIT}$"
    rf"|(?<=[.?!]) (?:{_SLASH} ?({_POINTS})"
    rf"|[(\[](?:{_SLASH}|max[.:]?|out of) ?({_POINTS})[)\]]|\[(\d)\])$",
    re.IGNORECASE,
)
_POINTS_PREFIX = re.compile(rf"^[(\[]({_POINTS}) ?{_POINTS_UNIT}[)\]] +", re.IGNORECASE)
_REQUIRED_SUFFIX = re.compile(
    r"(?<=[?.!)\]]) ?(?:\*|\((?:required|erforderlich|pflichtfrage)\))$", re.IGNORECASE
)
_TYPOGRAPHY = str.maketrans("‘’‚“”„–—", "'''\"\"\"--")
_ARTICLE = re.compile(r"\b(?:the|an?|der|die|das|den|dem|eine?[nm]?) ")
#: Moodle lists a choice question's options after the text, in the order in which the student saw them.
_OPTIONS_START, _OPTION_SEPARATOR = "\n: ", "\n; "


def parse_stated_number(text: str) -> str:
    """Return the number in a question's own text: `Q3`, or `3. Why does ice float?`"""
    match = LEADING_NUMBER.match(text)
    return (match[1] or match[2]).lstrip("0").lower() if match else parse_number_label(text)


def parse_stated_points(text: str) -> str:
    """Return the number in a prefix or suffix such as `(2 points)` or `[2]`, or ""."""
    match = _POINTS_SUFFIX.search(_REQUIRED_SUFFIX.sub("", text[-50:])) or _POINTS_PREFIX.match(text)
    return "".join(match.groups("")) if match else ""


def sort_options(text: str) -> str:
    stem, separator, options = text.replace("\r\n", "\n").partition(_OPTIONS_START)
    if not separator:
        return text
    return stem + separator + _OPTION_SEPARATOR.join(sorted(map(str.strip, options.split(_OPTION_SEPARATOR))))


def get_match_keys(text: str) -> tuple[str, ...]:
    """Return ever looser forms of a question, for matching a key in which someone typed it again.

    The first is the domain's. The next ignores the number, the points and the last punctuation mark, then
    letter case, and the last also articles and options.
    """
    text = sort_options(text.strip())
    retyped = _remove_decoration(text)
    stem = _remove_decoration(text.partition(_OPTIONS_START)[0])
    folded, folded_stem = (unicodedata.normalize("NFKC", form).casefold() for form in (retyped, stem))
    return (
        normalize_question_text(text),
        retyped[:1].lower() + retyped[1:],
        folded,
        _ARTICLE.sub("", folded_stem),
    )


def fold_question(text: str) -> str:
    return get_match_keys(text)[2]


def _remove_decoration(text: str) -> str:
    text = normalize_question_text(text).translate(_TYPOGRAPHY)
    number = LEADING_NUMBER.match(text)
    text = _REQUIRED_SUFFIX.sub("", text[number.end() if number else 0 :])
    return _POINTS_SUFFIX.sub("", _POINTS_PREFIX.sub("", text)).rstrip(" ?.!:")


def shorten_text(text: str) -> str:
    return " ".join(text[:60].split()) + "…" * (len(text) > 60)
