"""Replace each value by the number of its bin, which is all that boosted trees look at.

A column of numbers has bins 1, 2, ... of about equal numbers of rows, in order. A category has a
bin for each of its commonest levels. Bin 0 holds the gaps, and any other level.
"""

import math
from typing import NamedTuple

import numpy as np

from mlcli.algorithms.splitter import sample_rows
from mlcli.algorithms.trees.packed import View, read_only
from mlcli.core.arrays import Array, Floats
from mlcli.core.compiled import compiled, repeated
from mlcli.core.parallel import BLOCK_ROWS, map_blocks

BINS = 256
SAMPLED_ROWS = 100_000  # enough to place the edges
SEARCH_STEPS = 8  # log₂ BINS


class Bins(NamedTuple):
    edges: Floats  # (columns, BINS): each bin's highest value, or its level, from bin 1; then inf
    is_category: Array

    @classmethod
    def learn(cls, X: Floats, levels: tuple[int, ...], max_bins: int) -> Bins:
        is_category = np.array(levels or [0] * X.shape[1]).astype(bool).view(np.uint8)
        edges, rows = np.full((X.shape[1], BINS), np.inf), sample_rows(len(X), SAMPLED_ROWS)

        def place(block: slice) -> None:
            for column, values in enumerate(X[rows, block].T, block.start):
                find = _commonest_levels if is_category[column] else _quantile_edges
                found = find(np.sort(values[~np.isnan(values)]), max_bins)
                edges[column, : len(found)] = found

        map_blocks(place, X.shape[1], block_rows=8 * SAMPLED_ROWS // len(rows))
        return cls(edges, is_category)

    def sizes(self) -> Array:
        """The bins that each column uses, with that of the gaps."""
        used: Array = np.isfinite(self.edges).sum(axis=1) + 2 - self.is_category
        return used

    def apply(self, X: Floats) -> Array:
        """(columns, rows) of bytes."""
        binned, source = np.empty(X.shape[::-1], np.uint8), read_only(np.ascontiguousarray(X))
        edges, is_category = map(read_only, self)

        def fill(rows: slice) -> None:
            loop = find_bins.sized((rows.stop - rows.start) * X.shape[1] * SEARCH_STEPS)
            loop(source, edges, is_category, rows.start, rows.stop, binned.data)

        with repeated(len(X) // BLOCK_ROWS + 1):
            map_blocks(fill, len(X))
        return binned


def _quantile_edges(ordered: Floats, max_bins: int) -> Floats:
    """Midway between all neighbouring values if they are few, or else at even steps of rank."""
    above = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(above) >= max_bins:
        # A very common value needs only one bin, which leaves more for the others.
        counts = np.diff(above, prepend=0, append=len(ordered)).astype(np.float64)
        for _ in range(4):
            np.minimum(counts, counts.sum() / max_bins, out=counts)
        passed = counts.cumsum()
        bins = ((passed - counts / 2) * (max_bins / passed[-1])).astype(np.int64)
        above = above[np.diff(bins) > 0]
    low, high = ordered[above - 1], ordered[above]
    # A hair above the middle, so that 4.8 goes left of an edge between 4.7 and 4.9 in any units.
    middle = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9
    return np.where(middle < high, middle, low)


def _commonest_levels(values: Floats, max_bins: int) -> Floats:
    counts = np.bincount(values[values >= 0].astype(np.int64))
    commonest = np.argsort(-counts, kind="stable")[:max_bins]
    return np.sort(commonest[counts[commonest] > 0]).astype(np.float64)


@compiled
def find_bins(X: View, edges: View, is_category: View, start: int, end: int, binned: View) -> None:
    """A binary search with no branches, on few enough rows at a time to stay in the cache."""
    for first in range(start, end, 512):
        for column in range(X.shape[1]):
            for at in range(min(512, end - first)):
                row = (first & 0xFFFFFFFF) + at
                value, below = X[row, column], 0
                for step in range(SEARCH_STEPS):
                    half = BINS >> step + 1
                    below += half * (edges[column, below + half - 1] < value)
                unknown = (
                    edges[column, below] != value if is_category[column] else math.isnan(value)
                )
                binned[column, row] = 0 if unknown else below + 1
