import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from mlcli.algorithms.neighbours import approximate


def test_a_row_is_not_its_own_neighbour_even_among_copies():
    X = np.random.default_rng(0).normal(size=(60, 3))
    X[:20] = X[0]
    rows, distances = approximate.nearest_others(X, 5)
    assert (rows != np.arange(60)[:, None]).all()
    assert_allclose(distances, NearestNeighbors().fit(X).kneighbors()[0], atol=1e-12)


def test_a_quarter_of_the_cells_hold_nearly_all_neighbours(monkeypatch):
    for name, rows in {"EXACT_ROWS": 100, "CELL_ROWS": 32, "SEARCHED_ROWS": 450}.items():
        monkeypatch.setattr(approximate, name, rows)
    X = load_digits().data
    rows, distances = approximate.nearest_others(X, 10)
    true = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()[0]
    assert 0.95 < (distances <= true[:, -1:] + 1e-9).mean() < 1
    assert_array_equal(distances, np.linalg.norm(X[rows] - X[:, None], axis=2))
