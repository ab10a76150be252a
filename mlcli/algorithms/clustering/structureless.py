"""Tables shaped like the data, but with no clusters: what a clustering must do better than.

k-means cuts any cloud into pieces, and in two columns those of pure noise have a silhouette of 0.4.
How high noise scores depends on the number of rows, on the spread along each principal axis and on
the kind of cloud, so there are three kinds, each with a single peak.

Reference: Tibshirani, Walther and Hastie, Estimating the number of clusters in a data set via the
gap statistic, Journal of the Royal Statistical Society B 63, 2001.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from mlcli.core.arrays import Floats

MOST_SKEWED_COLUMNS = 100  # with more, no column's tail matters
BENDS = np.geomspace(0.01, 4.0, 30)


def structureless_like(X: Floats, random: Generator) -> list[Callable[[], Floats]]:
    """For each kind of cloud, a function that draws one."""
    rows, columns = X.shape
    centred = X - X.mean(axis=0)
    gram = centred.T @ centred if columns <= rows else centred @ centred.T
    spreads = np.sqrt(np.maximum(np.linalg.eigvalsh(gram), 0) / rows)  # along the principal axes
    kinds = [
        lambda: spreads * random.uniform(-(3**0.5), 3**0.5, (rows, len(spreads))),
        lambda: spreads * random.normal(size=(rows, len(spreads))),
    ]
    return [*kinds, _skewed(centred, random)] if columns <= MOST_SKEWED_COLUMNS else kinds


def _skewed(centred: Floats, random: Generator) -> Callable[[], Floats]:
    """Log-normal columns, with the spread, skewness and correlations of the data's."""
    rows = len(centred)
    normal = np.sort(random.normal(size=(rows, 20)), axis=0).mean(axis=1)[:, None]
    skews = _skewness(centred)
    bends = np.copysign(np.interp(np.abs(skews), _skewness(np.exp(normal * BENDS)), BENDS), skews)
    spreads = centred.std(axis=0)

    # The correlations are those of the columns' ranks, with ties broken at random.
    order = np.lexsort((random.random(centred.shape), centred), axis=0)
    mixing = np.linalg.qr(normal[order.argsort(axis=0), 0], mode="r")
    mixing /= np.linalg.norm(mixing, axis=0)

    def draw() -> Floats:
        correlated = random.normal(size=(rows, len(mixing))) @ mixing
        table: Floats = spreads * _standardised(np.exp(correlated * bends) / bends)
        return table

    return draw


def _standardised(X: Floats) -> Floats:
    spread = X.std(axis=0)
    standard: Floats = (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
    return standard


def _skewness(X: Floats) -> Floats:
    skews: Floats = (_standardised(X) ** 3).mean(axis=0)
    return skews
