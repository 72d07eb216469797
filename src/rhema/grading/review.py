"""Confidence thresholds that set `Grade.needs_review` for a target `agreement`."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rhema.errors import InputError, ModelError
from rhema.i18n import Message
from rhema.serialization import dump_record

#: What scored an answer: rules alone, or the model on whole references, on terms, or on statements.
type ReviewKind = Literal["rule", "reference", "term", "statement"]

DEFAULT_AGREEMENT = 0.97
POLICY_FILE = "review.json"
_FORMAT_VERSION = 2

#: Above these lengths, the model's suggestions are not settled without marks.
MAX_REFERENCE_WORDS = 40
MAX_ANSWER_WORDS = 80
#: The same where the model judges single criteria. Its false matches add up over many criteria and sentences.
MAX_SCHEME_WORDS = 100
MAX_ANSWER_WORDS_FOR_CRITERIA = 25
#: The number of marks that an open question or a long answer needs before any suggestion is settled.
MARKS_FOR_OPEN = 10

_OPEN_TASK = re.compile(
    r"\b(discuss|evaluate|assess|interpret|reflect|your (own )?(opinion|view|experience)|your own example"
    r"|(an|one|two|three) examples?|diskutier\w*|erörter\w*|beurteil\w*|bewerte\w*|interpretier\w*"
    r"|stellung|(deine|ihre)r? (eigenen? )?(meinung|vermutung)|vermutung\w*|(ein|zwei|drei) beispiele?)\b",
    re.IGNORECASE,
)
_OPEN_REFERENCE = re.compile(
    r"\b(answers? (will|may|can) vary|any (reasonable|sensible|valid|plausible)|accept any|(sample|example"
    r"|possible) answers?|individuelle\w*|mögliche (antwort|lösung)\w*|beispiel(antwort|lösung)\w*)\b"
    r"|^\W*(e\. ?g\.|for example|z\. ?B\.|zum Beispiel)",
    re.IGNORECASE,
)


def is_open_question(question: str, references: Sequence[str]) -> bool:
    """Return whether a reference is a long model solution, or an example among many right answers.

    Such a reference does not state how much of it the teacher requires.
    """
    return bool(_OPEN_TASK.search(question)) or any(
        len(reference.split()) > MAX_REFERENCE_WORDS or _OPEN_REFERENCE.search(reference)
        for reference in references
    )


def check_agreement(agreement: float) -> None:
    if not 0.5 <= agreement <= 1:
        raise InputError("grading.invalid_agreement", agreement=agreement)


def check_step(step: float | None) -> None:
    if step is not None and not 0.01 <= step < math.inf:
        raise InputError("grading.invalid_step", step=step)


@dataclass(frozen=True)
class ThresholdTable:
    """The confidence that reaches an agreement, by the number of marks on the question."""

    marks: Sequence[int]
    agreements: Sequence[float]
    #: A row for each of `marks`, with a threshold for each of `agreements`.
    thresholds: Sequence[Sequence[float]]

    def get_threshold(self, mark_count: int, agreement: float) -> float:
        """Interpolate the table. Return infinity where no suggestion can be settled."""
        if mark_count < self.marks[0] or agreement > self.agreements[-1]:
            return math.inf
        column = [np.interp(agreement, self.agreements, row) for row in self.thresholds]
        return float(np.interp(mark_count, self.marks, column))


@dataclass(frozen=True)
class ScoringWeights:
    """A criterion's logit is `scale` times the model's, plus each other weight times its feature."""

    scale: float = 1.0
    bias: float = 0.0
    single_criterion_bias: float = 0.0
    term_bias: float = 0.0
    #: On the share of the statement's character trigrams that the answer has.
    shared_trigrams: float = 0.0
    #: On the logarithm of the answer's number of trigrams.
    answer_length: float = 0.0
    #: Penalties are subtracted. This one is on the probability of a contradiction.
    contradiction_penalty: float = 0.0
    #: These are on the probability of a competing statement, times the overlap of its evidence.
    rejected_penalty: float = 2.0
    ignored_penalty: float = 1.0
    #: For a likelier criterion in a list, and for one outside a list.
    list_penalty: float = 3.0
    duplicate_penalty: float = 0.5


_RULE_TABLE = ThresholdTable([0], [0.5, 0.99], [[0.5, 0.99]])
_UNFITTED_TABLE = ThresholdTable([MARKS_FOR_OPEN], [0.5, 0.99], [[0.5, 0.99]])


@dataclass(frozen=True)
class ReviewPolicy:
    tables: Mapping[ReviewKind, ThresholdTable]
    #: False for format 1, whose thresholds were fitted on "right or not" and so say nothing of part marks.
    covers_part_marks: bool = True
    #: The weights under which `tables` were fitted.
    scoring: ScoringWeights = ScoringWeights()

    def get_table(self, kind: ReviewKind) -> ThresholdTable:
        """Return the table of `kind`. Terms without a table of their own use that of statements."""
        if kind == "rule":
            return _RULE_TABLE
        fallback = self.tables.get("statement") if kind == "term" else None
        return self.tables.get(kind) or fallback or _UNFITTED_TABLE

    def to_record(self) -> dict[str, Any]:
        return {"version": _FORMAT_VERSION, **dump_record(self)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> ReviewPolicy:
        """Build a policy from a record of any format. pydantic is not used, as it would slow start-up."""
        if record["version"] == 1:
            table = {name: record[name] for name in ("marks", "agreements", "thresholds")}
            record = {"tables": {"reference": table}, "covers_part_marks": False}
        elif record["version"] != _FORMAT_VERSION:
            version = record["version"]
            raise ValueError(
                Message("grading.unsupported_version", version=version, supported=_FORMAT_VERSION)
            )
        tables = {kind: ThresholdTable(**table) for kind, table in dict(record["tables"]).items()}
        for each in tables.values():  # Raises ValueError if a table has the wrong shape.
            each.get_threshold(each.marks[0], each.agreements[0])
        weights = {name: float(value) for name, value in dict(record.get("scoring", {})).items()}
        return cls(tables, record["covers_part_marks"], ScoringWeights(**weights))


#: For a model without `POLICY_FILE`: only rules settle answers until the question has `MARKS_FOR_OPEN` marks.
UNFITTED = ReviewPolicy({})


def load_review_policy(model: Path) -> ReviewPolicy:
    path = model / POLICY_FILE
    if not path.exists():
        return UNFITTED
    try:
        return ReviewPolicy.from_record(json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError("grading.policy_unreadable", path=path, cause=error.args[-1]) from error


def save_review_policy(policy: ReviewPolicy, model: Path) -> None:
    path = model / POLICY_FILE
    try:
        path.write_text(json.dumps(policy.to_record()) + "\n", encoding="utf-8")
    except OSError as error:
        raise ModelError("grading.policy_unwritable", path=path, cause=error.strerror) from error
