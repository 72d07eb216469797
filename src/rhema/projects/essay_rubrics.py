"""What applies to all essays of a project: the rubric, the grade boundaries and the reusable comments."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from rhema.domain.boundaries import parse_boundaries
from rhema.domain.rubric import Rubric, RubricCriterion
from rhema.errors import InputError
from rhema.formats.rubrics import load_ready_rubric
from rhema.projects.errors import ConflictError
from rhema.projects.repository.database import Database, Project
from rhema.projects.repository.essays import load_essays
from rhema.projects.repository.metadata import load_ready_metadata, load_setting, save_setting

MAX_COMMENT_CHARACTERS, MAX_REUSABLE_COMMENT_COUNT = 2000, 100
_SETTING_NAME = "essay_marking"
#: A criterion whose name changes keeps its marks from this similarity of the names on.
_MIN_NAME_SIMILARITY = 0.85
_EXAMPLE_BOUNDARIES = {"en": "A=80,B=65,C=50,D=35,U=0", "de": "1-6"}


@dataclass(frozen=True)
class MarkingSettings:
    rubric: Rubric = field(default_factory=Rubric)
    #: As `parse_boundaries` takes them. Blank for no grades.
    boundaries: str = ""
    reusable_comments: tuple[str, ...] = ()


def load_settings(db: Database) -> tuple[MarkingSettings, int]:
    """Return the settings and their revision."""
    return load_setting(db, _SETTING_NAME, MarkingSettings, MarkingSettings())


def get_settings(project: Project) -> tuple[MarkingSettings, int]:
    with project.transaction() as db:
        load_ready_metadata(db, "essays")
        return load_settings(db)


def store_settings(db: Database, settings: MarkingSettings, revision: int | None = None) -> None:
    if settings.boundaries:
        parse_boundaries(settings.boundaries)
    comments = tuple(
        dict.fromkeys(filter(None, (" ".join(text.split()) for text in settings.reusable_comments)))
    )
    check_comment_lengths(comments)
    if len(comments) > MAX_REUSABLE_COMMENT_COUNT:
        raise InputError("essay_desk.too_many_comments", max_count=MAX_REUSABLE_COMMENT_COUNT)
    save_setting(db, _SETTING_NAME, replace(settings, reusable_comments=comments), revision=revision)


def check_comment_lengths(texts: Iterable[str]) -> None:
    if any(len(text) > MAX_COMMENT_CHARACTERS for text in texts):
        raise InputError("essay_desk.comment_too_long", max_characters=MAX_COMMENT_CHARACTERS)


def update_settings(project: Project, settings: MarkingSettings, revision: int, discard_marks: bool) -> None:
    """Raises `ConflictError` if marks do not fit the new rubric, unless `discard_marks` is set."""
    with project.transaction(write=True) as db:
        load_ready_metadata(db, "essays")
        old_rubric = load_settings(db)[0].rubric
        rubric = Rubric(tuple(_assign_ids(settings.rubric, old_rubric)))
        store_settings(db, replace(settings, rubric=rubric), revision)
        removed = {
            c.id: c.name for c in old_rubric.criteria if c.id not in {new.id for new in rubric.criteria}
        }
        lost = [removed[id] for record in load_essays(db) for id in record.marks if id in removed]
        if lost and not discard_marks:  # This rolls the transaction back.
            raise ConflictError(
                "essay_desk.marks_would_be_lost", n=len(lost), names=list(dict.fromkeys(lost))
            )


def install_example_rubric(project: Project, language: str) -> None:
    with project.transaction(write=True) as db:
        store_settings(db, MarkingSettings(load_ready_rubric(language), _EXAMPLE_BOUNDARIES[language]))


def _assign_ids(rubric: Rubric, old_rubric: Rubric) -> Iterator[RubricCriterion]:
    """A criterion keeps its id, and so its marks, if it keeps its maximum and is at most renamed."""
    names = {criterion.name.casefold() for criterion in rubric.criteria}
    unmatched = list(old_rubric.criteria)

    def is_same(old: RubricCriterion, new: RubricCriterion) -> bool:
        if old.name.casefold() in names:
            return old.name.casefold() == new.name.casefold() and old.max_points == new.max_points
        is_similar = SequenceMatcher(None, old.name, new.name).ratio() >= _MIN_NAME_SIMILARITY
        return old.levels == new.levels and (is_similar or all(level.descriptor for level in old.levels))

    for criterion in rubric.criteria:
        if match := next((old for old in unmatched if is_same(old, criterion)), None):
            unmatched.remove(match)
        yield replace(criterion, id=match.id if match else secrets.token_hex(4))
