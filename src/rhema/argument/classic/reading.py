"""An essay as the classic engine reads it: its topic, and the parsed sentences of its running text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rhema.linguistics.pipelines import parse_texts
from rhema.text.prose import split_blocks
from rhema.text.sentences import split_paragraph_sentences
from rhema.text.spans import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc

#: A run-on sentence is read in parts of at most this many words and marks, as its candidates are quadratic.
LONGEST_SENTENCE = 120

_PART = re.compile(rf"(?=\S)(?:\s*+(?:\w{{1,40}}+|\S)){{1,{LONGEST_SENTENCE}}}")
_QUOTES = str.maketrans("‘’‚“”„«»", '\'\'\'"""""')
_READ = re.compile(r"[^\s\u00ad\u200b\ufeff]|(?<=\S)\s")


@dataclass(frozen=True, eq=False)
class Sentence:
    #: Its number in the essay, and its paragraph's. Headings and salutations are not counted.
    number: int
    paragraph: int
    parse: Doc
    #: For each character that was parsed, its offset in the essay.
    offsets: Sequence[int]

    @cached_property
    def words(self) -> list[str]:
        return [token.lower_ for token in self.parse]

    @cached_property
    def tags(self) -> list[str]:
        return [token.tag_ for token in self.parse]

    @cached_property
    def marks(self) -> list[bool]:
        """For each token, whether it is punctuation."""
        return [token.is_punct or token.is_space for token in self.parse]

    @cached_property
    def arcs(self) -> list[tuple[int, str]]:
        """For each token, its head and its label."""
        return [(token.head.i, token.dep_) for token in self.parse]

    @cached_property
    def depth(self) -> int:
        return max(sum(1 for _ in token.ancestors) for token in self.parse)

    @cached_property
    def tense(self) -> str:
        """The tag of the main verb."""
        return self.parse[:].root.tag_

    @cached_property
    def productions(self) -> list[str]:
        """For each token, the counterpart of a production rule: its label, and its dependents' in order."""
        return [
            " ".join([t.dep_, "->", *(c.dep_ for c in t.lefts), t.pos_, *(c.dep_ for c in t.rights)])
            for t in self.parse
        ]

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        """For each token, its start and end in the essay."""
        return [(self.offsets[t.idx], self.offsets[t.idx + len(t) - 1] + 1) for t in self.parse]


@dataclass(frozen=True, eq=False)
class Reading:
    #: The title. An essay without one has its first sentence for a topic.
    topic: Doc
    sentences: Sequence[Sentence]

    @property
    def paragraphs(self) -> int:
        return self.sentences[-1].paragraph + 1 if self.sentences else 0

    @cached_property
    def nearness(self) -> list[np.ndarray]:
        """For each sentence's content words, the cosine with the topic's nearest; NaN for other words."""
        topic = np.nan_to_num(_directions(self.topic))
        return [(_directions(s.parse) @ topic.T).max(1, initial=0) for s in self.sentences]

    def around(self, sentence: Sentence, step: int) -> Sentence | None:
        """Return the sentence before (-1) or after (1), if it is in the same paragraph."""
        at = sentence.number + step
        near = self.sentences[at] if 0 <= at < len(self.sentences) else None
        return near if near and near.paragraph == sentence.paragraph else None


def read(text: str, parser: Callable[..., list[Doc]] = parse_texts) -> Reading:
    """Parse an essay. White space is normalised first, so wrapping and line ends cannot change a result."""
    parts = split_blocks(text)
    prose = [block.span for block in parts if block.kind == "prose"]
    found = [(n, *_plain(span)) for n, paragraph in enumerate(prose) for span in _sentences(paragraph)]
    texts = [plain for _, plain, _ in found]
    title = [_plain(next(_sentences(block.span)))[0] for block in parts[:1] if block.kind == "heading"]
    topic, *parses = parser([[*title, *texts, ""][0], *texts], "en", one_sentence=True)
    kept = [(paragraph, doc, at) for (paragraph, _, at), doc in zip(found, parses, strict=True) if len(doc)]
    return Reading(topic, [Sentence(number, *sentence) for number, sentence in enumerate(kept)])


def _sentences(paragraph: Span) -> Iterator[Span]:
    for sentence in split_paragraph_sentences(paragraph):
        for part in _PART.finditer(sentence.text):
            yield Span(sentence.start + part.start(), sentence.start + part.end(), part[0])


def _plain(span: Span) -> tuple[str, list[int]]:
    kept = list(_READ.finditer(span.text))
    plain = "".join(" " if match[0].isspace() else match[0] for match in kept)
    return plain.translate(_QUOTES), [span.start + match.start() for match in kept]


def _directions(doc: Doc) -> np.ndarray:
    directions = np.full((len(doc), doc.vocab.vectors_length), np.nan)
    for token in doc:
        if token.is_alpha and not token.is_stop and token.vector_norm:
            directions[token.i] = token.vector / token.vector_norm
    return directions
