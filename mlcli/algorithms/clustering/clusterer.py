"""What the cluster models share: how many clusters, how they are numbered and how reported."""

from typing import Annotated, ClassVar

import numpy as np

from mlcli.algorithms.findings import Clusters, Findings
from mlcli.algorithms.model import Choice, Prediction, Unsupervised
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.notes import remark, warning
from mlcli.core.options import Count, Options, about
from mlcli.core.parallel import map_blocks

UNCHOSEN_CLUSTERS = 8  # for a model fitted outside a run, which would try several numbers


class ClusterOptions(Options, frozen=True):
    n_clusters: Annotated[
        Count | None, about("Number of clusters (unset: the best silhouette, up to 10)")
    ] = None


class Clusterer(Unsupervised):
    """A model whose clusters have centres. A new row joins the nearest."""

    options: ClusterOptions
    choice = Choice("n_clusters", range(1, 11), "silhouette")
    by_nearest: ClassVar[bool] = True  # each training row belongs to its nearest centre

    centers_: Floats
    sizes_: Ints
    _labels: Ints  # of the training rows

    def predict(self, X: Floats) -> Prediction:
        blocks = map_blocks(
            lambda rows: squared_distances(X[rows], self.centers_).argmin(1), len(X)
        )
        return Prediction(np.concatenate(blocks))

    def predict_training(self, X: Floats) -> Prediction:
        return Prediction(self._labels)

    def findings(self) -> Findings:
        centers = self.context.in_user_units(self.centers_)
        clusters = Clusters(self.sizes_.tolist(), centers, self.centers_, self.by_nearest)
        return Findings(clusters=clusters)

    def begin(self, X: Floats) -> int:
        """Start a fit, and return how many clusters it can make."""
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
        return possible

    def warn(self, code: str, text: str) -> None:
        self.notes_ = [*self.notes_, warning(code, text)]

    def keep_centers(self, X: Floats, centers: Floats) -> None:
        self.centers_ = centers[lexicographic_order(centers)]
        self.keep_labels(self.predict(X).values)

    def keep_labels(self, labels: Ints) -> None:
        self._labels = labels
        self.sizes_ = np.bincount(labels, minlength=len(self.centers_))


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
