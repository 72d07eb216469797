"""Validation, grouping and prediction, shared by the library, the command line, the desk and evaluation."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from rhema.domain.answer import Answer
from rhema.domain.prediction import AnswerPrediction
from rhema.domain.question import get_validation_error
from rhema.errors import Failure
from rhema.grading.engine import Engine, Predictor
from rhema.grading.question import QuestionGrader

#: Called with the number of answers that were just processed.
type ProgressCallback = Callable[[int], object]


class PredictionCache(Protocol):
    """Predictions by `get_prediction_key`. A dict is one."""

    def get(self, key: str, /) -> AnswerPrediction | None: ...
    def __setitem__(self, key: str, prediction: AnswerPrediction, /) -> None: ...


class ExampleSource(Protocol):
    """Marked answers from earlier classes, such as a `QuestionBank`."""

    def get_examples(self, item: Answer, /) -> Sequence[Answer]:
        """Return marked answers that have the question key of `item`."""


def validate_answer(item: Answer | Failure, row_index: int) -> Answer | Failure:
    """Return `item` with an id and without blank references, or a `Failure` if it cannot be graded."""
    if isinstance(item, Failure):
        return item
    references = (item.reference,) if isinstance(item.reference, str) else item.reference
    item = replace(item, id=item.id or str(row_index + 1), reference=tuple(filter(str.strip, references)))
    error = get_validation_error(item)
    return Failure(item.id, error) if error else item


def get_prediction_key(item: Answer, model_digest: str) -> str:
    """Hash the model digest and all fields of `item` that a prediction depends on."""
    fields = [model_digest, item.question, item.context, item.answer, item.reference, float(item.points)]
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def predict_questions(
    questions: Iterable[Sequence[Answer]],
    engine: Engine,
    *,
    cache: PredictionCache | None = None,
    bank: ExampleSource | None = None,
    progress: ProgressCallback = lambda _: None,
) -> Iterator[QuestionGrader]:
    """Yield a grader for each question's valid answers. Only answers missing in `cache` are predicted."""
    batches = ((answers, bank.get_examples(answers[0]) if bank else ()) for answers in questions)
    for (answers, examples), predictions in predict_batches(
        batches,
        lambda batch: [*((item, 1) for item in batch[0]), *((item, 0) for item in batch[1])],
        engine.predict,
        progress,
        cache,
        "" if cache is None else engine.get_model_digest(),
    ):
        policy, count = engine.get_review_policy(answers[0]), len(answers)
        example_pairs = list(zip(examples, predictions[count:], strict=True))
        yield QuestionGrader(answers, predictions[:count], policy, examples=example_pairs)


def revise_grader(
    grader: QuestionGrader, engine: Engine, *, references: Sequence[str], points: float
) -> QuestionGrader:
    """Return a grader for the same answers under new `references` and `points`.

    Only new statements are predicted. The grader's `examples` are dropped, as their marks were given
    under the old scheme.
    """
    answers = [replace(item, reference=tuple(references), points=points) for item in grader.answers]
    pairs = zip(grader.answers, grader.predictions, strict=True)
    predict = partial(engine.predict, previous={(item.context, item.answer): each for item, each in pairs})
    ((_, predictions),) = predict_batches(
        [answers], lambda batch: [(item, 1) for item in batch], predict, lambda _: None
    )
    return QuestionGrader(answers, predictions, engine.get_review_policy(answers[0]))


def predict_batches[Batch](
    batches: Iterable[Batch],
    get_members: Callable[[Batch], Sequence[tuple[Answer, int]]],
    predict: Predictor,
    progress: ProgressCallback,
    cache: PredictionCache | None = None,
    model_digest: str = "",
) -> Iterator[tuple[Batch, list[AnswerPrediction]]]:
    """Pair each batch with the predictions of its members, which come with their weight in `progress`.

    The members of a batch share a question. Equal texts in it are predicted once.
    """
    pending: deque[tuple[Batch, dict[tuple[str, str], AnswerPrediction]]] = deque()

    def generate_inputs() -> Iterator[Answer]:
        for batch in batches:
            predicted: dict[tuple[str, str], AnswerPrediction] = {}
            inputs: dict[tuple[str, str], Answer] = {}
            for item, _ in get_members(batch):
                texts = item.context, item.answer
                if cache is not None and (hit := cache.get(get_prediction_key(item, model_digest))):
                    predicted[texts] = hit
                else:
                    inputs[texts] = Answer(
                        item.question, item.answer, item.reference, points=item.points, context=item.context
                    )
            pending.append((batch, predicted))
            yield from (item for texts, item in inputs.items() if texts not in predicted)

    # `predict` runs ahead across batches, so that small batches use every core too.
    outputs = iter(predict(generate_inputs()))
    lookahead: list[AnswerPrediction] = []
    while True:
        if not pending and (output := next(outputs, None)):
            lookahead.append(output)
        if not pending:
            return
        batch, predicted = pending.popleft()
        predictions = []
        for item, weight in get_members(batch):
            if (texts := (item.context, item.answer)) not in predicted:
                predicted[texts] = lookahead.pop() if lookahead else next(outputs)
            if cache is not None and not cache.get(key := get_prediction_key(item, model_digest)):
                cache[key] = predicted[texts]
            predictions.append(predicted[texts])
            progress(weight)
        yield batch, predictions
