"""A question bank: mark schemes and marked answers that carry over to other classes.

The file is JSON. It holds texts and marks only, so it does not depend on a model. It has no field for
a student, a row id or a comment.
"""

import json
import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from rhema.domain.answer import Answer, normalize_answer_text
from rhema.domain.question import (
    QuestionKey,
    QuestionSpec,
    TeacherMark,
    get_question_key,
    get_validation_error,
    normalize_question_text,
)
from rhema.errors import Failure, InputError
from rhema.formats.files import atomic_write
from rhema.serialization import dump_record, load_record

FORMAT_NAME = "rhema question bank"
FORMAT_VERSION = 1
#: A question keeps its most recent marked answers. Each is predicted whenever the question is graded.
MAX_ANSWERS_PER_QUESTION = 500

_EMAIL_ADDRESS = re.compile(r"\w@[\w-]+\.\w")


@dataclass(frozen=True)
class BankedAnswer:
    text: str
    mark: float
    ticked_criteria: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class BankedQuestion(QuestionSpec):
    #: Oldest first. A text occurs once for each different mark that it was last given.
    answers: tuple[BankedAnswer, ...] = ()

    def create_examples(self) -> list[Answer]:
        return [self.create_answer(a.text, mark=TeacherMark(a.mark, a.ticked_criteria)) for a in self.answers]


class QuestionBank:
    """Marks are reused only under the same question key: a changed scheme or maximum is a separate entry."""

    def __init__(self, questions: Iterable[BankedQuestion] = ()) -> None:
        #: Least recently used first.
        self._questions = {question.key: question for question in questions}
        #: What `record_answers` has collected since the last `commit`: marks by normalised answer text.
        self._pending: dict[QuestionKey, tuple[Answer, dict[str, dict[float, BankedAnswer]]]] = {}

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read the bank at `path`. A missing file is an empty bank."""
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except FileNotFoundError:
            return cls()
        except OSError as error:
            raise InputError("bank.unreadable", path=path, cause=error.strerror) from error
        except InputError as error:
            raise InputError("bank.unreadable", path=path, cause=error.message) from error

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            record = json.loads(data)
            if record["format"] != FORMAT_NAME:
                raise InputError("bank.invalid")
            if record["version"] > FORMAT_VERSION:
                raise InputError("bank.newer_format", version=record["version"], supported=FORMAT_VERSION)
            questions = load_record(list[BankedQuestion], record["questions"])
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError("bank.invalid") from error
        items = (
            item
            for question in questions
            for item in (question.create_answer(""), *question.create_examples())
        )
        if any(map(get_validation_error, items)):
            raise InputError("bank.invalid")
        return cls(questions)

    def to_bytes(self) -> bytes:
        """Serialise the bank, after a `commit`."""
        self.commit()
        questions = dump_record(self.questions, list[BankedQuestion])
        record = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "questions": questions}
        # `backslashreplace` writes a lone surrogate as its JSON escape.
        return (json.dumps(record, ensure_ascii=False, indent=1) + "\n").encode(errors="backslashreplace")

    def save(self, path: str | Path) -> None:
        with atomic_write(Path(path)) as stream:
            stream.write(self.to_bytes())
        Path(path).chmod(0o600)

    @property
    def questions(self) -> list[BankedQuestion]:
        return list(self._questions.values())

    def find_questions(self, text: str) -> list[BankedQuestion]:
        """Return the entries whose question is `text`, most recently used first."""
        normalized = normalize_question_text(text)
        return [question for key, question in reversed(self._questions.items()) if key[0] == normalized]

    def get_examples(self, item: Answer, /) -> list[Answer]:
        """Return the marked answers that have the question key and the context of `item`."""
        question = self._questions.get(get_question_key(item))
        return question.create_examples() if question and question.context == item.context else []

    def fill_references(self, items: Iterable[Answer | Failure]) -> Iterator[Answer | Failure]:
        """Give each answer without a reference the most recently used scheme of its question.

        An answer with the default of 1 point takes the bank's points too. Any other answer whose
        points or context differ from the bank's is left unchanged.
        """
        latest = {key[0]: question for key, question in self._questions.items()}
        for item in items:
            if isinstance(item, Answer) and not any(map(str.strip, item.reference)):
                question = latest.get(normalize_question_text(item.question))
                if (
                    question
                    and item.context in ("", question.context)
                    and item.points in (1, question.max_points)
                ):
                    item = replace(
                        item,
                        reference=question.references,
                        points=question.max_points,
                        context=question.context,
                    )
            yield item

    def record_answers(self, items: Iterable[Answer | Failure]) -> Iterator[Answer | Failure]:
        """Yield `items`, and collect their schemes and marks for the next `commit`."""
        for item in items:
            if isinstance(item, Answer) and not get_validation_error(item):
                _, marks = self._pending.setdefault(get_question_key(item), (item, {}))
                text = normalize_answer_text(item.answer)
                if item.mark is not None and text and not _identifies_student(item):
                    banked = BankedAnswer(item.answer, item.mark, item.ticked_criteria)
                    marks.setdefault(text, {})[item.mark] = banked
                    if len(marks) > MAX_ANSWERS_PER_QUESTION:
                        del marks[next(iter(marks))]
            yield item

    def add_answers(self, answers: Iterable[Answer | Failure]) -> None:
        """Add the schemes of `answers`, and the marks of those that the teacher has marked."""
        for _ in self.record_answers(answers):
            pass
        self.commit()

    def commit(self) -> None:
        """Merge what `record_answers` collected. New marks replace those of an identical answer."""
        for key, (item, marks) in self._pending.items():
            old = self._questions.pop(key, None)
            old_answers = old.answers if old and old.context == item.context else ()
            answers = [answer for answer in old_answers if normalize_answer_text(answer.text) not in marks]
            answers += [answer for _, by_mark in sorted(marks.items()) for answer in by_mark.values()]
            self._questions[key] = BankedQuestion(
                id=old.id if old else uuid.uuid4().hex[:12],
                text=item.question,
                references=tuple(filter(str.strip, item.reference)),
                max_points=item.points,
                context=item.context,
                answers=tuple(answers[-MAX_ANSWERS_PER_QUESTION:]),
            )
        self._pending.clear()

    def delete_question(self, id: str) -> None:
        del self._questions[self._get_question(id).key]

    def delete_answer(self, id: str, text: str) -> None:
        question, normalized = self._get_question(id), normalize_answer_text(text)
        answers = tuple(
            answer for answer in question.answers if normalize_answer_text(answer.text) != normalized
        )
        self._questions[question.key] = replace(question, answers=answers)

    def _get_question(self, id: str) -> BankedQuestion:
        for question in self._questions.values():
            if question.id == id:
                return question
        raise InputError("bank.unknown_question", id=id)


def _identifies_student(item: Answer) -> bool:
    """Detect an email address in the answer, or a part of its author's name that the question lacks."""
    name, answer, question = (
        set(re.findall(r"\w{3,}", text.casefold()))
        for text in (
            item.student or "",
            item.answer,
            " ".join([item.question, item.context, *item.reference]),
        )
    )
    return bool(_EMAIL_ADDRESS.search(item.answer) or name & answer - question)
