"""From scores to probabilities, without overflow however large the scores are."""

from collections.abc import Callable

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Floats
from mlcli.core.parallel import cached_rows, map_blocks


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


def odds_and_chances(scores: Floats) -> tuple[Floats, Floats]:
    """ln(p / (1 - p)) and p = softmax(scores). The first ranks alike, but never rounds to a tie.

    A single column scores the second of two classes, and gives two columns.
    """
    if scores.shape[1] == 1:
        odds = np.hstack([-scores, scores])
        return odds, sigmoid(odds)
    best = np.arange(len(scores)), scores.argmax(axis=1)
    odds = scores - scores[best][:, None]
    odds[best] = -np.inf
    second = odds.max(axis=1, keepdims=True, initial=-1e300)
    powers = np.exp(odds - second)  # beside the second best, so that their sum cannot underflow
    log_rest = second + np.log(powers.sum(axis=1, keepdims=True))
    powers *= np.exp(second)
    rest = powers.sum(axis=1, keepdims=True)
    odds -= np.log(1 + (rest - powers))
    odds[best], powers[best] = -log_rest[:, 0], 1.0
    powers /= 1 + rest
    return odds, powers


def class_chances(scores: Floats, *, one_vs_rest: bool = False) -> Prediction:
    """The likeliest class, with decision values and probabilities for each."""
    return chances_by_block(scores.__getitem__, *scores.shape, one_vs_rest=one_vs_rest)


def chances_by_block(
    score: Callable[[slice], Floats], rows: int, outputs: int, *, one_vs_rest: bool = False
) -> Prediction:
    """The same from a function that scores some rows, so that all scores are never held at once."""
    values = np.empty(rows, np.int64)
    ranks, chances = (np.empty((rows, max(outputs, 2)), order="F") for _ in range(2))

    def fill(block: slice) -> None:
        scores = np.asfortranarray(score(block))  # NumPy is slow along short rows
        if one_vs_rest and outputs > 1:  # each sigmoid over their sum
            ranks[block], chances[block] = scores, softmax(-np.logaddexp(0, -scores))
        else:
            ranks[block], chances[block] = odds_and_chances(scores)
        values[block] = ranks[block].argmax(axis=1)

    map_blocks(fill, rows, cached_rows(outputs))
    return Prediction(values, ranks, chances)


def one_hot(y: Array) -> Array:
    """Targets for `cross_entropy`, transposed: a row for each class, or for the second of two."""
    classes = np.arange(y.max() + 1)
    targets: Array = y == (classes[1:] if len(classes) == 2 else classes)[:, None]
    return targets
