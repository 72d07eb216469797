import json
import shutil

import numpy as np
import pytest
import torch

from rhema.answer_model.inputs import plan_passes
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.prefix_runtime import PrefixEncoder
from rhema.training.common.backbone import Backbone

pytestmark = pytest.mark.model

QUESTION, ANSWER = "Why does a puddle shrink?", "the sun heats it"
HYPOTHESES = ["The water evaporates.", "It soaks into the ground."]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = shutil.copytree(
        SHIPPED_MODELS_DIRECTORY / "answers-en", tmp_path_factory.mktemp("prefix") / "model"
    )
    config = json.loads((path / "model.json").read_text())
    (path / "model.json").write_text(json.dumps(config | {"format": 2, "settings": {"shared_prefix": True}}))
    return open_neural_model(path)


@pytest.fixture(scope="module")
def encoder(model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RHEMA_DEVICE", "cpu-float")
        return PrefixEncoder(model)


def plan_pass(encoder, hypotheses, answer=ANSWER, context=""):
    (encoder_pass,) = plan_passes(encoder.tokenizer, QUESTION, answer, hypotheses, context).passes
    return encoder_pass


@torch.no_grad()
def test_a_cached_prefix_gives_the_states_of_one_masked_pass(model, encoder):
    backbone = Backbone(model.base, torch.float32)
    backbone.load_adapter(model.path)
    for context in ("", "It rained all night, and the yard was wet. " * 28):
        for answer in (ANSWER, "it dries"):
            sequence = plan_pass(encoder, HYPOTHESES, answer, context).sequence
            expected = backbone([sequence])[0][sequence.prefix_length :].cpu().numpy()
            np.testing.assert_allclose(encoder.encode_segments(sequence), expected, atol=0.005)


def test_a_hypothesis_does_not_depend_on_the_others(encoder):
    states = []
    for hypotheses in (HYPOTHESES, HYPOTHESES[1:]):
        encoder_pass = plan_pass(encoder, hypotheses)
        branch = encoder_pass.branches[-1]
        states.append(encoder.encode_segments(encoder_pass.sequence)[branch.summary_row : branch.rows.stop])
    np.testing.assert_allclose(*states, atol=0.005)
