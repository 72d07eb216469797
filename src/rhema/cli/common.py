"""What the commands share: options, messages, progress and the exit status."""

import locale
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from rhema.errors import Failure, RhemaError
from rhema.i18n import Message, translate
from rhema.text.printable import sanitize_terminal_text

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here. The extension picks the format."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a file that rhema did not write, or that was edited.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The encoding of text files, such as cp1252. Detected by default."),
]
Language = Annotated[
    Literal["en", "de"] | None, typer.Option(case_sensitive=False, help="Detected by default.")
]
Engine = Annotated[
    Literal["neural", "classic"],
    typer.Option(case_sensitive=False, help="What does the scoring. classic is the published system."),
]
Model = Annotated[Path | None, typer.Option(metavar="DIR", help="A model directory from `rhema train`.")]


def get_terminal_language() -> Literal["en", "de"]:
    """Return the language of the user's locale, with gettext's order of the environment variables."""
    names = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "de" if name.lower().startswith(("de", "german")) else "en"


def format_message(message: str) -> str:
    """Return `message` in the terminal's language, followed by the option that resolves it, if any."""
    language = get_terminal_language()
    text = translate(message, language)
    if hint := _find_hint(message):
        return f"{text}{'' if text.endswith(('.', '?', '!')) else '.'} {translate(hint, language)}"
    return text


def _find_hint(message: object) -> Message | None:
    """Build a hint from the `option` and `choices` parameters of `message`, or of a nested cause."""
    if not isinstance(message, Message):
        return None
    if not (option := message.parameters.get("option")):
        return next(filter(None, map(_find_hint, message.parameters.values())), None)
    if choices := message.parameters.get("choices"):
        return Message("cli.hint_choices", option=option, choices=[f'"{choice}"' for choice in choices])
    return Message("cli.hint_option", option=option)


def print_message(message: str, prefix: str = "") -> None:
    """Print one line on stderr, as `prefix: message`. Control characters are replaced."""
    text = format_message(message)
    print(sanitize_terminal_text(f"{prefix}: {text}" if prefix else text), file=sys.stderr)


def show_progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Show progress on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    yield from tqdm(items, description, total, leave=False, delay=1, unit="")


def require_training() -> None:
    if not all(map(find_spec, ("torch", "onnxscript"))):
        raise RhemaError("cli.training_extra_missing")


class FailureCounter:
    """Names each failed item on stderr as it passes, and remembers that there was one."""

    def __init__(self) -> None:
        self.failed = 0

    def watch[Item](self, results: Iterable[Item]) -> Iterator[Item]:
        for result in results:
            if isinstance(result, Failure):
                self.failed += 1
                print_message(result.error, result.id)
            yield result

    def finish(self) -> None:
        """Exit with status 1 if any item failed."""
        if self.failed:
            raise typer.Exit(1)
