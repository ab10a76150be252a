"""What the cluster models share: how many clusters, how they are numbered and how reported."""

from typing import Annotated, ClassVar

import numpy as np

from mlcli.algorithms.findings import Clusters, Findings
from mlcli.algorithms.model import Choice, Context, Prediction, Unsupervised
from mlcli.algorithms.numerics.centring import cluster_means
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.algorithms.numerics.strays import find_strays
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.notes import remark, warning
from mlcli.core.options import Count, Options, about
from mlcli.core.parallel import map_blocks

NOISE = -1  # the label of a row that is in no cluster
UNCHOSEN_CLUSTERS = 8  # for a model fitted outside a run, which would try several numbers


class ClusterOptions(Options, frozen=True):
    n_clusters: Annotated[
        Count | None, about("Number of clusters (unset: the best silhouette, up to 10)")
    ] = None


class Clusterer(Unsupervised):
    """A model whose clusters have centres. A new row joins the nearest.

    A stray row would take a centre for itself, so it is set aside and labelled as noise.
    """

    options: ClusterOptions
    choice = Choice("n_clusters", range(1, 11), "silhouette")
    by_nearest: ClassVar[bool] = True  # each training row belongs to its nearest centre

    centers_: Floats  # those that place new rows
    sizes_: Ints
    _kept: Ints  # the places of the training rows that are no strays
    _labels: Ints  # of those
    _means: Floats  # of each cluster's rows

    def predict(self, X: Floats) -> Prediction:
        blocks = map_blocks(
            lambda rows: squared_distances(X[rows], self.centers_).argmin(1), len(X)
        )
        return Prediction(np.concatenate(blocks))

    def predict_training(self, X: Floats) -> Prediction:
        labels = np.full(len(X), NOISE)
        labels[self._kept] = self._labels
        return Prediction(labels)

    def findings(self) -> Findings:
        centers = self.context.in_user_units(self._means)
        clusters = Clusters(self.sizes_.tolist(), centers, self._means, self.by_nearest)
        return Findings(clusters=clusters)

    def begin(self, X: Floats) -> tuple[Floats, int]:
        """Start a fit. Gives the rows to cluster, and how many clusters they can make."""
        strays = strays_among(X, self.context)
        self._kept = np.delete(np.arange(len(X)), strays)
        X = X[self._kept] if len(strays) else X
        wanted = self.options.n_clusters or min(UNCHOSEN_CLUSTERS, len(X))
        if wanted > len(X):
            raise UserError(
                f"cannot make {count(wanted, 'cluster')} from {count(len(X), 'row')}. "
                "Lower n_clusters."
            )
        possible = count_distinct_rows(X, wanted)
        self.notes_ = []
        if possible < wanted:
            rows, clusters = count(possible, "distinct row"), count(possible, "cluster")
            text = f"The data has only {rows}, which makes {clusters} and not {wanted:,}."
            self.notes_ = [remark("few-distinct-rows", text)]
        return X, possible

    def warn(self, code: str, text: str) -> None:
        self.notes_ = [*self.notes_, warning(code, text)]

    def keep_centers(self, X: Floats, centers: Floats) -> None:
        self.centers_ = centers[lexicographic_order(centers)]
        self.keep_labels(self.predict(X).values)
        # A fit may stop before its centres have quite reached the means.
        means = cluster_means(X, self._labels, len(centers))
        self._means = np.where(self.sizes_[:, None] > 0, means, self.centers_)

    def keep_labels(self, labels: Ints) -> None:
        self._labels = labels
        self.sizes_ = np.bincount(labels, minlength=len(self.centers_))


def strays_among(X: Floats, context: Context) -> Ints:
    """In unscaled data, a far value in a narrow column moves no distance."""
    return find_strays(X, one_unit=bool(np.all(context.scale == 1)))


def lexicographic_order(centers: Floats) -> Ints:
    """Order centres by their first coordinate, then their second, so numbers mean the same
    whatever the seed."""
    return np.lexsort(centers.T[::-1])


def count_distinct_rows(X: Floats, enough: int) -> int:
    """Count until there are `enough`, which as a rule takes the first few rows."""
    seen: set[bytes] = set()
    for start in range(0, len(X), 4 * enough):
        head = X[start : start + 4 * enough] + 0.0  # adding zero turns -0.0 into 0.0
        seen.update(row.tobytes() for row in head)
        if len(seen) >= enough:
            return enough
    return len(seen)
