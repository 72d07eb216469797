"""The teacher's marks, comments and feedback decisions, and each essay with them applied."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rhema.argument.draft_diff import compare_drafts
from rhema.argument.editing import find_passage
from rhema.argument.rubric import assess_essay, check_criterion_mark
from rhema.argument.rubric.content import find_content_matches
from rhema.argument.rubric.suggestions import suggest_marks
from rhema.domain.boundaries import parse_boundaries
from rhema.domain.essay import Essay
from rhema.domain.rubric import AssessedEssay, Comment, attach_assessment
from rhema.errors import Failure, InputError
from rhema.projects.errors import ConflictError
from rhema.projects.essay_feedback import DraftPoint, get_draft_points, replace_feedback
from rhema.projects.essay_rubrics import MarkingSettings, check_comment_lengths, load_settings, store_settings
from rhema.projects.essays import get_result, load_mapped_essay, update_record
from rhema.projects.repository.database import Project
from rhema.projects.repository.essays import (
    EssayRecord,
    FeedbackDecision,
    load_essays,
    load_marked_essays,
    load_previous_draft,
    save_essay,
)
from rhema.projects.repository.metadata import load_ready_metadata

MAX_COMMENT_COUNT = 200
#: Suggestions are learnt from at most this many marked essays.
_MAX_EXAMPLE_COUNT = 60


@dataclass(frozen=True)
class MarkedEssay:
    record: EssayRecord
    #: With all points of the feedback that the teacher has not dismissed.
    essay: AssessedEssay
    drafts: list[DraftPoint]
    is_near_boundary: bool
    #: The pupil's earlier draft, as it was handed back.
    previous: AssessedEssay | None

    @property
    def handback(self) -> AssessedEssay:
        essay = replace_feedback(self.essay, (draft for draft in self.drafts if draft.is_handed_back))
        return replace(essay, assessment=replace(essay.assessment, is_feedback_final=True))

    @property
    def is_edited(self) -> bool:
        """The text differs from the submitted one."""
        return isinstance(self.record.original, Essay) and self.record.original.text != self.essay.text


@dataclass(frozen=True, kw_only=True)
class CommentChange:
    #: None adds a comment.
    id: str | None = None
    #: Blank deletes the comment.
    text: str
    #: A new comment's passage and its offset. Blank for the whole essay.
    words: str = ""
    start: int | None = None
    is_reusable: bool = False


@dataclass(frozen=True, kw_only=True)
class FeedbackChange:
    key: str
    #: None withdraws the decision, and her wording with it.
    is_accepted: bool | None
    #: Her wording. Blank keeps the present one.
    message: str = ""


def get_marked_essays(project: Project) -> tuple[list[MarkedEssay | Failure], MarkingSettings]:
    with project.transaction() as db:
        load_ready_metadata(db, "essays")
        records, (settings, _) = load_essays(db), load_settings(db)
        drafts = [load_previous_draft(db, record) for record in records]
    return [
        result
        if isinstance(result := get_result(record), Failure)
        else _apply_marking(result, record, settings, draft)
        for record, draft in zip(records, drafts, strict=True)
    ], settings


def get_marked_essay(project: Project, number: int) -> tuple[MarkedEssay, MarkingSettings, int]:
    """Return the essay with the 1-based `number`, the project's settings, and the essay's revision."""
    with project.transaction() as db:
        (essay, record, revision), (settings, _) = load_mapped_essay(db, number), load_settings(db)
        previous = load_previous_draft(db, record)
    return _apply_marking(essay, record, settings, previous), settings, revision


def get_suggested_marks(
    project: Project, number: int, essay: Essay, settings: MarkingSettings
) -> dict[str, float]:
    """Return suggestions by criterion id, learnt from the project's other marked essays."""
    with project.transaction() as db:
        records = load_marked_essays(db, number - 1, _MAX_EXAMPLE_COUNT)
    examples = [(result, r.marks) for r in records if isinstance(result := get_result(r), Essay)]
    return suggest_marks(essay, settings.rubric, examples)


def get_unmatched_criteria(record: EssayRecord, settings: MarkingSettings) -> list[str]:
    """Return the names of the content criteria that the model has yet to look for."""
    return [c.name for c in settings.rubric.criteria if c.is_content and c.name not in record.content_matches]


