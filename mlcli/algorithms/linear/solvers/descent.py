"""Batch gradient descent on squared error, for one linear unit or several side by side.

The cost is a quadratic bowl. With L its sharpest curvature, plain descent converges for any rate
under 2/L, and needs steps in proportion to L over the gentlest curvature. Nesterov's momentum
needs only the square root of that, if it is dropped whenever it starts to carry the weights uphill.

Reference: O'Donoghue and Candès, "Adaptive restart for accelerated gradient schemes", Foundations
of Computational Mathematics 15 (2015).
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from mlcli.algorithms.linear.solvers.moments import Moments
from mlcli.algorithms.model import Status
from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.core.notes import Note, warning
from mlcli.core.options import Count, NonNegative, Options, Positive, about

LARGEST_COST = 1e150  # a diverging fit ends here, while its curve can still be drawn

LearningRate = Annotated[Positive | None, about("Step size (unset: from the data)")]
Tolerance = Annotated[
    NonNegative, about("Stop when the gradient is this small beside the target; 0 never stops")
]


class DescentOptions(Options, frozen=True):
    learning_rate: LearningRate = None
    max_iter: Annotated[Count, about("Most steps to take")] = 50_000
    tol: Tolerance = 1e-12
    momentum: Annotated[
        bool | None, about("Let steps gather speed (unset: only if learning_rate is unset too)")
    ] = None


class QuadraticCost:
    """J = size · ½ mean (w·x - y)², for a row of weights w, bias first, for each target."""

    def __init__(self, moments: Moments, size: float = 1.0) -> None:
        self.moments, self.size = moments, size
        self._mean_row = np.append(1.0, moments.x_mean)
        self._spread = np.sqrt(np.append(1.0, moments.x_variance))
        self._magnitude = np.hypot(self._spread, self._mean_row)
        self._y_spread = math.sqrt(moments.y_variance.max())
        self._y_variance = float(moments.y_variance.sum())

    def cost_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        moments, slopes = self.moments, weights[:, 1:]
        miss = weights @ self._mean_row - moments.y_mean  # the mean error
        tilt = moments.times(slopes) - moments.cross  # the errors' covariance with each feature
        variance = max(float(np.vdot(tilt - moments.cross, slopes)) + self._y_variance, 0.0)
        gradient = miss[:, None] * self._mean_row
        gradient[:, 1:] += tilt
        return self.size * (variance + float(miss @ miss)) / 2, self.size * gradient

    def is_level(self, weights: Floats, gradient: Floats, tol: float) -> bool:
        """Judged as if the features were standardised, so that no unit can hide a slope."""
        rounding = 4 * np.finfo(float).eps * (np.abs(weights) @ self._magnitude).max()
        centred = gradient - gradient[:, :1] * self._mean_row
        centred[:, 0] = gradient[:, 0]
        limit = self.size * (tol * self._y_spread + rounding)
        scale = np.where(self._spread > 0, self._spread, self._magnitude)
        return bool((np.abs(centred) <= limit * scale).all())

    def curvature(self) -> Floats:
        """The matrix of second derivatives: the mean of x·x', with 1 before each x."""
        covariance = np.pad(self.moments.covariances(slice(len(self.moments.x_mean))), (1, 0))
        mean_square: Floats = covariance + np.outer(self._mean_row, self._mean_row)
        return self.size * mean_square

    def sharpest_curvature(self) -> float:
        if self.moments.wide:  # T·T' is the smaller matrix, and has the eigenvalues of T'T
            features = np.pad(self.moments.joint[:, : len(self.moments.x_mean)], ((0, 0), (1, 0)))
            rows = np.vstack([features, self._mean_row])
            return self.size * float(np.linalg.eigvalsh(rows @ rows.T)[-1])
        return float(np.linalg.eigvalsh(self.curvature())[-1])


class Trajectory(NamedTuple):
    weights: Floats  # (targets, 1 + features)
    costs: list[float]  # at the start, and after each step
    path: Floats  # the weights at the start, after some of the steps, and at the end
    rate: float
    status: Status
    notes: list[Note]


def descend(
    quadratic: QuadraticCost,
    settings: DescentOptions,
    pace: float = 1.0,
    start: Floats | None = None,
) -> Trajectory:
    """Walk downhill from `start` or zero. A derived rate is `pace` over the sharpest curvature."""
    safe_rate = 1 / quadratic.sharpest_curvature()
    rate = settings.learning_rate or pace * safe_rate
    momentum = settings.learning_rate is None if settings.momentum is None else settings.momentum
    step = np.zeros((len(quadratic.moments.y_mean), 1 + len(quadratic.moments.x_mean)))
    weights = step if start is None else start
    cost, gradient = quadratic.cost_and_gradient(weights)
    costs, path, previous, streak = [cost], [weights], gradient, 0
    status: Status = "stopped"

    for taken in range(1, settings.max_iter + 1):
        # Momentum keeps part of the last step, and looks ahead to the gradient where that leads.
        carried = streak / (streak + 3) * (step - rate * (gradient - previous))
        previous, step = gradient, carried - rate * gradient
        cost, gradient = quadratic.cost_and_gradient(weights + step)
        if streak and np.vdot(previous + gradient, step) > 0:  # that would go uphill
            streak, step = 0, -rate * previous
            cost, gradient = quadratic.cost_and_gradient(weights + step)
        if not cost < max(LARGEST_COST, 2 * costs[0]):
            status = "diverged"
            break
        weights = weights + step
        costs.append(cost)
        streak = streak + 1 if momentum and np.vdot(gradient, step) < 0 else 0

        if _is_checkpoint(taken):
            path.append(weights)
            if settings.tol and quadratic.is_level(weights, gradient, settings.tol):
                status = "converged"
                break

    if path[-1] is not weights:
        path.append(weights)
    if status == "stopped" and rate > 2 * safe_rate and costs[-1] > min(costs):
        status = "diverged"
    notes = _explain(status, rate, safe_rate, settings)
    return Trajectory(weights, costs, np.array(path), rate, status, notes)


def divergence_note(rate: float, safe_rate: float) -> Note:
    unit = 10.0 ** math.floor(math.log10(safe_rate))
    return warning(
        "diverged",
        f"The cost grew instead of falling, because learning_rate {rate:g} overshoots. "
        f"Use {math.floor(safe_rate / unit) * unit:g}, or leave it unset to have it derived.",
    )


def _is_checkpoint(taken: int) -> bool:
    """Each of the first 63 steps, and then 32 for each doubling of their number."""
    return taken % (1 << max(taken.bit_length() - 6, 0)) == 0


def _explain(status: Status, rate: float, safe_rate: float, settings: DescentOptions) -> list[Note]:
    if status == "diverged":
        return [divergence_note(rate, safe_rate)]
    if status == "converged" or not settings.tol:
        return []
    advice = (
        f"Raise max_iter, or learning_rate to about {safe_rate:.1g}."
        if rate < safe_rate / 2
        else "Features that are unscaled or nearly collinear slow it: scale them or raise max_iter."
    )
    steps = count(settings.max_iter, "step")
    return [warning("unconverged", f"The descent had not settled after {steps}. {advice}")]
