"""How sure the coefficients of a two-class logistic regression with no penalty are (Wald's test).

Near its peak the log-likelihood is a parabola with curvature H = Σ p(1 - p)·z·z', where z is a row
with its constant. With many rows the weights are about normal, with covariance H⁻¹. That is the
covariance of a least-squares fit in which each row weighs p(1 - p).
"""

import math

import numpy as np

from mlcli.algorithms.findings import Line
from mlcli.algorithms.linear.inference import coefficient_tests
from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.algorithms.linear.weights import unscaled, weighted_sums
from mlcli.algorithms.model import Context
from mlcli.algorithms.numerics.probability import sigmoid
from mlcli.core.arrays import Floats, Ints

NORMAL_95 = 1.959963984540054
LARGEST_LOG = math.log(np.finfo(float).max)


def standard_errors(
    X: Floats, weights: Floats, used: Ints, context: Context, *, intercept: bool
) -> Floats:
    """In the user's units, and NaN for a weight that is left out or that collinearity leaves open.

    `weights` is one row, of which the `used` are the bias and the weights of the columns of X.
    """
    scores = weighted_sums(X, weights[:, used])[:, 0]
    moments = measure(X, np.empty((len(X), 0)), sigmoid(scores) * sigmoid(-scores))
    moments = moments if intercept else moments.about_origin()
    variances, axes = moments.varying_axes()
    # The weights err in independent ways: the height at the mean, and a tilt along each axis.
    tilts = (axes / np.sqrt(variances)).T
    ways = np.zeros((1 + len(tilts), weights.shape[1]))
    ways[0, 0] = intercept
    ways[1:, used] = np.column_stack([-tilts @ moments.x_mean, tilts])
    errors: Floats = np.linalg.norm(unscaled(ways, context), axis=0) / np.sqrt(moments.total)

    # A weight is settled only if its feature lies wholly within the axes.
    settled = np.zeros(len(errors), bool)
    settled[used[1:]] = (axes**2).sum(axis=1) * moments.x_variance > 1 - 1e-8
    settled[0] = intercept and settled[used[1:]].all()
    return np.where(settled, errors, np.nan)


def add_tests(line: Line, errors: Floats) -> None:
    """Also the odds ratios: the factor by which one more unit of a feature multiplies the odds."""

    def both_tails(z: Floats) -> Floats:
        return np.array([math.erfc(size / math.sqrt(2)) for size in z])

    line.tests = coefficient_tests(np.array(line.values), errors, both_tails, NORMAL_95)
    pairs = zip(line.values, errors > 0, strict=True)
    line.odds_ratios = [math.exp(at) if known and at < LARGEST_LOG else None for at, known in pairs]
