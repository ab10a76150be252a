import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from mlcli.metrics.clustering import (
    adjusted_rand_index,
    find_elbow,
    real_clusters,
    silhouettes,
    sse,
)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_silhouettes_with_a_lone_row_repeated_rows_and_noise(offset):
    random = np.random.default_rng(0)
    X, labels = random.integers(0, 6, (300, 3)).astype(float), random.integers(-1, 3, 300)
    labels[0] = 7
    values, kept = silhouettes(X + offset, labels), labels >= 0
    np.testing.assert_allclose(values[kept], silhouette_samples(X[kept], labels[kept]), atol=1e-7)
    assert np.isnan(values[~kept]).all()


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [-1, -1, -1]])
def test_a_silhouette_needs_two_clusters_and_fewer_than_the_rows(labels):
    assert np.isnan(silhouettes(np.eye(3), np.array(labels))).all()


def test_sse_about_the_means_or_given_centres():
    X, labels = np.array([[0.0], [2], [10], [14], [99]]), np.array([0, 0, 2, 2, -1])
    assert sse(X, labels) == 2 + 8
    assert sse(X, labels, np.array([[0.0], [5], [10]])) == 4 + 16


@pytest.mark.parametrize(
    ("classes", "clusters", "rows"), [(3, 4, 60), (1, 1, 9), (1, 3, 9), (2, 2, 1)]
)
def test_adjusted_rand_index(classes, clusters, rows):
    random = np.random.default_rng(0)
    pair = random.integers(0, classes, rows), random.integers(-1, clusters - 1, rows)
    assert adjusted_rand_index(*pair) == pytest.approx(adjusted_rand_score(*pair))


def test_a_power_law_has_no_elbow_and_a_floor_has_one():
    counts = list(range(1, 11))
    assert find_elbow(counts, [100 / count for count in counts]) is None
    assert find_elbow(counts, [100, 40, 0, *[0] * 7]) == 3
    assert find_elbow([1, 2], [100, 1]) is None


@pytest.mark.parametrize(
    ("sizes", "real"),
    [
        ([439, 1], [0]),
        ([764, 8, 5], [0]),
        ([5, 100], [0, 1]),
        ([10**5, 20], [0, 1]),
        ([1, 2], [0, 1]),
    ],
)
def test_splinters_are_not_real_clusters(sizes, real):
    assert real_clusters(sizes).tolist() == real
