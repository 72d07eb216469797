import random
import shutil
import socket

import numpy as np
import pytest
import tokenizers
import torch
from transformers import AutoModel

import rhema
from rhema.encoder.bases import DEBERTA, MDEBERTA, ROBERTA
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.runtime import Encoder, map_parallel
from rhema.encoder.tokens import load_tokenizer, split_into_windows
from rhema.encoder.unigram import Unigram
from rhema.training.common.backbone import Backbone


@pytest.fixture
def text(examples):
    return (examples / "essay-en.txt").read_text("utf-8")


def error(found, expected):
    """The size of the difference, against how much the tokens differ from each other."""
    return np.sqrt(np.mean((found - expected) ** 2)) / (expected - expected.mean(0)).std()


@pytest.mark.parametrize("base", [ROBERTA, MDEBERTA], ids=["roberta", "mdeberta"])
@torch.no_grad()
@pytest.mark.model
def test_the_trainable_encoder_is_the_published_one(base, text):
    tokenizer = load_tokenizer(base)
    ids = tokenizer.single(tokenizer.split(text).ids)
    ours = Backbone(base, torch.float32)([ids[:9], ids])[1].cpu().numpy()
    base.file("config.json")
    published = AutoModel.from_pretrained(base.file("model.safetensors").parent, dtype=torch.float32)
    layers = published(torch.tensor([ids]), output_hidden_states=True).hidden_states
    expected = torch.cat([layers[-1][0, :1], layers[-2 if base.relative else -1][0, 1:]]).numpy()
    assert error(ours, expected) < 0.002


@pytest.mark.parametrize("name", ["essay-en", "essay-de", "answers-en", "answers-de"])
@torch.no_grad()
@pytest.mark.model
def test_the_graphs_stay_close_to_the_trainable_encoder(name, text, monkeypatch):
    model = open_neural_model(SHIPPED_MODELS_DIRECTORY / name)
    backbone, tokenizer = Backbone(model.base, torch.float32), load_tokenizer(model.base)
    backbone.load_adapter(model.path)
    sequences = [tokenizer.single(tokenizer.split(text).ids[:length]) for length in (150, 0)]
    expected = torch.cat(backbone(sequences)).cpu().numpy()
    for device, most in (("cpu", 0.12 if model.base == DEBERTA else 0.2), ("cpu-float", 0.002)):
        monkeypatch.setenv("RHEMA_DEVICE", device)
        assert error(np.concatenate(list(map(Encoder(model).encode, sequences))), expected) < most


@pytest.mark.parametrize("base", [DEBERTA, MDEBERTA], ids=["deberta", "mdeberta"])
@pytest.mark.model
def test_words_are_split_as_the_published_tokenizer_splits_them(base, examples):
    published = tokenizers.Tokenizer.from_file(str(base.file("tokenizer.json")))
    published.no_truncation()
    published.encode_special_tokens = True
    chance = random.Random(0)
    odd = [*" \t\n\xa0\u3000▁ab.ßﬁ½é\u0301😀中\u200b\x00…\U000e0001", "<0x00>", "a" * 41, *base.special]
    texts = ["".join(chance.choices(odd, k=chance.randrange(12))) for _ in range(1000)]
    ours = Unigram(base)
    for text in [*texts, *(path.read_text("utf-8") for path in examples.glob("essay-*.txt"))]:
        found, expected = ours.encode(text), published.encode(text, add_special_tokens=False)
        assert (found.ids, found.offsets) == (expected.ids, expected.offsets)
    assert [ours.id_of(token) for token in base.special] == list(map(published.token_to_id, base.special))


@pytest.mark.parametrize("base", [ROBERTA, MDEBERTA], ids=["roberta", "mdeberta"])
@pytest.mark.model
def test_typed_special_tokens_stay_text(base):
    tokenizer = load_tokenizer(base)
    ids = tokenizer.split("a " + " ".join(base.special) + " b \ud800").ids
    assert not {tokenizer.opening, tokenizer.closing, tokenizer.mask} & set(ids)


def test_windows_tile_any_length_with_context():
    chance = random.Random(0)
    for _ in range(500):
        size = chance.randrange(4, 60)
        length, overlap = chance.randrange(400), chance.randrange(size // 2 + 1)
        cuts = split_into_windows(length, size, overlap)
        assert [i for cut in cuts for i in cut.keep] == list(range(length))
        for cut in cuts:
            assert len(cut.read) <= size
            assert cut.read.start == 0 or cut.keep.start - cut.read.start >= overlap // 2
            assert cut.read.stop == length or cut.read.stop - cut.keep.stop >= overlap // 2


def test_parallel_is_lazy_and_keeps_the_order():
    source = iter(range(10**6))
    results = map_parallel(lambda n: -n, source)
    assert [next(results) for _ in range(50)] == [-n for n in range(50)]
    assert next(source) < 2000


@pytest.mark.model
def test_a_cached_model_makes_no_connection(run, tmp_path, monkeypatch, text):
    assert run("download").returncode == 0
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    unloaded = shutil.copytree(SHIPPED_MODELS_DIRECTORY / "essay-en", tmp_path / "model")
    assert rhema.parse_essay(text, model=unloaded).components
    assert not attempts


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("model.json", '{"format": 99}', "upgrade rhema"),
        ("model.json", "[", "not a rhema model"),
        ("adapter.safetensors", "cut short", "damaged"),
        ("heads.spans.onnx", "cut short", "damaged"),
    ],
)
@pytest.mark.model
def test_a_bad_model_folder_is_named(tmp_path, text, file, content, reason):
    folder = shutil.copytree(SHIPPED_MODELS_DIRECTORY / "essay-en", tmp_path / "model")
    (folder / file).write_text(content)
    with pytest.raises(rhema.ModelError, match=reason):
        rhema.parse_essay(text, model=folder)
