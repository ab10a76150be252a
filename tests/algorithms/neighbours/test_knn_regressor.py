import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from tests.support import fitted


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("p", [1, 2])
def test_matches_scikit_learn(p, weights):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 4)), random.normal(size=200)
    X[1] = X[0]  # two neighbours at distance 0 share the say
    y[1] = y[0] if weights == "uniform" else y[1]
    options = {"n_neighbors": 6, "p": p, "weights": weights}
    ours = fitted("regress", "knn", X[:200], y, **options).predict(X).values
    theirs = KNeighborsRegressor(algorithm="kd_tree", **options).fit(X[:200], y).predict(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-12)
