"""The neural engine for essays: probabilities of parts, of components, and of their stances and links."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rhema.argument.neural.adjustments import localize_links, scale_opposition
from rhema.argument.neural.component_crf import build_component_lattice
from rhema.argument.neural.encoding import EncodedEssay, encode_essay
from rhema.argument.neural.features import (
    MAX_WINDOW_SPAN_COUNT,
    Arrays,
    compute_sentence_features,
    compute_span_features,
    get_sentence_spans,
)
from rhema.argument.neural.part_crf import find_part_spans
from rhema.argument.scores import Candidate, Link, PartCandidate, Scores
from rhema.domain.essay import PART_TYPES
from rhema.encoder.bases import HIDDEN_SIZE
from rhema.encoder.devices import open_session
from rhema.encoder.model_directory import NeuralModelDirectory
from rhema.encoder.runtime import Encoder, map_parallel
from rhema.encoder.tokens import split_into_windows

TASK = "essay"
TAGS_FILE, SPANS_FILE, PARTS_FILE = "heads.tags.onnx", "heads.spans.onnx", "heads.parts.onnx"

#: Spans, links and parts below these probabilities are not passed to the decoder.
MIN_SPAN_PROBABILITY, MIN_LINK_PROBABILITY, MIN_PART_PROBABILITY = 0.03, 0.03, 0.002
MAX_PARENT_COUNT = 5
#: A model that is trained for several epochs is overconfident. The first is chosen on development essays.
TEMPERATURE, PART_TEMPERATURE = 1.5, 1.0

type Head = Callable[[Arrays], list[np.ndarray]]


@dataclass(frozen=True)
class Heads:
    """The layers on top of the encoder, which `training.essays.heads` defines."""

    tags: Head
    spans: Head
    #: None in a model that was trained on graphs alone.
    parts: Head | None = None


class NeuralEngine:
    def __init__(self, model: NeuralModelDirectory) -> None:
        self.alphas = {name: model.settings[name] for name in ("component_alpha", "relation_alpha")}
        self._opposition_odds = model.settings.get("opposition_odds", 1.0)
        self._encoder = Encoder(model)
        names = [TAGS_FILE, SPANS_FILE, *[PARTS_FILE] * model.settings.get("has_part_head", False)]
        self._heads = Heads(*(partial(open_session(model.path / name).run, None) for name in names))

    def score(self, text: str) -> Scores:
        essay = encode_essay(text, self._encoder.tokenizer)
        map_windows = map if len(essay.sequences) == 1 else map_parallel
        scores = score_essay(text, essay, map_windows(self._encoder.encode, essay.sequences), self._heads)
        if scores.parts is None:
            scores = localize_links(text, scores)
        return scores if self._opposition_odds == 1 else scale_opposition(scores, self._opposition_odds)


def score_essay(text: str, essay: EncodedEssay, window_states: Iterable[np.ndarray], heads: Heads) -> Scores:
    """Apply `heads` to the encoder's states for `essay.sequences`."""
    if not essay.word_count:
        return Scores([], [])
    outputs = [
        heads.tags({"vectors": vectors, "role": essay.role[words]})
        for words, vectors in iterate_word_vectors(essay, window_states)
        if len(vectors)
    ]
    logits, word_vectors = map(np.concatenate, zip(*outputs, strict=True))
    parts = _score_parts(essay, word_vectors, heads.parts) if heads.parts else None
    return Scores(*_score_components(text, essay, logits, word_vectors, heads.spans), parts)


