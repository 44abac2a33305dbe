"""From an SVM's scores to probabilities: one temperature, and a bias for each class."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, softmax

from .._core.typing import Array

# What is expected before any score is seen. With few rows, the result stays near it.
_USUAL_SHARPNESS, _SPREAD_OF_ITS_LOG, _SPREAD_OF_BIASES = 4.0, 0.5, 0.1


def probabilities(logits: Array, is_exclusive: bool) -> Array:
    """A softmax if a row has one of the classes, or else a sigmoid for each."""
    return np.asarray(softmax(logits, axis=1) if is_exclusive else expit(logits))


def calibrate(
    scores: Array, labels: Array, row_weights: Array, is_exclusive: bool
) -> tuple[float, Array]:
    """Give the likeliest sharpness and biases for held-out scores.

    The logits are sharpness * (scores + biases). Labels are 1, -1, or 0 for unknown.
    """
    # Nothing can be told of a class that no held-out row has, or that all have.
    is_seen = (labels > 0).any(axis=0) & (labels < 0).any(axis=0)
    all_biases = np.zeros(labels.shape[1])
    if not is_seen.any():
        return _USUAL_SHARPNESS, all_biases
    scores, labels = scores[:, is_seen], labels[:, is_seen]
    truth, weights = labels > 0, row_weights[:, None] * (labels != 0)

    def loss_and_gradient(deviations: Array) -> tuple[float, Array]:
        sharpness, biases = _parameters(deviations)
        logits = sharpness * (scores + biases)
        if is_exclusive:
            logs = log_softmax(logits, axis=1)
            loss, errors = -logs * truth, np.exp(logs) - truth
        else:
            loss, errors = -log_expit(logits * labels), expit(logits) - truth
        errors *= weights
        by_sharpness = (errors * logits).sum() * _SPREAD_OF_ITS_LOG
        by_biases = errors.sum(axis=0) * sharpness * _SPREAD_OF_BIASES
        total = (loss * weights).sum() + (deviations**2).sum() / 2
        return total, np.append(by_sharpness, by_biases) + deviations

    start, bounds = np.zeros(1 + scores.shape[1]), [(-20, 20)] * (1 + scores.shape[1])
    best = minimize(
        loss_and_gradient, start, method="L-BFGS-B", jac=True, bounds=bounds, tol=1e-5
    )
    sharpness, all_biases[is_seen] = _parameters(best.x)
    return sharpness, all_biases


def _parameters(deviations: Array) -> tuple[float, Array]:
    """Each parameter is sought as a number of spreads away from its usual value."""
    sharpness = _USUAL_SHARPNESS * np.exp(deviations[0] * _SPREAD_OF_ITS_LOG)
    return float(sharpness), deviations[1:] * _SPREAD_OF_BIASES
