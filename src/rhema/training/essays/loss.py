"""The essay model's loss: random fields for components and parts, then types, parents and stances."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from rhema.argument.neural.component_crf import BEGIN, END, INSIDE, OUTSIDE, build_component_lattice
from rhema.argument.neural.encoding import EncodedEssay
from rhema.argument.neural.features import MASKED_LOGIT, MAX_WINDOW_SPAN_COUNT, Arrays, compute_span_features
from rhema.argument.neural.part_crf import ALLOWED_TRANSITIONS
from rhema.domain.essay import PART_TYPES
from rhema.encoder.tokens import split_into_windows
from rhema.training.common.backbone import DEVICE
from rhema.training.essays.examples import UNKNOWN, Batch, GraphTarget, stack_padded
from rhema.training.essays.heads import EssayHeads, Linker, to_tensors

#: The linker is trained on the predicted spans that reach this probability, beside the gold ones.
MIN_SPAN_PROBABILITY = 0.1
#: The linker is trained on at most this many graphs of a batch that are derived from parts.
MAX_DERIVED_GRAPH_COUNT = 4
COMPONENT_TAG_WEIGHT, DERIVED_GRAPH_WEIGHT, WORD_LABEL_WEIGHT = 0.7, 0.5, 0.04
#: In the loss of each word's own label, short and rare parts count for more.
PART_WEIGHTS = {"position": 2.0, "claim": 1.5, "counterclaim": 3.0, "rebuttal": 3.0}

_LABEL_WEIGHTS = torch.tensor([1.0, *(PART_WEIGHTS.get(name, 1.0) for name in PART_TYPES)], device=DEVICE)
_ALLOWED_TRANSITIONS = torch.from_numpy(ALLOWED_TRANSITIONS).to(DEVICE)


def compute_batch_loss(batch: Batch, words: dict[str, Tensor], vectors: Tensor, heads: EssayHeads) -> Tensor:
    """Return the summed loss. `words` is `batch.words` as tensors, and `vectors` the encoder's output."""
    tag_logits, word_vectors = heads.tagger(vectors, words["role"])
    loss = torch.zeros((), device=DEVICE)
    if (batch.words["tags"] != UNKNOWN).any():
        loss = loss + COMPONENT_TAG_WEIGHT * compute_component_loss(tag_logits, words)
    if heads.part_tagger:
        logits, word_logits, transitions = heads.part_tagger(word_vectors, **to_tensors(batch.sentences))
        word_losses = F.cross_entropy(word_logits, words["labels"], _LABEL_WEIGHTS, reduction="none")
        word_loss = (word_losses * words["has_labels"]).sum()
        loss = loss + compute_part_loss(logits, transitions, words) + WORD_LABEL_WEIGHT * word_loss
    return loss + _compute_linker_loss(batch, tag_logits.detach().cpu().numpy(), word_vectors, heads.linker)


def compute_log_partition(matrices: Tensor) -> Tensor:
    """Return the log of the summed weight of all paths from state 0, given a transition matrix per word.

    Neighbours are multiplied in pairs, so the number of kernel launches is logarithmic in the word count.
    """
    identity = torch.eye(matrices.shape[1], dtype=matrices.dtype, device=matrices.device)
    padding = identity.expand(2 ** (len(matrices) - 1).bit_length() - len(matrices), -1, -1)
    matrices, log_scales = torch.cat([matrices, padding]), []
    while len(matrices) > 1:
        left, right = matrices.unflatten(0, (-1, 2)).unbind(1)
        product = left @ right
        scales = product.detach().amax((1, 2), keepdim=True)
        matrices = product / scales
        log_scales.append(scales.log().sum())
    return matrices[0, 0].sum().log() + sum(log_scales)


def compute_component_loss(logits: Tensor, words: dict[str, Tensor]) -> Tensor:
    """Return the negative log-likelihood of the component tags of the essays that have any."""
    is_known = words["tags"] != UNKNOWN
    scores = logits.double().log_softmax(1).clamp(min=-30) * is_known[:, None]
    can_continue = is_known & ~words["ends_paragraph"]
    outside, begin, inside, end = (scores[:, tag].exp() for tag in (OUTSIDE, BEGIN, INSIDE, END))
    matrices = torch.stack([outside, begin * can_continue, end, inside * can_continue], 1).view(-1, 2, 2)
    return (
        compute_log_partition(matrices) - scores.gather(1, words["tags"].clamp(min=0)[:, None]).sum()
    ).float()


