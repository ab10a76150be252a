"""DBSCAN: clusters are crowded regions, of any shape, and the rows outside them are noise.

    core row     one with at least min_samples rows within eps of it, counting itself
    cluster      the core rows that chains of steps, each no longer than eps, link together
    border row   any other row within eps of a core row; it joins the nearest
    noise        the rest, labelled -1

Nothing is optimised or random, and the number of clusters comes from the data.

Listing every pair within eps can take n² memory for n rows. Instead each core row is linked to its
few nearest, and then only the gaps between the resulting pieces are searched. That takes O(n)
memory and, by a k-d tree, about O(n log n) time for few columns; for d columns in general, O(n²d).

One eps cannot suit clusters of different density, and a thin bridge of rows joins two clusters. It
fails with many columns, where all rows are about equally far apart. It cannot place new rows.

Unlike scikit-learn, where `eps` is 0.5 whatever the data, an unset one is derived from each
distinct row's distance to its k-th nearest, with k the larger of min_samples and √n / 3. `eps` is
where those distances become outliers: the upper quartile plus 1.5 times the quartiles' range. With
such an eps, a cluster of fewer than k rows is a chance speck in the outskirts, and counts as noise.
And a border row joins its nearest core row, not the cluster that happens to be found first.

Reference: Ester, Kriegel, Sander and Xu, A density-based algorithm for discovering clusters in
large spatial databases with noise, KDD (1996).
"""

import math
from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.clustering.clusterer import NOISE
from mlcli.algorithms.findings import Clusters, Findings
from mlcli.algorithms.model import Prediction, Unsupervised
from mlcli.algorithms.neighbours.candidates import TreeSearch
from mlcli.algorithms.neighbours.nearest import Neighbours, copies, nearest
from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note, warning
from mlcli.core.options import Count, Options, Positive, about
from mlcli.core.parallel import map_blocks

FIRST_LINKS = 8  # of each row, to itself and its nearest
NEIGHBOURS_AT_ONCE = 2_000_000
SAMPLE_ROWS = 1000  # whose distances decide eps


class DbscanOptions(Options, frozen=True):
    eps: Annotated[
        Positive | None,
        about("Greatest distance between neighbours, after any scaling (unset: from the data)"),
    ] = None
    min_samples: Annotated[
        Count, about("Fewest rows within eps of a core row, counting itself")
    ] = 5


class Dbscan(Unsupervised):
    """Density-based clustering, which finds any shape and leaves out noise."""

    options: DbscanOptions
    takes_new_rows = False

    def fit(self, X: Floats) -> Self:
        fewest = self.options.min_samples
        if fewest > len(X):
            raise UserError(
                f"min_samples is {fewest:,}, but the data has only {count(len(X), 'row')}. "
                "Lower min_samples."
            )
        eps, least_size = (self.options.eps, 1) if self.options.eps else derive_eps(X, fewest)
        is_core, near = search(X, X, fewest, eps, kept=min(FIRST_LINKS, len(X)))
        core = np.flatnonzero(is_core)

        roots = np.arange(len(X))  # for each core row, the first row of its piece
        for neighbour, distance in zip(near.rows.T, near.distances.T, strict=True):
            linked = np.flatnonzero(is_core & is_core[neighbour] & (distance <= eps))
            join(roots, linked, neighbour[linked])
        bridge_gaps(roots, X, core[near.distances[core, -1] <= eps], eps)

        labels = np.full(len(X), NOISE)
        labels[core] = np.unique(roots[core], return_inverse=True)[1]
        accompanied = (near.distances[:, 1:2] <= eps).any(axis=1)
        border, anchors = nearest_within(X, np.flatnonzero(accompanied & ~is_core), core, eps)
        labels[border] = labels[anchors]
        stays = np.bincount(labels[labels != NOISE]) >= least_size
        labels = np.append(np.where(stays, stays.cumsum() - 1, NOISE), NOISE)[labels]

        self.eps_, self._labels, self.core_rows_ = eps, labels, int((labels[core] != NOISE).sum())
        self.sizes_ = np.bincount(labels[labels != NOISE])
        self.notes_ = self._explain()
        return self

    def predict_training(self, X: Floats) -> Prediction:
        return Prediction(self._labels)

    def findings(self) -> Findings:
        noise = len(self._labels) - int(self.sizes_.sum())
        facts = {"eps": self.eps_, "core_rows": self.core_rows_, "noise_rows": noise}
        return Findings(facts, clusters=Clusters(self.sizes_.tolist()))

    def _explain(self) -> list[Note]:
        if 2 * self.sizes_.sum() < len(self._labels):
            trouble = "most rows are noise. Raise eps, or lower min_samples."
        elif len(self.sizes_) == 1:
            trouble = "no gap divides the rows. A smaller eps may split them."
        else:
            return []
        return [warning("no-clusters", f"At eps {self.eps_:g}, {trouble}")]


