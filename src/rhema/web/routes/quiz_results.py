"""A quiz's results: the Class page, each student's page, the sample check and the export."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from rhema.projects.quiz_exports import export_quiz
from rhema.projects.quizzes import marks, sample, students
from rhema.projects.quizzes.results import get_boundaries, get_results, save_boundaries
from rhema.projects.quizzes.state import open_quiz
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import get_metadata
from rhema.report.views.quiz import QuizView
from rhema.web.routes.common import CurrentProject, download_response, get_language
from rhema.web.routes.quiz_common import render_quiz_page
from rhema.web.views.answer_forms import build_answer_forms

router = APIRouter(tags=["marking desk"])


@dataclass(frozen=True)
class Acceptance:
    #: The number of suggestions that the page has shown.
    count: int
    class_id: int | None = None


@dataclass(frozen=True)
class BoundariesEdit:
    #: As for `rhema grade --boundaries`.
    text: str
    revision: int


def get_resume_path(project: Project, *, include_suggested: bool = False) -> str:
    """Return the relative URL of the first question with answers to review, or with any unmarked one."""
    quiz, markings = open_quiz(project)
    questions = quiz.graded_questions
    pending = (
        question
        for question in questions
        if question.count_reviews(markings)
        or (
            include_suggested
            and any(markings[position].mark is None for position in question.predicted_positions)
        )
    )
    return f"questions/{next(pending, questions[0]).number}" if questions else "class"


def render_class_page(request: Request, project: Project, class_id: int | None) -> Response:
    results = get_results(project, class_id)
    boundaries, text, revision = get_boundaries(project)

    def get_student_url(row_index: int) -> str:
        position = results.positions[row_index]
        return f"students/{position}#answer-{position}"

    return render_quiz_page(
        request,
        project,
        "quiz_class.html",
        results.quiz,
        results=results,
        view=QuizView(results.results, results.table, boundaries),
        class_id=class_id,
        boundaries_text=text,
        boundaries_revision=revision,
        get_student_url=get_student_url,
    )


@router.post("/api/projects/{id}/boundaries", status_code=204)
def set_boundaries(project: CurrentProject, body: BoundariesEdit) -> None:
    save_boundaries(project, body.text, body.revision)


@router.get("/projects/{id}/students", include_in_schema=False)
def render_roster_page(request: Request, project: CurrentProject) -> Response:
    quiz, _ = open_quiz(project)
    return render_quiz_page(request, project, "quiz_roster.html", quiz, roster=students.list_students(quiz))


@router.get("/projects/{id}/students/{position}", include_in_schema=False)
def render_student_page(request: Request, project: CurrentProject, position: int) -> Response:
    quiz, markings = open_quiz(project)
    author = students.find_student(quiz, position)
    forms = build_answer_forms(quiz, markings, author.positions)
    return render_quiz_page(request, project, "quiz_student.html", quiz, author=author, forms=forms)


@router.post("/api/projects/{id}/emails", status_code=204)
def save_email_addresses(project: CurrentProject, addresses: dict[int, str]) -> None:
    """Set e-mail addresses, by the position of each student's first answer."""
    students.save_email_addresses(project, addresses)


@router.post("/api/projects/{id}/sample", status_code=204)
def draw_sample(project: CurrentProject) -> None:
    sample.draw_sample(project)


@router.get("/projects/{id}/sample", include_in_schema=False)
def render_sample_page(request: Request, project: CurrentProject) -> Response:
    quiz, markings = open_quiz(project)
    suggestions = sample.get_sample(project)
    forms = build_answer_forms(quiz, markings, suggestions)
    return render_quiz_page(request, project, "quiz_sample.html", quiz, forms=forms, suggestions=suggestions)


@router.get("/api/projects/{id}/progress")
def get_progress(project: CurrentProject, class_id: int | None = None) -> dict[str, int]:
    """Count what is unfinished: unaccepted suggestions, answers to review, and answers without any mark."""
    results = get_results(project, class_id)
    return {
        "unaccepted": results.unaccepted_count,
        "to_review": results.review_count,
        "ungraded": results.ungraded_count,
    }


@router.post("/api/projects/{id}/accept", status_code=204)
def accept_suggestions(project: CurrentProject, body: Acceptance) -> None:
    marks.accept_suggestions(project, body.count, body.class_id)


@router.post("/api/projects/{id}/export/quiz")
def export_results(
    request: Request,
    project: CurrentProject,
    format: Annotated[str, Form()],
    title: Annotated[str, Form()] = "",
    class_id: Annotated[int | None, Form()] = None,
    each: Annotated[bool, Form()] = False,
    hide_scheme: Annotated[bool, Form()] = False,
    check: Annotated[bool, Form()] = False,
) -> Response:
    """Download the results. With `check`, a file that has notes returns those as JSON instead."""
    download = export_quiz(
        project,
        format,
        title or get_metadata(project).name,
        class_id,
        each=each,
        hide_scheme=hide_scheme,
        language=get_language(request),
    )
    return download_response(request, project, download, check)