def iterate_word_vectors(
    essay: EncodedEssay, window_states: Iterable[np.ndarray]
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield the words that each window completes, so that a long text's states are never all in memory."""
    last_tokens = np.maximum.accumulate(essay.token_indices.max(1))
    first_tokens = np.minimum.accumulate(essay.token_indices.min(1)[::-1])[::-1]
    buffer, start, word_count = np.empty((0, HIDDEN_SIZE), np.float32), 0, 0
    for states, kept in zip(window_states, essay.kept_slices, strict=True):
        buffer = np.concatenate([buffer, states[kept]])
        end = start + len(buffer)
        words = slice(word_count, int(np.searchsorted(last_tokens, end)))
        yield words, buffer[essay.token_indices[words] - start].mean(1)
        word_count = words.stop
        consumed = int(first_tokens[word_count : word_count + 1].min(initial=end)) - start
        buffer, start = buffer[consumed:], start + consumed


def _select_words(features: Arrays, word_vectors: np.ndarray) -> Arrays:
    """Add the vectors of the words that `features` refers to, and make its bounds relative to them."""
    start, end = features["bounds"].min(), features["bounds"].max() + 1
    return features | {"words": word_vectors[start:end], "bounds": features["bounds"] - start}


def _score_parts(essay: EncodedEssay, word_vectors: np.ndarray, head: Head) -> list[PartCandidate]:
    sentences = get_sentence_spans(essay)
    kept_logits = []
    for window in split_into_windows(len(sentences), MAX_WINDOW_SPAN_COUNT, MAX_WINDOW_SPAN_COUNT // 4):
        features = compute_sentence_features(essay, sentences[window.read.start : window.read.stop])
        logits, _, transitions = head(_select_words(features, word_vectors))
        kept_logits.append(logits[np.isin(features["word_sentences"] + window.read.start, window.keep)])
    spans = find_part_spans(
        np.concatenate(kept_logits) / PART_TEMPERATURE, transitions / PART_TEMPERATURE, MIN_PART_PROBABILITY
    )
    starts, ends = essay.offsets.T.tolist()
    return [PartCandidate(PART_TYPES[label - 1], starts[i], ends[j], p) for (i, j, label), p in spans.items()]


def _score_components(
    text: str, essay: EncodedEssay, logits: np.ndarray, word_vectors: np.ndarray, head: Head
) -> tuple[list[Candidate], list[Link]]:
    lattice = build_component_lattice(logits / TEMPERATURE, essay.paragraph)
    probabilities = lattice.find_spans(MIN_SPAN_PROBABILITY)
    if not probabilities:
        return [], []
    spans, weight = np.array(list(probabilities)), np.array(list(probabilities.values()))
    candidates, links = [], []
    for window in split_into_windows(len(spans), MAX_WINDOW_SPAN_COUNT, MAX_WINDOW_SPAN_COUNT // 2):
        rows = slice(window.read.start, window.read.stop)
        features = compute_span_features(essay, spans[rows], weight[rows])
        choices, against, attacks = head(_select_words(features, word_vectors))
        choices = choices ** (1 / TEMPERATURE)
        choices /= choices.sum(1, keepdims=True)
        for source in window.keep:
            row, (first, last) = source - rows.start, spans[source]
            joint = (weight[source] * choices[row]).tolist()
            start = int(essay.offsets[first, 0])
            candidates.append(
                Candidate(
                    start,
                    _include_closing_mark(text, start, int(essay.offsets[last, 1])),
                    int(essay.paragraph[first]),
                    int(essay.sentence[first]),
                    {"major_claim": joint[0], "claim": joint[1], "premise": sum(joint[2:])},
                    float(against[row]),
                )
            )
            for column in np.argsort(-choices[row, 2:], kind="stable")[:MAX_PARENT_COUNT].tolist():
                if (probability := joint[2 + column]) >= MIN_LINK_PROBABILITY * weight[source]:
                    attack = probability * float(attacks[row, column])
                    links.append(
                        Link(source, rows.start + column, {"support": probability - attack, "attack": attack})
                    )
    return candidates, links


def _include_closing_mark(text: str, start: int, end: int) -> int:
    """Return `end`, moved past a per cent sign or the mark that closes a quotation or bracket of the span."""
    inside = text[start:end]
    is_open = sum(map(inside.count, '"„“”«»')) % 2 or inside.count("(") > inside.count(")")
    closing = re.match(r'%?[.,!?]?["“”«»)]| ?%' if is_open else " ?%", text[end : end + 3])
    return end + (closing.end() if closing else 0)
