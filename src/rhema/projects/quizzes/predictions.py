"""Running the model on a quiz's questions, with the project's predictions as the cache."""

from dataclasses import dataclass, field, replace

from rhema.domain.prediction import AnswerPrediction
from rhema.grading.engine import Engine
from rhema.grading.pipeline import get_prediction_key, predict_questions
from rhema.projects.jobs import BackgroundJob
from rhema.projects.quizzes.state import Quiz
from rhema.projects.repository.database import Project
from rhema.projects.repository.quizzes import PredictionIndex, load_predictions, save_predictions
from rhema.serialization import dump_json, load_json


@dataclass
class _PredictionStore:
    records: dict[str, str]
    unsaved_records: dict[str, str] = field(default_factory=dict)

    def get(self, key: str, /) -> AnswerPrediction | None:
        return load_json(AnswerPrediction, self.records[key]) if key in self.records else None

    def __setitem__(self, key: str, prediction: AnswerPrediction, /) -> None:
        self.records[key] = self.unsaved_records[key] = dump_json(prediction)


def predict_quiz(project: Project, quiz: Quiz, engine: Engine, job: BackgroundJob) -> Quiz:
    """Return `quiz` with a prediction for every valid answer. Predictions are stored; questions are not.

    A question that lacks any prediction is predicted as a whole, so that all its answers share one model.
    """
    pending = [
        question
        for question in quiz.questions.values()
        if len(question.predicted_positions) < len(question.valid_answers)
    ]
    job.total = sum(len(question.valid_answers) for question in pending)
    with project.transaction() as db:
        store = _PredictionStore(load_predictions(db))
    records = []
    for question in pending:
        answers = question.valid_answers
        try:
            (grader,) = predict_questions(
                [list(answers.values())], engine, cache=store, bank=question, progress=job.advance
            )
        finally:  # A cancelled job keeps what it has computed.
            with project.transaction(write=True) as db:
                save_predictions(db, store.unsaved_records)
            store.unsaved_records.clear()
        digest = engine.get_model_digest()
        index = PredictionIndex(
            grader.policy.to_record(),
            {position: get_prediction_key(answer, digest) for position, answer in answers.items()},
            tuple(get_prediction_key(example, digest) for example in question.get_examples()),
        )
        records.append(replace(question.record, predictions=index))
    return quiz.with_questions(records, store.records)
