"""A date becomes the time elapsed, and its place in each cycle that the training rows can show.

A cycle is used if the rows span it at least twice, so that it is not mistaken for the trend, and
are close enough together to fall in several of its parts.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Array, Floats
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of

ROWS_PER_LEVEL = 3


class Cycle(NamedTuple):
    days: float
    levels: tuple[str, ...]
    level_at: Callable[[Array], Array]  # of moments, in NumPy's datetime64


def _since_1970(moments: Array, unit: str) -> Array:
    return moments.astype(f"datetime64[{unit}]").astype(np.int64)


WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
CYCLES = {
    "hour": Cycle(1, tuple(map(str, range(24))), lambda at: _since_1970(at, "h") % 24),
    "weekday": Cycle(7, WEEKDAYS, lambda at: (_since_1970(at, "D") + 3) % 7),
    "month": Cycle(365, MONTHS, lambda at: _since_1970(at, "M") % 12),
}


class Calendar(Step, tag="calendar"):
    origins: list[tuple[int, float]]  # each date column, and its first day
    cycles: list[tuple[int, str]]  # for each new column, a date column and a cycle's name

    outcome = "dated"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        step, columns = cls([], []), list(columns)
        for at in places_of(columns, "date") if training.add_columns else ():
            days = X[:, at][~np.isnan(X[:, at])]
            name, _, source, *_ = columns[at]
            first = float(np.floor(days.min())) if len(days) else 0.0
            step.origins.append((at, first))
            since = np.datetime64(int(first), "D")
            columns[at] = Column(f"{name} (days since {since})", "number", source)
            for label, cycle in CYCLES.items():
                if _is_shown(cycle, days):
                    step.cycles.append((at, label))
                    columns.append(Column(f"{name} {label}", "category", source, cycle.levels))
        return (step, columns) if step.origins else None

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        dated = np.column_stack([X, *(_levels(CYCLES[name], X[:, at]) for at, name in self.cycles)])
        for at, first in self.origins:
            dated[:, at] -= first
        return dated


def _levels(cycle: Cycle, days: Floats) -> Floats:
    moments = np.rint(np.nan_to_num(days) * 86_400).astype("datetime64[s]")
    return np.where(np.isnan(days), np.nan, cycle.level_at(moments))


def _is_shown(cycle: Cycle, days: Floats) -> bool:
    moments = np.unique(days)
    if len(moments) < 2:
        return False
    step = float(np.median(np.diff(moments)))
    if moments[-1] - moments[0] + step < 2 * cycle.days - step / 2 or step > cycle.days / 2:
        return False
    levels = len(np.unique(_levels(cycle, moments)))
    return 1 < levels <= len(days) / ROWS_PER_LEVEL
