"""How tight and how separate clusters are. Rows labelled -1 are noise, and are left out."""

import math
from collections.abc import Sequence

import numpy as np

from mlcli.algorithms.numerics.centring import cluster_means
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.algorithms.numerics.strays import few
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks

SILHOUETTE_ROWS = 3000  # a larger table's silhouette is measured on a sample
CLEAR_ELBOW = 3.0  # the gain before an elbow is this many times the gain after it
LEAST_GAIN = 0.05  # a tail may be quite flat, and a ratio to zero would mean nothing


def sse(X: Floats, labels: Ints, centers: Floats | None = None) -> float:
    """The summed squared distance from each row to its centre, by default its cluster's mean."""
    if labels.max() < 0:
        return math.nan
    points = cluster_means(X, labels, int(labels.max()) + 1) if centers is None else centers

    def block_sum(block: slice) -> float:
        offsets = X[block] - points[labels[block]]
        return float(np.einsum("ij,ij->i", offsets, offsets)[labels[block] >= 0].sum())

    return sum(map_blocks(block_sum, len(X)))


def silhouettes(X: Floats, labels: Ints) -> Floats:
    """Each row's (b - a) / max(a, b); NaN for noise, or if there is no second cluster.

    a is its mean distance to the rest of its cluster, and b to the nearest other cluster.
    """
    values = np.full(len(X), math.nan)
    clustered = np.flatnonzero(labels >= 0)
    _, own, sizes = np.unique(labels[clustered], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(clustered):
        return values
    points = X[clustered]
    membership = np.eye(len(sizes))[own]

    def block_values(block: slice) -> Floats:
        distances = squared_distances(points[block], points)
        rows, mine = np.arange(len(distances)), own[block]
        distances[rows, rows + block.start] = 0.0
        totals = np.sqrt(distances, out=distances) @ membership
        a = totals[rows, mine] / np.maximum(sizes[mine] - 1, 1)
        totals[rows, mine] = math.inf
        b = (totals / sizes).min(axis=1)
        larger = np.maximum(a, b)
        return np.where(sizes[mine] > 1, (b - a) / np.where(larger > 0, larger, 1.0), 0.0)

    values[clustered] = np.concatenate(map_blocks(block_values, len(points), block_rows=256))
    return values


def real_clusters(sizes: Sequence[int]) -> Ints:
    """Those that are more than splinters: a few rows, or under 2% of them and under 20.

    Against a far splinter, every other row has a silhouette near 1, whatever the rest is like. So
    with fewer than two real clusters, the silhouette means nothing.
    """
    rows = sum(sizes)
    return np.flatnonzero(np.array(sizes) > max(few(rows), min((rows - 1) // 50, 19)))


def adjusted_rand_index(classes: Ints, labels: Ints) -> float:
    """Agreement on which pairs of rows belong together: 1 if complete, 0 if as good as chance."""

    def pairs(groups: Ints) -> int:
        sizes = np.bincount(groups)
        return int((sizes * (sizes - 1) // 2).sum())

    labels = labels + 1  # noise is one more group
    in_classes, in_clusters = pairs(classes), pairs(labels)
    in_both = pairs(classes * (labels.max() + 1) + labels)
    expected = in_classes * in_clusters / max(len(labels) * (len(labels) - 1) // 2, 1)
    most = (in_classes + in_clusters) / 2
    return 1.0 if most == expected else (in_both - expected) / (most - expected)


def find_elbow(counts: Sequence[int], errors: Sequence[float]) -> int | None:
    """The number of clusters after which SSE abruptly stops falling, if there is one.

    Falls are measured as ratios: on a plain scale, the first split nearly always looks largest.
    """
    if len(counts) < 3 or errors[0] <= 0:
        return None
    log_errors, log_counts = np.log(np.maximum(errors, 1e-12 * errors[0])), np.log(counts)
    gains = -np.diff(log_errors) / np.diff(log_counts)
    gains_to_end = (log_errors[1:-1] - log_errors[-1]) / (log_counts[-1] - log_counts[1:-1])
    after = np.maximum(gains[1:], gains_to_end)  # one poor fit must not pass for a flat tail
    sharpness = gains[:-1] / np.maximum(after, LEAST_GAIN)
    return counts[int(sharpness.argmax()) + 1] if sharpness.max() >= CLEAR_ELBOW else None
