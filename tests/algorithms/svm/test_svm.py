import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from mlcli.algorithms.model import Context
from mlcli.algorithms.svm import smo
from mlcli.core import parallel
from mlcli.core.compiled import forced
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from tests.support import fitted, numeric_gradient, recipe

KERNELS = ["rbf", "linear", "poly"]


def problem(rows=150, classes=2, features=6, seed=0):
    X, y = make_classification(
        rows, features, n_informative=4, n_classes=classes, flip_y=0.05, random_state=seed
    )
    return np.ascontiguousarray((X - X.mean(axis=0)) / X.std(axis=0)), y


def svm(X, y, **options):
    return fitted("classify", "svm", X, y, **options)


def decisions(model, X):
    scores = model.predict(X).scores
    return scores[:, 1] if scores.shape[1] == 2 else scores


def hinge_cost(w, b, X, y, C):
    return w @ w / 2 + C * np.maximum(0, 1 - (2 * y - 1) * (X @ w + b)).sum()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 30.0, "gamma": 0.7},
        {"C": 0.001, "gamma": "auto"},
        {"class_weight": "balanced"},
        {"kernel": "linear"},
        {"kernel": "linear", "C": 0.001},
        {"kernel": "poly"},
        {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 1.0},
    ],
    ids=str,
)
def test_matches_scikit_learn(options, classes):
    X, y = problem(200, classes)
    X = X * [1, 2, 1, 0.5, 1, 1] + [0, 0, 1, 0, 0, 0]
    model = svm(X[:150], y[:150], tol=1e-6, **options)
    reference = SVC(tol=1e-6, **options).fit(X[:150], y[:150])
    np.testing.assert_allclose(decisions(model, X), reference.decision_function(X), atol=5e-4)
    np.testing.assert_array_equal(model.predict(X).values, reference.predict(X))
    np.testing.assert_array_equal(model.support_, np.sort(reference.support_))
    assert model.status_ == "converged"


