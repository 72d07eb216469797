"""A random sample of the suggestions that need no review, which the teacher marks to check the rest."""

import random

from rhema.domain.answer import normalize_answer_text
from rhema.projects.errors import ConflictError
from rhema.projects.quizzes.state import open_quiz
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import load_setting, save_setting

SAMPLE_SIZE = 10
_SETTING = "sample"


def draw_sample(project: Project) -> None:
    """Store up to `SAMPLE_SIZE` distinct answers with their present suggestions.

    Blank answers and copies of marked ones are not drawn, as their suggestions are certain.
    """
    quiz, markings = open_quiz(project)
    candidates = {}
    for question in quiz.graded_questions:
        grades = question.compute_grades(markings)
        certain = {
            normalize_answer_text(grade.answer) for grade in grades.values() if grade.marked_by == "teacher"
        }
        for position, grade in grades.items():
            if (
                (text := normalize_answer_text(grade.answer))
                and text not in certain
                and not grade.needs_review
            ):
                candidates[question.number, text] = position, grade.suggestion
    if not candidates:
        raise ConflictError("quiz.nothing_to_sample")
    sample = dict(sorted(random.sample(list(candidates.values()), min(SAMPLE_SIZE, len(candidates)))))
    with project.transaction(write=True) as db:
        save_setting(db, _SETTING, sample, dict[int, float])


def get_sample(project: Project) -> dict[int, float]:
    """Return the suggestion that each sampled answer had when it was drawn, by position."""
    with project.transaction() as db:
        return load_setting(db, _SETTING, dict[int, float], {})[0]
