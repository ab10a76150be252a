"""The cost of logistic regression plus Σ lasso·|w|, and steps that land on exact zeros.

|w| has a corner at 0, where a weight rests until the loss pulls on it harder than `lasso`. Away
from the corners the penalty is linear, so while no sign changes Newton's method applies.

References: Lee, Sun and Saunders, "Proximal Newton-type methods for minimizing composite
functions" (2014); Andrew and Gao, "Scalable training of L1-regularized log-linear models" (2007).
"""

import numpy as np

from mlcli.algorithms.linear.solvers.blocks import RowBlocks
from mlcli.algorithms.linear.solvers.log_loss import MOST_FOR_HESSIAN, LogLoss
from mlcli.algorithms.numerics.newton import InverseHessian, Point, Solve, solve
from mlcli.core.arrays import Bools, Floats


class SparseLogLoss(LogLoss):
    """A point's cost includes the penalty, and its gradient is the loss's alone."""

    def __init__(self, design: RowBlocks, targets: Bools, shares: Floats, lasso: Floats) -> None:
        super().__init__(design, targets, shares, np.zeros_like(lasso))
        self.lasso = np.tile(lasso, (len(targets), 1))

    def evaluate(self, weights: Floats) -> Point:
        point = super().evaluate(weights)
        return point._replace(cost=point.cost + float(np.vdot(self.lasso, np.abs(weights))))

    def balanced(self, weights: Floats) -> Floats:
        """The L1 penalty settles every column but a free bias."""
        return np.where(self.lasso > 0, weights, super().balanced(weights))


class ProximalNewton(SparseLogLoss):
    """Step to the exact minimum of the loss's parabola plus the penalty."""

    def steer(self, inverse: InverseHessian, point: Point, iteration: int) -> None:
        """`direction` needs the Hessian itself, not its inverse."""

    def direction(self, point: Point, inverse: Solve) -> tuple[Floats, float]:
        weights, gradient, lasso = point.weights.ravel(), point.gradient.ravel(), self.lasso.ravel()
        goal = parabola_minimum(self.hessian(), gradient, weights, lasso)
        promised = gradient @ (weights - goal) + lasso @ (np.abs(weights) - np.abs(goal))
        return (goal - weights).reshape(point.weights.shape), float(promised)


class OrthantWise(SparseLogLoss):
    """For many weights: L-BFGS, but a weight that would change its sign stops at zero."""

    def steer(self, inverse: InverseHessian, point: Point, iteration: int) -> None:
        if iteration % 20 == 0:
            self._diagonal = self.diagonal()
        # Weights at rest take no part, so H is learned for the others alone.
        free = (point.weights != 0) | (np.abs(point.gradient) > self.lasso)
        inverse.guess = lambda slope: slope * free / self._diagonal

    def direction(self, point: Point, inverse: Solve) -> tuple[Floats, float]:
        slope = steepest_slope(point.weights, point.gradient, self.lasso)
        step = -inverse(slope)
        step[(point.weights == 0) & (step * slope >= 0)] = 0
        return step, -float(np.vdot(step, slope))

    def move(self, point: Point, step: Floats) -> Floats:
        moved = point.weights + step
        return np.where((moved * point.weights < 0) & (self.lasso > 0), 0, moved)


def sparse_log_loss(design: RowBlocks, targets: Bools, shares: Floats, lasso: Floats) -> LogLoss:
    few = len(targets) * design.width <= MOST_FOR_HESSIAN
    return (ProximalNewton if few else OrthantWise)(design, targets, shares, lasso)


def steepest_slope(weights: Floats, gradient: Floats, lasso: Floats) -> Floats:
    """The gradient with the penalty's; at a corner, what is left of the pull beyond `lasso`."""
    return gradient + np.where(weights, lasso * np.sign(weights), np.clip(-gradient, -lasso, lasso))


def parabola_minimum(hessian: Floats, gradient: Floats, start: Floats, lasso: Floats) -> Floats:
    """Minimise gradient·d + ½ d·H·d + Σ lasso·|start + d| by an active set; return start + d."""

    def height(weights: Floats) -> float:
        step = weights - start
        return float(step @ (gradient + hessian @ step / 2) + lasso @ np.abs(weights))

    weights, signs = start, np.sign(start)
    for _ in range(10 * len(start)):  # it ends long before, unless rounding makes it cycle
        active = np.flatnonzero((signs != 0) | (lasso == 0))
        slope = gradient + hessian @ (weights - start) + lasso * signs
        step = np.zeros_like(start)
        step[active] = -solve(hessian[active][:, active], slope[active])
        crossing = ((weights + step) * signs < 0) & (lasso > 0)
        if crossing.any():
            # Rest every weight that would cross zero if that is downhill, or else the first.
            reach = np.where(crossing, -weights / step, np.inf)
            first = reach.min()
            sizes = [size for size in (1, 0.5, 0.25, 0.1) if size > first > 0] + [first]
            size = min(sizes, key=lambda size: height((weights + size * step) * (reach > size)))
            weights, signs = (weights + size * step) * (reach > size), signs * (reach > size)
            continue
        weights = weights + step
        pull = gradient + hessian @ (weights - start)
        waking = (signs == 0) & (lasso > 0) & (np.abs(pull) > lasso * (1 + 1e-9))
        if not waking.any():
            break
        signs[waking] = -np.sign(pull[waking])
    return weights
