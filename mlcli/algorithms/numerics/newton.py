"""Minimise a cost by Newton's method, or by L-BFGS where the Hessian costs too much.

Newton's step, -H⁻¹·gradient, jumps to the bottom of the parabola that matches the cost here.
L-BFGS starts from any rough H and corrects it by how the gradient changed over the last few steps.
With an exact H renewed at every step there is nothing to correct, so one loop serves for both.

Reference: Nocedal and Wright, Numerical Optimization, 2nd edition (2006), chapters 3 and 7.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlcli.algorithms.model import Status
from mlcli.core.arrays import Array, Floats

REMEMBERED_STEPS = 10
SUFFICIENT_DECREASE = 1e-4  # the share of the promised fall that a step must deliver
MOST_HALVINGS = 50
ROUGH_HALVINGS, ROUGH_FALL = 8, 1e-6  # beyond either, single precision is of no more use
NEGLIGIBLE_COST = 1e-12
ROUNDING = 1e-14  # a smaller relative fall in cost cannot be told from none
DAMPING = 1e-12  # makes a singular Hessian solvable, as with duplicate columns

Solve = Callable[[Array], Array]  # multiplies by the inverse of a Hessian


class Point(NamedTuple):
    weights: Array
    cost: float
    gradient: Array


class Descent(NamedTuple):
    weights: Array
    history: list[float]  # the cost after each step
    status: Status


class Objective:
    """A smooth cost. A subclass may know its curvature, or choose its steps another way."""

    initial_cost: float | None = None  # where it was first minimised from
    rough = False  # while set, it may evaluate in single precision; `minimise` clears it in time

    def evaluate(self, weights: Array) -> Point:
        raise NotImplementedError

    def steer(self, inverse: InverseHessian, point: Point, iteration: int) -> None:
        """Improve the guess at H⁻¹ before a step. `point` is the one evaluated last."""
        if iteration == 0:
            length = max(float(np.linalg.norm(point.gradient)), 1.0)
            inverse.guess = lambda gradient: gradient / length

    def direction(self, point: Point, inverse: Solve) -> tuple[Array, float]:
        """Where to step, and by how much the cost's slope promises that it will fall."""
        step = -inverse(point.gradient)
        return step, -float(np.vdot(step, point.gradient))

    def move(self, point: Point, step: Array) -> Array:
        moved: Array = point.weights + step
        return moved


class InverseHessian:
    """A first guess at H⁻¹, corrected so that it explains the latest changes of gradient."""

    def __init__(self) -> None:
        self.guess: Solve = np.positive
        self.steps: deque[tuple[Array, Array, float]] = deque(maxlen=REMEMBERED_STEPS)

    def restart(self, guess: Solve) -> None:
        self.guess = guess
        self.steps.clear()

    def learn(self, before: Point, after: Point) -> None:
        step, change = after.weights - before.weights, after.gradient - before.gradient
        bend = float(np.vdot(step, change))
        if bend > 0:  # otherwise the corrected H could point uphill
            self.steps.append((step, change, bend))

    def __call__(self, gradient: Array) -> Array:
        """The two-loop recursion."""
        if not self.steps:
            return self.guess(gradient)
        rest, shares = gradient.copy(), []
        for step, change, bend in reversed(self.steps):
            shares.append(float(np.vdot(step, rest)) / bend)
            rest -= shares[-1] * change
        _, change, bend = self.steps[-1]
        solved: Array = self.guess(rest) * (bend / np.vdot(change, self.guess(change)))
        for step, change, bend in self.steps:
            solved += (shares.pop() - float(np.vdot(change, solved)) / bend) * step
        return solved


def minimise(problem: Objective, start: Array, max_iter: int, tol: float) -> Descent:
    """Step downhill until a step promises less than `tol` times the cost."""
    point = problem.evaluate(start)
    if problem.initial_cost is None:
        problem.initial_cost = point.cost
    history: list[float] = []
    inverse = InverseHessian()
    for iteration in range(max_iter):
        problem.steer(inverse, point, iteration)
        step, promised = problem.direction(point, inverse)
        settled = promised <= max(tol, ROUNDING) * point.cost or point.cost < NEGLIGIBLE_COST
        tries = 1 if settled else ROUGH_HALVINGS if problem.rough else MOST_HALVINGS
        better = backtrack(problem, point, step, promised, tries)
        if problem.rough and (settled or better is None or promised < ROUGH_FALL):
            problem.rough, point = False, (better or point)
            point = problem.evaluate(point.weights)
            history.append(point.cost)
            continue
        history.append((better or point).cost)
        if settled:
            return Descent((better or point).weights, history, "converged")
        if better is not None:
            inverse.learn(point, better)
            point = better
        elif inverse.steps:  # the corrections misled, so try without them
            inverse.steps.clear()
        else:
            break
    return Descent(point.weights, history, "stopped")


def backtrack(
    problem: Objective, point: Point, step: Floats, promised: float, tries: int
) -> Point | None:
    """Halve the step until the cost falls by enough (Armijo's rule)."""
    for halvings in range(tries):
        size = 0.5**halvings
        trial = problem.evaluate(problem.move(point, size * step))
        if point.cost - trial.cost >= max(SUFFICIENT_DECREASE * size * promised, 0):
            return trial
    return None


def solve(hessian: Floats, right: Floats) -> Floats:
    """H⁻¹·right, solved at unit diagonal so that the weights' units do not matter."""
    diagonal = hessian.diagonal()
    scale = np.where(diagonal > 0, diagonal, 1) ** -0.5
    balanced = hessian * scale * scale[:, None]
    np.fill_diagonal(balanced, 1 + DAMPING)
    solved: Floats = np.linalg.solve(balanced, right * scale) * scale
    return solved


def inverse_root(hessian: Floats) -> Floats:
    """The triangular R with RᵀR = H⁻¹. Going by halves leaves the work to matrix products."""
    half = len(hessian) // 2
    if half < 32:
        return np.asarray(np.linalg.inv(np.linalg.cholesky(hessian)))
    root = np.zeros_like(hessian)
    first = root[:half, :half] = inverse_root(hessian[:half, :half])
    link = hessian[half:, :half] @ first.T
    second = root[half:, half:] = inverse_root(hessian[half:, half:] - link @ link.T)
    root[half:, :half] = -second @ link @ first
    return root
