import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlcli.algorithms.linear.solvers.descent import QuadraticCost
from mlcli.algorithms.linear.solvers.moments import measure
from tests.support import numeric_gradient


@pytest.mark.parametrize(("rows", "columns"), [(5000, 3), (4, 7)])
def test_the_bowl_is_the_weighted_squared_error_of_the_rows(rows, columns):
    random = np.random.default_rng(0)
    X, Y = random.normal(2, 1, (rows, columns)), random.normal(1, 1, (rows, 2))
    importance, weights = random.random(rows), random.normal(size=(2, columns + 1))
    design = np.column_stack([np.ones(rows), X])
    bowl = QuadraticCost(measure(X, Y, importance), size=importance.sum())

    def cost(weights):
        return (importance @ (design @ weights.T - Y) ** 2).sum() / 2

    found, gradient = bowl.cost_and_gradient(weights)
    assert found == pytest.approx(cost(weights), rel=1e-12)
    assert_allclose(gradient, numeric_gradient(cost, weights), rtol=1e-6)
    sharpest = np.linalg.norm(design * np.sqrt(importance)[:, None], 2) ** 2
    assert bowl.sharpest_curvature() == pytest.approx(sharpest)
