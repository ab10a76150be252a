import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlcli.algorithms.linear.solvers.blocks import RowBlocks
from mlcli.algorithms.linear.solvers.log_loss import LogLoss
from mlcli.algorithms.numerics.probability import one_hot
from tests.support import numeric_gradient


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_gradient_and_hessian_match_finite_differences(classes):
    random = np.random.default_rng(classes)
    design = RowBlocks(random.normal(size=(30, 3)), centre=random.normal(size=3))
    targets = one_hot(np.arange(30) % classes)
    loss = LogLoss(design, targets, random.dirichlet(np.ones(30)), random.random(4))
    weights, direction = random.normal(size=(2, len(targets), 4))
    gradient = numeric_gradient(lambda at: loss.evaluate(at).cost, weights)
    bend = numeric_gradient(lambda at: np.vdot(loss.evaluate(at).gradient, direction), weights)
    assert_allclose(loss.evaluate(weights).gradient, gradient, atol=1e-8)
    assert_allclose(loss.hessian() @ direction.ravel(), bend.ravel(), atol=1e-8)
    assert_allclose(loss.diagonal().ravel(), loss.hessian().diagonal())


def test_a_sample_of_rows_sees_a_rare_category():
    X = np.random.default_rng(0).normal(size=(40_000, 5))
    X[:, 0] = np.isin(np.arange(40_000), [5, 20_001, 39_000])
    rows, weights = RowBlocks(X).sample(np.ones(40_000), 2000)
    assert len(rows) < 2200
    assert_allclose(weights @ X[rows] ** 2, (X**2).sum(axis=0), rtol=0.1)
