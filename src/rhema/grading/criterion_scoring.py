"""Scores of one answer on each criterion, before any mark: from rules first, and otherwise from the model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rhema.domain.answer import Answer
from rhema.domain.mark_scheme import Criterion, MarkScheme, TextCriterion
from rhema.domain.prediction import AnswerPrediction, CriterionPrediction
from rhema.grading.clauses import count_clauses, extract_trigrams, narrow_evidence
from rhema.grading.mark_distribution import is_full_total
from rhema.grading.review import ReviewKind, ScoringWeights
from rhema.grading.schemes.parser import parse_mark_scheme
from rhema.grading.schemes.rules import RuleOutcome, RuleVerdict, apply_rules, get_model_statements
from rhema.grading.schemes.vocabulary import NON_ANSWER
from rhema.text.spans import Span

#: A rule's verdict with at least this probability, for or against, is not changed by learning.
LOCK_PROBABILITY = 0.98
#: From this probability on, a contradiction or a rejected statement keeps a criterion from being settled.
DISPUTE_PROBABILITY = 0.5

_MAX_NON_ANSWER_LENGTH = 80
_TYPICAL_TRIGRAM_COUNT = 30
#: The length feature is clipped to the range that its weight was fitted on.
_MAX_TRIGRAM_COUNT = 100
#: A criterion below this probability does not compete for its evidence.
_MIN_CLAIM_PROBABILITY = 0.2
_MAX_NARROWED_CRITERIA = 40


@dataclass(frozen=True)
class PredictionRequest:
    """What the model must judge for one answer."""

    references: tuple[str, ...] = ()
    statements: tuple[str, ...] = ()
    #: The words that the rules matched.
    rule_evidence: tuple[Span, ...] = ()


@dataclass(frozen=True)
class CriterionScore:
    probability: float
    contradicted: float = 0.0
    evidence: tuple[Span, ...] = ()
    #: Decided by a rule.
    is_locked: bool = False
    #: The model finds it contradicted, or finds a rejected statement in its evidence.
    is_disputed: bool = False


@dataclass(frozen=True)
class SchemeScore:
    #: In the order of `MarkScheme.criteria`.
    criteria: tuple[CriterionScore, ...]
    kind: ReviewKind


def parse_references(item: Answer) -> tuple[MarkScheme, ...]:
    return tuple(
        parse_mark_scheme(text, question=item.question, max_points=float(item.points))
        for text in item.reference
    )


def has_levels(scheme: MarkScheme) -> bool:
    return any(criterion.kind == "level" for criterion in scheme.criteria)


def is_non_answer(item: Answer) -> bool:
    """Return whether the answer is blank, punctuation or a phrase such as "no idea", and no reference is."""
    if not item.answer.strip():
        return True
    text, *references = (each.strip().rstrip("!?. ") for each in (item.answer, *item.reference))
    matches = (
        len(each) < _MAX_NON_ANSWER_LENGTH and NON_ANSWER.fullmatch(each) for each in (text, *references)
    )
    return bool(next(matches)) and not any(matches)


def plan_prediction(item: Answer) -> PredictionRequest:
    """Return the references and statements that the rules leave to the model."""
    if is_non_answer(item):
        return PredictionRequest()
    references: list[str] = []
    statements: list[str] = []
    evidence: list[Span] = []
    for text, scheme in zip(item.reference, parse_references(item), strict=True):
        outcome = apply_rules(scheme, item.question, item.answer)
        evidence += [span for verdict in outcome.verdicts.values() for span in verdict.evidence]
        if _has_full_marks(scheme, outcome, item.points):
            return PredictionRequest(rule_evidence=tuple(evidence))
        open_criteria = [criterion for criterion in scheme.criteria if criterion.id not in outcome.verdicts]
        own_statements = [text for criterion in open_criteria for text in _get_statements(scheme, criterion)]
        if not scheme.criteria or (scheme.is_plain and open_criteria):
            references.append(text)
        elif own_statements:
            statements += [*own_statements, *scheme.ignored_texts]
            statements += [text for criterion in open_criteria for text in _get_rejected(scheme, criterion)]
    return PredictionRequest(tuple(references), tuple(dict.fromkeys(statements)), tuple(evidence))


def score_scheme(
    item: Answer,
    scheme: MarkScheme,
    outcome: RuleOutcome,
    prediction: AnswerPrediction,
    weights: ScoringWeights,
) -> SchemeScore | None:
    """Return None if a criterion is neither decided by a rule nor among the statements of `prediction`."""
    predicted = {} if scheme.is_plain else {criterion.text: criterion for criterion in prediction.criteria}
    has_full_marks = _has_full_marks(scheme, outcome, item.points)
    scores: dict[str, CriterionScore] = {}
    model_kinds = set()
    for criterion in scheme.criteria:
        statements = _get_statements(scheme, criterion)
        if verdict := outcome.verdicts.get(criterion.id):
            scores[criterion.id] = _score_verdict(verdict)
        elif has_full_marks or (not statements and not scheme.is_plain):
            scores[criterion.id] = CriterionScore(0.0, is_locked=True)
        elif statements and all(text in predicted for text in statements):
            scores[criterion.id] = _score_statements(scheme, criterion, predicted, item, weights)
            model_kinds.add(criterion.kind)
        else:
            return None
    if not scores:
        return None
    for criterion in scheme.criteria:
        sources = (scores[id] for id in (criterion.id, *criterion.implied_by_ids) if id in scores)
        scores[criterion.id] = max(sources, key=lambda score: score.probability)
    if not model_kinds:
        return SchemeScore(tuple(scores.values()), "rule")
    kind: ReviewKind = "statement" if "statement" in model_kinds else "term"
    return SchemeScore(_penalize_shared_evidence(scheme, scores, outcome, weights), kind)


def _get_statements(scheme: MarkScheme, criterion: Criterion) -> tuple[str, ...]:
    if criterion.kind != "level":
        return get_model_statements(criterion)
    # Without indicative content, the top descriptor gives the answer a vector to learn from.
    is_only_levels = all(other.kind == "level" for other in scheme.criteria)
    is_top = criterion is max(scheme.criteria, key=lambda other: other.points)
    return (criterion.text,) if is_only_levels and is_top else ()


def _get_rejected(scheme: MarkScheme, criterion: Criterion) -> tuple[str, ...]:
    return scheme.rejected_texts + (criterion.rejected_texts if isinstance(criterion, TextCriterion) else ())


def _has_full_marks(scheme: MarkScheme, outcome: RuleOutcome, max_points: float) -> bool:
    met_ids = [id for id, verdict in outcome.verdicts.items() if verdict.probability >= LOCK_PROBABILITY]
    are_caps_decided = all(criterion.id in outcome.verdicts for criterion in scheme.cap_criteria)
    return (
        outcome.doubt in (None, "unlisted")
        and are_caps_decided
        and is_full_total(scheme, met_ids, max_points)
    )


def _score_verdict(verdict: RuleVerdict) -> CriterionScore:
    is_locked = max(verdict.probability, 1 - verdict.probability) >= LOCK_PROBABILITY
    return CriterionScore(verdict.probability, float(verdict.is_contradicted), verdict.evidence, is_locked)


def _score_statements(
    scheme: MarkScheme,
    criterion: Criterion,
    predicted: Mapping[str, CriterionPrediction],
    item: Answer,
    weights: ScoringWeights,
) -> CriterionScore:
    statements = _get_statements(scheme, criterion)
    best = max((predicted[text] for text in statements), key=lambda each: each.met)

    def get_competition(texts: Iterable[str]) -> float:
        competitors = (predicted[text] for text in texts if text in predicted)
        return max(
            (each.met * _compute_overlap(best.evidence, each.evidence) for each in competitors), default=0
        )

    rejected = get_competition(_get_rejected(scheme, criterion))
    # What the question contains too does not indicate this criterion.
    common = extract_trigrams(item.question)
    wordings = [extract_trigrams(text) - common or extract_trigrams(text) for text in statements]
    answer_trigrams = extract_trigrams(item.answer)
    shift = (
        weights.bias
        + weights.single_criterion_bias * (len(scheme.criteria) == 1)
        + weights.term_bias * (criterion.kind == "term")
        + weights.shared_trigrams * max(len(each & answer_trigrams) / max(len(each), 1) for each in wordings)
        + weights.answer_length
        * math.log(min(1 + len(answer_trigrams), _MAX_TRIGRAM_COUNT) / _TYPICAL_TRIGRAM_COUNT)
        - weights.contradiction_penalty * best.contradicted
        - weights.rejected_penalty * rejected
        - weights.ignored_penalty * get_competition(scheme.ignored_texts)
    )
    is_disputed = best.contradicted >= DISPUTE_PROBABILITY or rejected >= max(DISPUTE_PROBABILITY, best.met)
    probability, evidence = _shift_logit(best.met, shift, weights.scale), best.evidence
    if probability > _MIN_CLAIM_PROBABILITY and 1 < len(scheme.criteria) <= _MAX_NARROWED_CRITERIA:
        evidence = narrow_evidence(evidence, frozenset().union(*wordings))
    return CriterionScore(probability, best.contradicted, evidence, is_disputed=is_disputed)


def _penalize_shared_evidence(
    scheme: MarkScheme, scores: Mapping[str, CriterionScore], outcome: RuleOutcome, weights: ScoringWeights
) -> tuple[CriterionScore, ...]:
    """Lower each model score whose evidence has no clause left that likelier criteria do not use."""
    penalized = dict(scores)
    exempt_ids = {
        *outcome.verdicts,
        *(criterion.id for criterion in scheme.criteria if criterion.implied_by_ids),
    }
    for group in scheme.criterion_groups:
        is_list = sum(criterion.points for criterion in group.criteria) > group.max_points > 0 or all(
            criterion.kind == "term" for criterion in group.criteria
        )
        penalty = weights.list_penalty if is_list else weights.duplicate_penalty
        claimed: list[CriterionScore] = []
        for id in sorted((each.id for each in group.criteria), key=lambda id: -scores[id].probability):
            score = scores[id]
            if claimed and id not in exempt_ids:
                used_count = sum(
                    each.probability * _compute_overlap(score.evidence, each.evidence) for each in claimed
                )
                clause_count = count_clauses(" ".join(span.text for span in score.evidence))
                excess = min(max(used_count + 1 - clause_count, 0), 1)
                probability = _shift_logit(score.probability, -penalty * excess)
                score = penalized[id] = replace(score, probability=probability)
            if score.probability > _MIN_CLAIM_PROBABILITY:
                claimed.append(score)
    return tuple(penalized.values())


def _compute_overlap(first: Sequence[Span], second: Sequence[Span]) -> float:
    """Return the length of the intersection, divided by the total length of the shorter of the two."""
    shared = sum(max(0, min(a.end, b.end) - max(a.start, b.start)) for a in first for b in second)
    return shared and min(
        1.0, shared / min(sum(len(span.text) for span in spans) for spans in (first, second))
    )


def _shift_logit(probability: float, shift: float, scale: float = 1.0) -> float:
    clipped = min(max(probability, 1e-5), 1 - 1e-5)
    return 1 / (1 + math.exp(-scale * math.log(clipped / (1 - clipped)) - shift))
