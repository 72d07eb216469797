import numpy as np
import pytest

from rhema.encoder.classic_model import read_classic_model, write_classic_model
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_model_directory, open_neural_model
from rhema.errors import ModelError
from rhema.linguistics import cache, pipelines


def get_annotations(doc):
    return [(t.text, t.idx, t.lemma_, t.tag_, t.dep_, t.head.i, str(t.morph), t.has_vector) for t in doc]


@pytest.mark.model
def test_parse_keeps_offsets_and_given_tokens():
    text = "Cats \ud83d sleep. Dogs bark."
    split, words, empty = pipelines.parse_texts([text, ("New York", "sleeps"), ""], "en")
    (whole,) = pipelines.parse_texts([text], "en", one_sentence=True)
    assert split[-2].idx == text.index("bark")
    assert (len(list(split.sents)), len(list(whole.sents))) == (2, 1)
    assert [token.text for token in words] == ["New York", "sleeps"]
    assert len(empty) == 0


@pytest.mark.model
def test_cached_parse_equals_fresh_parse(tmp_path, monkeypatch):
    monkeypatch.setenv("RHEMA_CACHE", str(tmp_path))
    texts = ["Der Hund schläft, weil er müde ist.", "", "Ja.", "Ja."]
    fresh = list(map(get_annotations, pipelines.parse_texts(texts, "de")))
    assert not list(tmp_path.iterdir())
    cache.parse_cached(texts, "de")
    monkeypatch.setattr(cache, "parse_texts", None)
    assert list(map(get_annotations, cache.parse_cached(texts, "de"))) == fresh


@pytest.mark.parametrize(
    ("missing", "command"),
    [("sklearn", "--extra classic"), ("de_core_news_md", "spacy download de_core_news_md")],
)
def test_missing_dependency_is_reported_with_command(monkeypatch, missing, command):
    monkeypatch.setattr(pipelines, "find_spec", lambda name: name != missing)
    with pytest.raises(ModelError, match=command):
        pipelines.require_classic_dependencies("de")


def test_classic_model_round_trip(tmp_path):
    weights = np.arange(6.0).reshape(2, 3).T
    parts = {"settings": {"k": 3}, "arrays": {"w": weights}, "tables": {"names": ["ä"]}, "card": "# Card"}
    write_classic_model(tmp_path, "essay", **parts)
    model = open_model_directory(tmp_path, "essay", "classic")
    arrays, tables = read_classic_model(model)
    assert (model.settings, arrays["w"].tolist(), tables) == ({"k": 3}, weights.tolist(), {"names": ["ä"]})
    with pytest.raises(ModelError):
        open_neural_model(tmp_path)
    with pytest.raises(ModelError):
        open_model_directory(SHIPPED_MODELS_DIRECTORY / "essay-en", "essay", "classic")
    with pytest.raises(ModelError, match="another directory"):
        write_classic_model(tmp_path, "focus", **parts)
    (tmp_path / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(ModelError, match="damaged"):
        read_classic_model(model)
