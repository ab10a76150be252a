"""Ridge regression on sparse rows, by conjugate gradients.

With a column for each word, X'X is too large to make. Solving (X'X + alpha·I)·w = X'y needs only
its products with vectors, and each takes one pass over the cells that are not zero. Centring would
fill those cells, so the means are taken out of the products instead.

Reference: Hestenes and Stiefel, "Methods of conjugate gradients for solving linear systems" (1952).
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from mlcli.algorithms.splitter import Fold
from mlcli.core.arrays import Floats

ALPHAS = (1000.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01)  # for texts of length 1
ENOUGH_HELD_ROWS = 1500  # to choose among so few
EXACT, ROUGH = 1e-8, 1e-3
MOST_STEPS = 2000


def ridge_path(
    X: Floats, y: Floats, alphas: Iterable[float], intercept: bool, tol: float = EXACT
) -> Iterator[Floats]:
    """The bias and slopes for each alpha, each solve starting where the last ended."""
    rows, columns = X.shape
    x_mean, y_mean, transposed = X.mean(axis=0) * intercept, y.mean() * intercept, X.T
    right, slopes = transposed @ (y - y_mean), np.zeros(columns)
    spreads = np.maximum((X**2).sum(axis=0) - rows * x_mean**2, 1e-12)
    for alpha in alphas:
        # In units that make the diagonal 1, no column's size slows the steps or sways `tol`.
        unit = 1 / np.sqrt(spreads + alpha)

        def times(scaled: Floats, unit: Floats = unit, alpha: float = alpha) -> Floats:
            w = scaled * unit
            return np.asarray(unit * (transposed @ (X @ w - x_mean @ w) + alpha * w))

        system = LinearOperator((columns, columns), times, dtype=np.float64)
        slopes = unit * cg(system, unit * right, slopes / unit, rtol=tol, maxiter=MOST_STEPS)[0]
        yield np.concatenate([[y_mean - x_mean @ slopes], slopes])


def choose_alpha(X: Floats, y: Floats, folds: list[Fold], intercept: bool) -> float:
    """Weaken the penalty until the error on held-out rows clearly rises."""
    if not folds:
        return 1.0
    folds = folds[-(ENOUGH_HELD_ROWS // len(folds[-1].held) + 1) :]
    paths = [ridge_path(X[fit], y[fit], ALPHAS, intercept, ROUGH) for fit, _ in folds]
    tests = [(X[held], y[held]) for _, held in folds]
    errors: list[float] = []
    for by_fold in zip(*paths, strict=True):
        misses = (
            w[0] + rows @ w[1:] - actual for w, (rows, actual) in zip(by_fold, tests, strict=True)
        )
        errors.append(sum(float(miss @ miss) for miss in misses))
        if errors[-1] > 1.01 * min(errors):
            break
    return ALPHAS[int(np.argmin(errors))]
