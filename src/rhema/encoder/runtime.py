"""Hidden states from a prepared encoder.

Each call reads one sequence on one thread, and the cores take a call each. That needs no padding, is faster
than batches, and makes a result independent of its neighbours.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, Semaphore

import numpy as np

from rhema.encoder.bases import MAX_SEQUENCE_LENGTH
from rhema.encoder.cache import prepare_encoder_graph
from rhema.encoder.devices import CPU, open_session, select_cpu_device, select_device
from rhema.encoder.model_directory import (
    CONFIG_FILE,
    SHIPPED_MODELS_DIRECTORY,
    NeuralModelDirectory,
    open_model_directory,
)
from rhema.encoder.tokens import load_tokenizer
from rhema.encoder.weights import Weights

log = logging.getLogger(__name__)


class Encoder:
    def __init__(self, model: NeuralModelDirectory) -> None:
        self._model, self._weights = model, Weights(model.base)
        self.tokenizer = load_tokenizer(model.base)
        self._gpu_lock, self._call_slots = Lock(), Semaphore(get_thread_count())
        self._gpu = None
        device = select_device()
        graph = prepare_encoder_graph(model, device.numbers)
        if device.provider == CPU:
            self._cpu = open_session(graph)
        else:
            with self._fall_back_to_cpu():
                self._gpu = open_session(graph, device.provider)

    def encode(self, ids: Sequence[int]) -> np.ndarray:
        """Return a vector for each token. Longer sequences go through `split_into_windows` first."""
        if len(ids) > MAX_SEQUENCE_LENGTH:
            raise ValueError(f"{len(ids)} tokens do not fit a window of {MAX_SEQUENCE_LENGTH}")
        return self._run({"x": self._weights.embed(ids)[None]})[0][0]

    def _run(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        with self._gpu_lock:  # DirectML takes one call at a time.
            if self._gpu:
                with self._fall_back_to_cpu():
                    return self._gpu.run(None, inputs)
        with self._call_slots:  # Long texts have threads of their own, and each call in flight takes memory.
            return self._cpu.run(None, inputs)

    @contextmanager
    def _fall_back_to_cpu(self) -> Iterator[None]:
        """If the GPU fails, as it does when its memory is full, go on with the CPU."""
        try:
            yield
        except Exception as error:  # The runtime's errors share no narrower base.
            log.warning("The GPU failed, so the CPU is used: %s", error.__cause__ or error)
            self._cpu = open_session(prepare_encoder_graph(self._model, select_cpu_device().numbers))
            self._gpu = None


def prepare_models(path: Path | None = None) -> None:
    """Make a model, or else all the shipped ones, ready for use without a connection."""
    for folder in (
        [path]
        if path
        else sorted(config.parent for config in SHIPPED_MODELS_DIRECTORY.glob(f"*/{CONFIG_FILE}"))
    ):
        if isinstance(model := open_model_directory(folder), NeuralModelDirectory):
            for name in ("model.safetensors", "tokenizer.json"):
                model.base.file(name)
            load_tokenizer(model.base)
            prepare_encoder_graph(model, select_device().numbers)


def get_thread_count() -> int:
    """Return RHEMA_THREADS, or else the number of cores that this process may run on."""
    configured = os.environ.get("RHEMA_THREADS", "")
    return int(configured) if configured.isdecimal() and int(configured) else os.process_cpu_count() or 1


def map_parallel[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map on all cores, lazily and in order, with a bounded read-ahead."""
    thread_count = get_thread_count()
    with ThreadPoolExecutor(thread_count) as executor:
        yield from executor.map(function, items, buffersize=4 * thread_count)
