import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from mlcli.algorithms.clustering.lvq import compete, farthest_rows
from tests.support import fitted, numeric_gradient


def sse(centers, X):
    return cdist(X, centers, "sqeuclidean").min(axis=1).sum()


def test_a_step_descends_the_gradient_of_half_the_squared_distance():
    random = np.random.default_rng(0)
    before, row = random.normal(size=(4, 3)), random.normal(size=(1, 3))
    after = before.copy()
    compete(after, row, np.array([0.1]))
    gradient = numeric_gradient(lambda prototypes: sse(prototypes, row) / 2, before)
    assert_allclose(after, before - 0.1 * gradient, atol=1e-8)


def test_each_start_is_the_row_farthest_from_those_before():
    X = np.random.default_rng(0).normal(size=(50, 2))
    starts = farthest_rows(X, 5, np.random.default_rng(1))
    for taken in range(1, 5):
        assert (starts[taken] == X[cdist(X, starts[:taken]).min(axis=1).argmax()]).all()


def test_blobs():
    X = make_blobs(500, centers=5, cluster_std=0.5, random_state=0)[0]
    models = [fitted("cluster", "lvq", X, n_clusters=5, seed=seed) for seed in range(5)]
    assert 239.0 <= np.median([sse(model.centers_, X) for model in models]) <= 241.4
    assert_allclose(models[0].history_[-1], sse(models[0].centers_, X))


def test_defaults_come_close_to_kmeans_on_large_data_with_an_outlier():
    X = make_blobs(40_000, 8, centers=6, random_state=0)[0]
    X[0] += 40
    model = fitted("cluster", "lvq", X, n_clusters=6)
    assert sse(model.centers_, X) < 1.02 * KMeans(6, n_init=3, random_state=0).fit(X).inertia_
