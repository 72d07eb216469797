"""Write a trained model as a model directory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors.numpy import save

from rhema.encoder.model_directory import ADAPTER_FILE, stage_model_directory, write_config
from rhema.training.common.backbone import Backbone, EncoderInput


@contextmanager
def write_model_directory(
    path: Path, task: str, backbone: Backbone, samples: Sequence[EncoderInput], settings: dict[str, Any]
) -> Iterator[Path]:
    """Yield a temporary directory for the task's heads and card, whose files then move to `path`.

    `samples` are some dozens of typical input sequences, from which the 8-bit ranges are read.
    """
    with stage_model_directory(path) as scratch:
        (scratch / ADAPTER_FILE).write_bytes(save(backbone.export_adapter(samples)))
        write_config(scratch, task, backbone.base, settings)
        yield scratch
