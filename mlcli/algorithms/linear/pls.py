"""Partial least squares: regress on a few mixtures of the features, chosen with the target in view.

The first component weighs each feature by its covariance with the target. Each later one does so
with what is still unexplained, and is then made uncorrelated with those before it:

    direction  r = X'·residuals, less its part in the earlier components
    weights    w = w + r · cov(X·r, residuals) / var(X·r)

This is the method of conjugate gradients on the normal equations, stopped early. With as many
components as features it arrives at least squares, and with fewer it shrinks much as ridge does.
Principal components (`--pca`) also give a few mixtures, but never look at the target.

Time is O(n·d²) for n rows and d features, and then O(d²) for each component. When d is the larger,
a component takes O(n·d) and nothing is squared.

Every feature keeps some weight, so it selects none. The components favour features in large units,
which is why they are standardised first.

Unlike scikit-learn, where n_components defaults to 2, an unset number is chosen, up to 30, by
5-fold cross-validation inside the training rows. Scaling is left to `--scale`.

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 3.5.2.
"""

from typing import Annotated

import numpy as np

from mlcli.algorithms.linear.restrained import Restrained
from mlcli.algorithms.linear.solvers.moments import FLAT, Moments
from mlcli.core.arrays import Floats, Ints
from mlcli.core.options import Count, Options, about

MOST_TRIED = 30


class PlsOptions(Options, frozen=True):
    n_components: Annotated[
        Count | None, about("Number of components (unset: chosen by cross-validation)")
    ] = None


class PartialLeastSquares(Restrained):
    """Least squares on a few mixtures of the features, chosen with the target in view."""

    options: PlsOptions
    path_options = ("n_components",)

    n_components_: int

    def solve(self, moments: Moments, counts: Ints) -> Floats:
        self.require_features(moments, most := int(counts.max()))
        # Each direction is scaled so that its component has variance 1.
        directions, covariances = np.zeros((2, most, len(moments.x_mean)))
        steps, left = np.zeros(most), moments.cross[0]
        noise = FLAT * np.sqrt(moments.x_variance * moments.y_variance)
        for k in range(most):
            direction = left
            for _ in range(2):  # the second round removes what rounding left of the first
                direction = direction - (covariances[:k] @ direction) @ directions[:k]
            covariance = moments.times(direction)
            variance = direction @ covariance
            if (np.abs(left) <= noise).all() or variance <= FLAT * moments.x_variance @ left**2:
                break  # this is least squares already
            directions[k], covariances[k] = np.array([direction, covariance]) / np.sqrt(variance)
            steps[k] = directions[k] @ left
            left = left - steps[k] * covariances[k]
        slopes: Floats = (steps[:, None] * directions).cumsum(axis=0)[counts - 1]
        return slopes

    def candidates(self, moments: Moments) -> Ints:
        return np.arange(1, min(len(moments.x_mean), MOST_TRIED) + 1)
