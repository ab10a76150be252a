"""With no target to encode it by, a text column of many values keeps only its common ones."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.pipeline.steps.step import MANY_LEVELS, Column, Learned, Step, Training
from mlcli.pipeline.steps.target_encode import has_many_levels

POOLED_LEVEL = "(other)"


class Pool(Step, tag="pool"):
    sources: list[int]  # the text columns
    numbers: list[Floats]  # for each, the new number of each level, and last of an unseen value

    outcome = "pooled"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        step, columns = cls([], []), list(columns)
        for at, column in enumerate(columns):
            if has_many_levels(column, training.options.encode):
                sizes = np.bincount(X[:, at].astype(np.int64), minlength=len(column.levels) + 1)
                common = np.flatnonzero(sizes * MANY_LEVELS > len(X))
                numbers = np.full(len(sizes), float(len(common)))
                numbers[common] = np.arange(len(common))
                step.sources.append(at)
                step.numbers.append(numbers)
                kept = (column.levels[level] for level in common)
                columns[at] = column._replace(levels=(*kept, POOLED_LEVEL))
        return (step, columns) if step.sources else None

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        pooled = X if overwrite else X.copy()
        for at, numbers in zip(self.sources, self.numbers, strict=True):
            pooled[:, at] = numbers[X[:, at].astype(np.int64)]
        return pooled
