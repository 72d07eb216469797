"""What a user would run instead: transformers in float32, on batches sorted by length.

Each function loads its model and warms it up before its clock starts.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.speed.measure import time_call
from rhema.domain.answer import Answer
from rhema.domain.essay import Essay
from rhema.encoder.bases import MAX_SEQUENCE_LENGTH, BaseModel
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY, open_neural_model
from rhema.encoder.runtime import get_thread_count

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
torch.set_num_threads(get_thread_count())

BATCH_SIZE = 8
#: Gives a number for each answer. The higher it is, the likelier the answer is right.
Scorer = Callable[[Sequence[Answer]], np.ndarray]


@cache
def get_base_model(model_name: str) -> BaseModel:
    return open_neural_model(SHIPPED_MODELS_DIRECTORY / model_name).base


@cache
def _load_tokenizer(model_name: str) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_file(str(get_base_model(model_name).file("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_SEQUENCE_LENGTH)
    return tokenizer


def tokenize_essay(model_name: str, text: str) -> list[list[int]]:
    """Return the windows that cover `text`, without overlap."""
    encoding = _load_tokenizer(model_name).encode(text)
    return [window.ids for window in (encoding, *encoding.overflowing)]


def tokenize_answer(item: Answer, reference: str) -> list[int]:
    return _load_tokenizer("answers-en").encode(f"{item.question} {item.answer}", reference).ids


def _load_model(model_class: Any, name: str, **options: Any) -> Any:
    model = model_class.from_pretrained(name, dtype=torch.float32, **options).eval()
    ids = torch.full((1, 16), 1000)
    with torch.inference_mode():
        (model.get_encoder() if model.config.is_encoder_decoder else model)(ids)
    return model


@torch.inference_mode()
def _run_in_batches(
    predict: Callable[..., Any], sequences: Sequence[list[int]], pad: int, size: int = BATCH_SIZE
) -> list:
    """Return what `predict` returns for each sequence, in their own order."""
    order = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    results = {}
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        rows = [torch.tensor(sequences[index]) for index in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=pad)
        results.update(zip(batch, predict(ids, (ids != pad).long()), strict=True))
    return [results[index] for index in range(len(sequences))]


def time_encoder(base: BaseModel, sequences: Sequence[list[int]], batch: int) -> float:
    """Time the encoder alone: no tokenizer, no heads and no decoder."""
    model = _load_model(AutoModel, base.name, revision=base.revision)

    def predict(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return model(ids, attention_mask=mask).last_hidden_state[:, 0].clone()

    return time_call(_run_in_batches, predict, sequences, model.config.pad_token_id, batch)[0]


def annotate_essay(essay: Essay) -> str:
    """Write the essay out with each component in brackets, naming its type and its parent's number."""
    numbers = {component.id: n for n, component in enumerate(essay.components, 1)}
    links = {r.source: f" | {r.type} = {numbers[r.target]}" for r in essay.relations}
    parts, offset = [], 0
    for c in essay.components:
        parts += [essay.text[offset : c.start], f"[ {c.text} | {c.type}{links.get(c.id, '')} ]"]
        offset = c.end
    return "".join([*parts, essay.text[offset:]])


@torch.inference_mode()
def time_generator(essays: Sequence[Essay], fixed_length: int | None) -> float:
    """Time flan-t5-base's greedy writing. A batch runs for the mean length of its annotated essays."""
    name = "google/flan-t5-base"
    tokenizer, model = AutoTokenizer.from_pretrained(name), _load_model(AutoModelForSeq2SeqLM, name)

    def write(batch: Sequence[Essay]) -> None:
        length = fixed_length or round(
            np.mean([len(tokenizer(annotate_essay(essay)).input_ids) for essay in batch])
        )
        inputs = tokenizer([essay.text for essay in batch], padding=True, return_tensors="pt")
        model.generate(**inputs, min_new_tokens=length, max_new_tokens=length, do_sample=False)

    return sum(
        time_call(write, essays[index : index + BATCH_SIZE])[0] for index in range(0, len(essays), BATCH_SIZE)
    )


def load_entailment_scorer() -> Scorer:
    """The probability, by bart-large-mnli, that the question with its answer entails the reference."""
    name = "facebook/bart-large-mnli"
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        _load_model(AutoModelForSequenceClassification, name),
    )

    def predict(ids: torch.Tensor, mask: torch.Tensor) -> list[float]:
        logits = model(ids, attention_mask=mask, use_cache=False).logits
        return logits.softmax(1)[:, model.config.label2id["entailment"]].tolist()

    def score(answers: Sequence[Answer]) -> np.ndarray:
        pairs = [f"{a.question} {a.answer}" for a in answers], [a.reference[0] for a in answers]
        return np.array(
            _run_in_batches(predict, tokenizer(*pairs, truncation=True).input_ids, tokenizer.pad_token_id)
        )

    return score


def load_similarity_scorer() -> Scorer:
    """The cosine, by all-MiniLM-L6-v2, of the answer and the reference. Each text is read once."""
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model = AutoTokenizer.from_pretrained(name), _load_model(AutoModel, name)

    def predict(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = model(ids, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1))

    def score(answers: Sequence[Answer]) -> np.ndarray:
        texts = list(dict.fromkeys(text for a in answers for text in (a.answer, a.reference[0])))
        vectors = _run_in_batches(
            predict, tokenizer(texts, truncation=True).input_ids, tokenizer.pad_token_id, 32
        )
        vector_by_text = dict(zip(texts, vectors, strict=True))
        return np.array([float(vector_by_text[a.answer] @ vector_by_text[a.reference[0]]) for a in answers])

    return score
