"""A few rows must not decide a clustering, and noise must not pass for clusters."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from tests.cli_support import mlcli, records
from tests.running import run_on, write_table


def two_groups(*more):
    X = np.random.default_rng(0).normal(size=(100, 2))
    X[50:] += 8
    return np.vstack([X, *more])


def cluster(X, flags=""):
    return run_on("cluster", write_table("d.csv", X), flags)


def codes(result):
    return [note.code for note in result.notes if note.level == "warning"]


def test_a_stray_row_is_named_and_the_groups_are_found():
    X = two_groups([400, 400])
    ended = mlcli(f"cluster {write_table('d.csv', X)} --no-plots")
    assert "2 clusters" in ended.out and "no clear" not in ended.out
    assert "Row 101 lies far from all the rest" in ended.out + ended.err
    rows = records((ended.folder / "predictions.csv").read_text(encoding="utf-8-sig"))
    assert [int(row["cluster"]) for row in rows] == [0] * 50 + [1] * 50 + [-1]

    (model,) = mlcli("cluster d.csv --no-plots --format json").json["models"]
    assert model["strays"] == [101] and model["clear_clusters"] is True
    means = np.array([X[:50].mean(axis=0), X[50:100].mean(axis=0)])
    assert model["fitted"]["centers"] == pytest.approx(means)


@pytest.mark.parametrize("flags", ["-m all", "-m kmeans -m ward -m gmm -m lvq -p n_clusters=2"])
def test_every_model_leaves_strays_out(flags):
    result = cluster(np.insert(two_groups([400, 400]), 7, [-900, -900], axis=0), flags)
    for model in result.models:
        assert model.strays == [8, 102]
        assert model.findings.clusters.sizes == [50, 50] or model.name == "dbscan"
    assert codes(result) == ["strays"]


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_stray_does_not_squash_the_column_that_holds_the_groups(scale):
    X = np.random.default_rng(0).normal(size=(100, 2))
    X[50:, 0] += 12
    (clean,) = cluster(X, f"--scale {scale} -p n_clusters=2").models
    (model,) = cluster(np.vstack([X, [9999, 0]]), f"--scale {scale} -p n_clusters=2").models
    assert model.findings.clusters.sizes == [50, 50] and model.strays == [101]
    assert model.metrics["train"]["sse"] == pytest.approx(clean.metrics["train"]["sse"])


def test_a_small_real_cluster_is_not_a_stray():
    X = two_groups(np.random.default_rng(1).normal([-25, 30], size=(5, 2)))
    (model,) = cluster(X, "-p n_clusters=3 --scale none").models
    assert model.findings.clusters.sizes == [5, 50, 50] and not model.strays
    assert model.metrics["train"]["silhouette"] == pytest.approx(
        silhouette_score(X, model.sample_fitted)
    )


def test_a_far_value_in_a_narrow_unscaled_column_is_no_stray():
    X = np.column_stack([two_groups(), np.linspace(0, 1e-3, 100)])
    X[0, 2] = 0.1
    assert not cluster(X, "--scale none").models[0].strays


def test_a_splinter_wins_nothing():
    """The row is ordinary in each column, and far only in all of them together."""
    X = np.random.default_rng(0).normal(size=(100, 40))
    X[:50, :3] += 4
    X[0] = 9
    flags = "-m ward --scale none"
    splinter = cluster(X, f"{flags} -p n_clusters=2")
    assert splinter.models[0].findings.clusters.sizes == [99, 1]
    assert splinter.models[0].metrics["train"]["silhouette"] is None
    assert codes(splinter) == ["strays", "no-clusters"]
    (chosen,) = cluster(X, flags).models
    assert sorted(chosen.findings.clusters.sizes) == [1, 49, 50] and chosen.strays == [1]


def test_the_answer_says_when_there_are_no_clear_clusters():
    write_table("d.csv", np.random.default_rng(0).random((300, 2)).round(2))
    ended = mlcli("cluster d.csv --no-plots")
    assert ended.out.splitlines()[0].endswith("but no clear clusters")
    (model,) = mlcli("cluster d.csv --no-plots --format json").json["models"]
    assert model["clear_clusters"] is False and model["metrics"]["train"]["silhouette"] > 0.35


@pytest.mark.parametrize("columns", [1, 2, 5, 30])
@pytest.mark.parametrize("shape", ["uniform", "normal", "exponential", "lognormal"])
def test_noise_is_not_clear(shape, columns):
    result = cluster(getattr(np.random.default_rng(0), shape)(size=(200, columns)))
    assert result.models[0].clear_clusters is False and "no-clusters" in codes(result)


def test_dbscan_says_only_once_that_it_found_nothing():
    result = cluster(np.random.default_rng(0).random((200, 2)), "-m dbscan -p eps=1")
    assert result.models[0].clear_clusters is False and codes(result) == ["no-clusters"]


@pytest.mark.parametrize("source", ["iris", "wine", "penguins", "blobs"])
def test_real_clusters_are_clear(source):
    result = run_on("cluster", source)
    assert result.models[0].clear_clusters is True
    assert not {"strays", "no-clusters"} & set(codes(result))


@pytest.mark.parametrize(
    "name", ["gmm -p n_clusters=2 -p init=random_from_data -p n_init=20", "dbscan"]
)
def test_long_thin_clusters_are_not_judged_by_their_silhouette(name):
    along = np.random.default_rng(0).uniform(0, 30, 400)
    across = np.random.default_rng(1).normal(np.arange(400) % 2 * 3, 0.1)
    result = cluster(np.column_stack([along, across]), f"-m {name} --scale none")
    assert result.models[0].findings.clusters.sizes == [200, 200]
    assert result.models[0].clear_clusters is None and not codes(result)
