"""A project's essays: each as the model mapped it, and as the teacher has changed it since."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rhema.argument.draft_diff import pair_drafts
from rhema.argument.editing import confirm_map
from rhema.argument.parse import parse_essays
from rhema.argument.parts import derive_parts
from rhema.domain.essay import Document, Essay
from rhema.errors import Failure, InputError
from rhema.formats.essays.reader import read_upload
from rhema.i18n import Message
from rhema.projects.errors import ConflictError, NotFoundError
from rhema.projects.jobs import BackgroundJob
from rhema.projects.repository.database import Database, Project
from rhema.projects.repository.essays import (
    EssayRecord,
    EssayStatus,
    find_adjacent_positions,
    load_essay,
    load_essays,
    load_previous_ids,
    save_essay,
)
from rhema.projects.repository.metadata import (
    ProjectMetadata,
    Upload,
    load_metadata,
    load_ready_metadata,
    update_metadata,
)

_MAX_NAMED_FAILURE_COUNT = 20


def parse_essay_uploads(
    uploads: Sequence[Upload], metadata: ProjectMetadata, notes: list[Message] | None = None
) -> list[Document | Failure]:
    """Append the readers' notes to `notes`. Raises `InputError`, with each cause, if no file is an essay."""
    column = metadata.columns.get("essay") or None
    items = [
        Failure(item.id, Message("essay_desk.no_text"))
        if isinstance(item, Document) and not item.text.strip()
        else item
        for upload in uploads
        for item in read_upload(upload.name, upload.data, column, encoding=metadata.encoding, notes=notes)
    ]
    _check_any_succeeded(items)
    return items


def get_documents(project: Project) -> list[Document | Failure]:
    with project.transaction() as db:
        return [record.document for record in load_essays(db)]


def map_essays(project: Project, job: BackgroundJob, engine: str, model: Path | None) -> None:
    """Map the essays that have no map yet, and store each as it is done."""
    with project.transaction() as db:
        language, records = load_metadata(db).language, load_essays(db)
        previous_indices = pair_drafts(load_previous_ids(db), [record.document.id for record in records])
    pending = {
        index: record for index, record in enumerate(records) if not isinstance(record.original, Essay)
    }
    job.total = len(pending)
    documents = [record.document for record in pending.values()]
    results = parse_essays(documents, language=language, engine=engine, model=model)
    for (position, record), result in zip(pending.items(), results, strict=True):
        records[position] = replace(record, original=result, previous_index=previous_indices[position])
        with project.transaction(write=True) as db:
            save_essay(db, position, records[position])
        job.advance()
    _check_any_succeeded([record.original for record in records])
    with project.transaction(write=True) as db:
        update_metadata(db, state="ready")


def get_result(record: EssayRecord) -> Essay | Failure:
    """Return the current essay of a ready project's `record`."""
    result = record.revised or record.original
    assert result is not None
    if isinstance(result, Failure) or result.parts:
        return result
    # Format 1 stored no parts, and did not renew the feedback of a confirmed map.
    return confirm_map(result) if record.status == "checked" else replace(result, parts=derive_parts(result))


def load_mapped_essay(db: Database, number: int) -> tuple[Essay, EssayRecord, int]:
    """Return the essay with the 1-based `number`, its record and its revision."""
    load_ready_metadata(db, "essays")
    record, revision = load_essay(db, number - 1)
    if isinstance(result := get_result(record), Failure):
        raise NotFoundError("essay_desk.essay_not_mapped", id=result.id, cause=result.error)
    return result, record, revision


def get_adjacent_numbers(project: Project, number: int) -> list[int | None]:
    """Return the numbers of the mapped essays before and after `number`."""
    with project.transaction() as db:
        return [None if index is None else index + 1 for index in find_adjacent_positions(db, number - 1)]


def update_record(
    project: Project, number: int, revision: int, update: Callable[[Essay, EssayRecord], EssayRecord]
) -> None:
    """Store what `update` returns, unless the essay is no longer at `revision`. `update` holds no lock."""
    with project.transaction() as db:
        essay, record, stored_revision = load_mapped_essay(db, number)
    if stored_revision != revision:
        raise ConflictError("essay_desk.essay_conflict")
    updated = update(essay, record)
    with project.transaction(write=True) as db:
        save_essay(db, number - 1, updated, revision)


def revise_essay(
    project: Project, number: int, revision: int, revise: Callable[[Essay], Essay | None], status: EssayStatus
) -> None:
    """Store the essay that `revise` returns. None restores the original. Marks and comments stay."""

    def update(essay: Essay, record: EssayRecord) -> EssayRecord:
        revised = revise(essay)
        matches = record.content_matches if revised and revised.text == essay.text else {}
        return replace(record, revised=revised, status=status, content_matches=matches)

    update_record(project, number, revision, update)


def _check_any_succeeded(results: Sequence[object]) -> None:
    failures = [result for result in results if isinstance(result, Failure)]
    if len(failures) == len(results) == 1:
        raise InputError("error.prefixed", prefix=failures[0].id, cause=failures[0].error)
    if len(failures) == len(results):
        causes = [Message("essay_desk.failure_line", id=f.id, cause=f.error) for f in failures]
        raise InputError("essay_desk.all_failed", causes=causes[:_MAX_NAMED_FAILURE_COUNT])
