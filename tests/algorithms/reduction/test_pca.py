import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg.lapack import dgejsv
from sklearn.datasets import load_wine, make_circles, make_moons
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

from mlcli.core.errors import UserError
from tests.support import fitted


def correlated(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns)) + 3


@pytest.mark.parametrize("shape", [(60, 5), (20_000, 8), (12, 40), (6, 6)])
def test_agrees_with_scikit_learn(shape):
    X, new = correlated(*shape), correlated(7, shape[1], seed=1)
    model, reference = fitted("reduce", "pca", X, n_components=3), PCA(svd_solver="full").fit(X)
    described = model.describe().record()
    assert_allclose(described["eigenvalues"], reference.explained_variance_, atol=1e-10)
    shares = reference.explained_variance_ratio_
    assert_allclose(described["explained_variance_ratio"], shares, atol=1e-12)
    assert_allclose(described["loadings"]["x2"], reference.components_[:3, 1], atol=1e-10)
    assert_allclose(model.predict(new).values, reference.transform(new)[:, :3], atol=1e-9)


@pytest.mark.parametrize("share", [0.3, 0.8, 0.99])
def test_keeps_a_share_of_the_variance(share):
    X = correlated(100, 10)
    kept = fitted("reduce", "pca", X, n_components=share).describe().record()["n_components"]
    assert kept == PCA(share).fit(X).n_components_


def test_wine_eigenvalues():
    X = scale(train_test_split(load_wine().data, test_size=0.3, random_state=0)[0])
    described = fitted("reduce", "pca", X).describe().record()
    eigenvalues = np.take(described["eigenvalues"], [0, 1, 2, 3, -1])
    assert_allclose(eigenvalues, [4.8923, 2.4664, 1.4281, 1.0123, 0.0841], atol=1e-4)
    assert_allclose(described["cumulative_variance_ratio"][:3], [0.3733, 0.5615, 0.6705], atol=1e-4)


def test_moons_and_circles_eigenvalues():
    moons = make_moons(100, random_state=123)[0]
    circles = make_circles(1000, random_state=123, noise=0.1, factor=0.2)[0]
    assert_allclose(fitted("reduce", "pca", moons).eigenvalues_, [0.8285, 0.1823], atol=1e-4)
    assert_allclose(fitted("reduce", "pca", circles).eigenvalues_, [0.2690, 0.2669], atol=1e-4)


@pytest.mark.parametrize("rows", [200, 5])
def test_small_eigenvalues_survive_beside_huge_columns(rows):
    X = correlated(rows, 6) * [1e-6, 1, 1e9, 1e-3, 1e4, 1]
    centred = X - X.mean(axis=0)
    # Jacobi's method finds each singular value to its own relative accuracy.
    singular_values = dgejsv(centred if rows > 6 else centred.T, joba=2)[0]
    rank = min(rows - 1, 6)
    found = fitted("reduce", "pca", X).eigenvalues_
    assert_allclose(found[:rank], singular_values[:rank] ** 2 / (rows - 1), rtol=1e-8)


def test_a_large_offset_and_a_constant_column_change_nothing():
    X = correlated(300, 4)
    shifted = np.column_stack([X + 1e9, np.full(300, 1e15 / 3)])
    expected = [*PCA().fit(X).explained_variance_, 0]
    assert_allclose(fitted("reduce", "pca", shifted).eigenvalues_, expected, atol=1e-6)


def test_tied_loadings_get_the_same_sign_whatever_the_rounding():
    for seed in range(10):
        assert (fitted("reduce", "pca", scale(correlated(50, 2, seed))).components_[:, 0] > 0).all()


@pytest.mark.parametrize("X", [np.ones((5, 3)), np.ones((2, 3)), np.eye(2, 5)])
def test_components_without_variance_are_still_unit_axes(X):
    components = fitted("reduce", "pca", X).components_
    assert_allclose(components @ components.T, np.eye(2), atol=1e-12)


def test_one_column_gives_one_component_and_no_more():
    X = correlated(10, 1)
    assert fitted("reduce", "pca", X).predict(X[:0]).values.shape == (0, 1)
    with pytest.raises(UserError, match="only 1 principal component"):
        fitted("reduce", "pca", X, n_components=2)


def test_tall_data_is_not_copied(monkeypatch):
    monkeypatch.setattr("mlcli.core.parallel._cores.idle", 0)
    X = correlated(100_000, 10)
    fitted("reduce", "pca", X[:20])
    tracemalloc.start()
    fitted("reduce", "pca", X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
