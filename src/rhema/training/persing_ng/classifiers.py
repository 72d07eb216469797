"""Fit a maximum entropy classifier. scikit-learn stands in for MALLET."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import vstack
from sklearn.linear_model import LogisticRegression

from rhema.argument.classic.labels import COMPONENTS, RELATIONS
from rhema.argument.classic.maxent import HASHES, MaxEnt
from rhema.training.persing_ng.instances import EssayExample, Instances

#: The variance of the Gaussian prior on each weight.
VARIANCE = 0.2
#: A feature must occur in this many essays.
LEAST_ESSAYS = 3
TOLERANCE = 2e-4


def fit_components(examples: Sequence[EssayExample], groups: Sequence[str]) -> MaxEnt:
    return _fit([example.components for example in examples], groups, len(COMPONENTS))


def fit_relations(examples: Sequence[EssayExample], groups: Sequence[str]) -> MaxEnt:
    return _fit([example.relations for example in examples], groups, len(RELATIONS))


def log_likelihood(classifier: MaxEnt, essays: Sequence[Instances]) -> float:
    return sum(
        float(np.log(classifier.probabilities(features, len(labels))[range(len(labels)), labels]).sum())
        for features, labels in essays
        if labels
    )


def _fit(essays: Sequence[Instances], groups: Sequence[str], classes: int) -> MaxEnt:
    """Train on these groups of features. With none, it predicts the classes' frequencies (footnote 13)."""
    essays_with = np.zeros(HASHES, np.int32)
    for features, _ in essays if groups else ():
        essays_with[np.concatenate([features[group].indices for group in groups])] += 1  # Once a hash.
    hashes = np.flatnonzero(essays_with >= min(LEAST_ESSAYS, len(essays))).astype(np.int32)
    labels = np.concatenate([np.array(labels, int) for _, labels in essays])
    counts = np.bincount(labels, minlength=classes)
    weights, bias = np.zeros((len(hashes), classes), np.float32), np.log(counts + 1e-9).astype(np.float32)
    classifier = MaxEnt(tuple(groups), hashes, weights, bias)
    if len(hashes) and (seen := np.flatnonzero(counts)).size > 1:
        instances = vstack([classifier.known(features, len(own)) for features, own in essays], "csr")
        model = LogisticRegression(C=VARIANCE, solver="newton-cg", tol=TOLERANCE).fit(instances, labels)
        fitted = seen[-len(model.coef_) :]  # Of two classes, scikit-learn gives the second one's alone.
        bias[seen] = 0
        weights[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
    return classifier
