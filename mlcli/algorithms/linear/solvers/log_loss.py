"""The cost of logistic regression, with its gradient and Hessian.

With a 1 before each row x, probabilities p, one-hot targets t and row shares s that add up to 1:

    cost     = Σ s·(-ln p[true class]) + ½ Σ ridge·w²
    gradient = Σ s·(p - t) ⊗ x         + ridge·w
    Hessian  = Σ s·(diag(p) - p·pᵀ) ⊗ x·xᵀ + diag(ridge)

The last steps have the exact cost and gradient, so the minimum is exact too; a large fit takes the
others in single precision. The Hessian only steers, and is approximated as size demands: from a
sample of many rows, and for many weights by its diagonal or by each class's own block.
"""

import numpy as np

from mlcli.algorithms.linear.solvers.blocks import BLOCK_CELLS, RowBlocks
from mlcli.algorithms.numerics import newton
from mlcli.algorithms.numerics.newton import InverseHessian, Objective, Point, Solve, solve
from mlcli.algorithms.numerics.probability import cross_entropy
from mlcli.algorithms.numerics.scaling import far_from_scaled
from mlcli.core.arrays import Bools, Floats
from mlcli.core.parallel import map_blocks, parallel_map

MOST_FOR_HESSIAN = 250  # weights
MOST_FOR_CLASS_BLOCKS = 2**23  # entries in all
BLOCK_DAMPING = 0.05  # of the first diagonal, for each unit of cost still left
WORTH_SINGLE = 10**7  # rows times weights
FEW_ROWS = 2000  # too few to be worth sampling
REHEARSAL_ROWS = 50_000  # with fewer, it starts from zero
REHEARSAL_STRIDE = 17  # a prime, to keep out of step with any period in the rows


