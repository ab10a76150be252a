"""Strays: a few rows so far from all the rest that they would decide any sum of squares.

In each column, leave out the few highest and the few lowest values; the rest are its bulk. A stray
lies beyond the bulk by more than twice the bulk's whole range: in 100 normal values, by about 10
standard deviations from the mean. The strays must also hold most of that column's variance, or they
do no harm. More than a few far rows are part of the bulk, so a small real cluster has no strays.
"""

import math

import numpy as np

from mlcli.algorithms.numerics.centring import column_means
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_rows

FAR = 2.0  # ranges of the bulk
MOST_STRAYS = 0.05  # if a larger share of the rows is far out somewhere, that is ordinary


def few(rows: int) -> int:
    """The most rows that do not make a cluster: 2 of 100, 5 of 400, and never more than 9."""
    return min(max(math.isqrt(rows) // 4, 2), rows // 10, 9)


def find_strays(X: Floats, *, one_unit: bool = False) -> Ints:
    """Their places. If the columns share `one_unit`, the widest says what is far for them all."""
    trimmed = few(len(X))
    if not _could_have_strays(X, trimmed):
        return np.empty(0, np.int64)
    low, high = np.partition(X, [trimmed, -1 - trimmed], axis=0)[[trimmed, -1 - trimmed]]
    reach = FAR * ((high - low).max() if one_unit else high - low)
    # A column that is nearly all one value gives no measure of far.
    far = ((low - reach > X) | (high + reach < X)) & (reach > 0)
    for column in np.flatnonzero(far.any(axis=0)):
        far[:, column] &= X[~far[:, column], column].var() < X[:, column].var() / 2
    strays = np.flatnonzero(far.any(axis=1))
    return strays if len(strays) <= max(trimmed, MOST_STRAYS * len(X)) else strays[:0]


def _could_have_strays(X: Floats, trimmed: int) -> bool:
    """For a few rows at each end to hold most of a variance, one must hold a good part of it."""
    means = column_means(X)

    def sum_and_largest(rows: slice) -> tuple[Floats, Floats]:
        squares = np.square(np.ascontiguousarray((X[rows] - means).T))
        return squares.sum(axis=1), squares.max(axis=1)

    sums, largest = zip(*map_rows(sum_and_largest, X), strict=True)
    return bool((6 * trimmed * np.max(largest, axis=0) > np.sum(sums, axis=0)).any())
