"""Least squares with a penalty on large weights, which steadies correlated features.

    minimise  Σ (y - b - w·x)² + alpha · Σ w²

For centred X and y the answer is w = (X'X + alpha·I)⁻¹ X'y. Along each eigenvector of X'X, with
eigenvalue λ, that is the least-squares weight times λ / (λ + alpha): directions in which the data
barely varies, and whose weights are mostly noise, shrink the most. One eigendecomposition serves
every alpha. Time is O(n·d² + d³) for n rows and d features, or O(d·n²) when d is the larger.

It sets no weight to exactly zero (use lasso for that), and the penalty is only fair to features on
one scale.

Unlike scikit-learn, where alpha defaults to 1, an unset alpha is chosen by 5-fold cross-validation
inside the training rows, which keeps the rows of a `--group` together.

Reference: Hoerl and Kennard, "Ridge regression: biased estimation for nonorthogonal problems",
Technometrics 12 (1970).
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from mlcli.algorithms.linear.restrained import Penalised, PenaltyOptions
from mlcli.algorithms.linear.solvers.moments import Moments
from mlcli.core.arrays import Floats
lazy from mlcli.algorithms.linear.solvers.sparse_ridge import choose_alpha, ridge_path

RESOLVED = 1e-8  # beside the largest eigenvalue, one this small still has 8 digits
FLAT = 1e-13  # and one this small counts as none


class Ridge(Penalised):
    """Least squares with a penalty on large weights, which steadies correlated features."""

    @classmethod
    def takes_sparse(cls, options: PenaltyOptions) -> bool:
        return options.alpha != 0

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Floats) -> None:
        if isinstance(X, np.ndarray):
            super().fit_path(models, X, y)
            return
        intercept, folds = models[0].options.fit_intercept, models[0].context.inner_folds(len(X))
        alphas = [at.options.alpha or choose_alpha(X, y, folds, intercept) for at in models]
        for model, alpha, row in zip(
            models, alphas, ridge_path(X, y, alphas, intercept), strict=True
        ):
            model.alpha_, model.weights_ = alpha, row[None]

    def solve(self, moments: Moments, alphas: Floats) -> Floats:
        penalties = alphas / moments.total  # the moments are means, and the objective is a sum
        if moments.wide:  # (X'X + alpha·I)⁻¹X'y = X'(XX' + alpha·I)⁻¹y, and XX' is smaller
            X, y = moments.joint[:, :-1], moments.joint[:, -1]
            return _shrunken_solutions(X @ X.T, y, penalties) @ X
        return _shrunken_solutions(moments.joint[:-1, :-1], moments.cross[0], penalties)

    def candidates(self, moments: Moments) -> Floats:
        """Four to a decade, from where every weight vanishes to where none is affected."""
        variances = moments.x_variance[moments.x_variance > 0]
        if not len(variances):
            return np.ones(1)
        largest, smallest = np.log10(moments.total * np.array([variances.sum(), variances.min()]))
        return 10 ** np.arange(np.ceil(largest) + 2, np.floor(smallest) - 7, -0.25)


def _shrunken_solutions(matrix: Floats, right: Floats, penalties: Floats) -> Floats:
    """(matrix + p·I)⁻¹ · right for each penalty p."""
    values, vectors = np.linalg.eigh(matrix)
    shifted = values + penalties[:, None]
    solutions: Floats = _divide(right @ vectors, shifted) @ vectors.T

    # Features in very different units leave the small eigenvalues to rounding. Rescale first.
    diagonal = matrix.diagonal()
    if diagonal.max() > 1e4 * diagonal[diagonal > 0].min(initial=np.inf):
        for row in np.flatnonzero(shifted[:, 0] < RESOLVED * shifted[:, -1]):
            penalised = matrix + penalties[row] * np.eye(len(matrix))
            scale = np.sqrt(np.where(penalised.diagonal() > 0, penalised.diagonal(), 1.0))
            penalised /= np.outer(scale, scale)
            # The least eigenvalue is above the first of these, and the largest below the norm.
            if penalties[row] / scale.max() ** 2 > FLAT * np.linalg.norm(penalised):
                solutions[row] = np.linalg.solve(penalised, right / scale) / scale
            else:
                values, vectors = np.linalg.eigh(penalised)
                solutions[row] = _divide(right / scale @ vectors, values) @ vectors.T / scale
    return solutions


def _divide(parts: Floats, eigenvalues: Floats) -> Floats:
    """Give no weight to directions in which the data does not vary, as when alpha is 0."""
    varies = eigenvalues > FLAT * eigenvalues[..., -1:]
    quotient: Floats = np.divide(parts, eigenvalues, out=np.zeros_like(eigenvalues), where=varies)
    return quotient
