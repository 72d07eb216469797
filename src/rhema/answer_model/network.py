"""An answers model: one encoder, with heads for labels, criteria, evidence, focus and coverage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from rhema.answer_model.inputs import Branch, EncoderPass, get_token_ranges, plan_passes
from rhema.encoder.model_directory import CONFIG_FILE, NeuralModelDirectory, open_neural_model
from rhema.encoder.prefix_runtime import PrefixEncoder
from rhema.encoder.runtime import Encoder
from rhema.encoder.sequences import SHARED_PREFIX_SETTING
from rhema.encoder.tokens import Tokens, Window
from rhema.errors import ModelError
from rhema.text.spans import Span
from rhema.text.word_masks import decode_focus_mask
from rhema.text.words import find_words

TASK = "answers"
HEADS_FILE = "heads.safetensors"
#: The classes of the criterion head.
MET, ABSENT, CONTRADICTED = range(3)

#: Above 0, as words outside the focus are rare and so count for more.
FOCUS_LOGIT_THRESHOLD = 0.3

type Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class HypothesisScores:
    """The heads' output for one hypothesis, read as a whole reference and as a single criterion."""

    #: Probabilities in the order of `LABELS`.
    labels: Floats
    #: Probabilities of `MET`, `ABSENT` and `CONTRADICTED`.
    verdicts: Floats
    #: For each word of the answer, the logit that it is evidence.
    evidence: Floats
    tokens: Tokens
    #: For each of `tokens`, the logit that the answer covers it.
    coverage: Floats
    vector: Floats


@dataclass(frozen=True, eq=False)
class AnswerScores:
    """The heads' uncalibrated output for an answer."""

    words: list[Span]
    #: The logit that the answer has a focus, and for each word, that it is in the focus if there is one.
    addressed: float
    focus: Floats
    hypotheses: list[HypothesisScores]
    vector: Floats
    whole: bool

    @cached_property
    def focus_mask(self) -> list[bool]:
        if self.addressed <= 0:
            return [False] * len(self.words)
        return decode_focus_mask(self.words, (self.focus - FOCUS_LOGIT_THRESHOLD).tolist())


@dataclass
class _HypothesisOutputs:
    """Collects a hypothesis's outputs over the passes. Probabilities are kept by the hypothesis's window."""

    evidence: Floats
    coverage: Floats
    labels: dict[Window, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    verdicts: dict[Window, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    vectors: list[Floats] = field(default_factory=list)


class AnswerNetwork:
    def __init__(self, model: NeuralModelDirectory) -> None:
        self.settings, self.base = model.settings, model.base
        try:
            self._heads = {
                name: a.astype(np.float32) for name, a in load_file(model.path / HEADS_FILE).items()
            }
        except (OSError, SafetensorError) as error:
            raise ModelError("model_directory.damaged_file", path=model.path / HEADS_FILE) from error
        self.shared_prefix = bool(model.settings.get(SHARED_PREFIX_SETTING))
        self._encoder = PrefixEncoder(model) if self.shared_prefix else Encoder(model)

    def score(
        self, question: str, answer: str, hypotheses: Sequence[str] = (), context: str = ""
    ) -> AnswerScores:
        plan = plan_passes(self._encoder.tokenizer, question, answer, hypotheses, context, self.shared_prefix)
        focus, addressed, vectors = _create_logits(plan.answer), -np.inf, []
        outputs = [
            _HypothesisOutputs(_create_logits(plan.answer), _create_logits(h)) for h in plan.hypotheses
        ]
        for encoder_pass in plan.passes:
            states = self._encode(encoder_pass)
            answer_states = states[encoder_pass.answer_rows]
            features = np.concatenate([self._pool_summary(states[0]), _average_rows(answer_states)])
            window_addressed = float(self._apply_head("addressed", features)[0])
            logits = self._apply_head("focus", answer_states)[:, 0]
            # One window of a long answer may address the question while another does not.
            logits = logits if window_addressed > 0 else logits.clip(max=window_addressed)
            _raise_logits(focus, logits, encoder_pass.answer_window)
            addressed = max(addressed, window_addressed)
            vectors.append(states[0].copy())
            for branch in encoder_pass.branches:
                self._score_branch(states, encoder_pass, branch, outputs[branch.source.hypothesis_index])
        words = find_words(answer)
        word_ranges = get_token_ranges(plan.answer, words)
        scores = [
            HypothesisScores(
                _join_reference_windows(
                    np.array([_join_answer_windows(np.array(r)) for r in output.labels.values()])
                ),
                _join_verdicts(list(output.verdicts.values())),
                average_ranges(output.evidence, word_ranges),
                tokens,
                output.coverage,
                np.mean(output.vectors, axis=0),
            )
            for tokens, output in zip(plan.hypotheses, outputs, strict=True)
        ]
        return AnswerScores(
            words, addressed, average_ranges(focus, word_ranges), scores, np.mean(vectors, axis=0), plan.whole
        )

    def _encode(self, encoder_pass: EncoderPass) -> Floats:
        if isinstance(self._encoder, PrefixEncoder):
            return self._encoder.encode_segments(encoder_pass.sequence)
        return self._encoder.encode(encoder_pass.sequence.ids)

    def _score_branch(
        self, states: Floats, encoder_pass: EncoderPass, branch: Branch, output: _HypothesisOutputs
    ) -> None:
        answer, hypothesis, summary = (
            states[encoder_pass.answer_rows],
            states[branch.rows],
            states[branch.summary_row],
        )
        features = np.concatenate(
            [self._pool_summary(summary), _average_rows(answer), _average_rows(hypothesis)]
        )
        labels, window = softmax(self._apply_head("label", features)), branch.source.window
        if self.shared_prefix:
            verdicts = softmax(self._apply_head("criterion", features))
            evidence = np.einsum(
                "ti,i", self._apply_head("evidence_key", answer), self._apply_head("evidence_query", features)
            )
        else:  # A model with full attention has neither head.
            met = compute_expected_score(labels)
            verdicts = np.array([met, 1 - met - labels[2], labels[2]])
            evidence = self._apply_head("focus", answer)[:, 0]
        output.labels[window].append(labels)
        output.verdicts[window].append(verdicts)
        output.vectors.append(summary.copy())
        _raise_logits(output.evidence, evidence, encoder_pass.answer_window)
        _raise_logits(output.coverage, self._apply_head("covered", hypothesis)[:, 0], window)

    def _apply_head(self, name: str, states: Floats) -> Floats:
        # Not `@`: BLAS would wake threads of its own, which then spin on the cores that the encoder needs.
        return np.einsum("...i,oi", states, self._heads[f"{name}.weight"]) + self._heads[f"{name}.bias"]

    def _pool_summary(self, state: Floats) -> Floats:
        x = self._apply_head("pooler", state)
        return x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))  # GELU


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    return weights


