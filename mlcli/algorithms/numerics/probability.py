"""From scores to probabilities, without overflow however large the scores are."""

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Floats


def sigmoid(z: Floats) -> Floats:
    """1 / (1 + exp(-z)), with full relative precision in the lower tail."""
    small = np.exp(-np.abs(z))
    probabilities: Floats = np.where(z >= 0, 1, small) / (1 + small)
    return probabilities


def softmax(scores: Floats) -> Floats:
    """exp(score) / Σ exp(score) along each row. Subtracting the row's largest changes nothing."""
    powers: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def cross_entropy(scores: Array, targets: Array) -> tuple[Array, Array]:
    """Each row's -ln p(true class), and p. The loss's gradient in the scores is p - targets.

    `targets` is one-hot. A single column stands for two classes: it scores the second, by sigmoid.
    The logarithm is taken from the scores, since p itself may round to zero.
    """
    if scores.shape[1] == 1:
        against = np.where(targets, -scores, scores)[:, 0]
        return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))), sigmoid(scores)
    shifted = scores - scores.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    total = powers.sum(axis=1)
    powers /= total[:, None]
    shifted *= targets
    return np.log(total) - shifted.sum(axis=1), powers


def log_odds(scores: Floats) -> Floats:
    """ln(p / (1 - p)) for p = softmax(scores): it ranks rows as p does, but never rounds to a tie.

    A single column scores the second of two classes, and gives two columns.
    """
    if scores.shape[1] == 1:
        return np.hstack([-scores, scores])
    best = np.arange(len(scores)), scores.argmax(axis=1)
    shifted = scores - scores[best][:, None]
    shifted[best] = -np.inf
    second = shifted.max(axis=1)
    powers = np.exp(shifted)
    odds: Floats = shifted - np.log1p(powers.sum(axis=1, keepdims=True) - powers)
    odds[best] = -second - np.log(np.exp(shifted - second[:, None]).sum(axis=1))
    return odds


def class_chances(scores: Floats, *, one_vs_rest: bool = False) -> Prediction:
    """The likeliest class, with decision values and probabilities for each."""
    scores = np.asfortranarray(scores)  # NumPy is slow along short rows
    if one_vs_rest and scores.shape[1] > 1:
        shares = softmax(-np.logaddexp(0, -scores))  # each sigmoid over their sum
        return Prediction(scores.argmax(axis=1), scores, shares)
    odds = log_odds(scores)
    return Prediction(odds.argmax(axis=1), odds, sigmoid(odds))


def one_hot(y: Array) -> Array:
    """Targets for `cross_entropy`, transposed: a row for each class, or for the second of two."""
    classes = np.arange(y.max() + 1)
    targets: Array = y == (classes[1:] if len(classes) == 2 else classes)[:, None]
    return targets
