"""Each row's neighbours within its own table, in O(n log n) time.

A large table is halved again and again across its widest direction, into cells. The rows of a cell
then look only in a fixed number of cells: those whose centres some of them come closest to.
That finds nearly all neighbours where rows have structure, and fewer in many columns of noise.
"""

import numpy as np

from mlcli.algorithms.neighbours.nearest import Neighbours, nearest
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import parallel_map

EXACT_ROWS = 40_000
CELL_ROWS, SEARCHED_ROWS = 1024, 16_384
SAMPLE = 128  # rows that speak for a cell


def nearest_others(X: Floats, k: int) -> Neighbours:
    """The k nearest to each row but for itself. Beyond EXACT_ROWS, some are only nearly so."""
    exact = len(X) <= EXACT_ROWS or 4 * k > SEARCHED_ROWS
    rows, distances = nearest(X, X, k + 1, 2) if exact else _by_cells(X, k + 1)
    others = rows != np.arange(len(X))[:, None]
    others[others.all(axis=1), -1] = False  # its copies crowded the row itself out
    return Neighbours(rows[others].reshape(-1, k), distances[others].reshape(-1, k))


def _by_cells(X: Floats, k: int) -> Neighbours:
    cells = _cells(X, np.arange(len(X)))
    centres = np.array([X[cell].mean(axis=0) for cell in cells])
    found = Neighbours(np.empty((len(X), k), np.int64), np.empty((len(X), k)))

    def search(own: int) -> None:
        cell = cells[own]
        squares = squared_distances(_sample(X, cell), centres)
        detours = (squares - squares.min(axis=1, keepdims=True)).min(axis=0)
        detours[own] = -1
        chosen = detours.argsort(kind="stable")[: SEARCHED_ROWS // len(cell)]
        pool = np.sort(np.concatenate([cells[at] for at in chosen]))
        rows, found.distances[cell] = nearest(X[pool], X[cell], k, 2)
        found.rows[cell] = pool[rows]

    parallel_map(search, range(len(cells)))
    return found


def _cells(X: Floats, rows: Ints) -> list[Ints]:
    if len(rows) <= CELL_ROWS:
        return [rows]
    sample = _sample(X, rows)
    sample -= sample.mean(axis=0)
    widest = np.linalg.eigh(sample @ sample.T)[1][:, -1] @ sample
    halves = np.array_split(rows[(X[rows] @ widest).argsort(kind="stable")], 2)
    return [*_cells(X, half) for half in halves]


def _sample(X: Floats, rows: Ints) -> Floats:
    return X[rows[:: -(-len(rows) // SAMPLE)]]
