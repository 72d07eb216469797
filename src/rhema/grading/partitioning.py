"""Splits an input of any size into partitions of one question each, and restores the order of the results."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from rhema.domain.answer import Answer, normalize_answer_text
from rhema.domain.grade import Grade
from rhema.domain.question import get_question_key
from rhema.errors import Failure
from rhema.grading.adaptation import MAX_TRAINING_EXAMPLES
from rhema.spill import DiskBackedDict, DiskBackedList, sort_items

#: A question with more distinct answers has several partitions. A long answer counts as several.
MAX_PARTITION_SIZE = 3_000
_TYPICAL_ANSWER_LENGTH = 200
_MAX_MARK_VALUES = 50


class DistinctAnswer(NamedTuple):
    """Stands for all answers to a question that have the same text, context and mark."""

    #: Of the first occurrence.
    row_index: int
    answer: Answer
    copy_count: int
    #: Later partitions of the question learn from its mark too.
    is_shared_example: bool


class Partition(NamedTuple):
    members: list[DistinctAnswer]
    is_first: bool
    is_last: bool


@dataclass
class _QuestionStatistics:
    index: int
    size: float = 0.0
    #: For each mark value, the lowest hash of a text with that mark.
    mark_representatives: dict[float, str] = field(default_factory=dict)


class _Entry(NamedTuple):
    question_index: int
    text_hash: str
    row_index: int
    answer: Answer


class AnswerPartitioner:
    """Call `add_item` for the whole input, then `add_grades` for each of `generate_partitions`."""

    def __init__(self) -> None:
        #: Each item, with the row index of its first copy.
        self._rows: DiskBackedList[tuple[Answer | Failure, int]] = DiskBackedList()
        self._entries: DiskBackedList[_Entry] = DiskBackedList()
        self._questions = DiskBackedDict()
        #: By the hash of a normalised text: its count, and whether any copy is marked.
        self._texts = DiskBackedDict()
        #: By the hash of a distinct answer: its first row index and its count.
        self._copies = DiskBackedDict()
        #: By first row index: the grade, and the first row index of its group.
        self._grades = DiskBackedDict()
        self._group_numbers = DiskBackedDict()
        self._unnumbered_groups: DiskBackedList[tuple[int, int]] = DiskBackedList()
        self._question_count = 0
        self._unreturned_rows: Iterator[tuple[int, tuple[Answer | Failure, int]]] | None = None
        self._blocked_row: tuple[int, tuple[Answer | Failure, int]] | None = None

    def add_item(self, item: Answer | Failure) -> None:
        row_index = len(self._rows)
        if isinstance(item, Failure):
            self._rows.append((item, row_index))
            return
        question_hash = _hash_values(get_question_key(item))
        text_hash = _hash_values(question_hash, normalize_answer_text(item.answer))
        text_count, is_marked = self._texts.get(text_hash, (0, False))
        self._texts[text_hash] = text_count + 1, is_marked or item.mark is not None
        copy_hash = _hash_copy(text_hash, item)
        first_index, copy_count = self._copies.get(copy_hash, (row_index, 0))
        self._copies[copy_hash] = first_index, copy_count + 1
        self._rows.append((item, first_index))
        if copy_count:
            return
        if not (question := self._questions.get(question_hash)):
            question = _QuestionStatistics(self._question_count)
            self._question_count += 1
        question.size += _get_size(item)
        marks = question.mark_representatives
        if item.mark is not None and (item.mark in marks or len(marks) < _MAX_MARK_VALUES):
            marks[item.mark] = min(text_hash, marks.get(item.mark, text_hash))
        self._questions[question_hash] = self._questions[str(question.index)] = question
        self._entries.append(_Entry(question.index, text_hash, row_index, item))

    def generate_partitions(self) -> Iterator[Partition]:
        """Yield the questions in order of first occurrence. The first partition has the shared examples."""
        entries = sort_items(self._entries, self._get_sort_key)
        for index, question_entries in groupby(entries, lambda entry: entry.question_index):
            yield from self._split_question(self._questions.get(str(index)), question_entries)

    def _get_sort_key(self, entry: _Entry) -> tuple[str | float, ...]:
        """Order marked texts first, then frequent ones. The order does not depend on the input's."""
        count, is_marked = self._texts.get(entry.text_hash)
        if not is_marked:
            return entry.question_index, 2, -count, entry.text_hash
        representatives = self._questions.get(str(entry.question_index)).mark_representatives
        return entry.question_index, int(entry.text_hash not in representatives.values()), 0, entry.text_hash

    def _split_question(
        self, question: _QuestionStatistics, entries: Iterable[_Entry]
    ) -> Iterator[Partition]:
        target_size = question.size / math.ceil(question.size / MAX_PARTITION_SIZE)
        members: list[DistinctAnswer] = []
        is_first, size = True, 0.0
        for rank, (text_hash, text_entries) in enumerate(groupby(entries, lambda entry: entry.text_hash)):
            is_example = rank < MAX_TRAINING_EXAMPLES and self._texts.get(text_hash)[1]
            if size >= target_size:
                yield Partition(sorted(members), is_first, False)
                members, is_first, size = [], False, 0.0
            for entry in text_entries:
                _, copy_count = self._copies.get(_hash_copy(text_hash, entry.answer))
                members.append(DistinctAnswer(entry.row_index, entry.answer, copy_count, is_example))
                size += 0 if is_example else _get_size(entry.answer)
        yield Partition(sorted(members), is_first, True)

    def add_grades(self, partition: Partition, grades: Sequence[Grade]) -> None:
        """Store a grade for each member. After a question's last partition, number its groups by size."""
        first_indices: dict[int, int] = {}
        group_sizes: Counter[int] = Counter()
        for member, grade in zip(partition.members, grades, strict=True):
            group_index = first_indices.setdefault(grade.group, member.row_index)
            group_sizes[group_index] += member.copy_count
            mark_next = grade.mark_next if partition.is_first else None
            stored = replace(grade, question="", reference=(), answer="", mark_next=mark_next)
            self._grades[str(member.row_index)] = stored, group_index
        for group_index, size in group_sizes.items():
            self._unnumbered_groups.append((-size, group_index))
        if partition.is_last:
            for number, (_, group_index) in enumerate(sort_items(self._unnumbered_groups, tuple), 1):
                self._group_numbers[str(group_index)] = number
            self._unnumbered_groups = DiskBackedList()

    def pop_results(self) -> Iterator[Grade | Failure]:
        """Yield the results not yet returned, in input order, up to the first that is not graded yet."""
        self._unreturned_rows = self._unreturned_rows or enumerate(self._rows)
        while row := self._blocked_row or next(self._unreturned_rows, None):
            row_index, (item, first_index) = row
            result = item if isinstance(item, Failure) else self._get_grade(item, row_index, first_index)
            self._blocked_row = None if result else row
            if not result:
                return
            yield result

    def _get_grade(self, item: Answer, row_index: int, first_index: int) -> Grade | None:
        grade, group_index = self._grades.get(str(first_index), (None, None))
        if not grade or not (group_number := self._group_numbers.get(str(group_index))):
            return None
        fields = ("id", "student", "question", "reference", "answer", "points")
        mark_next = grade.mark_next if row_index == first_index else None
        values = {name: getattr(item, name) for name in fields}
        return replace(grade, **values, group=group_number, mark_next=mark_next)


def _get_size(item: Answer) -> float:
    question_length = len(item.question) + len(item.context) + sum(map(len, item.reference))
    return max(1.0, max(len(item.answer), question_length / 20) / _TYPICAL_ANSWER_LENGTH)


def _hash_copy(text_hash: str, item: Answer) -> str:
    return _hash_values(text_hash, item.answer, item.context, item.mark, item.ticked_criteria)


def _hash_values(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()