def compute_part_loss(logits: Tensor, transitions: Tensor, words: dict[str, Tensor]) -> Tensor:
    """Return the negative log-likelihood of the part labels, in the field of `find_part_spans`."""
    scores, transitions = (logits - logits.detach().amax((1, 2), keepdim=True)).double(), transitions.double()
    begin, stay = scores.exp().repeat(1, 1, 2).unbind(1)
    step = transitions.exp().repeat(2, 2) * _ALLOWED_TRANSITIONS
    matrices = step * begin[:, None] + torch.diag_embed(stay)
    # Whatever state an essay ends in, the next one starts from state 0.
    matrices = torch.where(words["is_first"][:, None, None], matrices[:, :1], matrices)
    matrices = torch.where(words["has_labels"][:, None, None], matrices, torch.eye(len(step), device=DEVICE))
    labels, begins = F.one_hot(words["labels"], len(transitions)).double(), words["begins"][:, None]
    previous = F.one_hot(words["labels"].roll(1) * ~words["is_first"], len(transitions)).double()
    gold = (labels * torch.where(begins, scores[:, 0] + previous @ transitions, scores[:, 1])).sum(1)
    return (compute_log_partition(matrices) - (gold * words["has_labels"]).sum()).float()


def _compute_linker_loss(
    batch: Batch, tag_logits: np.ndarray, word_vectors: Tensor, linker: Linker
) -> Tensor | float:
    features, targets = [], []
    start = derived_count = 0
    for essay, graph in zip(batch.essays, batch.graphs, strict=True):
        derived_count += graph.is_derived
        if len(graph.spans) and not (graph.is_derived and derived_count > MAX_DERIVED_GRAPH_COUNT):
            spans, weight = _select_spans(essay, graph, tag_logits[start : start + essay.word_count])
            for window in split_into_windows(len(spans), MAX_WINDOW_SPAN_COUNT, 0):
                rows = slice(window.keep.start, window.keep.stop)
                inputs = compute_span_features(essay, spans[rows], weight[rows])
                features.append(inputs | {"bounds": inputs["bounds"] + start})
                targets.append(_build_span_targets(graph, spans[rows], inputs))
        start += essay.word_count
    if not features:
        return 0.0
    tensors, expected = to_tensors(stack_padded(features)), to_tensors(stack_padded(targets))
    outputs = linker.compute_layer_outputs(word_vectors, **tensors)
    span_losses = [
        -choices.masked_fill(~expected["choices"], -1e4).logsumexp(-1)
        + _compute_binary_loss(against, expected["against"])
        + (_compute_binary_loss(attacks, expected["attacks"]) * tensors["weight"][:, None]).sum(-1)
        for choices, against, attacks in outputs
    ]
    return (torch.stack(span_losses).mean(0) * expected["weight"]).sum()


def _compute_binary_loss(logits: Tensor, expected: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, expected.clamp(min=0), reduction="none")
    return losses * (expected != UNKNOWN)


def _select_spans(
    essay: EncodedEssay, graph: GraphTarget, logits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the predicted and the gold spans, with weights. A part stands in only if no span matches it."""
    predicted = build_component_lattice(logits, essay.paragraph).find_spans(MIN_SPAN_PROBABILITY)
    gold = [(first, last) for first, last in graph.spans.tolist()]
    if graph.is_derived:
        matched = set(_match_units(graph, np.array(list(predicted)).reshape(-1, 2)).tolist())
        weights = {span: 0.5 for index, span in enumerate(gold) if index not in matched} | predicted
    else:
        weights = {span: (predicted.get(span, 0) + (span in gold)) / 2 for span in [*gold, *predicted]}
    spans = sorted(weights)
    return np.array(spans), np.array([weights[span] for span in spans])


def _match_units(graph: GraphTarget, spans: np.ndarray) -> np.ndarray:
    """Return the unit that has over half of each span's words (a component: and vice versa), or `UNKNOWN`."""
    shared = np.minimum(spans[:, 1:], graph.spans[:, 1]) - np.maximum(spans[:, :1], graph.spans[:, 0]) + 1
    lengths = np.diff(spans) if graph.is_derived else np.maximum(np.diff(spans), np.diff(graph.spans).T)
    shares = shared / (lengths + 1)
    return np.where(shares.max(1) > 0.5, shares.argmax(1), UNKNOWN)


def _build_span_targets(graph: GraphTarget, spans: np.ndarray, features: Arrays) -> Arrays:
    units = _match_units(graph, spans)
    is_matched = units != UNKNOWN
    can_link = is_matched[:, None] & is_matched & (features["prior"] > MASKED_LOGIT)
    types, parents = graph.choices[units, :2], graph.choices[units, 2:][:, units] & can_link
    # If a premise's parent is unknown or missing, any parent is right.
    parents |= can_link & ~(types.any(1) | parents.any(1))[:, None]
    choices = np.concatenate([types, parents], 1)
    weight = features["weight"] * (is_matched & choices.any(1))
    return {
        "choices": choices,
        "against": graph.against[units],
        "attacks": np.where(can_link, graph.attacks[units][:, units], UNKNOWN),
        "weight": weight * (DERIVED_GRAPH_WEIGHT if graph.is_derived else 1),
    }
