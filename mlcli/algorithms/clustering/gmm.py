"""A Gaussian mixture: clusters as overlapping ellipses, to which rows belong by degrees.

Suppose that each row was drawn from one of k Gaussians, each with its own weight, mean and full
covariance matrix. Look for those that make the data most likely:

    maximise  L = Σ over rows  ln Σ over components  weight · N(x | mean, covariance)

Expectation-maximisation (EM) starts from k-means and alternates two steps, which raise L. The E
step shares each row among the components by Bayes' rule. The M step refits each component to its
share. More components always fit better, so k is chosen by the lowest
BIC = -2L + parameters · ln n.

With `covariance_type=diag` the columns are independent within a component, so its ellipse lies
along the axes and needs far fewer rows. A round takes O(nkd²) time for n rows and d columns.

Each row also gets its log density, in the data's own units. The lowest mark the anomalies.

EM finds a local maximum. A component needs many more rows than columns: with too few, or with rows
that tie in a column, it collapses to a flat ellipse whose likelihood only `reg_covar` holds down.
Clusters that are not Gaussian get split into several that are.

Unlike scikit-learn, `n_clusters` (also accepted as `n_components`) is chosen by BIC, not assumed to
be 1, and EM starts from the best of three k-means runs. `reg_covar` shrinks in proportion to a
column's variance under 1, and is at least 1e-10 of that variance, so it works in any units. And the
BIC gives no credit for collapsing: a component with d + 1 rows or fewer is scored as if it were as
wide as the whole data. `init` is its `init_params`, but random rows start as wide as the data.

Reference: Bishop, Pattern Recognition and Machine Learning, Springer, 2006, section 9.2.
"""

import math
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np

from mlcli.algorithms.clustering.clusterer import (
    NOISE,
    Clusterer,
    ClusterOptions,
    lexicographic_order,
)
from mlcli.algorithms.clustering.gaussians import BLOCKS, Mixture, maximise, moments_of_clusters
from mlcli.algorithms.clustering.kmeans import KMeans, KMeansOptions
from mlcli.algorithms.findings import Findings, Gaussians
from mlcli.algorithms.model import Choice, Prediction, Status
from mlcli.algorithms.numerics.centring import column_means, column_variances
from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.core.limits import require_memory
from mlcli.core.options import Count, NonNegative, Positive, about

KMEANS_STARTS = 3


class GmmOptions(ClusterOptions, frozen=True):
    n_clusters: Annotated[
        Count | None, about("Number of Gaussians (unset: the lowest BIC, up to 10)")
    ] = None
    init: Annotated[
        Literal["kmeans", "random_from_data"],
        about("Start from the clusters of k-means, or from wide Gaussians at random rows"),
    ] = "kmeans"
    n_init: Annotated[Count, about("Starts to make; the likeliest result is kept")] = 1
    max_iter: Annotated[Count, about("Most rounds of EM from one start")] = 100
    tol: Annotated[
        NonNegative, about("Stop when the log-likelihood per row gains less than this")
    ] = 1e-3
    reg_covar: Annotated[Positive, about("Added to each variance, to keep it above zero")] = 1e-6
    covariance_type: Annotated[
        Literal["full", "diag"], about("Ellipses at any angle, or only along the axes")
    ] = "full"


class Restart(NamedTuple):
    mixture: Mixture
    history: list[float]
    status: Status


