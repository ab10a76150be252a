"""The classic figures, most of them for one-vs-rest with a penalised bias."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support import fitted

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
TUMOURS, BENIGN = datasets.load_breast_cancer(return_X_y=True)


def split(X, y, share=0.3, seed=0):
    train, test, known, unknown = train_test_split(X, y, test_size=share, random_state=seed)
    return (train, known), (test, unknown)


PETALS = split(IRIS[:, 2:], SPECIES)
WINE = split(*datasets.load_wine(return_X_y=True))
CANCER = split(TUMOURS, 1 - BENIGN, 0.2)


class Fit:
    def __init__(self, part, components=None, **options):
        reduce = [PCA(components, svd_solver="full")] if components else []
        self.prepare = make_pipeline(StandardScaler(), *reduce).fit(part[0]).transform
        options = {"multi_class": "ovr", "penalize_bias": True} | options
        self.model = fitted("classify", "logistic", self.prepare(part[0]), part[1], **options)

    def predict(self, part):
        return self.model.predict(self.prepare(part[0]))

    def errors(self, part):
        return np.sum(self.predict(part).values != part[1])

    def accuracy(self, part):
        return 1 - self.errors(part) / len(part[1])

    def auc(self, part):
        return roc_auc_score(part[1], self.predict(part).scores[:, 1])


def fold_scores(part, score=Fit.accuracy, folds=10, rows=None, **options):
    X, y = part
    return [
        score(Fit((X[train[:rows]], y[train[:rows]]), **options), (X[held], y[held]))
        for train, held in StratifiedKFold(folds).split(X, y)
    ]


def test_iris_petals():
    train, test = PETALS
    classic, free = Fit(train, C=100), Fit(train, C=100, penalize_bias=False)
    softmax = Fit(train, C=100, penalize_bias=False, multi_class="softmax")
    assert [each.errors(test) for each in (classic, free, softmax)] == [1, 1, 1]
    expected = [[0, 0.063, 0.937], [0, 0.414, 0.586]]
    assert_allclose(classic.predict(test).probabilities[[0, 3]], expected, atol=0.001)
    assert_allclose(softmax.predict(test).probabilities[0], [0, 0.001, 0.999], atol=0.001)
    assert_allclose(classic.model.weights_[2], [-7.405, 7.409, 5.981], atol=0.005)
    assert_allclose(Fit(train).model.weights_[2], [-1.989, 1.724, 2.371], atol=0.005)
    free_weights = Fit(train, penalize_bias=False).model.weights_[2]
    assert_allclose(free_weights, [-2.599, 2.164, 2.624], atol=0.005)


def test_wine_with_an_l1_penalty():
    fit = Fit(WINE[0], penalty="l1", C=0.1)
    expected = np.zeros((3, 14))
    expected[0, [0, 1, 4, 7, 13]] = -0.384, 0.280, -0.028, 0.710, 1.236
    expected[1, [0, 1, 2, 3, 10, 11, 13]] = -0.158, -0.644, -0.069, -0.057, -0.927, 0.060, -0.371
    expected[2, [0, 2, 7, 10, 11, 12]] = -0.700, 0.061, -0.636, 0.498, -0.358, -0.571
    assert_allclose(fit.model.weights_, expected, atol=0.002)
    assert_array_equal(fit.model.weights_ == 0, expected == 0)
    assert_allclose([fit.accuracy(part) for part in WINE], [0.9839, 0.9815], atol=1e-4)
    free = Fit(WINE[0], penalty="l1", C=0.1, penalize_bias=False)
    assert_allclose(free.model.weights_[:, 0], [-1.068, -0.761, -1.508], atol=0.002)
    assert free.accuracy(WINE[0]) == pytest.approx(0.9677, abs=1e-4)


@pytest.mark.parametrize(("penalize_bias", "errors"), [(True, [4, 1]), (False, [5, 1])])
def test_wine_on_two_components(penalize_bias, errors):
    fit = Fit(WINE[0], components=2, penalize_bias=penalize_bias)
    assert [fit.errors(part) for part in WINE] == errors


@pytest.mark.parametrize("penalize_bias", [True, False])
def test_cancer_folds(penalize_bias):
    options = {"components": 2, "penalize_bias": penalize_bias}
    expected = [0.978, 0.978, 0.957, 0.978, 0.891, 0.956, 0.956, 0.956, 1, 0.978]
    assert_allclose(fold_scores(CANCER[0], **options), expected, atol=0.001)
    assert Fit(CANCER[0], **options).errors(CANCER[1]) == 9


def test_cancer_learning_and_validation_curves():
    by_rows = [np.mean(fold_scores(CANCER[0], rows=rows)) for rows in (40, 204, 409)]
    assert_allclose(by_rows, [0.943, 0.978, 0.978], atol=0.003)
    by_strength = [np.mean(fold_scores(CANCER[0], C=10.0**power)) for power in range(-3, 3)]
    assert_allclose(by_strength, [0.952, 0.972, 0.978, 0.978, 0.967, 0.963], atol=0.003)


def test_cancer_roc():
    X, y = CANCER[0]
    areas = fold_scores((X[:, [4, 14]], y), Fit.auc, folds=3, components=2, C=100)
    assert_allclose(areas, [0.75, 0.79, 0.71], atol=0.01)


def test_a_strong_penalty_on_two_irises():
    train, test = split(IRIS[50:, 1:3], SPECIES[50:] - 1, 0.5, seed=1)
    assert Fit(train, C=0.001).errors(test) == 9
    assert Fit(train, C=0.001).auc(test) == pytest.approx(0.92, abs=0.01)
    assert np.mean(fold_scores(train, C=0.001)) == pytest.approx(0.84)
    assert np.mean(fold_scores(train, Fit.auc, C=0.001)) == pytest.approx(0.967, abs=0.001)
    assert np.mean(fold_scores(train, C=0.001, penalize_bias=False)) == pytest.approx(0.56)


@pytest.mark.parametrize(
    ("shape", "errors", "accuracy"),
    [
        (datasets.make_circles(1000, noise=0.1, factor=0.2, random_state=123), 178, 0.43),
        (datasets.make_moons(1000, random_state=123), 36, 0.86),
    ],
)
def test_a_strong_penalty_on_curved_classes(shape, errors, accuracy):
    train, test = split(*shape, seed=1)
    assert Fit(train, C=0.001).errors(test) == pytest.approx(errors, abs=2)
    assert np.mean(fold_scores(train, C=0.001)) == pytest.approx(accuracy, abs=0.01)
