"""One-hot encoding: a 0/1 column for each value of a text column, after the number columns.

Numbering the values instead would claim an order and distances that they do not have. A value
that the training rows lack gets 0 in every column.
"""

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of


class Encode(Step, tag="encode"):
    numbers: Ints  # the columns that pass through
    sources: Ints  # for each 0/1 column, the text column
    values: Floats  # and the value that it marks

    outcome = "encoded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        categories = places_of(columns, "category")
        if training.options.encode == "ordinal" or training.keep_categories or not categories:
            return None
        numbers = [at for at, column in enumerate(columns) if column.kind != "category"]
        encoded = [columns[at] for at in numbers]
        sources: list[int] = []
        values: list[int] = []
        for at in categories:
            name, _, source, levels, *_ = columns[at]
            seen = np.flatnonzero(np.bincount(X[:, at].astype(np.int64))).tolist()
            encoded += [
                Column(f"{name}={levels[each]}", "indicator", source, encodes=name) for each in seen
            ]
            sources += [at] * len(seen)
            values += seen
        return cls(np.array(numbers, np.int64), np.array(sources), np.array(values, float)), encoded

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        kept = len(self.numbers)
        encoded = np.empty((len(X), kept + len(self.sources)))

        def encode(block: slice) -> None:
            encoded[block, :kept] = X[block, self.numbers]
            encoded[block, kept:] = X[block, self.sources] == self.values

        map_blocks(encode, len(X))
        return encoded
