"""Win back the digits that rounding took from a least-squares solution.

Rounding leaves the residuals r not quite perpendicular to the design Z. Solving for Z'r in place
of Z'y gives the correction, and it is as good as Z'r is exact.
"""

import numpy as np

from mlcli.algorithms.linear.solvers.design import Design
from mlcli.algorithms.linear.solvers.factoring import Factors
from mlcli.algorithms.numerics.double_double import Pair, add_up, multiply, two_sum
from mlcli.algorithms.numerics.gram import block_rows
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks


def refine(design: Design, factors: Factors, weights: Pair, *, exact: bool) -> tuple[Pair, float]:
    """The corrected weights and their RSS. `exact` takes the sums to 32 digits."""
    for _ in range(3 if exact else 1):
        sums = _exact_sums(design, factors, weights) if exact else _residual_sums(design, weights)
        overshoot = sums[:-1] @ factors.inverse
        weights = two_sum(weights.high, weights.low - factors.inverse @ overshoot)
        rss = max(sums[-1] - overshoot @ overshoot, 0.0)
        if overshoot @ overshoot <= 1e-24 * rss:
            break
    return weights, float(rss)


def _residual_sums(design: Design, weights: Pair) -> Floats:
    """Z'e and then e'e, for the errors e = Z·weights."""

    def sums(block: slice) -> Floats:
        table = design.table(block)
        errors = table @ weights.high
        return np.append(errors @ table, errors @ errors)

    rows, columns = design.shape
    total: Floats = np.sum(map_blocks(sums, rows, block_rows(columns)), axis=0)
    return total


def _exact_sums(design: Design, factors: Factors, weights: Pair) -> Floats:
    """The same to 32 digits. Z'e needs them as much as e does, since its terms cancel."""
    rows, columns = design.shape
    used = np.append(factors.kept, columns - 1)

    def sums(block: slice) -> Pair:
        table = design.exact_table(block).at(np.s_[:, used])
        errors = add_up(multiply(table, weights.at(used)), axis=1)
        table.high[:, -1], table.low[:, -1] = errors
        return add_up(multiply(table, errors.at(np.s_[:, None])), axis=0)

    highs, lows = zip(*map_blocks(sums, rows, max(64, 2**15 // len(used))), strict=True)
    parts = add_up(Pair(np.array(highs), np.array(lows)), axis=0).high
    total = np.zeros(columns + 1)
    total[factors.kept], total[-1] = parts[:-1], parts[-1]
    return total
