import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlcli.algorithms.neighbours.candidates import OwnSieve, TreeSearch
from mlcli.algorithms.neighbours.nearest import nearest
from mlcli.core.errors import UserError


def table(kind, rows, random):
    normal = random.normal(size=(rows, 6))
    whole = random.integers(0, 4, (rows, 5)).astype(float)
    return {
        "normal": normal,
        "sorted": np.sort(normal, axis=0),
        "far": normal + 1e9,
        "huge": normal * 1e30,
        "tiny": normal * 1e-30,
        "two distant clumps": normal + 1e6 * (normal[:, :1] > 0),
        "outliers": np.where(normal > 3, 1e12, normal),
        "whole numbers": whole,
        "copies": whole[:, :2].copy(),
        "one-hot": np.hstack([np.eye(9)[random.integers(0, 9, rows)] for _ in range(4)]),
        "constant": np.ones((rows, 2)),
    }[kind]


def check(points, queries, k, p):
    distances = cdist(queries, points, "euclidean" if p == 2 else "cityblock")
    expected = distances.argsort(axis=1, kind="stable")[:, :k]
    found = nearest(points, queries, k, p)
    np.testing.assert_array_equal(found.rows, expected)
    np.testing.assert_allclose(found.distances, np.take_along_axis(distances, expected, 1))


KINDS = ["normal", "sorted", "far", "huge", "tiny", "two distant clumps", "outliers"]
TIED = ["whole numbers", "copies", "one-hot", "constant"]


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("kind", KINDS + TIED)
def test_finds_what_sorting_every_distance_finds(kind, p):
    X = table(kind, 3061, np.random.default_rng(0))
    for k in (1, 7):
        check(X[:3001], X[2990:], k, p)
    check(X[:40], X[:60], 40, p)


@pytest.mark.parametrize("tree", [False, True])
@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("kind", ["normal", "far", *TIED])
def test_the_searches_for_large_data_agree_with_it(kind, p, tree, monkeypatch):
    monkeypatch.setattr("mlcli.algorithms.neighbours.nearest.WORTH_MERGING", 0)
    monkeypatch.setattr(TreeSearch, "wins", lambda *_: tree)
    X = table(kind, 1400, np.random.default_rng(1))
    check(X[:1100], X[1090:], 4, p)


def test_queries_that_overflow_single_precision():
    random = np.random.default_rng(2)
    points = random.normal(size=(500, 3))
    found = nearest(points, np.array([[1e45, 0, 0], [1e25, 0, 0], points[7]]), 2, 2)
    assert found.rows[:2].tolist() == [[0, 1], [0, 1]]  # every distance rounds to the same
    assert found.rows[2, 0] == 7


def test_wide_rows():
    X = np.random.default_rng(3).normal(size=(150, 900))
    check(X[:100], X[90:], 3, 2)


def test_an_answer_too_large_for_memory_is_refused():
    X = np.broadcast_to(0.0, (10**7, 1))
    with pytest.raises(UserError, match="Lower n_neighbors"):
        nearest(X, X, 10**6, 2)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("kind", ["normal", "two distant clumps", "whole numbers"])
def test_wide_rows_find_their_own_neighbours(kind, p):
    X = np.tile(table(kind, 1100, np.random.default_rng(4)), 52)
    assert OwnSieve.wins(X, X)
    check(X, X, 4, p)
