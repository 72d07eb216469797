"""Editing a quiz's questions. An edit to a ready quiz is a proposal until the teacher has seen its effect."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rhema.domain.question import TeacherMark, get_validation_error
from rhema.errors import InputError
from rhema.grading.pipeline import ExampleSource
from rhema.i18n import Message
from rhema.projects.errors import ConflictError
from rhema.projects.quizzes.marks import write_change
from rhema.projects.quizzes.points import MAX_POINTS, parse_points
from rhema.projects.quizzes.state import Quiz, QuizQuestion, load_quiz
from rhema.projects.repository import quizzes as repository
from rhema.projects.repository.database import Database, Project
from rhema.projects.repository.metadata import load_metadata, load_setting, load_uploads, save_setting
from rhema.projects.repository.quizzes import BankExample, Marking, QuestionRecord

_PROPOSAL_SETTING = "proposal"


@dataclass(frozen=True)
class QuestionEdit:
    id: str
    revision: int
    text: str
    references: tuple[str, ...]
    #: As typed, such as "1,5" or "1½".
    points: str
    step: float | None = None
    #: Required if the points change and the question has marks.
    existing_marks: Literal["rescale", "keep"] | None = None
    #: Learn from the question bank's marks on this question.
    use_bank: bool = False


@dataclass(frozen=True)
class MarkMove:
    """An answer whose mark differs under the proposal."""

    position: int
    old_mark: float | None
    new_mark: float | None
    #: The first two move in any case. Of the others, the teacher selects those that follow the new scheme.
    kind: Literal["suggestion", "rescaled", "accepted", "teacher"]


@dataclass(frozen=True)
class Proposal:
    records: list[QuestionRecord]
    #: The revision of each question that the proposal replaces, by id.
    base_revisions: dict[str, int]
    rescaled_ids: list[str] = field(default_factory=list)
    moves: list[MarkMove] = field(default_factory=list)


@dataclass(frozen=True)
class SetupState:
    quiz: Quiz
    #: The number of marks on each question, by its id.
    mark_counts: dict[str, int]
    #: The first answer to each question that is not blank.
    sample_answers: dict[str, str]
    proposal: Proposal | None
    proposal_revision: int
    #: The upload of a further class could not be parsed.
    has_pending_upload: bool

    @property
    def notes(self) -> dict[str, list[str]]:
        """Each note on how the uploads were parsed, with the names of the classes that it applies to."""
        names: dict[str, list[str]] = {}
        for record in self.quiz.classes.values():
            for note in dict.fromkeys(record.notes):
                names.setdefault(note, []).append(record.name)
        return names


def get_setup_state(project: Project) -> SetupState:
    with project.transaction() as db:
        quiz = load_quiz(project, db)
        mark_counts = {
            id: sum(
                marking.mark is not None
                for marking in repository.load_markings(db, question.uploaded).values()
            )
            for id, question in quiz.questions.items()
        }
        samples = {
            id: next(filter(None, (quiz.entries[position].answer for position in question.uploaded)), "")
            for id, question in quiz.questions.items()
        }
        has_pending_upload = bool(load_metadata(db).start_count and load_uploads(db))
        return SetupState(quiz, mark_counts, samples, *load_proposal(db), has_pending_upload)


def create_proposal(
    db: Database, quiz: Quiz, edits: Sequence[QuestionEdit], bank: ExampleSource | None
) -> Proposal:
    """Validate `edits` and return the records that they result in. Nothing is stored."""
    records = {}
    for edit in edits:
        if not (question := quiz.questions.get(edit.id)) or question.spec.revision != edit.revision:
            raise ConflictError("quiz.question_changed")
        try:
            record = _edit_record(question, edit, repository.load_markings(db, question.uploaded))
        except InputError as error:
            prefix = Message("report.question_n", n=question.number)
            raise InputError("error.prefixed", prefix=prefix, cause=error.message) from error
        if edit.use_bank and bank and record.spec.references:
            examples = tuple(
                BankExample(item.answer, TeacherMark(item.mark, item.ticked_criteria))
                for item in bank.get_examples(record.spec.create_answer(""))
                if item.mark is not None
            )
            record = replace(record, examples=examples, predictions=None)
        records[edit.id] = record
    if not any(records.get(id, question.record).spec.references for id, question in quiz.questions.items()):
        raise InputError("quiz.reference_required")
    rescaled_ids = [edit.id for edit in edits if edit.existing_marks == "rescale"]
    return Proposal(list(records.values()), {edit.id: edit.revision for edit in edits}, rescaled_ids)


def _edit_record(
    question: QuizQuestion, edit: QuestionEdit, markings: Mapping[int, Marking]
) -> QuestionRecord:
    old = question.record
    references = tuple(filter(None, map(str.strip, edit.references)))
    if (points := parse_points(edit.points)) is None or (references and not points):
        raise InputError("quiz.invalid_points", limit=MAX_POINTS)
    spec = replace(
        old.spec, text=edit.text.strip() or old.spec.text, references=references, max_points=points
    )
    if references and (error := get_validation_error(spec.create_answer(""))):
        raise InputError(error)
    if edit.step not in (None, 0.5, 1):
        raise InputError("quiz.invalid_step")
    if spec == old.spec and edit.step == old.step:
        return old
    marks = [marking.mark for marking in markings.values() if marking.mark is not None]
    if marks and points and points != old.mark_scale:
        if old.mark_scale and not edit.existing_marks:
            raise InputError("quiz.rescale_choice_required", n=len(marks))
        if edit.existing_marks != "rescale" and max(marks) > points:
            raise InputError("quiz.mark_exceeds_points", points=points, mark=max(marks))
    revision = old.spec.revision + 1
    new = replace(old, step=edit.step, spec=replace(spec, revision=revision), min_marking_revision=revision)
    if spec == old.spec:
        return new
    return replace(new, previous_max_points=old.mark_scale, examples=(), predictions=None)


def _convert_markings(
    db: Database, old: QuizQuestion, new: QuizQuestion, is_rescaled: bool
) -> tuple[dict[int, Marking], dict[int, Marking]]:
    """Return the markings under `old` and under `new`. Ticks stay if they still earn the mark."""
    before = repository.load_markings(db, old.uploaded)
    old_scale, new_scale = old.record.mark_scale, new.record.mark_scale
    after = {}
    for position, marking in before.items():
        if not marking.revision and (position in old.invalid_marks or not old_scale):
            marking = new.uploaded[position]
        elif is_rescaled and marking.mark is not None and old_scale and old_scale != new_scale:
            mark = min(round(marking.mark * new_scale / old_scale, 2), new_scale)
            marking = replace(marking, mark=mark, suggested=None)
        after[position] = marking
    if (old.spec.references, old_scale) == (new.spec.references, new_scale):
        return before, after
    old_texts, new_texts = (get_criterion_texts(question) for question in (old, new))
    new_ids = {text: id for id, text in new_texts.items()}
    for position, marking in after.items():
        if marking.ticked_criteria is not None:
            ticks = tuple(new_ids.get(old_texts.get(id, ""), "") for id in marking.ticked_criteria)
            is_valid = new_texts and all(ticks) and new.grader.compute_mark(ticks) == marking.mark
            after[position] = replace(marking, ticked_criteria=ticks if is_valid else None)
    return before, after


def get_criterion_texts(question: QuizQuestion) -> dict[str, str]:
    """Return the text of each criterion of all the question's schemes, by its id in `Grade.criteria`."""
    schemes = question.grader.mark_schemes if question.predicted_positions else ()
    return {
        f"{number}.{criterion.id}" if number > 1 else criterion.id: criterion.text
        for number, scheme in enumerate(schemes, 1)
        for criterion in scheme.criteria
    }


