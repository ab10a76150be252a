"""Principal component analysis: the few directions in which the rows vary most.

Centre the rows, and look for the unit vector w along which they spread the widest:

    maximise  wᵀSw,   where  S = Σ (x - mean)(x - mean)ᵀ / (n - 1)

The answer is the leading eigenvector of the covariance matrix S, and its eigenvalue is the variance
along it. The next eigenvector is the best direction at right angles to that one, and so on. No
other projection onto as many dimensions leaves a smaller squared error. A direction's sign means
nothing, so its largest loading is made positive. A row's reconstruction is the mean plus each kept
direction times the row's coordinate on it.

For n rows and d columns the time is O(nd² + d³), with n and d swapped if d is the larger.

It finds flat structure only, follows outliers, and on unscaled data favours the columns with the
largest units. The directions of most variance need not be those that separate classes.

Unlike scikit-learn, it keeps two components by default, not all, and it reports the variance of
every component, kept or not.

Reference: Jolliffe, Principal Component Analysis, 2nd edition, Springer, 2002.
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction, Unsupervised
from mlcli.algorithms.numerics.centring import column_means
from mlcli.algorithms.numerics.gram import gram_matrix
from mlcli.algorithms.reduction.spectrum import descending_eigenpairs, describe_variance, fix_signs
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.options import Count, Options, Share, about
from mlcli.core.parallel import map_rows

# An eigenvalue below this share of the largest has lost half its digits to rounding.
FAINT = 1e-8


class PcaOptions(Options, frozen=True):
    n_components: Annotated[
        Count | Share | None,
        about("Components to keep, or the share of variance to keep, such as 0.95 (unset: 2)"),
    ] = None
    reconstruct: Annotated[
        bool, about("Also map each row back to the data's columns, and give its error")
    ] = False


class Pca(Unsupervised):
    """Principal component analysis."""

    options: PcaOptions

    def fit(self, X: Floats) -> Self:
        self._check_size(*X.shape)
        self.mean_ = column_means(X)
        if len(X) >= X.shape[1]:
            scatter = gram_matrix(lambda rows: X[rows] - self.mean_, *X.shape)
            squares, axes = principal_axes(scatter)
        else:
            squares, axes = self._axes_of_wide_data(X - self.mean_)
        self.eigenvalues_ = squares / max(len(X) - 1, 1)
        self.components_ = fix_signs(axes[: self._number_kept(squares)])
        return self

    def predict(self, X: Floats) -> Prediction:
        blocks = map_rows(lambda rows: (X[rows] - self.mean_) @ self.components_.T, X)
        coordinates = np.concatenate(blocks)
        if not self.options.reconstruct:
            return Prediction(coordinates)
        mapped_back = coordinates @ self.inverse_axes() + self.mean_
        errors = np.sqrt(np.mean(((X - mapped_back) * self.context.scale) ** 2, axis=1))
        rows = self.context.in_user_units(mapped_back)
        return Prediction(coordinates, reconstruction=rows, reconstruction_error=errors)

    def inverse_axes(self) -> Floats:
        """From coordinates back to columns. Unit axes at right angles are their own inverse."""
        return self.components_

    def findings(self) -> Findings:
        values = self.eigenvalues_
        components = describe_variance(len(self.components_), values, float(values.sum()))
        components.loadings = self.context.by_feature(self.components_.T)
        return Findings(components=components)

    def _check_size(self, rows: int, columns: int) -> None:
        wanted, most = self.options.n_components, min(rows, columns)
        if isinstance(wanted, int) and wanted > most:
            raise UserError(
                f"n_components is {wanted:,}, but data with {count(rows, 'row')} and "
                f"{count(columns, 'column')} has only {count(most, 'principal component')}."
            )
        work = f"PCA of {count(rows, 'row')} and {count(columns, 'column')}"
        centred = rows * columns if columns > rows else 0
        require_memory(
            8 * (5 * most**2 + centred), work, "Choose fewer columns with --features or --ignore."
        )

    def _number_kept(self, squares: Floats) -> int:
        wanted = self.options.n_components
        if wanted is None:
            return min(2, len(squares))
        if isinstance(wanted, int):
            return wanted
        cumulative = squares.cumsum()
        return int(np.searchsorted(cumulative, (wanted - 1e-12) * cumulative[-1])) + 1

    def _axes_of_wide_data(self, centred: Floats) -> tuple[Floats, Floats]:
        """XXᵀ is the smaller matrix, with the eigenvalues of XᵀX. Its u becomes the axis Xᵀu."""
        squares, mixtures = descending_eigenpairs(centred @ centred.T)
        kept = self._number_kept(squares)
        if squares[kept - 1] > FAINT * squares[0]:
            return squares, mixtures[:kept] @ centred / np.sqrt(squares[:kept, None])
        return singular_axes(centred)


def principal_axes(scatter: Floats) -> tuple[Floats, Floats]:
    """Each axis's sum of squares, largest first, and the axes as rows."""
    spreads = np.sqrt(scatter.diagonal())
    spreads[spreads == 0] = spreads.max() or 1.0
    if spreads.min() ** 2 > FAINT * spreads.max() ** 2:
        return descending_eigenpairs(scatter)
    # Columns in large units would drown the rest in rounding. The correlations have no units, so
    # factor those, and put the units back to get a small matrix R with RᵀR = scatter.
    values, vectors = descending_eigenpairs(scatter / np.outer(spreads, spreads))
    return singular_axes(np.sqrt(values)[:, None] * vectors * spreads)


def singular_axes(root: Floats) -> tuple[Floats, Floats]:
    """Decompose RᵀR without forming it. Taking large columns first spares the small ones."""
    order = np.argsort(-np.abs(root).max(axis=0), kind="stable")
    axes, singular_values, _ = np.linalg.svd(root.T[order], full_matrices=False)
    return singular_values**2, axes[np.argsort(order)].T
