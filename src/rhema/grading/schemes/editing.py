"""Changes that a teacher makes to a parsed mark scheme."""

from dataclasses import replace

from rhema.domain.mark_scheme import Criterion, MarkScheme, NumericCriterion, TextCriterion
from rhema.grading.schemes.criteria import create_criterion

__all__ = ["add_accepted_text", "create_criterion"]


def add_accepted_text(scheme: MarkScheme, criterion_id: str, text: str) -> MarkScheme:
    """Return `scheme` with `text` accepted for a term, statement or number. Other criteria are unchanged."""
    text = " ".join(text.split())

    def extend_criterion(criterion: Criterion) -> Criterion:
        if criterion.id != criterion_id or not isinstance(criterion, TextCriterion | NumericCriterion):
            return criterion
        return replace(criterion, accepted_texts=tuple(dict.fromkeys([*criterion.accepted_texts, text])))

    groups = tuple(
        replace(group, criteria=tuple(map(extend_criterion, group.criteria)))
        for group in scheme.criterion_groups
    )
    if not text or groups == scheme.criterion_groups:
        return scheme
    rejected_texts, ignored_texts = (
        tuple(other for other in texts if other.casefold() != text.casefold())
        for texts in (scheme.rejected_texts, scheme.ignored_texts)
    )
    return replace(
        scheme,
        criterion_groups=groups,
        rejected_texts=rejected_texts,
        ignored_texts=ignored_texts,
        is_plain=False,
    )
