"""DeBERTa's tokenizer, without the search tree over its whole vocabulary.

That tree takes longer to build than an essay takes to map, and 200 MB to keep. No piece crosses a space, so
each word is split by a model of just the pieces that occur in it. The result is the same.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import BinaryIO

import numpy as np
from tokenizers import Encoding, PreTokenizedString, Token, Tokenizer, models

from rhema.encoder.bases import BaseModel
from rhema.encoder.cache import ensure_cached, get_cache_path

_MAX_CACHED_WORDS, _MAX_CACHED_WORD_LENGTH = 20_000, 40


class Unigram:
    def __init__(self, base: BaseModel) -> None:
        path = get_cache_path("pieces.npz", ["unigram.py"], base.revision.encode())
        with np.load(ensure_cached(path, partial(_write_vocabulary, base))) as stored:
            self._pieces: list[str] = json.loads(stored["pieces"].tobytes())
            self._ids, self._scores = stored["ids"], stored["scores"]
            steps = stored["steps"].tobytes()
        self._preprocessor = Tokenizer.from_buffer(steps)
        self._special_ids: dict[str, int] = {t["content"]: t["id"] for t in json.loads(steps)["added_tokens"]}
        self._unknown_index, self._min_score = (
            bisect_left(self._pieces, base.special[-1]),
            float(self._scores.min()),
        )
        self._split_cached = lru_cache(_MAX_CACHED_WORDS)(self._split_word)

    def encode(self, text: str) -> Encoding:
        words = PreTokenizedString(text)
        words.normalize(self._preprocessor.normalizer.normalize)
        self._preprocessor.pre_tokenizer.pre_tokenize(words)
        words.tokenize(
            lambda word: (self._split_word if len(word) > _MAX_CACHED_WORD_LENGTH else self._split_cached)(
                word
            )
        )
        return words.to_encoding()

    def id_of(self, token: str) -> int:
        return self._special_ids[token]

    def _split_word(self, word: str) -> list[Token]:
        indices = list(dict.fromkeys([self._unknown_index, *self._find_piece_indices(word)]))
        pieces = [(self._pieces[index], self._scores.item(index)) for index in indices]
        # An unknown character's score follows from the rarest piece's, which a space stands in for.
        model = models.Unigram([*pieces, (" ", self._min_score)], 0)
        return [Token(self._ids.item(indices[t.id]), t.value, t.offsets) for t in model.tokenize(word)]

    def _find_piece_indices(self, word: str) -> Iterator[int]:
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                part = word[start:end]
                index = bisect_left(self._pieces, part)
                if index == len(self._pieces) or not self._pieces[index].startswith(part):
                    break
                if self._pieces[index] == part:
                    yield index


def _write_vocabulary(base: BaseModel, file: BinaryIO) -> None:
    """Store the sorted pieces, and separately the normalisation and pre-tokenisation steps."""
    config = json.loads(base.file("tokenizer.json").read_bytes())
    vocabulary = config["model"]["vocab"]
    pieces, ids, scores = zip(
        *sorted((piece, index, score) for index, (piece, score) in enumerate(vocabulary)), strict=True
    )
    del vocabulary[config["model"]["unk_id"] + 1 :]
    piece_bytes, steps = (np.frombuffer(json.dumps(part).encode(), np.uint8) for part in (pieces, config))
    np.savez(file, pieces=piece_bytes, steps=steps, ids=ids, scores=scores)
