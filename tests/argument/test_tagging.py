import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

from rhema.argument.neural.component_crf import build_component_lattice
from rhema.argument.neural.part_crf import LABEL_COUNT, POSITION_LABEL, find_part_spans


@pytest.mark.parametrize("seed", range(20))
def test_span_probabilities_against_every_tagging(seed):
    rng = np.random.default_rng(seed)
    logits, paragraph = rng.normal(size=(6, 4)) * 2, np.sort(rng.integers(2, size=6))
    spans, marginals, total = Counter(), np.zeros((6, 4)), 0
    for tags in product(range(4), repeat=6):
        letters = "".join("OBIE"[tag] for tag in tags)
        tagged_spans = [(match.start(), match.end() - 1) for match in re.finditer("BI*E", letters)]
        if re.fullmatch("(O|BI*E)*", letters) and all(paragraph[a] == paragraph[b] for a, b in tagged_spans):
            weight = np.exp(logits[range(6), tags].sum())
            total += weight
            marginals[range(6), tags] += weight
            spans.update(dict.fromkeys(tagged_spans, weight))
    field = build_component_lattice(logits, paragraph)
    assert field.compute_marginals() == pytest.approx(marginals / total)
    assert field.find_spans(0.01) == pytest.approx(
        {s: w / total for s, w in spans.items() if w / total >= 0.01}
    )


def enumerate_segmentations(word_count, start=0, previous=0, has_position=False):
    if start == word_count:
        yield ()
    for last, label in product(range(start, word_count), range(LABEL_COUNT)):
        is_position = label == POSITION_LABEL
        if not (label == previous == 0 and start) and not (is_position and has_position):
            for rest in enumerate_segmentations(word_count, last + 1, label, has_position or is_position):
                yield (start, last, label), *rest


def weigh_segmentation(segments, logits, transitions):
    total, previous = 0, 0
    for first, last, label in segments:
        # A text starts outside any part, so a first segment outside continues.
        total += (
            logits[0, 1, 0] if first == label == 0 else logits[first, 0, label] + transitions[previous, label]
        )
        total += logits[first + 1 : last + 1, 1, label].sum()
        previous = label
    return np.exp(total)


@pytest.mark.parametrize("seed", range(3))
def test_part_probabilities_against_every_segmentation(seed):
    rng = np.random.default_rng(seed)
    logits, transitions = (
        rng.normal(size=(4, 2, LABEL_COUNT)) * 2,
        rng.normal(size=(LABEL_COUNT, LABEL_COUNT)),
    )
    weights = {s: weigh_segmentation(s, logits, transitions) for s in enumerate_segmentations(4)}
    expected, total = Counter(), sum(weights.values())
    for segments, weight in weights.items():
        expected.update({segment: weight / total for segment in segments if segment[2]})
    likely = {span: probability for span, probability in expected.items() if probability >= 1e-12}
    assert find_part_spans(logits, transitions, 1e-12) == pytest.approx(likely, abs=1e-9)
