"""Students' totals: what an attempt adds up to, which attempt counts, and whether it is final."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from rhema.domain.amount import match_amount
from rhema.domain.answer_table import CANVAS_SCORE, CANVAS_TOTAL, AnswerTable, Entry, parse_points_and_mark
from rhema.domain.grade import Grade
from rhema.domain.question import get_mark_error, normalize_question_text
from rhema.domain.student import Student, format_names
from rhema.errors import Failure, InputError
from rhema.i18n import Message
from rhema.spill import collect_items, sort_items

#: The fields that identify a student, most reliable first.
IDENTITY_FIELDS = ("canvas_id", "id_number", "username", "email", "name")


class GradedAnswer(NamedTuple):
    entry: Entry
    grade: Grade | None
    error: str
    #: None if the row states no valid number.
    points: float | None
    teacher_mark: float | None

    @property
    def mark(self) -> float | None:
        """The teacher's mark, or else the suggestion."""
        return self.grade.mark if self.grade else self.teacher_mark

    @property
    def is_waiting(self) -> bool:
        """Whether the answer has neither the teacher's mark nor a suggestion that needs no review."""
        return self.teacher_mark is None and (self.grade is None or self.grade.needs_review)


@dataclass
class StudentTotal:
    """One attempt. `marks` includes the suggestions for answers that are waiting."""

    student: Student
    marks: float = 0
    points: float = 0
    #: The row index of the attempt's first answer.
    first: int = 0
    answer_count: int = 0
    waiting_count: int = 0
    #: How many of the waiting answers could not be graded at all.
    failed_count: int = 0
    #: The suggestions that need no review and that the teacher has not accepted.
    unaccepted_count: int = 0
    #: A hash of each question that the attempt answers.
    questions: set[int] = field(default_factory=set)
    #: The attempt's total in the Canvas quiz that it came from, and by how much our marks change that.
    canvas_total: float | None = None
    canvas_change: float = 0

    @property
    def has_duplicate(self) -> bool:
        """Whether a question has two answers, which suggests two students of one name."""
        return len(self.questions) < self.answer_count


def pair_results_with_entries(
    results: Iterable[Any], table: AnswerTable | None
) -> Iterator[tuple[Entry, Any]]:
    """Yield each result with its row. Without a `table`, the row is reconstructed from the result."""
    if table is not None:
        return zip(table.entries, results, strict=True)
    return ((_reconstruct_entry(result), result) for result in results)


def _reconstruct_entry(result: Any) -> Entry:
    student = Student(getattr(result, "student", None) or "")
    question, answer = getattr(result, "question", ""), getattr(result, "answer", "")
    return Entry(result.id, "", student, question, answer, reference=getattr(result, "reference", ()))


def join_results(results: Iterable[Grade | Failure], table: AnswerTable | None) -> Iterator[GradedAnswer]:
    for entry, result in pair_results_with_entries(results, table):
        if isinstance(result, Grade):
            yield GradedAnswer(
                entry, result, "", result.points, result.mark if result.marked_by == "teacher" else None
            )
            continue
        try:  # The teacher's mark counts even for an answer that could not be graded.
            points, mark = (None, None) if entry.error or not entry.question else parse_points_and_mark(entry)
        except InputError:
            points = mark = None
        yield GradedAnswer(
            entry, None, result.error, points, None if get_mark_error(mark, points or 0) else mark
        )


def compute_totals(answers: Iterable[GradedAnswer]) -> Sequence[StudentTotal]:
    """Return the total of each attempt, in the order of their first answers."""
    # A student's rows are usually adjacent, so there are far fewer runs to sort than rows.
    runs = (
        _sum_run(student, run)
        for student, run in groupby(enumerate(answers), lambda pair: pair[1].entry.student)
    )
    groups = groupby(sort_items(runs, lambda total: total.student), lambda total: total.student)
    return collect_items(
        sort_items((_merge_totals(*group) for _, group in groups), lambda total: (total.first,))
    )


def _sum_run(student: Student, run: Iterable[tuple[int, GradedAnswer]]) -> StudentTotal:
    total = StudentTotal(student)
    for row_index, answer in run:
        entry, mark = answer.entry, answer.mark or 0
        total.first = total.first if total.answer_count else row_index
        total.answer_count += 1
        total.marks += mark
        total.points += answer.points or 0
        total.waiting_count += answer.is_waiting
        total.failed_count += answer.is_waiting and answer.grade is None
        total.unaccepted_count += not answer.is_waiting and answer.teacher_mark is None
        total.questions.add(hash((normalize_question_text(entry.question), entry.reference, entry.context)))
        if canvas_total := match_amount(str(entry.extra.get(CANVAS_TOTAL, ""))):
            score, points = match_amount(str(entry.extra.get(CANVAS_SCORE, ""))) or (0, None)
            total.canvas_total = canvas_total[0]
            total.canvas_change += (
                mark * points / answer.points if points and answer.points else mark
            ) - score
    return total


