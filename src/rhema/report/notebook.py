"""Results in a Jupyter notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rhema.domain.essay import Essay
from rhema.domain.grade import Grade
from rhema.errors import Failure
from rhema.report.essay_html import render_essays_html
from rhema.report.quiz_html import render_quiz_html
from rhema.report.views.quiz import QuizView

Result = Essay | Grade | Failure


@dataclass(frozen=True)
class Display:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def show(results: Result | Iterable[Result]) -> Display:
    """Return what a notebook displays as the HTML report of these essays, or of these grades."""
    items = [results] if isinstance(results, Result) else list(results)
    essays = [item for item in items if isinstance(item, Essay | Failure)]
    grades = [item for item in items if isinstance(item, Grade | Failure)]
    if len(essays) == len(items):
        return Display(render_essays_html(essays, "notebook.html"))
    if len(grades) == len(items):
        return Display(render_quiz_html(QuizView(grades), "notebook.html"))
    raise TypeError("show takes either essays or grades")
