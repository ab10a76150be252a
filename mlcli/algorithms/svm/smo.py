"""Sequential minimal optimisation (SMO) of the two-class support vector machine's dual.

With signs y = ±1, a limit C_i for each row and the kernel matrix K:

    minimise ½ βᵀKβ - y·β    subject to    Σ β = 0,    0 ≤ y_i β_i ≤ C_i

The cost's gradient is minus the residual r = y - Kβ. Adding to β_i what is taken from β_j keeps
the sum at 0, and lowers the cost whenever r_i > r_j. So β is optimal once no row that can rise has
a larger residual than a row that can fall; the largest such difference is the gap.

Many rows are solved a few at a time with the rest held still, so K is never stored.

Fan, Chen and Lin (2005), Working set selection using second order information for training
support vector machines, JMLR 6.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlcli.algorithms.numerics.kernels import Kernel, refuse_overflow
from mlcli.algorithms.svm.kernel_sums import KernelSums
from mlcli.core.arrays import Floats, Ints
from mlcli.core.compiled import compiled

WHOLE_ROWS = 2048  # up to here the kernel matrix is computed whole
MOST_WHOLE_ROWS = 3500  # and up to here once the search has proved long
WORKING_ROWS = 512
LEAST_CURVATURE = 1e-12  # equal rows have none, and a step between them runs to its limit
STEP_COST = 45  # an interpreted step's few array operations take as long as this many scalar ones
LONGEST_RUN = 50_000  # steps in one call of the kernel, which cannot be interrupted


class Dual(NamedTuple):
    """The state of the search, which changes `beta` and `residual` in place."""

    beta: Floats
    residual: Floats
    low: Floats
    high: Floats

    @classmethod
    def at_zero(cls, signs: Floats, limits: Floats) -> Dual:
        ends = signs * limits
        return cls(np.zeros(len(signs)), signs.copy(), np.minimum(ends, 0), np.maximum(ends, 0))

    def stretched(self, signs: Floats, limits: Floats) -> Dual:
        """A start for limits that have all grown by one factor: the best multiple of β."""
        start = Dual.at_zero(signs, limits)
        outputs = signs - self.residual
        growth = float(limits[0] / (self.high[0] - self.low[0]))
        slope, curvature = float(signs @ self.beta), float(self.beta @ outputs)
        factor = growth if not 0 < slope < growth * curvature else max(slope / curvature, 1.0)
        beta = (factor * self.beta).clip(start.low, start.high)
        if factor == growth:  # rounding must not leave a row a hair short of its limit
            beta = np.where(np.abs(self.beta) == self.high - self.low, signs * limits, beta)
        return start._replace(beta=beta, residual=signs - factor * outputs)

    def cost(self, signs: Floats) -> float:
        return -0.5 * float(self.beta @ (signs + self.residual))

    def take(self, rows: Ints) -> Dual:
        return Dual(*(part[rows] for part in self))

    def pulls(self) -> tuple[Floats, Floats]:
        """The residuals of the rows that can rise, and of the rows that can fall."""
        return (
            np.where(self.beta < self.high, self.residual, -np.inf),
            np.where(self.beta > self.low, self.residual, np.inf),
        )

    def gap(self) -> float:
        rising, falling = self.pulls()
        return float(rising.max() - falling.min())


@dataclass
class Steps:
    steps_left: int
    gains: list[Floats] = field(default_factory=list)  # how much each step lowered the cost


@compiled
def take_steps(
    K: Floats, beta: Floats, residual: Floats, low: Floats, high: Floats, tol: float, gains: Floats
) -> int:
    """Step until the gap is within `tol` or `gains` is full, and count the steps.

    Whole-array operations keep this quick when interpreted. None of them adds up an array, so
    compiling changes no bit.
    """
    diagonal, no_rise, no_fall = np.empty(len(K)), np.empty(len(K)), np.empty(len(K))
    for i in range(len(K)):
        diagonal[i] = K[i, i]
        no_rise[i] = 0.0 if beta[i] < high[i] else np.inf
        no_fall[i] = 0.0 if beta[i] > low[i] else np.inf

    for taken in range(len(gains)):
        # Raise the row with the largest residual, and lower the one that then gains most.
        i = int((residual - no_rise).argmax())
        gaps = (residual[i] - no_rise[i]) - residual - no_fall
        curvatures = np.abs(diagonal[i] + diagonal - 2.0 * K[i]) + LEAST_CURVATURE
        j = int((gaps * np.abs(gaps) / curvatures).argmax())
        if not gaps[j] > tol and not gaps[gaps.argmax()] > tol:
            return taken

        room_up, room_down = high[i] - beta[i], beta[j] - low[j]
        step = min(gaps[j] / curvatures[j], room_up, room_down)
        beta[i] = high[i] if step == room_up else beta[i] + step
        beta[j] = low[j] if step == room_down else beta[j] - step
        np.subtract(residual, step * (K[i] - K[j]), residual)
        gains[taken] = step * (gaps[j] - 0.5 * step * curvatures[j])
        for moved in (i, j):
            no_rise[moved] = 0.0 if beta[moved] < high[moved] else np.inf
            no_fall[moved] = 0.0 if beta[moved] > low[moved] else np.inf
    return len(gains)


def whole_matrix(kernel: Kernel, X: Floats) -> Floats:
    K = kernel.matrix(X, X)
    refuse_overflow(kernel.name, K.diagonal())
    return K


def solve_whole(K: Floats, dual: Dual, tol: float, progress: Steps) -> None:
    """Step in ever longer runs, so that only a search that proves long is compiled."""
    run = len(K) // 3 + 1
    while progress.steps_left:
        gains = np.empty(min(run, progress.steps_left))
        stepper = take_steps.sized(len(gains) * STEP_COST)
        taken = stepper(K, dual.beta, dual.residual, dual.low, dual.high, tol, gains)
        progress.steps_left -= taken
        progress.gains.append(gains[:taken])
        if taken < len(gains):
            return
        run = min(run + run // 2 + 1, LONGEST_RUN)


def solve_in_parts(kernel: Kernel, X: Floats, dual: Dual, tol: float, progress: Steps) -> None:
    """Choose some rows, improve their coefficients, tell the other rows, and repeat."""
    recent = np.empty(0, np.int64)
    steps_at_start = progress.steps_left
    while progress.steps_left:
        proved_long = steps_at_start - progress.steps_left > 3 * len(X)
        if len(X) <= (MOST_WHOLE_ROWS if proved_long else WHOLE_ROWS):
            solve_whole(whole_matrix(kernel, X), dual, tol, progress)
            return
        rising, falling = dual.pulls()
        gap = rising.max() - falling.min()
        if not gap > tol:
            return
        # Shrinking: a row that belongs to no pair with a gap will probably stay where it is.
        rows = np.flatnonzero((rising > falling.min()) | (falling < rising.max()))
        if len(rows) > 0.6 * len(X):
            worst = _worst_rows(rising, falling, recent)
            rows, recent = np.union1d(worst, recent), worst

        part = dual.take(rows)
        solve_in_parts(kernel, X[rows], part, max(tol, gap / 5), progress)

        change = part.beta - dual.beta[rows]
        moved = np.flatnonzero(change)
        others = np.delete(np.arange(len(X)), rows)
        shift = KernelSums(kernel, X[rows[moved]], change[moved, None], rough=True)
        dual.residual[others] -= shift.at_rows(X, others)[:, 0]
        dual.beta[rows], dual.residual[rows] = part.beta, part.residual


def _worst_rows(rising: Floats, falling: Floats, recent: Ints) -> Ints:
    """The rows that pull hardest each way. The last round's are kept too, lest rounds zigzag."""
    sides = []
    for pull in (-rising, falling.copy()):
        pull[recent] = np.inf
        # Many rows tie at the start, and argpartition's choice among them varies by processor.
        bar = np.partition(pull, WORKING_ROWS // 4)[WORKING_ROWS // 4]
        strong = np.concatenate([np.flatnonzero(pull < bar), np.flatnonzero(pull == bar)])
        sides.append(strong[: WORKING_ROWS // 4])
    return np.concatenate(sides)
