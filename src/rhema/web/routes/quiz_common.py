"""What the pages of a quiz share."""

from typing import Any

from fastapi import Request, Response

from rhema.projects.quiz_exports import QUIZ_FORMATS
from rhema.projects.quizzes.state import Quiz
from rhema.projects.repository.database import Project
from rhema.web.routes.common import render_project_page

MAX_COMMENT_LENGTH = 5000


def render_quiz_page(
    request: Request, project: Project, template: str, quiz: Quiz, /, **values: Any
) -> Response:
    shared = {"formats": QUIZ_FORMATS, "classes": quiz.classes, "max_comment_length": MAX_COMMENT_LENGTH}
    return render_project_page(request, project, template, **shared, **values)
