"""Ward's method: start with every row alone, and keep merging the pair that costs least.

Merging clusters A and B raises the SSE, the summed squared distance to the clusters' means, by

    rise = |A||B| / (|A| + |B|) · ‖mean of A - mean of B‖²

Taking the smallest rise each time builds a tree, the dendrogram. A merge is drawn at height
√(2 · rise), which for two single rows is the distance between them. Undoing the last k - 1 merges
leaves k clusters, so one tree serves every k, and a long gap between heights marks a natural cut.
SciPy builds the tree, by following chains of nearest neighbours.

For n rows and d columns it takes O(n²d) time and 8n² bytes: 3 GiB at 20,000 rows.

A merge is never undone, so the SSE is often above that of k-means, and like k-means it prefers
round clusters of similar size.

Unlike scikit-learn, `n_clusters` is chosen by silhouette, not assumed to be 2, and it can place new
rows: each joins the cluster with the nearest mean. A training row may sit in another cluster.

Reference: Ward, Hierarchical grouping to optimize an objective function, Journal of the American
Statistical Association 58, 1963.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from mlcli.algorithms.clustering.clusterer import Clusterer, lexicographic_order
from mlcli.algorithms.findings import Dendrogram, Findings
from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import count
from mlcli.core.limits import require_memory
from mlcli.core.parallel import map_blocks

MERGES_SHOWN = 30
WIDE = 32  # columns, beyond which a matrix product is the quicker way to distances


class Ward(Clusterer):
    """Ward's hierarchical clustering."""

    by_nearest = False
    path_options = ("n_clusters",)

    def fit(self, X: Floats) -> Self:
        self.fit_path([self], X, np.empty(0))
        return self

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        cluster_counts = [model.begin(X) for model in models]
        merges = merge_tree(X)
        for model, k in zip(models, cluster_counts, strict=True):
            model._cut(X, merges, k)

    def findings(self) -> Findings:
        dendrogram = top_of_tree(self._merges, self._labels, len(self.centers_))
        return super().findings().plus(dendrogram=dendrogram)

    def _cut(self, X: Floats, merges: Floats, k: int) -> None:
        _, labels = groups(merges, k)
        means = np.array([X[labels == cluster].mean(axis=0) for cluster in range(k)])
        order = lexicographic_order(means)
        self.centers_ = means[order]
        self.keep_labels(np.argsort(order)[labels])
        self._merges = merges


def merge_tree(X: Floats) -> Floats:
    """A row for each merge, lowest first: two nodes, the height and the number of rows joined.

    The rows of X are nodes 0 to n - 1, and merge i makes node n + i.
    """
    work = f"Ward's method on {count(len(X), 'row')}"
    require_memory(8 * len(X) ** 2, work, "Use -m kmeans, which handles any number of rows.")
    if len(X) == 1:
        return np.empty((0, 4))
    from scipy.cluster.hierarchy import linkage

    given = X if X.shape[1] <= WIDE else pair_distances(X)
    return np.asarray(linkage(given, method="ward"))


def pair_distances(X: Floats) -> Floats:
    """The distance from each row to every later row, end to end, as SciPy takes them."""
    n, center = len(X), X.mean(axis=0)
    distances = np.empty(n * (n - 1) // 2)
    right = right_factor(X, center)

    def fill(rows: slice) -> None:
        squares = left_factor(X[rows], center) @ right[rows.start :].T
        later = squares[~np.tri(*squares.shape, dtype=np.bool_)]
        start = rows.start * (2 * n - rows.start - 1) // 2
        np.sqrt(np.maximum(later, 0.0), out=distances[start : start + len(later)])

    map_blocks(fill, n, 256)
    return distances


def groups(merges: Floats, k: int) -> tuple[Ints, Ints]:
    """Undo the last k - 1 merges. Return the k nodes left on top, and which one holds each row."""
    n = len(merges) + 1
    top = np.arange(2 * n - k)
    top[merges[: n - k, :2].astype(np.int64)] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(higher := top[top], top):  # each pass doubles the levels climbed
        top = higher
    nodes = np.flatnonzero(top == np.arange(len(top)))
    return nodes, np.searchsorted(nodes, top[:n])


def top_of_tree(merges: Floats, labels: Ints, k: int) -> Dendrogram:
    n = len(labels)
    leaves = min(n, max(MERGES_SHOWN + 1, k))
    nodes, leaf_of_row = groups(merges, leaves)
    top = merges[n - leaves :].copy()
    top[:, :2] = np.searchsorted([*nodes, *range(2 * n - leaves, 2 * n - 1)], top[:, :2])
    leaves_under = [1] * leaves
    for left, right in top[:, :2].astype(np.int64):
        leaves_under.append(leaves_under[left] + leaves_under[right])
    top[:, 3] = leaves_under[leaves:]
    leaf_clusters = np.empty(leaves, dtype=np.int64)
    leaf_clusters[leaf_of_row] = labels
    levels = np.array([0.0, *merges[:, 2], 1.1 * merges[:, 2].max(initial=0.0)])
    cut, heights = float(levels[n - k : n - k + 2].mean()), merges[-MERGES_SHOWN:, 2].tolist()
    return Dendrogram(top, np.bincount(leaf_of_row), leaf_clusters, cut, heights)
