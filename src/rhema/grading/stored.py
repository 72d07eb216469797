"""A `QuestionGrader` as bytes, so that marking can continue later without running the model again."""

import json
import zlib

import numpy as np
import safetensors.numpy

from rhema.domain.answer import Answer
from rhema.domain.prediction import AnswerPrediction
from rhema.errors import InputError
from rhema.grading.question import QuestionGrader
from rhema.grading.review import ReviewPolicy
from rhema.serialization import dump_record, load_record

_FORMAT_VERSION = 2


def dump_question(question: QuestionGrader) -> bytes:
    record = {
        "version": _FORMAT_VERSION,
        "policy": question.policy.to_record(),
        "answers": dump_record(list(question.answers), list[Answer]),
        "predictions": dump_record(list(question.predictions), list[AnswerPrediction]),
        "examples": dump_record(list(question.examples), list[tuple[Answer, AnswerPrediction]]),
    }
    return safetensors.numpy.save(
        {"record": np.frombuffer(zlib.compress(json.dumps(record).encode()), np.uint8)}
    )


def load_question(data: bytes) -> QuestionGrader:
    arrays = safetensors.numpy.load(data)
    record = json.loads(zlib.decompress(arrays["record"].tobytes()))
    if record["version"] == 1:  # Format 1 stored the vectors as an array of their own.
        pairs = zip(record["readings"], arrays["vectors"], strict=True)
        record |= {"predictions": [fields | {"vector": vector} for fields, vector in pairs], "examples": []}
    elif record["version"] != _FORMAT_VERSION:
        raise InputError("grading.unsupported_version", version=record["version"], supported=_FORMAT_VERSION)
    return QuestionGrader(
        load_record(list[Answer], record["answers"]),
        load_record(list[AnswerPrediction], record["predictions"]),
        ReviewPolicy.from_record(record["policy"]),
        examples=load_record(list[tuple[Answer, AnswerPrediction]], record["examples"]),
    )