class LogLoss(Objective):
    """Weights are (outputs, width). Arrays over rows are (outputs, rows), which NumPy sums fast."""

    def __init__(self, design: RowBlocks, targets: Bools, shares: Floats, ridge: Floats) -> None:
        self.design, self.targets, self.shares, self.ridge = design, targets, shares, ridge
        self.outputs = len(targets)
        self.size = self.outputs * design.width
        self.block_rows = design.block_rows
        if not design.sparse:  # the scores must stay in cache too
            self.block_rows = min(self.block_rows, max(BLOCK_CELLS // self.outputs, 128))
            large = self.size > MOST_FOR_HESSIAN and self.size * design.rows > WORTH_SINGLE
            self.rough = large and not far_from_scaled(design.X)
        # At the point evaluated last. They only steer.
        self.probabilities: Floats = np.empty(targets.shape, np.float32 if self.rough else float)
        self._renewed_at_cost = np.inf

    def evaluate(self, weights: Floats) -> Point:
        single = self.design.single if self.rough else None
        slopes = weights[:, 1:].astype(np.float32 if self.rough else float, copy=False)

        def of_block(rows: slice) -> tuple[float, Floats]:
            X = self.design.features(rows) if single is None else single[rows]
            targets, scores = self.targets[:, rows], product(slopes, X.T)
            scores += weights[:, :1].astype(X.dtype)
            losses, probabilities = cross_entropy(scores.T, targets.T)
            self.probabilities[:, rows] = probabilities.T
            errors = probabilities.T - targets
            if self.rough:
                errors += 1e-20  # processors are slow with numbers that all but underflow
            errors *= self.shares[rows].astype(X.dtype, copy=False)
            gradient = np.empty_like(weights)
            gradient[:, 0] = errors.sum(axis=1) * self.design.constant
            gradient[:, 1:] = product(errors, X)
            return float(losses @ self.shares[rows]), gradient

        gradient = self.ridge * weights
        cost = float(np.vdot(gradient, weights)) / 2
        for loss, part in map_blocks(of_block, self.design.rows, self.block_rows):
            cost += loss
            gradient += part
        return Point(weights, cost, gradient)

    def steer(self, inverse: InverseHessian, point: Point, iteration: int) -> None:
        if self.size > MOST_FOR_HESSIAN:
            if iteration == 0:
                # One diagonal for all classes keeps the steps balanced.
                self._scales = self.diagonal().mean(axis=0)
                inverse.guess = lambda slope: slope / self._scales
            elif self._class_blocks_are_due(iteration):
                inverse.guess = self.inverse_class_blocks(BLOCK_DAMPING * point.cost * self._scales)
        elif self._hessian_is_due(point, iteration):
            self._renewed_at_cost, hessian = point.cost, self.hessian()
            inverse.restart(lambda slope: solve(hessian, slope.ravel()).reshape(slope.shape))

    def _hessian_is_due(self, point: Point, iteration: int) -> bool:
        """On many rows, keep it for a few steps once the cost has all but stopped falling."""
        moved = point.cost < 0.98 * self._renewed_at_cost
        return moved or self.design.rows <= FEW_ROWS or iteration % 3 == 0

    def _class_blocks_are_due(self, iteration: int) -> bool:
        """Wait until the steps have cost about as much as the blocks would, then ever longer."""
        width = self.design.width
        wait = max(6, width**2 // (3 * self.design.rows))
        fits = self.size * width <= MOST_FOR_CLASS_BLOCKS and not self.design.sparse
        return fits and iteration % wait == 0 and iteration // wait in (1, 2, 4, 8, 16, 32, 64, 128)

    def hessian(self) -> Floats:
        outputs, width = self.outputs, self.design.width
        design, p, shares = self.design, self.probabilities, self.shares
        wanted = max(min(self.design.rows // 10, 80 * self.size), 10 * self.size, FEW_ROWS)
        if design.rows > wanted:
            doubt = np.einsum("kn,kn->n", p, 1 - p)  # a row whose class is certain adds nothing
            sample, amounts = design.sample(doubt * shares, wanted)
            design, p = RowBlocks(design.features(sample), design.constant), p[:, sample]
            shares = amounts / doubt[sample]
        factors = np.sqrt(p * (1 - p) * shares) if outputs == 1 else p * np.sqrt(shares)

        def of_block(rows: slice) -> Floats:
            spread = (factors[:, None, rows] * design.columns(rows)).reshape(self.size, -1)
            return spread @ spread.T

        hessian = np.diag(np.tile(self.ridge, outputs))
        outer = sum(map_blocks(of_block, design.rows, 1024), np.zeros_like(hessian))
        if outputs > 1:
            # That was p·pᵀ. Rows of diag(p) - p·pᵀ add up to 0, which gives the diagonal blocks
            # without subtracting nearly equal numbers.
            blocks, own = outer.reshape(outputs, width, outputs, width), np.arange(outputs)
            blocks *= -1
            blocks[own, :, own] = 0
            blocks[own, :, own] = -blocks.sum(axis=2)
        return hessian + outer

    def inverse_class_blocks(self, damping: Floats) -> Solve:
        """`damping` reins in the weights that only rows of certain class speak for."""
        width = self.design.width
        wanted = min(15 * width, self.design.rows - 1)  # even few rows are thinned of certain ones

        def root_of_block(p: Floats) -> Floats:
            sample, amounts = self.design.sample(p * (1 - p) * self.shares, wanted)

            def of_block(part: slice) -> Floats:
                spread = self.design.columns(sample[part]) * np.sqrt(amounts[part])
                return spread @ spread.T

            block = sum(map_blocks(of_block, len(sample), 1024), np.diag(self.ridge + damping))
            block.flat[:: width + 1] *= 1 + 1e-10  # or rounding could leave it with no root
            return newton.inverse_root(block).astype(p.dtype, copy=False)

        roots = parallel_map(root_of_block, self.probabilities)

        def multiply(slope: Floats) -> Floats:
            pairs = zip(roots, self.balanced(slope).astype(roots[0].dtype), strict=True)
            return self.balanced(np.array([root @ own @ root for root, own in pairs], float))

        return multiply

    def diagonal(self) -> Floats:
        def of_block(rows: slice) -> Floats:
            p = self.probabilities[:, rows]
            amounts = p * (1 - p) * self.shares[rows]
            squares = self.design.features(rows) ** 2
            return np.column_stack([amounts.sum(axis=1), amounts @ squares])

        diagonal = sum(map_blocks(of_block, self.design.rows, self.block_rows), self.ridge)
        return np.where(diagonal > 0, diagonal, 1)

    def balanced(self, weights: Floats) -> Floats:
        """Softmax ignores what is added to every class alike, and the penalty wants none of it."""
        return weights - weights.mean(axis=0) if self.outputs > 1 else weights


def rehearse(loss: LogLoss, ridge: Floats, max_iter: int) -> newton.Descent:
    """A rough fit to some of many rows, which leaves few steps to take on all of them."""
    zero = np.zeros((loss.outputs, loss.design.width))
    if loss.design.rows <= REHEARSAL_ROWS or loss.size > MOST_FOR_HESSIAN:
        return newton.Descent(zero, [], "stopped")
    some = slice(None, None, REHEARSAL_STRIDE)
    design = RowBlocks(np.ascontiguousarray(loss.design.features(some)), loss.design.constant)
    shares = loss.shares[some] * REHEARSAL_STRIDE
    # More ridge keeps the weights finite if the sample is separable or misses a class.
    small = LogLoss(design, loss.targets[:, some].copy(), shares, ridge + 0.1 / design.rows)
    return newton.minimise(small, zero, max_iter, tol=1e-2)


def product(few: Floats, many: Floats) -> Floats:
    """few @ many. Up to three rows are faster one by one, as BLAS then need not repack `many`."""
    by_row = len(few) <= 3 and isinstance(many, np.ndarray)
    return (few[:, None] @ many)[:, 0] if by_row else few @ many
