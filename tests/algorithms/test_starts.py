"""Where an iterative fit begins, and what it costs there."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.plots.sheets import points, run, sheet_of, table
from tests.support import fitted, recipe

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(4, 2, size=(90, 2))
Y = X[:, 0] - X[:, 1] + RANDOM.normal(size=90)
OFFSET, SCALE = X.mean(axis=0), X.std(axis=0)


def on_scaled(task, name, y, context=(), **options):
    context = Context(offset=OFFSET, scale=SCALE, **dict(context))
    return recipe(task, name, **options).build(context).train((X - OFFSET) / SCALE, y)


@pytest.mark.parametrize(
    ("name", "options", "cost"),
    [
        ("logistic", {}, np.log(3)),
        ("logistic", {"penalty": "l1"}, np.log(3)),
        ("logistic", {"multi_class": "ovr"}, 3 * np.log(2)),
        ("mlp", {"init_range": 1e-9}, np.log(3)),
        ("adaboost", {}, 1),
    ],
)
def test_the_first_cost_is_that_of_guessing(name, options, cost):
    model = fitted("classify", name, X, np.digitize(Y, [-1, 1]), **options)
    assert model.describe().facts["initial_cost"] == pytest.approx(cost)


def test_descent_starts_from_weights_in_the_users_units():
    model = on_scaled("regress", "gradient-descent", Y, initial_weights=(1, 2, 3))
    cost = np.mean((1 + X @ [2, 3] - Y) ** 2) / 2
    assert model.describe().facts["initial_cost"] == pytest.approx(cost)
    with pytest.raises(UserError, match="has 2 numbers, but needs 3"):
        on_scaled("regress", "gradient-descent", Y, initial_weights=(1, 2))


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("positive", [0, 1])
def test_logistic_reaches_the_same_fit_from_given_weights(positive, size):
    y, context = (Y > 0).astype(int), {"classes": ("a", "b"), "positive": positive}
    start = (size, 2 * size, -size)
    model = on_scaled("classify", "logistic", y, context, penalty="none", initial_weights=start)
    margins = np.where(y == positive, 1, -1) * (start[0] + X @ start[1:])
    assert model.describe().facts["initial_cost"] == pytest.approx(np.logaddexp(0, -margins).mean())
    from_zero = on_scaled("classify", "logistic", y, context, penalty="none")
    assert_allclose(model.weights_, from_zero.weights_, atol=1e-6)


def test_given_centres_move_as_in_scikit_learn():
    start = ((8.0, 5.0), (3.0, 3.0), (6.0, 2.0))
    paths = fitted("cluster", "kmeans", X, init=start, tol=0).describe().clusters.paths
    assert_allclose(paths[:, 0], start)
    for step, rounds in (1, 1), (2, 2), (-1, 300):
        reference = KMeans(3, init=np.array(start), max_iter=rounds, tol=0).fit(X)
        assert_allclose(paths[:, step], reference.cluster_centers_)
    with pytest.raises(UserError, match="needs 2 numbers"):
        fitted("cluster", "kmeans", X, init=((1.0,), (2.0,)))
    with pytest.raises(UserError, match="one for each cluster"):
        fitted("cluster", "kmeans", X, init=start, n_clusters=2)


def test_given_centres_are_drawn_in_the_users_units(tmp_path):
    models = "models: [{name: kmeans, params: {init: [[3, 3], [6, 2]]}}]"
    result = run("cluster", table(tmp_path, "ab", X.tolist()), models)
    assert_allclose(points(sheet_of(result, "clusters").panels[0], "start"), [[3, 3], [6, 2]])
