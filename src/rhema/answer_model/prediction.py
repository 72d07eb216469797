"""The neural engine's prediction for one answer, before any mark or threshold."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from rhema.answer_model.calibration import Calibration, compute_calibration_features
from rhema.answer_model.inputs import get_token_ranges
from rhema.answer_model.network import (
    CONTRADICTED,
    MET,
    AnswerScores,
    HypothesisScores,
    average_ranges,
    compute_expected_score,
    load_network,
)
from rhema.answer_model.numbers import normalize_reference_numbers
from rhema.answer_model.reference_points import split_reference_points
from rhema.answer_model.selection import select_model_path, supports_language
from rhema.domain.answer import LABELS, Answer, Label
from rhema.domain.prediction import AnswerPrediction, CriterionPrediction
from rhema.encoder.bases import HIDDEN_SIZE
from rhema.encoder.runtime import map_parallel
from rhema.text.language import Language
from rhema.text.word_masks import decode_focus_mask, mask_to_spans

#: Where no word's evidence logit is positive, the words this close to the best one are the evidence.
_EVIDENCE_MARGIN = 1.0


def predict_answer(
    answer: Answer,
    model: Path | None = None,
    language: Language | None = None,
    statements: Sequence[str] = (),
) -> AnswerPrediction:
    """Judge `answer` against each of its references as a whole, and against each of `statements`."""
    references = [reference for reference in answer.reference if reference.strip()]
    network = load_network(select_model_path(answer, model, language, statements))
    if not answer.answer.strip():
        return _predict_blank(references, statements)
    hypotheses = [
        normalize_reference_numbers(text, answer.question, answer.answer)
        for text in (*references, *statements)
    ]
    scores = network.score(answer.question, answer.answer, hypotheses, answer.context)
    criteria = tuple(
        _predict_criterion(text, answer.answer, scores, hypothesis)
        for text, hypothesis in zip(statements, scores.hypotheses[len(references) :], strict=True)
    )
    focus = mask_to_spans(answer.answer, scores.words, scores.focus_mask)
    whole = scores.whole and supports_language(network.base, answer)
    if not references:
        vector = np.mean([hypothesis.vector for hypothesis in scores.hypotheses] or [scores.vector], axis=0)
        return AnswerPrediction({}, focus, (), vector, whole, criteria=criteria)

    calibration = Calibration.from_settings(network.settings)
    calibrated = [
        calibration(hypothesis.labels, compute_calibration_features(answer.question, reference, scores.words))
        for reference, hypothesis in zip(references, scores.hypotheses, strict=False)
    ]
    best = int(compute_expected_score(np.array(calibrated)).argmax())
    probabilities: dict[Label, float] = dict(zip(LABELS, calibrated[best].tolist(), strict=True))
    is_correct = probabilities["correct"] > 0.5
    return AnswerPrediction(
        probabilities,
        () if LABELS[calibrated[best].argmax()] == "no_answer" else focus,
        ()
        if is_correct
        else _find_missing_points(references[best], hypotheses[best], scores.hypotheses[best]),
        scores.hypotheses[best].vector,
        whole,
        criteria=criteria,
    )


def predict_answers(
    answers: Iterable[Answer], model: Path | None = None, language: Language | None = None
) -> Iterator[AnswerPrediction]:
    """Judge answers against their references on all cores, lazily and in order."""
    return map_parallel(partial(predict_answer, model=model, language=language), answers)


def _predict_blank(references: Sequence[str], statements: Sequence[str]) -> AnswerPrediction:
    return AnswerPrediction(
        {label: float(label == "no_answer") for label in LABELS} if references else {},
        (),
        tuple(point.text for reference in references[:1] for point in split_reference_points(reference)),
        np.zeros(HIDDEN_SIZE, np.float32),
        criteria=tuple(CriterionPrediction(text, 0.0, 0.0) for text in statements),
    )


def _predict_criterion(
    text: str, answer: str, scores: AnswerScores, hypothesis: HypothesisScores
) -> CriterionPrediction:
    threshold = min(0.0, hypothesis.evidence.max(initial=-np.inf) - _EVIDENCE_MARGIN)
    mask = decode_focus_mask(scores.words, (hypothesis.evidence - threshold).tolist())
    met, contradicted = hypothesis.verdicts[[MET, CONTRADICTED]].tolist()
    return CriterionPrediction(text, met, contradicted, mask_to_spans(answer, scores.words, mask))


def _find_missing_points(
    reference: str, normalized_reference: str, scores: HypothesisScores
) -> tuple[str, ...]:
    """Return the points that the answer does not cover, and at least the one that it covers least."""
    points = split_reference_points(normalized_reference)
    if not points:
        return ()
    coverage = average_ranges(scores.coverage, get_token_ranges(scores.tokens, points))
    if normalized_reference != reference and len(original := split_reference_points(reference)) == len(
        points
    ):
        points = original  # Points are quoted in the teacher's spelling.
    is_missing = (coverage < 0) | (coverage == coverage.min())
    return tuple(point.text for point, missing in zip(points, is_missing, strict=True) if missing)
