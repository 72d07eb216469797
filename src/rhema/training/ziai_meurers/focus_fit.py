"""Fit the focus classifier (section 5.1), and tune its contiguity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from rhema.domain.labelled_answer import LabelledAnswer
from rhema.errors import InputError
from rhema.focus.classic.features import GROUPS, Described
from rhema.focus.classic.model import BIAS, Contiguity, FocusModel
from rhema.focus.classic.parsed import Parsed
from rhema.grading.evaluation.metrics import macro_f1
from rhema.text.word_masks import get_focus_mask

_EDGES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
_TUNING_ANSWERS = 600


@dataclass(frozen=True, eq=False)
class FocusExample:
    item: LabelledAnswer
    described: Described
    truth: list[bool]


def create_focus_examples(items: Sequence[LabelledAnswer], parsed: Parsed) -> list[FocusExample]:
    described = (parsed.describe(item.answer.question, item.answer.answer) for item in items)
    return [
        FocusExample(item, each, get_focus_mask(each.words, item.focus or ()))
        for item, each in zip(items, described, strict=True)
    ]


class Words:
    """Every word of some lessons as a row of one matrix, from which folds and feature groups are cut."""

    def __init__(self, lessons: Sequence[FocusExample]) -> None:
        self.truth = np.array([verdict for lesson in lessons for verdict in lesson.truth], bool)
        self._lengths = [len(lesson.truth) for lesson in lessons]
        if not len(self.truth):
            raise InputError("papers.no_words")
        self._vectoriser = DictVectorizer()
        self._matrix = self._vectoriser.fit_transform(
            row for each in lessons for row in each.described.features
        )

    def fit(self, chosen: np.ndarray, groups: Sequence[str] = GROUPS, *, unskew: bool = True) -> FocusModel:
        """Train on the chosen lessons, with the features whose names start with one of `groups`.

        Where four words in five are focus, a threshold of one half finds next to no background. With
        `unskew`, it moves to where macro-F1 on the training words is best.
        """
        rows = np.repeat(chosen, self._lengths)
        if len(set(self.truth[rows].tolist())) < 2:
            raise InputError("papers.one_focus_class")
        matrix, names = self._matrix[rows], self._vectoriser.feature_names_
        columns = [at for at, name in enumerate(names) if name.startswith(tuple(groups))]
        if not columns:
            return FocusModel({BIAS: float(self.truth[rows].mean() - 0.5)})
        fitted = LogisticRegression(solver="newton-cholesky", tol=1e-3).fit(
            matrix[:, columns], self.truth[rows]
        )
        weights = {
            names[at]: weight for at, weight in zip(columns, fitted.coef_[0].tolist(), strict=True) if weight
        }
        odds = fitted.decision_function(matrix[:, columns])
        threshold = _best_threshold(odds, self.truth[rows]) if unskew else 0.0
        return FocusModel({BIAS: float(fitted.intercept_[0]) - threshold, **weights})

    def odds(self, model: FocusModel, chosen: np.ndarray) -> np.ndarray:
        """Do for all the words of the chosen lessons at once what `FocusModel.odds` does for an answer."""
        matrix = self._matrix[np.repeat(chosen, self._lengths)]
        weights = [model.weights.get(name, 0.0) for name in self._vectoriser.feature_names_]
        return matrix @ np.array(weights) + model.weights[BIAS]


def _best_threshold(odds: np.ndarray, truth: np.ndarray) -> float:
    values, place = np.unique(odds, return_inverse=True)
    if len(values) < 2:
        return 0.0
    # For a cut above each value, the words below it: those that are missed, and those that are rightly out.
    missed, out = (np.cumsum(np.bincount(place, side))[:-1] for side in (truth, ~truth))
    found, errors = truth.sum() - missed, missed + (~truth).sum() - out
    best = (found / (2 * found + errors) + out / (2 * out + errors)).argmax()
    return float(values[best : best + 2].mean())


def contiguous(model: FocusModel, lessons: Sequence[FocusExample]) -> FocusModel:
    """Give a model the cost of an edge that has the best macro-F1 on a sample of its training answers."""
    sample = lessons[:: 1 + len(lessons) // _TUNING_ANSWERS]
    odds = [model.odds(lesson.described) for lesson in sample]
    truth = [verdict for lesson in sample for verdict in lesson.truth]

    def score(option: Contiguity) -> float:
        chosen = map(option.choose, (lesson.described for lesson in sample), odds, strict=False)
        return macro_f1(truth, [verdict for verdicts in chosen for verdict in verdicts])

    return replace(model, contiguity=max((Contiguity(edge, True, True) for edge in _EDGES), key=score))


def fit_focus(lessons: Sequence[FocusExample]) -> FocusModel:
    """Train the full model, with contiguous focus."""
    return contiguous(Words(lessons).fit(np.ones(len(lessons), bool)), lessons)
