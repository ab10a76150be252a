import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from mlcli.algorithms.neural.network import Network
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.core.parallel import jobs, set_jobs
from tests.support import fitted

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
IRIS = scale(datasets.load_iris().data), datasets.load_iris().target
MOONS = datasets.make_moons(400, noise=0.2, random_state=0)


def mlp(X, y, **options):
    return fitted("classify", "mlp", X, y, **options)


@pytest.mark.parametrize("data", [IRIS, MOONS, datasets.load_digits(return_X_y=True)])
def test_defaults_converge_and_score_like_scikit_learn(data):
    X, test, y, truth = train_test_split(scale(data[0]), data[1], random_state=0)
    model, reference = mlp(X, y), MLPClassifier(random_state=0).fit(X, y)
    assert model.status_ == "converged"
    assert np.mean(model.predict(test).values == truth) >= reference.score(test, truth) - 0.01


@pytest.mark.parametrize("data", [IRIS, MOONS])
def test_ends_at_a_minimum_of_scikit_learns_cost(data):
    options = {"activation": "tanh", "hidden_layer_sizes": (8,), "alpha": 3.0, "solver": "lbfgs"}
    model = mlp(*data, tol=1e-7, **options)
    # The cost has several minima, so the reference carries on from this one.
    reference = MLPClassifier(tol=1e-7, warm_start=True, random_state=0, **options).fit(*data)
    layers = Network(model.sizes_, "tanh").layers(model.weights_.copy())
    reference.coefs_ = [matrix.T for matrix, _ in layers]
    reference.intercepts_ = [biases[:, 0] for _, biases in layers]
    assert_allclose(model.predict(data[0]).probabilities, reference.predict_proba(data[0]))
    assert model.history_[-1] == pytest.approx(reference.fit(*data).loss_, rel=1e-3)


def test_the_classic_network_learns_xor():
    models = [
        mlp(
            *XOR,
            seed=seed,
            hidden_layer_sizes=4,
            activation="tanh",
            loss="squared_error",
            average_loss=False,
            alpha=0,
            solver="gd",
            init_range=1,
            learning_rate=0.1,
            max_iter=2000,
            tol=0,
        )
        for seed in range(5)
    ]
    assert 0.0007 <= np.median([model.history_[-1] for model in models]) <= 0.0014
    for model in models:
        assert len(model.history_) == 2000
        assert_array_equal(model.predict(XOR[0]).values, XOR[1])
        outputs = 2 * model.predict(XOR[0]).probabilities[:, 1] - 1
        cost = np.sum((outputs - (2 * XOR[1] - 1)) ** 2) / 2
        assert cost == pytest.approx(model.history_[-1], rel=0.01)


@pytest.mark.parametrize("solver", ["lbfgs", "adam", "sgd", "gd"])
@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
def test_every_solver_learns_untuned(solver, activation):
    model = mlp(*IRIS, solver=solver, activation=activation, hidden_layer_sizes=(20,))
    assert np.mean(model.predict(IRIS[0]).values == IRIS[1]) > 0.94


@pytest.mark.parametrize("solver", ["adam", "sgd", "gd"])
@pytest.mark.parametrize("rate", [300, 1e200])
def test_divergence_names_a_rate_that_works(solver, rate):
    model = mlp(*IRIS, solver=solver, learning_rate=rate)
    assert model.status_ == "diverged"
    assert model.history_ and np.isfinite(model.history_).all()
    offered = float(texts(model.notes_)[0].rpartition("=")[2].rstrip("."))
    assert mlp(*IRIS, solver=solver, learning_rate=offered).history_[-1] < 0.2


@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_the_seed_matters_and_the_threads_do_not(solver):
    data = datasets.make_moons(3000, noise=0.2, random_state=0)
    before, weights = jobs(), []
    for threads, seed in [(1, 0), (2, 0), (2, 1)]:
        set_jobs(threads)
        weights.append(mlp(*data, seed=seed, solver=solver, max_iter=5).weights_)
    set_jobs(before)
    assert_array_equal(weights[0], weights[1])
    assert not np.allclose(weights[1], weights[2])


def test_options_for_steps_are_never_ignored():
    assert mlp(*IRIS, learning_rate=0.05).describe().record()["solver"] == "adam"
    with pytest.raises(UserError, match="lbfgs takes no learning_rate"):
        mlp(*IRIS, solver="lbfgs", learning_rate=0.05)
    with pytest.raises(UserError, match="every row"):
        mlp(*IRIS, solver="gd", batch_size=10)


def test_a_network_too_large_for_memory_is_refused():
    with pytest.raises(UserError, match="smaller hidden_layer_sizes"):
        mlp(*IRIS, hidden_layer_sizes=(10**6, 10**6))
