import json
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import pearsonr

from mlcli.algorithms.linear import least_squares as linear
from mlcli.algorithms.model import Context
from mlcli.core.notes import texts
from mlcli.core.shipped import shipped_folder
from tests.support import fitted, recipe

SIZES = [40, 12_000]  # for the exact route, and for the Gram route


def fit(X, y, fit_intercept=True, **context):
    features = tuple(f"x{column + 1}" for column in range(X.shape[1]))
    model = recipe("regress", "linear", fit_intercept=fit_intercept)
    return model.build(Context(features=features, **context)).fit(X, y)


def problem(rows, columns=4):
    random = np.random.default_rng(rows)
    X = random.normal(3, 2, (rows, columns))
    return X, 1 + X @ random.normal(0, 0.05, columns) + random.normal(size=rows)


def with_products(X, products):
    terms = (*((column,) for column in range(X.shape[1])), *products)
    return np.column_stack([X[:, term].prod(axis=1) for term in terms]), terms


def weights(report):
    return np.array([report["intercept"], *report["coefficients"].values()])


def statistic(report, name):
    """Of the intercept and then each feature, where it is defined."""
    values = [report["intercept_stats"][name], *report[f"{name}s"].values()]
    return [value for value in values if value is not None]


def exact_least_squares(X, y):
    """Gauss-Jordan elimination on the normal equations, in fractions."""
    table = np.vectorize(Fraction)(np.column_stack([np.ones(len(X)), X, y]))
    system = table[:, :-1].T @ table
    for pivot in range(len(system)):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, -1].astype(float)


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_inference_matches_statsmodels(rows, fit_intercept):
    X, y = problem(rows)
    model = fit(X, y, fit_intercept)
    report, reference = (
        model.describe().record(),
        sm.OLS(y, sm.add_constant(X) if fit_intercept else X).fit(),
    )
    assert_allclose(weights(report)[0 if fit_intercept else 1 :], reference.params, rtol=1e-10)
    assert_allclose(model.predict(X).values, reference.fittedvalues, atol=1e-12)
    assert_allclose(statistic(report, "std_error"), reference.bse, rtol=1e-10)
    assert_allclose(statistic(report, "t_value"), reference.tvalues, rtol=1e-10)
    assert_allclose(statistic(report, "p_value"), reference.pvalues, rtol=1e-8)
    assert_allclose(statistic(report, "confidence_interval"), reference.conf_int(), rtol=1e-9)
    expected = {
        "r2": reference.rsquared,
        "adjusted_r2": reference.rsquared_adj,
        "residual_sd": reference.scale**0.5,
        "f_statistic": reference.fvalue,
        "f_p_value": reference.f_pvalue,
        "degrees_of_freedom": reference.df_resid,
    }
    assert_allclose([report[key] for key in expected], list(expected.values()), rtol=1e-9)


def test_scaled_features_are_reported_in_the_users_units():
    X, y = problem(40)
    offset, scale = X.mean(axis=0), X.std(axis=0)
    report = fit((X - offset) / scale, y, offset=offset, scale=scale).describe().record()
    reference = sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(weights(report), reference.params, rtol=1e-10)
    assert_allclose(statistic(report, "std_error"), reference.bse, rtol=1e-10)


def test_powers_of_years_keep_their_digits_and_predictions():
    years = np.arange(1990, 2021)
    y = np.random.default_rng(0).normal(size=len(years))
    X, terms = with_products(years[:, None] * 1.0, [(0,) * k for k in range(2, 8)])
    model = fit(X, y, terms=terms)
    powers = np.array([[int(year) ** k for k in range(1, 8)] for year in years], dtype=object)
    assert_allclose(weights(model.describe().record()), exact_least_squares(powers, y), rtol=1e-14)
    curve = np.polynomial.Chebyshev.fit(years, y, 7)
    assert_allclose(model.predict(X).values, curve(years), atol=1e-11)


