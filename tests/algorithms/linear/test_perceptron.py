import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import mannwhitneyu
from sklearn import linear_model
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from mlcli.algorithms.model import Context
from mlcli.core.compiled import forced
from mlcli.core.notes import texts
from tests.support import fitted, recipe

IRIS = load_iris()
INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
IN_ORDER = {"max_iter": 10, "tol": 0, "shuffle": False, "average": False}


def perceptron(X, y, **options):
    return fitted("classify", "perceptron", X, np.asarray(y), **options)


def test_two_irises():
    model = perceptron(IRIS.data[:100, [0, 2]], IRIS.target[:100], learning_rate=0.1, **IN_ORDER)
    assert model.history_ == [2, 2, 3, 2, 1, 0, 0, 0, 0, 0]
    assert model.status_ == "converged"
    assert_allclose(model.describe().record()["weights"], [-0.40, -0.68, 1.82])


@pytest.mark.parametrize(
    ("outputs", "weights", "clean"),
    [([0, 0, 0, 1], [-3, 2, 1], 6), ([0, 1, 1, 1], [-1, 1, 1], 4), ([1, 1, 1, 0], [2, -2, -1], 6)],
)
def test_logic_gates(outputs, weights, clean):
    model = perceptron(INPUTS, outputs, **IN_ORDER)
    assert (
        model.describe().record()["weights"],
        model.describe().record()["first_clean_epoch"],
    ) == (weights, clean)
    assert model.predict(INPUTS).values.tolist() == outputs
    for seed in range(20):
        assert perceptron(INPUTS, outputs, seed=seed).predict(INPUTS).values.tolist() == outputs


def test_xor_never_settles():
    model = perceptron(INPUTS, [0, 1, 1, 0], **IN_ORDER)
    assert model.history_[2:] == [4] * 8
    assert (model.status_, model.describe().record()["first_clean_epoch"]) == ("stopped", None)
    assert "No line" in texts(model.notes_)[0]


def test_errors_on_petals_vary_by_seed_as_scikit_learns_do():
    X, X_test, y, y_test = train_test_split(
        IRIS.data[:, 2:], IRIS.target, test_size=0.3, random_state=0
    )
    X, X_test = map(StandardScaler().fit(X).transform, (X, X_test))
    options = {"learning_rate": 0.1, "max_iter": 40, "tol": 0, "average": False}
    models = [perceptron(X, y, seed=seed, **options) for seed in range(200)]
    errors = [(model.predict(X_test).values != y_test).sum() for model in models]
    references = [
        linear_model.Perceptron(max_iter=40, tol=None, random_state=seed).fit(X, y)
        for seed in range(200)
    ]
    expected = [(reference.predict(X_test) != y_test).sum() for reference in references]
    assert mannwhitneyu(errors, expected).pvalue > 0.05
    assert {model.status_ for model in models} == {"stopped"}


def test_weighted_rows_and_many_classes_match_scikit_learn():
    X, y = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
    y[0] = 0  # the first sum is exactly 0, which scikit-learn takes as a mistake for either target
    X[0], importance = 0.0, np.random.default_rng(0).random(90)
    importance[0] = 1e-6
    model = recipe("classify", "perceptron", **IN_ORDER).build(Context()).fit(X, y, importance)
    reference = linear_model.Perceptron(max_iter=10, tol=None, shuffle=False)
    reference.fit(X, y, sample_weight=importance)
    assert_allclose(model.predict(X).scores, reference.decision_function(X), atol=2e-6)


def test_defaults_come_near_logistic_regression_on_noisy_data():
    X, y = make_classification(5000, 10, flip_y=0.1, random_state=0)
    model = perceptron(X, y)
    assert model.status_ == "converged"
    best = linear_model.LogisticRegression().fit(X, y).score(X, y)
    assert (model.predict(X).values == y).mean() > best - 0.01


def test_class_weight_favours_a_class():
    X, y = make_classification(500, 4, weights=[0.9], class_sep=0.5, random_state=0)
    plain, balanced = (perceptron(X, y, class_weight=kind) for kind in (None, "balanced"))
    assert balanced.predict(X).values[y == 1].mean() > plain.predict(X).values[y == 1].mean() + 0.2


@pytest.mark.parametrize("name", ["perceptron", "adaline-sgd"])
def test_compiled_and_interpreted_agree(name):
    with forced(compiled=False):
        interpreted = fitted("classify", name, IRIS.data, IRIS.target, max_iter=5)
    with forced(compiled=True):
        compiled = fitted("classify", name, IRIS.data, IRIS.target, max_iter=5)
    assert_array_equal(interpreted.weights_, compiled.weights_)
    assert interpreted.history_ == compiled.history_
