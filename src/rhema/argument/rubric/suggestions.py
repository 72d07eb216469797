"""Suggests rubric levels for an essay from the essays that the teacher has marked.

Each criterion is a Bayesian linear regression on a few measures of the text and its map. Ten essays cannot
determine the weights, so they start from `_FEATURES`, and the marks set the mean, spread and correction.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from rhema.argument.layout import analyze_layout
from rhema.domain.essay import Essay
from rhema.domain.rubric import Rubric, RubricCriterion

#: A criterion gets suggestions once this many other essays have a mark for it.
MIN_MARKED_ESSAY_COUNT = 10
#: Each feature's prior weight, in standard deviations, and its smallest assumed standard deviation.
_FEATURES = {
    "word_count": (0.15, 0.25),
    "sentence_length": (0.25, 0.17),
    "long_word_share": (0.1, 0.03),
    "connective_count": (0.15, 0.4),
    "opposing_word_count": (0.15, 1.2),
}
_RIDGE_PENALTY = 40.0
#: Beyond this many words, a longer mean sentence is missing punctuation.
_MAX_SENTENCE_LENGTH = 32
_LONG_WORD_LENGTH = 7
_CONNECTIVE = re.compile(
    r"\b(?:however|although|though|while|whereas|despite|nevertheless|therefore|thus|furthermore|moreover"
    r"|additionally|in addition|for example|for instance|such as|in conclusion|yet|but|critics?"
    r"|opponents?|argue"
    r"|jedoch|obwohl|während|wohingegen|trotz|trotzdem|dennoch|deshalb|daher|somit|außerdem|zudem"
    r"|darüber hinaus"
    r"|zum beispiel|beispielsweise|zusammenfassend|allerdings|aber|kritiker|gegner|einwenden)\b"
)


def suggest_marks(
    essay: Essay, rubric: Rubric, examples: Sequence[tuple[Essay, Mapping[str, float]]]
) -> dict[str, float]:
    """Return suggested marks by criterion id. Each example is an essay with its marks by criterion id."""
    if len(examples) < MIN_MARKED_ESSAY_COUNT:
        return {}
    features, target = (
        np.array([_compute_features(example) for example, _ in examples]),
        _compute_features(essay),
    )
    estimates: dict[RubricCriterion, float] = {}
    for criterion in rubric.criteria:
        indices = [index for index, (_, marks) in enumerate(examples) if criterion.id in marks]
        if len(indices) >= MIN_MARKED_ESSAY_COUNT and not criterion.is_content:
            marks = np.array([examples[index][1][criterion.id] for index in indices])
            estimates[criterion] = _predict_mark(features[indices], marks, target)
    return _round_to_levels(estimates)


@lru_cache(maxsize=256)
def _compute_features(essay: Essay) -> np.ndarray:
    words = re.findall(r"[^\W\d_]+", essay.text.lower())
    sentence_length = len(words) / max(len(analyze_layout(essay.text).sentences), 1)
    opposing_parts = (part for part in essay.parts if part.type in ("counterclaim", "rebuttal"))
    values = {
        "word_count": np.log1p(len(words)),
        "sentence_length": np.log1p(min(sentence_length, _MAX_SENTENCE_LENGTH)),
        "long_word_share": sum(len(word) >= _LONG_WORD_LENGTH for word in words) / max(len(words), 1),
        "connective_count": np.log1p(len(_CONNECTIVE.findall(" ".join(words)))),
        "opposing_word_count": np.log1p(sum(len(part.text.split()) for part in opposing_parts)),
    }
    return np.array([values[name] for name in _FEATURES])


def _predict_mark(features: np.ndarray, marks: np.ndarray, target: np.ndarray) -> float:
    prior_weights, min_scales = np.array(list(_FEATURES.values())).T
    center, scales = features.mean(axis=0), np.maximum(features.std(axis=0), min_scales)
    inputs, weights = (features - center) / scales, prior_weights * marks.std()
    residuals = marks - marks.mean() - inputs @ weights
    weights += np.linalg.solve(
        inputs.T @ inputs + _RIDGE_PENALTY * np.eye(len(weights)), inputs.T @ residuals
    )
    return float(marks.mean() + (target - center) / scales @ weights)


def _round_to_levels(estimates: Mapping[RubricCriterion, float]) -> dict[str, float]:
    """Round each estimate down or up to a possible mark, keeping the total near the estimates' total."""
    marks, upgrades, remainder = {}, [], 0.0
    for criterion, estimate in estimates.items():
        choices = _get_possible_marks(criterion)
        estimate = min(max(estimate, choices[0]), choices[-1])
        lower = marks[criterion.id] = max(mark for mark in choices if mark <= estimate)
        remainder += estimate - lower
        if step := min(mark for mark in choices if mark >= estimate) - lower:
            upgrades.append(((estimate - lower) / step, step, criterion.id))
    for _, step, criterion_id in sorted(upgrades, reverse=True):
        if remainder >= step / 2:
            marks[criterion_id] = round(marks[criterion_id] + step, 6)
            remainder -= step
    return marks


def _get_possible_marks(criterion: RubricCriterion) -> list[float]:
    """Return the levels' points, and the whole points within bands or between levels without descriptors."""
    levels = criterion.levels
    ranges = [(level.min_points, level.points) for level in levels if level.min_points is not None]
    if not any(level.descriptor for level in levels[:-1]):
        ranges.append((levels[0].points, levels[-1].points))
    whole_marks = (float(mark) for low, high in ranges for mark in range(math.ceil(low), int(high) + 1))
    return sorted({*(level.points for level in levels), *whole_marks})
