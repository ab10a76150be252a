"""Learning vector quantisation without labels: k prototypes that compete for the rows.

Show the prototypes one random row x at a time. The nearest one, p, wins and moves towards it:

    p ← p + rate · (1 - t/T) · (x - p)        at step t of T

This is stochastic gradient descent on the k-means objective, SSE = Σ ‖x - nearest prototype‖², with
a step that shrinks to zero so that the prototypes settle. One that never wins never moves, so the
start matters: take one random row, then each time the row farthest from those already taken.

The steps take O(Tdk) time for d columns, however many rows there are; labelling n rows, O(ndk).

It shares the blind spots of k-means, makes a single start, and ends with a slightly higher SSE.
The start is drawn to outliers, so on large data it looks only at a sample of the rows.
The prototypes place rows, old and new; the centres reported are the means of the clusters' rows.

Reference: Kohonen, Self-Organizing Maps, 3rd edition, Springer, 2001.
"""

from typing import Annotated, Self

import numpy as np
from numpy.random import Generator

from mlcli.algorithms.clustering.clusterer import Clusterer, ClusterOptions, count_distinct_rows
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.core.arrays import Floats
from mlcli.core.options import Count, Share, about

STEPS_PER_PROTOTYPE = 1000
SAMPLE_PER_PROTOTYPE = 200  # rows in which to look for a start and to follow the SSE
STAGES = 50  # points on the SSE curve


class LvqOptions(ClusterOptions, frozen=True):
    learning_rate: Annotated[
        Share, about("Share of the way that the winner moves at first; it falls to zero")
    ] = 0.1
    max_iter: Annotated[
        Count | None, about("Steps to take, one random row each (unset: 1000 per cluster)")
    ] = None


class VectorQuantiser(Clusterer):
    """Learning vector quantisation."""

    options: LvqOptions
    history_label = "SSE"
    step_label = "stage"

    def fit(self, X: Floats) -> Self:
        X, k = self.begin(X)
        random = np.random.default_rng(self.context.seed)
        sample = sample_rows(X, k, random)
        prototypes = farthest_rows(sample, k, random)
        steps = self.options.max_iter or STEPS_PER_PROTOTYPE * k
        stages = min(STAGES, steps)
        history = []
        for stage in range(stages):
            t = np.arange(steps * stage // stages, steps * (stage + 1) // stages)
            rates = self.options.learning_rate * (1 - t / steps)
            compete(prototypes, X[random.integers(len(X), size=len(t))], rates)
            history.append(len(X) * float(squared_distances(sample, prototypes).min(axis=1).mean()))
        self.history_ = history
        self.keep_centers(X, prototypes)
        return self

    def findings(self) -> Findings:
        prototypes = self.context.in_user_units(self.centers_)
        return super().findings().plus({"prototypes": prototypes.tolist()})


def compete(prototypes: Floats, rows: Floats, rates: Floats) -> None:
    """For each row in turn, move the nearest prototype towards it."""
    for row, rate in zip(rows, rates.tolist(), strict=True):
        gaps = row - prototypes
        winner = np.vecdot(gaps, gaps).argmin()
        prototypes[winner] += rate * gaps[winner]


def farthest_rows(X: Floats, k: int, random: Generator) -> Floats:
    chosen = [int(random.integers(len(X)))]
    distances = np.full(len(X), np.inf)  # squared, to the nearest chosen row
    while len(chosen) < k:
        np.minimum(distances, squared_distances(X, X[chosen[-1:]])[:, 0], out=distances)
        chosen.append(int(distances.argmax()))
    return X[chosen]


def sample_rows(X: Floats, k: int, random: Generator) -> Floats:
    """A sample with k distinct rows to start from, or else all of X."""
    if len(X) <= SAMPLE_PER_PROTOTYPE * k:
        return X
    sample = X[random.choice(len(X), SAMPLE_PER_PROTOTYPE * k, replace=False)]
    return sample if count_distinct_rows(sample, k) == k else X
