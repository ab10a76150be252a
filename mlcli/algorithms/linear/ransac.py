"""RANSAC: the line that most rows agree with, whatever the rest say.

One wild row can drag a least-squares line anywhere. So fit a line through as few random rows as
will fix it, and count the inliers, the rows within `residual_threshold` of it. Keep the line with
the most, and fit least squares to those alone. If a share q of the rows are inliers, then

    trials = ln(0.01) / ln(1 - q^min_samples)

are enough to have drawn, with 99% probability, one sample that holds no outlier.

For n rows and d features a trial takes O(d³ + n·d) time, and the last fit O(n·d²). The trials look
at no more than 10,000 of the rows.

A clean sample grows rare as features are added, so it suits a handful of them, and takes over 100
only if `min_samples` is set. The answer depends on the seed and the threshold. It ignores the rows
that disagree, a rare level of a text column among them, so where they are no mistakes its squared
error is worse than that of least squares.

Unlike scikit-learn, it draws all the rows if they are fewer than a sample needs, where that would
refuse, and if over half of the targets are equal the threshold is their mean deviation, not 0.

Reference: Fischler and Bolles, "Random sample consensus", Communications of the ACM 24 (1981).
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.ridge import Ridge
from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.splitter import sample_rows
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, Options, Positive, Share, about, tune

MOST_FEATURES = 100
MOST_VOTERS = 10_000
RISK = 0.01  # of stopping before any sample was free of outliers


class RansacOptions(Options, frozen=True):
    min_samples: Annotated[
        Count | Share | None,
        about("Rows in each trial, or their share (unset: one more than the features)"),
        tune(None, 0.1, 0.5),
    ] = None
    residual_threshold: Annotated[
        Positive | None,
        about("Largest error of an inlier (unset: the target's median absolute deviation)"),
    ] = None
    max_trials: Annotated[Count, about("Most samples to try")] = 100


class Ransac(Supervised):
    """The line that most rows agree with, ignoring outliers."""

    options: RansacOptions

    weights_: Floats

    def fit(self, X: Floats, y: Floats) -> Self:
        deviations = np.abs(y - np.median(y))
        usual = float(np.median(deviations) or deviations.mean())
        self._threshold = self.options.residual_threshold or usual
        size = self._sample_size(*X.shape)
        voters = sample_rows(len(X), max(MOST_VOTERS, 2 * size), self.context.seed)
        line = self._most_agreed(X[voters], y[voters], size)
        inliers = np.flatnonzero(_misses(X, y, line) <= self._threshold)
        if not len(inliers):
            raise UserError(
                f"no row lies within {self._threshold:g} of any line tried. "
                "Raise residual_threshold."
            )
        self.weights_ = _least_squares(X, y, inliers)
        self._counts = {"inliers": len(inliers), "outliers": len(X) - len(inliers)}
        return self

    def predict(self, X: Floats) -> Prediction:
        return Prediction(weighted_sums(X, self.weights_)[:, 0])

    def findings(self) -> Findings:
        facts = self._counts | {"residual_threshold": self._threshold, "trials": self._trials}
        return describe_weights(self.weights_, self.context).plus(facts)

    def _most_agreed(self, X: Floats, y: Floats, size: int) -> Floats:
        """Of lines with equally many inliers, the one that explains most of their variance."""
        random, best = np.random.default_rng(self.context.seed), (-1, 0.0)
        for trial in range(1, self.options.max_trials + 1):
            line = _least_squares(X, y, random.choice(len(X), size, replace=False))
            misses = _misses(X, y, line)
            close = misses <= self._threshold
            spread = y[close].var() if close.any() else 0.0
            unexplained = (misses[close] ** 2).mean() / spread if spread else 0.0
            if (support := (int(close.sum()), -unexplained)) > best:
                best, winner = support, line
            all_spoilt = (1 - (best[0] / len(X)) ** size) ** trial
            if all_spoilt <= RISK or size == len(X):
                break
        self._trials = trial
        return winner

    def _sample_size(self, rows: int, features: int) -> int:
        wanted = self.options.min_samples
        if wanted is None:
            if features > MOST_FEATURES:
                raise UserError(
                    f"with {features:,} features, hardly any sample of rows is free of outliers. "
                    f"Choose up to {MOST_FEATURES} --features, or set min_samples."
                )
            return min(features + 1, rows)
        if wanted > rows:
            raise UserError(f"min_samples is {wanted:,}, but the fit has {count(rows, 'row')}.")
        return wanted if isinstance(wanted, int) else int(np.ceil(wanted * rows))


def _least_squares(X: Floats, y: Floats, rows: Ints) -> Floats:
    """By ridge with no penalty, which also has an answer if the rows leave some weights open."""
    moments = measure(X[rows], y[rows, None])
    return moments.with_bias(Ridge().solve(moments, np.zeros(1)))


def _misses(X: Floats, y: Floats, line: Floats) -> Floats:
    return np.abs(y - weighted_sums(X, line)[:, 0])
