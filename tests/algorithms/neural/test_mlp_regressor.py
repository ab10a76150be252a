import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale

from tests.support import fitted

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def mlp(X, y, **options):
    return fitted("regress", "mlp", X, y, **options)


def friedman(rows):
    X, y = datasets.make_friedman1(rows, noise=1, random_state=0)
    return scale(X), y


@pytest.mark.parametrize(
    "data", [friedman(400), friedman(3000), datasets.load_diabetes(return_X_y=True)]
)
def test_defaults_converge_and_score_like_scikit_learn_with_a_scaled_target(data):
    X, test, y, truth = train_test_split(scale(data[0]), scale(data[1]), random_state=0)
    model, reference = mlp(X, y), MLPRegressor(random_state=0).fit(X, y)
    assert model.status_ == "converged"
    assert r2_score(truth, model.predict(test).values) >= reference.score(test, truth) - 0.01


def test_finds_the_same_minimum_as_scikit_learn():
    X, y = friedman(200)
    options = {"activation": "tanh", "hidden_layer_sizes": (6,), "alpha": 20.0, "solver": "lbfgs"}
    model = mlp(X, scale(y), tol=1e-7, **options)
    reference = MLPRegressor(tol=1e-7, max_iter=2000, random_state=0, **options).fit(X, scale(y))
    assert model.history_[-1] == pytest.approx(reference.loss_, rel=0.01)
    assert_allclose(model.predict(X).values, reference.predict(X), atol=0.05)


def test_the_units_of_the_target_do_not_matter():
    X, y = friedman(100)
    assert_allclose(mlp(X, y * 2.0**20).predict(X).values, mlp(X, y).predict(X).values * 2.0**20)


def test_a_constant_target_is_predicted_exactly():
    X, _ = friedman(20)
    assert_allclose(mlp(X, np.full(20, 7.0)).predict(X).values, 7)