def compute_expected_score(labels: Floats) -> Floats:
    """Return the expected share of the points, for probabilities in the order of `LABELS`."""
    return labels[..., :2] @ np.array([1, 0.5], np.float32)


def average_ranges(logits: Floats, ranges: NDArray[np.intp]) -> Floats:
    """Return the mean of `logits` in each range, or 0 for an empty range."""
    sums = np.concatenate([[0], logits.clip(min=-100).cumsum(dtype=np.float64)])
    start, stop = ranges.T
    return ((sums[stop] - sums[start]) / np.maximum(stop - start, 1)).astype(np.float32)


def _average_rows(states: Floats) -> Floats:
    return states.sum(0) / max(1, len(states))


def _create_logits(tokens: Tokens) -> Floats:
    return np.full(len(tokens.ids), -np.inf, np.float32)


def _raise_logits(maxima: Floats, logits: Floats, window: Window) -> None:
    """Raise the `maxima` of the tokens that `window` keeps to that window's `logits`."""
    kept = maxima[window.keep.start : window.keep.stop]
    np.maximum(kept, logits[window.keep.start - window.read.start :][: len(kept)], out=kept)


def _join_answer_windows(probabilities: Floats) -> Floats:
    """The best window counts, unless another contradicts. Column 2 is the contradiction in both heads."""
    is_labels = probabilities.shape[1] > 3
    best = int((compute_expected_score(probabilities) if is_labels else probabilities[:, MET]).argmax())
    contradiction = np.delete(probabilities[:, CONTRADICTED], best).max(initial=0)
    joined = probabilities[best] * (1 - contradiction)
    joined[CONTRADICTED] += contradiction
    return joined


def _join_reference_windows(labels: Floats) -> Floats:
    """An answer that meets only some windows of a reference is partial."""
    joined = labels.min(0)
    joined[2:] = labels[compute_expected_score(labels).argmax(), 2:]
    joined[1] = max(0, 1 - joined[0] - joined[2:].sum())
    return joined / joined.sum()


def _join_verdicts(windows: Sequence[Sequence[Floats]]) -> Floats:
    """A statement is met as far as its least met window is."""
    return min((_join_answer_windows(np.array(rows)) for rows in windows), key=lambda verdicts: verdicts[MET])


_load_lock = Lock()


def load_network(model: Path) -> AnswerNetwork:
    """Return the network of a model directory. It is loaded again only if it has changed."""
    path = Path(model).resolve()
    config = path / CONFIG_FILE
    with _load_lock:
        return _load_network(path, config.stat().st_mtime_ns if config.is_file() else 0)


@lru_cache(maxsize=2)
def _load_network(path: Path, _modification_time: int) -> AnswerNetwork:
    return AnswerNetwork(open_neural_model(path, TASK))
