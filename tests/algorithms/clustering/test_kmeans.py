import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from mlcli.algorithms.clustering.partition import CentredRows, Partition
from mlcli.core.notes import texts
from tests.support import fitted

BLOBS = make_blobs(500, centers=5, cluster_std=0.5, random_state=0)[0]


def kmeans(X, k, **options):
    return fitted("cluster", "kmeans", X, n_clusters=k, **options)


def sse(model, X):
    return cdist(X, model.centers_, "sqeuclidean").min(axis=1).sum()


def median_over_seeds(measure, k):
    return np.median([measure(kmeans(BLOBS, k, seed=seed)) for seed in range(7)])


@pytest.mark.parametrize(("rows", "columns", "k"), [(400, 2, 7), (30_000, 12, 9), (300, 500, 4)])
def test_skipping_rows_follows_plain_lloyd(rows, columns, k):
    X = np.random.default_rng(1).normal(size=(rows, columns))
    reference = KMeans(k, init=X[:k], n_init=1, max_iter=40, tol=0).fit(X)
    partition = Partition(CentredRows.of(X), X[:k])
    for _ in range(40):
        partition.assign()
        assert_array_equal(partition.labels, cdist(X, partition.centers).argmin(axis=1))
        partition.move_centers()
    assert_allclose(partition.centers, reference.cluster_centers_, atol=1e-10)
    assert_allclose(partition.sse(), ((X - partition.centers[partition.labels]) ** 2).sum())


def test_empty_clusters_take_the_worst_fitted_rows():
    X = np.array([[0.0], [1.0], [2.0], [10.0], [30.0]])
    partition = Partition(CentredRows.of(X), np.array([[500.0], [1.0], [900.0]]))
    partition.assign()
    partition.move_centers()
    assert_allclose(partition.centers, [[30], [1], [10]])


@pytest.mark.parametrize("seed", range(3))
def test_as_good_as_scikit_learn(seed):
    X = make_blobs(12_000, 6, centers=8, cluster_std=2.5, random_state=seed)[0]
    model = kmeans(X, 8, seed=seed)
    assert sse(model, X) <= 1.0001 * KMeans(8, n_init=10, random_state=0).fit(X).inertia_
    assert (np.diff(model.history_) <= 0).all()
    assert_allclose(model.history_[-1], sse(model, X), rtol=1e-4)


def test_blobs_from_random_starts():
    model = kmeans(BLOBS, 5, init="random")
    centers = [(-1.598, 2.862), (-1.274, 7.771), (0.957, 4.355), (1.971, 0.846), (9.288, -2.285)]
    assert sse(model, BLOBS) == pytest.approx(238.803, abs=1e-3)
    assert_allclose(model.describe().record()["centers"], centers, atol=1e-3)
    assert model.describe().record()["sizes"] == [100] * 5


def test_blobs_elbow():
    assert [int(sse(kmeans(BLOBS, k), BLOBS)) for k in range(1, 6)] == [13693, 3694, 1535, 676, 238]
    for k, low, high in [(6, 218, 222), (10, 152, 159), (14, 108, 115)]:
        assert low <= median_over_seeds(lambda model: sse(model, BLOBS), k) <= high


def test_blobs_silhouette():
    def silhouette(model):
        return silhouette_score(BLOBS, model.predict(BLOBS).values)

    found = [silhouette(kmeans(BLOBS, k)) for k in range(2, 6)]
    assert_allclose(found, [0.7112, 0.6373, 0.6849, 0.7654], atol=1e-4)
    assert 0.677 <= median_over_seeds(silhouette, 6) <= 0.687


def test_sampled_seeding_finds_a_tiny_far_cluster():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    X[:40_000] += 10
    X[:2] += 1000
    for seed in range(3):
        assert kmeans(X, 3, n_init=1, seed=seed).describe().record()["sizes"] == [60_000, 39_998, 2]


def test_says_when_it_stops_at_the_limit():
    model = kmeans(BLOBS, 12, max_iter=2)
    assert (model.status_, len(model.history_)) == ("stopped", 2)
    assert "max_iter" in texts(model.notes_)[0]
