"""A quiz in memory. Its grades follow from the stored predictions and the markings, without a model."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from rhema.domain.amount import format_amount
from rhema.domain.answer import Answer
from rhema.domain.answer_table import Entry, get_comment, to_answer
from rhema.domain.grade import Grade
from rhema.domain.prediction import AnswerPrediction
from rhema.domain.question import QuestionSpec, TeacherMark, get_mark_error
from rhema.errors import Failure
from rhema.grading.pipeline import validate_answer
from rhema.grading.question import QuestionGrader
from rhema.grading.review import ReviewPolicy
from rhema.i18n import Message
from rhema.projects.errors import NotFoundError
from rhema.projects.quizzes.entries import to_entry
from rhema.projects.repository import quizzes as repository
from rhema.projects.repository.database import Database, Project
from rhema.projects.repository.metadata import load_metadata, load_ready_metadata
from rhema.projects.repository.quizzes import AnswerRecord, ClassRecord, Marking, QuestionRecord
from rhema.serialization import load_json


@dataclass(eq=False)
class QuizQuestion:
    """One question with its rows. All mappings are by the answer's position."""

    number: int
    record: QuestionRecord
    prediction_records: Mapping[str, str]
    #: The rows that can be graded, without marks.
    valid_answers: dict[int, Answer] = field(default_factory=dict)
    #: The marking that each row was uploaded with, including the rows that cannot be graded.
    uploaded: dict[int, Marking] = field(default_factory=dict)
    #: Uploaded marks that are no number or out of range, as typed.
    invalid_marks: dict[int, str] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _cached_grades: tuple[list[TeacherMark | None], list[Grade]] | None = None

    @property
    def spec(self) -> QuestionSpec:
        return self.record.spec

    @property
    def is_left_out(self) -> bool:
        """As in a key, no points and no reference leave out a question such as "Which class are you in?"."""
        return not self.spec.max_points and not self.spec.references

    @cached_property
    def predicted_positions(self) -> list[int]:
        keys = self.record.predictions.keys_by_position if self.record.predictions else {}
        return [position for position in self.valid_answers if position in keys]

    def get_examples(self, _item: Answer | None = None, /) -> list[Answer]:
        return [self.spec.create_answer(example.text, mark=example.mark) for example in self.record.examples]

    @cached_property
    def grader(self) -> QuestionGrader:
        index = self.record.predictions
        assert index  # Only a question with `predicted_positions` is graded.

        def load_predictions(keys: Iterable[str]) -> list[AnswerPrediction]:
            return [load_json(AnswerPrediction, self.prediction_records[key]) for key in keys]

        return QuestionGrader(
            [self.valid_answers[position] for position in self.predicted_positions],
            load_predictions(index.keys_by_position[position] for position in self.predicted_positions),
            ReviewPolicy.from_record(index.policy),
            examples=list(zip(self.get_examples(), load_predictions(index.example_keys), strict=True)),
        )

    def load_markings(self, db: Database) -> dict[int, Marking]:
        """A mark above the maximum, which format 1 could store, is returned as no mark."""
        return {
            position: replace(marking, mark=None, invalid_mark=format_amount(marking.mark or 0))
            if get_mark_error(marking.mark, self.spec.max_points)
            else marking
            for position, marking in repository.load_markings(db, self.uploaded).items()
        }

    def to_teacher_marks(self, markings: Mapping[int, Marking]) -> list[TeacherMark | None]:
        selected = (markings[position] for position in self.predicted_positions)
        return [
            None if item.mark is None else TeacherMark(item.mark, item.ticked_criteria) for item in selected
        ]

    def compute_grades(self, markings: Mapping[int, Marking]) -> dict[int, Grade]:
        """The last result is cached, as pages request grades more often than marks change."""
        if not self.predicted_positions:
            return {}
        marks = self.to_teacher_marks(markings)
        with self._lock:
            if not self._cached_grades or self._cached_grades[0] != marks:
                self._cached_grades = marks, self.grader.grades(marks, step=self.record.step)
            grades = dict(zip(self.predicted_positions, self._cached_grades[1], strict=True))
        for position, grade in grades.items():
            if self.get_invalid_mark(markings[position]):
                grades[position] = replace(grade, needs_review=True, reason="ambiguous")
        return grades

    def get_invalid_mark(self, marking: Marking) -> str:
        """Return the mark, as typed, that an unmarked answer came with and that cannot be used."""
        return (
            ""
            if marking.mark is not None
            else marking.invalid_mark or self.invalid_marks.get(marking.position, "")
        )

    def count_reviews(self, markings: Mapping[int, Marking]) -> int:
        return sum(grade.needs_review for grade in self.compute_grades(markings).values())


