"""Table 4: standard CoMiC against +Focus, with McNemar's test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rhema.answer_model.prediction import predict_answers
from rhema.domain.answer import Answer
from rhema.focus.classic.model import FocusModel
from rhema.focus.classic.parsed import Parsed
from rhema.grading.classic.comparison import Comparer
from rhema.grading.classic.neighbours import CLASSES, Matrix, share_correct, stepped, votes
from rhema.linguistics.cache import parse_cached
from rhema.training.answers.example import Example
from rhema.training.papers import format_table
from rhema.training.ziai_meurers.comic_fit import (
    NEIGHBOURS,
    Bytes,
    classes_of,
    cross_votes,
    errors,
    is_correct,
    nested_votes,
)
from rhema.training.ziai_meurers.figures import mcnemar, percent

STANDARD, FOUND, GIVEN, NEURAL = "CoMiC", "+Focus", "+given focus", "neural"
#: SemEval's three-way scheme counts a partly right answer as incorrect.
_THREE_WAY = np.eye(len(CLASSES))[[CLASSES.index(name.replace("partial", "incorrect")) for name in CLASSES]]


@dataclass(frozen=True, eq=False)
class Measured:
    classes: Bytes
    #: For each variant of CoMiC.
    features: dict[str, Bytes]


@dataclass(frozen=True, eq=False)
class ComicTableRow:
    name: str
    classes: Bytes
    #: For each system, a weight on each of CLASSES for each answer.
    votes: dict[str, Matrix]

    def hits(self, system: str) -> np.ndarray:
        return (share_correct(self.votes[system]) > 0.5) == is_correct(self.classes)


def measure(
    examples: Sequence[Example], language: str, focus_for: Callable[[Answer], FocusModel]
) -> Measured:
    """There is a variant with given focus where every answer's and every reference's is marked."""
    comparer = Comparer(Parsed((example.answer for example in examples), language, parse_cached))
    pairs = [(example, comparer.compare(example.answer)) for example in examples]
    features = {
        STANDARD: [each.features for _, each in pairs],
        FOUND: [each.features + comparer.focused(e.answer, each, focus_for(e.answer)) for e, each in pairs],
    }
    if all(example.focus is not None and example.core is not None for example in examples):
        features[GIVEN] = [each.features + each.between(e.focus or (), e.core or ()) for e, each in pairs]
    return Measured(classes_of(examples), {name: stepped(rows) for name, rows in features.items()})


def cross_validated(name: str, data: Measured, folds: np.ndarray) -> ComicTableRow:
    cast = {variant: cross_votes(rows, data.classes, folds) for variant, rows in data.features.items()}
    return ComicTableRow(
        name, data.classes, {key: nested_votes(each, data.classes, folds) for key, each in cast.items()}
    )


def tested(name: str, train: Measured, folds: np.ndarray, test: Measured) -> ComicTableRow:
    """The number of neighbours is chosen on the training set, in folds that are cut as the test is."""
    cast = {}
    for variant in (STANDARD, FOUND):
        known = train.features[variant]
        count = NEIGHBOURS[errors(cross_votes(known, train.classes, folds), train.classes).argmin()]
        (cast[variant],) = votes(known, train.classes, test.features[variant], [count])
    return ComicTableRow(name, test.classes, cast)


def with_neural(row: ComicTableRow, examples: Sequence[Example]) -> ComicTableRow:
    """Add the shipped neural model. It must never have seen these answers."""
    shares = [reading.probabilities for reading in predict_answers(example.answer for example in examples)]
    cast = np.array([[each[name] for name in CLASSES] for each in shares])
    cast[:, CLASSES.index("incorrect")] += [each["no_answer"] for each in shares]
    return replace(row, votes=row.votes | {NEURAL: cast})


def comic_table(rows: Sequence[ComicTableRow]) -> str:
    others = [name for name in (FOUND, GIVEN, NEURAL) if any(name in row.votes for row in rows)]

    def cell(row: ComicTableRow, system: str) -> str:
        if system not in row.votes:
            return ""
        p = mcnemar(row.hits(system), row.hits(STANDARD))
        said = "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")
        return f"{percent(row.hits(system).mean())} ({said})"

    def cells(row: ComicTableRow) -> list[str]:
        right = is_correct(row.classes).mean()
        known = [
            row.name,
            f"{len(row.classes):,}",
            percent(max(right, 1 - right)),
            percent(row.hits(STANDARD).mean()),
        ]
        return known + [cell(row, system) for system in others]

    title = "Table 4: accuracy on right or not, with McNemar's test against standard CoMiC"
    return format_table(title, ["test", "answers", "majority", STANDARD, *others], map(cells, rows))


def three_way_table(rows: Sequence[ComicTableRow]) -> str:
    systems = list(rows[0].votes)

    def cells(row: ComicTableRow) -> list[str]:
        truth = _THREE_WAY[row.classes].argmax(axis=1)
        hits = (((row.votes[system] @ _THREE_WAY).argmax(axis=1) == truth).mean() for system in systems)
        return [row.name, *map(percent, (np.bincount(truth).max() / len(truth), *hits))]

    return format_table(
        "Three-way accuracy: correct, contradictory or incorrect",
        ["test", "majority", *systems],
        map(cells, rows),
    )
