"""Quick ways to find the few points that could be among a query's k nearest."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
lazy from scipy.spatial import KDTree

from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.core.parallel import map_blocks

TILE = 130_000  # rough distances at a time, which stay in the processor's cache
MEASURED_AT_ONCE = 60_000  # coordinates, which stay in the processor's cache
FAR = 1e30  # beyond any distance between points that are scaled to within 1


class Candidates(NamedTuple):
    """Pairs of a query and a point, sorted by query and then by point."""

    asking: Ints
    rows: Ints
    reach: Floats  # for each query, a distance^p that its k nearest are within


def measure(points: Floats, queries: Floats, asking: Ints, rows: Ints, p: int) -> Floats:
    """The exact distance^p of each pair of a query and a point."""
    powers = np.empty(len(rows))
    at_once = MEASURED_AT_ONCE // points.shape[1] + 1
    for first in range(0, len(rows), at_once):
        part = slice(first, first + at_once)
        gaps = points.take(rows[part], axis=0)
        gaps -= queries.take(asking[part], axis=0)
        if p == 2:
            np.einsum("ij,ij->i", gaps, gaps, out=powers[part])
        else:
            np.einsum("ij->i", np.abs(gaps, out=gaps), out=powers[part])
    return powers


class Sieve:
    """Roughly measure every pair, in single precision, keeping the least of each group of points.

    If k groups each have a point within some distance, the k nearest points are within it too. So
    the candidates are the groups that come that near, with an allowance for rounding.
    """

    def __init__(self, points: Floats, k: int, p: int, size: int = 0) -> None:
        rows, features = points.shape
        self.points, self.k, self.p = points, k, p
        # Larger groups leave fewer minima to compare, and more points to measure exactly.
        self.size = size or max(1, int((rows / (3 * k * (features + 8))) ** 0.5))
        self.groups = -(-rows // self.size)
        most_rows = 496 if rows > 1000 else 2000
        self.block_rows = min(max(2_500_000 // self.groups // 16 * 16, 32), most_rows)
        self.centre = typical(points)  # a median, which outliers do not drag away
        self.unit = np.float64(np.ptp(points, axis=0).max() or 1.0)
        self.single = self._layers(np.float32)

    @cached_property
    def double(self) -> Array:
        return self._layers(np.float64)

    def _scaled(self, X: Floats) -> Floats:
        scaled: Floats = (X - self.centre) / self.unit
        return scaled

    def _layers(self, dtype: DTypeLike) -> Array:
        """The points as (place in group, group, columns). Groups are runs of rows."""
        columns = self.points.shape[1] + (2 if self.p == 2 else 0)
        layers = np.zeros((self.size, self.groups, columns), dtype)
        layers[:, -1, -1] = FAR  # the last group's empty places
        for place, layer in enumerate(layers):
            members = self.points[place :: self.size]
            for first in range(0, len(members), 1024):
                part = self._scaled(members[first : first + 1024])
                part = right_factor(part, np.zeros(1)) if self.p == 2 else part
                layer[first : first + len(part)] = part
        return layers

    def candidates(self, queries: Floats, minima: Array | None = None) -> Candidates:
        scaled = self._scaled(queries)
        minima = self._minima(scaled, self.single) if minima is None else minima
        passed, reach, blurred = self._sift(scaled, minima)
        if blurred and np.count_nonzero(passed) > (4 * self.k + 16) * len(queries):
            passed, reach, _ = self._sift(scaled, self._minima(scaled, self.double))
        groups, asking = np.divmod(np.flatnonzero(passed), max(len(queries), 1))
        order = asking.astype(np.int16).argsort(kind="stable")  # a radix sort, for narrow numbers
        rows = (groups[order, None] * self.size + np.arange(self.size)).ravel()
        real = rows < len(self.points)
        asking = asking[order].repeat(self.size)
        return Candidates(asking[real], rows[real], reach * self.unit**self.p)

    def _sift(self, queries: Floats, minima: Array) -> tuple[Bools, Floats, bool]:
        """Which (groups, queries) pass, the reach, and whether rounding widened it by much."""
        # The k-th least of a few hundred wider groups is nearly as tight a bound, and cheaper.
        fold = max(1, self.groups // (24 * self.k))
        width = self.groups // fold
        wider = minima[: fold * width].reshape(fold, width, len(queries)).min(axis=0)
        bound = np.partition(np.ascontiguousarray(wider.T), self.k - 1)[:, self.k - 1]

        # A rough distance^p D is off by at most error·(|query|^p + |point|^p), and by the triangle
        # inequality that is at most error·(3|query|^p + 2D).
        limits = np.finfo(minima.dtype)
        error = 2.0 * (self.single.shape[2] + 4) * float(limits.eps)
        slack = error * (3 * (np.abs(queries) ** self.p).sum(axis=1) + 1e9 * float(limits.tiny))
        reach = (bound + slack) / max(1 - 2 * error, 0)
        threshold = (reach * (1 + 2 * error) + slack).astype(minima.dtype)
        threshold[~(threshold < FAR)] = np.inf
        passed = minima > threshold  # put this way round, a distance that overflowed passes
        return np.logical_not(passed, out=passed), reach, bool((reach > 1.1 * bound).any())

    def _minima(self, queries: Floats, layers: Array) -> Array:
        """The least rough distance^p between each group and each query."""
        lifted = left_factor(queries, np.zeros(1)) if self.p == 2 else queries
        lifted = np.ascontiguousarray(lifted.T, layers.dtype)
        minima = np.empty((layers.shape[1], len(queries)), layers.dtype)
        measure = np.matmul if self.p == 2 else _manhattan
        height = TILE // max(len(queries), 1)
        tile = np.empty_like(minima[:height])
        for top in range(0, len(minima), height):
            least = minima[top : top + height]
            measure(layers[0, top : top + height], lifted, least)
            for layer in layers[1:]:
                measure(layer[top : top + height], lifted, tile[: len(least)])
                np.minimum(least, tile[: len(least)], out=least)
        return minima


class OwnSieve(Sieve):
    """For the points' own neighbours: a is as far from b as b from a, so measure each pair once."""

    @staticmethod
    def wins(points: Floats, queries: Floats) -> bool:
        """Whether a distance costs more to measure than to keep, and all fit in 300 MB."""
        return queries is points and points.shape[1] >= 256 and len(points) <= 12_000

    def __init__(self, points: Floats, k: int, p: int) -> None:
        super().__init__(points, k, p, size=1)

        def strip(block: slice) -> Array:
            return self._minima(self._scaled(points[block]), self.single[:, block.start :])

        self.strips = map_blocks(strip, len(points), self.block_rows)  # from the diagonal down

    def of_block(self, block: slice) -> Candidates:
        own = block.start // self.block_rows
        above = [
            strip[(own - at) * self.block_rows :][: self.block_rows].T
            for at, strip in enumerate(self.strips[:own])
        ]
        return self.candidates(self.points[block], np.vstack([*above, self.strips[own]]))


