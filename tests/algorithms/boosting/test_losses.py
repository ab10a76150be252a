import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from mlcli.algorithms.boosting.losses import BinaryLogLoss, LogLoss, Pinball, SquaredError
from tests.support import numeric_gradient

RANDOM = np.random.default_rng(0)
NUMBERS, CLASSES = RANDOM.normal(size=12), np.arange(12) % 3
LOSSES = {
    "squared": (SquaredError(), NUMBERS, 1),
    "absolute": (Pinball(0.5, 2), NUMBERS, 1),
    "quantile": (Pinball(0.8), NUMBERS, 1),
    "two classes": (BinaryLogLoss(), CLASSES % 2, 1),
    "three classes": (LogLoss(), CLASSES, 3),
}


@pytest.fixture(params=LOSSES)
def case(request):
    loss, y, outputs = LOSSES[request.param]
    loss.precision = np.float64
    return request.param, loss, y, np.random.default_rng(1).normal(size=(1, outputs, len(y)))


def test_costs_are_scikit_learns(case):
    name, loss, y, scores = case
    first, powers = scores[0, 0], np.exp(scores[0].T)
    expected = {
        "squared": lambda: metrics.mean_squared_error(y, first) / 2,
        "absolute": lambda: metrics.mean_absolute_error(y, first),
        "quantile": lambda: metrics.mean_pinball_loss(y, first, alpha=0.8),
        "two classes": lambda: metrics.log_loss(y, powers / (1 + powers)),
        "three classes": lambda: metrics.log_loss(y, powers / powers.sum(axis=1, keepdims=True)),
    }[name]()
    assert loss.derivatives(scores, y).costs.mean() == pytest.approx(expected)


def test_derivatives_match_finite_differences(case):
    _, loss, y, scores = case
    _, gradients, hessians = loss.derivatives(scores, y)
    slopes = numeric_gradient(lambda at: loss.derivatives(at, y).costs.sum(), scores)
    assert_allclose(gradients, slopes, atol=1e-7)
    for output in range(0 if isinstance(loss, Pinball) else scores.shape[1]):
        bends = numeric_gradient(
            lambda at, own=output: loss.derivatives(at, y).gradients[:, own].sum(), scores
        )
        assert_allclose(np.broadcast_to(hessians, bends.shape)[:, output], bends[:, output], 1e-6)


def test_each_leaf_steps_to_its_quantile():
    residuals, leaves = RANDOM.normal(size=40), RANDOM.choice([0, 2, 3], 40)
    expected = [np.quantile(residuals[leaves == at], 0.8) if at in leaves else 0 for at in range(5)]
    assert_allclose(Pinball(0.8).best_steps(residuals, leaves, 5), expected)
