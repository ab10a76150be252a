"""One-hot encoding: a 0/1 column for each value of a text column, after the number columns.

Numbering the values instead would claim an order and distances that they do not have. A value
that the training rows lack gets 0 in every column.
"""

from dataclasses import replace
from typing import Self

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.steps.step import Columns, Step


class Encode(Step, tag="encode"):
    numbers: Ints  # the columns that pass through
    sources: Ints  # for each 0/1 column, the text column
    values: Floats  # and the value that it marks

    outcome = "encoded"

    @classmethod
    def learn(cls, X: Floats, columns: Columns, options: Preprocess) -> tuple[Self, Columns] | None:
        numbers = [column for column, levels in enumerate(columns.levels) if levels is None]
        if options.encode == "ordinal" or len(numbers) == X.shape[1]:
            return None
        source_names = columns.context.features
        names = [source_names[column] for column in numbers]
        sources: list[int] = []
        values: list[int] = []
        groups = []
        for column, levels in enumerate(columns.levels):
            if levels is not None:
                seen = np.flatnonzero(np.bincount(X[:, column].astype(np.int64))).tolist()
                groups.append(tuple(range(len(names), len(names) + len(seen))))
                names += [f"{source_names[column]}={levels[value]}" for value in seen]
                sources += [column] * len(seen)
                values += seen
        step = cls(np.array(numbers, np.int64), np.array(sources), np.array(values, np.float64))
        context = replace(columns.context, features=tuple(names), one_hot=tuple(groups))
        return step, Columns(context, (None,) * len(names))

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        kept = len(self.numbers)
        encoded = np.empty((len(X), kept + len(self.sources)))

        def encode(block: slice) -> None:
            encoded[block, :kept] = X[block, self.numbers]
            encoded[block, kept:] = X[block, self.sources] == self.values

        map_blocks(encode, len(X))
        return encoded
