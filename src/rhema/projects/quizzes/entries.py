"""Conversion between the rows of a parsed table and a project's stored questions and answers."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

from rhema.domain.amount import format_amount
from rhema.domain.answer import Answer
from rhema.domain.answer_table import AnswerTable, Entry, KeyQuestion, to_answer
from rhema.domain.question import QuestionSpec, get_question_key, normalize_question_text
from rhema.domain.student import Student
from rhema.projects.repository.database import Database
from rhema.projects.repository.quizzes import (
    AnswerRecord,
    ClassRecord,
    QuestionRecord,
    add_class,
    load_classes,
    load_questions,
    save_answers,
    save_questions,
)


def store_class(db: Database, table: AnswerTable) -> None:
    """Append the rows of `table` as a class. They join the stored questions that they match."""
    stored = load_questions(db)
    ids_by_key = {question.spec.key: question.spec.id for question in stored}
    ids_by_text = defaultdict(set)
    for question in stored:
        for text in (question.source_text, question.spec.text):
            ids_by_text[normalize_question_text(text)].add(question.spec.id)
    new_questions = []

    def get_question_id(entry: Entry) -> str | None:
        if not (answer := _to_question_answer(entry)):
            return None
        if (key := get_question_key(answer)) not in ids_by_key:
            if len(ids := ids_by_text[normalize_question_text(entry.question)]) == 1:
                return next(iter(ids))
            spec = QuestionSpec(
                id=secrets.token_hex(8),
                text=answer.question,
                references=answer.reference,
                max_points=answer.points,
                context=answer.context,
            )
            new_questions.append(QuestionRecord(spec, entry.question))
            ids_by_key[key] = spec.id
        return ids_by_key[key]

    names = {record.name for record in load_classes(db).values()}
    candidates = chain([table.name], (f"{table.name} {number}" for number in count(2)))
    name = next(candidate for candidate in candidates if candidate not in names)
    absent_students = tuple(student._asdict() for student in table.absent_students)
    class_id = add_class(db, ClassRecord(name, table.notes, absent_students))
    save_answers(db, ((None, to_record(entry, class_id, get_question_id(entry))) for entry in table.entries))
    save_questions(db, new_questions)


def _to_question_answer(entry: Entry) -> Answer | None:
    """Return an answer that carries the row's question, even if the row's text or mark is invalid."""
    for mark in (entry.mark, ""):  # A mark such as "3/4" states the points.
        if isinstance(answer := to_answer(entry._replace(answer="", error="", mark=mark)), Answer):
            return answer
    return None


def to_record(entry: Entry, class_id: int, question_id: str | None) -> AnswerRecord:
    fields = entry._asdict() | {"student": entry.student._asdict(), "extra": dict(entry.extra)}
    if question_id:
        fields |= {"question": "", "reference": (), "context": ""}
    return AnswerRecord(class_id, question_id, fields)


def to_entry(record: AnswerRecord, spec: QuestionSpec | None) -> Entry:
    """Return the uploaded row, with the present text, references and points of its question."""
    fields = record.fields
    entry = Entry(**fields)._replace(
        student=Student(**fields["student"]), reference=tuple(fields["reference"])
    )
    if not spec:
        return entry
    return entry._replace(
        question=spec.text,
        context=spec.context,
        reference=spec.references,
        points=format_amount(spec.max_points),
    )


def to_key(questions: Sequence[QuestionRecord]) -> list[KeyQuestion]:
    """Return the key with which a further class's table is parsed."""
    texts = [question.source_text for question in questions]
    return [
        KeyQuestion(
            question.source_text,
            "",
            question.spec.references,
            format_amount(question.spec.max_points),
            question.spec.context,
        )
        for question in questions
        if texts.count(question.source_text) == 1
    ]
