"""The classic exercises' figures, on rows and folds that scikit-learn prepares."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, make_circles, make_moons
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler

from mlcli.algorithms.model import Context
from tests.support import fitted, recipe

DECADES = [10.0**power for power in range(-4, 4)]


def standardised(X, X_test, y, y_test):
    scaler = StandardScaler().fit(X)
    return np.ascontiguousarray(scaler.transform(X)), y, scaler.transform(X_test), y_test


def split(X, y, share, seed):
    return standardised(*train_test_split(X, y, test_size=share, random_state=seed))


def folds(X, y):
    return [standardised(X[a], X[b], y[a], y[b]) for a, b in StratifiedKFold(10).split(X, y)]


def score(data, name, **options):
    """Errors and, for two classes, AUC on the test rows."""
    X, y, X_test, y_test = data
    said = fitted("classify", name, X, y, **options).predict(X_test)
    values, scores = said.values, said.scores
    return (values != y_test).sum(), roc_auc_score(y_test, scores[:, 1]) if y.max() == 1 else None


def cross_validate(data, name, **options):
    """Mean accuracy and AUC."""
    scores = [(len(fold[3]), *score(fold, name, **options)) for fold in folds(*data[:2])]
    return np.mean([(1 - errors / rows, auc) for rows, errors, auc in scores], axis=0)


def grid(data):
    """Cross-validated accuracy by (kernel, C, gamma), the first best cell first."""
    cells = [("linear", C, "scale") for C in DECADES]
    cells += [("rbf", C, gamma) for C in DECADES for gamma in DECADES]
    recipes = [recipe("classify", "svm", kernel=k, C=C, gamma=gamma) for k, C, gamma in cells]
    accuracies = []
    for X, y, X_test, y_test in folds(*data[:2]):
        models = [each.build(Context()) for each in recipes]
        for path in (models[:8], models[8:]):
            type(path[0]).fit_path(path, X, y)
            predictions = type(path[0]).predict_path(path, X_test)
            accuracies += [(each.values == y_test).mean() for each in predictions]
    means = np.reshape(accuracies, (10, -1)).mean(axis=0).round(12)
    return dict(sorted(zip(cells, means, strict=True), key=lambda cell: -cell[1]))


def spiral():
    arms = []
    for arm, state in enumerate((1, 4)):
        key = [state := (69069 * state + 1) % 2**32 for _ in range(51 + 624)][51:]
        random = np.random.RandomState()
        random.set_state(("MT19937", np.array(key, np.uint32), 624))
        u = random.randint(0, 2**32, 100, np.uint32) / 2**32
        angle = 6 * np.pi * u + arm * np.pi
        arms.append(np.column_stack([4 * u * np.cos(angle), 4 * u * np.sin(angle)]))
    X = np.vstack(arms)
    np.testing.assert_allclose(X[0], [0.306063, -1.016977], atol=1e-6)
    return X, np.repeat([0, 1], 100)


iris = load_iris()
PETALS = split(iris.data[:, 2:], iris.target, 0.3, 0)
corners = np.random.RandomState(0).randn(200, 2)
XOR = split(corners, 1 * ((corners[:, 0] > 0) != (corners[:, 1] > 0)), 0.3, 0)


def test_iris_linear_svm():
    X, y, X_test, _ = PETALS
    assert score(PETALS, "svm", kernel="linear")[0] == 1
    model = fitted("classify", "svm", X, y, kernel="linear", probability=True)
    towards_virginica = model.describe().record()["pairs"]["1"]["2"]["weights"]
    assert towards_virginica == pytest.approx([-1.987, 1.620, 2.125], abs=0.01)
    assert 0.963 <= model.predict(X_test).probabilities[0].max() <= 1


@pytest.mark.parametrize(
    ("C", "gamma", "errors", "training_errors"), [(1, 0.2, 1, 5), (10, 0.2, 1, 5), (1, 100, 9, 1)]
)
def test_iris_rbf_svm(C, gamma, errors, training_errors):
    assert score(PETALS, "svm", C=C, gamma=gamma)[0] == errors
    assert score(PETALS[:2] * 2, "svm", C=C, gamma=gamma)[0] == training_errors


def test_iris_knn():
    errors = [score(PETALS, "knn", n_neighbors=k)[0] for k in (1, 5, 10)]
    assert errors in ([1, 0, 0], [2, 0, 0])


def test_xor_svm():
    assert score(XOR, "svm", C=10, gamma=0.1)[0] == 6
    model = fitted("classify", "svm", *XOR[:2], C=10, gamma=0.1)
    assert model.predict(XOR[2]).scores[:3, 1] == pytest.approx([-3.03, 1.16, -1.15], abs=0.01)
    assert score(XOR, "svm", C=10, kernel="poly", degree=2, gamma=1, coef0=1)[0] == 0


def test_xor_grid():
    best, accuracy = next(iter(grid(XOR).items()))
    assert best == ("rbf", 1000, 0.1)
    assert accuracy == pytest.approx(0.971, abs=0.001)
    assert score(XOR, "svm", C=1000, gamma=0.1)[0] == 2
    assert cross_validate(XOR, "svm", C=1000, gamma=0.1)[1] == pytest.approx(0.990, abs=0.005)


def test_cancer_grid_and_confusion():
    cancer = load_breast_cancer()
    X, y, X_test, y_test = data = split(cancer.data, 1 - cancer.target, 0.2, 0)
    cells = grid(data)
    assert next(iter(cells)) == ("rbf", 10, 0.01)
    assert cells["rbf", 10, 0.01] == pytest.approx(0.980, abs=0.001)
    row = [cells["rbf", 10, gamma] for gamma in DECADES[:5]]
    assert row == pytest.approx([0.945, 0.969, 0.980, 0.947, 0.642], abs=0.003)
    predicted = fitted("classify", "svm", X, y, C=10, gamma=0.01).predict(X_test).values
    assert confusion_matrix(y_test, predicted).tolist() == [[66, 1], [1, 46]]


@pytest.mark.parametrize(
    ("name", "options", "errors", "auc", "cv"),
    [
        ("knn", {"n_neighbors": 3}, (5, 6), 0.93, (0.90, 0.942)),
        ("svm", {"C": 10, "gamma": 0.5}, (6,), 0.94, (0.92, 0.967)),
    ],
)
def test_iris_voters(name, options, errors, auc, cv):
    data = split(iris.data[50:, 1:3], iris.target[50:] - 1, 0.5, 1)
    found = score(data, name, **options)
    assert found[0] in errors
    assert found[1] == pytest.approx(auc, abs=0.01)
    assert cross_validate(data, name, **options) == pytest.approx(cv, abs=0.001)


@pytest.mark.parametrize(
    ("name", "options", "errors", "cv"),
    [
        ("knn", {"n_neighbors": 3}, 17, (0.71, 0.80)),
        # The published accuracy is 0.76 ± 0.01. scikit-learn gets 105 of 140 rows, at its edge.
        ("svm", {"C": 0.1, "gamma": 10}, 12, (105 / 140, 0.90)),
    ],
)
def test_circles_moons_and_spiral_voters(name, options, errors, cv):
    for shapes in (
        make_circles(1000, noise=0.1, factor=0.2, random_state=123),
        make_moons(1000, random_state=123),
    ):
        data = split(*shapes, 0.3, 1)
        assert score(data, name, **options)[0] == 0
        assert cross_validate(data, name, **options)[0] == pytest.approx(1, abs=0.01)
    data = split(*spiral(), 0.3, 1)
    found = score(data, name, **options)
    assert found[0] == errors
    assert name == "knn" or found[1] == pytest.approx(0.903, abs=0.001)
    assert cross_validate(data, name, **options) == pytest.approx(cv, abs=0.01)
