import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_wine, make_classification
from sklearn.linear_model import RidgeClassifier, SGDRegressor
from sklearn.preprocessing import scale

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from tests.support import fitted, recipe

RAW, SPECIES = np.ascontiguousarray(load_iris().data[:100, [0, 2]]), load_iris().target[:100]


def batch(X, y=SPECIES, **options):
    return fitted("classify", "adaline", X, y, **options)


def stochastic(X, y=SPECIES, **options):
    return fitted("classify", "adaline-sgd", X, y, **options)


@pytest.mark.parametrize(
    ("X", "rate", "last", "status"),
    [
        (RAW, 0.01, pytest.approx(5.682e92, abs=1e89), "diverged"),
        (RAW, 0.0001, pytest.approx(26.7222, abs=1e-4), "stopped"),
        (scale(RAW), 0.01, pytest.approx(2.43045, abs=1e-5), "stopped"),
    ],
)
def test_batch_costs_on_two_irises(X, rate, last, status):
    model = batch(X, learning_rate=rate, max_iter=30, tol=0)
    assert (len(model.history_), model.status_) == (30, status)
    assert (model.history_[0], model.history_[-1]) == (pytest.approx(50), last)
    assert (model.predict(X).values == SPECIES).all() == (status != "diverged")


def test_batch_weights_on_two_irises():
    model = batch(scale(RAW), learning_rate=0.01, max_iter=30, tol=0)
    assert_allclose(model.describe().record()["weights"], [0, -0.17554, 1.11070], atol=1e-5)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_batch_defaults_reach_the_least_squares_classifier(class_weight):
    X, y = load_wine(return_X_y=True)
    X = scale(X)
    model = batch(X, y, class_weight=class_weight)
    reference = RidgeClassifier(alpha=0, class_weight=class_weight).fit(X, y)
    assert model.status_ == "converged"
    assert_allclose(model.predict(X).scores, reference.decision_function(X), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "passes", "last", "weights"),
    [
        ({"max_iter": 30}, 30, 0.0248, [0.0040, -0.1719, 1.1135]),
        ({"max_iter": 5, "online": (5, 99)}, 100, 0.0252, [-0.0106, -0.1616, 1.0850]),
    ],
)
def test_stochastic_and_online_on_two_irises(options, passes, last, weights):
    model = stochastic(scale(RAW), seed=1, learning_rate=0.01, tol=0, **options)
    assert len(model.history_) == passes
    assert np.round(model.history_, 4)[[0, 4, -1]].tolist() == [0.2019, 0.0392, last]
    assert model.weights_[0].round(4).tolist() == weights
    assert (model.predict(scale(RAW)).values == SPECIES).all()


@pytest.mark.parametrize("average", [False, True])
def test_stochastic_steps_match_scikit_learn(average):
    X, importance = scale(RAW), np.random.default_rng(0).random(100)
    options = {"max_iter": 4, "shuffle": False}
    model = recipe("classify", "adaline-sgd", learning_rate=0.02, tol=0, average=average, **options)
    weights = model.build(Context()).fit(X, SPECIES, importance).weights_[0]
    reference = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, tol=None, average=average * 201 or False
    )
    reference.set_params(**options).fit(X, 2.0 * SPECIES - 1, sample_weight=importance)
    assert_allclose(weights, [*reference.intercept_, *reference.coef_], atol=1e-12)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_stochastic_defaults_come_near_least_squares_despite_an_outlier(class_weight):
    X, y = make_classification(
        6000, 8, n_informative=5, n_classes=3, weights=[0.7, 0.25], random_state=0
    )
    X[0] *= 30
    X = scale(X)
    model = stochastic(X, y, class_weight=class_weight)
    reference = RidgeClassifier(alpha=1e-6, class_weight=class_weight).fit(X, y)
    assert model.status_ == "converged"
    assert len(model.history_) < 10
    assert (model.predict(X).values == reference.predict(X)).mean() > 0.97


@pytest.mark.parametrize("rate", [0.1, 50.0])
def test_stochastic_divergence_names_a_rate_that_works(rate):
    with np.errstate(all="ignore"):
        model = stochastic(RAW, learning_rate=rate)
    assert model.status_ == "diverged"
    assert np.isfinite([*model.history_, *model.weights_[0]]).all()
    advised = float(re.search(r"Use (\S+),", texts(model.notes_)[0])[1])
    assert stochastic(RAW, learning_rate=advised).status_ == "converged"


def test_a_timid_rate_is_not_taken_for_convergence():
    assert stochastic(scale(RAW), learning_rate=1e-6, max_iter=20).status_ == "stopped"


@pytest.mark.parametrize("online", [(5,), (9, 5), (5, 101)])
def test_an_impossible_online_range_is_refused(online):
    with pytest.raises(UserError, match="online"):
        stochastic(RAW, online=online)
