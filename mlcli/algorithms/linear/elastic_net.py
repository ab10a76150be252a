"""The lasso with some of ridge's penalty, so that correlated features are kept or dropped together.

    minimise  Σ (y - b - w·x)² / 2n + alpha · l1_ratio · Σ |w| + alpha · (1 - l1_ratio) · Σ w² / 2

The last term only adds alpha · (1 - l1_ratio) to each feature's variance, so for any one alpha this
is a lasso, and the lasso's path gives the exact answer. But each alpha has a path of its own, so a
shortcut comes first. Given the weights' signs, their sizes solve a linear system. Start from the
signs of the last alpha, solve, drop the features whose sign turned, and add those whose covariance
with the residuals exceeds the penalty. When nothing changes, that is the minimum.

Time is O(n·d²) for n rows and d features, and then O(k³) for each alpha with k features in use.

Unlike the lasso it can use more features than there are rows. The penalty is only fair to features
on one scale, and the balance of its two parts shifts with the target's units.

Unlike scikit-learn, where alpha defaults to 1, an unset alpha is chosen by 5-fold cross-validation
inside the training rows, among values that go low enough for a target in any units. The solution is
exact, so there is no max_iter or tol to set. For an l1_ratio of 0, use ridge.

Reference: Zou and Hastie, "Regularization and variable selection via the elastic net", Journal of
the Royal Statistical Society B 67 (2005).
"""

from typing import Annotated

import numpy as np

from mlcli.algorithms.linear.lasso import Lasso, follow_path
from mlcli.algorithms.linear.restrained import PenaltyOptions
from mlcli.algorithms.linear.solvers.moments import Moments
from mlcli.algorithms.numerics.newton import solve
from mlcli.core.arrays import Floats, Ints
from mlcli.core.options import Share, about, tune

MOST_GUESSES = 30  # a few are usual, but they can go round in a circle


class ElasticNetOptions(PenaltyOptions, frozen=True):
    l1_ratio: Annotated[
        Share, about("The lasso's share of the penalty"), tune(0.5, 0.1, 0.9, 0.99, 1.0)
    ] = 0.5


class ElasticNet(Lasso):
    """The lasso with some of ridge's penalty, which keeps correlated features together."""

    options: ElasticNetOptions

    def solve(self, moments: Moments, alphas: Floats) -> Floats:
        ratio = self.options.l1_ratio
        if ratio == 1:
            return super().solve(moments, alphas)
        slopes = np.zeros((len(alphas), len(moments.x_mean)))
        signs = np.zeros(len(moments.x_mean))
        for row in np.argsort(-alphas):
            lasso, ridge = alphas[row] * ratio, alphas[row] * (1 - ratio)
            found = settle_signs(moments, lasso, ridge, signs) if ridge else None
            slopes[row] = follow_path(moments, np.array([lasso]), ridge) if found is None else found
            signs = np.sign(slopes[row])
        return slopes

    def candidates(self, moments: Moments) -> Floats:
        """Six to a decade, from where every weight is zero to where both parts are slight."""
        largest = np.abs(moments.cross).max() / self.options.l1_ratio
        if not largest:
            return np.zeros(1)
        decades = 3 + max(
            np.log10(largest / np.median(moments.x_variance[moments.cross[0] != 0])), 0
        )
        alphas: Floats = largest * 10 ** -np.arange(0, decades + 0.1, 1 / 6)
        return alphas


def settle_signs(moments: Moments, lasso: float, ridge: float, signs: Floats) -> Floats | None:
    """The best slopes, if correcting this guess at their signs soon finds them."""
    for _ in range(MOST_GUESSES):
        used, slopes = np.flatnonzero(signs), np.zeros(len(signs))
        slopes[used] = _ridge_solution(
            moments, used, ridge, (moments.cross[0] - lasso * signs)[used]
        )
        left = moments.cross[0] - moments.times(slopes)
        joining = (signs == 0) & (np.abs(left) > lasso * (1 + 1e-9))
        leaving = slopes * signs < 0
        if not (joining | leaving).any():
            return slopes
        # Leaving comes first: changing both at once overshoots among correlated features.
        signs = signs * ~leaving if leaving.any() else signs + joining * np.sign(left)
    return None


def _ridge_solution(moments: Moments, used: Ints, ridge: float, right: Floats) -> Floats:
    """(C + ridge·I)⁻¹·right, by way of the rows if they are fewer (Woodbury's identity)."""
    if len(used) <= len(moments.joint):
        return solve(moments.among(used) + ridge * np.eye(len(used)), right)
    X = moments.joint[:, used]
    return (right - np.linalg.solve(X @ X.T + ridge * np.eye(len(X)), X @ right) @ X) / ridge
