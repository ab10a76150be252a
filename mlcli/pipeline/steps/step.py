"""What the steps of a preparation have in common."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.options import Preprocess

Levels = tuple[str, ...] | None


@dataclass(frozen=True)
class Columns:
    """What the columns of X stand for, at some point in the preparation."""

    context: Context
    levels: tuple[Levels, ...]  # for each column that still holds a category's numbers

    @property
    def measured(self) -> Ints:
        """The columns that are not 0/1 indicators."""
        measured = np.ones(len(self.levels), dtype=bool)
        measured[[column for group in self.context.one_hot for column in group]] = False
        return np.flatnonzero(measured)


class Step(Struct, tag_field="step"):
    """A change to X, with what it learned from the training rows."""

    outcome: ClassVar[str]  # what the table is called afterwards

    @classmethod
    def learn(cls, X: Floats, columns: Columns, options: Preprocess) -> tuple[Self, Columns] | None:
        """The step and the columns that it gives, or None if there is nothing to do."""
        raise NotImplementedError

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        raise NotImplementedError


def column_means(X: Floats) -> Floats:
    sums = map_blocks(lambda block: np.ones(block.stop - block.start) @ X[block], len(X))
    means: Floats = np.sum(sums, axis=0) / len(X)
    return means
