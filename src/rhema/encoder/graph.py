"""The ONNX graph of a base model with an adapter merged in. It reads one unpadded sequence.

Plain 8-bit products ruin these encoders, because a few channels are a hundred times larger than the rest.
So each input channel is divided by a smoothing factor, and its weights are multiplied by the same.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rhema.encoder.bases import ATTENTION_HEAD_COUNT, HIDDEN_SIZE, LAYER_COUNT, MAX_SEQUENCE_LENGTH
from rhema.encoder.graph_builder import GraphBuilder, Precision
from rhema.encoder.weights import Pair, Weights

#: The share of a channel's range that moves from the input to the weights.
SMOOTHING = 0.65
#: Where a weight is this many times its usual row's largest, this many rows stay in float.
OUTLIER_RATIO, OUTLIER_ROW_COUNT = 20, 16


class EncoderBuilder:
    """Adds an encoder's layers to a graph."""

    def __init__(self, graph: GraphBuilder, weights: Weights, adapter: Mapping[str, np.ndarray]) -> None:
        self.graph, self.op, self.weights, self.adapter = graph, graph.op, weights, adapter
        self.length = n = self.op("Shape", "x", start=1, end=2)
        if weights.base.relative:
            self.distances = (
                self.op("Sub", [MAX_SEQUENCE_LENGTH], n),
                self.op("Add", [MAX_SEQUENCE_LENGTH], n),
            )
            self.last = self.op("Sub", n, [1])
            self.skewed = self.op(
                "Concat", [1, ATTENTION_HEAD_COUNT], n, self.op("Add", n, self.last), axis=0
            )

    def get_smoothed_linear(self, layer: int, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what to multiply a linear map's input by, the matrix that makes up for it, and the bias."""
        matrix, bias = self.weights.linear(layer, name)
        if f"{layer}.{name}.a" in self.adapter:
            a, b = (self.adapter[f"{layer}.{name}.{part}"].astype(np.float64) for part in "ab")
            # In float32, the rounding would depend on how BLAS divides the work among threads.
            matrix = (matrix + a @ b).astype(np.float32)
        largest = self.adapter[f"{layer}.{name}.range"].astype(np.float32)
        largest = np.maximum(largest, np.median(largest) / 4)  # Other text may activate a channel.
        factor = largest**SMOOTHING / np.abs(matrix).max(1).clip(1e-4) ** (1 - SMOOTHING)
        return 1 / factor, matrix * factor[:, None], bias

    def normalize(self, x: str, norm: Pair) -> str:
        return self.op("LayerNormalization", x, *norm, epsilon=self.weights.base.epsilon)

    def score_distances(self, vectors: str, table: np.ndarray) -> str:
        """Score each token against its distance to each other token: heads by n by n.

        Row i of the product with the 2n distances is needed from column n - 1 - i on. Reading the
        product as rows that are one shorter makes that shift without a gather.
        """
        flat = self.op(
            "Reshape",
            self.graph.multiply_columns(vectors, table, *self.distances),
            [ATTENTION_HEAD_COUNT, -1],
        )
        flat = self.op("Slice", flat, self.last, [-1], [1])
        return self.op("Slice", self.op("Reshape", flat, self.skewed), [0], self.length, [3])

    def score_all_pairs(self, query: str, key: str, for_queries: np.ndarray, for_keys: np.ndarray) -> str:
        from_keys = self.op("Transpose", self.score_distances(key, for_keys), perm=[0, 1, 3, 2])
        by_position = self.op("Add", from_keys, self.score_distances(query, for_queries))
        return self.op("Add", by_position, self.op("FusedMatMul", query, key, transB=1))

    def score_first_token(self, query: str, key: str, for_queries: np.ndarray, for_keys: np.ndarray) -> str:
        """Return the first token's row of `score_all_pairs`, in float."""
        ahead, behind = (
            self.op("Slice", table.transpose(0, 2, 1), [0], self.length, [1])
            for table in (
                for_queries[:, :, MAX_SEQUENCE_LENGTH - 1 : -1],
                for_keys[:, :, MAX_SEQUENCE_LENGTH - 1 :: -1],
            )
        )
        from_keys = self.op(
            "Reshape",
            self.op("ReduceSum", self.op("Mul", key, behind), [3]),
            [1, ATTENTION_HEAD_COUNT, 1, -1],
        )
        first = self.op("Slice", query, [0], [1], [2])
        return self.op("Add", from_keys, self.op("FusedMatMul", first, self.op("Add", key, ahead), transB=1))

    def attend_relative(self, layer: int, *projected: str) -> str:
        query, key, value = (
            self.op(
                "Transpose",
                self.op("Reshape", x, [1, -1, ATTENTION_HEAD_COUNT, HIDDEN_SIZE // ATTENTION_HEAD_COUNT]),
                perm=[0, 2, 1, 3],
            )
            for x in projected
        )
        attended = self.attend_heads(layer, query, key, value)
        return self.op("Reshape", self.op("Transpose", attended, perm=[0, 2, 1, 3]), [1, -1, HIDDEN_SIZE])

    def select_summaries(self, x: str) -> str:
        return self.op("Slice", x, [0], [1], [1])

    def merge_summaries(self, x: str, summaries: str) -> str:
        return self.op("Concat", summaries, self.op("Slice", x, [1], [MAX_SEQUENCE_LENGTH], [1]), axis=1)

    def attend_heads(self, layer: int, query: str, key: str, value: str) -> str:
        for_queries, for_keys = self.weights.get_position_tables(layer)
        score = self.score_first_token if self.weights.base.summarises(layer) else self.score_all_pairs
        scores = score(query, key, for_queries, for_keys * self.weights.attention_scale)
        return self.op("MatMul", self.op("Softmax", scores), value)

    def add_attention(self, x: str, layer: int) -> str:
        smoothing, matrix, bias = self.get_smoothed_linear(layer, "qkv")
        for_output, *output = self.get_smoothed_linear(layer, "out")
        # The queries come out scaled, and the values smoothed for the map that follows.
        gains: tuple[Any, ...] = (self.weights.attention_scale, 1, for_output)
        smooth = self.op("Mul", x, smoothing)
        projected = [
            self.graph.multiply(smooth, part * gain, shift * gain)
            for part, shift, gain in zip(np.split(matrix, 3, 1), np.split(bias, 3), gains, strict=True)
        ]
        if self.weights.base.relative:
            mixed = self.attend_relative(layer, *projected)
        else:
            mixed = self.op("MultiHeadAttention", *projected, num_heads=ATTENTION_HEAD_COUNT, scale=1.0)
        if self.weights.base.summarises(layer):
            x = self.select_summaries(x)
        changed = self.graph.multiply(mixed, *output)
        return self.normalize(self.op("Add", changed, x), self.weights.norm(layer, "attention"))

    def add_feed_forward(self, x: str, layer: int) -> str:
        smoothing, *up = self.get_smoothed_linear(layer, "up")
        inner = self.op("Gelu", self.graph.multiply(self.op("Mul", x, smoothing), *up))
        smoothing, matrix, bias = self.get_smoothed_linear(layer, "down")
        plain = matrix * smoothing[:, None]
        if (largest := np.abs(plain).max(1)).max() > OUTLIER_RATIO * np.median(largest):
            # English DeBERTa has such weights. Each would round the rest of its column to nothing.
            outlier_rows = np.sort(np.argsort(-np.abs(matrix).max(1))[:OUTLIER_ROW_COUNT])
            x = self.op(
                "Add",
                x,
                self.op("MatMul", self.op("Gather", inner, outlier_rows, axis=2), plain[outlier_rows]),
            )
            matrix[outlier_rows], smoothing[outlier_rows] = 0, 0
        inner = self.op("Mul", inner, smoothing)
        # A few tokens have far larger values here, so each is scaled by its own maximum.
        peak = self.op("Max", self.op("ReduceMax", inner, [2]), np.float32(0.05))
        changed = self.graph.multiply(self.op("Mul", inner, self.op("Reciprocal", peak)), matrix)
        changed = self.op("Add", self.op("Mul", changed, peak), bias)
        return self.normalize(self.op("Add", changed, x), self.weights.norm(layer, "output"))

    def add_layers(self) -> GraphBuilder:
        x = self.normalize("x", self.weights.pair("embeddings.LayerNorm"))
        for layer in range(LAYER_COUNT):
            updated = self.add_feed_forward(self.add_attention(x, layer), layer)
            x = self.merge_summaries(x, updated) if self.weights.base.summarises(layer) else updated
        return self.graph


def build_encoder_graph(
    weights: Weights, adapter: Mapping[str, np.ndarray], precision: Precision
) -> GraphBuilder:
    """Return the graph from input vectors `x`, 1 by n by HIDDEN_SIZE, to hidden states of the same shape."""
    return EncoderBuilder(GraphBuilder([1, "n", HIDDEN_SIZE], precision), weights, adapter).add_layers()


def build_probe_graph(size: int, precision: Precision) -> GraphBuilder:
    """Return a graph that sums each row of `x`, with the largest weights that 8 bits hold."""
    graph = GraphBuilder([size, size], precision)
    graph.multiply("x", np.ones((size, size), np.float32))
    return graph
