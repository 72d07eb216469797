"""The ONNX graph of a DeBERTa encoder that continues from the stored keys and values of a prefix.

For n new tokens and m tokens in all, its inputs are:

x                  1 by n by HIDDEN_SIZE
mask               n by m, added to the attention scores
column_range       the start and stop of the position tables' columns that are in use
columns            n by m, each pair's index into those columns
summary_indices    the new tokens that pass through the last layer
past_0, past_1...  each layer's keys and values: 1 by heads by m - n by head width

Its outputs are the hidden states, and then the new tokens' keys and values in the order of the inputs.
"""

from collections.abc import Mapping

import numpy as np

from rhema.encoder.bases import ATTENTION_HEAD_COUNT, HIDDEN_SIZE
from rhema.encoder.graph import EncoderBuilder
from rhema.encoder.graph_builder import GraphBuilder, Precision
from rhema.encoder.weights import Weights


class _PrefixEncoderBuilder(EncoderBuilder):
    def __init__(self, graph: GraphBuilder, weights: Weights, adapter: Mapping[str, np.ndarray]) -> None:
        super().__init__(graph, weights, adapter)
        column_range = graph.add_input("column_range", np.int64, [2])
        self.start, self.stop = (self.op("Slice", column_range, [index], [index + 1]) for index in (0, 1))
        self.summary_indices = graph.add_input("summary_indices", np.int64, ["summaries"])
        pairs = (
            graph.add_input("mask", np.float32, ["n", "m"]),
            graph.add_input("columns", np.int32, ["n", "m"]),
        )
        self.all_pairs = self._expand_pairs(*pairs)
        self.summary_pairs = self._expand_pairs(*(self.op("Gather", x, self.summary_indices) for x in pairs))

    def _expand_pairs(self, mask: str, columns: str) -> tuple[str, ...]:
        """Return the mask, and the columns for each head: by query and key, and by key and query."""
        both = columns, self.op("Transpose", columns)
        return mask, *(self.op("Expand", each, [1, ATTENTION_HEAD_COUNT, 1, 1]) for each in both)

    def select_summaries(self, x: str) -> str:
        return self.op("Gather", x, self.summary_indices, axis=1)

    def merge_summaries(self, x: str, summaries: str) -> str:
        rows, updates = (self.op("Squeeze", each, [0]) for each in (x, summaries))
        merged = self.op("ScatterND", rows, self.op("Unsqueeze", self.summary_indices, [1]), updates)
        return self.op("Unsqueeze", merged, [0])

    def _append_to_past(self, past_index: int, new: str) -> str:
        shape: list[int | str] = [1, ATTENTION_HEAD_COUNT, "past", HIDDEN_SIZE // ATTENTION_HEAD_COUNT]
        self.graph.add_output(new)
        return self.op("Concat", self.graph.add_input(f"past_{past_index}", np.float32, shape), new, axis=2)

    def attend_heads(self, layer: int, query: str, key: str, value: str) -> str:
        key, value = self._append_to_past(2 * layer, key), self._append_to_past(2 * layer + 1, value)
        summarises = self.weights.base.summarises(layer)
        if summarises:
            query = self.op("Gather", query, self.summary_indices, axis=2)
        mask, query_columns, key_columns = self.summary_pairs if summarises else self.all_pairs
        for_queries, for_keys = self.weights.get_position_tables(layer)

        def score_distances(vectors: str, table: np.ndarray, columns: str) -> str:
            scores = self.graph.multiply_columns(vectors, table, self.start, self.stop, in_float=summarises)
            return self.op("GatherElements", scores, columns, axis=3)

        # Reversed, the keys' table has the same column for a pair as the queries' table.
        from_keys = score_distances(key, for_keys[:, :, -2::-1] * self.weights.attention_scale, key_columns)
        scores = self.op("Transpose", from_keys, perm=[0, 1, 3, 2])
        by_content = self.op("FusedMatMul", query, key, transB=1)
        for term in (score_distances(query, for_queries, query_columns), by_content, mask):
            scores = self.op("Add", scores, term)
        return self.op("MatMul", self.op("Softmax", scores), value)


def build_prefix_graph(
    weights: Weights, adapter: Mapping[str, np.ndarray], precision: Precision
) -> GraphBuilder:
    return _PrefixEncoderBuilder(
        GraphBuilder([1, "n", HIDDEN_SIZE], precision), weights, adapter
    ).add_layers()
