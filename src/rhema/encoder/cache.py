"""Prepared files on disk. Each is built under a lock, verified at every start, and rebuilt if damaged."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rhema.directories import get_cache_directory
from rhema.encoder.download import compute_checksum
from rhema.encoder.model_directory import ADAPTER_FILE, NeuralModelDirectory
from rhema.encoder.sequences import SHARED_PREFIX_SETTING
from rhema.encoder.weights import Weights
from rhema.errors import ModelError
from rhema.i18n import Message

if TYPE_CHECKING:
    from rhema.encoder.graph_builder import GraphBuilder, Precision

log = logging.getLogger(__name__)

#: The row count and the column count of a probe graph's input.
PROBE_SIZE = 64
_GRAPH_SOURCES = ("graph.py", "graph_builder.py", "weights.py")


def prepare_encoder_graph(model: NeuralModelDirectory, precision: Precision) -> Path:
    """Return the path of the model's graph, downloading and building what is missing."""
    adapter_path = model.path / ADAPTER_FILE
    has_shared_prefix = bool(model.settings.get(SHARED_PREFIX_SETTING))

    def build_graph() -> GraphBuilder:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        log.info(Message("cache.preparing", model=model.path.name))
        try:
            if has_shared_prefix:
                from rhema.encoder.prefix_graph import build_prefix_graph

                return build_prefix_graph(Weights(model.base), load_file(adapter_path), precision)
            from rhema.encoder.graph import build_encoder_graph

            return build_encoder_graph(Weights(model.base), load_file(adapter_path), precision)
        except (SafetensorError, KeyError) as error:
            raise ModelError("cache.model_damaged", path=adapter_path, cause=str(error)) from error

    sources = [*_GRAPH_SOURCES, "prefix_graph.py"] if has_shared_prefix else _GRAPH_SOURCES
    inputs = model.base.revision.encode(), adapter_path.read_bytes()
    return _prepare_graph(get_cache_path(f"{precision}.onnx", sources, *inputs), build_graph)


def prepare_probe_graph(precision: Precision) -> Path:
    """Return the path of a tiny graph that sums the rows of its input, for testing a device."""

    def build_graph() -> GraphBuilder:
        from rhema.encoder.graph import build_probe_graph

        return build_probe_graph(PROBE_SIZE, precision)

    return _prepare_graph(get_cache_path(f"{precision}.onnx", _GRAPH_SOURCES), build_graph)


def _prepare_graph(path: Path, build_graph: Callable[[], GraphBuilder]) -> Path:
    data_path = path.with_suffix(".data")

    def write_graph(stream: BinaryIO) -> None:
        graph = build_graph()
        with _open_replacement(data_path) as data_stream:
            graph.write(stream, data_stream, data_path.name)

    return ensure_cached(path, write_graph, data_path)


def get_cache_path(name: str, source_names: Iterable[str], *inputs: bytes) -> Path:
    """The source files that build a file are part of its key, so an upgrade never loads a stale one."""
    sources = [Path(__file__).with_name(source_name).read_bytes() for source_name in source_names]
    return get_cache_directory() / f"{hashlib.sha256(b''.join([*inputs, *sources])).hexdigest()[:20]}-{name}"


def ensure_cached(path: Path, write: Callable[[BinaryIO], None], *companion_paths: Path) -> Path:
    """Call `write`, unless `path` and the `companion_paths` that it also writes match their checksums."""
    paths, checksum_path = [path, *companion_paths], path.with_suffix(".xxh3")
    if _is_intact(paths, checksum_path):
        return path
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not _is_intact(paths, checksum_path):
                if checksum_path.exists() and path.exists():
                    log.warning(Message("cache.prepared_damaged", path=path))
                with _open_replacement(path) as stream:
                    write(stream)
                checksum_path.write_bytes(_compute_checksums(paths))
    except OSError as error:
        raise ModelError("cache.not_writable", path=path.parent, cause=str(error)) from error
    return path


def _compute_checksums(paths: Sequence[Path]) -> bytes:
    return " ".join(map(compute_checksum, paths)).encode()


def _is_intact(paths: Sequence[Path], checksum_path: Path) -> bool:
    try:
        return checksum_path.read_bytes() == _compute_checksums(paths)
    except OSError:
        return False


@contextmanager
def _open_replacement(path: Path) -> Iterator[BinaryIO]:
    partial_path = path.with_name(f"{path.name}.partial")
    try:
        with partial_path.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial_path.replace(path)
    finally:
        partial_path.unlink(missing_ok=True)
