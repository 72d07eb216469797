"""Saving and undoing marks, ticks, comments and splits. A change names its base revisions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rhema.domain.question import check_mark
from rhema.projects.errors import ConflictError
from rhema.projects.quizzes.scheme_extension import extend_references
from rhema.projects.quizzes.state import QuizQuestion, load_quiz
from rhema.projects.repository import quizzes as repository
from rhema.projects.repository.database import Database, Project
from rhema.projects.repository.metadata import load_ready_metadata
from rhema.projects.repository.quizzes import Marking, UndoRecord


class SavedChange(NamedTuple):
    id: int
    markings: list[Marking]
    is_scheme_extended: bool


def save_edits(
    project: Project, number: int, question_revision: int, edits: Sequence[Mapping[str, Any]]
) -> SavedChange:
    """Apply all `edits` or none. Each holds a `position`, its `revision`, and fields of `Marking`.

    `ticked_criteria` without a `mark` sets the mark that those criteria earn.
    """
    with project.transaction(write=True) as db:
        load_ready_metadata(db, "quiz")
        question = load_quiz(project, db).get_question(number)
        markings = question.load_markings(db)
        is_current = question.record.min_marking_revision <= question_revision <= question.spec.revision
        if not is_current or any(edit["position"] not in markings for edit in edits):
            raise ConflictError("quiz.question_changed")
        if any(edit["revision"] != markings[edit["position"]].revision for edit in edits):
            raise ConflictError("quiz.answer_conflict")
        edited = {edit["position"]: _apply_edit(question, markings[edit["position"]], edit) for edit in edits}
        references = extend_references(question, markings, edited)
        is_extended = references != question.spec.references
        if is_extended:
            _save_references(db, question, references)
        saved = write_change(
            db,
            markings,
            list(edited.values()),
            (question.spec.references, references) if is_extended else None,
        )
        return SavedChange(*saved, is_extended)


def _apply_edit(question: QuizQuestion, old: Marking, edit: Mapping[str, Any]) -> Marking:
    new = replace(old, **edit)
    if "mark" in edit or "ticked_criteria" in edit:
        ticks, mark = edit.get("ticked_criteria"), edit.get("mark")
        if ticks is not None:
            if not question.predicted_positions:
                raise ConflictError("quiz.question_changed")
            earned = question.grader.compute_mark(ticks := tuple(ticks))
            mark = edit.get("mark", earned)
            ticks = ticks if mark == earned else None
        check_mark(mark, question.spec.max_points)
        new = replace(new, mark=mark, ticked_criteria=ticks, is_accepted=edit.get("is_accepted", False))
    # A suggestion follows its answer's mark, so only the one before the first mark measures agreement.
    return new if old.mark is None and new.mark is not None else replace(new, suggested=old.suggested)


def write_change(
    db: Database,
    old: Mapping[int, Marking],
    new: Sequence[Marking],
    references: tuple[tuple[str, ...], tuple[str, ...]] | None = None,
) -> tuple[int, list[Marking]]:
    """Store `new` as one change. Return its id, and `new` with that id as their revision."""
    change_id = repository.add_change(db, UndoRecord([old[marking.position] for marking in new], references))
    saved = [replace(marking, revision=change_id) for marking in new]
    repository.save_markings(db, saved)
    return change_id, saved


def _save_references(db: Database, question: QuizQuestion, references: tuple[str, ...]) -> None:
    spec = replace(question.spec, references=references, revision=question.spec.revision + 1)
    repository.save_questions(db, [replace(question.record, spec=spec)])


def undo_change(project: Project, number: int, change_id: int) -> list[Marking]:
    """Restore and return what a change replaced, unless its answers or their question changed since."""
    with project.transaction(write=True) as db:
        question = load_quiz(project, db).get_question(number)
        revisions = {position: marking.revision for position, marking in question.load_markings(db).items()}
        record = repository.pop_change(db, change_id)
        if not record or any(revisions.get(marking.position) != change_id for marking in record.markings):
            raise ConflictError("quiz.cannot_undo")
        if record.references and record.references[1] == question.spec.references:
            _save_references(db, question, record.references[0])
        repository.save_markings(db, record.markings)
        return record.markings


def accept_suggestions(project: Project, expected_count: int, class_id: int | None = None) -> None:
    """Accept all suggestions that need no review, provided that there are `expected_count` of them."""
    with project.transaction(write=True) as db:
        quiz = load_quiz(project, db)
        markings = quiz.load_markings(db)
        accepted = [
            replace(markings[position], mark=grade.suggestion, suggested=None, is_accepted=True)
            for position, grade in quiz.compute_grades(markings).items()
            if grade.marked_by == "model" and not grade.needs_review
            if class_id in (None, quiz.answer_records[position].class_id)
        ]
        if len(accepted) != expected_count:
            raise ConflictError("quiz.suggestions_changed")
        write_change(db, markings, accepted)


def get_agreement(project: Project) -> tuple[int, int]:
    with project.transaction() as db:
        return repository.count_agreements(db)
