"""Hierarchical clustering: start with every row alone, and keep merging the two nearest clusters.

The metric says how far apart two rows are, and the linkage how far apart two clusters are. When A
and B merge, the distance to any other cluster C follows from those already known:

    single    min(d(A, C), d(B, C))                          the nearest two rows
    complete  max(d(A, C), d(B, C))                          the furthest two
    average   (|A|·d(A, C) + |B|·d(B, C)) / (|A| + |B|)      the mean over all pairs

None brings C nearer than both parts were. So go from any cluster to its nearest, and from that to
its nearest, until two are each other's: they will merge whatever happens elsewhere. Undoing the
last k - 1 merges leaves k clusters. `linkage=ward` is the ward model, which needs no such table.

For n rows and d columns it takes O(n²d) time, and O(n²) memory for the table of distances.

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

from mlcli.algorithms.clustering.clusterer import ClusterOptions
from mlcli.algorithms.clustering.ward import Merges, Ward
from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.core.options import about
from mlcli.core.parallel import map_blocks

Metric = Literal["euclidean", "manhattan", "cosine", "correlation"]
BLOCK_CELLS = 2**17  # gaps worked on at once, to stay within the cache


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
        table = distances(X[rows], X[rows], self.options.metric)
        np.fill_diagonal(table, np.inf)
        gone = np.zeros(len(rows))  # infinite for a cluster that has joined another
        chain: list[int] = []
        for _ in range(len(rows) - 1):
            chain = chain or [int(gone.argmin())]
            while True:
                reach = table[chain[-1]] + gone
                nearest = int(reach.argmin())
                if len(chain) > 1 and reach[chain[-2]] <= reach[nearest]:  # a tie ends it too
                    break
                chain.append(nearest)
            a, b = chain.pop(), chain.pop()
            height = table[a, b]
            table[a] = table[:, a] = self._link(table[[a, b]], tree.sizes[nodes[[a, b]]])
            table[a, a] = gone[b] = np.inf
            nodes[[a]] = tree.join(nodes[[a]], nodes[[b]], height)
        return tree.lowest_first()

    def predict(self, X: Floats) -> Prediction:
        return Prediction(distances(X, self.centers_, self.options.metric).argmin(axis=1))

    def _link(self, pair: Floats, sizes: Floats) -> Floats:
        """From two clusters' distances to all others, those of their union."""
        if self.options.linkage == "average":
            return np.asarray(np.average(pair, axis=0, weights=sizes))
        return np.asarray(
            pair.min(axis=0) if self.options.linkage == "single" else pair.max(axis=0)
        )


def distances(A: Floats, B: Floats, metric: Metric) -> Floats:
    """From the gaps themselves, so that a pair has the same bits both ways and chains must end."""
    angular = metric in ("cosine", "correlation")
    if angular:  # between unit vectors, 1 - cosine is half the squared distance
        A, B = (_directions(rows, centred=metric == "correlation") for rows in (A, B))
    table, columns = np.zeros((len(A), len(B))), np.ascontiguousarray(B.T)

    def fill(rows: slice) -> None:
        block = table[rows]
        for own, others in zip(A[rows].T, columns, strict=True):
            gaps = own[:, None] - others
            block += np.abs(gaps, out=gaps) if metric == "manhattan" else np.square(gaps, out=gaps)
        if metric != "manhattan":
            block[:] = block / 2 if angular else np.sqrt(block)

    map_blocks(fill, len(A), BLOCK_CELLS // len(B) + 1)
    return table


def _directions(X: Floats, *, centred: bool) -> Floats:
    """A row with no direction gets one of its own, at right angles to all others."""
    if centred:
        X = X - X[:, :1]  # which makes a level row exactly zero
        X -= X.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
