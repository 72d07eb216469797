"""An ONNX graph under construction, whose matrix products are in 8 bits or in float."""

from collections.abc import Sequence
from typing import Any, BinaryIO, Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper

#: How weights are stored. Signed bytes are fastest, unsigned ones cannot overflow, and a GPU takes floats.
Precision = Literal["int8", "uint8", "float32"]

_RUNTIME_OPS = {"FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
#: Arrays of this many bytes go to a file of their own, at offsets that every system can map into memory.
_PAGE_BYTES = 2**16


class GraphBuilder:
    """The first input is `x`. The first output is the last operation's result, of the same shape."""

    def __init__(self, shape: Sequence[int | str], precision: Precision) -> None:
        self._shape, self._precision = shape, precision
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, np.ndarray] = {}
        self._inputs = [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)]
        self._outputs: list[onnx.ValueInfoProto] = []
        self._quantised: dict[str, list[str]] = {}

    def add_input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def add_output(self, value: str) -> None:
        self._outputs.append(helper.make_tensor_value_info(value, onnx.TensorProto.FLOAT, None))

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operation on named values and on constants, and return the name of its result."""
        name = f"v{len(self._nodes)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPS else ""
        sources = [source if isinstance(source, str) else self._add_constant(source) for source in inputs]
        self._nodes.append(helper.make_node(kind, sources, [name], domain=domain, **attributes))
        return name

    def multiply(self, x: str, matrix: np.ndarray, *bias: np.ndarray) -> str:
        if self._precision == "float32":
            result = self.op("MatMul", x, matrix)
            return self.op("Add", result, *bias) if bias else result
        step = np.abs(matrix).max(0).clip(1e-8) / 127
        return self._multiply_integers(x, self._round_weights(matrix / step), step, *bias)

    def multiply_columns(
        self, x: str, tables: np.ndarray, start: str, stop: str, in_float: bool = False
    ) -> str:
        """Multiply a stack of matrices with the columns `start` to `stop` of a stack of tables."""
        if in_float or self._precision == "float32":
            return self.op("MatMul", x, self.op("Slice", tables, start, stop, [2]))
        step = np.abs(tables).max(2, keepdims=True).clip(1e-8) / 127
        columns = self.op("Slice", self._round_weights(tables / step), start, stop, [2])
        return self._multiply_integers(self.op("Mul", x, step.transpose(0, 2, 1)), columns, np.float32(1))

    def write(self, graph: BinaryIO, arrays: BinaryIO, arrays_name: str) -> None:
        """Write the graph, and apart from it the large arrays, which then load without a copy."""
        tensors = [numpy_helper.from_array(array, name) for name, array in self._constants.items()]
        for tensor in tensors:
            if len(data := tensor.raw_data) >= _PAGE_BYTES:
                offset = arrays.seek(arrays.tell() + -arrays.tell() % _PAGE_BYTES)
                onnx.external_data_helper.set_external_data(tensor, arrays_name, offset, arrays.write(data))
                tensor.ClearField("raw_data")
        result = helper.make_tensor_value_info(self._nodes[-1].output[0], onnx.TensorProto.FLOAT, self._shape)
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", self._inputs, [result, *self._outputs], tensors),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
        )
        graph.write(model.SerializeToString())

    def _add_constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants[name] = np.asarray(value)
        return name

    def _round_weights(self, values: np.ndarray) -> np.ndarray:
        return (np.rint(values) + 128 * (self._precision == "uint8")).astype(self._precision)

    def _multiply_integers(self, x: str, rounded: Any, step: Any, *bias: np.ndarray) -> str:
        if x not in self._quantised:
            self._quantised[x] = [f"{x}.{part}" for part in ("bytes", "step", "zero")]
            self._nodes.append(helper.make_node("DynamicQuantizeLinear", [x], self._quantised[x]))
        x, x_step, x_zero = self._quantised[x]
        zero = np.uint8(128) if self._precision == "uint8" else ""
        return self.op("MatMulIntegerToFloat", x, rounded, x_step, step, x_zero, zero, *bias)
