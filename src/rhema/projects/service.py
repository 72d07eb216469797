"""The state of a running desk, and the steps from an upload to a ready project."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from rhema.errors import InputError, RhemaError
from rhema.formats.io.decoding import normalize_encoding
from rhema.grading.engine import load_engine
from rhema.projects.errors import ConflictError
from rhema.projects.essays import map_essays
from rhema.projects.jobs import BackgroundJob, JobManager, run_upload_parser
from rhema.projects.open_questions import ENCODING
from rhema.projects.question_bank import BankedQuestion
from rhema.projects.quizzes import setup
from rhema.projects.quizzes.bank import find_offers, sync_bank
from rhema.projects.quizzes.predictions import predict_quiz
from rhema.projects.quizzes.setup import Proposal, QuestionEdit
from rhema.projects.quizzes.state import Quiz, clear_quiz_cache, load_quiz, open_quiz
from rhema.projects.repository import ProjectRepository, is_project_file
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import (
    ProjectKind,
    ProjectMetadata,
    Upload,
    get_metadata,
    load_metadata,
    load_ready_metadata,
    load_uploads,
    replace_uploads,
    update_metadata,
)
from rhema.projects.repository.quizzes import (
    count_marks,
    delete_class,
    delete_unused_predictions,
    load_classes,
)


@dataclass(frozen=True)
class ProjectListing:
    id: str
    created: datetime
    #: None if the project cannot be opened, for the reason in `error`.
    metadata: ProjectMetadata | None = None
    mark_count: int = 0
    error: str = ""


@dataclass(frozen=True)
class ProjectService:
    repository: ProjectRepository
    #: None selects the shipped models.
    essay_model: Path | None = None
    answers_model: Path | None = None
    focus_model: Path | None = None
    engine: str = "neural"
    jobs: JobManager = field(default_factory=JobManager)

    def list_projects(self) -> list[ProjectListing]:
        """Return all projects, newest first. A damaged one is listed with its error."""
        listings = []
        for project in self.repository:
            try:
                with project.transaction() as db:
                    metadata = load_metadata(db)
                    created = datetime.fromisoformat(metadata.created)
                    listings.append(ProjectListing(project.id, created, metadata, count_marks(db)))
            except RhemaError as error:
                listings.append(ProjectListing(project.id, datetime.now().astimezone(), error=error.message))
        return sorted(listings, key=lambda listing: listing.created, reverse=True)

    def create_project(self, uploads: Sequence[Upload], name: str = "") -> Project:
        """Create a project and start parsing `uploads`, or import the project that they hold."""
        if any(is_project_file(upload.data) for upload in uploads):
            if len(uploads) > 1:
                raise InputError("project.import_alone")
            return self.repository.import_project(uploads[0])
        name = name or PurePosixPath(uploads[0].name).stem + (f" +{len(uploads) - 1}" if uploads[1:] else "")
        project = self.repository.create_project(name, uploads)
        self.parse_uploads(project)
        return project

    def delete_project(self, project: Project) -> None:
        self.jobs.cancel(project)
        with suppress(RhemaError):
            sync_bank(self.repository)  # The bank keeps the project's marks.
        project.delete()
        clear_quiz_cache()

    def find_bank_offers(self, project: Project, quiz: Quiz) -> tuple[dict[str, BankedQuestion], str]:
        """Return what the bank holds on the questions that are not graded yet, and its error, if any."""
        if get_metadata(project).state == "ready" and all(
            item.spec.references for item in quiz.questions.values()
        ):
            return {}, ""
        try:
            offers = find_offers(sync_bank(self.repository), quiz)
        except RhemaError as error:
            return {}, error.message
        return {id: offer for id, offer in offers.items() if not quiz.questions[id].predicted_positions}, ""

    def has_key(self, project: Project) -> bool:
        with project.transaction() as db:
            return any(upload.is_key for upload in load_uploads(db))

    def needs_attention(self, project: Project) -> bool:
        """Return whether the last job left an error or a proposal for the Setup page to show."""
        with project.transaction() as db:
            return bool(load_metadata(db).error or setup.load_proposal(db)[0])

    def parse_uploads(self, project: Project, keys: Sequence[Upload] | None = None, **choices: Any) -> None:
        """Parse the pending uploads again, with `keys` in place of the loaded ones and with new `choices`."""

        def prepare() -> None:
            with project.transaction(write=True) as db:
                if not (uploads := load_uploads(db)):
                    raise ConflictError("project.already_started")
                if keys is not None:
                    columns = load_metadata(db).columns.items()  # These two answer questions about a key.
                    update_metadata(
                        db, columns={k: v for k, v in columns if k not in ("key_order", "changed_points")}
                    )
                    replace_uploads(db, [*(upload for upload in uploads if not upload.is_key), *keys])
                state = load_metadata(db).state if load_metadata(db).start_count else "uploaded"
                update_metadata(db, state=state, error="", **choices)

        job = BackgroundJob("parsing")
        self.jobs.start(project, job, prepare, lambda _: self._run_parser(project, job))

    def apply_choices(self, project: Project, kind: ProjectKind | None, settings: Mapping[str, str]) -> None:
        """Parse the pending uploads again, with `settings` merged into the earlier ones."""
        metadata = get_metadata(project)
        merged = metadata.columns | {ENCODING: metadata.encoding or ""} | dict(settings)
        columns = {name: value for name, value in merged.items() if value}
        encoding = normalize_encoding(columns.pop(ENCODING)) if ENCODING in columns else None
        kind = "quiz" if metadata.start_count else kind or metadata.chosen_kind
        self.parse_uploads(project, chosen_kind=kind, columns=columns, encoding=encoding)

    def add_class(self, project: Project, uploads: Sequence[Upload]) -> None:
        """Parse `uploads` as further classes of a ready quiz, and predict their answers."""

        def prepare() -> None:
            with project.transaction(write=True) as db:
                load_ready_metadata(db, "quiz")
                replace_uploads(db, uploads)
                update_metadata(db, error="", columns={}, encoding=None, chosen_kind=None)

        job = BackgroundJob("parsing")
        self.jobs.start(project, job, prepare, lambda _: self._run_parser(project, job))

    def remove_class(self, project: Project, class_id: int) -> None:
        with self.jobs.exclude_jobs(project), project.transaction(write=True) as db:
            if load_classes(db).keys() <= {class_id}:
                raise InputError("quiz.last_class")
            delete_class(db, class_id)
            setup.save_proposal(db, None)
            delete_unused_predictions(db)

    def _run_parser(self, project: Project, job: BackgroundJob) -> None:
        run_upload_parser(project, job)
        metadata = get_metadata(project)
        if metadata.error:
            return
        if metadata.start_count:
            self._run_model(project, job, Proposal([], {}))
        elif (
            metadata.kind == "essays"
            and metadata.item_count == 1
            and not (metadata.headers or metadata.notes)
        ):
            self._run_model(project, job, self._accept_setup(project, "", (), None))  # It needs no setup.

    def start_project(
        self, project: Project, name: str, edits: Sequence[QuestionEdit], language: str | None
    ) -> None:
        """Run the model on whatever lacks a prediction or a map. Marks and corrections stay."""
        job = BackgroundJob("predicting")
        self.jobs.start(
            project,
            job,
            lambda: self._accept_setup(project, name, edits, language),
            lambda proposal: self._run_model(project, job, proposal),
        )

    def _accept_setup(
        self, project: Project, name: str, edits: Sequence[QuestionEdit], language: str | None
    ) -> Proposal:
        """Validate and store the Setup page. Edits to a ready quiz are returned instead, to be previewed."""
        bank = sync_bank(self.repository) if any(edit.use_bank for edit in edits) else None
        with project.transaction(write=True) as db:
            metadata, proposal = load_metadata(db), Proposal([], {})
            if metadata.state == "uploaded":
                raise ConflictError("project.not_parsed")
            if metadata.kind == "quiz":
                proposal = setup.create_proposal(db, load_quiz(project, db), edits, bank)
                setup.save_proposal(db, None)
                if metadata.state != "ready":
                    setup.commit_proposal(project, db, proposal)
                    proposal = Proposal([], {})
            replace_uploads(db, ())
            name, start_count = name.strip() or metadata.name, metadata.start_count + 1
            update_metadata(db, name=name, language=language, start_count=start_count, error="")
            return proposal

    def _run_model(self, project: Project, job: BackgroundJob, proposal: Proposal) -> None:
        job.stage = "predicting"
        if get_metadata(project).kind == "essays":
            return map_essays(project, job, self.engine, self.essay_model)
        quiz, _ = open_quiz(project, must_be_ready=False)
        engine = load_engine(self.engine, self.answers_model)
        proposed = predict_quiz(project, quiz.with_questions(proposal.records), engine, job)
        changed = {
            id: item.record
            for id, item in proposed.questions.items()
            if item.record is not quiz.questions[id].record
        }
        revisions = {id: quiz.questions[id].spec.revision for id in changed} | proposal.base_revisions
        with project.transaction() as db:
            moves = setup.find_moves(db, quiz, proposed, proposal)
        proposal = replace(proposal, records=list(changed.values()), base_revisions=revisions, moves=moves)
        job.advance(0)
        with project.transaction(write=True) as db:
            if moves:
                return setup.save_proposal(db, proposal)
            setup.commit_proposal(project, db, proposal)
            delete_unused_predictions(db)
            update_metadata(db, state="ready")

    def apply_proposal(self, project: Project, revision: int, regraded: Collection[int]) -> None:
        with self.jobs.exclude_jobs(project), project.transaction(write=True) as db:
            proposal, stored_revision = setup.load_proposal(db)
            if not proposal or revision != stored_revision:
                raise ConflictError("quiz.question_changed")
            setup.commit_proposal(project, db, proposal, regraded)
            delete_unused_predictions(db)

    def discard_pending_changes(self, project: Project) -> None:
        """Drop a ready quiz's proposal, and the upload of a class that could not be parsed."""
        with self.jobs.exclude_jobs(project), project.transaction(write=True) as db:
            load_ready_metadata(db, "quiz")
            setup.save_proposal(db, None)
            replace_uploads(db, ())
            update_metadata(db, error="")
