import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import KFold, cross_val_predict

from mlcli.algorithms.linear.solvers.moments import measure
from tests.support import fitted

SHAPES = [(80, 12), (25, 60)]
REFERENCES = {
    "ridge": lambda **options: linear_model.Ridge(solver="svd", **options),
    "lasso": lambda **options: linear_model.Lasso(tol=1e-13, max_iter=10**6, **options),
}


def problem(rows, columns):
    random = np.random.default_rng(rows)
    X = random.normal(1, 1, (rows, columns)) + random.normal(size=(rows, 1))
    return X, 5 + X[:, :4] @ [3, -2, 1, 0.5] + 2 * random.normal(size=rows)


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("alpha", [0.01, 0.4, 100.0])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_matches_scikit_learn(name, shape, alpha, fit_intercept):
    X, y = problem(*shape)
    model = fitted("regress", name, X, y, alpha=alpha, fit_intercept=fit_intercept)
    reference = REFERENCES[name](alpha=alpha, fit_intercept=fit_intercept).fit(X, y)
    assert_allclose(model.weights_[0], [reference.intercept_, *reference.coef_], atol=1e-7)
    assert_allclose(model.predict(X).values, reference.predict(X), atol=1e-7)
    if name == "lasso":
        assert model.describe().record()["zeros"] == (reference.coef_ == 0).sum()


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_chooses_the_alpha_that_cross_validates_best(shape):
    X, y = problem(*shape)
    model = fitted("regress", "ridge", X, y, seed=3)
    alphas = model.candidates(measure(X, y[:, None]))
    folds = KFold(5, shuffle=True, random_state=3)
    guesses = cross_val_predict(
        REFERENCES["ridge"](alpha=alphas), X, np.tile(y[:, None], len(alphas)), cv=folds
    )
    assert model.describe().record()["alpha"] == alphas[((guesses.T - y) ** 2).sum(axis=1).argmin()]
    reference = REFERENCES["ridge"](alpha=model.alpha_).fit(X, y)
    assert_allclose(model.predict(X).values, reference.predict(X), atol=1e-7)


def test_lasso_chooses_the_alpha_that_cross_validates_best():
    X, y = problem(80, 12)
    folds = KFold(5, shuffle=True, random_state=3)
    reference = linear_model.LassoCV(eps=1e-4, alphas=81, cv=folds, tol=1e-10).fit(X, y)
    model = fitted("regress", "lasso", X, y, seed=3)
    assert model.describe().record()["alpha"] == pytest.approx(reference.alpha_)
    assert_allclose(model.weights_[0, 1:], reference.coef_, atol=1e-7)


@pytest.mark.parametrize("name", REFERENCES)
def test_no_penalty_is_least_squares_in_any_units_and_with_copied_columns(name):
    X, y = problem(80, 4)
    awkward = np.column_stack([X * [1e9, 1e-9, 1, 1], X[:, 2], np.ones(80)])
    predicted = fitted("regress", name, awkward, y, alpha=0.0).predict(awkward).values
    assert_allclose(predicted, linear_model.LinearRegression().fit(X, y).predict(X), atol=1e-8)


def test_lasso_is_optimal_on_tables_full_of_ties():
    for seed in range(320):
        random = np.random.default_rng(seed)
        rows, columns = random.integers(2, 25, 2)
        X, y = random.integers(0, 2, (rows, columns)) * 1.0, random.integers(0, 3, rows) * 1.0
        X = X if seed % 3 else np.hstack([X, 1 - X])
        alpha = float(random.choice([0, 0.001, 0.01, 0.1]))
        model = fitted("regress", "lasso", X, y, alpha=alpha)
        signs, pulls = np.sign(model.weights_[0, 1:]), (y - model.predict(X).values) @ X / rows
        assert np.abs(pulls).max() <= alpha + 1e-9
        assert_allclose(pulls[signs != 0], alpha * signs[signs != 0], atol=1e-9)


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("rows", [1, 2, 9])
def test_constant_features_give_the_mean(name, rows):
    X, y = np.full((rows, 3), 0.1), np.arange(rows) * 1.0
    assert_allclose(fitted("regress", name, X, y).predict(X).values, y.mean())
