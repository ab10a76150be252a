import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlcli.algorithms.numerics.distances import squared_distances


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e9), (0, 1e-9)])
def test_matches_direct_differences(offset, scale):
    random = np.random.default_rng(0)
    A, B = (offset + scale * random.normal(size=(rows, 5)) for rows in (30, 20))
    np.testing.assert_allclose(squared_distances(A, B), cdist(A, B, "sqeuclidean"), rtol=1e-12)


def test_wide_rows_against_themselves():
    A = 1e6 + np.random.default_rng(0).normal(size=(40, 300))
    np.testing.assert_allclose(squared_distances(A, A), cdist(A, A, "sqeuclidean"), rtol=1e-12)


def test_equal_rows_are_never_a_negative_distance_apart():
    A = np.random.default_rng(1).normal(size=(200, 7))
    assert squared_distances(A, A.copy()).min() == 0
    assert not squared_distances(A, A).diagonal().any()


def test_no_rows():
    A = np.ones((3, 2))
    assert squared_distances(A[:0], A).shape == (0, 3)
    assert squared_distances(A, A[:0]).shape == (3, 0)
