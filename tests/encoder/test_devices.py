import os
import platform
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import onnxruntime
import pytest

import rhema
from rhema.encoder import devices, runtime
from rhema.encoder.cache import prepare_probe_graph
from rhema.encoder.devices import CPU, Device, select_cpu_device, select_device
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.runtime import Encoder
from rhema.encoder.tokens import load_tokenizer

CUDA = "CUDAExecutionProvider"
IDS = [0, 133, 1441, 16, 205, 4, 2]


@pytest.fixture
def offer_providers(monkeypatch):
    """Let onnxruntime list these providers. Given `works`, the CPU stands in for them while that holds."""
    monkeypatch.delenv("RHEMA_DEVICE", raising=False)
    real, requested = onnxruntime.InferenceSession, []

    def offer_providers(*providers, works=None):
        class Session(real):
            def __init__(self, graph, options, providers, **rest):
                requested.extend(providers)
                self.requested = providers
                super().__init__(graph, options, [CPU] if works else providers, **rest)

            def get_providers(self):
                return self.requested if works else super().get_providers()

            def run(self, *arguments):
                if works and self.requested != [CPU] and not works():
                    raise RuntimeError("out of memory")
                return super().run(*arguments)

        monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [*providers, CPU])
        return requested

    devices._passes_probe.cache_clear()
    yield offer_providers
    devices._passes_probe.cache_clear()


@pytest.mark.model
def test_remote_provider_is_never_requested(offer_providers):
    requested = offer_providers("AzureExecutionProvider", works=lambda: True)
    Encoder(open_neural_model(SHIPPED_MODELS_DIRECTORY / "essay-en")).encode(IDS)
    assert set(requested) == {CPU}


@pytest.mark.skipif(CUDA in onnxruntime.get_available_providers(), reason="needs a build without CUDA")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_gpu_without_driver_falls_back_to_cpu(offer_providers, capfd):
    requested = offer_providers(CUDA)
    assert select_device() == select_cpu_device()
    assert CUDA in requested
    assert not capfd.readouterr().out


def test_gpu_uses_float32_unless_cpu_is_requested(offer_providers, monkeypatch):
    offer_providers(CUDA, works=lambda: True)
    assert select_device() == Device(CUDA, "float32")
    monkeypatch.setenv("RHEMA_DEVICE", "CPU")
    assert select_device() == select_cpu_device()
    monkeypatch.setenv("RHEMA_DEVICE", "tpu")
    with pytest.raises(rhema.ModelError) as error:
        select_device()
    assert error.value.code == "cache.unknown_device"


@pytest.mark.model
def test_cpu_takes_over_from_failed_gpu(offer_providers, monkeypatch):
    warnings, failed = [], []
    monkeypatch.setattr(runtime.log, "warning", lambda *arguments: warnings.append(arguments))
    offer_providers(CUDA, works=lambda: not failed)
    encoder = Encoder(open_neural_model(SHIPPED_MODELS_DIRECTORY / "essay-en"))
    before = encoder.encode(IDS)
    failed.append(True)
    for _ in range(2):
        assert 0 < np.abs(encoder.encode(IDS) - before).mean() < 0.2 * np.abs(before).mean()
    assert len(warnings) == 1


@pytest.mark.model
@pytest.mark.parametrize("name", ["essay-en", "answers-de"])
def test_uint8_states_are_close_to_float32(name, monkeypatch):
    """Float32 is the reference, as on a CPU without VNNI the selected precision is uint8 itself."""
    model = open_neural_model(SHIPPED_MODELS_DIRECTORY / name)
    ids = load_tokenizer(model.base).split("Schools should start later, because pupils need sleep.").ids
    states = []
    for precision in ("float32", "uint8"):
        monkeypatch.setattr(runtime, "select_device", partial(Device, CPU, precision))
        encoder = Encoder(model)
        states.append(encoder.encode(encoder.tokenizer.single(ids)))
    expected, actual = states
    assert 0 < np.abs(actual - expected).mean() < 0.2 * np.abs(expected).mean()


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user on x86-64"
)
@pytest.mark.model
def test_cpu_without_vnni_selects_uint8():
    for precision in ("int8", "uint8"):
        prepare_probe_graph(precision)
    code = (
        "from rhema.encoder.devices import _passes_probe, select_cpu_device;"
        "print(select_cpu_device().numbers, _passes_probe(select_cpu_device()))"
    )
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", code]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "uint8 True\n"


def test_onnxruntime_writes_no_telemetry(tmp_path):
    """With its telemetry on, it writes a device id and a queue of events below the home folder."""
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HOME": str(tmp_path)}
    code = "import rhema.argument.parse, onnxruntime; onnxruntime.disable_telemetry_events()"
    subprocess.run([sys.executable, "-B", "-c", code], env=environment, check=True)
    assert not list(tmp_path.iterdir())
