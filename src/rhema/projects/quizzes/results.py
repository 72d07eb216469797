"""A quiz's results, as the exports and the Class page take them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from rhema.domain.amount import format_amount
from rhema.domain.answer_table import COMMENT, AnswerTable, Entry, get_comment
from rhema.domain.boundaries import Boundaries, parse_boundaries
from rhema.domain.grade import Grade
from rhema.domain.question import HasQuestion, get_question_key
from rhema.domain.student import Student
from rhema.errors import Failure
from rhema.formats.answers import merge_tables
from rhema.projects.errors import NotFoundError
from rhema.projects.quizzes.state import Quiz, open_quiz
from rhema.projects.repository.database import Project
from rhema.projects.repository.metadata import get_metadata, load_setting, save_setting
from rhema.projects.repository.quizzes import Marking

_BOUNDARIES_SETTING = "quiz_boundaries"


@dataclass(frozen=True)
class QuizResults:
    """`positions`, `results` and `table.entries` have one item for each row."""

    quiz: Quiz
    positions: list[int]
    results: list[Grade | Failure]
    #: The rows with the teacher's marks and comments filled in.
    table: AnswerTable

    def find_question_number(self, item: HasQuestion) -> int:
        key = get_question_key(item)
        return next(question.number for question in self.quiz.questions.values() if question.spec.key == key)

    @property
    def unaccepted_count(self) -> int:
        """The number of suggestions that need no review, and that the teacher has not accepted."""
        grades = (result for result in self.results if isinstance(result, Grade))
        return sum(grade.marked_by == "model" and not grade.needs_review for grade in grades)

    @property
    def review_count(self) -> int:
        return sum(isinstance(result, Grade) and result.needs_review for result in self.results)

    @cached_property
    def failures(self) -> list[tuple[int, Entry, Failure]]:
        """The rows without a grade, each with its index."""
        rows = enumerate(zip(self.table.entries, self.results, strict=True))
        return [(index, entry, result) for index, (entry, result) in rows if isinstance(result, Failure)]

    @property
    def ungraded_count(self) -> int:
        return sum(not entry.mark for _, entry, _ in self.failures)


def get_results(project: Project, class_id: int | None = None) -> QuizResults:
    """Return the results of the class `class_id`, or of all classes."""
    quiz, markings = open_quiz(project)
    if class_id is not None and class_id not in quiz.classes:
        raise NotFoundError("quiz.class_not_found")
    results: dict[int, Grade | Failure] = dict(quiz.failures)
    for question in quiz.graded_questions:
        results |= _renumber_groups(question.compute_grades(markings), markings)
    metadata, tables, positions = get_metadata(project), [], []
    for id, record in quiz.classes.items():
        if class_id in (None, id):
            own = [position for position in sorted(results) if quiz.answer_records[position].class_id == id]
            entries = [_fill_entry(quiz.entries[position], markings.get(position)) for position in own]
            absent_students = tuple(Student(**fields) for fields in record.absent_students)
            tables.append(
                AnswerTable(
                    metadata.layout, entries, (), (), (), metadata.delimiter, record.name, absent_students
                )
            )
            positions += own
    table = merge_tables(tables)
    ordered = [
        replace(results[position], id=entry.id)
        for position, entry in zip(positions, table.entries, strict=True)
    ]
    return QuizResults(quiz, positions, ordered, table)


def get_boundaries(project: Project) -> tuple[Boundaries | None, str, int]:
    """Return the project's grade boundaries, their text, and the setting's revision."""
    with project.transaction() as db:
        text, revision = load_setting(db, _BOUNDARIES_SETTING, str, "")
    return parse_boundaries(text) if text else None, text, revision


def save_boundaries(project: Project, text: str, revision: int) -> None:
    """Validate and store `text`. An empty one removes the boundaries."""
    if text := text.strip():
        parse_boundaries(text)
    with project.transaction(write=True) as db:
        save_setting(db, _BOUNDARIES_SETTING, text, revision=revision)


def _renumber_groups(grades: Mapping[int, Grade], markings: Mapping[int, Marking]) -> dict[int, Grade]:
    """Give each part that the teacher split off a group number of its own."""
    last_group = max(grade.group for grade in grades.values())
    numbers: dict[tuple[int, int], int] = {}
    return {
        position: replace(grade, group=numbers.setdefault((grade.group, part), last_group + len(numbers) + 1))
        if (part := markings[position].part)
        else grade
        for position, grade in grades.items()
    }


def _fill_entry(entry: Entry, marking: Marking | None) -> Entry:
    if not marking:
        return entry
    comment = {COMMENT: marking.comment} if marking.comment or get_comment(entry) else {}
    mark = "" if marking.mark is None else format_amount(marking.mark)
    return entry._replace(mark=mark, extra={**entry.extra, **comment})