class Quiz:
    def __init__(
        self,
        classes: Mapping[int, ClassRecord],
        questions: Sequence[QuestionRecord],
        answers: Mapping[int, AnswerRecord],
        prediction_records: Mapping[str, str],
    ) -> None:
        self.classes, self.answer_records, self.prediction_records = classes, answers, prediction_records
        self.questions = {
            record.spec.id: QuizQuestion(number, record, prediction_records)
            for number, record in enumerate(questions, 1)
        }
        self.entries: dict[int, Entry] = {}
        #: The rows that have no grade, apart from those of questions that are left out.
        self.failures: dict[int, Failure] = {}
        for position in answers:
            self._add_row(position, self.find_question(position))
        for question in self.questions.values():
            for position in question.valid_answers.keys() - set(question.predicted_positions):
                self.failures[position] = Failure(self.entries[position].id, Message("quiz.not_predicted"))

    def _add_row(self, position: int, question: QuizQuestion | None) -> None:
        entry = self.entries[position] = to_entry(
            self.answer_records[position], question.spec if question else None
        )
        item = validate_answer(to_answer(entry._replace(mark="") if question else entry), position)
        if isinstance(item, Failure) and not (question and question.is_left_out):
            self.failures[position] = item
        if not question:
            return
        if isinstance(item, Answer):
            question.valid_answers[position] = item
        question.uploaded[position] = Marking(position, comment=get_comment(entry))
        if entry.mark:
            marked = to_answer(entry._replace(answer="", error=""))
            if isinstance(marked, Failure) or get_mark_error(marked.mark, marked.points):
                question.invalid_marks[position] = entry.mark
            else:
                question.uploaded[position] = Marking(
                    position, marked.mark, marked.ticked_criteria, get_comment(entry)
                )

    def with_questions(
        self, records: Iterable[QuestionRecord], predictions: Mapping[str, str] | None = None
    ) -> Quiz:
        """Return a quiz in which `records` replace the questions with their ids."""
        merged = {id: question.record for id, question in self.questions.items()}
        merged |= {record.spec.id: record for record in records}
        return Quiz(
            self.classes, list(merged.values()), self.answer_records, predictions or self.prediction_records
        )

    @property
    def graded_questions(self) -> list[QuizQuestion]:
        return [question for question in self.questions.values() if question.predicted_positions]

    def get_question(self, number: int) -> QuizQuestion:
        if not 1 <= number <= len(self.questions):
            raise NotFoundError("quiz.question_not_found", number=number)
        return list(self.questions.values())[number - 1]

    def count_ungraded(self, markings: Mapping[int, Marking]) -> int:
        """Count the rows that have neither a grade nor the teacher's mark."""
        return sum(position not in markings or markings[position].mark is None for position in self.failures)

    def find_question(self, position: int) -> QuizQuestion | None:
        return self.questions.get(self.answer_records[position].question_id or "")

    def load_markings(self, db: Database) -> dict[int, Marking]:
        questions = self.questions.values()
        return {key: value for question in questions for key, value in question.load_markings(db).items()}

    def compute_grades(self, markings: Mapping[int, Marking]) -> dict[int, Grade]:
        questions = self.questions.values()
        return {
            key: value for question in questions for key, value in question.compute_grades(markings).items()
        }


@dataclass(frozen=True)
class _CacheKey:
    project: Project
    content_revision: int
    db: Database = field(compare=False)


def load_quiz(project: Project, db: Database) -> Quiz:
    """Return the quiz as of the transaction `db`, which must not have changed its questions or answers."""
    return _load_quiz(_CacheKey(project, load_metadata(db).content_revision, db))


@lru_cache(maxsize=4)
def _load_quiz(key: _CacheKey) -> Quiz:
    return Quiz(
        repository.load_classes(key.db),
        repository.load_questions(key.db),
        repository.load_answers(key.db),
        repository.load_predictions(key.db),
    )


def clear_quiz_cache() -> None:
    _load_quiz.cache_clear()


def open_quiz(project: Project, *, must_be_ready: bool = True) -> tuple[Quiz, dict[int, Marking]]:
    """Return the quiz and its markings, from one transaction."""
    with project.transaction() as db:
        if must_be_ready:
            load_ready_metadata(db, "quiz")
        quiz = load_quiz(project, db)
        return quiz, quiz.load_markings(db)
