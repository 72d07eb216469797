"""Statistics of each question: the distribution of marks, the criteria met, and the commonest wrong ideas."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from statistics import fmean

from rhema.domain.answer import normalize_answer_text, normalize_text
from rhema.domain.grade import CriterionSummary, Grade, QuestionSummary, WrongIdea
from rhema.domain.question import group_by_question
from rhema.errors import Failure
from rhema.grading.content_words import ContentWords, extract_content_words, has_lexical_conflict

_MAX_LISTED_ITEMS = 5
#: A wrong answer is compared with this many of the commonest wrong ideas.
_MAX_IDEA_LEADERS = 50
#: Wrong ideas are taken from this many of the largest groups.
_MAX_GROUP_NUMBER = 3_000
#: Lower than the overlap of groups, as no mark depends on wrong ideas.
_MIN_IDEA_OVERLAP = 0.5


def summarise(results: Iterable[Grade | Failure]) -> list[QuestionSummary]:
    """Summarise each question, in the order of first occurrence. Failures are skipped."""
    grades = (result for result in results if isinstance(result, Grade))
    return [summarise_question(members) for members in group_by_question(grades)]


def summarise_question(grades: Iterable[Grade]) -> QuestionSummary:
    """Summarise one question, in one pass over its grades."""
    grades = iter(grades)
    first = next(grades)
    # That a wrong answer lacks the whole reference is not informative.
    whole_references = set(map(normalize_text, first.reference))
    marks: Counter[float] = Counter()
    missing: Counter[str] = Counter()
    met_counts: Counter[tuple[str, str]] = Counter()
    wrong_groups: dict[int, Counter[str]] = defaultdict(Counter)
    conflicts = {}
    group_flags = bytearray()  # One byte for each group number.
    teacher_count = review_count = 0
    for grade in chain([first], grades):
        marks[grade.mark] += 1
        teacher_count += grade.marked_by == "teacher"
        review_count += grade.needs_review
        group_flags += bytes(max(0, grade.group + 1 - len(group_flags)))
        group_flags[grade.group] = 1
        for criterion in grade.criteria:
            met_counts[criterion.id, criterion.text] += criterion.is_met
        if grade.reason == "conflicting_marks":
            conflicts[normalize_answer_text(grade.answer)] = grade.answer
        if grade.label != "no_answer" and grade.mark < grade.points:
            missing.update(part for part in grade.missing if normalize_text(part) not in whole_references)
            if grade.mark == 0 and grade.group <= _MAX_GROUP_NUMBER:
                wrong_groups[grade.group][grade.answer] += 1
    return QuestionSummary(
        question=first.question,
        reference=first.reference,
        points=first.points,
        answers=marks.total(),
        marked_by_teacher=teacher_count,
        to_review=review_count,
        groups=group_flags.count(1),
        mean_mark=fmean(marks.elements()),
        marks=tuple(sorted(marks.items())),
        wrong_ideas=_find_wrong_ideas(first.question, wrong_groups.values()),
        missing=tuple(missing.most_common(_MAX_LISTED_ITEMS)),
        conflicts=tuple(conflicts.values()),
        criteria=tuple(CriterionSummary(id, text, count) for (id, text), count in met_counts.items()),
    )


def _find_wrong_ideas(question: str, groups: Iterable[Counter[str]]) -> tuple[WrongIdea, ...]:
    """Merge groups of wrong answers that add the same words to the question, keeping two or more."""
    question_stems = extract_content_words(question).stems
    counts: Counter[str] = Counter()
    leaders: list[tuple[str, ContentWords, frozenset[str]]] = []
    for answers in sorted(groups, key=lambda answers: (-answers.total(), len(next(iter(answers))))):
        text = answers.most_common(1)[0][0]
        content = extract_content_words(text)
        stems = content.stems - question_stems or content.stems
        for leader_text, leader_content, leader_stems in leaders:
            is_similar = len(stems & leader_stems) > _MIN_IDEA_OVERLAP * len(stems | leader_stems)
            if is_similar and not has_lexical_conflict(content, leader_content):
                counts[leader_text] += answers.total()
                break
        else:
            counts[text] += answers.total()
            if len(leaders) < _MAX_IDEA_LEADERS:
                leaders.append((text, content, stems))
    return tuple(WrongIdea(text, count) for text, count in counts.most_common(_MAX_LISTED_ITEMS) if count > 1)
