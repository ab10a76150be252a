"""Train a network by passes over its rows: gradient descent, with momentum, or Adam.

Reference: Kingma and Ba, "Adam: a method for stochastic optimization" (2015).
"""

import math
from collections.abc import Sequence

import numpy as np

from mlcli.algorithms.model import Status
from mlcli.algorithms.neural.network import NetworkCost
from mlcli.algorithms.numerics.newton import Descent
from mlcli.core.arrays import Floats, Ints

BLOWN_UP = 1000  # times the cost at the start
CALM_EPOCHS = 3  # in a row, to have converged
PLATEAU_STEPS = 40  # in which the cost has not fallen by PLATEAU_FALL of itself
PLATEAU_FALL = 0.01


class Momentum:
    """Step against the gradient, and keep a share of the last step. With none, plain descent."""

    def __init__(self, rate: float, momentum: float) -> None:
        self.rate, self.momentum = rate, momentum
        self.velocity: Floats | float = 0.0

    def step(self, gradient: Floats) -> Floats:
        self.velocity = velocity = self.momentum * self.velocity - self.rate * gradient
        return velocity

    def end_epoch(self, cost: float) -> None:
        """The rate stays as it was given."""


class Adam(Momentum):
    """Divide each weight's mean gradient by its root mean square, so that all learn alike."""

    def __init__(self, rate: float) -> None:
        super().__init__(rate, momentum=0.9)
        self.square: Floats | float = 0.0
        self.steps = self.last_progress = 0
        self.cost_to_beat = math.inf

    def step(self, gradient: Floats) -> Floats:
        self.steps += 1
        self.velocity += (1 - self.momentum) * (gradient - self.velocity)
        self.square += 0.001 * (gradient * gradient - self.square)
        # Both means started at 0, which biases the early ones.
        correction = math.sqrt(1 - 0.999**self.steps) / (1 - self.momentum**self.steps)
        step: Floats = -self.rate * correction * self.velocity / (np.sqrt(self.square) + 1e-8)
        return step

    def end_epoch(self, cost: float) -> None:
        """On a plateau the batches' noise is what is left, and a smaller rate quietens it."""
        if cost < self.cost_to_beat:
            self.cost_to_beat, self.last_progress = cost * (1 - PLATEAU_FALL), self.steps
        elif self.steps - self.last_progress >= PLATEAU_STEPS:
            self.rate, self.last_progress = self.rate / 2, self.steps


def descend(
    cost: NetworkCost,
    weights: Floats,
    rule: Momentum,
    batch_size: int,
    max_iter: int,
    tol: float,
    random: np.random.Generator,
) -> Descent:
    """Run epochs until the cost, averaged over an epoch's batches, changes by less than `tol`."""
    history: list[float] = []
    status: Status = "stopped"
    batches = -(-cost.rows // batch_size)
    at_start = cost.evaluate(weights, spread_rows(cost.rows)).cost
    calm = 0
    for _ in range(max_iter):
        moved, mean = weights, 0.0
        for batch in shuffled(cost.rows, batches, random):
            point = cost.evaluate(moved, batch)
            moved = moved + rule.step(point.gradient)
            mean += point.cost / batches
        if not (mean < BLOWN_UP * at_start and np.isfinite(moved).all()):
            finite = [each for each in (*(history or [at_start]), mean) if math.isfinite(each)]
            return Descent(weights, finite, "diverged")
        calm = calm + 1 if history and abs(history[-1] - mean) < tol else 0
        weights = moved
        history.append(mean)
        rule.end_epoch(mean)
        if calm == CALM_EPOCHS:
            status = "converged"
            break
    return Descent(weights, history, "diverged" if history[-1] > 1.1 * at_start else status)


def shuffled(rows: int, batches: int, random: np.random.Generator) -> Sequence[Ints | None]:
    """Batches of even size. None stands for all the rows, whose order then does not matter."""
    return np.array_split(random.permutation(rows), batches) if batches > 1 else [None]


def safe_rate(cost: NetworkCost, weights: Floats) -> float:
    """Half of 1 / the cost's greatest curvature here; descent is stable up to 2 / curvature.

    Power iteration finds it, with the Hessian's products taken from differences of the gradient.
    """
    rows, nudge = spread_rows(cost.rows), 0.01
    bend = gradient = cost.evaluate(weights, rows).gradient
    for _ in range(8):
        direction = bend / (np.linalg.norm(bend) or 1)
        bend = (cost.evaluate(weights + nudge * direction, rows).gradient - gradient) / nudge
    return 0.5 / max(float(np.linalg.norm(bend)), 1.0)


def spread_rows(rows: int) -> Ints:
    """Enough rows, from all through the data, to estimate the cost."""
    return np.arange(0, rows, rows // 2000 + 1)
