"""How well a map keeps rows beside their neighbours."""

import math

import numpy as np

from mlcli.algorithms.neighbours.nearest import nearest
from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.algorithms.splitter import sample_rows
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks

TRUSTWORTHINESS_ROWS = 2000


def trustworthiness(X: Floats, embedding: Floats, k: int = 5) -> float:
    """1 less a penalty for each of a row's k nearest on the map, by how far beyond k it ranks in X.

    On a large table it is the mean over a sample of rows, each still ranked against all.
    """
    n, judged = len(X), sample_rows(len(X), TRUSTWORTHINESS_ROWS)
    if n <= 2 * k:
        return math.nan
    beside, centre = nearest(embedding, embedding[judged], k + 1, 2).rows, typical(X)
    everyone = right_factor(X, centre).T

    def penalty(block: slice) -> int:
        total, rows = 0, judged[block]
        all_squares = left_factor(X[rows], centre) @ everyone
        for row, near, squares in zip(rows, beside[block], all_squares, strict=True):
            squares[row] = np.inf
            for square in squares[near[near != row][:k]]:
                total += max(int(np.count_nonzero(squares < square)) + 1 - k, 0)
        return total

    total = sum(map_blocks(penalty, len(judged), 32))
    return 1 - 2 * total / (len(judged) * k * (2 * n - 3 * k - 1))
