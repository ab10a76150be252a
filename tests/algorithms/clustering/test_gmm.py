import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from tests.support import fitted, recipe


def gmm(X, k, **options):
    return fitted("cluster", "gmm", X, n_clusters=k, **options)


def overlapping(rows, columns):
    X = make_blobs(rows, columns, centers=3, cluster_std=2.5, random_state=1)[0]
    return X @ (np.eye(columns) + 0.3 * np.random.default_rng(0).normal(size=(columns, columns)))


@pytest.mark.parametrize(("rows", "columns"), [(600, 2), (9000, 5)])
def test_agrees_with_scikit_learn(rows, columns):
    X = overlapping(rows, columns)
    model = gmm(X, 3, tol=1e-12, max_iter=2000)
    reference = GaussianMixture(3, tol=1e-12, max_iter=2000, random_state=0).fit(X)
    order, described = reference.means_[:, 0].argsort(), model.describe().record()
    assert_allclose(described["centers"], reference.means_[order], atol=1e-4)
    assert_allclose(described["weights"], reference.weights_[order], atol=1e-5)
    assert_allclose(described["covariances"], reference.covariances_[order], atol=1e-3)
    assert_allclose(described["log_likelihood"], reference.score(X), rtol=1e-9)
    assert_allclose(described["bic"], reference.bic(X), rtol=1e-9)
    new = np.vstack([X[:50] + 1, X[:1] + 1e4])
    expected = reference.predict_proba(new)[:, order]
    assert_allclose(model.predict(new).probabilities, expected, atol=1e-4)
    assert (np.diff(model.history_) > -1e-10).all()


def test_blobs():
    X = make_blobs(500, centers=5, cluster_std=0.5, random_state=0)[0]
    model = gmm(X, 5, tol=1e-6)
    described = model.describe().record()
    assert described["log_likelihood"] == pytest.approx(-3.0072, abs=1e-4)
    assert described["bic"] == pytest.approx(3187.4, abs=0.1)
    assert_allclose(described["weights"], 0.2, atol=1e-3)
    assert (np.diff(model.history_) >= 0).all()
    partition = fitted("cluster", "kmeans", X, n_clusters=5).predict(X).values
    assert_array_equal(model.predict_training(X).values, partition)


@pytest.mark.parametrize("rows", [14, 30, 300])
def test_bic_is_not_fooled_by_collapsed_components(rows):
    X = make_blobs(rows, centers=[(0, 0), (12, 12)], random_state=0)[0]
    assert min(range(1, 11), key=lambda k: gmm(X, k).describe().record()["bic"]) == 2


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_and_duplicate_columns_leave_the_clusters_alone(unit):
    X = overlapping(300, 2)
    odd = X[:, [0, 1, 0, 1]] * unit
    assert_array_equal(gmm(odd, 3).predict(odd).values, gmm(X, 3).predict(X).values)


def test_covariances_are_described_in_the_users_units():
    X = overlapping(100, 2)
    mean, spread = X.mean(axis=0), X.std(axis=0)
    model = recipe("cluster", "gmm", n_clusters=1).build(Context(offset=mean, scale=spread))
    model.fit((X - mean) / spread)
    assert_allclose(model.describe().record()["covariances"], [np.cov(X.T, bias=True)], rtol=1e-5)
    assert_allclose(model.describe().gaussians.scaled_covariances, [np.corrcoef(X.T)], rtol=1e-5)


def test_more_starts_keep_the_likeliest():
    X = np.random.default_rng(0).uniform(size=(200, 3))
    assert gmm(X, 6, n_init=8).history_[-1] > gmm(X, 6).history_[-1]


def test_says_when_it_stops_at_the_limit():
    model = gmm(overlapping(300, 2), 5, max_iter=1, tol=0)
    assert model.status_ == "stopped"
    assert "max_iter" in texts(model.notes_)[0]


def test_refuses_covariances_that_cannot_fit():
    with pytest.raises(UserError, match="kmeans"):
        gmm(np.eye(2, 500_000), 2)


def test_em_climbs_from_random_rows_to_the_same_maximum():
    X = make_blobs(300, centers=[(0, 0), (6, 0), (0, 6)], random_state=0)[0]
    options = {"n_clusters": 3, "tol": 1e-9, "max_iter": 500}
    model = fitted("cluster", "gmm", X, init="random_from_data", n_init=3, **options)
    assert model.history_[-1] > model.history_[0] + 1
    assert_allclose(model.centers_, fitted("cluster", "gmm", X, **options).centers_, atol=1e-4)


def test_diagonal_gaussians_agree_with_scikit_learn():
    X, options = overlapping(600, 3), {"covariance_type": "diag", "tol": 1e-12, "max_iter": 2000}
    model, reference = gmm(X, 2, **options), GaussianMixture(2, random_state=0, **options).fit(X)
    variances = reference.covariances_[reference.means_[:, 0].argsort()]
    assert_allclose(model.covariances_, variances[:, None] * np.eye(3), atol=1e-3)
    assert_allclose(model.bic_, reference.bic(X), rtol=1e-9)
