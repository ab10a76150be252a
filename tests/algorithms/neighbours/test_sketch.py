import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from mlcli.algorithms.neighbours import sketch
from mlcli.algorithms.neighbours.nearest import nearest
from mlcli.algorithms.neighbours.sketch import Sketch


@pytest.fixture(autouse=True)
def sketch_small_tables(monkeypatch):
    for name, size in {"FEWEST_ROWS": 0, "FEWEST_QUERIES": 200, "AXES": 32}.items():
        monkeypatch.setattr(sketch, name, size)


def related(rows, noise):
    """Whole numbers, so that distances are exact and some tie."""
    random = np.random.default_rng(0)
    X = random.integers(0, 4, (rows, 6)) @ random.integers(-3, 4, (6, 100))
    return (X + random.integers(0, noise + 1, X.shape)).astype(float)


@pytest.mark.parametrize(
    ("noise", "factor", "offset"), [(0, 1, 0), (3, 1, 1e9), (3, 2.0**-200, 0), (1, 2.0**200, 0)]
)
def test_sketches_lose_no_neighbour(noise, factor, offset):
    X = related(6000, noise)
    X[7], X[-1], X[-3] = 1e6, 2.0**100, X[5]
    X = X * factor + offset
    points, queries = X[:5000], X[5000:]
    with np.errstate(all="ignore"):
        assert Sketch.if_it_wins(points, queries, 5, 2)
    rows, distances = nearest(points, queries, 5, 2)
    true = cdist(queries[-200:], points)
    assert_array_equal(rows[-200:], true.argsort(axis=1, kind="stable")[:, :5])
    assert_allclose(distances[-200:], np.sort(true, axis=1)[:, :5], rtol=1e-12)


def test_unrelated_columns_are_left_to_the_sieve():
    X = np.random.default_rng(0).normal(size=(5000, 100))
    assert Sketch.if_it_wins(X, X, 5, 2) is None
