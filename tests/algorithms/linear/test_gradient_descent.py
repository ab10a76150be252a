import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import scale

from mlcli.algorithms.model import Context
from mlcli.core.notes import texts
from mlcli.core.shipped import shipped_folder
from tests.support import fitted, recipe


def load(name):
    table = np.loadtxt(shipped_folder("datasets") / f"{name}.csv", delimiter=",", skiprows=1)
    return table[:, :-1].copy(), table[:, -1].copy()


def descend(X, y, **options):
    return fitted("regress", "gradient-descent", X, y, **options)


def test_profit():
    model = descend(*load("profit"), learning_rate=0.01, max_iter=1500, tol=0)
    report = model.describe().record()
    assert (report["steps"], model.status_, texts(model.notes_)) == (1500, "stopped", [])
    assert_allclose([report["initial_cost"], model.history_[-1]], [32.072734, 4.483388], atol=1e-6)
    assert_allclose(report["weights"], [-3.630291, 1.166362], atol=1e-6)
    assert_allclose(model.predict(np.array([[3.5], [7]])).values, [0.451977, 4.534245], atol=1e-6)
    assert_allclose(descend(*load("profit")).weights_[0], [-3.895781, 1.193034], atol=1e-6)


@pytest.mark.parametrize(
    ("rate", "price"), [(0.01, 289314.62), (0.03, 293149.99), (0.1, 293081.46)]
)
def test_housing_at_fixed_rates(rate, price):
    X, y = load("housing")
    mean, sd = X.mean(axis=0), X.std(axis=0, ddof=1)
    model = descend((X - mean) / sd, y, learning_rate=rate, max_iter=400, tol=0)
    assert model.predict(([[1650, 3]] - mean) / sd).values[0] == pytest.approx(price, abs=0.01)
    if rate == 0.01:
        assert model.weights_[0].round(3).tolist() == [334302.064, 100087.116, 3673.548]


def test_housing_untuned_prints_the_least_squares_line():
    X, y = load("housing")
    context = Context(features=("area", "bedrooms"), offset=X.mean(axis=0), scale=X.std(axis=0))
    report = (
        recipe("regress", "gradient-descent").build(context).fit(scale(X), y).describe().record()
    )
    line = [report["intercept"], *report["coefficients"].values()]
    assert np.round(line, 4).tolist() == [89597.9095, 139.2107, -8738.0191]


@pytest.mark.parametrize("rows", [569, 12])
def test_converges_downhill_on_correlated_features(rows):
    table = load_breast_cancer().data[:rows]
    X, y = scale(table[:, 1:]), table[:, 0]
    model = descend(X, y)
    assert model.status_ == "converged"
    assert_allclose(model.weights_[0, 1:], LinearRegression().fit(X, y).coef_, atol=1e-7)
    assert np.diff(model.history_).max() < 1e-13


def test_converges_when_the_target_is_far_from_zero():
    X, y = load("profit")
    model = descend(scale(X), y + 1e9)
    assert model.status_ == "converged"
    assert model.weights_[0, 1] == pytest.approx(np.polyfit(scale(X)[:, 0], y, 1)[0], abs=1e-5)


@pytest.mark.parametrize("unit", [1e9, 1e-9])
def test_a_crawl_is_not_taken_for_convergence(unit):
    X, y = load("profit")
    model = descend(X * unit, y, max_iter=2000)
    assert model.status_ == "stopped"
    assert "scale" in texts(model.notes_)[0]


@pytest.mark.parametrize("max_iter", [3, 5000])
def test_divergence_keeps_a_finite_curve_and_names_a_rate_that_works(max_iter):
    model = descend(*load("profit"), learning_rate=0.1, max_iter=max_iter)
    assert model.status_ == "diverged"
    assert np.isfinite(model.history_).all()
    assert model.history_[-1] > model.history_[0]
    rate = float(re.search(r"Use (\S+),", texts(model.notes_)[0])[1])
    assert descend(*load("profit"), learning_rate=rate).status_ == "converged"


def test_details_give_the_path_and_the_bowl():
    X, y = load("profit")
    model = descend(X, y, learning_rate=0.01, max_iter=1500, tol=0)
    path, bowl = model.describe().descent.weights, model.describe().descent
    assert len(path) < 300
    assert_allclose(path[[0, -1]], [[0, 0], model.weights_[0]])
    w = np.array([2.0, -0.7])
    cost = w @ bowl.gram @ w / 2 - bowl.moment @ w + bowl.constant
    assert cost == pytest.approx(np.mean((w[0] + w[1] * X[:, 0] - y) ** 2) / 2)
