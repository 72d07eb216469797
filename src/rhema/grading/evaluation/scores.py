"""Evaluation of the grader against true marks, beside two baselines."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from rhema.domain.answer import LABELS, Answer, Label
from rhema.domain.labelled_answer import CORRECT, NOT_CORRECT, PARTIAL, WRONG, LabelledAnswer
from rhema.domain.question import get_question_key
from rhema.grading.content_words import extract_content_words
from rhema.grading.engine import load_engine
from rhema.grading.evaluation import metrics
from rhema.grading.evaluation.trials import Case, TrialOutcome, get_true_share, predict_cases, run_trial
from rhema.grading.review import DEFAULT_AGREEMENT
from rhema.text.language import Language

type LabelClasses = Sequence[frozenset[Label]]

_CONTRADICTORY: frozenset[Label] = frozenset({"contradictory"})
#: Each is measured where the data's labels are fine enough. The three-way partition is SemEval-2013's.
LABEL_PARTITIONS: dict[str, LabelClasses] = {
    "right_or_not": (CORRECT, NOT_CORRECT),
    "full_part_none": (CORRECT, PARTIAL, WRONG),
    "three_way": (CORRECT, _CONTRADICTORY, NOT_CORRECT - _CONTRADICTORY),
    "five_way": [frozenset({label}) for label in LABELS],
}
AGREEMENTS = (0.9, 0.95, 0.98)
#: Marks are simulated on questions with at least this many answers per mark, in `DRAW_COUNT` random draws.
MIN_ANSWERS_PER_MARK = 2.5
DRAW_COUNT = 3


@dataclass(frozen=True)
class GradingScores:
    #: The share of the suggestions that equal the true mark.
    exact_mark: float | None
    #: By label partition.
    accuracy: dict[str, float]
    macro_f1: dict[str, float]
    quadratic_kappa: float | None
    correlation: float | None


@dataclass(frozen=True)
class ReviewScores:
    """Scores over the answers that remain unmarked after `marks` marks on each question."""

    marks: int
    agreement_asked: float
    questions: int
    #: On right or not.
    errors: float | None
    exact_mark: float | None
    quadratic_kappa: float | None
    graded_without_review: float | None
    #: The same count, divided by the number of all answers, the marked ones included.
    settled_share_of_all: float | None
    #: On the exact mark, over the answers graded without review.
    agreement: float | None


@dataclass(frozen=True)
class GradingEvaluation:
    answers: int
    questions: int
    #: For "model", "majority" and "givenness".
    scores: dict[str, GradingScores]
    #: Of the probability of `correct`.
    calibration_error: float
    #: Of `confidence`, against the exact mark.
    confidence_calibration_error: float
    review: tuple[ReviewScores, ...]
    groups: int
    #: On right or not, and on the exact mark.
    group_purity: float | None
    group_purity_by_mark: float | None
    #: The version, model, data and settings behind these figures.
    signature: str


@dataclass(frozen=True)
class _SystemOutput:
    probabilities: Mapping[Label, float]
    score: float
    #: The suggested mark, divided by the question's points.
    share: float


def evaluate(
    cases: Sequence[Case],
    marks: Sequence[int] = (10, 20),
    agreement: float = DEFAULT_AGREEMENT,
    *,
    engine: str = "neural",
    model: Path | None = None,
    data: str = "",
) -> GradingEvaluation:
    """Evaluate with no marks given, and then with each number of random `marks` on each question.

    `engine`, `model` and `data` only go into the signature.
    """
    by_case = [list(run_trial(case, 0, agreement)) for case in cases]
    outcomes = [outcome for case_outcomes in by_case for outcome in case_outcomes]
    grades = [outcome.grade for outcome in outcomes]
    outputs = [_SystemOutput(grade.probabilities, grade.score, grade.mark / grade.points) for grade in grades]
    is_correct = [outcome.gold.labels == CORRECT for outcome in outcomes]
    groups = [
        (index, each.grade.group) for index, case_outcomes in enumerate(by_case) for each in case_outcomes
    ]
    runs = [(0, level) for level in sorted({*AGREEMENTS, agreement})]
    runs += [(count, agreement) for count in sorted(set(marks) - {0})]
    return GradingEvaluation(
        answers=len(outcomes),
        questions=len(cases),
        scores={
            "model": _compute_scores(outcomes, outputs),
            "majority": _compute_scores(outcomes, [_predict_majority(outcomes)] * len(outcomes)),
            "givenness": _compute_scores(
                outcomes, [_predict_givenness(each.gold.answer) for each in outcomes]
            ),
        },
        calibration_error=metrics.compute_calibration_error(
            is_correct, [grade.probabilities["correct"] for grade in grades]
        ),
        confidence_calibration_error=metrics.compute_calibration_error(
            [outcome.is_exact for outcome in outcomes], [grade.confidence for grade in grades]
        ),
        review=tuple(scores for run in runs if (scores := compute_review_scores(cases, *run)).questions),
        groups=len(set(groups)),
        group_purity=metrics.compute_purity(groups, is_correct),
        group_purity_by_mark=metrics.compute_purity(groups, [outcome.true_mark for outcome in outcomes]),
        signature=_create_signature(cases, load_engine(engine, model).get_model_digest(), data),
    )


def evaluate_answers(
    items: Iterable[LabelledAnswer],
    *,
    marks: Sequence[int] = (10, 20),
    agreement: float = DEFAULT_AGREEMENT,
    step: float | None = None,
    language: Language | None = None,
    engine: str = "neural",
    model: Path | None = None,
    data_name: str = "",
) -> GradingEvaluation:
    """Grade valid `items` with their marks hidden, and `evaluate` the grades."""
    cases = predict_cases(items, language=language, engine=engine, model=model, step=step)
    return evaluate(cases, marks, agreement, engine=engine, model=model, data=data_name)


def compute_review_scores(cases: Sequence[Case], mark_count: int, agreement: float) -> ReviewScores:
    cases = [case for case in cases if len(case.gold) >= MIN_ANSWERS_PER_MARK * mark_count]
    seeds = range(DRAW_COUNT if mark_count else 1)
    outcomes = [
        each for case in cases for seed in seeds for each in run_trial(case, mark_count, agreement, seed)
    ]
    settled = [outcome for outcome in outcomes if not outcome.grade.needs_review]
    answer_count = len(seeds) * sum(len(case.gold) for case in cases)
    return ReviewScores(
        marks=mark_count,
        agreement_asked=agreement,
        questions=len(cases),
        errors=metrics.compute_share([not outcome.agrees_on_correctness for outcome in outcomes]),
        exact_mark=metrics.compute_share([outcome.is_exact for outcome in outcomes]),
        quadratic_kappa=metrics.compute_quadratic_kappa(
            _list_mark_shares(outcomes), [outcome.grade.mark / outcome.grade.points for outcome in outcomes]
        )
        if outcomes
        else None,
        graded_without_review=metrics.compute_share([not outcome.grade.needs_review for outcome in outcomes]),
        settled_share_of_all=len(settled) / answer_count if answer_count else None,
        agreement=metrics.compute_share([outcome.is_exact for outcome in settled]),
    )


def _list_mark_shares(outcomes: Sequence[TrialOutcome]) -> list[float]:
    return [outcome.true_mark / outcome.grade.points for outcome in outcomes]


def _create_signature(cases: Sequence[Case], model_digest: str, data: str) -> str:
    truth = sorted(
        (get_question_key(item.answer), item.answer.answer, sorted(item.labels), get_true_share(item))
        for case in cases
        for item in case.gold
    )
    return (
        f"rhema:{version('rhema')}|model:{model_digest}|review:{_hash_json(cases[0].question.policy.to_record())}"
        f"|data:{data}@{_hash_json(truth)}|step:{cases[0].step or 'inferred'}|draws:{DRAW_COUNT}"
    )


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def _compute_scores(outcomes: Sequence[TrialOutcome], outputs: Sequence[_SystemOutput]) -> GradingScores:
    accuracy, macro_f1 = {}, {}
    for name, classes in LABEL_PARTITIONS.items():
        expected = [
            next((labels for labels in classes if each.gold.labels <= labels), None) for each in outcomes
        ]
        if None not in expected:
            predicted = [_select_class(classes, output.probabilities) for output in outputs]
            accuracy[name] = sum(map(frozenset.__eq__, predicted, expected, strict=True)) / len(outcomes)
            macro_f1[name] = metrics.macro_f1(expected, predicted)
    mark_shares, suggested_shares = _list_mark_shares(outcomes), [output.share for output in outputs]
    return GradingScores(
        metrics.compute_share(
            [abs(a - b) < 1e-6 for a, b in zip(mark_shares, suggested_shares, strict=True)]
        ),
        accuracy,
        macro_f1,
        metrics.compute_quadratic_kappa(mark_shares, suggested_shares),
        metrics.compute_correlation(
            [get_true_share(outcome.gold) for outcome in outcomes], [output.score for output in outputs]
        ),
    )


def _select_class(classes: LabelClasses, probabilities: Mapping[Label, float]) -> frozenset[Label]:
    return max(classes, key=lambda labels: sum(probabilities.get(label, 0) for label in sorted(labels)))


def _predict_majority(outcomes: Sequence[TrialOutcome]) -> _SystemOutput:
    """Return the commonest class and the commonest mark of the evaluated data."""
    label_sets = [outcome.gold.labels for outcome in outcomes]
    counts = {label: sum((label in labels) / len(labels) for labels in label_sets) for label in LABELS}
    share = Counter(_list_mark_shares(outcomes)).most_common(1)[0][0]
    return _SystemOutput(counts, share, share)


def _predict_givenness(item: Answer) -> _SystemOutput:
    """Predict `correct` if the answer has half of a reference's words that are not in the question."""
    given, answered = extract_content_words(item.question).stems, extract_content_words(item.answer).stems
    targets = [
        stems - given or stems for text in item.reference if (stems := extract_content_words(text).stems)
    ]
    score = max((len(target & answered) / len(target) for target in targets), default=0.0)
    return _SystemOutput({"correct" if score >= 0.5 else "incorrect": 1.0}, score, float(score >= 0.5))
