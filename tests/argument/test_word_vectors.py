import random

import numpy as np
import pytest

from rhema.argument.neural import iterate_word_vectors
from rhema.argument.neural.encoding import encode_essay
from rhema.encoder.bases import HIDDEN_SIZE, MDEBERTA, ROBERTA
from rhema.encoder.tokens import load_tokenizer


@pytest.mark.model
@pytest.mark.parametrize("base", [ROBERTA, MDEBERTA], ids=["roberta", "mdeberta"])
@pytest.mark.parametrize("seed", range(4))
def test_window_by_window_gives_the_vectors_of_the_whole(base, seed):
    rng = random.Random(seed)
    parts = ["cats ", "Schulhöfe ", "?!", ". ", ".\n\n", "\n\nA heading\n\n", "\u200b ", "😀", "qx" * 600]
    text = "".join(rng.choices(parts, [60, 20, 5, 9, 2, 1, 3, 2, 0.3], k=900))
    essay = encode_essay(text, load_tokenizer(base))
    states = [
        np.random.default_rng(seed).random((len(ids), HIDDEN_SIZE), np.float32) for ids in essay.sequences
    ]
    whole = np.concatenate([window[keep] for window, keep in zip(states, essay.kept_slices, strict=True)])
    words, vectors = zip(*iterate_word_vectors(essay, states), strict=True)
    assert len(states) > 2
    assert [index for part in words for index in range(part.start, part.stop)] == list(
        range(essay.word_count)
    )
    assert np.array_equal(np.concatenate(vectors), whole[essay.token_indices].mean(1))
