"""A quiz from the students' side: who wrote which answers, and their e-mail addresses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rhema.domain.student import Student
from rhema.errors import InputError
from rhema.projects.errors import ConflictError, NotFoundError
from rhema.projects.quizzes.state import Quiz, load_quiz
from rhema.projects.repository.database import Project
from rhema.projects.repository.quizzes import save_answers

_EMAIL_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


@dataclass(frozen=True)
class RosterEntry:
    student: Student
    class_name: str
    #: The answers of all attempts. The first position identifies the student in URLs.
    positions: list[int]


def list_students(quiz: Quiz) -> list[RosterEntry]:
    """Return the students in the order of the upload. A row without a student is an entry of its own."""
    positions = defaultdict(list)
    for position, entry in quiz.entries.items():
        student = entry.student._replace(attempt="")
        positions[student, quiz.answer_records[position].class_id, any(student) or -position - 1].append(
            position
        )
    return [
        RosterEntry(student, quiz.classes[class_id].name, rows)
        for (student, class_id, _), rows in positions.items()
    ]


def find_student(quiz: Quiz, position: int) -> RosterEntry:
    """Return the author of the answer at `position`."""
    for entry in list_students(quiz):
        if position in entry.positions:
            return entry
    raise NotFoundError("quiz.student_not_found")


def save_email_addresses(project: Project, addresses: Mapping[int, str]) -> None:
    """Set the address of each student whose first position is a key of `addresses`."""
    with project.transaction(write=True) as db:
        quiz = load_quiz(project, db)
        students = {entry.positions[0]: entry for entry in list_students(quiz)}
        if not addresses.keys() <= students.keys():
            raise ConflictError("project.setting_conflict")
        final = {
            position: addresses.get(position, entry.student.email).strip()
            for position, entry in students.items()
        }
        records = []
        for first_position in addresses:
            address = final[first_position]
            if address and not _EMAIL_ADDRESS.fullmatch(address):
                raise InputError("quiz.invalid_email", address=address)
            if address and [other.casefold() for other in final.values()].count(address.casefold()) > 1:
                raise InputError("quiz.duplicate_email", address=address)
            for position in students[first_position].positions:
                record = quiz.answer_records[position]
                fields = record.fields | {"student": record.fields["student"] | {"email": address}}
                records.append((position, replace(record, fields=fields)))
        save_answers(db, records)
