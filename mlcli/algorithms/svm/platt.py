"""Probabilities from the decision values of two-class models.

Platt scaling fits P(positive) = sigmoid(slope · decision + intercept) to held-out decisions.
Coupling then finds the class probabilities p that agree best with every pair's.

Wu, Lin and Weng (2004), Probability estimates for multi-class classification by pairwise coupling,
JMLR 5.
"""

from collections.abc import Sequence

import numpy as np

from mlcli.algorithms.model import INNER_FOLDS, Context
from mlcli.algorithms.numerics.probability import sigmoid
from mlcli.algorithms.svm.soft_margin import TwoClasses
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.parallel import parallel_map

LEAST_CHANCE = 1e-7


def log_loss(line: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """The cost and its gradient. `inputs` are rows (decision, 1)."""
    z = inputs @ line
    return float((np.logaddexp(0, z) - targets * z).sum()), (sigmoid(z) - targets) @ inputs


def calibrate(problem: TwoClasses, Cs: Sequence[float], context: Context) -> list[Floats]:
    """For each C, Platt's sigmoid through decision values on rows that were held out."""
    order = np.random.default_rng(context.seed).permutation(len(problem.X))
    order = order[problem.signs[order].argsort(kind="stable")]
    folds = context.subject_folds() or [order[fold::INNER_FOLDS] for fold in range(INNER_FOLDS)]
    decisions = np.zeros((len(Cs), len(order)))

    def hold_out(held: Ints) -> None:
        rest = problem.take(np.delete(np.arange(len(order)), held))
        for at, boundary in enumerate(rest.solve(Cs)):
            decisions[at, held] = rest.decide(boundary, problem.X[held])

    parallel_map(hold_out, folds)
    return [fit_sigmoid(each, problem.signs > 0) for each in decisions]


def fit_sigmoid(decisions: Floats, positive: Bools) -> Floats:
    """The slope and intercept, by Newton's method."""
    if not len(decisions):
        return np.zeros(2)
    # Targets short of 0 and 1 keep the slope finite when the classes separate.
    ones, zeros = positive.sum(), (~positive).sum()
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    flat = np.array([0.0, np.log(targets.mean() / (1 - targets.mean()))])
    middle, spread = decisions.mean(), decisions.std()
    if not spread > 1e-12 * abs(middle):
        return flat
    inputs = np.column_stack([(decisions - middle) / spread, np.ones(len(decisions))])

    line = flat
    cost, gradient = log_loss(line, inputs, targets)
    for _ in range(100):
        chances = sigmoid(inputs @ line)
        hessian = (inputs.T * (chances * (1 - chances))) @ inputs + 1e-12 * np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        if not step @ gradient > 1e-12 * cost:
            break
        while (trial := log_loss(line - step, inputs, targets))[0] > cost:
            step /= 2
        line, (cost, gradient) = line - step, trial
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
