"""Ward's method: start with every row alone, and keep merging the pair that costs least.

Merging clusters A and B raises the SSE, the summed squared distance to the clusters' means, by

    rise = |A||B| / (|A| + |B|) · ‖mean of A - mean of B‖²

Taking the smallest rise each time builds a tree, the dendrogram. A merge is drawn at height
√(2 · rise), which for two single rows is the distance between them. Undoing the last k - 1 merges
leaves k clusters, so one tree serves every k, and a long gap between heights marks a natural cut.

A merged cluster is never a cheaper partner for a third than both of its parts were. So two clusters
that are each other's cheapest will merge whatever happens elsewhere, and a round can merge all such
pairs at once. Then only the new clusters, and those that have lost their partner, must look again.

For n rows and d columns it takes O(n²d) time. It keeps only means and sizes, in O(nd) memory.

A merge is never undone, so the SSE is often above that of k-means, and like k-means it prefers
round clusters of similar size.

Unlike scikit-learn, `n_clusters` is chosen by silhouette, not assumed to be 2, and it can place new
rows: each joins the cluster with the nearest mean. A training row may sit in another cluster. Where
costs tie, the two may build different trees, and both are right.

Reference: Ward, Hierarchical grouping to optimize an objective function, Journal of the American
Statistical Association 58, 1963.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from mlcli.algorithms.clustering.clusterer import Clusterer, lexicographic_order
from mlcli.algorithms.clustering.partners import cheapest_partners, rises
from mlcli.algorithms.findings import Dendrogram, Findings
from mlcli.algorithms.neighbours.nearest import copies
from mlcli.algorithms.numerics.centring import cluster_means, typical
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import UserError

MOST_ROWS = 100_000  # distinct ones; this many take minutes
MERGES_SHOWN = 30
ROWS_SHOWN = 80  # up to here, the dendrogram has a leaf for every row


class Ward(Clusterer):
    """Ward's hierarchical clustering."""

    by_nearest = False
    path_options = ("n_clusters",)

    def fit(self, X: Floats) -> Self:
        self.fit_path([self], X, np.empty(0))
        return self

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        beginnings = [model.begin(X) for model in models]
        merges = models[0].grow(beginnings[0][0])
        for model, (kept, k) in zip(models, beginnings, strict=True):
            model._cut(kept, merges, k)

    def grow(self, X: Floats) -> Floats:
        return merge_tree(X)

    def findings(self) -> Findings:
        dendrogram = top_of_tree(self._merges, self._labels, self._kept)
        return super().findings().plus(dendrogram=dendrogram)

    def _cut(self, X: Floats, merges: Floats, k: int) -> None:
        _, labels = groups(merges, k)
        means = cluster_means(X, labels, k)
        order = lexicographic_order(means)
        self.centers_ = self._means = means[order]
        self.keep_labels(np.argsort(order)[labels])
        self._merges = merges


def merge_tree(X: Floats) -> Floats:
    """A row for each merge, lowest first: two nodes, the height and the number of rows joined.

    The rows of X are nodes 0 to n - 1, and merge i makes node n + i.
    """
    tree = Merges(len(X))
    rows, nodes = tree.join_copies(X)
    if len(rows) > MOST_ROWS:
        raise UserError(
            f"Ward's method compares every pair of rows, and {len(rows):,} rows are too many "
            f"(the most is {MOST_ROWS:,}). Use -m kmeans, which handles any number of rows."
        )
    means, places = X[rows] - typical(X), np.arange(len(rows))
    partners, looking = places.copy(), places
    while len(means) > 1:
        sizes, places = tree.sizes[nodes], places[: len(means)]
        partners[looking] = cheapest_partners(means, sizes, looking)
        first = np.flatnonzero((partners[partners] == places) & (places < partners))
        if not len(first):  # ties have led round a circle, but the cheapest merge is always right
            first = rises(means, sizes, places, partners).argmin(0, keepdims=True)
        second = partners[first]

        heights = np.sqrt(2 * rises(means, sizes, first, second))
        nodes[first] = tree.join(nodes[first], nodes[second], heights)
        shares = sizes[second] / (sizes[first] + sizes[second])
        means[first] += shares[:, None] * (means[second] - means[first])

        merged, stays = np.zeros(len(means), np.bool_), np.ones(len(means), np.bool_)
        merged[first], merged[second], stays[second] = True, True, False
        looking = np.flatnonzero((merged | merged[partners])[stays])
        means, nodes, partners = means[stays], nodes[stays], (stays.cumsum() - 1)[partners[stays]]
    return tree.lowest_first()


class Merges:
    """A tree as it grows. Its first nodes are the rows, and each merge adds one."""

    def __init__(self, rows: int) -> None:
        self.rows = self.made = rows
        self.children = np.empty((2 * rows - 1, 2), np.int64)
        self.heights, self.sizes = np.zeros(2 * rows - 1), np.ones(2 * rows - 1)

    def join(self, first: Ints, second: Ints, heights: Floats | float) -> Ints:
        new = np.arange(self.made, self.made + len(first))
        self.made += len(new)
        self.children[new] = pairs = np.column_stack([first, second])
        self.sizes[new] = self.sizes[pairs].sum(axis=1)
        # Rounding must not put a merge below those that it joins.
        self.heights[new] = np.maximum(heights, self.heights[pairs].max(axis=1))
        return new

    def join_copies(self, X: Floats) -> tuple[Ints, Ints]:
        """Equal rows merge at no cost, two by two. Gives one row of each kind, and its node."""
        originals, earlier = copies(X)
        rows = np.argsort(originals, kind="stable")
        nodes, earlier = rows.copy(), earlier[rows]
        while len(odd := np.flatnonzero(earlier % 2)):
            nodes[odd - 1] = self.join(nodes[odd - 1], nodes[odd], 0.0)
            even = earlier % 2 == 0
            rows, nodes, earlier = rows[even], nodes[even], earlier[even] // 2
        return rows, nodes

    def lowest_first(self) -> Floats:
        order = self.heights.argsort(kind="stable")
        merges = order[self.rows :]
        children = np.sort(order.argsort()[self.children[merges]], axis=1)
        return np.column_stack([children, self.heights[merges], self.sizes[merges]])


def groups(merges: Floats, k: int) -> tuple[Ints, Ints]:
    """Undo the last k - 1 merges. Return the k nodes left on top, and which one holds each row."""
    n = len(merges) + 1
    top = np.arange(2 * n - k)
    top[merges[: n - k, :2].astype(np.int64)] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(higher := top[top], top):  # each pass doubles the levels climbed
        top = higher
    nodes = np.flatnonzero(top == np.arange(len(top)))
    return nodes, np.searchsorted(nodes, top[:n])


def top_of_tree(merges: Floats, labels: Ints, places: Ints) -> Dendrogram:
    """`places` says where among the training rows each row of the tree is."""
    n, k = len(labels), int(labels.max()) + 1
    leaves = n if n <= ROWS_SHOWN else max(MERGES_SHOWN + 1, k)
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
    leaf_rows = places.tolist() if leaves == n else []
    return Dendrogram(top, np.bincount(leaf_of_row), leaf_clusters, cut, heights, leaf_rows)
