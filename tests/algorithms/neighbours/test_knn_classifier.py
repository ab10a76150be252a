import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.support import fitted, recipe

random = np.random.default_rng(0)
X, y = random.normal(size=(300, 5)), random.integers(0, 4, 200)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("options", [{}, {"p": 1}, {"metric": "manhattan"}, {"n_neighbors": 200}])
def test_matches_scikit_learn(options, weights):
    ours = fitted("classify", "knn", X[:200], y, weights=weights, **options).predict(X)
    reference = KNeighborsClassifier(weights=weights, algorithm="kd_tree", **options)
    reference.fit(X[:200], y)
    np.testing.assert_allclose(ours.probabilities, reference.predict_proba(X), atol=1e-12)
    np.testing.assert_array_equal(ours.values, reference.predict(X))


def test_ties_go_to_the_lowest_row_and_the_lowest_class():
    points, classes, middle = np.array([[1.0], [-1.0]]), np.array([1, 0]), np.zeros((1, 1))
    assert fitted("classify", "knn", points, classes, n_neighbors=1).predict(middle).values == [1]
    assert fitted("classify", "knn", points, classes, n_neighbors=2).predict(middle).values == [0]


def test_a_path_gives_what_single_fits_give():
    cells = [{"n_neighbors": k, "weights": w} for k in (9, 1, 4) for w in ("uniform", "distance")]
    models = [recipe("classify", "knn", **cell).build(Context()) for cell in cells]
    coarse = X.round()
    type(models[0]).fit_path(models, coarse[:200], y)
    for cell, together in zip(cells, type(models[0]).predict_path(models, coarse), strict=True):
        alone = fitted("classify", "knn", coarse[:200], y, **cell).predict(coarse)
        np.testing.assert_array_equal(together.probabilities, alone.probabilities)


def test_impossible_options():
    with pytest.raises(UserError, match="n_neighbors is 201, but knn has only 200 training rows"):
        fitted("classify", "knn", X[:200], y, n_neighbors=201)
    with pytest.raises(UserError, match="metric is euclidean"):
        recipe("classify", "knn", metric="euclidean", p=1)
