"""A linear model's view of X: blocks of rows with a constant for the bias."""

from functools import cached_property

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import map_blocks

BLOCK_CELLS = 2**18  # a block stays in cache from one product to the next
SPARSE_BLOCK_ROWS = 2**15
GOLDEN_RATIO = (1 + 5**0.5) / 2


class RowBlocks:
    """The rows of X less `centre`, each after `constant`: 1, or 0 if there is to be no bias."""

    def __init__(self, X: Floats, constant: float = 1.0, centre: Floats | None = None) -> None:
        self.X, self.constant, self.centre = X, constant, centre
        self.rows, self.width = len(X), X.shape[1] + 1
        self.block_rows = max(BLOCK_CELLS // self.width, 128)
        self.sparse = not isinstance(X, np.ndarray)
        if self.sparse:  # whose slices are copies, so they are cut once
            self.block_rows = size = SPARSE_BLOCK_ROWS
            self._blocks = {at: X[at : at + size] for at in range(0, len(X), size)}

    def features(self, rows: slice | Ints) -> Floats:
        """Sparse rows come only in their own blocks, and have no centre."""
        if self.sparse and isinstance(rows, slice):
            return self._blocks[rows.start]
        return self.X[rows] if self.centre is None else self.X[rows] - self.centre

    @cached_property
    def single(self) -> Array:
        """All the features, in single precision."""
        single = np.empty(self.X.shape, np.float32)
        map_blocks(lambda at: np.copyto(single[at], self.features(at)), self.rows, self.block_rows)
        return single

    def columns(self, rows: slice | Ints) -> Floats:
        """A (width, rows) copy that includes the constant."""
        features = self.features(rows)
        columns = np.empty((self.width, len(features)))
        columns[0], columns[1:] = self.constant, features.T
        return columns

    def centred(self, weights: Floats) -> Floats:
        """The weights that score these rows as `weights` score the rows of X."""
        return weights if self.centre is None else _shift_bias(weights, self.centre)

    def uncentred(self, weights: Floats) -> Floats:
        return weights if self.centre is None else _shift_bias(weights, -self.centre)

    def sample(self, weights: Floats, wanted: int) -> tuple[Ints, Floats]:
        """Up to about `wanted` rows, weighted anew to estimate Σ weight·x·xᵀ over all rows.

        A row is picked in proportion to what it adds, so that rare categories are not missed.
        """
        if self.rows <= wanted:
            return np.arange(self.rows), weights
        mass = weights * self._leverage
        chances = np.minimum(mass * (wanted / mass.sum()), 1)
        rows = np.flatnonzero(self._draws < chances)
        return rows, weights[rows] / chances[rows]

    @cached_property
    def _draws(self) -> Floats:
        """Numbers spread evenly over 0..1, out of step with any period in the rows."""
        multiples = np.arange(1, self.rows + 1) * GOLDEN_RATIO
        fractions: Floats = multiples - np.floor(multiples)
        return fractions

    @cached_property
    def _leverage(self) -> Floats:
        """Each row's squared length, with every column scaled to a mean square of 1."""

        def of_block(rows: slice) -> Floats:
            squares = np.square(self.features(rows))
            totals = np.ones(len(squares)) @ squares
            return 1 + squares @ (len(squares) / np.where(totals > 0, totals, np.inf))

        return np.concatenate(map_blocks(of_block, self.rows, self.block_rows))


def distant_centre(X: Floats) -> Floats | None:
    """The middle of the data, if it is so far from 0 that sums would lose their digits."""
    gaps = X[:: len(X) // 256 + 1] - X[0]
    centre: Floats = X[0] + gaps.mean(axis=0)
    spread = np.abs(gaps).max(axis=0)
    # A standardised column that is constant but for a few rows lies within 1 of zero.
    return centre if (np.abs(centre) > 100 * spread + 1).any() else None


def _shift_bias(weights: Floats, shift: Floats) -> Floats:
    return np.column_stack([weights[:, 0] + weights[:, 1:] @ shift, weights[:, 1:]])
