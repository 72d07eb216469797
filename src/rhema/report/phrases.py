"""The message catalogue in one language, as templates and page scripts use it."""

from collections.abc import Sequence
from typing import Any

from rhema.i18n import format_number, load_messages, render_message, translate
from rhema.report.labels import LABELS

REPORT_AREAS = ("report", "essay_report", "quiz_report")


class Phrases:
    """Renders `t("key")` from any of `areas`, whose keys are distinct, and `t("area.key")` from any area."""

    def __init__(self, language: str, areas: Sequence[str] = REPORT_AREAS) -> None:
        self.language = language
        self._codes = {key: f"{area}.{key}" for area in areas for key in load_messages(area)}
        #: The templates by key, for page scripts.
        self.table = dict(LABELS[language]) | {
            key: entry[language] for area in areas for key, entry in load_messages(area).items()
        }

    def __call__(self, key: str, /, **parameters: Any) -> str:
        code = self._codes.get(key, key)
        return render_message(code, self.language, parameters) if "." in code else self.table[key]

    def message(self, text: str) -> str:
        """Translate an error or a note."""
        return translate(text, self.language)

    def sentence(self, text: str) -> str:
        """Translate an error or a note, and capitalise it unless it starts with a file name."""
        text = self.message(text)
        return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text

    def number(self, value: float) -> str:
        return format_number(float(value), self.language)

    def exact_number(self, value: float) -> str:
        """Format `value` without rounding or grouping, for a field that is parsed again."""
        return format_number(value, self.language, ".10g")

    def mark(self, value: float) -> str:
        return f"{int(value) or ''}½" if value % 1 == 0.5 else self.number(value)
