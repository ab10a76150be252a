"""Elastic net, partial least squares and subset selection."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict

from mlcli.algorithms.linear import elastic_net
from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.core.errors import UserError
from tests.support import fitted

FOLDS = KFold(5, shuffle=True, random_state=0)


def problem(rows=60, columns=8):
    random = np.random.default_rng(4)
    X = random.normal(size=(rows, columns)) + random.normal(size=(rows, 3)) @ random.normal(
        size=(3, columns)
    )
    return X + 2, X[:, :5] @ [3, -2, 1, -1, 0.5] + random.normal(0, 2, rows)


def least_squares(X, y):
    return linear_model.LinearRegression().fit(X, y).predict(X)


@pytest.mark.parametrize("guesses", [elastic_net.MOST_GUESSES, 0])
@pytest.mark.parametrize("shape", [(60, 8), (15, 40)])
@pytest.mark.parametrize(("alpha", "l1_ratio"), [(1, 0.5), (0.05, 0.1), (0.3, 1), (500, 0.9)])
def test_elastic_net_matches_scikit_learn(shape, alpha, l1_ratio, guesses, monkeypatch):
    monkeypatch.setattr(elastic_net, "MOST_GUESSES", guesses)  # with none, it follows the path
    (X, y), options = problem(*shape), {"alpha": alpha, "l1_ratio": l1_ratio}
    reference = linear_model.ElasticNet(tol=1e-13, max_iter=10**6, **options).fit(X, y)
    weights = fitted("regress", "elastic-net", X, y, **options).weights_[0]
    assert_allclose(weights, [reference.intercept_, *reference.coef_], atol=1e-7)
    assert list(weights[1:] == 0) == list(reference.coef_ == 0)


def test_elastic_net_chooses_the_alpha_that_cross_validates_best():
    X, y = problem()
    model = fitted("regress", "elastic-net", X, y)
    alphas = model.candidates(measure(X, y[:, None]))
    reference = linear_model.ElasticNetCV(alphas=alphas, cv=FOLDS, tol=1e-10, max_iter=10**5)
    assert model.alpha_ == reference.fit(X, y).alpha_


def test_elastic_net_does_not_flatten_a_target_in_large_units():
    X, y = problem()
    predicted = fitted("regress", "elastic-net", X, y * 1e6).predict(X).values / 1e6
    assert r2_score(y, predicted) > r2_score(y, least_squares(X, y)) - 0.02


@pytest.mark.parametrize("shape", [(60, 8), (15, 40)])
@pytest.mark.parametrize("components", [1, 3, 8])
def test_pls_matches_scikit_learn(shape, components):
    X, y = problem(*shape)
    model = fitted("regress", "pls", X, y, n_components=components)
    reference = PLSRegression(components, scale=False).fit(X, y)
    assert_allclose(model.predict(X * 0.9).values, reference.predict(X * 0.9), atol=1e-8)


def test_pls_chooses_the_number_that_cross_validates_best():
    X, y = problem()
    guesses = [
        cross_val_predict(PLSRegression(k, scale=False), X, y, cv=FOLDS) for k in range(1, 9)
    ]
    best = 1 + ((np.array(guesses) - y) ** 2).sum(axis=1).argmin()
    assert fitted("regress", "pls", X, y).describe().record()["n_components"] == best


@pytest.mark.parametrize("method", ["forward", "backward", "best"])
@pytest.mark.parametrize("size", [1, 2, 3, 5, 7])
def test_subsets_match_searches_that_refit(method, size):
    X, y = problem()
    if method == "best":
        subsets = map(list, combinations(range(8), size))
        expected = max(subsets, key=lambda subset: r2_score(y, least_squares(X[:, subset], y)))
    else:
        search = SequentialFeatureSelector(
            linear_model.LinearRegression(),
            n_features_to_select=size,
            direction=method,
            cv=[(np.arange(60), np.arange(60))],
        )
        expected = search.fit(X, y).get_support(indices=True)
    model = fitted("regress", "subset", X, y, method=method, n_features=size)
    assert model.describe().record()["selected"] == [f"x{column + 1}" for column in expected]
    assert_allclose(model.predict(X).values, least_squares(X[:, expected], y))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("elastic-net", {"alpha": 0.0}),
        ("pls", {"n_components": 9}),
        *(("subset", {"n_features": 9, "method": way}) for way in ("forward", "backward", "best")),
    ],
)
def test_with_no_restraint_it_is_least_squares_despite_collinear_columns(name, options):
    X, y = problem(columns=5)
    X = np.column_stack([np.ones(60), X, np.eye(2)[np.arange(60) % 2], X[:, 0] - X[:, 1]])
    predicted = fitted("regress", name, X, y, **options).predict(X).values
    assert_allclose(predicted, least_squares(X, y), atol=1e-7)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pls", {"n_components": 41}, "only 40 features"),
        ("subset", {"n_features": 41}, "only 40 features"),
        ("subset", {"method": "best"}, "the most is 22"),
        ("subset", {"method": "backward"}, "more rows than features"),
    ],
)
def test_impossible_requests_are_refused(name, options, message):
    with pytest.raises(UserError, match=message):
        fitted("regress", name, *problem(15, 40), **options)
