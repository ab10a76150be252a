"""Kernel PCA: principal components in the larger space where a kernel is a dot product.

PCA needs only the dot products between centred rows. Put a kernel k(x, z) in their place, and
straight directions in the kernel's space become curves in ours, which can unroll moons and rings.
With K the n by n matrix of k over the training rows:

    centre   K ← K - row means - column means + overall mean
    solve    K v = λ v
    score    training row i lies at v_i · √λ, and a new row x at Σ_i k(x, x_i) v_i / √λ,
             with k centred in the same way

Eigenvalues are those of K, not divided by n, and their shares are of its trace.

For n rows and d columns it takes O(n²d) time and 8n² bytes: 3 GiB at 20,000 rows. Each new row
costs O(nd), and the saved model holds the training rows.

The picture depends on gamma. Too small, and it is that of plain PCA; too large, and no row
resembles another. Components have no loadings, and distances between far groups mean little.

Unlike scikit-learn, `n_components` is 2 and the `kernel` is RBF by default, and its `gamma` comes
from the data: max(1, 20/d) / the total variance. With few columns, that is narrow enough to follow
a curve. With many, all rows are about equally far apart, and a narrow kernel would see no
neighbours.

Reference: Schölkopf, Smola and Müller, Nonlinear component analysis as a kernel eigenvalue problem,
Neural Computation 10, 1998.
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction, Unsupervised
from mlcli.algorithms.numerics.centring import column_means
from mlcli.algorithms.numerics.kernels import (
    COEF0_HELP,
    Degree,
    Kernel,
    KernelOption,
    refuse_overflow,
    resolve_gamma,
)
from mlcli.algorithms.reduction.spectrum import describe_variance, fix_signs, leading_eigenpairs
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.options import Count, NonNegative, Options, Positive, about
from mlcli.core.parallel import map_blocks

EIGENVALUES_REPORTED = 40
BLOCK_ROWS = 256
FEW_COLUMNS = 20  # below this, the default kernel narrows


class KernelPcaOptions(Options, frozen=True):
    n_components: Annotated[Count, about("Components to keep")] = 2
    kernel: KernelOption = "rbf"
    gamma: Annotated[
        Positive | None,
        about("Sharpness of the kernel (unset: from the data for rbf, 1 / features for poly)"),
    ] = None
    degree: Degree = 3
    coef0: Annotated[NonNegative, COEF0_HELP] = 1.0


class KernelPca(Unsupervised):
    """Kernel principal component analysis."""

    options: KernelPcaOptions

    def fit(self, X: Floats) -> Self:
        kept = self.options.n_components
        check_size(len(X), kept)
        # Moving the rows changes only the poly kernel's result, and spares the others' digits.
        self.origin_ = np.zeros(X.shape[1]) if self.options.kernel == "poly" else column_means(X)
        self.rows_ = X - self.origin_
        self.gamma_ = self.options.gamma or self._default_gamma()
        K, self.kernel_means_ = self._centred_kernel()
        self.trace_ = float(K.trace())
        reported = min(len(X), max(EIGENVALUES_REPORTED, kept))
        values, vectors = leading_eigenpairs(K, reported, self.context.seed)
        # What is left of a zero eigenvalue is rounding, and dividing by its root would magnify it.
        rounding = 1e-12 * max(values[0], np.abs(self.kernel_means_).max() * len(X) / 100)
        self.eigenvalues_ = np.where(values > rounding, values, 0.0)
        roots = np.sqrt(self.eigenvalues_[:kept, None])
        self.axes_ = fix_signs(vectors[:kept]) / np.where(roots > 0, roots, np.inf)
        return self

    def predict(self, X: Floats) -> Prediction:
        def project(rows: slice) -> Floats:
            similarities = self._similarities(X[rows] - self.origin_)
            return centre(similarities, self.kernel_means_) @ self.axes_.T

        return Prediction(np.concatenate(map_blocks(project, len(X), BLOCK_ROWS)))

    def predict_training(self, X: Floats) -> Prediction:
        return Prediction(self.axes_.T * self.eigenvalues_[: len(self.axes_)])

    def findings(self) -> Findings:
        facts = {} if self.options.kernel == "linear" else {"gamma": self.gamma_}
        components = describe_variance(len(self.axes_), self.eigenvalues_, self.trace_)
        return Findings(facts, components=components)

    def _default_gamma(self) -> float:
        if self.options.kernel != "rbf":
            return resolve_gamma("auto", self.rows_)
        return max(1.0, FEW_COLUMNS / int(self.rows_.shape[1])) * resolve_gamma("scale", self.rows_)

    def _similarities(self, rows: Floats) -> Floats:
        options = self.options
        kernel = Kernel(options.kernel, self.gamma_, options.degree, options.coef0)
        return kernel.matrix(rows, self.rows_)

    def _centred_kernel(self) -> tuple[Floats, Floats]:
        """The centred K, and its column means from before centring."""
        n = len(self.rows_)
        K = np.empty((n, n))

        def fill(rows: slice) -> Floats:
            K[rows] = self._similarities(self.rows_[rows])
            means: Floats = K[rows].mean(axis=1)  # of the columns too, since K is symmetric
            return means

        means = np.concatenate(map_blocks(fill, n, BLOCK_ROWS))
        refuse_overflow(self.options.kernel, means)
        map_blocks(lambda rows: centre(K[rows], means), n, BLOCK_ROWS)
        return K, means


def centre(similarities: Floats, kernel_means: Floats) -> Floats:
    """In place, move the origin of the kernel's space to the mean of the training rows."""
    similarities -= kernel_means
    similarities -= similarities.mean(axis=1, keepdims=True)
    return similarities


def check_size(rows: int, components: int) -> None:
    if components > rows:
        raise UserError(
            f"cannot find {count(components, 'component')} in {count(rows, 'row')}. "
            "Lower n_components."
        )
    work = f"Kernel PCA on {count(rows, 'row')}"
    copies = 1 if rows > 8 * components else 5  # for so many, it takes every eigenvector
    require_memory(
        8 * copies * rows**2, work, "Use -m pca, or fit a sample and predict the other rows."
    )
