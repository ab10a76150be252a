"""Quadratic discriminant analysis: each class is a Gaussian with a shape of its own.

Take each class's mean m and covariance S. Bayes' rule then scores a row by how far it lies from the
mean, in units of the class's own spread, and charges a wide class for the room that it takes:

    score(x) = -½ (x - m)·S⁻¹(x - m) - ½ ln |S| + ln P(class)

The borders are ellipses, parabolas or hyperbolas. With one S for all classes this is lda, and with
each S diagonal it is naive Bayes.

For n rows, d features and k classes, fitting takes O(n·d² + k·d³) time, and predicting O(n·d²·k).

Each class must fix d²/2 numbers from its own rows, so with many features or small classes lda does
better. A Gaussian describes the 0/1 columns of a text column poorly. `reg_param` steadies S by
replacing it with (1 - reg_param)·S + reg_param·I.

Unlike scikit-learn, `reg_param` works on standardised features, so units do not matter. Left unset
it is 0 only for a class whose S has an inverse and at least two rows for each feature. For any
other it is about d / (d + the class's rows), so collinear columns and tiny classes are no error.

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 4.3.
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.bayes.classes import Classes, Shrinkage
from mlcli.algorithms.bayes.priors import Priors, prior_chances
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.numerics.centring import cluster_means
from mlcli.algorithms.numerics.probability import class_chances
from mlcli.core.arrays import Floats, Ints
from mlcli.core.limits import require_memory
from mlcli.core.options import Options, about, tune
from mlcli.core.parallel import map_rows


class QdaOptions(Options, frozen=True):
    reg_param: Annotated[
        Shrinkage | None,
        about("How far to shrink each covariance towards a ball (unset: only if it needs it)"),
        tune(None, 0.01, 0.1, 0.3, 0.6, 0.9),
    ] = None
    priors: Priors = None


class QuadraticDiscriminant(Supervised):
    """Quadratic discriminant analysis: a Gaussian for each class, each of its own shape."""

    options: QdaOptions
    needs_scaling = False
    most_words = 100  # each class has a covariance for every pair

    origin_: Floats  # (features,)
    axes_: Floats  # (features, directions)
    means_: Floats  # (classes, directions)
    whiteners_: Floats  # (classes, directions, directions)
    log_peaks_: Floats  # (classes,): the score at the mean

    def fit(self, X: Floats, y: Ints) -> Self:
        classes = Classes(X, y)
        work = f"a covariance for each of {len(classes.sizes):,} classes"
        require_memory(16 * classes.means.size * len(classes.variances), work, "Use -m lda.")
        shapes = []
        for label, size in enumerate(classes.sizes.tolist()):
            gaps = classes.gaps[y == label]
            covariance = gaps.T @ gaps / max(size - 1, 1)
            shapes.append(classes.shape(covariance, size - 1, self.options.reg_param, 1.0))
        self.whiteners_, log_volumes, self._shrinkages = map(np.array, zip(*shapes, strict=True))
        self.origin_, self.axes_, self.means_ = classes.origin, classes.axes, classes.means
        self._priors = prior_chances(self.options.priors, classes.sizes)
        self.log_peaks_ = np.log(self._priors) - log_volumes
        self._centres = cluster_means(X, y, len(shapes))
        return self

    def predict(self, X: Floats) -> Prediction:
        def of_block(rows: slice) -> Prediction:
            x = (X[rows] - self.origin_) @ self.axes_
            pairs = zip(self.means_, self.whiteners_, strict=True)
            squares = [(((x - mean) @ whitener) ** 2).sum(axis=1) for mean, whitener in pairs]
            return class_chances(self.log_peaks_ - np.array(squares).T / 2)

        return Prediction.join(map_rows(of_block, X))

    def findings(self) -> Findings:
        labels = self.context.class_names(len(self.means_))
        by_class = {
            "priors": self._priors.tolist(),
            "means": list(map(self.context.by_feature, self.context.in_user_units(self._centres))),
            "reg_param": self._shrinkages.tolist(),
        }
        return Findings({key: dict(zip(labels, at, strict=True)) for key, at in by_class.items()})
