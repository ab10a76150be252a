import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from tests.support import fitted, recipe

pytestmark = pytest.mark.parametrize("name", ["kmeans", "lvq", "ward", "gmm"])

CENTERS = np.array([(-8.0, 5.0), (0.0, -6.0), (9.0, 2.0)])
X, TRUTH = make_blobs(90, centers=CENTERS, cluster_std=0.3, random_state=0)


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e9)])
def test_clusters_are_numbered_by_their_centres(name, unit, offset):
    moved = X * unit + offset
    model = fitted("cluster", name, moved, n_clusters=3)
    assert_array_equal(model.predict_training(moved).values, TRUTH)
    assert_array_equal(model.predict(moved).values, TRUTH)
    assert model.predict(moved[:0]).values.shape == (0,)


def test_centres_are_in_the_users_units(name):
    model = recipe("cluster", name, n_clusters=3).build(Context(offset=100.0, scale=2.0)).fit(X)
    assert_allclose(model.describe().record()["centers"], CENTERS * 2 + 100, atol=0.4)
    assert model.describe().record()["sizes"] == [30, 30, 30]


@pytest.mark.parametrize("rows", [1, 90])
def test_one_cluster_sits_at_the_mean(name, rows):
    model = fitted("cluster", name, X[:rows], n_clusters=1)
    assert_allclose(model.centers_, [X[:rows].mean(axis=0)], atol=1 if name == "lvq" else 1e-12)
    assert model.describe().clusters.sizes == [rows]


def test_more_clusters_than_rows(name):
    with pytest.raises(UserError, match="4 clusters from 3 rows"):
        fitted("cluster", name, X[:3], n_clusters=4)


@pytest.mark.parametrize("repeats", [[7], [800, 1, 2]])
def test_fewer_distinct_rows_than_clusters(name, repeats):
    model = fitted("cluster", name, (CENTERS[: len(repeats)] / 3).repeat(repeats, 0), n_clusters=5)
    assert model.describe().record()["sizes"] == repeats
    assert model.status_ == "converged"
    assert f"only {len(repeats)} distinct" in texts(model.notes_)[0]
    assert not model.fit(np.random.default_rng(0).normal(size=(400, 2))).notes_


def test_centres_are_the_means_of_their_rows(name):
    """Even if the fit stops early. A Gaussian's rows belong to it by degrees."""
    noise = np.random.default_rng(0).normal(size=(300, 2))
    options = {"kmeans": {"max_iter": 1}, "gmm": {"tol": 0.0, "max_iter": 5000}}.get(name, {})
    model = fitted("cluster", name, noise, n_clusters=2, **options)
    found = model.predict_training(noise)
    shares = found.probabilities if name == "gmm" else np.eye(2)[found.values]
    means = shares.T @ noise / shares.sum(axis=0)[:, None]
    assert_allclose(model.describe().record()["centers"], means, atol=1e-4 * (name == "gmm"))
