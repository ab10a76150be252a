"""The linear support vector machine, by a primal-dual interior-point method.

    minimise ½|w|² + Σ C_i loss_i    subject to    y_i (w·x_i + b) + loss_i - 1 = excess_i

with loss and excess ≥ 0. Each row has a price α for its excess and C - α, its spare, for its
loss. At the optimum w = Σ α_i y_i x_i, Σ α_i y_i = 0 and α·excess = spare·loss = 0. The method
keeps those products positive and drives them to zero together by Newton steps. A step is one
weighted least-squares problem in (b, w), and some tens of them suffice whatever C is, where SMO
needs millions.

Ferris and Munson (2002), Interior-point methods for massive support vector machines, SIAM Journal
on Optimization 13.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.parallel import map_blocks

MOST_STEPS = 200
TO_BOUNDARY = 0.99  # the share of the way to the nearest zero that a step may go


class Plane(NamedTuple):
    weights: Floats
    support: Bools
    costs: list[float]
    converged: bool


def widest_margin(A: Floats, limits: Floats, precision: float, most_steps: int) -> Plane:
    """Search until the cost is within the share `precision` of its least.

    A's rows are y·(1, x), so that A times the plane (b, w) gives the margins.
    """
    plane = np.zeros(A.shape[1])
    ones = np.ones(len(A))
    state = np.array([limits / 2, limits / 2, ones, 2 * ones])  # α, spare, excess, loss
    margins = 0 * ones
    costs = [float(limits.sum())]
    converged = False
    while not converged and len(costs) <= min(most_steps, MOST_STEPS):
        newton = _Newton(A, plane, state, margins)
        products = state[:2] * state[2:]
        # Mehrotra's rule: aim at zero, see how near that gets, and aim again accordingly.
        _, trial = newton.step(products)
        reached = state + _longest(state, trial) * trial
        gap = products.sum()
        target = gap / products.size * (np.vdot(reached[:2], reached[2:]) / gap) ** 3
        turn, move = newton.step(products + trial[:2] * trial[2:] - target)
        if not np.isfinite(turn).all():
            break
        length = TO_BOUNDARY * _longest(state, move)
        plane += length * turn
        state += length * move

        margins = A @ plane
        costs.append(float(plane[1:] @ plane[1:] / 2 + limits @ np.maximum(1 - margins, 0)))
        converged = bool(np.vdot(state[:2], state[2:]) < precision * costs[-1])
    alpha, _, excess, _ = state
    return Plane(plane[1:], alpha / np.minimum(limits, alpha.max()) > excess, costs, converged)


class _Newton:
    """The conditions of the optimum, made linear at one point, with the rows' unknowns removed."""

    def __init__(self, A: Floats, plane: Floats, state: Floats, margins: Floats) -> None:
        self.A, self.state = A, state
        alpha, spare, excess, loss = state
        self.stiffness = 1 / (excess / alpha + loss / spare)
        self.shortfall = 1 + excess - loss - margins
        self.imbalance = alpha @ A
        self.imbalance[1:] -= plane[1:]

        def moments(rows: slice) -> Floats:
            weighted: Floats = np.sqrt(self.stiffness[rows, None]) * A[rows]
            return weighted.T @ weighted

        self.hessian: Floats = reduce(
            np.add, map_blocks(moments, len(A), max(2048, 2 * len(plane)))
        )
        diagonal = self.hessian.reshape(-1)[:: len(plane) + 1]
        diagonal[1:] += 1
        diagonal *= 1 + 1e-14  # keeps equal columns apart when the 1 is lost to rounding

    def step(self, surplus: Floats) -> tuple[Floats, Floats]:
        """The changes to the plane and to the state that take `surplus` off the products."""
        prices = self.state[:2]
        wanted = self.shortfall - surplus[0] / prices[0] + surplus[1] / prices[1]
        turn = np.linalg.solve(self.hessian, self.imbalance + (self.stiffness * wanted) @ self.A)
        move = np.empty_like(self.state)
        move[0] = self.stiffness * (wanted - self.A @ turn)
        move[1] = -move[0]
        move[2:] = -(surplus + self.state[2:] * move[:2]) / prices
        return turn, move


def _longest(state: Floats, move: Floats) -> float:
    """The longest step, up to 1, that leaves nothing negative."""
    return 1 / max(1.0, -float((move / state).min()))
