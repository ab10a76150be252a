"""What boosting minimises: each row's cost, with its slope and curvature in the row's scores.

Scores are (boosters, outputs, rows). The derivatives have that shape, and the costs no outputs.
"""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints

FARTHEST = 60.0  # exp of this and of its negative are ordinary numbers in single precision


class Derivatives(NamedTuple):
    costs: Array
    gradients: Array
    hessians: Array | float


class Loss:
    precision: type[np.floating] = np.float32  # ample for finding splits, and quicker
    cost_unit = 1.0  # what a cost of 1 stands for, if the target was divided by some unit

    def baseline(self, y: Array, weights: Floats | None) -> Floats:
        """The constant scores of least cost."""
        raise NotImplementedError

    def derivatives(self, scores: Floats, y: Array) -> Derivatives:
        raise NotImplementedError


class SquaredError(Loss):
    def __init__(self, unit: float = 1.0) -> None:
        self.cost_unit = unit * unit

    def baseline(self, y: Array, weights: Floats | None) -> Floats:
        return np.array([y.mean()])

    def derivatives(self, scores: Floats, y: Array) -> Derivatives:
        errors = (scores - y).astype(self.precision)
        return Derivatives(errors[:, 0] ** 2 / 2, errors, 1.0)


class Pinball(Loss):
    """Costs q for each unit too low and 1 − q for each too high, which is least at quantile q."""

    def __init__(self, quantile: float, factor: float = 1.0, unit: float = 1.0) -> None:
        self.quantile, self.factor, self.cost_unit = quantile, factor, unit

    def baseline(self, y: Array, weights: Floats | None) -> Floats:
        return np.array([np.quantile(y, self.quantile)])

    def derivatives(self, scores: Floats, y: Array) -> Derivatives:
        errors = (scores - y).astype(self.precision)
        slopes = self.factor * ((errors > 0).astype(self.precision) - self.quantile)
        return Derivatives((slopes * errors)[:, 0], slopes, 1.0)

    def best_steps(self, residuals: Floats, leaves: Ints, count: int) -> Floats:
        """With no curvature there is no Newton step, so take each leaf's quantile itself."""
        order = residuals.argsort()
        ordered = residuals[
            order[leaves[order].astype(np.min_scalar_type(count)).argsort(kind="stable")]
        ]
        sizes = np.bincount(leaves, minlength=count)
        places = sizes.cumsum() - sizes + self.quantile * (sizes - 1)
        steps: Floats = np.interp(places, np.arange(len(ordered)), ordered) * (sizes > 0)
        return steps


class BinaryLogLoss(Loss):
    """One score, the log-odds of the second class."""

    def baseline(self, y: Array, weights: Floats | None) -> Floats:
        return np.diff(_log_shares(y, weights))

    def derivatives(self, scores: Floats, y: Array) -> Derivatives:
        signs = 1 - 2 * y.astype(self.precision)
        odds = np.exp(np.minimum(scores.astype(self.precision) * signs, FARTHEST))  # of being wrong
        total = 1 + odds
        wrong = odds / total
        return Derivatives(np.log(total[:, 0]), wrong * signs, wrong / total)


class LogLoss(Loss):
    """A score for each class, with probabilities by softmax."""

    def baseline(self, y: Array, weights: Floats | None) -> Floats:
        return _log_shares(y, weights)

    def derivatives(self, scores: Floats, y: Array) -> Derivatives:
        chances = scores.astype(self.precision)
        chances -= chances.max(axis=1, keepdims=True)
        np.exp(np.maximum(chances, -FARTHEST, out=chances), out=chances)
        chances /= chances.sum(axis=1, keepdims=True)
        targets = (y == np.arange(scores.shape[1])[:, None]).astype(self.precision)
        costs = -np.log(np.einsum("bkr,kr->br", chances, targets))
        return Derivatives(costs, chances - targets, chances * (1 - chances))


def _log_shares(y: Ints, weights: Floats | None) -> Floats:
    masses = np.bincount(y, weights)
    logs: Floats = np.log(np.maximum(masses / masses.sum(), 1e-15))
    return logs
