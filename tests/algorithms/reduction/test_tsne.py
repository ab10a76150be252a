from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.datasets import load_digits, load_iris
from sklearn.manifold import _t_sne
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph

from mlcli.algorithms.neighbours.approximate import nearest_others
from mlcli.algorithms.reduction import forces, tsne
from mlcli.core.errors import UserError
from mlcli.metrics import embedding
from tests.support import fitted


def fit(X, **options):
    return fitted("reduce", "tsne", X, np.empty(0), **options)


def blobs(rows, columns=5, spread=4):
    random = np.random.default_rng(0)
    centres = random.normal(0, spread, (6, columns))
    return centres[np.arange(rows) % 6] + random.normal(size=(rows, columns))


def pairs_of(X, perplexity):
    neighbours, distances = nearest_others(X, 3 * perplexity + 1)
    return tsne.joint_affinities(neighbours, tsne.affinities(distances, perplexity))


def their_affinities(X, perplexity):
    graph = kneighbors_graph(X, 3 * perplexity + 1, mode="distance").power(2)
    return _t_sne._joint_probabilities_nn(graph, perplexity, 0).toarray()


@cache
def digits():
    X, y = load_digits(return_X_y=True)
    return fit(X[:1200]), X, y


@pytest.mark.parametrize("perplexity", [2, 30])
def test_affinities_are_scikit_learns(perplexity):
    X = blobs(300)
    pairs, P = pairs_of(X, perplexity), np.zeros((300, 300))
    P[np.arange(300).repeat(np.diff(pairs.starts)), pairs.others] = pairs.p
    assert_allclose(P, their_affinities(X, perplexity), rtol=1e-3, atol=1e-8)


@pytest.mark.parametrize(
    ("rows", "components", "size", "error"),
    [
        (200, 2, 5, 1e-4),  # every pair is measured
        (900, 3, 5, 1e-4),
        (900, 2, 1e-4, 1e-4),  # at the first step
        (900, 2, 0.01, 1e-3),  # on a grid, which is finer while the map is small
        (900, 2, 0.5, 1e-3),
        (900, 2, 5, 0.03),
        (900, 1, 5, 0.01),
    ],
)
def test_cost_and_gradient_are_the_exact_ones(rows, components, size, error):
    X, Y = blobs(rows), size * blobs(rows, components, spread=2)[::-1]
    P = squareform(their_affinities(X, 30), checks=False)
    cost, gradient = _t_sne._kl_divergence(Y.ravel(), P, 1, rows, components)
    found = tsne.cost_and_gradient(np.ascontiguousarray(Y.T, np.float32), pairs_of(X, 30))
    assert found[0] == pytest.approx(cost, abs=error)
    assert np.linalg.norm(found[1].T.ravel() - gradient) < error * np.linalg.norm(gradient)


@pytest.mark.parametrize(("spacing", "error"), [(forces.SPACING, 0.05), (0.125, 0.001)])
def test_a_finer_grid_comes_closer_to_the_repulsion_on_a_finished_map(spacing, error, monkeypatch):
    Y = digits()[0].embedding_
    monkeypatch.setattr(forces, "SPACING", spacing)
    w = squareform(1 / (1 + pdist(Y, "sqeuclidean")))
    expected = (w**2).sum(axis=1)[:, None] * Y - w**2 @ Y
    phi, repulsion = forces.Grid(Y.T)(Y.T)
    assert (phi - 1).sum() == pytest.approx(w.sum(), rel=error / 10)
    assert np.linalg.norm(repulsion.T - expected) < error * np.linalg.norm(expected)


def test_digits_keep_their_neighbours():
    model, X, _ = digits()
    assert manifold.trustworthiness(X[:1200], model.embedding_) > 0.99
    assert model.status_ == "converged" and len(model.history_) == 750


@pytest.mark.parametrize("options", [{}, {"init": "random"}, {"n_components": 1}])
def test_the_cost_ends_as_low_as_scikit_learns(options):
    X = blobs(150)
    theirs = manifold.TSNE(random_state=0, n_jobs=1, **options).fit(X).kl_divergence_
    assert fit(X, **options).describe().divergence < 1.1 * theirs


def test_new_rows_land_among_their_own_kind():
    model, X, y = digits()
    places = model.predict(X[1200:]).values
    on_map = KNeighborsClassifier().fit(model.embedding_, y[:1200]).score(places, y[1200:])
    assert on_map > KNeighborsClassifier().fit(X[:1200], y[:1200]).score(X[1200:], y[1200:]) - 0.02
    assert_allclose(model.predict(X[1200:1203]).values, places[:3], atol=1e-6)
    assert_array_equal(model.predict(X[:1200]).values, model.embedding_)


def test_a_new_row_rests_where_its_own_cost_is_least():
    X = blobs(220)
    model, new = fit(X[:200]), X[200:]
    for row, place in zip(new, model.predict(new).values, strict=True):
        distances = np.linalg.norm(X[:200] - row, axis=1)
        near = distances.argsort()[:15]
        (p,) = tsne.affinities(distances[None, near], 5)
        tried = place + 0.02 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
        w = 1 / (1 + ((tried[:, None] - model.embedding_) ** 2).sum(axis=2))
        assert (np.log(w.sum(axis=1)) - np.log(w[:, near]) @ p).argmin() == 0


def test_copies_and_a_far_outlier_spoil_nothing():
    X = blobs(600)
    X[:150], X[-1] = X[0], 1e8
    Y = fit(X, init="random").embedding_
    assert manifold.trustworthiness(X[150:-1], Y[150:-1]) > 0.97
    assert manifold.trustworthiness(X[150:-1], fit(X).embedding_[150:-1]) > 0.97


def test_a_map_that_exaggeration_shrinks_to_a_speck_still_unfolds():
    X = np.random.default_rng(0).normal(size=(600, 30))
    assert manifold.trustworthiness(X, fit(X).embedding_) > 0.8  # scikit-learn's has 0.836


def test_perplexity_suits_a_small_table_unless_it_is_given():
    X = load_iris().data[::10]
    assert fit(X).perplexity_ == pytest.approx(14 / 3)
    with pytest.raises(UserError, match="only 14 others"):
        fit(X, perplexity=30)


def test_too_few_steps_are_owned_up_to():
    assert [note.code for note in fit(blobs(100), max_iter=60).notes_] == ["unconverged"]


def test_trustworthiness_is_scikit_learns_and_a_sample_comes_close(monkeypatch):
    X = blobs(1000)
    expected = manifold.trustworthiness(X, X[:, :2])
    assert embedding.trustworthiness(X, X[:, :2]) == pytest.approx(expected, abs=1e-12)
    monkeypatch.setattr(embedding, "TRUSTWORTHINESS_ROWS", 300)
    assert 0 < abs(embedding.trustworthiness(X, X[:, :2]) - expected) < 0.02  # of a poor map
    assert np.isnan(embedding.trustworthiness(X[:10], X[:10, :2]))