@pytest.mark.parametrize("gap", [1e-3, 1e-8])
def test_nearly_collinear_columns_are_kept_on_a_large_table(gap, monkeypatch):
    monkeypatch.setattr(linear, "SMALL_TABLE", 0)
    X, y = problem(200, 3)
    X[:, 2] = X[:, 0] + gap * X[:, 2]
    assert_allclose(weights(fit(X, y).describe().record()), exact_least_squares(X, y), rtol=1e-14)


@pytest.mark.parametrize("copies", [1, 5000])
@pytest.mark.parametrize("kind", ["powers", "powers as columns", "near copies", "hilbert"])
def test_ill_conditioned_tables_of_any_size_keep_thirteen_digits(kind, copies):
    """Repeating the rows changes no coefficient, so the exact answer stays cheap to find."""
    random, x = np.random.default_rng(0), np.arange(25.0)[:, None]
    X = {
        "near copies": x + 1e-6 * random.normal(size=(25, 4)),
        "hilbert": 1 / (x + np.arange(1, 7)),
    }.get(kind, x ** np.arange(1, 6))
    design = sm.add_constant(X)
    noise = random.normal(size=25)
    noise -= design @ np.linalg.lstsq(design, noise)[0]  # large residuals magnify the condition
    y = design.sum(axis=1) + 10 * X.std() * noise
    terms = tuple((0,) * power for power in range(1, 6)) if kind == "powers" else ()
    report = fit(np.tile(X, (copies, 1)), np.tile(y, copies), terms=terms).describe().record()
    assert_allclose(weights(report), exact_least_squares(X, y), rtol=1e-13)


def test_well_conditioned_powers_need_no_correction(monkeypatch):
    monkeypatch.delattr(linear, "refine")
    X, y = problem(12_000, 2)
    X, terms = with_products(X, [(0, 0), (0, 1), (1, 1)])
    reference = sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(weights(fit(X, y, terms=terms).describe().record()), reference.params, 1e-10)


def test_a_large_table_with_redundant_columns_stays_on_the_gram_route(monkeypatch):
    monkeypatch.delattr(linear, "by_qr")
    monkeypatch.delattr("mlcli.algorithms.linear.solvers.refinement._exact_sums")
    X, y = problem(12_000)
    X = np.column_stack([X + 1e6, X[:, 0] + 1e6, np.full(len(X), 0.1)])
    assert fit(X, y).describe().record()["collinear"] == ["x5", "x6"]


@pytest.mark.parametrize("rows", SIZES)
def test_collinear_columns_are_dropped_and_named(rows):
    X, y = problem(rows, 3)
    model = fit(np.column_stack([X[:, :2], X[:, :2] @ [0.1, 3], np.full(rows, 0.3), X[:, 2]]), y)
    report, reference = model.describe().record(), sm.OLS(y, sm.add_constant(X)).fit()
    assert report["collinear"] == ["x3", "x4"]
    assert "x3, x4" in texts(model.notes_)[0]
    assert report["std_errors"]["x3"] is None
    assert_allclose(weights(report), np.insert(reference.params, 3, [0, 0]), rtol=1e-10)
    assert_allclose(statistic(report, "std_error"), reference.bse, rtol=1e-10)


@pytest.mark.parametrize("rows", SIZES)
def test_a_difference_of_large_columns_is_collinear_despite_their_rounding(rows):
    X, y = problem(rows, 2)
    start, duration = 1.7e9 + X[:, 0], X[:, 1]
    report = fit(np.column_stack([start, start + duration, duration]), y).describe().record()
    assert report["collinear"] == ["x3"]


@pytest.mark.parametrize("rows", SIZES)
def test_the_square_of_a_dropped_column_gives_it_no_weight(rows):
    X, y = problem(rows, 2)
    X, terms = with_products(np.column_stack([X, X.sum(axis=1)]), [(0, 0), (1, 1), (2, 2)])
    report = fit(X, y, terms=terms).describe().record()
    reference = sm.OLS(y, sm.add_constant(np.delete(X, 2, axis=1))).fit()
    assert_allclose(weights(report), np.insert(reference.params, 3, 0), rtol=1e-9)
    assert_allclose(statistic(report, "std_error"), reference.bse, rtol=1e-9)


