import numpy as np
import pytest
from msgspec import structs
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import scale

from tests.plots.charted import UNSCALED, extents, labels, rows_of
from tests.plots.sheets import legend, points, run, sheet_of, table


def blobs(model):
    return run("cluster", "data: blobs", UNSCALED, f"models: [{model}]")


@pytest.mark.parametrize("model", ["{name: kmeans}", "{name: kmeans, sweep: {n_clusters: 1..7}}"])
def test_the_elbow_stands_beside_the_silhouette(model):
    errors, silhouettes = sheet_of(blobs(model), "elbow").panels
    assert points(errors, "kmeans")[:5, 1].astype(int).tolist() == [13693, 3694, 1535, 676, 238]
    np.testing.assert_allclose(points(errors, "elbow"), [[5, 238.803]], atol=1e-3)
    np.testing.assert_allclose(points(silhouettes, "best"), [[5, 0.7654]], atol=1e-4)
    assert (errors.subtitle, silhouettes.subtitle) == ("Elbow at k = 5", "Best at k = 5")


def test_a_mixture_is_chosen_by_bic():
    chosen = sheet_of(blobs("{name: gmm, grid: {n_clusters: 4..6}}"), "elbow").panels[1]
    assert chosen.title == "BIC (lower is better)"
    np.testing.assert_allclose(points(chosen, "best"), [[5, 3187.4]], atol=0.1)


def test_one_cloud_has_no_elbow(tmp_path):
    data = table(tmp_path, "abc", np.random.default_rng(0).normal(size=(200, 3)).tolist())
    assert sheet_of(run("cluster", data), "elbow").panels[0].subtitle == "No elbow"


def test_silhouettes_are_sorted_within_clusters():
    result = blobs("{name: ward, params: {n_clusters: 5}}")
    clusters = result.models[0].sample_fitted
    expected = silhouette_samples(rows_of(result)[0], clusters)
    (panel,) = sheet_of(result, "silhouette").panels
    shapes = panel.ax.collections[0].get_paths()
    assert len(shapes) == 5
    for cluster, shape in enumerate(shapes):
        bars = np.sort(expected[clusters == cluster])[::-1]
        np.testing.assert_allclose(shape.vertices[1:-2:2, 0], bars, atol=1e-6)
    assert points(panel, "mean")[0, 0] == pytest.approx(0.7654, abs=1e-4)


def test_the_dendrogram_has_scipys_heights_and_leaves():
    result = blobs("{name: ward, params: {n_clusters: 5}}")
    merges = hierarchy.linkage(rows_of(result)[0], "ward")
    expected = hierarchy.dendrogram(merges, 31, "lastp", no_plot=True)
    sheet = sheet_of(result, "dendrogram")
    (panel,) = sheet.panels
    assert panel.x.names == [leaf.strip("()") for leaf in expected["ivl"]]
    drawn = np.concatenate([line.get_xydata() for line in panel.ax.lines])
    for xs, ys in zip(expected["icoord"], expected["dcoord"], strict=True):
        for corner in zip((np.array(xs) - 5) / 10, ys, strict=True):
            assert np.isclose(drawn, corner).all(axis=1).any()
    assert merges[-5, 2] < points(panel, "cut")[0, 1] < merges[-4, 2]
    assert legend(sheet) == [*(f"cluster {number}" for number in range(5)), "cut"]


def test_variance_has_shares_their_sum_and_eigenvalues():
    result = run("reduce", "data: wine")
    expected = PCA().fit(scale(rows_of(result)[0]))
    shares, eigenvalues = sheet_of(result, "variance").panels
    percent = 100 * expected.explained_variance_ratio_
    np.testing.assert_allclose(extents(shares)[:, 3], percent)
    np.testing.assert_allclose(points(shares, "cumulative")[::2, 1], percent.cumsum())
    np.testing.assert_allclose(extents(eigenvalues)[:, 3], expected.explained_variance_)
    assert shares.subtitle == f"2 components hold {percent[:2].sum():.1f}%"


def test_at_most_forty_components_are_drawn():
    eigenvalues = sheet_of(run("reduce", "data: digits"), "variance").panels[1]
    assert len(extents(eigenvalues)) == 40
    assert "40 of" in eigenvalues.subtitle


def test_majority_error_is_drawn_with_the_diagonal():
    (panel,) = sheet_of(run("plot", "function: {name: majority-error}"), "function").panels
    assert np.interp(0.25, *points(panel, "n=10").T) == pytest.approx(0.078127, abs=1e-6)
    assert points(panel, "no better than one voter").tolist() == [[0, 0], [1, 1]]


def test_the_mean_silhouette_counts_noise_as_zero():
    result = blobs("{name: dbscan, params: {eps: 0.4}}")
    clusters = result.models[0].sample_fitted
    kept = clusters >= 0
    expected = silhouette_samples(rows_of(result)[0][kept], clusters[kept]).sum() / len(clusters)
    (panel,) = sheet_of(result, "silhouette").panels
    assert points(panel, "mean")[0, 0] == pytest.approx(expected)
    assert f"{(~kept).sum()} rows of noise" in panel.sheet.subtitle


def towns(folder):
    X = np.random.default_rng(0).normal(size=(20, 3)) @ [[2, 1, 0], [0, 1, 1], [0, 0, 1]]
    names = [f"{letter}ton" for letter in "ABCDEFGHIJKLMNOPQRST"]
    rows = [[name, *row] for name, row in zip(names, X.tolist(), strict=True)]
    return table(folder, ["town", "a", "b", "c"], rows), names, scale(X)


def test_a_biplot_has_the_loadings_and_the_names_of_few_rows(tmp_path):
    data, names, X = towns(tmp_path)
    (panel,) = sheet_of(run("reduce", data), "embedding").panels
    written = [text for *_, text in labels(panel)]
    assert written[3:] == names
    (arrows,), pca = panel.ax.collections, PCA(2).fit(X)
    stretch = (
        np.array([arrows.U, arrows.V]) / pca.components_[:, list(map("abc".index, written[:3]))]
    )
    assert stretch[0, 0] > 0
    np.testing.assert_allclose(stretch, stretch[0, 0])


def test_a_small_dendrogram_names_every_leaf_in_scipys_order(tmp_path):
    data, names, X = towns(tmp_path)
    expected = hierarchy.dendrogram(hierarchy.linkage(X, "ward"), no_plot=True)["leaves"]
    model = "models: [{name: ward, params: {n_clusters: 3}}]"
    result = run("cluster", data, model)
    assert sheet_of(result, "dendrogram").panels[0].y.names == [names[at] for at in expected]
    unnamed = structs.replace(result, sample=structs.replace(result.sample, names=[]))
    assert sheet_of(unnamed, "dendrogram").panels[0].y.names == [f"row {at + 1}" for at in expected]
