"""Ordinal encoding: each value of a text column becomes its place in sorted order, from 0.

One column stays one column, which suits trees and columns with very many values, but the order is
only alphabetical. A value that the training rows lack becomes their mean.
"""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of


class Ordinal(Step, tag="ordinal"):
    sources: list[int]  # the text columns
    seen: list[Floats]  # for each, the values in the training rows, in order
    means: list[float] = []  # for each; with none, an unseen value becomes -1

    outcome = "encoded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        sources = places_of(columns, "category")
        if training.options.encode != "ordinal" or not sources:
            return None
        found = [np.unique(X[:, column], return_inverse=True) for column in sources]
        step = cls(sources, [seen for seen, _ in found], [float(at.mean()) for _, at in found])
        return step, [at._replace(kind="number", levels=()) if at.levels else at for at in columns]

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        encoded = X if overwrite else X.copy()
        means = self.means or [-1.0] * len(self.seen)
        for column, seen, mean in zip(self.sources, self.seen, means, strict=True):
            places = seen.searchsorted(X[:, column]).clip(max=len(seen) - 1)
            encoded[:, column] = np.where(seen[places] == X[:, column], places, mean)
        return encoded