def derive_eps(X: Floats, min_samples: int) -> tuple[float, int]:
    """eps and its k. More rows need more neighbours each, or chance gaps would break clusters."""
    distinct = X[copies(X)[1] == 0]
    k = min(max(min_samples, math.isqrt(len(distinct)) // 3, 2), len(distinct))
    sample = distinct[np.linspace(0, len(distinct) - 1, SAMPLE_ROWS).astype(np.int64)]
    asked = sample if len(distinct) > SAMPLE_ROWS else distinct
    lower, upper = np.quantile(nearest(distinct, asked, k, 2).distances[:, -1], [0.25, 0.75])
    fence = float(upper + 1.5 * (upper - lower))
    # Three digits can be typed back in. Rounding up keeps eps off the spacing of an even grid.
    return float(f"{fence * 1.01:.3g}"), k


def search(
    points: Floats, queries: Floats, k: int, eps: float, kept: int
) -> tuple[Bools, Neighbours]:
    """Whether each query has k points within eps, and its `kept` nearest.

    Beyond eps, neither the rows nor their distances need be the true ones.
    """
    wanted = max(k, kept)
    enough = np.empty(len(queries), np.bool_)
    near = Neighbours(np.empty((len(queries), kept), np.int64), np.empty((len(queries), kept)))

    def keep(asked: slice | Ints, rows: Array, distances: Array) -> None:
        enough[asked] = distances[:, k - 1] <= eps
        near.rows[asked], near.distances[asked] = rows[:, :kept], distances[:, :kept]

    if not TreeSearch.wins(points, queries, min(wanted, FIRST_LINKS), 2):
        at_once = NEIGHBOURS_AT_ONCE // wanted + 1
        for start in range(0, len(queries), at_once):
            block = slice(start, start + at_once)
            keep(block, *nearest(points, queries[block], wanted, 2))
        return enough, near

    tree = TreeSearch(points, wanted, 2).tree
    order = tree.indices if queries is points else np.arange(len(queries))  # kind to the cache

    def ask_tree(block: slice) -> None:
        """Told how far to look, the tree dismisses distant cells at once."""
        distances, rows = tree.query(
            queries[order[block]], range(1, wanted + 1), distance_upper_bound=eps * (1 + 1e-9)
        )
        keep(order[block], np.minimum(rows, len(points) - 1), np.asarray(distances))

    map_blocks(ask_tree, len(queries), NEIGHBOURS_AT_ONCE // (32 * wanted) + 1)
    return enough, near


def bridge_gaps(roots: Ints, X: Floats, crowded: Ints, eps: float) -> None:
    """Join pieces that come within eps of each other, which only `crowded` rows can still do.

    Number the pieces. Any two differ in some binary digit, so if no digit's ones are near its
    zeros, no two pieces are near each other.
    """
    digit = 0
    while len(crowded):
        pieces = np.unique(roots[crowded], return_inverse=True)[1] >> digit
        if not pieces.any():
            return
        ones, zeros = crowded[pieces & 1 == 1], crowded[pieces & 1 == 0]
        first, second = nearest_within(X, ones, zeros, eps)
        join(roots, first, second)
        digit = 0 if len(first) else digit + 1


def nearest_within(X: Floats, rows: Ints, among: Ints, eps: float) -> tuple[Ints, Ints]:
    """Those of `rows` that have one of `among` within eps, and the nearest such for each."""
    if not len(rows) or not len(among):
        return rows[:0], among[:0]
    close, near = search(X[among], X[rows], 1, eps, kept=1)
    return rows[close], among[near.rows[close, 0]]


def join(roots: Ints, first: Ints, second: Ints) -> None:
    """In place, give each pair of rows one root: hang the later root on the earlier, and repeat."""
    while (apart := roots[first] != roots[second]).any():
        first, second = roots[first[apart]], roots[second[apart]]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := roots[roots], roots):
            roots[:] = higher
