import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.support import fitted, recipe

X = np.random.default_rng(0).normal(size=(70, 5))[np.arange(90) % 70]  # some rows come twice
METRICS = ("euclidean", "manhattan", "cosine", "correlation")


@pytest.mark.parametrize(
    ("linkage", "metric"),
    [("ward", "euclidean")]
    + [(linkage, metric) for linkage in ("single", "complete", "average") for metric in METRICS],
)
def test_it_matches_scipy(linkage, metric):
    model = fitted("cluster", "hierarchical", X, n_clusters=4, linkage=linkage, metric=metric)
    metric = metric.replace("manhattan", "cityblock")
    reference = hierarchy.linkage(X, linkage, metric)
    assert_allclose(model.describe().record()["heights"], reference[-30:, 2])
    expected = hierarchy.fcluster(reference, 4, "maxclust")
    assert adjusted_rand_score(expected, model.predict_training(X).values) == 1
    nearest = cdist(X + 0.5, model.centers_, metric).argmin(axis=1)
    assert list(model.predict(X + 0.5).values) == list(nearest)


def test_tied_distances_do_not_lead_round_in_a_circle():
    lattice = np.indices((6, 6)).reshape(2, -1).T.astype(float)
    model = fitted("cluster", "hierarchical", lattice, n_clusters=2, linkage="single")
    assert set(model.describe().record()["heights"]) == {1.0}


def test_a_level_row_is_uncorrelated_with_every_other():
    rows = np.array([[1.0, 2, 3], [2, 4, 6], [0.1, 0.1, 0.1]])
    model = fitted("cluster", "hierarchical", rows, n_clusters=2, metric="correlation")
    assert_allclose(model.describe().record()["heights"], [0, 1], atol=1e-12)


def test_ward_linkage_is_only_euclidean():
    with pytest.raises(UserError, match="only with metric euclidean"):
        recipe("cluster", "hierarchical", linkage="ward", metric="cosine")


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_every_merge_of_many_rows_matches_scipy(linkage, large, monkeypatch):
    if large:
        monkeypatch.setattr("mlcli.algorithms.clustering.hierarchical.WORTH_SCIPY", 0)
    rows = np.random.default_rng(1).normal(size=(700, 12))
    model = recipe("cluster", "hierarchical", linkage=linkage).build(Context())
    assert_allclose(model.grow(rows), hierarchy.linkage(rows, linkage))