def _manhattan(points: Array, queries: Array, out: Array) -> None:
    """Like a product of (points, features) and (features, queries), with |a - b| for a·b."""
    out[:] = 0
    gaps = np.empty_like(out)
    with np.errstate():  # restores the buffer size
        # Given a buffer longer than a row, NumPy spends half its time filling it.
        np.setbufsize(256)
        for column, row in zip(points.T, queries, strict=True):
            np.subtract(column[:, None], row, out=gaps)
            out += np.abs(gaps, out=gaps)


class TreeSearch:
    """A k-d tree, which skips most points unseen while there are few features."""

    block_rows = 4096

    @staticmethod
    def wins(points: Floats, queries: Floats, k: int, p: int) -> bool:
        """Whether there are rows enough for its cells to be small, and work to repay the import."""
        rows, features = points.shape
        scan = rows * (1 if p == 2 else features)  # the sieve's work for one query
        return bool(scan * len(queries) > 4e8 and scan > (5 + k) * 10 * 2.7 ** min(features, 40))

    def __init__(self, points: Floats, k: int, p: int) -> None:
        self.tree = KDTree(points, leafsize=24, balanced_tree=False)
        self.k, self.p = k, p

    def candidates(self, queries: Floats) -> Candidates:
        """Ask for more neighbours until the last is clearly beyond the k-th, so no tie is cut."""
        queries = queries.clip(-1e150, 1e150)  # the tree finds nothing at an infinite distance
        pairs = [np.empty(0, np.int64)]
        undecided, wanted, rows = np.arange(len(queries)), self.k + 1, self.tree.n
        while len(undecided):
            answer = self.tree.query(queries[undecided], min(wanted, rows), p=self.p)
            distances, found = (np.reshape(part, (len(undecided), -1)) for part in answer)
            within = distances <= distances[:, self.k - 1, None] * (1 + 1e-12)
            settled = ~within[:, -1] | (wanted >= rows)
            pairs.append((undecided[:, None] * rows + found)[within & settled[:, None]])
            undecided, wanted = undecided[~settled], 4 * wanted
        asking, found = np.divmod(np.sort(np.concatenate(pairs)), rows)
        return Candidates(asking, found, np.full(len(queries), np.inf))
