"""Means and covariances: all that a squared-error model needs to know about the rows.

One pass over the data gives them. After it, the error of any weights, and its gradient, cost O(d²)
however many rows there were.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.gram import gram_matrix
from mlcli.algorithms.reduction.pca import singular_axes
from mlcli.algorithms.reduction.spectrum import descending_eigenpairs
from mlcli.core.arrays import Floats, Ints
from mlcli.core.limits import require_memory

FLAT = 1e-12  # beside the largest variance, one this small is rounding


@dataclass(frozen=True)
class Moments:
    """Of d features and k targets. Wide data keeps its rows, which are smaller than d x d."""

    total: float  # the number of rows, or the sum of their weights
    x_mean: Floats  # (d,)
    y_mean: Floats  # (k,)
    # Features, then targets: their covariance matrix C or, if `wide`, rows T for which T'T = C.
    joint: Floats
    wide: bool = False

    @cached_property
    def _variances(self) -> Floats:
        return (self.joint**2).sum(axis=0) if self.wide else np.maximum(self.joint.diagonal(), 0)

    @property
    def x_variance(self) -> Floats:
        return self._variances[: len(self.x_mean)]

    @property
    def y_variance(self) -> Floats:
        return self._variances[len(self.x_mean) :]

    @cached_property
    def cross(self) -> Floats:
        """(k, d): the covariance of each target with each feature."""
        return self.covariances(slice(len(self.x_mean), None))

    def covariances(self, columns: int | slice) -> Floats:
        """The covariance of some columns with every feature."""
        d = len(self.x_mean)
        if self.wide:
            return self.joint[:, columns].T @ self.joint[:, :d]
        return self.joint[columns, :d]

    def times(self, slopes: Floats) -> Floats:
        """Rows of slopes times the features' covariance matrix."""
        features = self.joint[:, : len(self.x_mean)]
        if self.wide:
            return (slopes @ features.T) @ features
        return slopes @ features[: len(self.x_mean)]

    def among(self, features: Ints) -> Floats:
        """The covariance matrix of these features."""
        if self.wide:
            return self.joint[:, features].T @ self.joint[:, features]
        return self.joint[np.ix_(features, features)]

    def varying_axes(self) -> tuple[Floats, Floats]:
        """The principal axes of the standardised features, without those along which nothing
        varies. Gives their variances, and a column of weights on the features for each."""
        d, spreads = len(self.x_mean), np.sqrt(self.x_variance)
        units = np.divide(1.0, spreads, out=np.zeros(d), where=spreads > 0)
        if self.wide:
            variances, axes = singular_axes(self.joint[:, :d] * units)
        else:
            variances, axes = descending_eigenpairs(self.joint[:d, :d] * units * units[:, None])
        varies = variances > FLAT * variances[0]
        return variances[varies], (axes[varies] * units).T

    def with_bias(self, slopes: Floats) -> Floats:
        """Put before each row of slopes the bias that takes its line through the means."""
        return np.column_stack([self.y_mean - slopes @ self.x_mean, slopes])

    def squared_error(self, weights: Floats) -> Floats:
        """The mean squared error of each row of weights: that of the mean, plus that around it."""
        slopes = weights[:, 1:]
        miss = weights[:, 0] + slopes @ self.x_mean - self.y_mean
        spread = ((self.times(slopes) - 2 * self.cross) * slopes).sum(axis=1) + self.y_variance
        error: Floats = miss**2 + np.maximum(spread, 0)
        return error

    def about_origin(self) -> Moments:
        """Measured from zero instead of from the means, for a model with no intercept."""
        means = np.concatenate([self.x_mean, self.y_mean])
        joint = np.vstack([self.joint, means]) if self.wide else self.joint + np.outer(means, means)
        return replace(self, x_mean=0 * self.x_mean, y_mean=0 * self.y_mean, joint=joint)


def measure(
    X: Floats, Y: Floats, weights: Floats | None = None, rows: Ints | None = None
) -> Moments:
    """The moments of X and the targets Y (n, k), over all rows or the given ones."""
    n, d = len(X if rows is None else rows), X.shape[1]
    x_shift, y_shift = typical(X), typical(Y)
    columns = 1 + d + Y.shape[1]

    def table(block: slice) -> Floats:
        chosen = block if rows is None else rows[block]
        part = np.empty((block.stop - block.start, columns))
        part[:, 0] = 1.0
        np.subtract(X[chosen], x_shift, out=part[:, 1 : d + 1])
        np.subtract(Y[chosen], y_shift, out=part[:, d + 1 :])
        if weights is not None:
            part *= np.sqrt(weights[chosen])[:, None]
        return part

    if wide := d > len(X):
        require_memory(
            28 * n * d, f"fitting {n:,} rows of {d:,} columns", "Choose fewer --features."
        )
        whole = table(slice(0, n))
        total = float(whole[:, 0] @ whole[:, 0])
        means = whole[:, 0] @ whole[:, 1:] / total
        joint = (whole[:, 1:] - np.outer(whole[:, 0], means)) / np.sqrt(total)
    else:
        gram = gram_matrix(table, n, columns)
        total = float(gram[0, 0])
        means = gram[0, 1:] / total
        joint = gram[1:, 1:] / total - np.outer(means, means)
    return Moments(total, x_shift + means[:d], y_shift + means[d:], joint, wide)


def pool(parts: Sequence[Moments]) -> Moments:
    """The moments of several sets of rows together: the spread within them, plus that between."""
    first, total = parts[0], sum(part.total for part in parts)
    shares = np.array([part.total / total for part in parts])
    means = np.array([np.concatenate([part.x_mean, part.y_mean]) for part in parts])
    mean = means[0] + shares @ (means - means[0])
    between = np.sqrt(shares)[:, None] * (means - mean)
    pairs = zip(shares, parts, strict=True)
    if first.wide:
        joint = np.vstack([between, *(np.sqrt(share) * part.joint for share, part in pairs)])
    else:
        joint = sum((share * part.joint for share, part in pairs), between.T @ between)
    x_mean, y_mean = np.split(mean, [len(first.x_mean)])
    return Moments(total, x_mean, y_mean, joint, first.wide)
