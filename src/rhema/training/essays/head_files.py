"""Write the essay heads as ONNX files with float16 weights, and load their weights again."""

import copy
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from rhema.argument.neural import PARTS_FILE, SPANS_FILE, TAGS_FILE
from rhema.encoder.bases import HIDDEN_SIZE
from rhema.training.essays.heads import HEAD_SIZE, EssayHeads

_FLOAT16_SUFFIX = ".float16"

#: For each input name: an example tensor, and its dynamic dimensions.
type ExampleInputs = dict[str, tuple[Tensor, dict]]


def export_heads(heads: EssayHeads, model_directory: Path) -> None:
    def create_indices(*shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.int64)

    span_count = torch.export.Dim("spans")
    by_word, by_span, by_pair = (
        {0: torch.export.Dim("words")},
        {0: span_count},
        {0: span_count, 1: span_count},
    )
    tagger_inputs = {"vectors": (torch.zeros(9, HIDDEN_SIZE), by_word), "role": (create_indices(9), by_word)}
    span_inputs = {
        "words": (torch.zeros(9, HEAD_SIZE), by_word),
        "bounds": (create_indices(5, 3), by_span),
        "places": (create_indices(5, 6), by_span),
        "pairs": (create_indices(5, 5, 4), by_pair),
        "prior": (torch.zeros(5, 5), by_pair),
    }
    _export_module(heads.tagger, tagger_inputs, model_directory / TAGS_FILE)
    _export_module(
        heads.linker, span_inputs | {"weight": (torch.zeros(5), by_span)}, model_directory / SPANS_FILE
    )
    if heads.part_tagger:
        word_inputs = {name: (create_indices(9), by_word) for name in ("word_breaks", "word_sentences")}
        _export_module(heads.part_tagger, span_inputs | word_inputs, model_directory / PARTS_FILE)


def load_heads(heads: EssayHeads, model_directory: Path) -> None:
    """Load the weights of each head that `model_directory` has. An older model has no part head."""
    modules: dict[str, nn.Module] = {TAGS_FILE: heads.tagger, SPANS_FILE: heads.linker}
    if heads.part_tagger and (model_directory / PARTS_FILE).exists():
        modules[PARTS_FILE] = heads.part_tagger
    for name, module in modules.items():
        stored = {
            tensor.name.removesuffix(_FLOAT16_SUFFIX): onnx.numpy_helper.to_array(tensor)
            for tensor in onnx.load(model_directory / name).graph.initializer
        }
        module.load_state_dict({key: torch.tensor(stored[key]) for key in module.state_dict()})


def _export_module(module: nn.Module, inputs: ExampleInputs, path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            copy.deepcopy(module).cpu().eval(),
            kwargs={name: example for name, (example, _) in inputs.items()},
            dynamic_shapes={name: shape for name, (_, shape) in inputs.items()},
            optimize=False,  # The weights keep their names, so training can continue from them.
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's metadata holds stack traces, with the paths of the machine that trained.
    for element in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del element.metadata_props[:]
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name, values = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, name + _FLOAT16_SUFFIX))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )
    onnx.save(model, path)
