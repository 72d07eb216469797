"""The library's entry points for grading: one answer, or any number as a stream."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rhema.domain.answer import Answer
from rhema.domain.grade import Grade
from rhema.domain.prediction import AnswerPrediction
from rhema.domain.records import Records, to_answers
from rhema.errors import Failure, InputError
from rhema.grading.engine import Predictor, load_engine
from rhema.grading.partitioning import AnswerPartitioner, DistinctAnswer, Partition
from rhema.grading.pipeline import (
    ExampleSource,
    ProgressCallback,
    predict_batches,
    predict_questions,
    validate_answer,
)
from rhema.grading.question import QuestionGrader
from rhema.grading.review import DEFAULT_AGREEMENT, check_agreement, check_step
from rhema.text.language import Language


def grade(
    *,
    question: str,
    reference: str | Sequence[str],
    answer: str,
    points: float = 1.0,
    context: str = "",
    agreement: float = DEFAULT_AGREEMENT,
    step: float | None = None,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> Grade:
    """Grade one answer. Several references are alternative mark schemes, and the best one counts."""
    references = (reference,) if isinstance(reference, str) else tuple(reference)
    item = Answer(question, answer, references, points=points, context=context)
    (result,) = grade_answers(
        [item], agreement=agreement, step=step, language=language, engine=engine, model=model
    )
    if isinstance(result, Failure):
        raise InputError(result.error)
    return result


def grade_answers(
    items: Records,
    *,
    agreement: float = DEFAULT_AGREEMENT,
    step: float | None = None,
    bank: ExampleSource | None = None,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
    progress: ProgressCallback = lambda _: None,
    read: Predictor | None = None,
) -> Iterator[Grade | Failure]:
    """Yield a grade or a failure for each item, in input order. A missing id becomes the row number.

    A question's answers learn from all its marks, and from those in `bank`, so `items` is consumed first.
    One partition of one question is in memory at a time. `read` replaces the engine's `predict`, for example
    to cache predictions or to compute them remotely.
    """
    check_agreement(agreement)
    check_step(step)
    loaded_engine = load_engine(engine, model, language)
    partitioner = AnswerPartitioner()
    for row_index, item in enumerate(to_answers(items)):
        partitioner.add_item(result := validate_answer(item, row_index))
        if isinstance(result, Failure):
            progress(1)
    batches = (
        (partition, bank.get_examples(partition.members[0].answer) if bank and partition.is_first else ())
        for partition in partitioner.generate_partitions()
    )
    shared: list[tuple[DistinctAnswer, AnswerPrediction]] = []
    examples: list[tuple[Answer, AnswerPrediction]] = []
    for (partition, banked), predictions in predict_batches(
        batches, _get_members, read or loaded_engine.predict, progress
    ):
        member_count = len(partition.members)
        pairs = list(zip(partition.members, predictions[:member_count], strict=True))
        if partition.is_first:
            shared = [(member, prediction) for member, prediction in pairs if member.is_shared_example]
            examples = list(zip(banked, predictions[member_count:], strict=True))
        else:
            pairs += shared
        grader = QuestionGrader(
            [member.answer for member, _ in pairs],
            [prediction for _, prediction in pairs],
            loaded_engine.get_review_policy(partition.members[0].answer),
            copy_counts=[member.copy_count for member, _ in pairs],
            examples=examples,
        )
        partitioner.add_grades(partition, grader.grades(agreement=agreement, step=step)[:member_count])
        yield from partitioner.pop_results()
    yield from partitioner.pop_results()


def _get_members(batch: tuple[Partition, Sequence[Answer]]) -> list[tuple[Answer, int]]:
    partition, banked = batch
    members = [(member.answer, member.copy_count) for member in partition.members]
    return members + [(item, 0) for item in banked]


def read_questions(
    questions: Iterable[Sequence[Answer]],
    *,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
    progress: ProgressCallback = lambda _: None,
) -> Iterator[QuestionGrader]:
    """Yield a grader for each sequence of valid answers to one question, as `group_by_question` returns."""
    return predict_questions(questions, load_engine(engine, model, language), progress=progress)
