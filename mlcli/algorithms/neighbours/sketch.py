"""Candidates among wide rows whose columns are related, as pixels are."""

import numpy as np

from mlcli.algorithms.neighbours.candidates import FAR, Candidates, measure
from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.core.arrays import Array, Floats
from mlcli.core.parallel import map_blocks

AXES, SAMPLE, PROBES = 192, 1000, 32
FEWEST_ROWS, FEWEST_QUERIES = 15_000, 2000  # that repay finding the axes
ROUNDING = 1e-4  # well above what single precision loses over a sketch, as a share of |a|² + |b|²
EXACT_COST = 80  # of measuring a pair exactly, in pairs that the sieve measures roughly


class Sketch:
    """Sum up a row by its place along some axes, and the length of what they leave out.

    Two sketches are never farther apart than their rows. So measure any k points exactly, and only
    those whose sketches come as near as the farthest of these can be among the k nearest.
    """

    block_rows = 64

    @classmethod
    def if_it_wins(cls, points: Floats, queries: Floats, k: int, p: int) -> Sketch | None:
        rows, features = points.shape
        large = rows >= max(FEWEST_ROWS, 1000 * k) and len(queries) >= FEWEST_QUERIES
        if p != 2 or features < 3 * AXES or not large:
            return None
        sketch = cls(points, k)
        probes = queries[:: len(queries) // PROBES][:PROBES]
        return sketch if len(sketch.candidates(probes).rows) * EXACT_COST < PROBES * rows else None

    def __init__(self, points: Floats, k: int) -> None:
        self.points, self.k = points, k
        self.centre, self.unit = typical(points), np.float64(np.ptp(points) or 1.0)
        self.order = np.random.default_rng(0).permutation(len(points))  # a file may be sorted
        # Any axes at right angles give the right answer. These are near the principal ones.
        sample = (points[self.order[:SAMPLE]] - self.centre) / self.unit
        self.axes = sample[:AXES].T
        for _ in range(3):
            self.axes = np.linalg.qr(sample.T @ (sample @ self.axes)).Q
        sketches = np.vstack(map_blocks(lambda at: self._sketch(points[at]), len(points), 512))
        self.factor = right_factor(sketches[self.order], np.zeros(1), np.float32)
        self.factor[:, -1] *= 1 - ROUNDING

    def _sketch(self, X: Floats) -> Floats:
        moved = X - self.centre
        moved /= self.unit
        along = moved @ self.axes
        left_out = np.vecdot(moved, moved) - np.vecdot(along, along)
        return np.column_stack([along, np.sqrt(np.maximum(left_out, 0))])

    def candidates(self, queries: Floats) -> Candidates:
        lifted = left_factor(self._sketch(queries), np.zeros(1), np.float32)
        lifted[:, -2] *= 1 - ROUNDING
        floors = lifted @ self.factor.T  # no squared distance is below its own
        reach = self._reach(queries, floors)
        threshold = (reach / self.unit**2 * (1 + ROUNDING) + 1 / FAR).astype(np.float32)
        threshold[~(threshold < FAR)] = np.inf
        passed = ~(floors > threshold[:, None])  # put this way round, one that overflowed passes
        rows = len(self.points)
        asking, places = np.divmod(np.flatnonzero(passed), rows)
        asking, found = np.divmod(np.sort(asking * rows + self.order[places]), rows)
        return Candidates(asking, found, reach)

    def _reach(self, queries: Floats, floors: Array) -> Floats:
        """The k-th nearest of 2k likely points. Each leads a group, which spares a sort."""
        likely, groups = 2 * self.k, 16 * self.k
        size = len(self.points) // groups
        best = floors[:, : groups * size].reshape(-1, groups, size).argmin(axis=2)
        best += size * np.arange(groups)
        leading = np.take_along_axis(floors, best, axis=1).argsort(axis=1)[:, :likely]
        rows = self.order[np.take_along_axis(best, leading, axis=1)].ravel()
        squares = measure(self.points, queries, np.arange(len(queries)).repeat(likely), rows, 2)
        reach: Floats = np.sort(squares.reshape(-1, likely))[:, self.k - 1] * (1 + 1e-12)
        return reach
