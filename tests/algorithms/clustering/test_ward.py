import tracemalloc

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


@pytest.mark.parametrize("kind", ["normal", "wide", "far apart", "widening gaps"])
def test_the_tree_is_scipys(kind):
    X = np.random.default_rng(0).normal(size=(500, 300 if kind == "wide" else 3))
    if kind == "far apart":  # too far for a matrix product to tell neighbours apart
        X[:200] += 1e8
    if kind == "widening gaps":  # few pairs are each other's nearest
        X = np.arange(500.0)[:, None] ** 1.7
    tree, reference = ward.merge_tree(X), hierarchy.linkage(X, "ward")
    assert_array_equal(tree[:, [0, 1, 3]], reference[:, [0, 1, 3]])
    assert_allclose(tree[:, 2], reference[:, 2], rtol=1e-7 if kind == "far apart" else 1e-11)


@pytest.mark.parametrize("seed", range(6))
def test_with_ties_and_copies_each_merge_is_still_a_cheapest(seed):
    X = np.random.default_rng(seed).integers(3, size=(60, seed)) / 10 if seed else np.eye(30)
    tree = ward.merge_tree(X)
    assert hierarchy.is_valid_linkage(tree)
    members = {row: [row] for row in range(len(X))}
    for node, (first, second, height, size) in enumerate(tree, start=len(X)):
        means = np.array([X[rows].mean(axis=0) for rows in members.values()])
        sizes = np.array([[len(rows)] for rows in members.values()])
        costs = pdist(means, "sqeuclidean") / pdist(1 / sizes, lambda a, b: a[0] + b[0])
        parts = members.pop(first), members.pop(second)
        members[node] = parts[0] + parts[1]
        before, after = (
            sum(len(rows) * X[rows].var(axis=0).sum() for rows in each)
            for each in (parts, [members[node]])
        )
        assert_allclose([height**2 / 2, after - before], costs.min(), atol=1e-12)
        assert size == len(members[node])


def test_memory_does_not_grow_with_the_pairs():
    X = np.random.default_rng(0).normal(size=(5000, 4))
    tracemalloc.start()
    ward.merge_tree(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(X) ** 2 * 2  # half of what the pairs' distances would take


@pytest.mark.parametrize(("rows", "leaves"), [(80, 80), (81, 31)])
def test_a_small_table_has_a_leaf_for_each_row(rows, leaves):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    tree = fitted("cluster", "ward", X, n_clusters=3).describe().dendrogram
    assert len(tree.leaf_sizes) == leaves
    assert tree.leaf_rows == (list(range(rows)) if rows == leaves else [])
    if tree.leaf_rows:
        assert_allclose(tree.merges, hierarchy.linkage(X, "ward"))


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


def test_leaves_name_their_rows_around_a_stray():
    X = np.insert(np.random.default_rng(0).normal(size=(20, 2)), 3, 500, axis=0)
    tree = fitted("cluster", "ward", X, n_clusters=2).describe().dendrogram
    assert tree.leaf_rows == [0, 1, 2, *range(4, 21)]
