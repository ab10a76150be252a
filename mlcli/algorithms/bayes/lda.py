"""Linear discriminant analysis: each class is a Gaussian, and all have the same shape.

Take each class's mean m, and one covariance S of the rows about their own class's mean. In Bayes'
rule the terms in x² are then alike for all classes and cancel, which leaves a linear score:

    score(x) = x·S⁻¹m - ½ m·S⁻¹m + ln P(class)

Stretch the space until S is a ball, and this picks the nearest mean, allowing for the priors. The
k means span at most k - 1 directions of that space. Their principal axes are Fisher's
discriminants, which `mlcli reduce -m lda` gives: the views in which the classes lie furthest apart
for their spread. The shares that it reports are of the variance between the classes. A row's
reconstruction is the nearest point to it that the kept axes can reach from the mean.

For n rows and d features the time is O(n·d² + d³), with n and d swapped if d is the larger.

It is steadier than logistic regression on few rows and on well-separated classes. It fails when the
classes differ much in shape (use qda), and outliers move both the means and S.

Unlike scikit-learn, `shrinkage` works on standardised features, so units do not matter. Left unset
it is 0 only if S has an inverse and at least two rows for each feature, and is otherwise about
d / (d + n). As a reduction it keeps at most two components by default, not all.

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 4.3.
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.bayes.classes import Classes, Shape, Shrinkage
from mlcli.algorithms.bayes.priors import Priors, prior_chances
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.numerics.probability import chances_by_block
from mlcli.algorithms.reduction.pca import Pca, PcaOptions
from mlcli.algorithms.reduction.spectrum import fix_signs
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, Options, about, tune

NO_CLASSES = "this needs two or more classes to separate. Name their column with -t."
SHRINKAGE = about("How far to shrink the covariance towards a ball (unset: only if it needs it)")


class LdaOptions(Options, frozen=True):
    shrinkage: Annotated[Shrinkage | None, SHRINKAGE, tune(None, 0.01, 0.1, 0.3, 0.6, 0.9)] = None
    priors: Priors = None


class AxesOptions(PcaOptions, frozen=True):
    n_components: Annotated[
        Count | None, about("Components to keep, fewer than the classes (unset: up to 2)")
    ] = None
    shrinkage: Annotated[Shrinkage | None, SHRINKAGE] = None


class LinearDiscriminant(Supervised):
    """Linear discriminant analysis: a Gaussian for each class, all of one shape."""

    options: LdaOptions

    weights_: Floats  # a bias and then the slopes, for each class or for the second of two
    shrinkage_: float

    def fit(self, X: Floats, y: Ints) -> Self:
        classes = Classes(X, y)
        whitener, _, self.shrinkage_ = common_shape(classes, self.options.shrinkage)
        means = classes.means @ whitener
        slopes = means @ whitener.T @ classes.axes.T
        priors = prior_chances(self.options.priors, classes.sizes)
        biases = np.log(priors) - (means**2).sum(axis=1) / 2 - slopes @ classes.origin
        weights = np.column_stack([biases, slopes])
        self.weights_ = np.diff(weights, axis=0) if len(weights) == 2 else weights
        return self

    def predict(self, X: Floats) -> Prediction:
        return chances_by_block(
            lambda rows: weighted_sums(X[rows], self.weights_), len(X), len(self.weights_)
        )

    def findings(self) -> Findings:
        return describe_weights(self.weights_, self.context).plus({"shrinkage": self.shrinkage_})


class DiscriminantAxes(Pca):
    """Fisher's discriminants: the directions that best separate the target's classes."""

    options: AxesOptions

    def fit(self, X: Floats) -> Self:
        raise UserError(NO_CLASSES)

    def train(self, X: Floats, y: Array) -> Self:
        classes = Classes(*_labelled(X, y))
        most = min(len(classes.sizes) - 1, X.shape[1])
        kept = self.options.n_components or min(2, most)
        if kept > most:
            raise UserError(
                f"n_components is {kept:,}, but {len(classes.sizes):,} classes and "
                f"{count(X.shape[1], 'column')} have only {count(most, 'discriminant')}."
            )
        whitener = common_shape(classes, self.options.shrinkage).whitener
        shares = classes.sizes / classes.sizes.sum()
        between = np.sqrt(shares)[:, None] * classes.means @ whitener
        _, spreads, turns = np.linalg.svd(between, full_matrices=False)
        lacking = (0, max(most - len(spreads), 0))  # collinear columns span too few directions
        axes = np.pad(turns @ whitener.T @ classes.axes.T, (lacking, (0, 0)))
        self.mean_, self.components_ = classes.origin, fix_signs(axes[:kept])
        self.eigenvalues_ = np.pad(spreads**2, lacking)[:most]
        return self

    def inverse_axes(self) -> Floats:
        """Discriminants are neither of unit length nor at right angles."""
        return np.asarray(np.linalg.pinv(self.components_.T))


def common_shape(classes: Classes, shrinkage: float | None) -> Shape:
    freedom = len(classes.gaps) - len(classes.sizes)
    covariance = classes.gaps.T @ classes.gaps / max(freedom, 1)
    mean_variance = float(covariance.trace()) / len(classes.origin)
    return classes.shape(
        covariance, freedom, shrinkage, mean_variance if mean_variance > 1e-9 else 1
    )


def _labelled(X: Floats, y: Array) -> tuple[Floats, Ints]:
    """A reduction's target may be missing, or a quantity, and some rows may have no label."""
    known = y >= 0
    if y.dtype.kind != "i" or len(labels := np.unique(y[known])) < 2:
        raise UserError(NO_CLASSES)
    return X if known.all() else X[known], np.searchsorted(labels, y[known])
