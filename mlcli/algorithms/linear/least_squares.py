"""Exact least squares, with standard errors, t tests and confidence intervals.

Find the intercept b and the coefficients w that minimise the squared residuals:

    RSS = Σ (y - b - w·x)²

At the minimum the residuals r are perpendicular to every column of the design Z, so Z'r = 0: the
normal equations. Factor Z into orthonormal columns Q times a triangle R, and the weights are
R⁻¹Q'y. Rounding leaves Z'r not quite zero, and solving once more for what is left corrects them.

A large table gets R from the Gram matrix Z'Z if its columns are far from collinear, and any other
gets it by QR. Unless a table is both large and well-conditioned, the corrections are computed to 32
digits. That gives 13 or more correct digits on each of NIST's linear reference problems, also when
their rows are repeated to a million. Time is O(n·d²) for n rows and d columns.

It fails when the relation is not linear in the columns, when outliers pull the line, and when there
are nearly as many columns as rows (use ridge). The tests and intervals assume independent errors
of equal spread. A feature's VIF is how many times its correlation with the others multiplies the
variance of its coefficient: above 5 or 10, the data can hardly tell their effects apart.

`diagnostics` finds the rows that pull the line, and `bootstrap` gives standard errors that do not
assume equal spread.

Unlike scikit-learn, which shares a weight among collinear columns, a column that earlier ones
determine is left out and named: its coefficient is 0 and it has no standard error. So is one level
of a text column, which the others are then measured from: the first or, if that is rare, the
commonest.

Reference: Björck, Numerical Methods for Least Squares Problems (SIAM, 1996), chapter 2.
"""

from typing import Annotated, Self

import numpy as np
lazy from scipy import special

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.inference import (
    Solution,
    correlation,
    error_inflation,
    summarise,
    uncentred,
)
from mlcli.algorithms.linear.references import reference_columns
from mlcli.algorithms.linear.solvers.design import Basis, Design, centred_terms, product_steps
from mlcli.algorithms.linear.solvers.factoring import by_gram_matrix, by_qr
from mlcli.algorithms.linear.solvers.refinement import refine
from mlcli.algorithms.linear.weights import unscaled
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.double_double import Pair
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import count, listing
from mlcli.core.notes import Note, remark, warning
from mlcli.core.options import Natural, Options, about
from mlcli.core.parallel import map_rows
lazy from mlcli.algorithms.linear import diagnostics

SMALL_TABLE = 20_000  # cells; up to here the exact method takes a few milliseconds
WELL_CONDITIONED = 100  # below this condition number, a correction in plain floats is enough
NEEDS_NO_CORRECTION = 30
MOST_FOR_INTERVALS = 1000  # columns, since their square is saved


class LinearOptions(Options, frozen=True):
    fit_intercept: Annotated[bool, about("Fit an intercept, or else pass through zero")] = True
    diagnostics: Annotated[
        bool, about("Give each row's leverage, studentised residual and Cook's distance")
    ] = False
    bootstrap: Annotated[
        Natural, about("Resamples of the rows for bootstrap standard errors, such as 1000")
    ] = 0


