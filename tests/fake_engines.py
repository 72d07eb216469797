"""Deterministic stand-ins for the networks. Everything before and after the scoring is the real code."""

import re
import zlib

import numpy as np

from rhema.argument.scores import Candidate, Link, Scores
from rhema.domain.answer import LABELS
from rhema.domain.prediction import AnswerPrediction, CriterionPrediction
from rhema.encoder.bases import HIDDEN_SIZE
from rhema.text.spans import Span


class FakeEngine:
    """Scores answers by word overlap, and makes an essay's first sentence its thesis.

    `answers` and `essays` list what it was asked to score.
    """

    def __init__(self):
        self.answers, self.essays, self.alphas = [], [], {}

    def predict_answer(self, answer, model=None, language=None, statements=()):
        """An overlap of 80% or more with a reference is correct, one of 20% or less is wrong."""
        self.answers.append(answer)
        overlap = max((_compute_overlap(answer.answer, text) for text in answer.reference), default=0)
        correct = _to_probability(overlap)
        probabilities = dict.fromkeys(LABELS, 0.0) | {"correct": correct, "incorrect": 1 - correct}
        words = list(re.finditer(r"\w+", answer.answer))
        if not answer.answer.strip():
            probabilities = dict.fromkeys(LABELS, 0.0) | {"no_answer": 1.0}
        focus = tuple(Span(word.start(), word.end(), word[0]) for word in words[-1:])
        vector = np.zeros(HIDDEN_SIZE, np.float32)
        for word in words:
            vector[zlib.crc32(word[0].lower().encode()) % HIDDEN_SIZE] += 1
        criteria = tuple(
            CriterionPrediction(text, _to_probability(_compute_overlap(answer.answer, text)), 0.0, focus)
            for text in statements
        )
        missing = () if correct > 0.5 else tuple(answer.reference[:1])
        return AnswerPrediction(probabilities, focus, missing, vector, criteria=criteria)

    def score(self, text):
        """After the thesis, each paragraph's first sentence is a claim, which its other sentences support."""
        self.essays.append(text)
        candidates, links = [], []
        for paragraph_index, paragraph in enumerate(re.finditer(r".*\w.*", text)):
            claim_index = None
            for sentence in re.finditer(r"\w(?:[^.!?]*\w)?", paragraph[0]):
                index, (start, end) = len(candidates), (paragraph.start() + n for n in sentence.span())
                if not index:
                    kind = "major_claim"
                elif claim_index is None:
                    kind, claim_index = "claim", index
                else:
                    kind = "premise"
                    links.append(Link(index, claim_index, {"support": 0.95}))
                candidates.append(Candidate(start, end, paragraph_index, index, {kind: 0.95}))
        return Scores(candidates, links)


def install_fake_engine(set_attribute=setattr):
    """Replace the networks. A subprocess can call this before `rhema.cli.app.main`."""
    from rhema.answer_model import prediction
    from rhema.argument import engine as essay_engine

    engine = FakeEngine()
    set_attribute(prediction, "predict_answer", engine.predict_answer)
    set_attribute(essay_engine, "_create_engine", lambda *_: engine)
    return engine


def _compute_overlap(answer, reference):
    expected = set(re.findall(r"\w+", reference.lower()))
    return len(expected & set(re.findall(r"\w+", answer.lower()))) / max(len(expected), 1)


def _to_probability(overlap):
    return 0.999 if overlap >= 0.8 else 0.001 if overlap <= 0.2 else overlap
