"""Least squares with a penalty that sets weak features' weights to exactly zero.

    minimise  Σ (y - b - w·x)² / 2n + alpha · Σ |w|

At the minimum, each feature in use has a covariance with the residuals of exactly ±alpha, and no
other has more. With alpha large, none is in use. Lower it, and the weights move along straight
lines, which bend only where a feature's covariance reaches alpha (it joins) or a weight reaches
zero (it leaves). Following these bends gives the exact answer for every alpha on the way.

Time is O(n·d²) for n rows and d features, and then O(d·k) for each bend with k features in use.
There are seldom many more bends than features.

Among strongly correlated features it picks one rather arbitrarily, and it never uses more features
than there are rows. The penalty is only fair to features on one scale.

Unlike scikit-learn, where alpha defaults to 1, an unset alpha is chosen by 5-fold cross-validation
inside the training rows, which keeps the rows of a `--group` together. The solution is exact, so
there is no max_iter or tol to set.

Reference: Efron, Hastie, Johnstone and Tibshirani, "Least angle regression", Annals of Statistics
32 (2004).
"""

from collections.abc import Iterator

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.restrained import Penalised
from mlcli.algorithms.linear.solvers.active_set import ActiveSet
from mlcli.algorithms.linear.solvers.moments import Moments
from mlcli.core.arrays import Floats
from mlcli.core.errors import RunError

NEGLIGIBLE = 1e-12  # a correlation this small is rounding


class Lasso(Penalised):
    """Least squares with a penalty that sets weak features' weights to exactly zero."""

    def solve(self, moments: Moments, alphas: Floats) -> Floats:
        return follow_path(moments, alphas)

    def candidates(self, moments: Moments) -> Floats:
        """From the least alpha that leaves every weight at zero."""
        alphas: Floats = np.abs(moments.cross).max() * np.logspace(0, -4, 81)
        return alphas

    def findings(self) -> Findings:
        return super().findings().plus({"zeros": int((self.weights_[0, 1:] == 0).sum())})


def follow_path(moments: Moments, alphas: Floats, ridge: float = 0.0) -> Floats:
    """The slopes for each alpha, as rows, with `ridge` added to every feature's variance."""
    slopes = np.zeros((len(alphas), len(moments.x_mean)))
    waiting = np.argsort(alphas).tolist()
    for lowest, features, (start, rate) in straight_pieces(moments, ridge):
        while waiting and alphas[waiting[-1]] >= lowest:
            row = waiting.pop()
            slopes[row, features] = start - alphas[row] * rate
        if not waiting:
            effects = np.abs(slopes) * np.sqrt(moments.x_variance)
            return np.where(effects > NEGLIGIBLE * np.sqrt(moments.y_variance), slopes, 0.0)
    raise RunError("lasso cannot choose among features that are tied. Use ridge instead.")


def straight_pieces(moments: Moments, ridge: float) -> Iterator[tuple[float, list[int], Floats]]:
    """As alpha falls: where each piece ends, its features, and their weights' start and rate."""
    active = ActiveSet(moments, ridge)
    noise = NEGLIGIBLE * np.sqrt(moments.x_variance * moments.y_variance)
    alpha = np.inf
    for _ in range(50 * (active.capacity + 1) + len(noise)):
        # On this piece the weights are start - alpha·rate, and the covariance of each feature with
        # the residuals is left + alpha·pull.
        start, rate = line = active.line()
        explained, pull = active.covariances_with(line)
        left = moments.cross[0] - explained

        gap = 1 - np.sign(left) * pull
        may_join = active.free & (np.abs(left) > noise) & (gap > NEGLIGIBLE)
        joins = np.divide(np.abs(left), gap, out=np.zeros_like(gap), where=may_join)
        leaves = np.divide(start, rate, out=np.zeros_like(rate), where=rate * active.signs < 0)
        bends = np.minimum(np.concatenate([leaves, joins]), alpha)
        first = int(bends.argmax())
        alpha = float(bends[first])
        yield alpha, active.features, line

        if first < len(leaves):
            active.remove(first)
        else:
            feature = first - len(leaves)
            active.add(feature, float(np.sign(left[feature])))
