"""An essay against a rubric: the passages that bear on each criterion, and the total of the marks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rhema.argument.rubric.content import find_content_matches
from rhema.domain.essay import Essay
from rhema.domain.rubric import (
    AssessedEssay,
    Assessment,
    ContentMatch,
    CriterionAssessment,
    Rubric,
    RubricCriterion,
    add_points,
    attach_assessment,
)
from rhema.errors import Failure, InputError, RhemaError
from rhema.text.spans import Span

#: Below this probability, the closest sentence is not shown for a content criterion.
MIN_CONTENT_PROBABILITY = 0.1


def apply_rubric(
    results: Iterable[Essay | Failure], rubric: Rubric, *, model: Path | None = None
) -> Iterator[AssessedEssay | Failure]:
    """Lazily give each essay its passages for `rubric`. `model` is the answers model for content criteria."""
    names = [criterion.name for criterion in rubric.criteria if criterion.is_content]
    for result in results:
        if isinstance(result, Failure):
            yield result
            continue
        try:
            matches = find_content_matches(result, names, model)
        except RhemaError as error:
            yield Failure(result.id, error.message)
        else:
            yield attach_assessment(result, assess_essay(result, rubric, {}, matches))


def assess_essay(
    essay: Essay, rubric: Rubric, marks: Mapping[str, float], matches: Mapping[str, ContentMatch]
) -> Assessment:
    """Combine the teacher's `marks`, by criterion id, with the content `matches`, by criterion name."""
    criteria = tuple(
        replace(_find_passages(essay, criterion, matches.get(criterion.name)), mark=marks.get(criterion.id))
        for criterion in rubric.criteria
    )
    given = [criterion.mark for criterion in criteria if criterion.mark is not None]
    total = add_points(given) if given and len(given) == len(criteria) else None
    return Assessment(criteria, total, rubric.max_points)


def check_criterion_mark(criterion: RubricCriterion, mark: float) -> None:
    if not 0 <= mark <= criterion.max_points:
        raise InputError("rubric.mark_out_of_range", name=criterion.name, max_points=criterion.max_points)


def _find_passages(
    essay: Essay, criterion: RubricCriterion, match: ContentMatch | None
) -> CriterionAssessment:
    parts = (part for part in essay.parts if part.type in criterion.part_types)
    passages, probability = tuple(Span(part.start, part.end, part.text) for part in parts), None
    if match and criterion.is_content:
        probability = match.probability
        passages = (match.sentence,) if match.sentence and probability >= MIN_CONTENT_PROBABILITY else ()
    return CriterionAssessment(
        criterion.id, criterion.name, criterion.max_points, criterion.levels, passages, probability
    )
