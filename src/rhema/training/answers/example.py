"""A labelled answer as training sees it."""

import hashlib
import zlib
from dataclasses import dataclass, replace
from typing import Self

from rhema.answer_model.network import ABSENT, CONTRADICTED, MET
from rhema.domain.labelled_answer import ANY, LabelledAnswer
from rhema.text.spans import Span

ANY_VERDICT = frozenset({MET, ABSENT, CONTRADICTED})


@dataclass(frozen=True)
class LabelledCriterion:
    text: str
    #: The verdicts that the source allows. With all of them, only the teacher model's scores are a target.
    verdicts: frozenset[int] = ANY_VERDICT
    #: None where the evidence is not marked.
    evidence: tuple[Span, ...] | None = None


@dataclass(frozen=True)
class Example(LabelledAnswer):
    #: The corpus, or the augmentation that made it.
    source: str = ""
    #: The part of the reference that is needed for full marks, where it is marked.
    core: tuple[Span, ...] | None = None
    #: Stretches of the reference that the answer is known to cover (True) or to leave out (False).
    covered: tuple[tuple[Span, bool], ...] = ()

    criteria: tuple[LabelledCriterion, ...] = ()
    #: Names the answer in the criterion labels, where its corpus gives it no id.
    label_id: str = ""
    #: Identifies the texts before noise was added, to look up the teacher model's scores.
    text_digest: str = ""

    @classmethod
    def of(cls, item: LabelledAnswer, source: str) -> Self:
        return cls(item.answer, item.labels, item.score, item.focus, source)

    @property
    def graded(self) -> bool:
        return bool(self.answer.reference) and (self.labels != ANY or self.score is not None)

    @property
    def closest_reference(self) -> str:
        """Of several references, the label is about the one whose words the answer has most of."""
        words = set(self.answer.answer.lower().split())

        def compute_recall(reference: str) -> float:
            reference_words = set(reference.lower().split())
            return len(reference_words & words) / max(1, len(reference_words))

        return max(self.answer.reference, default="", key=compute_recall)

    def with_text_digest(self) -> Self:
        return replace(
            self, text_digest=compute_digest(self.answer.context, self.answer.question, self.answer.answer)
        )

    def focus_only(self) -> Self:
        """Return the example as `find_focus` would meet it, without a reference."""
        return type(self)(replace(self.answer, reference=()), focus=self.focus, source=self.source)


def compute_digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:16]


def is_in_hash_share(key: str, share: float) -> bool:
    """Say whether a key falls into a fixed share of all keys, whatever else the corpus holds."""
    return zlib.crc32(key.encode(errors="replace")) % 1000 < share * 1000
