"""Take logarithms of the skewed columns, so that a few large values do not decide the fit.

A column with zeros gets log(1 + x), and one with negative values is left alone. A new value that
has no logarithm counts as the least that the training rows had.
"""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of

SKEWED = 1.0


class Logarithm(Step, tag="logarithm"):
    lowest: list[tuple[int, float]]  # each column that is changed, and its least value

    outcome = "logged"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        step, columns = cls([]), list(columns)
        for at in places_of(columns, "number") if training.options.scale == "log" else ():
            known = X[:, at][~np.isnan(X[:, at])]
            if len(np.unique(known)) > 2 and known.min() >= 0 and _skewness(known) > SKEWED:
                step.lowest.append((at, float(known.min())))
                shift = "" if known.min() else "1 + "
                columns[at] = columns[at]._replace(name=f"log({shift}{columns[at].name})")
        return (step, columns) if step.lowest else None

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        logged = X if overwrite else X.copy()
        for at, lowest in self.lowest:
            values = np.where(X[:, at] <= 0, lowest, X[:, at])
            logged[:, at] = np.log(values) if lowest else np.log1p(values)
        return logged


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))
