import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from mlcli.algorithms.numerics.kernels import Kernel, resolve_gamma


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_matches_scikit_learn(kernel):
    random = np.random.default_rng(0)
    A, B = random.normal(size=(30, 5)), random.normal(size=(20, 5))
    settings = {"gamma": 0.3, "degree": 3, "coef0": 1.5}
    expected = pairwise_kernels(A, B, kernel, filter_params=True, **settings)
    np.testing.assert_allclose(Kernel(kernel, **settings).matrix(A, B), expected, rtol=1e-11)


def test_gamma_by_name():
    X = np.array([[0.0, 4.0], [4.0, 0.0]])
    assert resolve_gamma("scale", X) == 1 / (2 * 4)
    assert resolve_gamma("scale", np.ones((3, 2))) == 1
    assert resolve_gamma("auto", X) == 0.5
    assert resolve_gamma(0.7, X) == 0.7