def match_content(project: Project, number: int, model: Path | None) -> None:
    """Find and store the sentences for the content criteria. The essay's revision does not change."""
    marked, settings, _ = get_marked_essay(project, number)
    matches = find_content_matches(marked.essay, get_unmatched_criteria(marked.record, settings), model)
    with project.transaction(write=True) as db:
        essay, record, _ = load_mapped_essay(db, number)
        if essay.text == marked.essay.text:
            save_essay(db, number - 1, replace(record, content_matches=record.content_matches | matches))


def set_marks(project: Project, number: int, revision: int, marks: Mapping[str, float | None]) -> None:
    """Set `marks` by criterion id. None removes a mark."""
    with project.transaction() as db:
        criteria = {criterion.id: criterion for criterion in load_settings(db)[0].rubric.criteria}
    for criterion_id, mark in marks.items():
        if criterion_id not in criteria:
            raise ConflictError("essay_desk.rubric_changed")
        check_criterion_mark(criteria[criterion_id], mark or 0)

    def update(_: Essay, record: EssayRecord) -> EssayRecord:
        merged = {**record.marks, **marks}
        return replace(record, marks={id: mark for id, mark in merged.items() if mark is not None})

    update_record(project, number, revision, update)


def change_comment(project: Project, number: int, revision: int, change: CommentChange) -> None:
    text = change.text.strip()
    check_comment_lengths([text])

    def update(essay: Essay, record: EssayRecord) -> EssayRecord:
        comments = [replace(c, text=text) if c.id == change.id else c for c in record.comments]
        if change.id is None:
            if len(comments) >= MAX_COMMENT_COUNT:
                raise InputError("essay_desk.too_many_comments", max_count=MAX_COMMENT_COUNT)
            passage = find_passage(essay.text, change.words, change.start) if change.words.strip() else None
            comments.append(Comment(str(revision + 1), text, passage))
        if change.is_reusable:
            with project.transaction(write=True) as db:
                settings, _ = load_settings(db)
                store_settings(db, replace(settings, reusable_comments=(*settings.reusable_comments, text)))
        return replace(record, comments=tuple(comment for comment in comments if comment.text))

    update_record(project, number, revision, update)


def decide_feedback(project: Project, number: int, revision: int, changes: Sequence[FeedbackChange]) -> None:
    check_comment_lengths(change.message for change in changes)

    def update(essay: Essay, record: EssayRecord) -> EssayRecord:
        drafts = {draft.key: draft for draft in get_draft_points(essay, record.decisions)}
        decisions = dict(record.decisions)
        for change in changes:
            if not (draft := drafts.get(change.key)):
                raise ConflictError("essay_desk.essay_conflict")
            old = decisions.pop(change.key, None)
            if change.is_accepted is not None:
                message = change.message.strip() or (old.message if old else "")
                decisions[change.key] = FeedbackDecision(
                    draft.point, draft.is_strength, change.is_accepted, message
                )
        return replace(record, decisions=decisions)

    update_record(project, number, revision, update)


def _apply_marking(
    essay: Essay, record: EssayRecord, settings: MarkingSettings, previous: AssessedEssay | None
) -> MarkedEssay:
    essay = compare_drafts(previous, essay) if previous else essay
    assessment = assess_essay(essay, settings.rubric, record.marks, record.content_matches)
    comments = [_locate_comment(comment, essay.text) for comment in record.comments]
    comments.sort(key=lambda comment: comment.passage.start if comment.passage else len(essay.text))
    grade, is_near_boundary = "", False
    if settings.boundaries and assessment.total is not None:
        boundaries = parse_boundaries(settings.boundaries)
        grade = boundaries.get_grade(assessment.total, assessment.max_points)
        is_near_boundary = boundaries.is_near_boundary(assessment.total, assessment.max_points)
    drafts = get_draft_points(essay, record.decisions)
    essay = replace_feedback(essay, (draft for draft in drafts if draft.state != "dismissed"))
    assessed = attach_assessment(essay, replace(assessment, grade=grade, comments=tuple(comments)))
    return MarkedEssay(record, assessed, drafts, is_near_boundary, previous)


def _locate_comment(comment: Comment, text: str) -> Comment:
    """After an edit of the text, a comment follows its passage. If that is gone, the comment quotes it."""
    if not (passage := comment.passage) or text[passage.start : passage.end] == passage.text:
        return comment
    with suppress(InputError):
        return replace(comment, passage=find_passage(text, passage.text, passage.start))
    return replace(comment, text=f"“{passage.text}”: {comment.text}", passage=None)
