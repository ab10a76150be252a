"""Whether clusters are clearer than those that data with no structure gives."""

import math

import numpy as np

from mlcli.algorithms.clustering.kmeans import KMeans, KMeansOptions
from mlcli.algorithms.clustering.structureless import structureless_like
from mlcli.algorithms.splitter import sample_rows
from mlcli.core.arrays import Floats
from mlcli.metrics.clustering import real_clusters, silhouettes

ROWS = 300  # in a reference table, at most
DRAWS = 6  # of each kind of reference, unless the first two settle it
SETTLED = 0.08  # a lead that more draws would not overturn
NOISE_WIDTH = 3.0  # standard deviations
LEAST_LEAD = 0.04  # the data's k was chosen, and had more starts


def beats_structureless(X: Floats, clusters: int, found: float) -> bool:
    """Whether a silhouette is clearly above those of k-means on tables like X with no clusters."""
    X = X[sample_rows(len(X), max(ROWS, 2 * clusters))]
    options = KMeansOptions(n_clusters=clusters, n_init=4, tol=1e-3)

    def score(table: Floats) -> float:
        model = KMeans(options).fit(table)
        if len(real_clusters(model.sizes_.tolist())) < 2:
            return math.nan
        return float(np.nansum(silhouettes(table, model.predict_training(table).values))) / len(X)

    for draw in structureless_like(X, np.random.default_rng(0)):
        scores = [score(draw()), score(draw())]
        if not found > _upper_limit(scores) + SETTLED or np.isnan(scores).any():
            scores += [score(draw()) for _ in range(DRAWS - 2)]
        if found <= _upper_limit(scores):
            return False
    return True


def _upper_limit(scores: list[float]) -> float:
    known = [score for score in scores if not math.isnan(score)] or [0.0]
    spread = np.std(known, ddof=int(len(known) > 1))
    return float(np.mean(known) + max(NOISE_WIDTH * spread, LEAST_LEAD))
