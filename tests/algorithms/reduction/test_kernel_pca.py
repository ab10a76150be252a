import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_circles, make_moons
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import scale

from mlcli.algorithms.reduction import spectrum
from mlcli.core.errors import UserError
from tests.support import fitted

MOONS = make_moons(100, random_state=123)
CIRCLES = make_circles(1000, random_state=123, noise=0.1, factor=0.2)


def threshold_accuracy(model, X, y):
    first = model.predict(X).values[:, 0]
    accuracies = ((first > first[:, None]) == y).mean(axis=1)
    return max(accuracies.max(), 1 - accuracies.min())


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("rows", [60, 1200])
def test_agrees_with_scikit_learn(kernel, rows):
    random = np.random.default_rng(0)
    X, new = random.normal(1, size=(rows, 4)), random.normal(size=(300, 4))
    model = fitted("reduce", "kernel-pca", X, n_components=3, kernel=kernel, gamma=0.2)
    reference = KernelPCA(rows, kernel=kernel, gamma=0.2).fit(X)
    described, values = model.describe().record(), reference.eigenvalues_
    assert_allclose(described["eigenvalues"], values[:40], atol=1e-9 * values[0])
    assert_allclose(described["explained_variance_ratio"], values[:40] / values.sum(), atol=1e-9)
    assert_allclose(model.predict(new).values, reference.transform(new)[:, :3], atol=1e-7)
    assert_allclose(model.predict_training(X).values, reference.transform(X)[:, :3], atol=1e-7)


@pytest.mark.parametrize(
    ("data", "eigenvalues", "digit", "linear_accuracy"),
    [
        (MOONS, [7.0627, 6.7711, 6.7707], 1e-4, 0.77),
        (CIRCLES, [106.956, 92.371, 81.120], 1e-3, 0.687),
    ],
)
def test_separates_what_pca_cannot(data, eigenvalues, digit, linear_accuracy):
    model = fitted("reduce", "kernel-pca", data[0], gamma=15)
    assert_allclose(model.describe().record()["eigenvalues"][:3], eigenvalues, atol=digit)
    assert threshold_accuracy(model, *data) == 1
    linear = fitted("reduce", "pca", data[0])
    assert threshold_accuracy(linear, *data) == pytest.approx(linear_accuracy)


@pytest.mark.parametrize("data", [MOONS, CIRCLES])
def test_the_default_gamma_nearly_unrolls_standardised_shapes(data):
    X, y = scale(data[0]), data[1]
    assert threshold_accuracy(fitted("reduce", "kernel-pca", X), X, y) > 0.95


def test_the_linear_kernel_is_pca_even_far_from_the_origin():
    X = np.random.default_rng(0).normal(size=(50, 2)) * [3, 1]
    model = fitted("reduce", "kernel-pca", X + 1e9, kernel="linear", n_components=3)
    expected = np.column_stack([PCA().fit_transform(X), np.zeros(50)])
    assert_allclose(abs(model.predict(X + 1e9).values), abs(expected), atol=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_identical_rows_sit_at_the_origin(kernel):
    X = np.full((1200, 2), 0.1)
    model = fitted("reduce", "kernel-pca", X, kernel=kernel)
    assert not model.predict(X[:3] + 1).values.any()
    assert not any(model.describe().record()["explained_variance_ratio"])


@pytest.mark.parametrize(
    "values", [0.8 ** np.arange(800), np.repeat([3.0, 1.0, 0.0], [15, 60, 725]), np.eye(1, 800)[0]]
)
def test_the_iterative_solver_finds_repeated_and_zero_eigenvalues(values):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(800, 800))).Q
    matrix = rotation * values @ rotation.T
    found, vectors = spectrum.by_lanczos(matrix, 40, seed=0)
    assert (vectors == spectrum.by_lanczos(matrix, 40, seed=0)[1]).all()
    assert_allclose(found, values[:40], atol=1e-9)
    assert_allclose(vectors @ matrix, values[:40, None] * vectors, atol=1e-9)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.zeros((1_000_000, 1)), {}, r"1,000,000 rows.*-m pca"),
        (np.eye(3), {"n_components": 4}, "4 components in 3 rows"),
        (np.eye(3) * 1e9, {"kernel": "poly", "degree": 30}, "overflows"),
    ],
)
def test_refusals(X, options, message):
    with np.errstate(all="ignore"), pytest.raises(UserError, match=message):
        fitted("reduce", "kernel-pca", X, **options)
