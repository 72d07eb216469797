"""The desk's question bank, which collects the marks of all projects whenever it is opened."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rhema.domain.answer import normalize_answer_text
from rhema.errors import RhemaError
from rhema.projects.question_bank import BankedQuestion, QuestionBank
from rhema.projects.quizzes.state import Quiz, QuizQuestion, load_quiz
from rhema.projects.repository import ProjectRepository
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import load_metadata, load_setting, save_setting
from rhema.projects.repository.quizzes import Marking, get_markings_checksum

BANK_FILE_NAME = "question-bank.json"
_SETTING = "bank_sync"
_lock = threading.Lock()


@dataclass(frozen=True)
class _SyncState:
    """What the bank has received from a project. Only differences are sent, so that a deletion lasts."""

    checksum: str = ""
    #: By question id: the question's revision, and the revision of each marked answer by position.
    questions: dict[str, tuple[int, dict[int, int]]] = field(default_factory=dict)


def get_bank_path(repository: ProjectRepository) -> Path:
    return repository.directory / BANK_FILE_NAME


@contextmanager
def open_bank(repository: ProjectRepository, *, write: bool = False) -> Iterator[QuestionBank]:
    """Yield the bank, updated from every readable project. With `write`, it is saved after the block."""
    with _lock:
        bank = QuestionBank.load(path := get_bank_path(repository))
        states = {}
        for project in repository:
            with suppress(RhemaError):  # The start page names a damaged project.
                if state := _sync_project(project, bank):
                    states[project] = state
        yield bank
        if write or states:
            bank.save(path)
        for project, state in states.items():
            with suppress(RhemaError), project.transaction(write=True) as db:
                save_setting(db, _SETTING, state)


def sync_bank(repository: ProjectRepository) -> QuestionBank:
    """Update the bank from the projects, and return it for reading."""
    with open_bank(repository) as bank:
        return bank


def _sync_project(project: Project, bank: QuestionBank) -> _SyncState | None:
    """Update `bank`, and return the project's new state. None if nothing has changed."""
    with project.transaction() as db:
        metadata, (old, _) = load_metadata(db), load_setting(db, _SETTING, _SyncState, _SyncState())
        checksum = f"{project.id} {metadata.content_revision} {get_markings_checksum(db)}"
        if (metadata.kind, metadata.state) != ("quiz", "ready") or checksum == old.checksum:
            return None
        quiz = load_quiz(project, db)
        markings = quiz.load_markings(db)
    # An imported project brings the state of another bank.
    sent = old.questions if old.checksum.startswith(project.id) else {}
    questions = {}
    for question in quiz.graded_questions:
        spec = question.spec
        revision, previous = sent.get(spec.id, (0, {}))
        if revision or any(markings[position].mark is not None for position in question.valid_answers):
            current = _sync_question(
                question, markings, previous if revision == spec.revision else None, bank
            )
            questions[spec.id] = spec.revision, current
    return _SyncState(checksum, questions)


def _sync_question(
    question: QuizQuestion, markings: dict[int, Marking], previous: dict[int, int] | None, bank: QuestionBank
) -> dict[int, int]:
    """Send the marks that differ from `previous`. Suggestions that were accepted in bulk are not sent."""
    answers = question.valid_answers
    marked = {
        index: markings[index]
        for index in answers
        if markings[index].mark is not None and not markings[index].is_accepted
    }
    current = {position: marking.revision for position, marking in marked.items()}
    if previous is None:
        bank.add_answers([question.spec.create_answer(""), *question.get_examples()])
    changed = {position for position, _ in current.items() ^ (previous or {}).items() if position in answers}
    for entry in bank.find_questions(question.spec.text):
        if entry.key == question.spec.key:
            for position in changed - current.keys():
                bank.delete_answer(entry.id, answers[position].answer)
    texts = {normalize_answer_text(answers[position].answer) for position in changed}
    bank.add_answers(
        replace(answers[position], mark=marking.mark, ticked_criteria=marking.ticked_criteria)
        for position, marking in marked.items()
        if normalize_answer_text(answers[position].answer) in texts
    )
    return current


def find_offers(bank: QuestionBank, quiz: Quiz) -> dict[str, BankedQuestion]:
    """Return the banked entry for each question id: the one with its scheme, or else the latest."""
    offers = {}
    for id, question in quiz.questions.items():
        if entries := bank.find_questions(question.spec.text):
            offers[id] = next((entry for entry in entries if entry.key == question.spec.key), entries[0])
    return offers


def merge_bank(bank: QuestionBank, data: bytes) -> None:
    """Add a colleague's bank file. Where both banks hold an answer, the marks in `bank` stay."""
    for question in QuestionBank.from_bytes(data).questions:
        blank = question.create_answer("")
        known = {normalize_answer_text(item.answer) for item in bank.get_examples(blank)}
        examples = (
            item for item in question.create_examples() if normalize_answer_text(item.answer) not in known
        )
        bank.add_answers([blank, *examples])
