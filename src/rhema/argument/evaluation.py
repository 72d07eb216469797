"""Measure predicted argument graphs, parts and feedback against gold labels."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Self

from rhema.argument.alignment import align_predictions
from rhema.argument.engine import select_model_directory
from rhema.argument.feedback import add_feedback
from rhema.argument.matching import (
    SCORERS,
    Locate,
    Match,
    Range,
    Scorer,
    create_token_locator,
    shares_over_half,
)
from rhema.argument.metrics import RESAMPLES, GraphScore, compute_share, score
from rhema.argument.part_metrics import PartScore, score_parts, shares_half
from rhema.argument.parts import derive_parts, get_thesis
from rhema.argument.reading import update_graph
from rhema.domain.essay import Essay
from rhema.errors import Failure, InputError
from rhema.i18n import Message

_MATCHES: tuple[Match, ...] = ("exact", "half")
#: A point of these kinds is right only if it is about the same passage.
_LOCAL_KINDS = ("unsupported_claim", "undeveloped_point", "unanswered_counter_argument", "thin_evidence")

#: A gold essay and its prediction.
type EssayPair = tuple[Essay, Essay]


@dataclass(frozen=True)
class Share:
    right: int
    total: int
    share: float | None

    @classmethod
    def of(cls, right: int, total: int) -> Self:
        return cls(right, total, compute_share(right, total))


@dataclass(frozen=True)
class EssayEvaluation:
    signature: str
    essays: int
    #: Empty if the gold essays have parts only.
    scores: tuple[GraphScore, ...]
    #: Of the texts with a gold major claim, those whose predicted graph has it on top.
    thesis: Share
    #: For each kind of feedback, the given points that the gold labels yield too.
    feedback: dict[str, Share]
    failures: tuple[Failure, ...]
    #: For each kind, the points of the gold labels that were given.
    feedback_recall: dict[str, Share] = field(default_factory=dict)
    #: None without gold parts.
    parts: PartScore | None = None


def select_essays(items: Iterable[Essay | Failure], ids: Iterable[str]) -> list[Essay | Failure]:
    """Keep the essays of a split. An id may carry a file's extension."""
    items = list(items)
    known_ids = {item.id for item in items}
    selected_ids = {id if id in known_ids else PurePosixPath(id).stem for id in ids}
    if missing := sorted(selected_ids - known_ids):
        raise InputError("essay_model.unknown_ids", count=len(missing), example=missing[0])
    return [item for item in items if item.id in selected_ids]


def evaluate(
    gold: Iterable[Essay | Failure],
    predicted: Iterable[Essay | Failure],
    *,
    model: str,
    data: str,
    scorers: Sequence[Scorer] = tuple(SCORERS),
    seed: int = 0,
    derive_feedback: bool = False,
) -> EssayEvaluation:
    """Score the predictions. `model` and `data` name them and the gold essays in the signature.

    An unreadable gold essay is left out. One with no prediction counts as an empty graph. Both are failures.
    `derive_feedback` is for predictions in a format that holds none: it is then drawn from their graphs.
    """
    pairs, failures = _pair_essays(gold, predicted)
    pairs = [(truth, replace(guess, parts=guess.parts or derive_parts(guess))) for truth, guess in pairs]
    if derive_feedback:
        pairs = [(truth, add_feedback(guess)) for truth, guess in pairs]
    graph_pairs = [(truth, guess) for truth, guess in pairs if truth.components or not truth.parts]
    part_pairs = [(truth, guess) for truth, guess in pairs if truth.parts]
    truths, guesses = [truth for truth, _ in graph_pairs], [guess for _, guess in graph_pairs]
    on_top = [_has_thesis_on_top(truth, guess) for truth, guess in graph_pairs if get_thesis(truth)]
    precision, recall = score_feedback(pairs if any(truth.relations for truth in truths) else part_pairs)
    signature = (
        f"rhema:{version('rhema')}|metric:{'+'.join(scorers)}|model:{model}|data:{data}"
        f"@{compute_digest(truth for truth, _ in pairs)}|essays:{len(pairs)}"
        f"|bootstrap:{RESAMPLES}|seed:{seed}"
    )
    return EssayEvaluation(
        signature,
        len(pairs),
        tuple(
            score(truths, guesses, name, match, seed=seed) for name in scorers for match in _MATCHES if truths
        ),
        Share.of(sum(on_top), len(on_top)),
        precision,
        tuple(failures),
        recall,
        score_parts(part_pairs) if part_pairs else None,
    )


