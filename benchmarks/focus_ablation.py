"""Does focus help the grade? python benchmarks/focus_ablation.py CORPORA

On students' answers to held-out questions, two graders see all words of an answer, only those that the
question does not give, or only those in the focus that the model finds without a reference.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rhema.answer_model.calibration import compute_ngram_overlap
from rhema.answer_model.prediction import predict_answers
from rhema.domain.labelled_answer import CORRECT
from rhema.focus.find import find_focus
from rhema.focus.givenness import find_all_words, find_new_words
from rhema.text.words import find_words
from rhema.training.answers.example import Example
from rhema.training.answers.splits import load_dev_examples

FILTERS = {
    "all words": find_all_words,
    "new words": find_new_words,
    "focus": lambda question, answer: find_focus(question=question, answer=answer).focus,
}


def classify_by_overlap(
    examples: Sequence[Example], texts: Sequence[str], is_correct: np.ndarray
) -> np.ndarray:
    """Logistic regression on what the words share with the reference, each question held out in turn."""
    shared = [
        max(
            compute_ngram_overlap(find_words(e.answer.question), find_words(reference), find_words(text))
            for reference in e.answer.reference
        )
        for e, text in zip(examples, texts, strict=True)
    ]
    design = np.column_stack([shared, np.ones(len(shared))])
    questions = np.array([example.answer.question for example in examples])
    verdicts = np.zeros(len(examples), bool)
    for question in set(questions):
        x, y, weights = design[questions != question], is_correct[questions != question], np.zeros(3)
        for _ in range(20):
            p = 1 / (1 + np.exp(-x @ weights))
            weights += np.linalg.solve(x.T * (p * (1 - p)) @ x, x.T @ (y - p))
        verdicts[questions == question] = design[questions == question] @ weights > 0
    return verdicts


def classify_by_model(examples: Sequence[Example], texts: Sequence[str]) -> np.ndarray:
    answers = (replace(example.answer, answer=text) for example, text in zip(examples, texts, strict=True))
    return np.array([prediction.probabilities["correct"] > 0.5 for prediction in predict_answers(answers)])


def main() -> None:
    examples = [e for e in load_dev_examples(Path(sys.argv[1])) if e.source in ("scientsbank", "saf-de")]
    is_correct = np.array([example.labels == CORRECT for example in examples])
    majority = max(is_correct.mean(), 1 - is_correct.mean())
    print(f"accuracy on right or not, {len(examples)} answers; majority {majority:.1%}")
    for name, keep in FILTERS.items():
        texts = [" ".join(span.text for span in keep(e.answer.question, e.answer.answer)) for e in examples]
        model_texts = [example.answer.answer for example in examples] if name == "all words" else texts
        simple, neural = (
            classify_by_overlap(examples, texts, is_correct),
            classify_by_model(examples, model_texts),
        )
        print(
            f"{name:10} word overlap {(simple == is_correct).mean():.1%}   "
            f"model {(neural == is_correct).mean():.1%}"
        )


if __name__ == "__main__":
    main()
