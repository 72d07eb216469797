"""The question bank: viewing, deleting, and passing it on as a file."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response, UploadFile

from rhema.grading.criterion_scoring import parse_references
from rhema.projects.quizzes.bank import BANK_FILE_NAME, get_bank_path, merge_bank, open_bank, sync_bank
from rhema.web.routes.common import Service, render_page

router = APIRouter(tags=["marking desk"])


@dataclass(frozen=True)
class BankDeletion:
    question_id: str
    #: The text of the one answer to delete. None deletes the question with all its answers.
    answer: str | None = None


@router.get("/bank", include_in_schema=False)
def render_bank_page(request: Request, service: Service) -> Response:
    questions = reversed(sync_bank(service.repository).questions)
    entries = [(question, parse_references(question.create_answer(""))) for question in questions]
    return render_page(request, "bank.html", entries=entries, path=get_bank_path(service.repository))


@router.get("/api/bank")
def download_bank(service: Service) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={BANK_FILE_NAME}"}
    return Response(sync_bank(service.repository).to_bytes(), headers=headers, media_type="application/json")


@router.post("/api/bank", status_code=204)
def import_bank(service: Service, file: UploadFile) -> None:
    with open_bank(service.repository, write=True) as bank:
        merge_bank(bank, file.file.read())


@router.post("/api/bank/deletions", status_code=204)
def delete_from_bank(service: Service, body: BankDeletion) -> None:
    with open_bank(service.repository, write=True) as bank:
        if body.answer is None:
            bank.delete_question(body.question_id)
        else:
            bank.delete_answer(body.question_id, body.answer)
