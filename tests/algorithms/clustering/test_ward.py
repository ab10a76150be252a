import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from mlcli.algorithms.clustering import ward
from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.support import fitted, recipe


def labels(model, X):
    return model.predict_training(X).values


@pytest.mark.parametrize(("rows", "columns", "k"), [(200, 3, 7), (600, 50, 4), (9, 2, 9)])
def test_agrees_with_scikit_learn(rows, columns, k):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    model = fitted("cluster", "ward", X, n_clusters=k)
    reference = AgglomerativeClustering(k, compute_distances=True).fit(X)
    assert adjusted_rand_score(labels(model, X), reference.labels_) == 1
    assert_allclose(model.describe().record()["heights"], reference.distances_[-30:])
    assert_allclose(model.centers_[1], X[labels(model, X) == 1].mean(axis=0))
    assert_array_equal(model.predict(X + 1).values, cdist(X + 1, model.centers_).argmin(axis=1))


def test_pair_distances_are_in_scipys_order():
    X = np.random.default_rng(0).normal(size=(513, 40)) + 1e6
    assert_allclose(ward.pair_distances(X), pdist(X))


def test_blobs():
    X = make_blobs(500, centers=5, cluster_std=0.5, random_state=0)[0]
    model = fitted("cluster", "ward", X, n_clusters=5)
    heights = model.describe().record()["heights"][-5:]
    assert_allclose(heights, [6.365, 29.588, 41.449, 65.712, 141.415], atol=1e-3)
    partition = KMeans(5, n_init=10, random_state=0).fit_predict(X)
    assert adjusted_rand_score(labels(model, X), partition) == 1


@pytest.mark.parametrize(("rows", "k"), [(300, 1), (300, 6), (300, 45), (8, 3), (2, 2)])
def test_cutting_the_short_dendrogram_gives_the_clusters(rows, k):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    model = fitted("cluster", "ward", X, n_clusters=k)
    tree = model.describe().dendrogram
    assert hierarchy.is_valid_linkage(tree.merges)
    cut = hierarchy.fcluster(tree.merges, tree.cut, "distance")
    assert adjusted_rand_score(cut, tree.leaf_clusters) == 1
    assert_array_equal(np.bincount(tree.leaf_clusters, tree.leaf_sizes), model.sizes_)


def test_tied_heights_still_give_the_clusters_asked_for():
    X = np.arange(8.0)[:, None]
    assert len(set(labels(fitted("cluster", "ward", X, n_clusters=6), X))) == 6


def test_a_path_builds_one_tree(monkeypatch):
    X = np.random.default_rng(0).normal(size=(40, 2))
    alone = [labels(fitted("cluster", "ward", X, n_clusters=k), X) for k in (2, 5)]
    trees = [ward.merge_tree(X)]
    monkeypatch.setattr(ward, "merge_tree", lambda X: trees.pop())
    models = [recipe("cluster", "ward", n_clusters=k).build(Context()) for k in (2, 5)]
    ward.Ward.fit_path(models, X, None)
    assert_array_equal([labels(model, X) for model in models], alone)


def test_refuses_a_million_rows():
    with pytest.raises(UserError, match=r"1,000,000 rows.*kmeans"):
        fitted("cluster", "ward", np.arange(1e6)[:, None], n_clusters=3)
