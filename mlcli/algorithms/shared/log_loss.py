"""The cost of logistic regression, with its gradient and Hessian.

With a 1 before each row x, probabilities p, one-hot targets t and row shares s that add up to 1:

    cost     = Σ s·(-ln p[true class]) + ½ Σ ridge·w²
    gradient = Σ s·(p - t) ⊗ x         + ridge·w
    Hessian  = Σ s·(diag(p) - p·pᵀ) ⊗ x·xᵀ + diag(ridge)

The cost and gradient are always exact, so the minimum is too. The Hessian only steers, and is
approximated as size demands: by a sample of the rows, by one block that all classes share, and at
last by its diagonal.
"""

from functools import cached_property

import numpy as np

from mlcli.algorithms.shared.newton import Point, Problem, Solve
from mlcli.algorithms.shared.probability import cross_entropy
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.parallel import map_blocks

BLOCK_CELLS = 2**18  # a block stays in cache between its two products
MOST_FOR_HESSIAN = 250  # weights
MOST_FOR_SHARED_BLOCK = 1500  # columns
DAMPING = 1e-12  # makes a singular Hessian solvable, as duplicate columns and softmax's do


class Design:
    """The rows of X less a centre, each after a constant: 1, or 0 if there is to be no bias."""

    def __init__(self, X: Floats, constant: float, centre: Floats | None) -> None:
        self.X, self.constant, self.centre = X, constant, centre
        self.rows, self.width = len(X), X.shape[1] + 1
        self.block_rows = max(BLOCK_CELLS // self.width, 128)

    def features(self, rows: slice | Ints) -> Floats:
        return self.X[rows] if self.centre is None else self.X[rows] - self.centre

    def columns(self, rows: slice | Ints) -> Floats:
        """A (width, rows) copy that includes the constant."""
        features = self.features(rows)
        columns = np.empty((self.width, len(features)))
        columns[0], columns[1:] = self.constant, features.T
        return columns

    @cached_property
    def leverage(self) -> Floats:
        """Each row's part in its block's sums of squares: large if it holds a rare category."""

        def of_block(rows: slice) -> Floats:
            squares = np.square(self.features(rows))
            totals = np.ones(len(squares)) @ squares
            return 1 + squares @ (len(squares) / np.where(totals > 0, totals, np.inf))

        return np.concatenate(map_blocks(of_block, self.rows, self.block_rows))


class LogLoss(Problem):
    """Weights are (outputs, width). Arrays over rows are (outputs, rows), which NumPy sums fast."""

    def __init__(self, design: Design, targets: Bools, shares: Floats, ridge: Floats) -> None:
        self.design, self.targets, self.shares, self.ridge = design, targets, shares, ridge
        self.probabilities = np.empty(targets.shape)  # at the point evaluated last
        self.size = len(targets) * design.width
        self.curvature_lifetime = 1 if self.size <= MOST_FOR_HESSIAN else 10

    def evaluate(self, weights: Floats) -> Point:
        def of_block(rows: slice) -> tuple[float, Floats]:
            X, targets, shares = (
                self.design.features(rows),
                self.targets[:, rows],
                self.shares[rows],
            )
            scores = np.add((X @ slopes).T, weights[:, :1], order="C")
            losses, probabilities = cross_entropy(scores.T, targets.T)
            self.probabilities[:, rows] = probabilities.T
            errors = (probabilities.T - targets) * shares
            gradient = np.empty_like(weights)
            gradient[:, 0], gradient[:, 1:] = errors.sum(axis=1) * self.design.constant, errors @ X
            return losses @ shares, gradient

        slopes = np.ascontiguousarray(weights[:, 1:].T)
        gradient = self.ridge * weights
        cost = np.vdot(gradient, weights) / 2
        for loss, part in map_blocks(of_block, self.design.rows, self.design.block_rows):
            cost += loss
            gradient += part
        return Point(weights, float(cost), gradient)

    def curvature(self, point: Point) -> Solve:
        if self.size <= MOST_FOR_HESSIAN:
            hessian = self.hessian()
            return lambda gradient: solve(hessian, gradient.ravel()).reshape(gradient.shape)
        if self.design.width <= MOST_FOR_SHARED_BLOCK:
            inverse = solve(self.shared_block(), np.eye(self.design.width))
            return lambda gradient: gradient @ inverse
        diagonal = self.diagonal()
        return lambda gradient: gradient / diagonal

    def hessian(self) -> Floats:
        outputs, width = len(self.targets), self.design.width
        sample, shares = self.sample(max(40 * self.size, 4000))

        def of_block(part: slice) -> Floats:
            p = self.probabilities[:, sample[part]]
            factors = (
                np.sqrt(p * (1 - p) * shares[part]) if outputs == 1 else p * shares[part] ** 0.5
            )
            spread = (factors[:, None] * self.design.columns(sample[part])).reshape(self.size, -1)
            return spread @ spread.T

        hessian: Floats = np.sum(map_blocks(of_block, len(sample), 1024), axis=0)
        if outputs > 1:
            # That was p·pᵀ. Rows of diag(p) - p·pᵀ add up to 0, which gives the diagonal blocks
            # without subtracting nearly equal numbers.
            blocks, own = hessian.reshape(outputs, width, outputs, width), np.arange(outputs)
            blocks *= -1
            blocks[own, :, own] = 0
            blocks[own, :, own] = -blocks.sum(axis=2)
        hessian.reshape(-1)[:: self.size + 1].reshape(outputs, width)[:] += self.ridge
        return hessian

    def shared_block(self) -> Floats:
        """The mean of the Hessian's diagonal blocks."""
        sample, shares = self.sample(max(5 * self.design.width, 2000))
        roots = np.sqrt(self.doubt()[sample] * shares)

        def of_block(part: slice) -> Floats:
            spread = self.design.columns(sample[part]) * roots[part]
            return spread @ spread.T

        block: Floats = np.sum(map_blocks(of_block, len(sample), 2048), axis=0)
        return block + np.diag(self.ridge)

    def diagonal(self) -> Floats:
        def of_block(rows: slice) -> Floats:
            p = self.probabilities[:, rows]
            return (p * (1 - p) * self.shares[rows]) @ np.square(self.design.columns(rows)).T

        diagonal = sum(map_blocks(of_block, self.design.rows, self.design.block_rows), self.ridge)
        return np.where(diagonal > 0, diagonal, 1)

    def doubt(self) -> Floats:
        """Each row's mean p(1 - p): a row whose class is certain adds no curvature."""
        p = self.probabilities
        doubt: Floats = np.einsum("kn,kn->n", p, 1 - p) / len(p)
        return doubt

    def sample(self, wanted: int) -> tuple[Ints, Floats]:
        """Rows in proportion to their curvature, and shares that make up for those left out."""
        if self.design.rows <= wanted:
            return np.arange(self.design.rows), self.shares
        mass = self.doubt() * self.shares * self.design.leverage
        running = np.cumsum(mass)
        spacing = running[-1] / wanted
        # Golden-ratio offsets keep the picks out of step with any period in the rows.
        marks = np.arange(wanted) + np.arange(1, wanted + 1) * 0.6180339887 % 1
        rows, picks = np.unique(np.searchsorted(running, marks * spacing), return_counts=True)
        return rows, self.shares[rows] * np.nan_to_num(picks * spacing / mass[rows])


def solve(hessian: Floats, right: Floats) -> Floats:
    """Solve at unit diagonal, so that the features' units do not matter."""
    diagonal = hessian.diagonal()
    scale = np.where(diagonal > 0, diagonal, 1) ** -0.5
    balanced = hessian * scale * scale[:, None]
    np.fill_diagonal(balanced, 1 + DAMPING)
    solved: Floats = (np.linalg.solve(balanced, (right.T * scale).T).T * scale).T
    return solved