def _merge_totals(total: StudentTotal, *others: StudentTotal) -> StudentTotal:
    names = (
        "marks",
        "points",
        "answer_count",
        "waiting_count",
        "failed_count",
        "unaccepted_count",
        "canvas_change",
    )
    for other in others:
        for name in names:
            setattr(total, name, getattr(total, name) + getattr(other, name))
        total.questions |= other.questions
    total.marks, total.points = round(total.marks, 6), round(total.points, 6)
    return total


class StudentResult(NamedTuple):
    """All attempts of one student."""

    attempts: list[StudentTotal]
    #: The field of `Student` that identified them, or "" if none did.
    identity_field: str
    #: How many fewer answers the best attempt has than the most complete attempt of the class.
    missing_count: int = 0

    @property
    def best(self) -> StudentTotal:
        return max(self.attempts, key=lambda total: total.marks)


def group_attempts(
    totals: Sequence[StudentTotal], fields: Sequence[str] = IDENTITY_FIELDS, *, split_namesakes: bool = True
) -> Iterator[StudentResult]:
    """Group attempts by the first of `fields` that they state, in the order of the table.

    Rows that share only a name, and that the table does not number as attempts, may be namesakes. With
    `split_namesakes` each of them is a student, as is one name in each class.
    """
    expected_counts: Counter[str] = Counter()
    for total in totals:
        if total.student.name and not total.has_duplicate:
            expected_counts[total.student.section] = max(
                expected_counts[total.student.section], total.answer_count
            )

    def get_identity(total: StudentTotal) -> tuple[str, str, str]:
        student = total.student
        name = next((name for name in fields if getattr(student, name)), "")
        if not name or (name == "name" and student.is_anonymous):
            return "", str(total.first), ""
        return name, getattr(student, name).casefold(), student.section * (name == "name" and split_namesakes)

    def generate_results() -> Iterator[StudentResult]:
        for (name, *_), group in groupby(sort_items(totals, get_identity), get_identity):
            attempts = list(group)
            is_split = (
                split_namesakes and name == "name" and not all(total.student.attempt for total in attempts)
            )
            for members in [[total] for total in attempts] if is_split else [attempts]:
                best = StudentResult(members, name).best
                yield StudentResult(
                    members, name, max(expected_counts[best.student.section] - best.answer_count, 0)
                )

    return sort_items(generate_results(), lambda result: (result.attempts[0].first,))


def find_superseded_attempts(totals: Sequence[StudentTotal]) -> set[Student]:
    """Return the attempts that do not count, because their student has a better one."""
    results = group_attempts(totals)
    return {total.student for result in results for total in result.attempts if total is not result.best}


def get_identity_problem(result: StudentResult) -> str:
    """Return the key of a reason why the attempts may not all be one student's, or ""."""
    attempts = result.attempts
    is_numbered = (
        all(total.student.attempt for total in attempts) and len({t.student.section for t in attempts}) == 1
    )
    if any(total.has_duplicate for total in attempts) or (
        result.identity_field == "name" and attempts[1:] and not is_numbered
    ):
        return "namesakes"
    is_split = any(
        a.student.attempt == b.student.attempt and a.questions != b.questions for a, b in pairwise(attempts)
    )
    return "identity" if is_split else ""


def select_final_totals(
    totals: Sequence[StudentTotal],
    fields: Sequence[str],
    get_importer_problem: Callable[[StudentTotal], str] = lambda _: "",
) -> tuple[Sequence[StudentTotal], list[str]]:
    """Return the best attempt of each student whose attempts are all settled, and notes on the others."""
    has_unowned_rows = any(not any(total.student) for total in totals)
    most_points = max((total.points for total in totals if any(total.student)), default=0)
    names: dict[str, list[str]] = defaultdict(list)
    counts: Counter[str] = Counter()

    def get_problem(result: StudentResult) -> str:
        if not result.identity_field:
            return f"no_{fields[0]}" if len(fields) == 1 else "no_name"
        if problem := get_identity_problem(result) or get_importer_problem(result.best):
            return problem
        if any(total.waiting_count for total in result.attempts):
            return "failed" if any(total.failed_count for total in result.attempts) else "waiting"
        return "unowned" if has_unowned_rows and result.best.points < most_points else ""

    def generate_totals() -> Iterator[StudentTotal]:
        for result in group_attempts(totals, fields, split_namesakes=False):
            best = result.best
            if problem := get_problem(result):
                names[problem].append(best.student.name or "–")
                continue
            if result.missing_count:
                names[""].append(best.student.name)
            counts.update(retried=len(result.attempts) > 1, unaccepted=best.unaccepted_count)
            yield best

    final_totals = collect_items(generate_totals())
    notes: list[str] = [
        Message(
            "export.left_out",
            problem=problem,
            cause=Message(f"export.problem_{problem}"),
            names=format_names(own),
        )
        if problem
        else Message("export.incomplete", names=format_names(own))
        for problem, own in names.items()
    ]
    notes += [Message("export.best_attempt")] if counts["retried"] else []
    notes += [Message("export.unaccepted", n=counts["unaccepted"])] if counts["unaccepted"] else []
    return final_totals, notes
