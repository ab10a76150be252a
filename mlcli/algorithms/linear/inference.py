"""What a least-squares fit says about its coefficients, and how sure it is.

If the errors are independent with spread s, the weights have covariance s²(Z'Z)⁻¹ = s²R⁻¹R⁻ᵀ, so a
standard error is s times the length of a row of R⁻¹. A weight over its standard error follows
Student's t, with as many degrees of freedom as there are rows beyond the weights.
"""

from collections.abc import Callable
from typing import Any, NamedTuple
lazy from fractions import Fraction

import numpy as np
lazy from scipy import special

from mlcli.algorithms.findings import Coefficients, Findings, Line, Test
from mlcli.algorithms.linear.solvers.design import Basis
from mlcli.algorithms.linear.solvers.factoring import Factors
from mlcli.algorithms.linear.weights import unscaled
from mlcli.algorithms.model import Context
from mlcli.algorithms.numerics.double_double import Pair
from mlcli.core.arrays import Floats

STRENGTHS = {"high": 0.8, "moderate": 0.5, "low": 0.3, "negligible": 0.0}  # the least |r| of each


class Solution(NamedTuple):
    basis: Basis
    rows: int
    factors: Factors
    weights: Pair  # of the design's columns
    rss: float


@np.errstate(all="ignore")  # what is undefined comes out as NaN or infinity, and is given as None
def summarise(solution: Solution, context: Context) -> Findings:
    basis, rows, factors, _, rss = solution
    y_length = np.hypot(factors.lengths[-1], np.sqrt(rows) * basis.y_centre)
    if np.sqrt(rss) <= np.finfo(float).eps / 2 * y_length:
        rss = 0.0  # no more than the rounding of the target
    freedom = rows - len(factors.kept)
    variance = np.float64(rss) / freedom if freedom else np.float64(np.nan)

    converted = uncentred(solution)
    in_user_units = unscaled(converted.T, context)
    estimates = in_user_units[0]
    errors = np.full(len(estimates), np.nan)
    lengths = np.hypot.reduce(in_user_units[1:], axis=0, initial=0.0)
    errors[factors.kept] = np.sqrt(variance) * lengths[factors.kept]
    reach = float(special.stdtrit(freedom, 0.975))
    tests = coefficient_tests(estimates, errors, lambda t: 2 * special.stdtr(freedom, -t), reach)
    line = Line(estimates.tolist(), tests=tests)
    if len(factors.kept) > 2 and factors.kept[0] == 0:  # an intercept, and features to compare
        inflation = np.full(len(estimates), np.nan)
        inflation[factors.kept[1:]] = error_inflation(converted[factors.kept, 1:]) ** 2
        line.vif = _plain(inflation)
    coefficients = Coefficients(list(context.feature_names(len(estimates) - 1)), [line])
    return Findings(_whole_fit(factors, rss, variance, freedom), coefficients)


@np.errstate(all="ignore")
def coefficient_tests(
    estimates: Floats, errors: Floats, both_tails: Callable[[Floats], Floats], reach: float
) -> list[Test]:
    """`both_tails` gives the chance of so many standard errors or more, and is 5% at `reach`."""
    ratios = np.where(errors > 0, estimates / errors, np.nan)
    ends = zip(_plain(estimates - reach * errors), _plain(estimates + reach * errors), strict=True)
    intervals = [None if low is None else [low, high] for low, high in ends]
    p = both_tails(np.abs(ratios))
    return list(map(Test, _plain(errors), _plain(ratios), _plain(p), intervals, strict=True))


def error_inflation(inverse: Floats) -> Floats:
    """How many times larger each slope's error is than if the features were uncorrelated.

    `inverse` is R⁻¹ with the constant first. The square of this is the VIF.
    """
    lengths = np.linalg.norm(np.linalg.inv(inverse)[1:, 1:], axis=0)  # about the columns' means
    inflation: Floats = np.linalg.norm(inverse[1:], axis=1) * lengths
    return inflation


def _whole_fit(factors: Factors, rss: float, variance: np.float64, freedom: int) -> dict[str, Any]:
    """Compare the fit with the mean of the target or, if there is no intercept, with zero."""
    projections = factors.R[factors.kept > 0, -1]
    explained, slopes = projections @ projections, len(projections)
    total = explained + rss
    f = explained / slopes / variance if rss else np.nan
    scores = {
        "r2": explained / total,
        "adjusted_r2": 1 - variance * (freedom + slopes) / total,
        "residual_sd": np.sqrt(variance),
        "f_statistic": f,
        "f_p_value": special.fdtrc(slopes, freedom, f),
    }
    plain = _plain(np.array(list(scores.values())))
    return dict(zip(scores, plain, strict=True)) | {"degrees_of_freedom": freedom}


@np.errstate(all="ignore")
def correlation(x: Floats, y: Floats) -> dict[str, Any]:
    """Pearson's r, and a word for its strength."""
    (r,) = _plain(np.corrcoef(x - x[0], y - y[0])[0, 1:]) if len(x) > 1 else (None,)
    words = (word for word, least in STRENGTHS.items() if r is not None and abs(r) >= least)
    return {"pearson_r": r, "strength": next(words, None)}


def uncentred(solution: Solution) -> Floats:
    """The weights, then the columns of R⁻¹, for the constant and the columns of X as they came."""
    basis, _, factors, weights, _ = solution
    place = {term: column for column, term in enumerate(((), *basis.terms))}
    # Multiplying out cancels many digits, so the weights are converted in exact fractions.
    exact = [Fraction(basis.y_centre)] + [Fraction(0)] * len(basis.terms)
    converted = np.zeros((len(place), 1 + len(factors.kept)))
    for column in factors.kept.tolist():
        weight = Fraction(weights.high[column]) + Fraction(weights.low[column])
        for term, factor in basis.expand(column):
            exact[place[term]] += factor * weight
            converted[place[term], 1:] += float(factor) * factors.inverse[column]
    converted[:, 0] = [float(value) for value in exact]

    # A kept (x - c)² gives weight to x even if x was dropped. Hand that to the columns that
    # determine x, by subtracting a combination of columns that is zero in every row.
    dropped = np.setdiff1d(np.arange(len(place)), factors.kept, assume_unique=True)
    for column in dropped[::-1].tolist():
        if converted[column].any():
            zero = np.zeros(len(place))
            for source, weight in enumerate(factors.leftovers(np.array([column]))[: column + 1, 0]):
                for term, factor in basis.expand(source):
                    zero[place[term]] += float(factor) * weight
            converted -= np.outer(zero, converted[column])
    return converted


def _plain(values: Floats) -> list[Any]:
    return [float(value) if np.isfinite(value) else None for value in values]
