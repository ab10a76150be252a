"""Hierarchical clustering: start with every row alone, and keep merging the two nearest clusters.

The metric says how far apart two rows are, and the linkage how far apart two clusters are. When A
and B merge, the distance to any other cluster C follows from those already known:

    single    min(d(A, C), d(B, C))                          the nearest two rows
    complete  max(d(A, C), d(B, C))                          the furthest two
    average   (|A|·d(A, C) + |B|·d(B, C)) / (|A| + |B|)      the mean over all pairs

None brings C nearer than both parts were. So go from any cluster to its nearest, and from that to
its nearest, until two are each other's: they will merge whatever happens elsewhere. Undoing the
last k - 1 merges leaves k clusters. `linkage=ward` is the ward model, which needs no such table.

For n rows and d columns it takes O(n²d) time, and up to O(n²) memory for the table of distances.

Single linkage follows long, thin shapes, but a few rows between two clusters chain them together,
and it often splits off lone rows. Complete linkage makes compact clusters, and is swayed by
outliers. The cosine metric compares only the rows' directions, and correlation only their profiles.

Unlike scikit-learn, `linkage` defaults to complete, `n_clusters` is chosen by silhouette, and it
can place new rows: each joins the cluster whose mean is nearest by the metric. The silhouette and
the SSE are Euclidean whatever the metric.

Reference: Müllner, "Modern hierarchical, agglomerative clustering algorithms", arXiv:1109.2378
(2011).
"""

from typing import Annotated, Literal

import numpy as np
lazy from scipy.spatial.distance import cdist

from mlcli.algorithms.clustering.clusterer import ClusterOptions
from mlcli.algorithms.clustering.ward import Merges, Ward
from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.core.options import about

Metric = Literal["euclidean", "manhattan", "cosine", "correlation"]
WORTH_SCIPY = 1e8  # gaps, from which its faster distances repay its import


class HierarchicalOptions(ClusterOptions, frozen=True):
    linkage: Annotated[
        Literal["complete", "average", "single", "ward"],
        about("How far apart two clusters are, given the distances between their rows"),
    ] = "complete"
    metric: Annotated[Metric, about("How far apart two rows are")] = "euclidean"

    def __post_init__(self) -> None:
        if self.linkage == "ward" and self.metric != "euclidean":
            raise UserError("linkage ward works only with metric euclidean.")


class Hierarchical(Ward):
    """Hierarchical clustering by single, complete or average linkage."""

    options: HierarchicalOptions

    def grow(self, X: Floats) -> Floats:
        if self.options.linkage == "ward":
            return super().grow(X)
        tree = Merges(len(X))
        rows, nodes = tree.join_copies(X)
        work = f"a table of the distances between {len(rows):,} rows"
        require_memory(8 * len(rows) ** 2, work, "Use -m ward or -m kmeans.")
        table = DistanceTable(X[rows], self.options.metric)
        chain: list[int] = []
        for _ in range(len(rows) - 1):
            chain = chain or [int(table.gone.argmin())]
            while True:
                reach = table.row(chain[-1]) + table.gone
                nearest = int(reach.argmin())
                if len(chain) > 1 and reach[chain[-2]] <= reach[nearest]:  # a tie ends it too
                    break
                chain.append(nearest)
            a, b = chain.pop(), chain.pop()
            table.merge(a, b, self._link(table.row(a), table.row(b), tree.sizes[nodes[[a, b]]]))
            nodes[[a]] = tree.join(nodes[[a]], nodes[[b]], reach[b])
        return tree.lowest_first()

    def predict(self, X: Floats) -> Prediction:
        metric = self.options.metric
        apart = distances(_points(self.centers_, metric), _points(X, metric), metric)
        return Prediction(apart.argmin(axis=0))

    def _link(self, first: Floats, second: Floats, sizes: Floats) -> Floats:
        """From two clusters' distances to all others, those of their union."""
        if self.options.linkage == "average":
            return np.asarray((sizes[0] * first + sizes[1] * second) / sizes.sum())
        return (np.minimum if self.options.linkage == "single" else np.maximum)(first, second)


class DistanceTable:
    """The distances between clusters, each row measured when it is first read.

    A merge writes only its own row, as columns are slow. The others catch up when they are read.
    """

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.points, self.metric = _points(X, metric), metric
        self.large = X.size * len(X) > WORTH_SCIPY
        self.cells = np.empty((len(X), len(X)))  # few of its rows are ever touched
        self.free = [*range(len(X))][::-1]
        self.places = np.full(len(X), -1)  # of each cluster's row among the cells
        self.gone = np.zeros(len(X))  # infinite for a cluster that has joined another
        self.merges = 0
        self.made, self.read = np.zeros((2, len(X)), np.int32)  # after so many merges
        self.alone, self.alone_points = np.arange(len(X)), self.points

    def row(self, cluster: int) -> Floats:
        unread = self.places[cluster] < 0
        if unread:
            self.places[cluster] = self.free.pop()
        row: Floats = self.cells[self.places[cluster]]
        if unread:
            own = self.points[cluster, None]
            row[:] = np.inf
            row[self.alone] = distances(own, self.alone_points, self.metric, self.large)[0]
            row[cluster] = np.inf
        if self.read[cluster] < self.merges:
            newer = (self.made > self.read[cluster]).nonzero()[0]
            row[newer], self.read[cluster] = self.cells[self.places[newer], cluster], self.merges
        return row

    def merge(self, kept: int, other: int, row: Floats) -> None:
        self.merges += 1
        row[kept] = self.gone[other] = np.inf
        self.cells[self.places[kept]] = row
        self.free.append(self.places[other])
        self.made[kept] = self.read[kept] = self.merges
        self.made[other] = 0
        if self.merges % 128 == 0:  # rows that have merged need no more measuring
            self.alone = np.flatnonzero(self.made + self.gone == 0)
            self.alone_points = self.points[self.alone]


def distances(A: Floats, B: Floats, metric: Metric, large: bool = False) -> Floats:
    """From the gaps themselves, so that a pair has the same bits both ways and chains must end."""
    sums: Floats
    if large:
        sums = cdist(A, B, "cityblock" if metric == "manhattan" else "sqeuclidean")
    else:
        size = np.abs if metric == "manhattan" else np.square
        sums = np.array([size(B - row).sum(axis=1) for row in A])
    # Between unit vectors, 1 - cosine is half the squared distance.
    return sums if metric == "manhattan" else np.sqrt(sums) if metric == "euclidean" else sums / 2


def _points(X: Floats, metric: Metric) -> Floats:
    """For angles, unit vectors. A row with no direction gets one at right angles to all others."""
    if metric in ("euclidean", "manhattan"):
        return np.ascontiguousarray(X)
    if metric == "correlation":
        X = X - X[:, :1]  # which makes a level row exactly zero
        X -= X.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
