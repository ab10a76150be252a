"""Probabilities from the decision values of two-class models.

Platt scaling fits P(positive) = sigmoid(slope · decision + intercept) to held-out decisions.
Coupling then finds the class probabilities p that agree best with every pair's.

Wu, Lin and Weng (2004), Probability estimates for multi-class classification by pairwise coupling,
JMLR 5.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlcli.algorithms.model import Context
from mlcli.algorithms.numerics.newton import InverseHessian, Objective, Point, minimise, solve
from mlcli.algorithms.numerics.probability import sigmoid
from mlcli.algorithms.splitter import Fold
from mlcli.algorithms.svm.soft_margin import TwoClasses
from mlcli.core.arrays import Bools, Floats
from mlcli.core.parallel import parallel_map

LEAST_CHANCE = 1e-7


class SigmoidLoss(Objective):
    """The log loss of a line through `inputs`, whose rows are (decision, 1)."""

    def __init__(self, inputs: Floats, targets: Floats) -> None:
        self.inputs, self.targets = inputs, targets

    def evaluate(self, weights: Floats) -> Point:
        z = self.inputs @ weights
        cost = float((np.logaddexp(0, z) - self.targets * z).sum())
        return Point(weights, cost, (sigmoid(z) - self.targets) @ self.inputs)

    def steer(self, inverse: InverseHessian, point: Point, iteration: int) -> None:
        chances = sigmoid(self.inputs @ point.weights)
        inverse.restart(partial(solve, (self.inputs.T * (chances * (1 - chances))) @ self.inputs))


def calibrate(problem: TwoClasses, Cs: Sequence[float], context: Context) -> list[Floats]:
    """For each C, Platt's sigmoid through decision values on rows that were held out."""
    positive = problem.signs > 0
    folds = context.inner_folds(len(positive), positive.astype(np.int64))
    if not folds:
        return [np.zeros(2)] * len(Cs)

    def decide(fold: Fold) -> Floats:
        rest = problem.take(fold.fit)
        return np.array([rest.decide(each, problem.X[fold.held]) for each in rest.solve(Cs)])

    held = np.concatenate([fold.held for fold in folds])
    return [fit_sigmoid(each, positive[held]) for each in np.hstack(parallel_map(decide, folds))]


def fit_sigmoid(decisions: Floats, positive: Bools) -> Floats:
    """The slope and intercept."""
    # Targets short of 0 and 1 keep the slope finite when the classes separate.
    ones, zeros = positive.sum(), (~positive).sum()
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    flat = np.array([0.0, np.log(targets.mean() / (1 - targets.mean()))])
    middle, spread = decisions.mean(), decisions.std()
    if not spread > 1e-12 * abs(middle):
        return flat
    inputs = np.column_stack([(decisions - middle) / spread, np.ones(len(decisions))])
    line = minimise(SigmoidLoss(inputs, targets), flat, max_iter=100, tol=1e-12).weights
    if line[0] < 0:  # noise in the folds must not turn the model's ranking upside down
        return flat
    return np.array([line[0] / spread, line[1] - line[0] * middle / spread])


def couple(chances: Floats, classes: int) -> Floats:
    """Class probabilities from (rows, pairs) chances of each pair's second class.

    With r_ab the chance of a against b, minimise Σ (r_ba p_a - r_ab p_b)² subject to Σ p = 1.
    """
    chances = chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
    if classes == 2:
        return np.hstack([1 - chances, chances])
    first, second = np.triu_indices(classes, 1)
    r = np.zeros((len(chances), classes, classes))
    r[:, second, first], r[:, first, second] = chances, 1 - chances
    Q = -r * r.transpose(0, 2, 1)
    np.einsum("nii->ni", Q)[:] = (r * r).sum(axis=1)
    # At the least, Qp is the same for every class. Adding 1 keeps that so and makes Q invertible.
    p = np.maximum(np.linalg.solve(Q + 1, np.ones(classes)), 0)
    probabilities: Floats = p / p.sum(axis=1, keepdims=True)
    return probabilities
