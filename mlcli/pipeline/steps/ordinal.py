"""Ordinal encoding: each value of a text column becomes its place in sorted order, from 0.

One column stays one column, which suits trees and columns with very many values, but the order is
only alphabetical. A value that the training rows lack becomes -1.
"""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of


class Ordinal(Step, tag="ordinal"):
    sources: list[int]  # the text columns
    seen: list[Floats]  # for each, the values in the training rows, in order

    outcome = "encoded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        sources = places_of(columns, "category")
        if training.options.encode != "ordinal" or not sources:
            return None
        step = cls(sources, [np.unique(X[:, column]) for column in sources])
        return step, [each._replace(kind="number", levels=()) for each in columns]

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        encoded = X if overwrite else X.copy()
        for column, seen in zip(self.sources, self.seen, strict=True):
            places = seen.searchsorted(X[:, column]).clip(max=len(seen) - 1)
            encoded[:, column] = np.where(seen[places] == X[:, column], places, -1)
        return encoded
