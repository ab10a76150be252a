"""k-means: k centres, each the mean of the rows that are nearest to it.

    minimise  SSE = Σ ‖x - nearest centre‖²

Lloyd's method alternates two steps, neither of which can raise the SSE: give each row to its
nearest centre, then move each centre to the mean of its rows. That ends in a local minimum, so it
is run from several starts and the lowest SSE wins. A k-means++ start draws its centres one at a
time, favouring rows far from those already drawn. If `init` lists the centres, in the data's
units, there is one start, and each centre's path is kept.

A round takes O(ndk) time for n rows and d columns, and much less once few rows are in doubt.

It expects round clusters of similar spread. It cuts across long or curved ones, spends centres on
outliers, and returns k clusters even when the data has none.

Unlike scikit-learn, `n_init` is 10 by default, not 1, and `n_clusters` is chosen by silhouette, not
assumed to be 8. Beyond 10,000 rows, k-means++ draws from a weighted sample; rounds use every row.
Rows that lie extremely far from all the rest are set aside as strays.

Reference: Arthur and Vassilvitskii, k-means++: the advantages of careful seeding, SODA, 2007.
"""

import math
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from msgspec import structs
from numpy.random import Generator

from mlcli.algorithms.clustering.clusterer import Clusterer, ClusterOptions
from mlcli.algorithms.clustering.partition import CentredRows, Partition
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Status
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, NonNegative, about
from mlcli.core.parallel import parallel_map

SEEDING_ROWS = 10_000
WORTH_THREADS = 100_000  # cells of X; below this, threads only wait for each other


class KMeansOptions(ClusterOptions, frozen=True):
    init: Annotated[
        Literal["k-means++", "random"] | tuple[tuple[float, ...], ...],
        about("Start from well-spread rows, any rows, or a list of centres in the data's units"),
    ] = "k-means++"
    n_init: Annotated[Count, about("Starts to make; the lowest SSE is kept")] = 10
    max_iter: Annotated[Count, about("Most rounds from one start")] = 300
    tol: Annotated[
        NonNegative,
        about("Stop when the centres' squared moves total this share of a column's mean variance"),
    ] = 1e-4

    def __post_init__(self) -> None:
        if isinstance(self.init, str):
            return
        if not self.init or self.n_clusters not in (None, len(self.init)):
            raise UserError(
                f"init has {count(len(self.init), 'centre')}, but needs one for each cluster."
            )
        structs.force_setattr(self, "n_clusters", len(self.init))


class Restart(NamedTuple):
    centers: Floats
    history: list[float]
    status: Status
    path: list[Floats]  # the centres at the start and after each round, if they were given


class KMeans(Clusterer):
    """k-means clustering."""

    options: KMeansOptions
    history_label = "SSE"

    def fit(self, X: Floats) -> Self:
        X, k = self.begin(X)
        centred = CentredRows.of(X)
        run_all = parallel_map if X.size > WORTH_THREADS else map
        runs = run_all(lambda centers: self._lloyd(centred, centers), self._starts(centred, k))
        centers, self.history_, self.status_, path = min(runs, key=lambda run: run.history[-1])
        self._paths = np.stack(path, axis=1) + centred.origin if path else None
        self.keep_centers(X, centers + centred.origin)
        if self.status_ == "stopped":
            self.warn(
                "unconverged", "The centres were still moving at the last round. Raise max_iter."
            )
        return self

    def findings(self) -> Findings:
        found = super().findings()
        if found.clusters and self._paths is not None:
            found.clusters.scaled_paths = self._paths
            found.clusters.paths = self.context.in_user_units(self._paths)
        return found

    def _starts(self, centred: CentredRows, k: int) -> list[Floats]:
        init, context, columns = self.options.init, self.context, centred.rows.shape[1]
        if isinstance(init, str):
            seeding = spread_rows if init == "k-means++" else random_rows
            random = np.random.default_rng(context.seed)
            return [seeding(centred, k, random) for _ in range(self.options.n_init if k > 1 else 1)]
        if any(len(centre) != columns for centre in init):
            raise UserError(
                f"each centre in init needs {count(columns, 'number')}, one for each feature."
            )
        return [(np.array(init[:k]) - context.offset) / context.scale - centred.origin]

    def _lloyd(self, centred: CentredRows, centers: Floats) -> Restart:
        negligible = self.options.tol * centred.total / centred.rows.size
        path = [] if isinstance(self.options.init, str) else [centers.copy()]
        partition = Partition(centred, centers)
        history = []
        for _ in range(self.options.max_iter):
            partition.assign()
            movement = partition.move_centers()
            history.append(partition.sse())
            if path:
                path.append(partition.centers.copy())
            if movement <= negligible:
                return Restart(partition.centers, history, "converged", path)
        return Restart(partition.centers, history, "stopped", path)


def random_rows(centred: CentredRows, k: int, random: Generator) -> Floats:
    return centred.rows[random.choice(len(centred.rows), k, replace=False)]


def spread_rows(centred: CentredRows, k: int, random: Generator) -> Floats:
    """Greedy k-means++: draw a few rows by squared distance, and keep the one that helps most."""
    rows, norms, weights = seeding_sample(centred, max(SEEDING_ROWS, 20 * k), random)
    chosen = []
    distances = np.full(len(rows), np.inf)  # squared, to the nearest centre so far
    candidates = draw(weights, 1, random)
    for _ in range(k):
        outcomes = (-2 * rows[candidates]) @ rows.T + norms + norms[candidates, None]
        np.minimum(outcomes, distances, out=outcomes)
        best = (outcomes @ weights).argmin()
        chosen.append(candidates[best])
        distances = np.maximum(outcomes[best], 0.0)
        candidates = draw(distances * weights, 2 + int(math.log(k)), random)
    return rows[chosen]


def seeding_sample(
    centred: CentredRows, size: int, random: Generator
) -> tuple[Floats, Floats, Floats]:
    """Rows, their squared norms, and how many rows each stands for.

    Far rows are drawn more often and count for less, so a small, distant cluster is not missed.
    """
    if len(centred.rows) <= size or centred.total == 0:
        return centred.rows, centred.norms, np.ones(len(centred.rows))
    chances = centred.spreads + centred.total / len(centred.rows)
    sample = draw(chances, size, random)
    return centred.rows[sample], centred.norms[sample], 1 / chances[sample]


def draw(chances: Floats, size: int, random: Generator) -> Ints:
    """Draw row numbers in proportion to `chances`."""
    cumulative = chances.cumsum()
    drawn: Ints = cumulative.searchsorted(random.random(size) * cumulative[-1])
    return drawn
