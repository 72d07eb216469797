"""The grading engines behind one interface. An engine only scores; marks and review are shared."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from rhema.answer_model import prediction, selection
from rhema.domain.answer import Answer
from rhema.domain.prediction import AnswerPrediction
from rhema.encoder.model_directory import check_engine
from rhema.encoder.runtime import map_parallel
from rhema.grading.criterion_scoring import is_non_answer, plan_prediction
from rhema.grading.review import ReviewPolicy, load_review_policy
from rhema.text.language import Language, check_language
from rhema.text.word_masks import get_focus_mask, mask_to_spans
from rhema.text.words import find_words

#: Yields one prediction for each answer, lazily and in order.
type Predictor = Callable[[Iterable[Answer]], Iterator[AnswerPrediction]]
#: Predictions for the same question under other references, by context and answer text.
type PreviousPredictions = Mapping[tuple[str, str], AnswerPrediction]


class Engine(Protocol):
    def predict(
        self, answers: Iterable[Answer], previous: PreviousPredictions | None = None
    ) -> Iterator[AnswerPrediction]:
        """A `Predictor`. It may reuse the verdicts on statements in `previous`."""

    def get_review_policy(self, item: Answer) -> ReviewPolicy:
        """Return the policy for the question of `item`."""

    def get_model_digest(self) -> str: ...

    def restrict_policy(self, policy: ReviewPolicy) -> ReviewPolicy:
        """Remove the thresholds of a fitted policy that the engine's probabilities cannot support."""


def load_engine(
    name: str = "neural", model: str | Path | None = None, language: Language | None = None
) -> Engine:
    """Return the engine `name` with `model`, or with the shipped models. Weights load on first use."""
    check_language(language)
    check_engine(name)
    engine_type = NeuralGradingEngine if name == "neural" else ClassicGradingEngine
    return engine_type(Path(model) if model else None, language)


class NeuralGradingEngine:
    """Asks the answer model only about what the rules leave open."""

    def __init__(self, model: Path | None, language: Language | None) -> None:
        self._model, self._language = model, language
        self._load_policy = cache(load_review_policy)
        self._supports_criteria = cache(selection.supports_criteria)

    def predict(
        self, answers: Iterable[Answer], previous: PreviousPredictions | None = None
    ) -> Iterator[AnswerPrediction]:
        known = previous or {}
        return map_parallel(
            lambda item: self._predict_answer(item, known.get((item.context, item.answer))), answers
        )

    def get_review_policy(self, item: Answer) -> ReviewPolicy:
        return self._load_policy(selection.select_model_path(item, self._model, self._language))

    def get_model_digest(self) -> str:
        return self._digest

    def restrict_policy(self, policy: ReviewPolicy) -> ReviewPolicy:
        return policy

    @cached_property
    def _digest(self) -> str:
        return selection.get_model_digest(self._model)

    def _predict_answer(self, item: Answer, previous: AnswerPrediction | None) -> AnswerPrediction:
        model = selection.select_model_path(item, self._model, self._language)
        supports_criteria = self._supports_criteria(model)
        request = plan_prediction(item)
        if not request.references and not request.statements:
            words = [] if is_non_answer(item) else find_words(item.answer)
            # The focus is what the rules matched, or else the words that the question does not contain.
            given = {word.text.casefold() for word in find_words(item.question)}
            masks = (
                get_focus_mask(words, request.rule_evidence),
                [w.text.casefold() not in given for w in words],
            )
            mask = next(filter(any, masks), [True] * len(words))
            return AnswerPrediction({}, mask_to_spans(item.answer, words, mask), (), np.zeros(0, np.float32))
        if not supports_criteria:
            return prediction.predict_answer(item, model, self._language)
        known = {criterion.text: criterion for criterion in previous.criteria} if previous else {}
        statements = [text for text in request.statements if text not in known]
        if previous and not statements and not request.references:
            result = replace(previous, probabilities={}, missing=())
        else:
            reduced = replace(item, reference=request.references)
            result = prediction.predict_answer(reduced, model, self._language, statements)
            known |= dict(zip(statements, result.criteria, strict=True))
        return replace(result, criteria=tuple(known[text] for text in request.statements))


class ClassicGradingEngine:
    """CoMiC, which compares an answer with whole references."""

    def __init__(self, model: Path | None, language: Language | None) -> None:
        from rhema.grading.classic.model import open_comic

        self._model, self._language, self._directory = model, language, open_comic(model)
        self._policy = load_review_policy(self._directory.path)

    def predict(
        self, answers: Iterable[Answer], previous: PreviousPredictions | None = None
    ) -> Iterator[AnswerPrediction]:
        from rhema.grading.classic.engine import predict_answers

        return predict_answers(answers, self._model, self._language)

    def get_review_policy(self, item: Answer) -> ReviewPolicy:
        return self._policy

    def get_model_digest(self) -> str:
        return self._directory.digest

    def restrict_policy(self, policy: ReviewPolicy) -> ReviewPolicy:
        from rhema.grading.classic.engine import after_marks

        return after_marks(policy)
