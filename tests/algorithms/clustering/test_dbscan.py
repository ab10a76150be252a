import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from mlcli.algorithms.clustering import dbscan
from mlcli.core.errors import UserError
from tests.cli_support import mlcli
from tests.support import fitted


def labels(model):
    return model.predict_training(None).values


@pytest.mark.parametrize("by_tree", [False, True])
@pytest.mark.parametrize("seed", range(24))
def test_matches_scikit_learn(seed, by_tree, monkeypatch):
    monkeypatch.setattr(dbscan.TreeSearch, "wins", lambda *_: by_tree)
    monkeypatch.setattr(dbscan, "NEIGHBOURS_AT_ONCE", 3000)
    random = np.random.default_rng(seed)
    X, _ = make_blobs(400, 1 + seed % 3, centers=12, cluster_std=0.5, random_state=seed)
    X = X if seed % 2 else (2 * X).round() / 2  # copies, and distances of exactly eps
    eps, fewest = float(random.choice([0.125, 0.5, 1])), int(random.choice([1, 2, 5, 20]))
    found = labels(fitted("cluster", "dbscan", X, eps=eps, min_samples=fewest))
    reference = DBSCAN(eps, min_samples=fewest).fit(X)
    core = reference.core_sample_indices_
    assert_array_equal(found[core], reference.labels_[core])
    assert_array_equal(found == -1, reference.labels_ == -1)
    for row in np.setdiff1d(np.flatnonzero(found >= 0), core):
        distances = cdist(X[[row]], X[core])[0]
        assert found[row] in found[core][distances == distances.min()]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(100, random_state=0),
        make_moons(5000, noise=0.06, random_state=0),
        make_circles(1000, noise=0.1, factor=0.2, random_state=123),
        make_blobs(3000, 8, centers=6, random_state=0),
    ],
)
def test_the_derived_eps_finds_the_shapes_and_can_be_typed_back_in(X, y):
    model = fitted("cluster", "dbscan", X)
    assert model.describe().record()["n_clusters"] == y.max() + 1
    assert adjusted_rand_score(y, labels(model)) > 0.95
    again = fitted("cluster", "dbscan", X, eps=float(f"{model.describe().record()['eps']:.3g}"))
    assert_array_equal(labels(again), labels(model))


def test_memory_does_not_grow_with_the_pairs_within_eps():
    X = np.random.default_rng(0).random((30_000, 2))
    fitted("cluster", "dbscan", X, eps=0.001)  # loads SciPy
    tracemalloc.start()
    sizes = fitted("cluster", "dbscan", X, eps=2.0).describe().record()["sizes"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sizes == [len(X)]
    assert peak < 1000 * len(X)


def test_leaving_rows_out_as_noise_does_not_win_a_search(tmp_path):
    command = "cluster iris -m dbscan --grid eps=0.3,1 --no-plots --format json"
    assert mlcli(command, cwd=tmp_path).json["models"][0]["fitted"]["eps"] == 1


def test_more_samples_than_rows():
    with pytest.raises(UserError, match="only 3 rows"):
        fitted("cluster", "dbscan", np.eye(3))


def test_the_derived_eps_leaves_no_specks_on_large_data():
    X, y = make_blobs(30_000, centers=3, center_box=(-50, 50), random_state=2)
    model = fitted("cluster", "dbscan", X)
    assert len(model.sizes_) == 3 and adjusted_rand_score(y, labels(model)) > 0.95
    assert DBSCAN(model.eps_).fit(X).labels_.max() > 2  # the specks are there
