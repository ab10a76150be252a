import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from mlcli.algorithms.shared.similarity import kernel_matrix, resolve_gamma


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_matches_scikit_learn(kernel):
    random = np.random.default_rng(0)
    A, B = random.normal(size=(30, 5)), random.normal(size=(20, 5))
    settings = {"gamma": 0.3, "degree": 3, "coef0": 1.5}
    expected = pairwise_kernels(A, B, kernel, filter_params=True, **settings)
    np.testing.assert_allclose(kernel_matrix(A, B, kernel, **settings), expected, rtol=1e-11)


def test_gamma_follows_the_spread_of_the_rows_and_not_their_place():
    X = np.array([[0.0, 1000.0], [2.0, 1004.0]])
    assert resolve_gamma("scale", X) == 1 / (1 + 4)
    assert resolve_gamma("scale", np.ones((3, 2))) == 1
    assert resolve_gamma("auto", X) == 0.5
    assert resolve_gamma(0.7, X) == 0.7
