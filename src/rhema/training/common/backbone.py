"""The trainable encoder: a frozen base model with low-rank adapters (LoRA) on its linear maps.

Sequences are packed end to end for the linear maps. Attention takes them one by one on a CPU, which wastes no
time on padding, and as one padded batch on a GPU, which needs few kernel launches.
"""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from rhema.encoder.bases import ATTENTION_HEAD_COUNT, HIDDEN_SIZE, LAYER_COUNT, BaseModel
from rhema.encoder.model_directory import ADAPTER_FILE
from rhema.encoder.sequences import TokenSequence, get_distance_columns, is_visible
from rhema.encoder.weights import LINEARS, Pair, Weights

RANKS = {"qkv": 32, "out": 16, "up": 16, "down": 16}
ADAPTER_SCALE = 2.0
#: The lowest layers get no adapter, which saves their backward pass.
FROZEN_LAYER_COUNT = 2

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
#: Kernels are compiled or chosen for each shape, so lengths are rounded up to a multiple of this.
_ALIGNMENT = 16
#: Only padding attends to a positive segment that no sequence has.
_PADDING_SEGMENT = 2**20

type EncoderInput = Sequence[int] | TokenSequence


def _select_dtype() -> torch.dtype:
    if DEVICE.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_bfloat16 else torch.float32


