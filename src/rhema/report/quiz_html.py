"""A graded quiz as one self-contained HTML file."""

from rhema.report.templating import render_standalone
from rhema.report.views.quiz import QuizView


def render_quiz_html(quiz: QuizView, frame: str, language: str | None = None) -> str:
    """Render `quiz` inside the template `frame`, by default in the language of its questions."""
    return render_standalone(
        "quiz_report.html", language or quiz.detect_language(), frame, ["quiz.css"], quiz=quiz
    )
