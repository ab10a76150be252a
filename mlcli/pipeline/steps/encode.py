"""One-hot encoding: a 0/1 column for each value of a text column, after the number columns.

Numbering the values instead would claim an order and distances that they do not have. A value that
the training rows lack gets each column's mean, so that a linear model takes it for the average one.
Zeros would make it the reference level, which may be a single odd row.

`encode: dummy` is the textbooks' form: the first value has no column, and the rest count as
numbers.
"""

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_rows
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of


class Encode(Step, tag="encode"):
    numbers: Ints  # the columns that pass through
    sources: Ints  # for each 0/1 column, the text column
    values: Floats  # and the value that it marks
    shares: list[float] = []  # and its mean; with none, an unseen value gets zeros
    dropped: list[int] = []  # the places of 0/1 columns that are then left out

    outcome = "encoded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        categories = places_of(columns, "category")
        if training.options.encode == "ordinal" or training.keep_categories or not categories:
            return None
        numbers = [at for at, column in enumerate(columns) if column.kind != "category"]
        encoded = [columns[at] for at in numbers]
        marked = []
        for at in categories:
            name, _, source, levels, *_ = columns[at]
            sizes = np.bincount(X[:, at].astype(np.int64))
            for level in np.flatnonzero(sizes).tolist():
                encoded.append(Column(f"{name}={levels[level]}", "indicator", source, encodes=name))
                marked.append((at, float(level), float(sizes[level] / len(X))))
        sources, values, shares = map(np.array, zip(*marked, strict=True))
        step = cls(np.array(numbers, np.int64), sources, values, shares.tolist())
        if training.options.encode == "dummy":
            step.dropped = (len(numbers) + np.unique(sources, return_index=True)[1]).tolist()
            encoded = [
                Column(column.name, "number", column.source) if column.encodes else column
                for at, column in enumerate(encoded)
                if at not in step.dropped
            ]
        return step, encoded

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        kept = len(self.numbers)
        encoded = np.empty((len(X), kept + len(self.sources)))
        _, starts, group = np.unique(self.sources, return_index=True, return_inverse=True)

        def encode(block: slice) -> None:
            marks = X[block, self.sources] == self.values
            encoded[block, :kept], encoded[block, kept:] = X[block, self.numbers], marks
            if self.shares and np.count_nonzero(marks) < len(marks) * len(starts):
                unseen = ~np.logical_or.reduceat(marks, starts, axis=1)
                np.copyto(encoded[block, kept:], self.shares, where=unseen[:, group])

        map_rows(encode, encoded)
        return np.delete(encoded, self.dropped, axis=1) if self.dropped else encoded
