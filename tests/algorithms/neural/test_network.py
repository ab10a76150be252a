import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlcli.algorithms.neural import network
from mlcli.algorithms.numerics.probability import one_hot
from tests.support import numeric_gradient


@pytest.mark.parametrize("activation", network.ACTIVATIONS)
@pytest.mark.parametrize(
    ("loss", "targets"),
    [
        (network.log_loss, one_hot(np.arange(12) % 2)),
        (network.log_loss, one_hot(np.arange(12) % 3)),
        (network.tanh_squared_error, one_hot(np.arange(12) % 3)),
        (network.squared_error, np.linspace(-1, 2, 12)[None]),
    ],
)
def test_back_propagation_matches_finite_differences(activation, loss, targets):
    random = np.random.default_rng(0)
    shape = network.Network([3, 4, 2, len(targets)], activation)
    cost = network.NetworkCost(shape, random.normal(size=(12, 3)), targets, loss, 0.7, 12)
    weights = shape.random_weights(random, None)
    expected = numeric_gradient(lambda at: cost.evaluate(at).cost, weights)
    assert_allclose(cost.evaluate(weights).gradient, expected, atol=1e-7)
    halves = [cost.evaluate(weights, batch).gradient for batch in np.arange(12).reshape(2, 6)]
    assert_allclose(np.mean(halves, axis=0), expected, atol=1e-7)
