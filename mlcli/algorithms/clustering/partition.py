"""The two steps of k-means, doing only the work that can change the outcome.

Late in a run few rows change cluster. So each row remembers its lead: how much nearer its own
centre was than the runner-up. By the triangle inequality, a round can cut that lead by no more than
the move of the row's centre plus the largest move of another. Until those moves add up to the
lead, the row is skipped. Each cluster's sum is kept too, and changed only by rows that come or go.

Reference: Hamerly, Making k-means even faster, SIAM International Conference on Data Mining, 2010.
"""

from typing import NamedTuple

import numpy as np

from mlcli.algorithms.numerics.centring import column_means
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks, map_rows

BLOCK_CELLS = 300_000  # rows and distances worked on at once, to stay within the cache


class CentredRows(NamedTuple):
    """Rows near enough to the origin that ‖x‖² - 2x·c + ‖c‖² keeps its digits."""

    rows: Floats
    origin: Floats  # add this to get back to X
    norms: Floats  # ‖x‖²
    spreads: Floats  # ‖x - mean‖²
    mean: Floats
    total: float  # the SSE of a single cluster

    @classmethod
    def of(cls, X: Floats) -> CentredRows:
        mean = column_means(X)
        spreads = np.concatenate(map_rows(lambda rows: squared_norms(X[rows] - mean), X))
        total, zero = float(spreads.sum()), np.zeros_like(mean)
        if mean @ mean > 100 * total / len(X):
            return cls(X - mean, mean, spreads, spreads, zero, total)
        return cls(X, zero, squared_norms(X), spreads, mean, total)


class Partition:
    """Some centres, and the rows that belong to each."""

    def __init__(self, centred: CentredRows, centers: Floats) -> None:
        rows, clusters = len(centred.rows), len(centers)
        self.centred = centred
        self.centers = centers
        # Every row starts in cluster 0, due for a check.
        self.labels = np.zeros(rows, dtype=np.int64)
        self.sizes = np.zeros(clusters, dtype=np.int64)
        self.sums = np.zeros_like(centers)
        self.sizes[0], self.sums[0] = rows, rows * centred.mean
        self.drift = np.zeros(clusters)  # the most lead that a cluster's rows can have lost so far
        self.safe_until = np.zeros(rows)  # the drift at which a row's lead may be gone

    def assign(self) -> None:
        """Give each row to its nearest centre."""
        due = (self.safe_until <= self.drift.take(self.labels)).nonzero()[0]
        block_rows = max(256, BLOCK_CELLS // sum(self.centers.shape))
        for sums, sizes in map_blocks(lambda part: self._check(due[part]), len(due), block_rows):
            self.sums += sums
            self.sizes += sizes
        if not self.sizes.all():
            self._fill_empty_clusters()

    def move_centers(self) -> float:
        """Put each centre at the mean of its rows, and return the sum of the squared moves."""
        means = self.sums / self.sizes[:, None]
        moves = np.sqrt(squared_norms(means - self.centers))
        self.centers = means
        farthest = moves.argmax()
        rivals = np.full(len(moves), moves[farthest])
        rivals[farthest] = np.sort(moves)[-2:][0]
        self.drift += moves + rivals
        return float(moves @ moves)

    def sse(self) -> float:
        """With centres at the means, SSE is the total less the part that lies between clusters."""
        between = self.sizes @ squared_norms(self.centers - self.centred.mean)
        return max(self.centred.total - float(between), 0.0)

    def _check(self, due: Ints) -> tuple[Floats, Ints]:
        """Measure some rows afresh, and return the changes to the clusters' sums and sizes."""
        rows = self.centred.rows.take(due, axis=0)
        scores = (-2 * self.centers) @ rows.T  # (clusters, rows): squared distances, less ‖x‖²
        scores += squared_norms(self.centers)[:, None]
        nearest, two_best = two_smallest(scores)
        two_best += self.centred.norms.take(due)
        first, second = np.sqrt(np.maximum(two_best, 0.0))
        self.safe_until[due] = second - first + self.drift.take(nearest)
        moved = (nearest != self.labels.take(due)).nonzero()[0]
        return self._transfer(due.take(moved), rows.take(moved, axis=0), nearest.take(moved))

    def _transfer(self, which: Ints, rows: Floats, to: Ints) -> tuple[Floats, Ints]:
        flow = np.zeros((len(self.centers), len(which)))  # +1 where a row joins, -1 where it leaves
        each = np.arange(len(which))
        flow[to, each] = 1.0
        flow[self.labels.take(which), each] = -1.0
        self.labels[which] = to
        return flow @ rows, flow.sum(axis=1).astype(np.int64)

    def _fill_empty_clusters(self) -> None:
        """An empty cluster takes the row farthest from its centre, which lowers the SSE most."""
        X = self.centred.rows

        def misfit(rows: slice) -> Floats:
            return squared_norms(X[rows] - self.centers[self.labels[rows]])

        misfits = np.concatenate(map_rows(misfit, X))
        for empty in (self.sizes == 0).nonzero()[0]:
            misfits[self.sizes[self.labels] == 1] = -1.0  # leave no other cluster empty
            row = np.array([misfits.argmax()])
            self.sums[empty] = 0.0  # clear the rounding that its old rows left behind
            sums, sizes = self._transfer(row, X[row], np.array([empty]))
            self.sums += sums
            self.sizes += sizes
            self.safe_until[row] = 0.0


def two_smallest(scores: Floats) -> tuple[Ints, Floats]:
    """Where each column's smallest entry is, and its two smallest entries. Spoils `scores`.

    This is several times faster than `argmin` when the columns are many and short.
    """
    smallest = np.empty((2, scores.shape[1]))
    scores.min(axis=0, out=smallest[0])
    numbers = np.arange(len(scores), dtype=np.min_scalar_type(len(scores)))
    where = ((scores == smallest[0]) * numbers[:, None]).max(axis=0).astype(np.int64)
    scores[where, np.arange(len(where))] = np.inf
    scores.min(axis=0, out=smallest[1])
    return where, smallest


def squared_norms(rows: Floats) -> Floats:
    norms: Floats = np.vecdot(rows, rows)
    return norms
