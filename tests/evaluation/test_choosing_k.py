import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from mlcli.core.notes import texts
from tests.running import run_on, write_table


def blobs(count):
    angles = 2 * np.pi * (np.arange(120) % count) / count
    X = 10 * np.column_stack([np.cos(angles), np.sin(angles)])
    return X + np.random.default_rng(count).normal(size=X.shape), np.arange(120) % count


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize("name", ["kmeans", "ward", "gmm"])
def test_blobs_are_counted_and_show_an_elbow(name, count):
    X, y = blobs(count)
    (model,) = run_on("cluster", write_table("d.csv", X, y), f"-m {name} -t y --scale none").models
    assert model.params["n_clusters"] == count
    assert model.elbow == (None if name == "gmm" else count)
    assert model.search.metric == ("bic" if name == "gmm" else "silhouette")
    scores, labels = model.metrics["train"], model.sample_fitted
    assert scores["silhouette"] == pytest.approx(silhouette_score(X, labels))
    assert scores["ari"] == pytest.approx(adjusted_rand_score(y, labels))


@pytest.mark.parametrize("columns", [1, 2, 3, 10])
@pytest.mark.parametrize("shape", ["uniform", "normal"])
def test_noise_has_no_elbow(shape, columns):
    X = getattr(np.random.default_rng(0), shape)(size=(200, columns))
    result = run_on("cluster", write_table("d.csv", X), "--require 'elbow = null'")
    assert result.requirements[0].met and any("no elbow" in note for note in texts(result.notes))


@pytest.mark.parametrize("metric", ["sse", "ari"])
def test_neither_sse_nor_the_target_chooses_k(metric):
    X, _ = blobs(3)
    write_table("d.csv", X, (X[:, 0] > 0).astype(int))
    assert run_on("cluster", "d.csv", f"-t y --metric {metric}").models[0].params["n_clusters"] == 3


def test_a_sweep_has_an_elbow_too():
    result = run_on("cluster", "blobs", "--sweep n_clusters=1..8 --scale none")
    assert {model.elbow for model in result.models} == {5} and result.best == "kmeans n_clusters=5"
