"""Corrections to the scores of a model that has no part head."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace

from rhema.argument.layout import ENUMERATOR, analyze_layout
from rhema.argument.scores import Link, Scores

#: A link's weight is multiplied by this for each start of a point that it passes, up to the maximum.
POINT_DISTANCE_FACTOR, MAX_POINT_DISTANCE = 0.05, 3
MIN_POINT_PROBABILITY = 0.5

_ORDINAL = re.compile(r"\W*(?:second|third|fourth|finally|lastly|zweitens|drittens|viertens)", re.IGNORECASE)


def scale_opposition(scores: Scores, odds_factor: float) -> Scores:
    """Multiply the odds that a claim opposes the thesis, or a premise the writer's side, by `odds_factor`."""

    def scale_odds(probability: float, factor: float) -> float:
        return probability * factor / (probability * factor + 1 - probability)

    def scale_link(link: Link) -> Link:
        target, total = scores.candidates[link.target], sum(link.types.values())
        opposing_share = target.against * target.types["claim"] / sum(target.types.values())
        attack = total * scale_odds(link.types["attack"] / total, odds_factor ** (1 - opposing_share))
        return replace(link, types={"support": total - attack, "attack": attack})

    candidates = [replace(c, against=scale_odds(c.against, odds_factor)) for c in scores.candidates]
    return replace(scores, candidates=candidates, links=list(map(scale_link, scores.links)))


def localize_links(text: str, scores: Scores) -> Scores:
    """In a text without paragraphs, shift each premise's probability to the parents in the nearest points.

    A point starts at a sentence that has a likely claim or opens with a word such as "Secondly".
    """
    layout = analyze_layout(text)
    enumerated = [sentence.start for sentence in layout.sentences if ENUMERATOR.match(sentence.text)]
    if len(layout.paragraphs) >= 3 or len(enumerated) < 2:
        return scores
    claim_masses: dict[int, float] = defaultdict(float)
    for candidate in scores.candidates:
        claim_masses[layout.sentences[layout.get_sentence_index(candidate.start)].start] += candidate.types[
            "claim"
        ]
    starts = sorted(
        {*enumerated, *(start for start, p in claim_masses.items() if p >= MIN_POINT_PROBABILITY)}
    )
    points = [bisect_right(starts, candidate.start) for candidate in scores.candidates]
    distances = [
        min(abs(points[link.source] - points[link.target]), MAX_POINT_DISTANCE) for link in scores.links
    ]
    weights = [POINT_DISTANCE_FACTOR**distance for distance in distances]
    totals: dict[int, float] = defaultdict(float)
    weighted_totals: dict[int, float] = defaultdict(float)
    for link, weight in zip(scores.links, weights, strict=True):
        totals[link.source] += sum(link.types.values())
        weighted_totals[link.source] += weight * sum(link.types.values())
    candidates, scales = list(scores.candidates), {}
    for index, total in totals.items():
        candidate, scales[index] = candidates[index], total / weighted_totals[index]
        if _ORDINAL.match(layout.sentences[layout.get_sentence_index(candidate.start)].text):
            # "Finally, ..." is a point of its own, rather than a premise of the one before.
            shift, types, scales[index] = total - weighted_totals[index], candidate.types, 1.0
            premise = max(0.0, types["premise"] - shift)
            candidates[index] = replace(
                candidate, types={**types, "claim": types["claim"] + shift, "premise": premise}
            )
    links = [
        replace(link, types={name: p * weight * scales[link.source] for name, p in link.types.items()})
        for link, weight in zip(scores.links, weights, strict=True)
    ]
    return replace(scores, candidates=candidates, links=links)
