"""Finds the sentence of an essay that meets a content criterion, with the answers model."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import cast

from rhema.argument.layout import analyze_layout
from rhema.domain.answer import Answer
from rhema.domain.essay import Essay
from rhema.domain.rubric import ContentMatch
from rhema.text.language import Language
from rhema.text.spans import Span

#: The model was trained on short answers, so it is given a few sentences at a time.
MAX_WINDOW_WORD_COUNT = 60

_INSTRUCTION = re.compile(
    r"^(?:(?:the )?(?:student|pupil|essay|writer|text) )?"
    r"(?:states?|explains?|mentions?|says?|notes?|shows?|argues?|recogni[sz]es?|points? out"
    r"|erklärt|erläutert|erwähnt|erkennt|zeigt|sagt|nennt|stellt (?:fest|dar)),? (?:that|dass) ",
    re.IGNORECASE,
)


def find_content_matches(
    essay: Essay, criterion_names: Sequence[str], model: Path | None = None
) -> dict[str, ContentMatch]:
    """Return the best sentence for each of `criterion_names`. With no name, no model is loaded."""
    matches = dict.fromkeys(criterion_names, ContentMatch(None, 0.0))
    if not matches:
        return matches
    from rhema.answer_model import prediction

    statements = [_INSTRUCTION.sub("", name) for name in criterion_names]
    for sentences in _split_windows(essay.text):
        start = sentences[0].start
        answer = Answer("", essay.text[start : sentences[-1].end])
        verdicts = prediction.predict_answer(
            answer, model, cast(Language, essay.language), statements
        ).criteria
        for name, verdict in zip(criterion_names, verdicts, strict=True):
            if verdict.met > matches[name].probability:
                matches[name] = ContentMatch(
                    _select_sentence(sentences, verdict.evidence, start), verdict.met
                )
    return matches


def _split_windows(text: str) -> Iterator[list[Span]]:
    """Yield runs of sentences within a paragraph."""
    layout = analyze_layout(text)
    for _, sentences in groupby(layout.sentences, lambda span: layout.get_paragraph_index(span.start)):
        window: list[Span] = []
        for sentence in sentences:
            if window and len(text[window[0].start : sentence.end].split()) > MAX_WINDOW_WORD_COUNT:
                yield window
                window = []
            window.append(sentence)
        yield window


def _select_sentence(sentences: Sequence[Span], evidence: Sequence[Span], offset: int) -> Span:
    """Return the sentence that holds most of `evidence`, whose offsets count from `offset`."""

    def count_overlap(sentence: Span) -> int:
        start, end = sentence.start - offset, sentence.end - offset
        return sum(max(0, min(end, span.end) - max(start, span.start)) for span in evidence)

    return max(sentences, key=count_overlap)