class _LowRankProduct(torch.autograd.Function):
    """x @ (matrix + a @ b) + bias, with the low-rank part added in place in both directions."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: Tensor, bias: Tensor, a: Tensor, b: Tensor) -> Tensor:
        low = x @ a
        ctx.save_for_backward(x, matrix, a, b, low)
        return torch.addmm(bias, x, matrix).addmm_(low, b)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        x, matrix, a, b, low = ctx.saved_tensors
        grad = grads[0]
        grad_low = grad @ b.T
        grad_x = (grad @ matrix.T).addmm_(grad_low, a.T) if ctx.needs_input_grad[0] else None
        return grad_x, None, None, (grad_low.T @ x).T, low.T @ grad


def _to_frozen_tensors(arrays: Pair, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    first, second = (torch.from_numpy(array).to(DEVICE, dtype).contiguous() for array in arrays)
    return first, second


class _AttentionBatch(NamedTuple):
    """Consecutive sequences, padded to one length."""

    #: Batch by length: each token's packed row. Padding repeats row 0.
    rows: Tensor
    #: The indices of the real tokens in the flattened `rows`.
    token_indices: Tensor
    #: Batch by 1 by length by length, added to the scores.
    mask: Tensor
    #: The columns of the position tables that are in use, and each pair's index into those.
    column_range: slice
    columns: Tensor


def _build_attention_batch(
    sequences: Sequence[TokenSequence], first_row: int, dtype: torch.dtype
) -> _AttentionBatch:
    lengths = np.array([len(sequence.ids) for sequence in sequences])
    is_token = np.arange(lengths.max() + -lengths.max() % _ALIGNMENT) < lengths[:, None]
    padded = np.zeros((3, *is_token.shape), np.int64)
    padded[0, is_token] = first_row + np.arange(lengths.sum())
    padded[1, is_token] = np.concatenate([sequence.positions for sequence in sequences])
    padded[2] = _PADDING_SEGMENT
    padded[2, is_token] = np.concatenate([sequence.segments for sequence in sequences])
    rows, positions, segments = torch.from_numpy(padded).to(DEVICE)
    visible = is_visible(segments[:, None, :, None], segments[:, None, None, :])
    start, last = (int(get_distance_columns(*pair)) for pair in ((padded[1].max(), 0), (0, padded[1].max())))
    columns = get_distance_columns(positions[:, None, :, None], positions[:, None, None, :]) - start
    return _AttentionBatch(
        rows,
        torch.from_numpy(np.flatnonzero(is_token)).to(DEVICE),
        torch.where(visible, 0.0, -torch.inf).to(dtype),
        slice(start, last + 1 + -(last + 1 - start) % _ALIGNMENT),
        columns.expand(-1, ATTENTION_HEAD_COUNT, -1, -1),
    )


class _AdaptedLinear(nn.Module):
    def __init__(self, weights: Pair, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.matrix, self.bias = _to_frozen_tensors(weights, dtype)
        input_size, output_size = self.matrix.shape
        self.rank = rank
        if rank:
            self.a = nn.Parameter(torch.randn(input_size, rank, device=DEVICE) * (2 * input_size) ** -0.5)
            self.b = nn.Parameter(torch.zeros(rank, output_size, device=DEVICE))

    def forward(self, x: Tensor) -> Tensor:
        if not self.rank:
            return torch.addmm(self.bias, x, self.matrix)
        a, b = self.a.to(x.dtype), (self.b * ADAPTER_SCALE).to(x.dtype)
        return _LowRankProduct.apply(x, self.matrix, self.bias, a, b)


class _Layer(nn.Module):
    def __init__(self, weights: Weights, index: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.qkv, self.out, self.up, self.down = (
            _AdaptedLinear(weights.linear(index, name), RANKS[name] * (index >= FROZEN_LAYER_COUNT), dtype)
            for name in LINEARS
        )
        self.norms = [
            _to_frozen_tensors(weights.norm(index, name), dtype) for name in ("attention", "output")
        ]
        self.position_tables = None
        if weights.base.relative:
            for_queries, for_keys = weights.get_position_tables(index)
            # Reversed, the keys' table has the same column for a pair as the queries' table.
            tables = for_queries, for_keys[:, :, -2::-1].copy()
            self.position_tables = _to_frozen_tensors(tables, dtype)
        self.scale, self.epsilon = weights.attention_scale, weights.base.epsilon
        self.summarises = weights.base.summarises(index)

    def attend(self, projected: Tensor, batch: _AttentionBatch) -> Tensor:
        padded = projected.index_select(0, batch.rows.flatten())
        query, key, value = (
            padded.view(*batch.rows.shape, 3, ATTENTION_HEAD_COUNT, -1).permute(2, 0, 3, 1, 4).contiguous()
        )
        scores = query @ key.mT
        if self.position_tables:
            for_queries, for_keys = (table[:, :, batch.column_range] for table in self.position_tables)
            scores = scores + (query @ for_queries).gather(3, batch.columns)
            scores = scores + (key @ for_keys).gather(3, batch.columns.mT).mT
        attended = torch.add(batch.mask, scores, alpha=self.scale).softmax(-1) @ value
        return attended.transpose(1, 2).reshape(-1, HIDDEN_SIZE).index_select(0, batch.token_indices)

    def forward(self, x: Tensor, batches: Sequence[_AttentionBatch], summary_rows: Tensor) -> Tensor:
        projected = self.qkv(x)
        attended = torch.cat([self.attend(projected, batch) for batch in batches])
        if self.summarises:
            return x.index_copy(0, summary_rows, self.update(x[summary_rows], attended[summary_rows]))
        return self.update(x, F.pad(attended, (0, 0, 0, len(x) - len(attended))))

    def update(self, x: Tensor, attended: Tensor) -> Tensor:
        x = F.layer_norm(x + self.out(attended), [HIDDEN_SIZE], *self.norms[0], self.epsilon)
        return F.layer_norm(x + self.down(F.gelu(self.up(x))), [HIDDEN_SIZE], *self.norms[1], self.epsilon)


class Backbone(nn.Module):
    """Its parameters are the adapter alone. They are on DEVICE, where the task's heads belong too."""

    def __init__(self, base: BaseModel, dtype: torch.dtype | None = None) -> None:
        super().__init__()
        self.base, self.weights, self.dtype = base, Weights(base), dtype or _select_dtype()
        self.norm = _to_frozen_tensors(self.weights.pair("embeddings.LayerNorm"), torch.float32)
        self.layers = nn.ModuleList(_Layer(self.weights, index, self.dtype) for index in range(LAYER_COUNT))
        self.word_table = None
        if DEVICE.type == "cuda" and base.relative:
            self.word_table = torch.tensor(self.weights.get_word_table(), device=DEVICE)

    def forward(self, inputs: Sequence[EncoderInput]) -> list[Tensor]:
        """Return each sequence's hidden states, in float32."""
        sequences = list(map(_to_token_sequence, inputs))
        return list(self.encode_packed(sequences).split([len(sequence.ids) for sequence in sequences]))

    def encode_packed(self, sequences: Sequence[TokenSequence]) -> Tensor:
        """Return the hidden states of all sequences, concatenated, in float32."""
        *first_rows, token_count = accumulate((len(sequence.ids) for sequence in sequences), initial=0)
        batch_size = len(sequences) if DEVICE.type == "cuda" else 1
        batches = [
            _build_attention_batch(sequences[index : index + batch_size], first_rows[index], self.dtype)
            for index in range(0, len(sequences), batch_size)
        ]
        summaries = [row + s.summary_indices for row, s in zip(first_rows, sequences, strict=True)]
        summary_rows = torch.from_numpy(np.concatenate(summaries)).to(DEVICE)
        x = F.layer_norm(self._embed(sequences), [HIDDEN_SIZE], *self.norm, self.base.epsilon)
        x = F.pad(x.to(self.dtype), (0, 0, 0, -token_count % _ALIGNMENT))
        for layer in self.layers:
            x = layer(x, batches, summary_rows)
        return x[:token_count].float()

    def _embed(self, sequences: Sequence[TokenSequence]) -> Tensor:
        if self.word_table is None:
            return torch.from_numpy(np.concatenate([self.weights.embed(s.ids) for s in sequences])).to(DEVICE)
        return self.word_table[
            torch.from_numpy(np.concatenate([s.ids for s in sequences])).to(DEVICE)
        ].float()

    @torch.no_grad()
    def export_adapter(self, samples: Sequence[EncoderInput]) -> dict[str, np.ndarray]:
        """Return the content of `ADAPTER_FILE`: the factors, and each input channel's range on `samples`."""
        tensors = {
            name: parameter * ADAPTER_SCALE if name.endswith(".b") else parameter
            for name, parameter in self.layers.named_parameters()
        }

        def create_hook(name: str) -> Any:
            def record_range(_: nn.Module, inputs: tuple[Tensor]) -> None:
                maxima = inputs[0][: len(sample.ids)].abs().amax(0)
                tensors[name] = torch.maximum(tensors.get(name, maxima), maxima)

            return record_range

        hooks = [
            module.register_forward_pre_hook(create_hook(f"{name}.range"))
            for name, module in self.layers.named_modules()
            if isinstance(module, _AdaptedLinear)
        ]
        for sample in map(_to_token_sequence, samples):
            self([sample])
        for hook in hooks:
            hook.remove()
        return {name: tensor.detach().cpu().half().numpy() for name, tensor in tensors.items()}

    def load_adapter(self, model_directory: Path) -> None:
        stored = load_file(model_directory / ADAPTER_FILE)
        scales = {name: ADAPTER_SCALE if name.endswith(".b") else 1 for name in self.layers.state_dict()}
        self.layers.load_state_dict({name: stored[name] / scale for name, scale in scales.items()})


def _to_token_sequence(value: EncoderInput) -> TokenSequence:
    return value if isinstance(value, TokenSequence) else TokenSequence.from_ids(value)
