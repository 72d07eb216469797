"""Extending a mark scheme by an unlisted answer that the teacher has accepted."""

from collections.abc import Mapping
from dataclasses import replace

from rhema.domain.mark_scheme import MarkScheme, TextCriterion
from rhema.grading.schemes.canonical import format_mark_scheme
from rhema.grading.schemes.editing import add_accepted_text
from rhema.grading.schemes.rules import apply_rules
from rhema.projects.quizzes.scheme_editing import add_criterion
from rhema.projects.quizzes.state import QuizQuestion
from rhema.projects.repository.quizzes import Marking

#: A longer answer is no term, and it is unknown which of its words earned the mark.
MAX_TERM_WORD_COUNT = 4


def extend_references(
    question: QuizQuestion, markings: Mapping[int, Marking], edited: Mapping[int, Marking]
) -> tuple[str, ...]:
    """Return the question's references, with the unlisted terms to which `edited` gives their first mark."""
    references = question.spec.references
    if not question.predicted_positions or not question.grader.mark_schemes:
        return references
    scheme = original = question.grader.mark_schemes[0]
    if not all(
        isinstance(criterion, TextCriterion) and criterion.kind == "term" for criterion in scheme.criteria
    ):
        return references
    for position, marking in edited.items():
        if marking.mark and markings[position].mark is None and position in question.valid_answers:
            scheme = _add_term(scheme, question.spec.text, question.valid_answers[position].answer, marking)
    return references if scheme == original else (format_mark_scheme(scheme), *references[1:])


def _add_term(scheme: MarkScheme, question: str, answer: str, marking: Marking) -> MarkScheme:
    words = answer.rstrip(". \n").split()
    if len(words) > MAX_TERM_WORD_COUNT:
        return scheme
    outcome = apply_rules(scheme, question, answer)
    if outcome.doubt != "unlisted" or any(verdict.is_met for verdict in outcome.verdicts.values()):
        return scheme
    term, ticks = " ".join(words), marking.ticked_criteria
    candidates = [criterion for criterion in scheme.criteria if ticks is None or criterion.id in ticks]
    if any(criterion.points != marking.mark for criterion in candidates):
        return scheme
    open_scheme = replace(scheme, accepts_unlisted=True)
    if len(candidates) == 1:
        return add_accepted_text(open_scheme, candidates[0].id, term)
    group, *other_groups = scheme.criterion_groups
    is_list = not other_groups and group.max_points < sum(criterion.points for criterion in group.criteria)
    return add_criterion(open_scheme, 0, term, question) if is_list and ticks is None else scheme
