"""The mean and variance of each column, without a copy of X."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks


def column_means(X: Floats) -> Floats:
    """Average the gaps from the first row, so that a constant column centres to exactly zero."""
    sums = map_blocks(lambda rows: np.einsum("ij->j", X[rows] - X[0]), len(X))
    means: Floats = X[0] + sum(sums) / len(X)
    return means


def column_variances(X: Floats, means: Floats) -> Floats:
    def squares(rows: slice) -> Floats:
        gaps = X[rows] - means
        sums: Floats = np.einsum("ij,ij->j", gaps, gaps)
        return sums

    return sum(map_blocks(squares, len(X)), np.zeros(X.shape[1])) / len(X)
