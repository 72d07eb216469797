"""The essay model's own layers: a tagger over words, and attention across sentences and across spans.

The words of a batch are concatenated. Inputs that describe spans have a leading batch dimension in training
and none in an exported head. Attribute names are the tensor names in stored models.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rhema.argument.neural import Head, Heads
from rhema.argument.neural.encoding import PARAGRAPH_ROLES
from rhema.argument.neural.features import PAIR_FEATURE_COUNT, SPAN_FEATURE_COUNT, WORD_FEATURE_COUNT, Arrays
from rhema.argument.neural.part_crf import LABEL_COUNT
from rhema.encoder.bases import HIDDEN_SIZE
from rhema.training.common.backbone import DEVICE

HEAD_SIZE, PAIR_SIZE, ATTENTION_HEAD_COUNT, LAYER_COUNT, DROPOUT = 256, 96, 4, 2, 0.15
#: Small tables are multiplied by this, so that they change as fast as the matrices around them.
_TABLE_SCALE = 4

#: For each span: log-probabilities of major claim, claim, and premise of each other span; the logit that it
#: is against the thesis; and for each other span the logit that a link to it is an attack.
type LinkerOutput = tuple[Tensor, Tensor, Tensor]


def _create_embedding(row_count: int, size: int, deviation: float) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(row_count, size) * deviation, freeze=False)


def _encode_pairs(pairs: Tensor) -> Tensor:
    return (pairs[..., None] == torch.arange(PAIR_FEATURE_COUNT, device=pairs.device)).float().sum(-2)


def _pool_spans(words: Tensor, bounds: Tensor) -> list[Tensor]:
    """Return vectors for each span's first word, last word, words, preceding words and sentence start."""
    sentence_start, first, last = bounds.unbind(-1)
    sums = F.pad(words.cumsum(0), (0, 0, 1, 0))
    inside = (sums[last + 1] - sums[first]) / (last + 1 - first)[..., None]
    # The words between the sentence's start and the span, such as "However, I believe that".
    before = (sums[first] - sums[sentence_start]) / (first - sentence_start).clamp(min=1)[..., None]
    return [words[first], words[last], inside, before, words[sentence_start]]


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(HIDDEN_SIZE)
        self.role = _create_embedding(len(PARAGRAPH_ROLES), HEAD_SIZE, 0.1)
        self.hidden, self.tags = nn.Linear(HIDDEN_SIZE, HEAD_SIZE), nn.Linear(HEAD_SIZE, 4)
        self.reduce, self.drop = nn.Linear(HIDDEN_SIZE, HEAD_SIZE), nn.Dropout(DROPOUT)

    def forward(self, vectors: Tensor, role: Tensor) -> tuple[Tensor, Tensor]:
        """Return each word's component tag logits, and its vector for the other heads."""
        x = self.drop(self.norm(vectors))
        return self.tags(F.gelu(self.hidden(x) + self.role(role))), self.reduce(x)


