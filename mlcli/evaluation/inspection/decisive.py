"""Find a few held-out rows that decide a regression's score, as one mistyped cell can."""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.metrics.regression import r2

MOST_ROWS = 5
ROWS_FOR_EACH = 25  # among fewer, any row has much say
DECIDING = 0.1  # the change in R² that is worth telling


class Culprit(NamedTuple):
    """A row's most unusual cell."""

    column: str
    value: float
    low: float  # of the other rows
    high: float


def find_decisive(problem: Problem, outcome: Outcome) -> Ints:
    """The places in `outcome` of the rows that hold most of its error, or most of the variance."""
    actual, predicted = problem.y[outcome.rows], outcome.prediction.values
    most, whole = min(MOST_ROWS, len(actual) // ROWS_FOR_EACH), r2(actual, predicted)
    for squares in ((actual - predicted) ** 2, (actual - actual.mean()) ** 2) if most else ():
        worst: Ints = np.argpartition(-squares, most)[:most]
        worst = worst[np.argsort(-squares[worst], kind="stable")]
        # Each must stand far above the rest, which a long tail's largest do not.
        rest = squares.sum() - squares[worst].sum()
        worst = worst[squares[worst] > rest / 4]
        if squares[worst].sum() > squares.sum() / 2:
            change = r2(np.delete(actual, worst), np.delete(predicted, worst)) - whole
            if abs(change) > DECIDING:
                return np.asarray(worst)
    return np.arange(0)


def culprit(problem: Problem, row: int, others: Ints) -> Culprit:
    """The cell that lies furthest outside the range of the `others`, or else the target."""
    schema = problem.data.schema
    columns = {str(schema.target): problem.y}
    columns |= {
        each.name: problem.data.X[:, at]
        for at, each in enumerate(schema.features)
        if each.kind == "number"
    }
    cells = [_cell(name, values, row, others) for name, values in columns.items()]
    return max(cells, key=_excess)


def _cell(name: str, values: Floats, row: int, others: Ints) -> Culprit:
    rest = values[others]
    return Culprit(
        name, float(values[row]), float(np.fmin.reduce(rest)), float(np.fmax.reduce(rest))
    )


def _excess(cell: Culprit) -> float:
    beyond = max(cell.value - cell.high, cell.low - cell.value)
    return beyond / (cell.high - cell.low) if beyond > 0 and cell.high > cell.low else 0.0
