"""Gaussian processes that adapt the model's predictions to a teacher's marks on one question.

Each process has the model's prediction as its prior mean. A mark shifts the whole question, and the answers
that are similar to the marked one.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rhema.grading.similarity import SimilarityFeatures

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]

#: The cost is cubic in the number of marks, and further ones change little.
MAX_TRAINING_EXAMPLES = 300
_MAX_CANDIDATES = 300
_MAX_NEWTON_STEPS = 30
#: The variance of a logit that one mark leaves, when choosing the answers to mark next.
_MARK_NOISE = 5.0


@dataclass(frozen=True)
class Kernel:
    """The prior variance of each way in which a teacher's marks may deviate from the model."""

    #: A constant offset: the teacher is stricter or more lenient.
    offset: float
    #: A factor on the model's prediction: the model is more or less reliable on this question.
    slope: float
    meaning: float
    spelling: float

    def compute_covariance(self, examples: TrainingExamples, inputs: Floats) -> Floats:
        """Return the covariance of every answer with every example."""
        covariance = self.meaning * examples.meaning + self.spelling * examples.spelling
        # Hashed vectors may be longer than 1, and the matrix must stay positive definite.
        diagonal = examples.rows, np.arange(len(examples.rows))
        covariance[diagonal] = np.maximum(covariance[diagonal], self.meaning + self.spelling)
        return covariance + self.offset + self.slope * np.outer(inputs, inputs[examples.rows])

    def compute_variance(self, inputs: Floats) -> Floats:
        return self.meaning + self.spelling + self.offset + self.slope * inputs**2


#: On the logits of the five labels.
REFERENCE_KERNEL = Kernel(offset=6.0, slope=0.2, meaning=1.0, spelling=8.0)
#: On the logit of one criterion.
CRITERION_KERNEL = Kernel(offset=1.5, slope=0.05, meaning=1.0, spelling=4.0)
#: On the share of the points, in units of the noise variance.
SHARE_KERNEL = Kernel(offset=1.0, slope=3.0, meaning=0.5, spelling=2.0)
#: The prior variance of the weight of an answer's log length, in the same units.
SHARE_LENGTH_VARIANCE = 0.5
#: The prior of the noise: its standard deviation, and its weight as a number of marks.
SHARE_NOISE = 0.13
SHARE_NOISE_WEIGHT = 2.0


@dataclass(frozen=True)
class TrainingExamples:
    """The marked answers' rows, and the cosine similarity of every answer to each of them."""

    rows: Indices
    meaning: Floats
    spelling: Floats

    @classmethod
    def from_features(cls, features: SimilarityFeatures, rows: Indices) -> Self:
        matrices = features.meaning, features.spelling
        return cls(rows, *((matrix @ matrix[rows].T).astype(float) for matrix in matrices))

    def select(self, mask: NDArray[np.bool_]) -> TrainingExamples:
        return TrainingExamples(self.rows[mask], self.meaning[:, mask], self.spelling[:, mask])


def adapt_probabilities(
    prior: Floats, examples: TrainingExamples, targets: Floats, kernel: Kernel, weights: Floats | float = 1.0
) -> Floats:
    """Return the posterior of a binary classifier for every answer, by Laplace's approximation."""
    if not len(rows := examples.rows):
        return prior
    logits = logit(prior)
    prior_variance = kernel.compute_variance(logits)
    # Scaled so that an answer which is uncorrelated with every example keeps its prior.
    prior_mean = logits * _compute_damping(prior_variance)
    cross_covariance = kernel.compute_covariance(examples, logits)
    covariance = cross_covariance[rows]
    coefficients = np.zeros(len(rows))
    for _ in range(_MAX_NEWTON_STEPS):
        shift = covariance @ coefficients
        fitted = sigmoid(prior_mean[rows] + shift)
        root = np.sqrt(weights * fitted * (1 - fitted))
        system = np.eye(len(rows)) + root[:, None] * covariance * root
        gradient = root**2 * shift + weights * (targets - fitted)
        step = gradient - root * np.linalg.solve(system, root * (covariance @ gradient)) - coefficients
        # A full step overshoots where the teacher contradicts a confident model.
        step_size = np.abs(covariance @ step).max()
        coefficients += step / max(1.0, step_size / 3)
        if step_size < 0.01:
            break
    explained = cross_covariance @ (np.linalg.inv(np.linalg.cholesky(system)) * root).T
    variance = prior_variance - (explained**2).sum(axis=1)
    return sigmoid((prior_mean + cross_covariance @ coefficients) / _compute_damping(variance))