class _AttentionLayer(nn.Module):
    """A transformer layer over spans, with an attention bias from their relative positions."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(HEAD_SIZE) for _ in range(2))
        self.qkv, self.out = nn.Linear(HEAD_SIZE, 3 * HEAD_SIZE), nn.Linear(HEAD_SIZE, HEAD_SIZE)
        self.up, self.down = nn.Linear(HEAD_SIZE, 2 * HEAD_SIZE), nn.Linear(2 * HEAD_SIZE, HEAD_SIZE)
        self.bias = _create_embedding(PAIR_FEATURE_COUNT, ATTENTION_HEAD_COUNT, 0.3)
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, x: Tensor, pairs: Tensor, prior: Tensor) -> Tensor:
        projected = self.qkv(self.norms[0](x)).unflatten(-1, (3 * ATTENTION_HEAD_COUNT, -1))
        query, key, value = projected.transpose(-2, -3).chunk(3, -3)
        bias = _TABLE_SCALE * (pairs @ self.bias.weight).movedim(-1, -3) + prior.unsqueeze(-3)
        attention = (query @ key.mT * (HEAD_SIZE // ATTENTION_HEAD_COUNT) ** -0.5 + bias).softmax(-1)
        x = x + self.drop(self.out((attention @ value).transpose(-2, -3).flatten(-2)))
        return x + self.drop(self.down(F.gelu(self.up(self.norms[1](x)))))


class PartTagger(nn.Module):
    """Sentences attend to the whole essay, so a passage's side can depend on a thesis that comes last."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence = nn.Linear(2 * HEAD_SIZE, HEAD_SIZE)
        self.places = _create_embedding(SPAN_FEATURE_COUNT, HEAD_SIZE, 0.1)
        self.layers = nn.ModuleList(_AttentionLayer() for _ in range(LAYER_COUNT))
        self.norm, self.drop = nn.LayerNorm(HEAD_SIZE), nn.Dropout(DROPOUT)
        self.breaks = _create_embedding(WORD_FEATURE_COUNT, HEAD_SIZE, 0.3)
        self.hidden, self.labels = nn.Linear(2 * HEAD_SIZE, HEAD_SIZE), nn.Linear(HEAD_SIZE, 3 * LABEL_COUNT)
        self.transitions = nn.Parameter(torch.zeros(LABEL_COUNT, LABEL_COUNT))
        with torch.no_grad():  # Few words begin a segment.
            self.labels.bias[:LABEL_COUNT] = -5

    def forward(
        self,
        words: Tensor,
        bounds: Tensor,
        places: Tensor,
        pairs: Tensor,
        prior: Tensor,
        word_breaks: Tensor,
        word_sentences: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the random field's logits, each word's own label logits, and the field's transitions."""
        first, _, inside, _, _ = _pool_spans(words, bounds)
        x = self.sentence(self.drop(torch.cat([first, inside], -1))) + self.places(places).sum(-2)
        encoded_pairs = _encode_pairs(pairs)
        for layer in self.layers:
            x = layer(x, encoded_pairs, prior)
        context = self.norm(x).flatten(0, -2).index_select(0, word_sentences)
        hidden = F.gelu(self.hidden(self.drop(torch.cat([words, context], 1))) + self.breaks(word_breaks))
        logits = self.labels(hidden).unflatten(1, (3, LABEL_COUNT))
        return logits[:, :2], logits[:, 2], _TABLE_SCALE * self.transitions


class _LinkerLayer(_AttentionLayer):
    """After attention, each span chooses its type or its parent in one softmax."""

    def __init__(self) -> None:
        super().__init__()
        self.norms.append(nn.LayerNorm(HEAD_SIZE))
        self.pair = _create_embedding(PAIR_FEATURE_COUNT, PAIR_SIZE + 1, 0.1)
        self.own, self.sides = nn.Linear(HEAD_SIZE, 4), nn.Linear(HEAD_SIZE, 4 * PAIR_SIZE)
        self.link = nn.Linear(PAIR_SIZE, 2)

    def classify_spans(self, x: Tensor, pairs: Tensor, prior: Tensor) -> LinkerOutput:
        x = self.drop(self.norms[2](x))
        child, parent, left, right = self.sides(x).chunk(4, -1)
        pair_vectors = _TABLE_SCALE * pairs @ self.pair.weight
        link = self.link(F.gelu(child.unsqueeze(-2) + parent.unsqueeze(-3) + pair_vectors[..., 1:]))
        parents = link[..., 0] + left @ right.mT * PAIR_SIZE**-0.5 + 2 * pair_vectors[..., 0] + prior
        own = self.own(x)
        choices = torch.cat([own[..., :2], own[..., 2:3] + parents], -1).log_softmax(-1)
        return choices, own[..., 3], link[..., 1]


class Linker(nn.Module):
    """Each layer after the first also gets the previous layer's prediction of parents and children."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Linear(5 * HEAD_SIZE, HEAD_SIZE)
        self.places = _create_embedding(SPAN_FEATURE_COUNT, HEAD_SIZE, 0.1)
        self.rounds = nn.ModuleList(_LinkerLayer() for _ in range(LAYER_COUNT))
        self.recall = nn.ModuleList(nn.Linear(2 * HEAD_SIZE + 4, HEAD_SIZE) for _ in range(LAYER_COUNT - 1))
        self.drop = nn.Dropout(DROPOUT)

    def compute_layer_outputs(
        self, words: Tensor, bounds: Tensor, places: Tensor, pairs: Tensor, prior: Tensor, weight: Tensor
    ) -> list[LinkerOutput]:
        x = self.describe(self.drop(torch.cat(_pool_spans(words, bounds), -1))) + self.places(places).sum(-2)
        encoded_pairs = _encode_pairs(pairs)
        outputs: list[LinkerOutput] = []
        for index, layer in enumerate(self.rounds):
            assert isinstance(layer, _LinkerLayer)
            if outputs:
                choices, against, _ = outputs[-1]
                types, parents = choices[..., :2].exp(), choices[..., 2:].exp()
                children = (parents * weight[..., None]).mT
                child_count = children.sum(-1, keepdim=True)
                normalized = F.layer_norm(x, [HEAD_SIZE])
                neighbours = [parents @ normalized, children @ normalized / (1 + child_count)]
                summary = torch.cat([*neighbours, 3 * types, child_count, against.sigmoid()[..., None]], -1)
                x = x + self.drop(self.recall[index - 1](summary))
            x = layer(x, encoded_pairs, prior)
            outputs.append(layer.classify_spans(x, encoded_pairs, prior))
        return outputs

    def forward(
        self, words: Tensor, bounds: Tensor, places: Tensor, pairs: Tensor, prior: Tensor, weight: Tensor
    ) -> LinkerOutput:
        """Return the last layer's output as probabilities."""
        choices, against, attacks = self.compute_layer_outputs(words, bounds, places, pairs, prior, weight)[
            -1
        ]
        return choices.exp(), against.sigmoid(), attacks.sigmoid()


def to_tensors(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(DEVICE, non_blocking=True) for name, array in arrays.items()}


class EssayHeads(nn.Module):
    def __init__(self, has_part_head: bool) -> None:
        super().__init__()
        self.tagger, self.linker = Tagger(), Linker()
        self.part_tagger = PartTagger() if has_part_head else None

    def as_functions(self) -> Heads:
        """Return these layers as the engine calls them, for scoring during training."""

        def wrap_module(module: nn.Module) -> Head:
            def run_module(inputs: Arrays) -> list[np.ndarray]:
                return [output.cpu().numpy() for output in module(**to_tensors(inputs))]

            return run_module

        return Heads(
            *(wrap_module(module) for module in (self.tagger, self.linker, self.part_tagger) if module)
        )