@pytest.mark.parametrize("kernel", KERNELS)
def test_row_and_class_weights(kernel):
    X, y = problem()
    weights = np.random.default_rng(0).integers(0, 4, len(y)) / 2
    model = recipe("classify", "svm", kernel=kernel, tol=1e-6, class_weight={"b": 3.0})
    model = model.build(Context(classes=("a", "b"))).fit(X, y, weights)
    reference = SVC(kernel=kernel, tol=1e-6, class_weight={1: 3}, gamma=1 / 6)
    reference.fit(X[weights > 0], y[weights > 0], weights[weights > 0])
    np.testing.assert_allclose(decisions(model, X), reference.decision_function(X), atol=5e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_class_with_no_weight_is_never_predicted(kernel):
    X, y = problem(classes=3)
    model = recipe("classify", "svm", kernel=kernel, probability=True).build(Context())
    prediction = model.fit(X, y, 1.0 * (y != 0)).predict(X)
    assert set(prediction.values) == {1, 2}
    assert prediction.probabilities[:, 0].max() < 0.1


@pytest.mark.parametrize(("kernel", "features"), [("rbf", 6), ("poly", 6), ("linear", 200)])
def test_many_rows_are_solved_in_parts(kernel, features):
    X, y = problem(2600, features=features)
    options = {"kernel": kernel, "C": 0.003 if kernel == "linear" else 1.0, "tol": 1e-4}
    model, reference = svm(X, y, **options), SVC(**options).fit(X, y)
    np.testing.assert_allclose(decisions(model, X), reference.decision_function(X), atol=0.01)
    assert len(model.support_) == pytest.approx(len(reference.support_), rel=0.01)
    known, computed = model.predict_training(X), model.predict(X)
    np.testing.assert_allclose(known.scores, computed.scores, atol=1e-4)
    np.testing.assert_array_equal(known.values, computed.values)


@pytest.mark.parametrize("kernel", KERNELS)
def test_compiling_and_threads_change_no_bit(kernel):
    X, y = problem(2300 if kernel == "rbf" else 90, 2 if kernel == "rbf" else 3)
    scores, before = [], parallel.jobs()
    try:
        for compiled in (False, True):
            parallel.set_jobs(1 + compiled)
            with forced(compiled=compiled):
                scores.append(svm(X, y, kernel=kernel, C=0.3).predict(X).scores)
    finally:
        parallel.set_jobs(before)
    np.testing.assert_array_equal(*scores)


def test_a_long_search_in_parts_reaches_the_same_optimum():
    X, y = problem(1300)
    model, reference = svm(X, y, C=100.0, tol=1e-5), SVC(C=100, tol=1e-5).fit(X, y)
    np.testing.assert_allclose(decisions(model, X), reference.decision_function(X), atol=0.01)


def test_a_classroom_fit_loads_neither_numba_nor_scipy():
    script = """
import sys, numpy as np
from tests.support import fitted
X = np.random.default_rng(0).normal(size=(300, 4))
for name in ("svm", "knn") * 6:
    fitted("classify", name, X, np.digitize(X[:, 0], [-0.5, 0.5])).predict(X)
print({"numba", "scipy"} & set(sys.modules))
"""
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"


def test_the_cost_falls_to_the_dual_optimum():
    X, y = problem()
    model, reference = svm(X, y, gamma=0.3), SVC(gamma=0.3, tol=1e-8).fit(X, y)
    beta, vectors = reference.dual_coef_[0], reference.support_vectors_
    K = np.exp(-0.3 * ((vectors[:, None] - vectors) ** 2).sum(axis=2))
    assert model.history_[-1] == pytest.approx(beta @ K @ beta / 2 - np.abs(beta).sum(), rel=1e-5)
    assert model.history_[0] == 0
    assert (np.diff(model.history_) < 0).all()


def test_the_residual_is_minus_the_gradient_of_the_cost():
    X, y = problem(12)
    K, signs = X @ X.T, 2.0 * y - 1
    dual = smo.Dual.at_zero(signs, np.ones(12))
    smo.solve_whole(K, dual, 1e-3, smo.Steps(5))

    def cost(beta):
        return dual._replace(beta=beta, residual=signs - K @ beta).cost(signs)

    np.testing.assert_allclose(-dual.residual, numeric_gradient(cost, dual.beta), atol=1e-7)


@pytest.mark.parametrize("scale", [1.0, 1e9])
def test_a_huge_C_takes_few_steps_to_the_least_hinge_loss(scale):
    X, y = problem(700)
    model = svm(X * scale, y, kernel="linear", C=1e6)
    margins = (2 * y - 1)[:, None] * np.column_stack([np.ones(len(y)), X])
    least = linprog(
        np.append(np.zeros(7), np.ones(len(y))),
        -np.hstack([margins, np.eye(len(y))]),
        -np.ones(len(y)),
        bounds=[(None, None)] * 7 + [(0, None)] * len(y),
    ).fun
    loss = np.maximum(0, 1 - (2 * y - 1) * decisions(model, X * scale)).sum()
    assert loss == pytest.approx(least, rel=1e-6)
    assert model.status_ == "converged"
    assert len(model.history_) < 40


def test_more_columns_than_rows_and_too_hard_for_smo():
    X, y = problem(60)
    X = X @ np.random.default_rng(0).normal(size=(6, 100))
    model = svm(X, y, kernel="linear", C=5.0)
    reference = SVC(kernel="linear", C=5.0, tol=1e-6).fit(X, y)
    ours = hinge_cost(model.weights_[0], model.biases_[0], X, y, 5)
    theirs = hinge_cost(reference.coef_[0], reference.intercept_[0], X, y, 5)
    assert theirs * 0.999 < ours <= theirs * (1 + 1e-7)
    assert model.history_[-1] == pytest.approx(ours)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_moving_the_rows_far_away_changes_nothing(kernel):
    X, y = problem()
    near, far = (svm(X + shift, y, kernel=kernel, tol=1e-5) for shift in (0, 1e9))
    np.testing.assert_allclose(decisions(far, X + 1e9), decisions(near, X), atol=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_path_gives_what_single_fits_give(kernel, classes):
    X, y = problem(90, classes)
    cells = [{"C": C, "gamma": gamma} for C in (10.0, 0.001, 1.0, 0.1) for gamma in (0.1, "scale")]
    cells = [cell | {"kernel": kernel, "tol": 1e-6, "probability": True} for cell in cells]
    models = [recipe("classify", "svm", **cell).build(Context()) for cell in cells]
    type(models[0]).fit_path(models, X, y)
    for cell, together in zip(cells, type(models[0]).predict_path(models, X), strict=True):
        alone = svm(X, y, **cell).predict(X)
        np.testing.assert_allclose(together.scores, alone.scores, atol=1e-3)
        np.testing.assert_allclose(together.probabilities, alone.probabilities, atol=1e-3)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_near_scikit_learns(classes):
    X, y = problem(400, classes)
    assert svm(X, y).predict(X).probabilities is None
    ours = svm(X, y, probability=True).predict(X).probabilities
    theirs = SVC(probability=True, random_state=0).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(ours.sum(axis=1), 1)
    assert np.abs(ours - theirs).mean() < 0.02


@pytest.mark.parametrize("kernel", KERNELS)
def test_two_rows_equal_rows_and_no_rows(kernel):
    X, y = np.array([[0.0, 1.0], [1.0, 0.0]]), np.array([0, 1])
    model = svm(X, y, kernel=kernel, probability=True)
    assert model.predict(X).values.tolist() == [0, 1]
    assert model.predict(X[:0]).probabilities.shape == (0, 2)
    same = svm(np.ones((900, 2)), np.arange(900) % 4 % 3, kernel=kernel, probability=True)
    assert same.predict(X).values.tolist() == [0, 0]
    assert same.predict(X[:0]).probabilities.shape == (0, 3)
    assert same.status_ == "converged"


@pytest.mark.parametrize("kernel", KERNELS)
def test_running_out_of_steps_is_reported(kernel):
    model = svm(*problem(), kernel=kernel, max_iter=3)
    assert model.status_ == "stopped"
    assert "max_iter" in texts(model.notes_)[0]


def test_a_fit_lost_to_rounding_is_not_called_converged():
    X, y = problem(60)
    assert svm(X + 1e9, y, kernel="poly", max_iter=2000).status_ == "stopped"


def test_linear_weights_are_described_in_the_users_units():
    X, y = problem(classes=3)
    context = Context(0, tuple("uvwxyz"), ("a", "b", "c"), offset=5.0, scale=2.0)
    model = recipe("classify", "svm", kernel="linear", tol=1e-6).build(context).fit(X, y)
    pair = model.describe().record()["pairs"]["a"]["c"]
    reference = SVC(kernel="linear", tol=1e-6).fit(X[y != 1], y[y != 1])
    described = (2 * X + 5) @ list(pair["coefficients"].values()) + pair["intercept"]
    np.testing.assert_allclose(described, reference.decision_function(X), atol=1e-3)
    assert pair["towards"] == "c"


def test_hopeless_work_is_refused_with_an_alternative():
    with pytest.raises(UserError, match="kernel=linear"):
        svm(np.zeros((500_001, 1)), np.arange(500_001) % 2)
    with pytest.raises(UserError, match="-m logistic"):
        svm(np.zeros((501, 1)), np.arange(501))
    with pytest.raises(UserError, match="overflows"):
        svm(*problem(), kernel="poly", gamma=1e9, degree=40)
