"""The batched losses and heads agree with what the engine computes for one essay."""

import math

import numpy as np
import pytest
import torch

from rhema.argument.neural import PARTS_FILE
from rhema.argument.neural.component_crf import BEGIN, END, INSIDE, OUTSIDE, build_component_lattice
from rhema.argument.neural.part_crf import LABEL_COUNT, find_part_spans
from rhema.training.essays.examples import UNKNOWN, stack_padded
from rhema.training.essays.head_files import export_heads, load_heads
from rhema.training.essays.heads import HEAD_SIZE, EssayHeads, to_tensors
from rhema.training.essays.loss import compute_component_loss, compute_part_loss


def test_part_loss_is_the_sum_over_labelled_essays():
    """Each essay is one part, so its likelihood is that span's probability."""
    rng = np.random.default_rng(0)
    logits, transitions = rng.normal(size=(12, 2, LABEL_COUNT)), rng.normal(size=(LABEL_COUNT, LABEL_COUNT))
    starts = np.arange(12) % 4 == 0
    words = {"labels": np.repeat([2, 5, 2], 4), "begins": starts, "is_first": starts}
    words["has_labels"] = np.repeat([True, False, True], 4)
    expected = -sum(math.log(find_part_spans(logits[i : i + 4], transitions, 1e-15)[0, 3, 2]) for i in (0, 8))
    tensors = to_tensors({"logits": logits, "transitions": transitions})
    assert compute_part_loss(*tensors.values(), to_tensors(words)).item() == pytest.approx(expected)


def test_component_loss_skips_essays_without_a_graph():
    logits, tags = np.random.default_rng(0).normal(size=(7, 4)), [OUTSIDE, BEGIN, INSIDE, END]
    words = {"tags": np.array([UNKNOWN] * 3 + tags), "ends_paragraph": np.isin(np.arange(7), [2, 6])}
    expected = -np.log(build_component_lattice(logits[3:], np.zeros(4)).weights[range(4), tags]).sum()
    loss = compute_component_loss(to_tensors({"logits": logits})["logits"], to_tensors(words))
    assert loss.item() == pytest.approx(expected)


def create_span_features(span_count, rng):
    return {
        "bounds": np.sort(rng.integers(20, size=(span_count, 3))),
        "places": rng.integers(32, size=(span_count, 6)),
        "pairs": rng.integers(64, size=(span_count, span_count, 4)),
        "prior": -rng.random((span_count, span_count), np.float32),
        "weight": rng.random(span_count, np.float32),
    }


@torch.no_grad()
def test_padding_does_not_change_the_linker_output():
    rng, linker, words = np.random.default_rng(0), EssayHeads(False).linker.eval(), torch.randn(20, HEAD_SIZE)
    short, long = create_span_features(3, rng), create_span_features(6, rng)
    choices, against, _ = linker(words, **to_tensors(stack_padded([short, long])))
    expected_choices, expected_against, _ = linker(words, **to_tensors(short))
    torch.testing.assert_close((choices[0, :3, :5], against[0, :3]), (expected_choices, expected_against))


@pytest.mark.model
@torch.no_grad()
def test_exported_part_head_matches_its_source(tmp_path):
    import onnxruntime

    rng, heads = np.random.default_rng(0), EssayHeads(True).eval()
    export_heads(heads, tmp_path)
    load_heads(heads, tmp_path)  # The weights are now rounded to float16.
    inputs = create_span_features(7, rng) | {"words": rng.random((20, HEAD_SIZE), np.float32)}
    inputs |= {"word_breaks": rng.integers(9, size=20), "word_sentences": rng.integers(7, size=20)}
    del inputs["weight"]
    exported = onnxruntime.InferenceSession(tmp_path / PARTS_FILE).run(None, inputs)
    for actual, expected in zip(exported, heads.as_functions().parts(inputs), strict=True):
        assert actual == pytest.approx(expected, abs=1e-4)