def find_moves(db: Database, quiz: Quiz, proposed: Quiz, proposal: Proposal) -> list[MarkMove]:
    """List the marks that the proposal changes, and the teacher's marks that its scheme would change."""
    moves = []
    for id in proposal.base_revisions:
        old, new = quiz.questions[id], proposed.questions[id]
        if not old.predicted_positions:
            continue
        after = _convert_markings(db, old, new, id in proposal.rescaled_ids)[1]
        old_grades, new_grades = old.compute_grades(old.load_markings(db)), new.compute_grades(after)
        unmarked = {position: Marking(position) for position in after}
        old_scores, new_scores = old.compute_grades(unmarked), new.compute_grades(unmarked)
        for position, grade in old_grades.items():
            if position not in new_grades:
                moves.append(MarkMove(position, grade.mark, None, "suggestion"))
            elif (mark := new_grades[position].mark) != grade.mark:
                kind: Literal["suggestion", "rescaled"] = (
                    "suggestion" if grade.marked_by == "model" else "rescaled"
                )
                moves.append(MarkMove(position, grade.mark, mark, kind))
            elif grade.marked_by == "teacher":
                suggestion = new_scores[position].suggestion
                if suggestion not in (mark, old_scores[position].suggestion):
                    moves.append(
                        MarkMove(
                            position,
                            mark,
                            suggestion,
                            "accepted" if after[position].is_accepted else "teacher",
                        )
                    )
    return moves


def commit_proposal(
    project: Project, db: Database, proposal: Proposal, regraded: Collection[int] = ()
) -> None:
    """Store the proposal's questions and convert their marks. The marks at `regraded` follow its moves."""
    quiz = load_quiz(project, db)
    revisions = {id: question.spec.revision for id, question in quiz.questions.items()}
    if not proposal.base_revisions.items() <= revisions.items():
        raise ConflictError("quiz.question_changed")
    proposed = quiz.with_questions(proposal.records, repository.load_predictions(db))
    moves = {move.position: move for move in proposal.moves if move.position in regraded}
    for id in proposal.base_revisions:
        old, new = quiz.questions[id], proposed.questions[id]
        if old.spec == new.spec:
            continue
        before, after = _convert_markings(db, old, new, id in proposal.rescaled_ids)
        for position in moves.keys() & after.keys():
            if after[position].mark != moves[position].old_mark:
                raise ConflictError("quiz.answer_conflict")
            after[position] = replace(
                after[position], mark=moves[position].new_mark, ticked_criteria=None, is_accepted=True
            )
        highest = max((marking.mark or 0 for marking in after.values()), default=0)
        if 0 < new.spec.max_points < highest:  # It was given after the proposal was validated.
            raise InputError("quiz.mark_exceeds_points", points=new.spec.max_points, mark=highest)
        # A new revision ends each answer's undo history, whose marks refer to the old question.
        write_change(
            db,
            before,
            [
                marking
                for marking in after.values()
                if marking.revision or marking != new.uploaded[marking.position]
            ],
        )
    repository.save_questions(db, proposal.records)
    save_proposal(db, None)


def save_proposal(db: Database, proposal: Proposal | None) -> None:
    save_setting(db, _PROPOSAL_SETTING, proposal, Proposal | None)


def load_proposal(db: Database) -> tuple[Proposal | None, int]:
    """Return the proposal that awaits the teacher's decision, and its revision."""
    return load_setting(db, _PROPOSAL_SETTING, Proposal | None)
