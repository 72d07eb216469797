"""Where an encoder runs, and at which precision. Each candidate is tested on a tiny graph first."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from rhema.encoder.cache import PROBE_SIZE, prepare_probe_graph
from rhema.errors import ModelError

if TYPE_CHECKING:
    from rhema.encoder.graph_builder import Precision

CPU = "CPUExecutionProvider"
#: Only these are ever asked for. onnxruntime lists others too, and one of them calls a remote service.
GPU_PROVIDERS = (
    "CUDAExecutionProvider",
    "MIGraphXExecutionProvider",
    "ROCMExecutionProvider",
    "DmlExecutionProvider",
)


@dataclass(frozen=True)
class Device:
    provider: str
    numbers: Precision


def open_session(graph: Path, provider: str = CPU) -> onnxruntime.InferenceSession:
    """Open an ONNX graph for single-threaded calls, which several threads may make at once on a CPU."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    if provider == CPU:
        # The optimiser would fuse each sum with its layer norm, into a kernel that is eight times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(graph, options, providers=[provider], enable_fallback=False)
    except Exception as error:  # The runtime's errors share no narrower base.
        raise ModelError("cache.model_damaged", path=graph, cause=type(error).__name__) from error


def select_device() -> Device:
    """Return a GPU that works, or else the CPU. RHEMA_DEVICE may ask for the CPU."""
    requested = os.environ.get("RHEMA_DEVICE", "").strip().lower()
    if requested not in ("", "cpu", "cpu-float"):
        raise ModelError("cache.unknown_device", value=requested)
    if requested == "cpu-float":
        return Device(CPU, "float32")
    available = () if requested else onnxruntime.get_available_providers()
    gpus = (Device(provider, "float32") for provider in GPU_PROVIDERS if provider in available)
    return next(filter(_passes_probe, gpus), None) or select_cpu_device()


def select_cpu_device() -> Device:
    """On x86 without VNNI, a pair of products with signed weights saturates at 16 bits."""
    fastest = Device(CPU, "int8")
    return fastest if _passes_probe(fastest) else Device(CPU, "uint8")


@cache
def _passes_probe(device: Device) -> bool:
    graph = prepare_probe_graph(device.numbers)
    try:
        session = open_session(graph, device.provider)
        (sums,) = session.run(None, {"x": np.ones((PROBE_SIZE, PROBE_SIZE), np.float32)})
    except Exception:
        if device.provider == CPU:
            raise
        return False
    # Without its driver, a provider is dropped rather than refused.
    return device.provider in session.get_providers() and np.allclose(sums, PROBE_SIZE, rtol=0.01)
