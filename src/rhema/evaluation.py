"""What `rhema evaluate` measures, from Python. Each result has a `signature` of version, model and data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from rhema.argument import evaluation as essay_evaluation
from rhema.argument.parse import parse_essays
from rhema.domain.answer import Answer
from rhema.domain.essay import Document, Essay
from rhema.domain.labelled_answer import LabelledAnswer, get_labels_for_score
from rhema.domain.records import Records, to_answers
from rhema.errors import Failure, InputError
from rhema.focus import evaluate as focus_evaluation
from rhema.focus.find import find_foci
from rhema.formats.corpora.focus_answers import parse_focus_brackets, read_focus_corpus
from rhema.formats.corpora.graded_answers import read_graded_corpus
from rhema.formats.graphs import read_graphs
from rhema.grading.evaluation.scores import GradingEvaluation, evaluate_answers
from rhema.grading.pipeline import validate_answer
from rhema.grading.review import DEFAULT_AGREEMENT
from rhema.text.language import Language


def evaluate_grading(
    data: str | Path | Records,
    *,
    marks: Sequence[int] = (10, 20),
    agreement: float = DEFAULT_AGREEMENT,
    step: float | None = None,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> GradingEvaluation:
    """Grade the rows that have a `mark` with it hidden, and then given each number of `marks` a question."""
    if isinstance(data, str | PathLike):
        labelled, failures = read_graded_corpus(Path(data))
        _raise_first_failure(failures)
    else:
        rows = [
            validate_answer(item, index)
            for index, item in enumerate(to_answers(data))
            if isinstance(item, Failure) or item.mark is not None
        ]
        labelled = list(map(_hide_mark, _raise_first_failure(rows)))
    if not labelled:
        raise InputError("records.no_marks")
    return evaluate_answers(
        labelled,
        marks=marks,
        agreement=agreement,
        step=step,
        language=language,
        engine=engine,
        model=Path(model) if model else None,
        data_name=_get_data_name(data),
    )


def evaluate_focus(
    data: str | Path | Records,
    *,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> focus_evaluation.FocusEvaluation:
    """Score the focus against the rows whose answer has it [[in double brackets]]."""
    if isinstance(data, str | PathLike):
        labelled, failures = read_focus_corpus(Path(data))
        _raise_first_failure(failures)
    else:
        rows = ((item, *parse_focus_brackets(item.answer)) for item in _raise_first_failure(to_answers(data)))
        labelled = [
            LabelledAnswer(replace(item, answer=text), focus=focus) for item, text, focus in rows if focus
        ]
    if not labelled:
        raise InputError("records.no_focus")
    foci = find_foci([item.answer for item in labelled], language=language, engine=engine, model=model)
    scores = focus_evaluation.evaluate_focus(labelled, _raise_first_failure(foci))
    signature = focus_evaluation.compute_signature(
        labelled, _get_data_name(data), Path(model) if model else None, engine
    )
    return focus_evaluation.FocusEvaluation(signature, len(labelled), scores)


def evaluate_essays(
    data: str | Path | Iterable[Essay],
    *,
    language: Language | None = None,
    engine: str = "neural",
    model: str | Path | None = None,
) -> essay_evaluation.EssayEvaluation:
    """Map the texts of labelled essays, and score the result against their graphs."""
    gold = _raise_first_failure(
        read_graphs(Path(data), language) if isinstance(data, str | PathLike) else data
    )
    documents = [Document(essay.id, essay.text) for essay in gold]
    predicted = list(parse_essays(documents, language=language, engine=engine, model=model))
    model_name = essay_evaluation.get_model_name(predicted, model, engine)
    return essay_evaluation.evaluate(gold, predicted, model=model_name, data=_get_data_name(data))


def _hide_mark(item: Answer) -> LabelledAnswer:
    score = (item.mark or 0) / item.points
    return LabelledAnswer(replace(item, mark=None, ticked_criteria=None), get_labels_for_score(score), score)


def _raise_first_failure[Item](items: Iterable[Item | Failure]) -> list[Item]:
    """Return `items` if none is a `Failure`. Dropping one silently would bias the scores."""
    valid = []
    for item in items:
        if isinstance(item, Failure):
            raise InputError("records.invalid_row", id=item.id, cause=item.error)
        valid.append(item)
    return valid


def _get_data_name(data: object) -> str:
    return Path(data).resolve().name if isinstance(data, str | PathLike) else type(data).__name__