class GaussianMixture(Clusterer):
    """Gaussian mixture, fitted by EM."""

    options: GmmOptions
    most_words = 30  # each cluster has a covariance for every pair
    choice = Choice("n_clusters", range(1, 11), "bic")
    by_nearest = False
    aliases = {"n_components": "n_clusters", "init_params": "init"}
    history_label = "log-likelihood per row"

    def fit(self, X: Floats) -> Self:
        every_row, (X, k) = X, self.begin(X)
        columns = X.shape[1]
        require_memory(
            8 * (BLOCKS + 8) * k * columns**2,
            f"A mixture of {count(k, 'Gaussian')} in {count(columns, 'column')}",
            "Use -m kmeans, or reduce the columns first with --set preprocess.reduce=20.",
        )
        variances = column_variances(X, column_means(X))
        floor = variance_floor(variances, self.options.reg_covar)
        seeds = np.random.default_rng(self.context.seed).integers(2**32, size=self.options.n_init)
        starts = (self._start(X, k, variances, floor, int(seed)) for seed in seeds)
        runs = (self._em(X, start, floor) for start in starts)
        mixture, self.history_, self.status_ = max(runs, key=lambda run: run.history[-1])
        order = lexicographic_order(mixture.means)
        self.weights_ = mixture.weights[order]
        self.centers_ = self._means = mixture.means[order]
        self.covariances_ = mixture.covariances[order]
        self._training = self.predict(every_row)
        self.keep_labels(self._training.values[self._kept])
        self.bic_ = self._bic(X, variances + floor)
        if self.status_ == "stopped":
            self.warn(
                "unconverged", "The likelihood was still rising at the last round. Raise max_iter."
            )
        return self

    @property
    def _diagonal(self) -> bool:
        return self.options.covariance_type == "diag"

    def _start(self, X: Floats, k: int, variances: Floats, floor: Floats, seed: int) -> Mixture:
        if self.options.init == "random_from_data":
            means = X[np.random.default_rng(seed).choice(len(X), k, replace=False)]
            return Mixture(np.full(k, 1 / k), means, np.tile(np.diag(variances + floor), (k, 1, 1)))
        options = KMeansOptions(n_clusters=k, n_init=KMEANS_STARTS)
        start = KMeans(options, replace(self.context, seed=seed)).fit(X)
        moments = moments_of_clusters(X, start.predict_training(X).values, start.centers_)
        return maximise(moments, start.centers_, floor, diagonal=self._diagonal)

    def _em(self, X: Floats, mixture: Mixture, floor: Floats) -> Restart:
        moments = mixture.expect(X)
        history = [moments.log_likelihood / len(X)]
        for _ in range(self.options.max_iter):
            mixture = maximise(moments, mixture.means, floor, diagonal=self._diagonal)
            moments = mixture.expect(X)
            history.append(moments.log_likelihood / len(X))
            if history[-1] - history[-2] <= self.options.tol:
                return Restart(mixture, history, "converged")
        return Restart(mixture, history, "stopped")

    def _bic(self, X: Floats, variances: Floats) -> float:
        k, d = self.centers_.shape
        log_likelihood = self.history_[-1] * len(X)
        thin = np.rint(self.weights_ * len(X)) <= (2 if self._diagonal else d + 1)
        if k > 1 and thin.any():
            covariances = np.where(thin[:, None, None], np.diag(variances), self.covariances_)
            widened = Mixture(self.weights_, self.centers_, covariances)
            log_likelihood = widened.expect(X).log_likelihood
            self.warn(
                "thin-clusters",
                f"Too few rows to fix the shape of {thin.sum()} of the {k} Gaussians, so the BIC "
                "counts those as being as wide as the whole data. Fewer clusters may fit better.",
            )
        parameters = (k - 1) + k * d + k * (d if self._diagonal else d * (d + 1) // 2)
        return float(-2 * log_likelihood + parameters * math.log(len(X)))

    def predict(self, X: Floats) -> Prediction:
        shares, log_density = Mixture(self.weights_, self.centers_, self.covariances_).assess(X)
        # Scaling a column down packs the same mass into less room.
        log_density -= np.log(np.broadcast_to(self.context.scale, X.shape[1])).sum()
        return replace(Prediction.from_probabilities(shares), log_density=log_density)

    def predict_training(self, X: Floats) -> Prediction:
        """A stray belongs to no Gaussian, but it has a density."""
        labels, chances = super().predict_training(X).values, self._training.probabilities
        assert chances is not None
        shares = np.where(labels[:, None] == NOISE, 0.0, chances)
        return Prediction(labels, shares, shares, self._training.log_density)

    def findings(self) -> Findings:
        scale = np.broadcast_to(self.context.scale, self.centers_.shape[1])
        shapes = self.covariances_ * np.outer(scale, scale), self.covariances_
        gaussians = Gaussians(self.weights_.tolist(), *shapes, self.history_[-1], self.bic_)
        falls = int((np.diff(self.history_) < -1e-9).sum())  # by more than rounding
        return super().findings().plus({"likelihood_falls": falls}, gaussians=gaussians)


def variance_floor(variances: Floats, reg_covar: float) -> Floats:
    """`reg_covar` for each column: neither swamping small units nor rounded away in large ones."""
    shrunk = reg_covar * np.where(variances > 0, np.minimum(variances, 1.0), 1.0)
    return np.maximum(shrunk, 1e-10 * variances)
