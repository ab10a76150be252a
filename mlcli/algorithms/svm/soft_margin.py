"""The soft-margin boundary between two classes, for rising values of C, by the solver that suits.

SMO serves every kernel, and starts each C from the solution for the one before. With the linear
kernel it is quickest on easy problems and crawls on hard ones, so there it gets about as long as
the interior-point method would take, which then takes over.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mlcli.algorithms.numerics.kernels import Kernel
from mlcli.algorithms.svm import smo
from mlcli.algorithms.svm.interior_point import widest_margin
from mlcli.algorithms.svm.kernel_sums import KernelSums
from mlcli.core.arrays import Floats, Ints


class Boundary(NamedTuple):
    support: Ints  # the rows that hold it up
    coefficients: Floats  # w for the linear kernel, else β for each support vector
    bias: float
    decisions: Floats  # on the training rows
    costs: Floats
    converged: bool


class TwoClasses(NamedTuple):
    X: Floats
    signs: Floats
    weights: Floats  # positive; a row's limit is C times its weight
    kernel: Kernel
    tol: float
    max_iter: int | None

    @property
    def most_steps(self) -> int:
        return self.max_iter or max(2_000_000, 100 * len(self.X))

    def take(self, rows: Ints) -> TwoClasses:
        return self._replace(X=self.X[rows], signs=self.signs[rows], weights=self.weights[rows])

    def solve(self, Cs: Sequence[float]) -> list[Boundary]:
        if len(self.signs) == 0 or self.signs.min() == self.signs.max():
            return [self._one_sided()] * len(Cs)
        if self.kernel.name == "linear":
            return _planes(self, Cs)
        return list(_by_smo(self, Cs, self.most_steps))

    def decide(self, boundary: Boundary, X: Floats) -> Floats:
        if self.kernel.name == "linear":
            return X @ boundary.coefficients + boundary.bias
        vectors, beta = self.X[boundary.support], boundary.coefficients[:, None]
        return KernelSums(self.kernel, vectors, beta, rough=True)(X)[:, 0] + boundary.bias

    def _one_sided(self) -> Boundary:
        """Zero weights or an inner fold have left at most one of the classes."""
        bias = float(np.sign(self.signs.sum()))
        flat = np.zeros(self.X.shape[1] if self.kernel.name == "linear" else 0)
        return Boundary(np.empty(0, np.int64), flat, bias, self.signs, np.zeros(1), True)


def _by_smo(problem: TwoClasses, Cs: Sequence[float], most_steps: int) -> Iterator[Boundary]:
    X, signs, weights, kernel, tol, _ = problem
    K = smo.whole_matrix(kernel, X) if len(X) <= smo.WHOLE_ROWS else None
    longest = X[[np.einsum("ij,ij->i", X, X).argmax()]]
    rounding = np.finfo(float).eps * abs(kernel.matrix(longest, longest).item())
    dual = None
    for C in Cs:
        limits = C * weights
        dual = smo.Dual.at_zero(signs, limits) if dual is None else dual.stretched(signs, limits)
        progress = smo.Steps(most_steps, [np.array([-dual.cost(signs)])])
        if K is None:
            smo.solve_in_parts(kernel, X, dual, tol, progress)
        else:
            smo.solve_whole(K, dual, tol, progress)
        support = np.flatnonzero(dual.beta)
        bias = best_bias(dual.residual, signs, weights)
        costs = -np.concatenate(progress.gains).cumsum()
        decisions = signs - dual.residual + bias
        # A closed gap proves nothing if the residuals' terms are so large that rounding rules them.
        converged = bool(dual.gap() <= tol and rounding * np.abs(dual.beta).max() < 1e-3)
        yield Boundary(support, dual.beta[support], bias, decisions, costs, converged)


def _planes(problem: TwoClasses, Cs: Sequence[float]) -> list[Boundary]:
    rows, features = problem.X.shape
    centre = problem.X.mean(axis=0)  # the bias absorbs the move, which keeps products small
    allowance = 300 + min(rows * features**2 // 50_000, 4 * rows)
    planes: list[Boundary] = []
    if allowance > rows // 2:
        X = problem.X - centre
        for found in _by_smo(problem._replace(X=X), Cs, min(allowance, problem.most_steps)):
            if not found.converged:
                break
            planes.append(found._replace(coefficients=found.coefficients @ X[found.support]))
        del X
    if harder := Cs[len(planes) :]:
        planes += _by_interior_point(problem, centre, harder)
    return [each._replace(bias=each.bias - float(each.coefficients @ centre)) for each in planes]


def _by_interior_point(
    problem: TwoClasses, centre: Floats, Cs: Sequence[float]
) -> Iterator[Boundary]:
    X, signs, weights, _, tol, _ = problem
    basis = None
    if X.shape[1] > len(X):  # w lies in the span of the rows
        basis, triangle = np.linalg.qr((X - centre).T)
        X, centre = triangle.T, np.zeros(len(X))
    A = np.ones((len(X), X.shape[1] + 1))
    np.subtract(X, centre, out=A[:, 1:])
    A *= signs[:, None]
    # The cost is flat at its least, so an error of tol in w is one of about tol² in the cost.
    precision = max(tol * tol / 100, 1e-12)
    for C in Cs:
        w, support, costs, converged = widest_margin(A, C * weights, precision, problem.most_steps)
        outputs = signs * (A[:, 1:] @ w)
        bias = best_bias(signs - outputs, signs, weights)
        w = w if basis is None else basis @ w
        yield Boundary(np.flatnonzero(support), w, bias, outputs + bias, np.array(costs), converged)


def best_bias(residual: Floats, signs: Floats, weights: Floats) -> float:
    """The bias with the least hinge loss, or the middle of the range that has it.

    The loss's slope starts at minus the positive rows' weight, and rises by a row's weight as the
    bias passes that row's residual.
    """
    order = residual.argsort()
    passed = weights[order].cumsum()
    level = weights[signs > 0].sum()
    ends = passed.searchsorted([level * (1 - 1e-12), level * (1 + 1e-12)])
    return float(residual[order.take(ends, mode="clip")].sum() / 2)
