"""Many texts of one language, each parsed and described once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from rhema.domain.answer import Answer
from rhema.errors import Failure
from rhema.focus.classic.features import Context, Described, context, describe
from rhema.linguistics.pipelines import parse_texts

if TYPE_CHECKING:
    from spacy.tokens import Doc

Parser = Callable[[Sequence[str], str], list["Doc"]]
Item = TypeVar("Item", bound=Answer | Failure)

#: A batch is full at either size. The parser is quick on batches, and its memory grows with them.
_ITEMS, _CHARACTERS = 256, 50_000


class Parsed:
    def __init__(self, answers: Iterable[Answer], language: str, parser: Parser = parse_texts) -> None:
        """Parse the answers, with their questions and references."""
        texts = list(
            {text: None for item in answers for text in (item.question, item.answer, *item.reference)}
        )
        self.docs = dict(zip(texts, parser(texts, language), strict=True))
        self._contexts: dict[str, Context] = {}

    def describe(self, question: str, text: str) -> Described:
        if question not in self._contexts:
            self._contexts[question] = context(self.docs[question])
        return describe(self._contexts[question], text, self.docs[text])


def batches[Item: Answer | Failure](items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    texts: set[str] = set()
    size = 0
    for item in items:
        batch.append(item)
        if isinstance(item, Answer):
            new = {item.question, item.answer, *item.reference} - texts
            texts |= new
            size += sum(map(len, new))
        if len(batch) >= _ITEMS or size >= _CHARACTERS:
            yield batch
            batch, texts, size = [], set(), 0
    if batch:
        yield batch
