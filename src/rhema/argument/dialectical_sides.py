"""Sides in a German dialectical essay, from its structure.

Such an essay gives one side, turns to the other, and ends with its thesis. Schools teach that the writer's
own side comes second. A model without a part head notices the turn, but often confuses the two sides.
"""

import re
from dataclasses import replace

from rhema.argument.layout import analyze_layout
from rhema.argument.scores import Candidate, Scores

#: The share of dialectical essays that put the writer's side second.
OWN_SIDE_SECOND_PROBABILITY = 0.8
#: Without a word of contrast, a turn needs this difference between the sides' mean `against`.
MIN_SIDE_DIFFERENCE = 0.4
#: Each side needs this many expected claims.
MIN_SIDE_CLAIM_COUNT = 0.8

_CONTRAST = re.compile(
    r"(?:\S+ ){0,7}?(?:aber|jedoch|allerdings|andererseits|doch|dennoch|trotzdem|hingegen|dagegen"
    r"|demgegenüber|anderen seite)\b",
    re.IGNORECASE,
)
_CONCESSION = re.compile(r"(?:\S+ ){0,2}?(?:manche|einige|zwar|natürlich|sicher|zugegeben)\b", re.IGNORECASE)


def apply_dialectical_sides(text: str, scores: Scores) -> Scores:
    """Return `scores` with the claims before the turn against the thesis, and those after it for it."""
    paragraphs = analyze_layout(text).paragraphs
    if len(paragraphs) < 4:
        return scores
    body_start, body_end = paragraphs[1].start, paragraphs[-1].start
    theses = [(c.start >= body_end, c.types.get("major_claim", 0)) for c in scores.candidates]
    if sum(p for is_last, p in theses if not is_last) > min(0.5, sum(p for is_last, p in theses if is_last)):
        return scores
    body = [candidate for candidate in scores.candidates if body_start <= candidate.start < body_end]
    turns = []
    for paragraph in paragraphs[2:-1]:
        first_count, first_against = _summarize_claims([c for c in body if c.start < paragraph.start])
        second_count, second_against = _summarize_claims([c for c in body if c.start >= paragraph.start])
        if min(first_count, second_count) >= MIN_SIDE_CLAIM_COUNT and not _CONCESSION.match(paragraph.text):
            has_contrast = bool(_CONTRAST.match(paragraph.text))
            turns.append(
                (abs(first_against - second_against) + MIN_SIDE_DIFFERENCE * has_contrast, paragraph.start)
            )
    strength, turn = max(turns, default=(0, 0))
    if strength < MIN_SIDE_DIFFERENCE:
        return scores

    def assign_side(candidate: Candidate) -> Candidate:
        against = OWN_SIDE_SECOND_PROBABILITY if candidate.start < turn else 1 - OWN_SIDE_SECOND_PROBABILITY
        return replace(candidate, against=against) if body_start <= candidate.start < body_end else candidate

    return replace(scores, candidates=list(map(assign_side, scores.candidates)))


def _summarize_claims(candidates: list[Candidate]) -> tuple[float, float]:
    """Return the expected number of claims, and their mean `against`."""
    count = sum(candidate.types.get("claim", 0) for candidate in candidates)
    return count, sum(c.types.get("claim", 0) * c.against for c in candidates) / max(count, 1e-9)
