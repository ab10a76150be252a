"""The middle and the spread of each column, without a copy of X."""

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks, map_rows


def typical(values: Floats) -> Floats:
    """Each column's median over a sample of rows.

    Subtracting it keeps sums of squares from cancelling, and unlike the mean it takes no pass over
    the data and turns a constant column into exact zeros.
    """
    sample = np.sort(values[:: len(values) // 100 + 1], axis=0)
    middle: Floats = sample[len(sample) // 2]
    return middle


def column_means(X: Floats) -> Floats:
    """That of a constant column is exact, so that the column centres to zero."""
    sums = map_rows(lambda rows: np.ones(rows.stop - rows.start) @ X[rows], X)
    means: Floats = np.sum(sums, axis=0) / len(X)
    for column in np.flatnonzero((means != X[0]) & np.isclose(means, X[0], 1e-10, 0)):
        if (X[:, column] == X[0, column]).all():
            means[column] = X[0, column]
    return means


def cluster_means(X: Floats, labels: Ints, clusters: int) -> Floats:
    """Rows labelled -1 are left out. The work does not grow with the number of clusters."""

    def sums(rows: slice) -> Floats:
        groups = labels[rows] + 1
        return np.column_stack([np.bincount(groups, each, clusters + 1) for each in X[rows].T])

    sizes = np.bincount(labels + 1, minlength=clusters + 1)
    means: Floats = np.sum(map_blocks(sums, len(X)), axis=0)[1:] / np.maximum(sizes[1:, None], 1)
    return means


def column_variances(X: Floats, means: Floats) -> Floats:
    def squares(rows: slice) -> Floats:
        gaps = X[rows] - means
        sums: Floats = np.einsum("ij,ij->j", gaps, gaps)
        return sums

    return sum(map_rows(squares, X), np.zeros(X.shape[1])) / len(X)
