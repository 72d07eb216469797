"""Second drafts. They are a project of their own, which holds a copy of each first draft as handed back."""

from collections.abc import Sequence
from dataclasses import replace

from rhema.errors import InputError
from rhema.projects.essay_marking import MarkedEssay, get_marked_essays
from rhema.projects.essay_rubrics import store_settings
from rhema.projects.essays import update_record
from rhema.projects.repository import ProjectRepository
from rhema.projects.repository.database import Project
from rhema.projects.repository.essays import load_previous_ids, save_previous_drafts
from rhema.projects.repository.metadata import Upload


def create_next_project(
    repository: ProjectRepository, project: Project, name: str, uploads: Sequence[Upload]
) -> Project:
    """Return a project for `uploads`, with the rubric and drafts of `project`. They are yet to be parsed."""
    results, settings = get_marked_essays(project)
    next_project = repository.create_project(name, uploads)
    with next_project.transaction(write=True) as db:
        store_settings(db, settings)
        save_previous_drafts(db, [result.handback for result in results if isinstance(result, MarkedEssay)])
    return next_project


def get_previous_ids(project: Project) -> list[str]:
    with project.transaction() as db:
        return load_previous_ids(db)


def choose_previous_draft(project: Project, number: int, revision: int, index: int | None) -> None:
    """Pair the essay with the earlier draft at `index`, or with none."""
    if index is not None and not 0 <= index < len(get_previous_ids(project)):
        raise InputError("essay_desk.essay_not_found", number=index + 1)
    update_record(project, number, revision, lambda _, record: replace(record, previous_index=index))
