"""Labelled essays as arrays: the inputs and targets of one training step. Worker processes can build them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rhema.argument.layout import analyze_layout
from rhema.argument.neural.component_crf import BEGIN, END, INSIDE
from rhema.argument.neural.encoding import EncodedEssay, encode_essay
from rhema.argument.neural.features import (
    MAX_WINDOW_SPAN_COUNT,
    Arrays,
    compute_sentence_features,
    get_sentence_spans,
)
from rhema.argument.neural.part_crf import POSITION_LABEL
from rhema.argument.parts import derive_parts, link_parts
from rhema.domain.essay import PART_TYPES, Essay, Part
from rhema.encoder.tokens import Tokenizer, split_into_windows
from rhema.training.essays.layout_augmentation import vary_layout

UNKNOWN = -1
_PADDING_LOGIT = -1e4


@dataclass(frozen=True)
class GraphTarget:
    """What the linker may predict for a span that matches a unit: a gold component, or else a gold part."""

    #: Each unit's first and last word.
    spans: np.ndarray
    #: For each unit, whether major claim, claim, and premise of each unit are right.
    choices: np.ndarray
    #: 1, 0 or `UNKNOWN`: whether each unit opposes the thesis, and whether each link is an attack.
    against: np.ndarray
    attacks: np.ndarray
    #: Parts do not give the edges of components, and may contain several.
    is_derived: bool


@dataclass(frozen=True)
class Batch:
    essays: list[EncodedEssay]
    graphs: list[GraphTarget]
    sequences: list[np.ndarray]
    #: Arrays over the concatenated words of `essays`.
    words: Arrays
    #: The part tagger's inputs.
    sentences: Arrays


def build_batch(
    essays: Sequence[Essay], tokenizer: Tokenizer, rng: random.Random, mask_rate: float, varies_layout: bool
) -> Batch | None:
    """Return None if `essays` have no running text. A share `mask_rate` of the tokens is masked."""
    texts = [vary_layout(essay, rng) if varies_layout else essay.text for essay in essays]
    pairs = [(e, encode_essay(text, tokenizer)) for e, text in zip(essays, texts, strict=True)]
    pairs = [(essay, encoded) for essay, encoded in pairs if encoded.word_count]
    if not pairs:
        return None
    graphs, word_arrays, sentence_windows = [], [], []
    token_count = word_count = 0
    for essay, encoded in pairs:
        has_parts_only = bool(essay.parts) and not essay.components
        graphs.append((_build_part_target if has_parts_only else _build_graph_target)(essay, encoded))
        kept_tokens = []
        for ids, kept in zip(encoded.sequences, encoded.kept_slices, strict=True):
            kept_tokens.append(token_count + np.arange(kept.start, kept.stop))
            token_count += len(ids)
        word_arrays.append(
            {
                "token_indices": np.concatenate(kept_tokens)[encoded.token_indices],
                "role": encoded.role,
                "is_first": np.arange(encoded.word_count) == 0,
                "ends_paragraph": np.diff(encoded.paragraph, append=-1) != 0,
                "tags": _tag_components(graphs[-1], encoded.word_count),
                "has_labels": np.full(encoded.word_count, _has_known_parts(essay)),
                **_label_parts(essay.parts or derive_parts(essay), encoded),
            }
        )
        sentences = get_sentence_spans(encoded)
        for window in split_into_windows(len(sentences), MAX_WINDOW_SPAN_COUNT, 0):
            features = compute_sentence_features(encoded, sentences[window.keep.start : window.keep.stop])
            sentence_windows.append(features | {"bounds": features["bounds"] + word_count})
        word_count += encoded.word_count
    generator = np.random.default_rng(rng.getrandbits(32))
    sequences = [np.array(ids) for _, encoded in pairs for ids in encoded.sequences]
    for sequence in sequences:
        is_ordinary = (sequence != tokenizer.opening) & (sequence != tokenizer.closing)
        sequence[is_ordinary & (generator.random(len(sequence)) < mask_rate)] = tokenizer.mask
    words = {name: np.concatenate([arrays[name] for arrays in word_arrays]) for name in word_arrays[0]}
    return Batch(
        [encoded for _, encoded in pairs], graphs, sequences, words, _stack_sentences(sentence_windows)
    )


def stack_padded(rows: Sequence[Arrays]) -> Arrays:
    """Stack the arrays of each name, padded to one shape. No span attends to padding."""
    stacked = {}
    for name in rows[0]:
        shape = np.max([row[name].shape for row in rows], 0)
        padding = _PADDING_LOGIT if name == "prior" else 0
        stacked[name] = np.full((len(rows), *shape), padding, rows[0][name].dtype)
        for index, row in enumerate(rows):
            stacked[name][index][tuple(map(slice, row[name].shape))] = row[name]
    return stacked


def _stack_sentences(windows: list[Arrays]) -> Arrays:
    width = max(len(window["bounds"]) for window in windows)
    breaks = [window.pop("word_breaks") for window in windows]
    sentences = [window.pop("word_sentences") + index * width for index, window in enumerate(windows)]
    return stack_padded(windows) | {
        "word_breaks": np.concatenate(breaks),
        "word_sentences": np.concatenate(sentences),
    }


def _tag_components(graph: GraphTarget, word_count: int) -> np.ndarray:
    if graph.is_derived:
        return np.full(word_count, UNKNOWN)
    tags = np.zeros(word_count, np.int64)
    for first, last in graph.spans:
        tags[first], tags[first + 1 : last], tags[last] = BEGIN, INSIDE, END
    return tags


def _has_known_parts(essay: Essay) -> bool:
    """Without stances, a graph does not tell claims from counterclaims."""
    return bool(essay.parts) or all(c.stance for c in essay.components if c.type == "claim")


def _label_parts(parts: Sequence[Part], encoded: EncodedEssay) -> Arrays:
    """Return each word's label, and whether it begins a segment. A second position gets no label."""
    labels, segments = np.zeros((2, encoded.word_count), np.int64)
    for number, part in enumerate(parts, 1):
        first, last = encoded.find_word_range(part.start, part.end)
        label = 1 + PART_TYPES.index(part.type)
        if label != POSITION_LABEL or POSITION_LABEL not in labels:
            labels[first : last + 1], segments[first : last + 1] = label, number
    return {"labels": labels, "begins": np.diff(segments, prepend=0) != 0}