def test_interactions_match_statsmodels():
    X, y = problem(60, 2)
    X, terms = with_products(X, [(0, 0), (0, 1), (1, 1), (0, 0, 0), (0, 0, 1), (0, 1, 1)])
    report, reference = (
        fit(X, y, terms=terms).describe().record(),
        sm.OLS(y, sm.add_constant(X)).fit(),
    )
    assert_allclose(weights(report), reference.params, rtol=1e-9)
    assert_allclose(statistic(report, "std_error"), reference.bse, rtol=1e-9)


@pytest.mark.parametrize(("fit_intercept", "references"), [(True, [0, 3]), (False, [3])])
def test_first_levels_are_references_without_a_warning(fit_intercept, references):
    random = np.random.default_rng(0)
    X = np.hstack([np.eye(3)[random.integers(3, size=50)], np.eye(2)[random.integers(2, size=50)]])
    y = random.normal(size=50)
    model = fit(X, y, fit_intercept, one_hot=((0, 1, 2), (3, 4)))
    report, others = model.describe().record(), np.delete(X, references, axis=1)
    reference = sm.OLS(y, sm.add_constant(others) if fit_intercept else others).fit()
    assert report["reference_levels"] == [f"x{column + 1}" for column in references]
    assert not texts(model.notes_)
    assert not report["collinear"]
    assert_allclose(statistic(report, "t_value"), reference.tvalues, rtol=1e-10)


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize("units", [[1e9, 1e-9, 1, 1], [1e170, 1, 1, 1], [1e-170, 1, 1, 1]])
def test_units_do_not_matter(rows, units):
    X, y = problem(rows)
    with np.errstate(all="ignore"):
        report = fit(X * units, y).describe().record()
    reference = sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(statistic(report, "t_value"), reference.tvalues, rtol=1e-9)


def test_more_columns_than_rows_interpolates_and_has_no_errors():
    X, y = problem(5, 9)
    model = fit(X, y)
    report = model.describe().record()
    assert_allclose(model.predict(X).values, y)
    assert report["collinear"] == ["x5", "x6", "x7", "x8", "x9"]
    assert (report["degrees_of_freedom"], report["residual_sd"], report["r2"]) == (0, None, 1)
    assert statistic(report, "confidence_interval") == []
    assert "ridge" in texts(model.notes_)[0]


def test_a_constant_target_leaves_scores_undefined():
    report = fit(problem(10, 1)[0], np.full(10, 0.1)).describe().record()
    assert weights(report).tolist() == [0.1, 0]
    assert [report[key] for key in ("r2", "f_statistic", "pearson_r", "strength")] == [None] * 4
    json.dumps(report, allow_nan=False)


def test_pearson_line():
    x = np.array([3471994, 3522934, 3435623, 3368437, 3412836, 3590946, 3485158, 3181179.0])
    y = np.array([27.7, 27.8, 28.27, 27.58, 28.75, 34.3, 28.55, 26.74])
    report = fitted("regress", "linear", x[:, None], y).describe().record()
    assert (report["pearson_r"], report["strength"]) == (pytest.approx(0.656109, 1e-6), "moderate")
    assert_allclose(weights(report), [-14.358286, 1.254341e-5], rtol=1e-6)
    through_zero = fit(x[:, None], -y, fit_intercept=False).describe().record()
    assert through_zero["pearson_r"] == pytest.approx(pearsonr(x, -y).statistic)


def test_housing():
    table = np.loadtxt(shipped_folder("datasets") / "housing.csv", delimiter=",", skiprows=1)
    model = fit(table[:, :2], table[:, 2])
    assert weights(model.describe().record()).round(4).tolist() == [
        89597.9095,
        139.2107,
        -8738.0191,
    ]
    assert model.predict(np.array([[1650, 3.0]])).values.round(2) == [293081.46]
    assert round(model.describe().record()["r2"], 6) == 0.732945
