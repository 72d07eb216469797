"""Essays as one self-contained HTML file: a report for the teacher, or handbacks for the pupils."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import IO

from rhema.argument.handback import create_handback
from rhema.domain.essay import Essay
from rhema.errors import Failure
from rhema.report.templating import render_standalone
from rhema.report.views.essay import EssayClassView, EssayPageView
from rhema.text.language import LANGUAGES


def write_essays_html(results: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    stream.write(render_essays_html(list(results), "file.html").encode(errors="replace"))


def write_handbacks_html(results: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    """Write a sheet for each essay, which starts a printed page and names no other pupil."""
    essays = [create_handback(result) for result in results if isinstance(result, Essay)]
    views = [EssayPageView(essay) for essay in essays]
    html = render_standalone(
        "essay_handbacks.html", _select_language(essays), "file.html", ["essay.css"], views=views
    )
    stream.write(html.encode(errors="replace"))


def render_essays_html(results: Sequence[Essay | Failure], frame: str) -> str:
    """Render `results` inside the template `frame`."""
    language = _select_language(results)
    return render_standalone(
        "essays_report.html", language, frame, ["essay.css"], essays=EssayClassView(results)
    )


def _select_language(results: Sequence[Essay | Failure]) -> str:
    language_counts = Counter(result.language for result in results if isinstance(result, Essay))
    return max(LANGUAGES, key=language_counts.__getitem__)