def regress_shares(
    prior: Floats, log_lengths: Floats, examples: TrainingExamples, shares: Floats
) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of every answer's share of the points.

    For an example, they are the leave-one-out values.
    """
    rows, inputs, lengths = examples.rows, prior - prior.mean(), log_lengths - log_lengths.mean()
    cross_covariance = SHARE_KERNEL.compute_covariance(examples, inputs)
    cross_covariance += SHARE_LENGTH_VARIANCE * np.outer(lengths, lengths[rows])
    precision = np.linalg.inv(cross_covariance[rows] + np.eye(len(rows)))
    residuals = shares - prior[rows]
    coefficients = precision @ residuals
    mean = prior + cross_covariance @ coefficients
    variance = 1 + SHARE_KERNEL.compute_variance(inputs) + SHARE_LENGTH_VARIANCE * lengths**2
    variance -= (cross_covariance @ precision * cross_covariance).sum(axis=1)
    variance[rows] = 1 / precision.diagonal()
    mean[rows] = shares - coefficients * variance[rows]
    noise_sum = SHARE_NOISE_WEIGHT * SHARE_NOISE**2 + residuals @ coefficients
    return mean, np.sqrt(variance.clip(1) * noise_sum / (SHARE_NOISE_WEIGHT + len(rows)))


def discretize_shares(mean: Floats, deviation: Floats, share_values: Floats) -> Floats:
    """Return the probability of being nearest to each of `share_values`, under logistic distributions."""
    boundaries = (share_values[1:] + share_values[:-1]) / 2
    cumulative = sigmoid((boundaries - mean[:, None]) / deviation[:, None] * math.pi / math.sqrt(3))
    return np.diff(cumulative, axis=1, prepend=0.0, append=1.0)


def select_next_rows(
    features: SimilarityFeatures,
    rows: Indices,
    confidences: Floats,
    copy_counts: Indices,
    marked_rows: Indices,
    count: int,
) -> list[int]:
    """Greedily select the `count` of `rows` whose marks would remove most variance from all of `rows`."""
    uncertainty = confidences.clip(0.5) * (1 - confidences.clip(0.5)) + 1e-6
    order = np.argsort(-uncertainty * copy_counts, kind="stable")[:_MAX_CANDIDATES]
    rows, uncertainty, importance = rows[order], uncertainty[order], (uncertainty * copy_counts)[order]
    joint_rows = np.concatenate([rows, marked_rows])
    joint = TrainingExamples.from_features(features.select(joint_rows), np.arange(len(joint_rows)))
    matrix = REFERENCE_KERNEL.compute_covariance(joint, np.zeros(len(joint_rows)))
    size = len(rows)
    marked_covariance = matrix[size:, size:] + _MARK_NOISE * np.eye(len(marked_rows))
    explained = matrix[:size, size:] @ np.linalg.solve(marked_covariance, matrix[size:, :size])
    covariance = matrix[:size, :size] - explained
    selected: list[int] = []
    for _ in range(min(count, size)):
        variance = covariance.diagonal() + 1 / uncertainty
        gain = importance @ covariance**2 / variance
        gain[selected] = -1
        selected.append(best := int(gain.argmax()))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / variance[best]
    return rows[selected].tolist()


def sample_evenly(rows: Indices) -> Indices:
    """Return at most `MAX_TRAINING_EXAMPLES` of `rows`, at equal intervals."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_TRAINING_EXAMPLES)).round().astype(np.intp)]


def _compute_damping(variance: Floats) -> Floats:
    """Return the factor by which `variance` shrinks a logit, in the probit approximation."""
    return np.sqrt(1 + np.pi / 8 * variance.clip(0))


def sigmoid(logits: Floats) -> Floats:
    return 0.5 * (1 + np.tanh(logits / 2))


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-3, 1 - 1e-3)
    return np.log(clipped / (1 - clipped))