def score_feedback(pairs: Iterable[EssayPair]) -> tuple[dict[str, Share], dict[str, Share]]:
    """Return each kind's precision and recall against the points that the gold labels yield."""
    given, right, due, found = (Counter[str]() for _ in range(4))
    for truth, guess in pairs:
        # Any essay can be extended, and parts alone do not say whether a conclusion restates the thesis.
        skipped_kinds = {"next_step"} if truth.components else {"next_step", "conclusion_without_thesis"}
        locate = create_token_locator(truth.text)
        expected = _locate_points(add_feedback(truth if truth.components else update_graph(truth)), locate)
        actual = _locate_points(guess, locate)
        for kind in {*expected, *actual} - skipped_kinds:
            given[kind] += len(actual[kind])
            due[kind] += len(expected[kind])
            right[kind] += sum(any(shares_half(a, b, min) for b in expected[kind]) for a in actual[kind])
            found[kind] += sum(any(shares_half(a, b, min) for a in actual[kind]) for b in expected[kind])
    return (
        {kind: Share.of(right[kind], given[kind]) for kind in sorted(+given)},
        {kind: Share.of(found[kind], due[kind]) for kind in sorted(+due)},
    )


def get_model_name(
    predicted: Iterable[Essay | Failure], model: str | Path | None = None, engine: str = "neural"
) -> str:
    """Name the models that mapped these essays, each with the hash of its weights."""
    # A German text too short to be mapped is no failure of the classic engine, but has no model there.
    languages = (
        {essay.language for essay in _separate_failures(predicted)[0]} if engine == "neural" else {"en"}
    )
    directories = [select_model_directory(language, engine, model) for language in sorted(languages)]
    return "+".join(dict.fromkeys(f"{d.path.resolve().name}@{d.digest}" for d in directories))


def compute_digest(essays: Iterable[Essay | Failure]) -> str:
    """Return a short hash of texts and labels, whatever the files that held them were called."""
    content = hashlib.sha256()
    for essay in _separate_failures(essays)[0]:
        spans = [(c.type, c.start, c.end, c.stance) for c in essay.components]
        content.update(
            ascii((essay.text, spans, [(r.source, r.target, r.type) for r in essay.relations])).encode()
        )
        content.update("".join(ascii((part.type, part.start, part.end)) for part in essay.parts).encode())
    return content.hexdigest()[:12]


def _pair_essays(
    gold: Iterable[Essay | Failure], predicted: Iterable[Essay | Failure]
) -> tuple[list[EssayPair], list[Failure]]:
    truths, failures = _separate_failures(gold)
    guesses, prediction_failures = _separate_failures(predicted)
    if not truths:
        raise InputError("essay_model.no_gold_essays", cause=_describe_first(failures))
    aligned = list(align_predictions(truths, guesses))
    if not any(aligned):
        raise InputError("essay_model.no_matching_prediction", cause=_describe_first(prediction_failures))
    causes = {failure.id: failure.error for failure in prediction_failures}
    pairs = []
    for truth, guess in zip(truths, aligned, strict=True):
        if guess is None:
            cause = causes.pop(truth.id, Message("essay_model.missing_prediction"))
            failures.append(Failure(truth.id, Message("essay_model.scored_as_empty", cause=cause)))
        pairs.append((truth, guess or Essay(truth.id, truth.language, truth.text)))
    if not all(aligned):
        failures += [
            Failure(id, Message("essay_model.unread_prediction", cause=c)) for id, c in causes.items()
        ]
    return pairs, failures


def _separate_failures(items: Iterable[Essay | Failure]) -> tuple[list[Essay], list[Failure]]:
    items = list(items)
    return [i for i in items if isinstance(i, Essay)], [i for i in items if isinstance(i, Failure)]


def _describe_first(failures: Sequence[Failure]) -> str:
    return (
        Message("essay_model.first_failure", id=failures[0].id, cause=failures[0].error) if failures else ""
    )


def _has_thesis_on_top(truth: Essay, guess: Essay) -> bool:
    """Whether the first predicted thesis, or without one the only claim, is a gold thesis by over half."""
    locate, thesis = create_token_locator(truth.text), get_thesis(guess)
    top = [thesis] if thesis else [c for c in guess.components if c.type == "claim"]
    gold_theses = (locate(c) for c in truth.components if c.type == "major_claim")
    return len(top) == 1 and any(shares_over_half(locate(top[0]), span) for span in gold_theses)


def _locate_points(essay: Essay, locate: Locate) -> dict[str, list[Range]]:
    """Return the span that each point is about, by kind. Points on the whole essay all share one span."""
    spans = {component.id: locate(component) for component in essay.components}
    points = defaultdict(list)
    for point in essay.feedback:
        first_id = point.components[0] if point.components else ""
        points[point.kind].append(spans.get(first_id, (0, 0)) if point.kind in _LOCAL_KINDS else (0, 1))
    return points
