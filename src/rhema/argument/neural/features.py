"""Position features of spans, alone and in pairs. The keys are the input names of the ONNX heads."""

import numpy as np

from rhema.argument.neural.encoding import EncodedEssay

#: The heads compare every span with every other, so a long text's spans are processed in windows.
MAX_WINDOW_SPAN_COUNT = 160
#: Each feature's values are numbered on from the previous feature's, so that one table embeds them all.
SPAN_FEATURE_COUNT = 32
PAIR_FEATURE_COUNT = 64
WORD_FEATURE_COUNT = 9
#: The attention bias between overlapping spans.
MASKED_LOGIT = -30

_DISTANCE_BINS = np.array([-12, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 12]) + 0.5

type Arrays = dict[str, np.ndarray]


def compute_span_features(essay: EncodedEssay, spans: np.ndarray, weight: np.ndarray) -> Arrays:
    """`spans` holds first and last words, and `weight` the probability that each span is a component."""
    first, last = spans.T
    paragraph, sentence = essay.paragraph[first], essay.sentence[first]
    opening = essay.sentence[np.searchsorted(essay.paragraph, paragraph)]
    closing = essay.sentence[np.searchsorted(essay.paragraph, paragraph, "right") - 1]
    positions = [
        essay.role[first],
        4 + np.minimum(sentence - opening, 4),
        9 + np.minimum(closing - sentence, 4),
        14 + np.minimum(paragraph, 4),
        19 + np.minimum(essay.paragraph[-1] - paragraph, 2),
        22 + 10 * first // essay.word_count,
    ]
    same_paragraph = paragraph[:, None] == paragraph
    precedes = first[:, None] < first
    overlaps = (first[:, None] <= last) & (first <= last[:, None])
    pairs = [
        np.searchsorted(_DISTANCE_BINS, sentence - sentence[:, None]) + 14 * same_paragraph,
        28 + np.where(overlaps, 4, precedes + 2 * (sentence[:, None] == sentence)),
        33 + np.clip(paragraph - paragraph[:, None], -2, 2) + 2,
        38 + same_paragraph * (1 + (sentence == opening) + 2 * (sentence == closing)),
    ]
    return {
        "bounds": np.stack([np.searchsorted(essay.sentence, sentence), first, last], 1),
        "places": np.stack(positions, 1),
        "pairs": np.stack(pairs, 2),
        "prior": np.where(overlaps, MASKED_LOGIT, np.log(weight)).astype(np.float32),
        "weight": weight.astype(np.float32),
    }


def get_sentence_spans(essay: EncodedEssay) -> np.ndarray:
    """Return the first and last word of each sentence."""
    firsts = np.flatnonzero(np.diff(essay.sentence, prepend=-1))
    return np.stack([firsts, np.append(firsts[1:], essay.word_count) - 1], 1)


def compute_sentence_features(essay: EncodedEssay, sentences: np.ndarray) -> Arrays:
    """Return the part tagger's inputs for consecutive `sentences`, apart from their word vectors."""
    features = compute_span_features(essay, sentences, np.ones(len(sentences)))
    del features["weight"]
    words = slice(sentences[0, 0], sentences[-1, 1] + 1)
    # Before each word and after the last: 0 inside a sentence, 1 between sentences, 2 between paragraphs.
    breaks = (np.diff([essay.sentence, essay.paragraph], prepend=-1, append=-1) != 0).sum(0)
    return features | {
        "word_breaks": (breaks[:-1] + 3 * breaks[1:])[words],
        "word_sentences": np.repeat(np.arange(len(sentences)), np.diff(sentences)[:, 0] + 1),
    }