class LinearRegression(Supervised):
    """Exact least squares, with standard errors, t tests and confidence intervals."""

    options: LinearOptions
    needs_scaling = False
    uncertainty_: Floats | None = None  # s·R⁻¹

    def fit(self, X: Floats, y: Floats) -> Self:
        basis = self._basis(X, y)
        references = reference_columns(X, self.context, intercept=self.options.fit_intercept)
        usable = np.ones(1 + X.shape[1], dtype=bool)
        usable[0] = self.options.fit_intercept
        usable[1:][references] = False

        self._solution = solve(Design(X, y, basis), np.flatnonzero(usable))

        weights = self._solution.weights.high
        self.centre_, self.steps_ = basis.centre, basis.steps
        self.bias_, self.slopes_ = float(weights[0] + basis.y_centre), weights[1:-1]
        usable[self._solution.factors.kept] = False
        names = self.context.feature_names(X.shape[1])
        self._collinear = [names[column] for column in np.flatnonzero(usable[1:])]
        self._references = [names[column] for column in references]
        self.notes_ = [self._explain_collinear(len(X))] if self._collinear else []
        self._correlation = correlation(X[:, 0], y) if X.shape[1] == 1 else {}
        self._training = (X, y) if self.options.diagnostics or self.options.bootstrap else None
        self.freedom_ = len(X) - len(self._solution.factors.kept)
        if self.freedom_ and X.shape[1] <= MOST_FOR_INTERVALS:
            self.spread_ = float(np.sqrt(max(self._solution.rss, 0.0) / self.freedom_))
            self.uncertainty_ = self.spread_ * self._solution.factors.inverse[:-1]
        return self

    def predict(self, X: Floats) -> Prediction:
        def predict_block(block: slice) -> Floats:
            return centred_terms(X[block], self.centre_, self.steps_) @ self.slopes_ + self.bias_

        return Prediction(np.concatenate(map_rows(predict_block, X)))

    def intervals(self, X: Floats, level: float) -> dict[str, Floats]:
        """The line's height at a row z has standard error s·|z·R⁻¹|. A new row adds its own s."""
        if self.uncertainty_ is None:
            return {}
        Z = centred_terms(X, self.centre_, self.steps_)
        of_mean = np.linalg.norm(self.uncertainty_[0] + Z @ self.uncertainty_[1:], axis=1)
        middle, t = Z @ self.slopes_ + self.bias_, special.stdtrit(self.freedom_, (1 + level) / 2)
        errors = {"": np.hypot(of_mean, self.spread_), "mean_": of_mean}
        return {
            f"{kind}{end}": middle + sign * t * error
            for kind, error in errors.items()
            for end, sign in (("lower", -1), ("upper", 1))
        }

    def findings(self) -> Findings:
        left_out = {"collinear": self._collinear, "reference_levels": self._references}
        found = summarise(self._solution, self.context).plus(self._correlation | left_out)
        if self._training is None:
            return found
        X, y = self._training
        inverse = self._solution.factors.inverse
        Q = inverse[0] + centred_terms(X, self.centre_, self.steps_) @ inverse[1:-1]
        exact = found.facts["residual_sd"] == 0  # what is left is only rounding
        residuals = np.zeros(len(y)) if exact else y - self.predict(X).values
        if self.options.diagnostics:
            found.influence = diagnostics.influence(Q, residuals)
        if self.options.bootstrap and found.coefficients:
            shifts = diagnostics.resampled_shifts(
                Q, residuals, self.options.bootstrap, self.context.seed
            )
            found.facts["bootstrap_draws"] = len(shifts)
            if len(shifts) > 1:
                moves = shifts @ unscaled(uncentred(self._solution).T, self.context)[1:]
                found.coefficients.lines[0].bootstrap_errors = moves.std(axis=0, ddof=1).tolist()
        return found

    def _basis(self, X: Floats, y: Floats) -> Basis:
        terms = self.context.terms or tuple((column,) for column in range(X.shape[1]))
        if not self.options.fit_intercept:  # only an intercept can make up for centring
            return Basis(np.zeros(X.shape[1]), 0.0, terms, product_steps(terms))
        return Basis(typical(X), float(typical(y)), terms, product_steps(terms))

    def _explain_collinear(self, rows: int) -> Note:
        names = listing(self._collinear)
        if len(self._solution.factors.kept) == rows:
            return warning(
                "too-few-rows",
                f"With only {count(rows, 'row')}, the earlier columns already fit exactly, so the "
                f"fit leaves out {names}. The ridge and lasso models can weigh them all.",
            )
        why = "constant, or determined by earlier columns"
        return remark("collinear", f"Left out as collinear ({why}): {names}.")


def solve(design: Design, candidates: Ints) -> Solution:
    """Least squares on those of the candidate columns that are independent."""
    rows, columns = design.shape
    large = rows * columns > SMALL_TABLE and rows > columns
    fast = by_gram_matrix(design, candidates) if large else None
    factors = fast or by_qr(design, candidates)

    # With -1 as the target's weight, the design times the weights is minus the residuals.
    projections = factors.R[:, -1]
    weights = Pair(factors.inverse @ projections, np.zeros(columns))
    weights.high[-1] = -1.0
    rss = factors.lengths[-1] ** 2 - projections @ projections
    solution = Solution(design.basis, rows, factors, weights, float(rss))
    exact = not (fast and condition_as_given(solution) < WELL_CONDITIONED)
    if exact or factors.condition > NEEDS_NO_CORRECTION or rss <= 1e-4 * factors.lengths[-1] ** 2:
        weights, rss = refine(design, factors, weights, exact=exact)
    return solution._replace(weights=weights, rss=float(rss))


def condition_as_given(solution: Solution) -> float:
    """Centred powers are well-conditioned, but their weights must be converted to those of the
    plain powers. That loses as many digits as the plain powers' condition number has."""
    basis, _, factors, *_ = solution
    if not (len(basis.steps) and basis.centre.any()):
        return factors.condition
    return float(
        error_inflation(uncentred(solution)[factors.kept, 1:]).max(initial=factors.condition)
    )
