import json

import pytest
import torch

import rhema
from rhema.argument.engine import load_engine
from rhema.encoder.model_directory import FORMAT_VERSION
from rhema.formats.graphs.brat_writer import write_brat
from rhema.training.common import loop

TEXTS = [
    "Our school should plant more trees. They give shade in the summer, so breaks are less tiring.",
    "Homework should be banned at weekends, because children need time to rest. Tired pupils learn less.",
    "The canteen should serve free fruit. Many come without breakfast, and hungry pupils cannot think.",
]


@pytest.mark.model
def test_a_model_trained_on_a_brat_folder_is_used_like_a_shipped_one(run, tmp_path):
    write_brat(list(rhema.parse_essays(TEXTS)), tmp_path / "brat")
    model = tmp_path / "model"
    trained = run("train", "essay", tmp_path / "brat", "-o", model, "--epochs", 1)
    assert trained.returncode == 0
    assert "components / relations" in trained.stderr
    assert json.loads((model / "model.json").read_text())["format"] == FORMAT_VERSION
    assert "2 essays" in (model / "CARD.md").read_text()
    assert all(b"site-packages" not in file.read_bytes() for file in model.iterdir())
    ours, shipped = rhema.parse_essay(TEXTS[0], model=model), rhema.parse_essay(TEXTS[0])
    assert ours.components[0].text == shipped.components[0].text == "Our school should plant more trees"
    assert ours.components != shipped.components


@pytest.mark.model
def test_training_from_parts_alone_can_add_a_part_head(run, tmp_path, monkeypatch):
    monkeypatch.setattr("rhema.training.essays.plans.MIN_PART_HEAD_ESSAY_COUNT", 2)
    with (tmp_path / "parts.jsonl").open("w") as file:
        for text in TEXTS:
            end = text.index(".") + 1
            parts = [
                {"type": "position", "start": 0, "end": end},
                {"type": "claim", "start": end + 1, "end": len(text)},
            ]
            print(json.dumps({"text": text, "language": "en", "parts": parts}), file=file)
    model = tmp_path / "model"
    trained = run("train", "essay", tmp_path / "parts.jsonl", "-o", model, "--epochs", 1)
    assert (trained.returncode, "dev: parts " in trained.stderr) == (0, True)
    assert load_engine("en", model=model).score(TEXTS[0]).parts


@pytest.mark.model
def test_too_few_essays_are_refused(run, tmp_path):
    write_brat([rhema.parse_essay(TEXTS[0])], tmp_path / "brat")
    result = run("train", "essay", tmp_path / "brat", "-o", tmp_path / "model")
    assert result.returncode == 2
    assert "at least two" in result.stderr


def fit(checkpoint, stop_at=None, run="a"):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(3, 1))
    inputs, seen = torch.randn(30, 3), []

    def loss(step):
        if step == stop_at:
            raise KeyboardInterrupt
        seen.append(step)
        return (model(inputs[step]) - 1).square().sum()

    loop.fit(model, range(30), loss, rate=0.05, checkpoint=checkpoint, run=run)
    return model[1].weight.tolist(), seen


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    checkpoint = tmp_path / "checkpoint.safetensors"
    unbroken, _ = fit(checkpoint)
    with pytest.raises(KeyboardInterrupt):
        fit(checkpoint, stop_at=17)
    with pytest.raises(rhema.ModelError, match="other data or settings"):
        fit(checkpoint, run="b")
    assert fit(checkpoint) == (unbroken, list(range(17, 30)))
    assert not checkpoint.exists()