def _create_target(spans: Sequence[tuple[int, int]], is_derived: bool) -> GraphTarget:
    count = len(spans)
    return GraphTarget(
        np.array(spans, np.int64).reshape(count, 2),
        np.zeros((count, 2 + count), bool),
        np.full(count, UNKNOWN, np.float32),
        np.full((count, count), UNKNOWN, np.float32),
        is_derived,
    )


def _build_graph_target(essay: Essay, encoded: EncodedEssay) -> GraphTarget:
    """Components that no tagging could give are left out."""
    components, previous_last = {}, -1
    for component in essay.components:
        first, last = encoded.find_word_range(component.start, component.end)
        if previous_last < first < last and encoded.paragraph[first] == encoded.paragraph[last]:
            components[first, last], previous_last = component, last
    target = _create_target(list(components), is_derived=False)
    indices = {component.id: index for index, component in enumerate(components.values())}
    for index, component in enumerate(components.values()):
        if component.type != "premise":
            target.choices[index, int(component.type == "claim")] = True
            target.against[index] = component.stance == "attack" if component.stance else UNKNOWN
    for relation in essay.relations:
        source, parent = indices.get(relation.source), indices.get(relation.target)
        if source is not None and parent is not None and not target.choices[source, :2].any():
            target.choices[source, 2 + parent] = True
            target.attacks[source, parent] = relation.type == "attack"
    return target


def _build_part_target(essay: Essay, encoded: EncodedEssay) -> GraphTarget:
    """Derive a graph from the parts. Any span may also be a premise of another span in its own part."""
    ranges = {part: encoded.find_word_range(part.start, part.end) for part in essay.parts}
    parts = [part for part, (first, last) in ranges.items() if first <= last and part.type != "lead"]
    target = _create_target([ranges[part] for part in parts], is_derived=True)
    types = np.array([part.type for part in parts], str)
    for index, parent in enumerate(link_parts(parts, analyze_layout(essay.text))):
        part_type, parents = types[index], target.choices[index, 2:]
        parents[index] = True
        if parent is not None:
            parents[parent], target.attacks[index, parent] = True, part_type == "rebuttal"
        elif part_type == "evidence":
            parents |= np.isin(types, ("position", "claim"))
        elif part_type in ("position", "conclusion"):
            target.choices[index, 0] = True
            parents |= types == "position"
        else:
            target.choices[index, 1], target.against[index] = True, part_type == "counterclaim"
    return target
